/* ebb_erase: a run with no delivery, on the script that the warehouse holds. It is made on a copy
 * of the warehouse, from which a new file is written. That file then takes the old one's place, so
 * the rows and their bytes go at the same moment or not at all. */
#include "run/run.h"

#include "base/text.h"
#include "dataset/dataset.h"
#include "deletion/erasure.h"
#include "deletion/keep_out.h"
#include "deletion/sources.h"
#include "engine/rewrite.h"
#include "run/erase.sql.h"
#include "run/ownership.h"
#include "warehouse/format.h"
#include "warehouse/packed.h"
#include "warehouse/redact.h"

#include <string.h>

typedef struct Request {
    const char *table;
    const char *const *values;
    size_t count;
} Request;

static EbbStatus open_copy(Run *run) {
    const Sql *sql = &run->batch.sql;
    const EbbOptions *options = run->batch.options;
    TRY(engine_require_file(options, "ebb erase", sql->error));
    if (options->user) {
        return FAIL(sql->error, "only the warehouse's owner may erase, so --user cannot be given");
    }
    if (!options->yes && !options->dry_run) {
        return FAIL_USAGE(sql->error, "an erasure cannot be undone. Confirm it with --yes, or see "
                                      "what it would remove with --dry-run");
    }
    TRY(run_open_existing(run));
    if (!options->dry_run) {
        TRY(engine_rollback(sql->engine, sql->error));
        TRY(engine_work_on_copy(sql->engine, sql->error));
        TRY(engine_begin(sql->engine, sql->error));
        TRY(format_adopt(&run->warehouse, true)); /* the rollback has undone any migration */
    }
    run->batch.packs = false;
    return packed_unpack(sql);
}

/* Datasets keep the clock of their last run, so that only the erasure changes them. */
static EbbStatus keep_clock(Run *run) {
    Sql sql = run->batch.sql;
    Rows rows;
    sql_bind_text(&sql, "owner", run->owner);
    TRY(sql_rows(&sql, SQL_LAST_CLOCK, &rows));
    run->batch.now = rows_text(rows, 0, 0) ? rows_text(rows, 0, 0) : run->batch.now;
    return EBB_OK;
}

/* Nothing says any more where the rows of a dataset that has left the script came from. */
static EbbStatus check_tables(Run *run) {
    const Batch *batch = &run->batch;
    EACH(entry, batch->tables) {
        if (entry->rebuild && entry->plan->kind != TABLE_DATASET) {
            return FAIL_USAGE(batch->sql.error,
                              "an erasure can rebuild only datasets, and %s is a source. A dataset "
                              "of that name is main.%s",
                              entry->plan->name, entry->plan->name);
        }
    }
    TRY(batch->options->rebuild.count ? ownership_retire(&run->batch, run->owner) : EBB_OK);
    EACH(item, run->warehouse.tables) {
        const Table *table = *item;
        if (table->kind == TABLE_DATASET && table->storage != STORAGE_NONE &&
            strcmp(table->owner, run->owner) == 0 && !batch_has(batch, table)) {
            return FAIL(batch->sql.error,
                        "the dataset %s is no longer in the script, so ebb cannot trace its rows. "
                        "Nothing was erased. Add --rebuild main.%s to drop it with this erasure",
                        table->name, table->name);
        }
    }
    return EBB_OK;
}

/* A track set stands for its source. */
static EbbStatus find_root(const Run *run, const Table *table, Load **root) {
    EACH(load, run->loads) {
        const PlanTable *set = load->import->track_set;
        if (load->table == table || (set && batch_table(&run->batch, set)->table == table)) {
            *root = load;
            return EBB_OK;
        }
    }
    return FAIL(run->batch.sql.error,
                table->kind == TABLE_DATASET
                    ? "%s is a dataset. Erase the row in the source that it came from, and the "
                      "datasets follow"
                    : "%s is no longer in its script. Put it back and run that, or drop the whole "
                      "table with `ebb run --rebuild`",
                table->name);
}

static void add_note(const Batch *batch, const char *note) {
    LIST_ADD(batch->sql.arena, &batch->summary->notes, note);
}

