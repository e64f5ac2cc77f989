#include "deletion/outcome.h"

#include "deletion/outcome.sql.h"

static EbbStatus count_outcome(Load *load, Writes *writes) {
    Rows rows;
    TRY(sql_rows(&load->sql, SQL_COUNTS, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *action = rows_text(rows, i, 0);
        summary_count(load->sql.arena, load->summary, action, rows_text(rows, i, 1),
                      rows_number(rows, i, 2));
        writes->entries += action ? rows_number(rows, i, 2) : 0;
        writes->removed += rows_number(rows, i, 3);
        writes->marked += rows_number(rows, i, 4);
        writes->written += rows_number(rows, i, 5);
        writes->kept_out += rows_number(rows, i, 6);
        load->loaded -= rows_number(rows, i, 7);
    }
    return EBB_OK;
}

static EbbStatus count_ignored(const Load *load) {
    Rows rows = {0};
    if (load->ignored.rows) {
        TRY(sql_rows(&load->sql, SQL_COUNT_IGNORED, &rows));
    }
    for (size_t i = 0; i < rows.count; i++) {
        summary_count(load->sql.arena, load->summary, "ignored", rows_text(rows, i, 0),
                      rows_number(rows, i, 1));
    }
    return EBB_OK;
}

static void bind_actions(Load *load) {
    Sql *sql = &load->sql;
    sql_bind_query(sql, "going",
                   load->candidates.rows ? "SELECT * FROM {doomed} d" : SQL_NONE_GOING);
    sql_bind(sql, "side", load->candidates.rows ? "FULL" : "LEFT");
    sql_bind_query(sql, "facts", SQL_FACTS);
    sql_bind_query(sql, "actions", SQL_ACTIONS);
}

EbbStatus outcome_derive(Load *load, Writes *writes) {
    *writes = (Writes){0};
    bind_actions(load);
    sql_bind_query(&load->sql, "outcome", SQL_OUTCOME);
    return count_outcome(load, writes);
}

EbbStatus outcome_decide(Load *load, Writes *writes) {
    Sql *sql = &load->sql;
    *writes = (Writes){0};
    bind_actions(load);
    if (load->changes.rows == 0 && load->candidates.rows == 0) {
        sql_bind_query(sql, "outcome", SQL_OUTCOME);
    } else {
        TRY(sql_keep(sql, "outcome", SQL_OUTCOME, NULL));
        TRY(count_outcome(load, writes));
    }
    summary_count(sql->arena, load->summary, "inserted", NULL, load->loaded);
    load->summary->kept_out = writes->kept_out;
    if (writes->kept_out) {
        TRY(load_add(load, &load->verdicts, SQL_KEPT_OUT, NULL));
    }
    return count_ignored(load);
}
