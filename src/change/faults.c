#include "change/faults.h"

#include "base/text.h"
#include "change/faults.sql.h"

static bool is_bounded(const Load *load, const Column *column) {
    const Import *import = load->import;
    return import->limits_future && type_is_time(column->type) &&
           (name_equal(column->name, import->lud.text) ||
            name_equal(column->name, import->deleted_at.text));
}

static const char *vetted_value(const Load *load, const Column *column) {
    if (name_equal(column->name, load->table->sender)) {
        return "{sender_name} AS {column}";
    }
    if (load->import->stamp_only && name_equal(column->name, load->import->deleted_at.text)) {
        return "CASE WHEN FALSE THEN t.{column} END AS {column}";
    }
    return is_bounded(load, column)
               ? "CASE WHEN t.{column} <= {horizon} THEN t.{column} END AS {column}"
               : "t.{column}";
}

static const char *fault_case(const Load *load, const Column *column) {
    if (names_have(table_bare_key(load->table), column->name)) {
        return " WHEN t.{column} IS NULL THEN {column_name} || ' is empty'";
    }
    return is_bounded(load, column)
               ? " WHEN t.{column} > {horizon} THEN {column_name} || ' lies in the future'"
               : "";
}

void faults_vet(Load *load) {
    const Import *import = load->import;
    if (!import->source.lenient && !import->sender.text && !import->stamp_only) {
        return;
    }
    Sql sql = load->sql;
    Text values = {.arena = sql.arena}, cases = {.arena = sql.arena};
    sql_bind_number(&sql, "future_days", import->future_days);
    sql_bind_template(&sql, "horizon", "({now} + INTERVAL '{future_days}' DAY)");
    EACH(column, load->table->columns) {
        Sql own = sql;
        sql_bind(&own, "column", sql_name(sql.arena, column->name));
        sql_bind_text(&own, "column_name", column->name);
        text_addf(&values, "%s, ", sql_fill(&own, vetted_value(load, column)));
        text_add(&cases, sql_fill(&own, fault_case(load, column)));
    }
    sql_bind(&sql, "vetted_values", text_string(&values));
    sql_bind(&sql, "fault_cases", text_string(&cases));
    sql_bind_query(&sql, "vetted", SQL_VETTED);
    sql_bind(&load->sql, "records", sql_fill(&sql, "{vetted}"));
    sql_bind_template(&load->sql, "may_order", SQL_MAY_ORDER);
}

EbbStatus faults_report(Load *load) {
    Rows counts;
    if (!load->import->source.lenient || load->staged.rows == 0) {
        return EBB_OK;
    }
    sql_bind_template(&load->sql, "repeats",
                      load->staged.rows > 1 ? "count(*) - count(DISTINCT {key#s})" : "0");
    TRY(sql_rows(&load->sql, SQL_COUNTS, &counts));
    load->malformed = load->malformed || rows_number(counts, 0, 1) > 0;
    load->orderless = rows_number(counts, 0, 2) == 0;
    load->distinct = rows_number(counts, 0, 3) == 0;
    if (load->malformed && (load->import->scope || load->import->snapshot)) {
        summary_note(load->sql.arena, load->summary,
                     "It has a malformed row, so no row is deleted for being missing.");
    }
    return rows_number(counts, 0, 0) ? load_add(load, &load->ignored, SQL_INVALID, NULL) : EBB_OK;
}
