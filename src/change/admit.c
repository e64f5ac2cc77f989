#include "change/admit.h"

#include "change/admit.sql.h"
#include "engine/dialect.h"

static const Column *window_column(const Load *load) {
    return load->fresh ? NULL : load_typed_column(load, load->import->stability_column.text);
}

void admit_bind(Load *load) {
    Sql *sql = &load->sql;
    const Column *window = window_column(load);
    const Column *lud = load_typed_column(load, load->import->lud.text);
    const bool numbered = lud && type_is_number(lud->type);
    sql_bind_names(sql, "window", names_of(sql->arena, window ? window->name : NULL));
    sql_bind_number(sql, "days", load->import->stability_days);
    sql_bind_template(sql, "opening", SQL_OPENING);
    sql_bind_bool(sql, "has_lud", load->import->lud.text);
    sql_bind_template(sql, "frozen", SQL_FROZEN);
    sql_bind(sql, "time",
             dialect_type(sql->arena, numbered ? lud->type : (Type){.kind = TYPE_TIMESTAMP}));
    sql_bind_query(sql, "remembered", SQL_REMEMBERED);
}

EbbStatus admit_offers(Load *load) {
    Sql *sql = &load->sql;
    if (load->staged.rows == 0 || load->fresh ||
        (!load_typed_column(load, load->import->lud.text) && !window_column(load))) {
        return EBB_OK;
    }
    const bool remembers = load_has_directives(load);
    sql_bind_template(sql, "against_directive", remembers ? SQL_AGAINST_DIRECTIVE : "FALSE");
    sql_bind_template(sql, "join_remembered",
                      remembers ? "LEFT JOIN {remembered} d ON d._ebb_key = {key#t}" : "");
    int64_t refused, frozen = 0;
    TRY(sql_keep(sql, "refused", SQL_REFUSED, &refused));
    if (refused == 0) {
        return EBB_OK;
    }
    TRY(load_add(load, &load->ignored, SQL_OUTDATED, &load->outdated));
    if (refused > load->outdated) {
        TRY(load_add(load, &load->verdicts, SQL_FROZEN_VERDICTS, &frozen));
    }
    load->summary->spared += frozen;
    sql_bind_template(sql, "offers", "{holder!offers,refused}");
    return EBB_OK;
}
