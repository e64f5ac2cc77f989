/* ebb_restore and ebb_restore_run: a run with no delivery, on the script that the warehouse holds.
 */
#include "run/run.h"

#include "base/text.h"
#include "dataset/dataset.h"
#include "deletion/returns.h"
#include "deletion/sources.h"
#include "run/restore.sql.h"

#include <inttypes.h>
#include <string.h>

typedef struct Request {
    const char *table;
    const char *const *values;
    size_t count;
    int64_t run;
} Request;

static EbbStatus open_existing(Run *run) {
    TRY(run_open_existing(run));
    return user_require(run->batch.user, "restore", "restore rows", run->batch.sql.error);
}

static EbbStatus prepare(Run *run, const char *owner, Datasets **datasets) {
    run->owner = owner;
    TRY(warehouse_load_script(&run->warehouse, owner, &run->plan));
    TRY(run_take_tables(run));
    TRY(datasets_prepare(&run->batch, datasets));
    return sources_stand_by(run->loads);
}

static const char *shown(const Load *load, const char *key) {
    return text_excerpt(load->sql.arena, key, strlen(key));
}

/* Rows that were asked for, but whose parent is still deleted. */
static EbbStatus check_parents(const Load *load, bool refuse) {
    Rows rows = {0};
    if (load->candidates.rows) {
        TRY(sql_rows(&load->sql, SQL_HELD_DOWN, &rows));
    }
    if (rows.count == 0) {
        return EBB_OK;
    }
    const char *key = shown(load, rows_text(rows, 0, 0)), *parent = rows_text(rows, 0, 1);
    const char *parent_key = shown(load, rows_text(rows, 0, 2));
    if (refuse) {
        return FAIL(load->sql.error,
                    "cannot restore %s %s: its parent, %s %s, is deleted. Restore that first",
                    load->plan->name, key, parent, parent_key);
    }
    summary_note(load->sql.arena, load->summary,
                 "%s stayed deleted under a deleted parent, such as %s under %s %s.",
                 text_count(load->sql.arena, rows_number(rows, 0, 3), "row"), key, parent,
                 parent_key);
    return EBB_OK;
}

static EbbStatus finish(Run *run, Datasets *datasets, bool refuse) {
    TRY(batch_shared_step(&run->batch, sources_settle(run->loads)));
    EACH(load, run->loads) {
        TRY(check_parents(load, refuse));
    }
    TRY(batch_shared_step(&run->batch, datasets_refresh(datasets)));
    return run_conclude(run);
}

static EbbStatus check_restorable(const Load *load, const char *key) {
    Sql sql = load->sql;
    Rows state;
    sql_bind_text(&sql, "chosen", key);
    TRY(sql_rows(&sql, SQL_STATE, &state));
    const char *name = load->plan->name;
    if (rows_number(state, 0, 0) == 1) {
        summary_note(sql.arena, load->summary, "The row %s is live already.", shown(load, key));
    }
    if (rows_text(state, 0, 0)) {
        return EBB_OK;
    }
    if (rows_text(state, 0, 1)) {
        return FAIL(sql.error,
                    "cannot restore %s %s: run %s hard-deleted it, so its values are gone. Deliver "
                    "it again to bring it back",
                    name, shown(load, key), rows_text(state, 0, 1));
    }
    return FAIL(sql.error, "%s has no row with the key %s%s", name, shown(load, key),
                load->table->sender
                    ? arena_format(sql.arena, " from the source %s; --source names another",
                                   load->batch->sender)
                    : "");
}

static EbbStatus choose_keys(Load *load, const Request *request) {
    Sql *sql = &load->sql;
    const size_t width = table_bare_key(load->table).count;
    const bool several = width && request->count > width && request->count % width == 0;
    const size_t step = several ? width : request->count;
    Names literals = {0};
    size_t done = 0;
    do {
        const char *key;
        TRY(table_key_text(sql, load->table, request->values + done, step, &key));
        TRY(check_restorable(load, key));
        LIST_ADD(sql->arena, &literals, sql_literal(sql->arena, key));
        done += step;
    } while (done < request->count);
    int64_t found;
    sql_bind(sql, "literals", names_join(sql->arena, literals, ", "));
    return load->table->flag ? returns_by_hand(load, "{literals}", &found) : EBB_OK;
}

