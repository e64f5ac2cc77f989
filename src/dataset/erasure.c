/* Erasure in the datasets. One that equals its query is computed again. One that retains rows loses
 * those that a clue condemns, and those that its query gave before the erasure and does not give
 * after it; where the query still has their keys, it gives their new values.
 *
 * A retained row that no clue either condemns or clears stops the erasure. */
#include "dataset/dataset.h"

#include "base/text.h"
#include "dataset/clues.h"
#include "dataset/erasure.sql.h"

static bool must_trace(const Upkeep *upkeep, Strands strands) {
    return strands.count && upkeep->retains && !upkeep->entry->rebuild;
}

static const char *query_of(const Upkeep *upkeep, const Shape *shape) {
    return arena_format(upkeep->sql.arena, "(%s)", query_rows(&upkeep->sql, shape, (Reading){0}));
}

/* Binds {query}, and {given_now}: what either phase of the load gives. */
static void bind_queries(Upkeep *upkeep) {
    Sql *sql = &upkeep->sql;
    const Face *face = &upkeep->full.face;
    sql_bind_names(
        sql, "compared",
        names_without(sql->arena, columns_names(sql->arena, face->columns), face->flags));
    sql_bind(sql, "query", query_of(upkeep, &upkeep->full));
    sql_bind(sql, "other_phase", query_of(upkeep, upkeep->shape));
    sql_bind_template(sql, "given_now",
                      upkeep->shape == &upkeep->full ? "{query}"
                                                     : "(SELECT {columns} FROM {query} q UNION ALL "
                                                       "SELECT {columns} FROM {other_phase} q)");
}

static EbbStatus trace(Upkeep *upkeep, Strands strands) {
    Sql *sql = &upkeep->sql;
    int64_t untraced;
    bind_queries(upkeep);
    sql_bind(sql, "condemned", clues_condemn(upkeep, strands));
    sql_bind(sql, "cleared", clues_clear(upkeep, strands));
    TRY(sql_keep(sql, "given", "SELECT * FROM {given_now} q", NULL));
    TRY(sql_number(sql, SQL_COUNT_UNTRACED, &untraced));
    if (untraced) {
        const char *name = upkeep->table->name;
        return FAIL(sql->error,
                    "the dataset %s retains %s that ebb cannot trace to a source row, so it cannot "
                    "tell what to erase there. Nothing was erased. Add --rebuild main.%s to drop "
                    "all of that dataset's retained rows with this erasure",
                    name, text_count(sql->arena, untraced, "row"), name);
    }
    return EBB_OK;
}

EbbStatus datasets_trace(Datasets *datasets, Strands *strands) {
    EACH(item, datasets->list) {
        Upkeep *upkeep = *item;
        const Strands own = strands[upkeep->entry->plan->index] = clues_follow(upkeep, strands);
        TRY(must_trace(upkeep, own) ? trace(upkeep, own) : EBB_OK);
    }
    return EBB_OK;
}

static EbbStatus purge(Upkeep *upkeep) {
    Sql sql = upkeep->sql;
    int64_t tainted;
    TRY(sql_keep(&sql, "changed", SQL_CHANGED, NULL));
    TRY(sql_keep(&sql, "tainted", SQL_TAINTED, &tainted));
    const bool keyed = upkeep->full.face.key.count > 0;
    const Comparison comparison = {
        .fresh = sql_fill(&sql, keyed ? SQL_TAINTED_AGAIN : SQL_KEYLESS_AFTER),
        .stored = sql_fill(&sql, keyed ? "{tainted}" : "{table}"),
        .purge = true};
    return tainted ? changes_apply(upkeep, comparison) : EBB_OK;
}

/* A key that is not simply a source's may be a person's name or address, and nothing says whose. So
 * the journal then forgets every key that the dataset no longer has. */
static EbbStatus forget(const Upkeep *upkeep, Strands strands) {
    Sql sql = upkeep->sql;
    const char *erased = clues_erased_keys(upkeep, strands);
    sql_bind_number(&sql, "table_id", upkeep->table->id);
    sql_bind(&sql, "forgotten", erased ? erased : sql_fill(&sql, SQL_KEYS_GONE));
    return sql_run(&sql, SQL_FORGET_KEYS);
}

/* `stale` tells, for each table before it, whether its rows may have changed. */
static bool reads_stale(const Upkeep *upkeep, const bool *stale) {
    bool reads = false;
    EACH(list, upkeep->full.plan->lists) {
        reads = reads || stale[list->table->index];
    }
    EACH(input, upkeep->full.query->inputs) {
        reads = reads || stale[input->table->index];
    }
    return reads;
}

static EbbStatus erase(Upkeep *upkeep, Strands strands, bool stale) {
    BatchTable *entry = upkeep->entry;
    engine_set_activity(upkeep->sql.engine,
                        arena_format(upkeep->sql.arena, "Erasing from %s", upkeep->table->name));
    entry->delta.needed = false;
    TRY(must_trace(upkeep, strands) ? purge(upkeep) : EBB_OK);
    upkeep->shape = &upkeep->full;
    if (!upkeep->view && (entry->rebuild || (stale && !upkeep->narrowed))) {
        TRY(maintain_whole(upkeep));
    }
    entry->losses.count = 0;
    entry->summary->sample.count = 0;
    return strands.count ? forget(upkeep, strands) : EBB_OK;
}

EbbStatus datasets_erase(Datasets *datasets, const Strands *strands) {
    const Batch *batch = datasets->batch;
    bool *stale = arena_alloc(batch->sql.arena, batch->tables.count, sizeof *stale);
    if (!stale) {
        return FAIL_MEMORY(batch->sql.error);
    }
    for (size_t i = 0; i < batch->tables.count; i++) {
        stale[i] = strands[i].count || batch->tables.items[i].rebuild;
    }
    EACH(item, datasets->list) {
        const size_t index = (*item)->entry->plan->index;
        stale[index] = stale[index] || reads_stale(*item, stale);
        TRY(erase(*item, strands[index], stale[index]));
    }
    return EBB_OK;
}
