#include "deletion/keyless.h"

#include "deletion/keyless.sql.h"
#include "deletion/listed.h"
#include "engine/dialect.h"

static void bind_kept(Load *load, const char *listed) {
    Sql *sql = &load->sql;
    const char *replaced = load->claiming ? "{row} IN (SELECT _ebb_row FROM {unseen})"
                           : load_speaks(load) && !load->fresh ? "TRUE"
                                                               : "FALSE";
    sql_bind(sql, "listed", listed);
    sql_bind_template(sql, "goes", arena_format(sql->arena, "(%s OR {listed})", replaced));
    sql_bind_query(sql, "kept", SQL_KEPT);
}

void keyless_bind(Load *load) {
    bind_kept(load, "FALSE");
    sql_bind_template(&load->sql, "delivered", "{kept}");
}

/* Rows that merely differ cannot be told from updates, so the guard weighs how far the table
 * shrinks. A shorter delete list deletes nothing. */
static void weigh(Load *load, int64_t shrinkage, int64_t live) {
    Sql *sql = &load->sql;
    if (shrinkage > 0 && !plan_uses_as_list(load->batch->plan, load->plan) &&
        !load_voices(load, VOICE_EMPTY)) {
        const bool fewer_files = load->voices.count && load->voices.items[0].fewer_files;
        LIST_ADD(sql->arena, &load->entry->losses,
                 (Loss){.rows = shrinkage,
                        .live = live,
                        .keys = sql_fill(sql, SQL_LOST),
                        .keyless = true,
                        .fewer_files = fewer_files});
    }
}

static const char *side(Sql sql, bool gone) {
    sql_bind_bool(&sql, "gone", gone);
    sql_bind(&sql, "each_copy", dialect_repeat(sql.arena, "abs(d._ebb_copies)"));
    return sql_fill(&sql, SQL_SIDE);
}

EbbStatus keyless_decide(Loads loads, Load *load) {
    Sql *sql = &load->sql;
    Names conditions = names_of(sql->arena, "FALSE");
    EACH(list, load->plan->lists) {
        LIST_ADD(sql->arena, &conditions, listed_condition(loads, load, list));
    }
    TRY(problems_check(load->batch->problems, sql->error));
    bind_kept(load, arena_format(sql->arena, "(%s)", names_join(sql->arena, conditions, " OR ")));

    Rows counts;
    TRY(sql_keep(sql, "difference", SQL_DIFFERENCE, NULL));
    TRY(sql_rows(sql, SQL_COUNTS, &counts));
    const int64_t added = rows_number(counts, 0, 0), removed = rows_number(counts, 0, 1);
    if (load->fresh) {
        load->summary->kept_out = removed;
        summary_count(sql->arena, load->summary, "inserted", NULL, load->loaded - removed);
        return EBB_OK;
    }
    summary_count(sql->arena, load->summary, "inserted", NULL, added);
    summary_count(sql->arena, load->summary, "deleted", NULL, removed);
    load->entry->delta.rows = added + removed;
    load->entry->delta.before = side(*sql, true);
    load->entry->delta.after = side(*sql, false);
    weigh(load, removed - added, rows_number(counts, 0, 2));
    return EBB_OK;
}

EbbStatus keyless_apply(const Load *load) {
    return sql_run(&load->sql, SQL_APPLY);
}
