#include "deletion/guard.h"

#include "base/text.h"
#include "deletion/guard.sql.h"
#include "engine/dialect.h"

#include <string.h>

enum { HARMLESS_ROWS = 10, USUAL_PERCENT = 25, FEWER_FILES_PERCENT = 1 };

static DeleteLimit limit_for(const Batch *batch, const BatchTable *table) {
    const PlanTable *plan = table->plan->tracked ? table->plan->tracked : table->plan;
    return batch->options->max_deletes.kind != LIMIT_DEFAULT ? batch->options->max_deletes
                                                             : plan->max_deletes;
}

/* The quotient is rounded just as the limit was when it was read. A product would not be. */
static bool exceeds(const Loss *loss, double percent) {
    return (double)loss->rows * 100 / (double)loss->live > percent;
}

/* The limit that the loss is over, in words; NULL if it is within its limits. */
static const char *broken_limit(Arena *arena, DeleteLimit limit, const Loss *loss) {
    if (limit.kind == LIMIT_ROWS) {
        return (double)loss->rows > limit.value && !loss->system
                   ? arena_format(arena, "the limit is %s",
                                  text_count(arena, (int64_t)limit.value, "row"))
                   : NULL;
    }
    if (limit.kind == LIMIT_PERCENT) {
        return exceeds(loss, limit.value) ? arena_format(arena, "the limit is %g%%", limit.value)
                                          : NULL;
    }
    const int percent = loss->fewer_files ? FEWER_FILES_PERCENT : USUAL_PERCENT;
    if (loss->rows <= HARMLESS_ROWS || !exceeds(loss, percent)) {
        return NULL;
    }
    return arena_format(arena, "the limit is %d%%%s", percent,
                        loss->fewer_files ? ", since it came in fewer files than last time" : "");
}

/* NULL if the guard has none. */
static const char *objection(const Batch *batch, const BatchTable *table, const Loss *loss) {
    Arena *arena = batch->sql.arena;
    const PlanTable *plan = table->plan;
    if (loss->rows == 0) {
        return NULL;
    }
    if (loss->replay) {
        return arena_format(arena,
                            "The snapshot of %s is older than the table, like a file sent again by "
                            "mistake, and would delete or revive %s.",
                            plan->name, text_count(arena, loss->rows, "row"));
    }
    const char *limit = broken_limit(arena, limit_for(batch, table), loss);
    if (!limit) {
        return NULL;
    }
    const char *name = plan->tracked ? plan->tracked->name : plan->name;
    return arena_format(
        arena, "%s would lose %s of %s%s%s (%.1f%%)%s%s; %s.", name, text_number(arena, loss->rows),
        text_count(arena, loss->live, "live row"), loss->system ? " from " : "",
        loss->system ? loss->system : "", 100 * (double)loss->rows / (double)loss->live,
        plan->tracked ? " to the track set " : "", plan->tracked ? plan->name : "", limit);
}

static EbbStatus sample(Sql sql, const Loss *loss, Names *keys) {
    Rows rows;
    sql_bind(&sql, "keys", loss->least ? loss->least : loss->keys);
    TRY(sql_rows(&sql, SQL_SAMPLE, &rows));
    for (size_t i = 0; i < rows.count; i++) {
        const char *key = rows_text(rows, i, 0);
        LIST_ADD(sql.arena, keys, text_excerpt(sql.arena, key, strlen(key)));
    }
    return EBB_OK;
}

static EbbStatus judge_table(Batch *batch, const BatchTable *table) {
    bool held = false;
    EACH(loss, table->losses) {
        Hold hold = {.table = table->plan->name,
                     .why = held ? NULL : objection(batch, table, loss)};
        const bool shown = !loss->system && !loss->replay && table->plan->kind == TABLE_SOURCE;
        if ((hold.why || shown) && !loss->keyless) {
            TRY(sample(batch->sql, loss, &hold.sample));
        }
        if (shown) {
            table->summary->sample = hold.sample;
        }
        if (hold.why) {
            LIST_ADD(batch->sql.arena, &batch->summary->holds, hold);
            held = true;
        }
    }
    return EBB_OK;
}

/* The token is a hash of the set of keys that would go, each with its table's name. */
static EbbStatus make_token(const Batch *batch, const char **token) {
    Sql sql = batch->sql;
    Names parts = {0};
    EACH(table, batch->tables) {
        EACH(loss, table->losses) {
            sql_bind_text(&sql, "table_name",
                          table->table->sender
                              ? arena_format(sql.arena, "%s:%s", table->table->name, batch->sender)
                              : table->table->name);
            sql_bind(&sql, "keys", loss->keys);
            if (!loss->system) {
                LIST_ADD(sql.arena, &parts, sql_fill(&sql, SQL_NAMED_KEYS));
            }
        }
    }
    Rows rows;
    sql_bind(&sql, "all_keys", names_join(sql.arena, parts, "UNION ALL\n"));
    sql_bind(&sql, "token_hash", dialect_hash(sql.arena, dialect_set_hash(sql.arena, "key")));
    TRY(sql_rows(&sql, SQL_TOKEN, &rows));
    *token = rows_text(rows, 0, 0);
    return EBB_OK;
}

EbbStatus guard_judge(Batch *batch) {
    EbbSummary *summary = batch->summary;
    const char *approval = batch->options->approve;
    EACH(table, batch->tables) {
        TRY(judge_table(batch, table));
    }
    if (summary->holds.count == 0) {
        return EBB_OK;
    }
    TRY(make_token(batch, &summary->token));
    if (name_equal(approval, summary->token)) {
        summary->token = NULL;
        summary->holds.count = 0;
        LIST_ADD(batch->sql.arena, &summary->notes,
                 arena_format(batch->sql.arena, GUARD_APPROVED " with the token %s.", approval));
    } else if (approval) {
        LIST_ADD(batch->sql.arena, &summary->notes,
                 "The token given stands for other deletions than this run's.");
    }
    return EBB_OK;
}
