#include "deletion/outcome.h"

#include "deletion/outcome.sql.h"
#include "engine/tally.h"

static EbbStatus count_outcome(Load *load, Writes *writes) {
    enum { ACTION, WHY, REMOVE, MARK, WRITE, KEPT_OUT, DEAD, LOADED, COUNT };
    const char *columns[] = {"_ebb_action", "_ebb_why",      "_ebb_remove", "_ebb_mark",
                             "_ebb_write",  "_ebb_kept_out", "_ebb_dead",   "_ebb_loaded"};
    Rows rows;
    TRY(tally_rows(&load->sql, "{outcome}", (Names){.items = columns, .count = COUNT}, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *action = rows_text(rows, i, ACTION);
        const int64_t count = rows_number(rows, i, COUNT);
        summary_count(load->sql.arena, load->summary, action, rows_text(rows, i, WHY), count);
        writes->entries += action ? count : 0;
        writes->removed += rows_truth(rows, i, REMOVE) ? count : 0;
        writes->marked += rows_truth(rows, i, MARK) ? count : 0;
        writes->written += rows_truth(rows, i, WRITE) ? count : 0;
        writes->written_live +=
            rows_truth(rows, i, WRITE) && !rows_truth(rows, i, DEAD) ? count : 0;
        writes->kept_out += rows_truth(rows, i, KEPT_OUT) ? count : 0;
        load->loaded -= rows_truth(rows, i, LOADED) ? count : 0;
    }
    return EBB_OK;
}

static EbbStatus count_ignored(const Load *load) {
    Rows rows = {0};
    if (load->ignored.rows) {
        TRY(tally_rows(&load->sql, "{ignored}", names_of(load->sql.arena, "reason"), &rows));
    }
    for (size_t i = 0; i < rows.count; i++) {
        summary_count(load->sql.arena, load->summary, "ignored", rows_text(rows, i, 0),
                      rows_number(rows, i, 1));
    }
    return EBB_OK;
}

static void bind_actions(Load *load) {
    Sql *sql = &load->sql;
    sql_bind_query(sql, "facts",
                   load->candidates.rows == 0 ? SQL_FACTS_WITHOUT_EVIDENCE
                   : load->changes.rows == 0  ? SQL_FACTS_WITHOUT_CHANGES
                                              : SQL_FACTS);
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
        writes->all_changes = writes->written_live == load->changes.rows;
    }
    summary_count(sql->arena, load->summary, "inserted", NULL, load->loaded);
    load->summary->kept_out = writes->kept_out;
    if (writes->kept_out) {
        TRY(load_add(load, &load->verdicts, SQL_KEPT_OUT, NULL));
    }
    return count_ignored(load);
}