static EbbStatus find_source(const Run *run, const Table *table, Load **found) {
    EACH(load, run->loads) {
        if (load->table == table) {
            *found = load;
            return EBB_OK;
        }
    }
    return FAIL(run->batch.sql.error,
                "%s is not one of its script's sources. Restore the row in the source that it came "
                "from, and the datasets follow",
                table->name);
}

static EbbStatus restore_keys(Run *run, const void *context) {
    const Request *request = context;
    Table *table;
    Datasets *datasets;
    Load *load;
    TRY(open_existing(run));
    TRY(warehouse_lookup(&run->warehouse, request->table, &table));
    TRY(user_require_source(run->batch.user, table->sender ? run->batch.sender : NULL,
                            run->batch.sql.error));
    TRY(prepare(run, table->owner, &datasets));
    TRY(find_source(run, table, &load));
    TRY(choose_keys(load, request));
    return finish(run, datasets, true);
}

/* Rows that went by cascade are left to follow their parents. */
static EbbStatus choose_run(Load *load, int64_t undone, int64_t *soft, int64_t *hard) {
    Sql *sql = &load->sql;
    int64_t count;
    sql_bind_number(sql, "undone", undone);
    TRY(sql_number(sql, SQL_COUNT_DELETED_BY_RUN, &count));
    *(load->table->flag ? soft : hard) += count;
    if (count && !load->table->flag) {
        summary_note(sql->arena, load->summary, "%s cannot be restored: the deletion was hard.",
                     text_count(sql->arena, count, "row"));
    }
    return count && load->table->flag ? returns_by_hand(load, SQL_DELETED_BY_RUN, &count) : EBB_OK;
}

static EbbStatus restore_run(Run *run, const void *context) {
    const int64_t undone = ((const Request *)context)->run;
    TRY(open_existing(run));
    Sql sql = run->batch.sql;
    Rows rows;
    sql_bind_number(&sql, "undone", undone);
    TRY(sql_rows(&sql, SQL_RUN, &rows));
    if (rows.count == 0) {
        return FAIL(sql.error, "there is no run %" PRId64 "; `ebb runs` lists them", undone);
    }
    const char *sender = rows_text(rows, 0, 1), *asked = run->batch.options->source;
    TRY(user_require_source(run->batch.user, sender, sql.error));
    if (sender && asked && strcmp(sender, asked) != 0) {
        return FAIL(sql.error, "run %" PRId64 " was about the source %s, not %s", undone, sender,
                    asked);
    }
    run->batch.sender = sender;
    Datasets *datasets;
    int64_t soft = 0, hard = 0;
    TRY(prepare(run, rows_text(rows, 0, 0), &datasets));
    EACH(load, run->loads) {
        if (load->table->sender || user_sees(run->batch.user, NULL)) {
            TRY(choose_run(load, undone, &soft, &hard));
        }
    }
    if (soft == 0) {
        return FAIL(
            sql.error, "run %" PRId64 " has nothing to restore: %s", undone,
            hard ? "its deletions were hard, so the values are gone. Deliver the rows again"
                 : "it deleted no row of a source, unless below a parent that was deleted before");
    }
    return finish(run, datasets, false);
}

EbbStatus ebb_restore(const EbbOptions *options, const char *table, const char *const *keys,
                      size_t count, EbbSummary **summary, EbbError *error) {
    const Request request = {.table = table, .values = keys, .count = count};
    return run_perform(options, "restore", restore_keys, &request, summary, error);
}

EbbStatus ebb_restore_run(const EbbOptions *options, int64_t run, EbbSummary **summary,
                          EbbError *error) {
    const Request request = {.run = run};
    return run_perform(options, "restore", restore_run, &request, summary, error);
}