/* Another source with a column of the key's name may be about the same person. */
static EbbStatus note_namesakes(const Load *root, const Table *table, const char *key) {
    const Batch *batch = root->batch;
    Sql sql = batch->sql;
    const Names names = table_bare_key(root->table);
    const Columns named = columns_pick(sql.arena, table->columns, names);
    int64_t count = 0;
    if (table->kind != TABLE_SOURCE || table->storage == STORAGE_NONE ||
        named.count != names.count || names_equal(names, table_bare_key(table))) {
        return EBB_OK;
    }
    table_bind(&sql, table);
    table_bind_sender(&sql, table, batch->sender);
    sql_bind_columns(&sql, "named", named);
    sql_bind_text(&sql, "chosen", key);
    TRY(sql_number(&sql, SQL_COUNT_NAMESAKES, &count));
    if (count) {
        add_note(batch, arena_format(sql.arena,
                                     "Warning: %s keeps %s with the same %s, which no PARENT or "
                                     "ERASEWITH clause links to %s.",
                                     table->name, text_count(sql.arena, count, "row"),
                                     names_join(sql.arena, names, ", "), root->table->name));
    }
    return EBB_OK;
}

static EbbStatus check_found(const Load *root, const char *key, bool found, bool erased_before) {
    Arena *arena = root->sql.arena;
    if (found || erased_before) {
        add_note(root->batch, found ? "Published copies lose the rows at the next publication. "
                                      "Backups, exports and delivered files are not changed."
                                    : "That row was erased before.");
        return EBB_OK;
    }
    return FAIL(root->sql.error, "%s has no trace of a row with the key %s%s", root->table->name,
                text_excerpt(arena, key, strlen(key)),
                root->table->sender
                    ? arena_format(arena, " from the source %s; --source names another",
                                   root->batch->sender)
                    : "");
}

static EbbStatus erase_row(Run *run, Load *root, Datasets *datasets, const char *key) {
    Erasure erasure;
    bool found, erased_before;
    engine_set_activity(root->sql.engine, "Tracing the row");
    TRY(keep_out_holds(root, key, &erased_before));
    TRY(erasure_trace(&erasure, root, key));
    TRY(datasets_trace(datasets, erasure.strands));
    TRY(erasure_apply(&erasure, &found));
    TRY(check_found(root, key, found, erased_before));
    TRY(datasets_erase(datasets, erasure.strands));
    EACH(table, run->warehouse.tables) {
        TRY(note_namesakes(root, *table, key));
    }
    return redact_runs(&run->batch, run->owner);
}

static EbbStatus erase(Run *run, const void *context) {
    const Request *request = context;
    const Sql *sql = &run->batch.sql;
    Table *table;
    Datasets *datasets;
    Load *root;
    const char *key;
    TRY(open_copy(run));
    TRY(warehouse_lookup(&run->warehouse, request->table, &table));
    run->owner = table->owner;
    TRY(keep_clock(run));
    TRY(warehouse_load_script(&run->warehouse, run->owner, &run->plan));
    TRY(run_take_tables(run));
    TRY(check_tables(run));
    TRY(datasets_prepare(&run->batch, &datasets));
    TRY(sources_stand_by(run->loads));
    TRY(find_root(run, table, &root));
    TRY(table_key_text(sql, root->table, request->values, request->count, &key));
    TRY(erase_row(run, root, datasets, key));
    TRY(run_conclude(run));
    return run->batch.options->dry_run ? EBB_OK : engine_rewrite(sql->engine, sql->error);
}

EbbStatus ebb_erase(const EbbOptions *options, const char *table, const char *const *key,
                    size_t count, EbbSummary **summary, EbbError *error) {
    const Request request = {.table = table, .values = key, .count = count};
    return run_perform(options, "erase", erase, &request, summary, error);
}

EbbStatus ebb_erase_preview(const EbbOptions *options, const char *table, const char *const *key,
                            size_t count, EbbSummary **summary, EbbError *error) {
    EbbOptions dry = *options;
    dry.dry_run = true;
    return ebb_erase(&dry, table, key, count, summary, error);
}
