/* ebb_run and ebb_sync: a run that applies one delivery. */
#include "run/run.h"

#include "base/path.h"
#include "dataset/dataset.h"
#include "deletion/sources.h"
#include "run/ownership.h"
#include "run/portable.h"
#include "script/script.h"

static EbbStatus check_since(const Run *run) {
    bool dated = false;
    EACH(table, run->plan.tables) {
        dated = dated || ((*table)->import && (*table)->import->ied.text);
    }
    if (run->batch.options->since && !dated) {
        return FAIL_USAGE(run->batch.sql.error,
                          "--since needs an import that names its creation date with IED[column]");
    }
    return EBB_OK;
}

static void note_unread_files(const Run *run) {
    Arena *arena = run->batch.sql.arena;
    const Names unread = run->delivery ? delivery_unread(run->delivery, arena) : (Names){0};
    if (unread.count) {
        LIST_ADD(arena, &run->batch.summary->notes,
                 arena_format(arena, "No source reads %.300s.", names_join(arena, unread, ", ")));
    }
}

EbbStatus run_apply_delivery(Run *run) {
    Datasets *datasets;
    TRY(run_take_tables(run));
    TRY(sources_receive(run->loads, run->delivery));
    TRY(datasets_prepare(&run->batch, &datasets));
    TRY(ownership_retire(&run->batch, run->owner)); /* only now, as old views may read them */
    TRY(sources_stage(run->loads));
    TRY(batch_shared_step(&run->batch, sources_settle(run->loads)));
    TRY(batch_shared_step(&run->batch, datasets_refresh(datasets)));
    note_unread_files(run);
    return EBB_OK;
}

static EbbStatus check_replace(const Run *run) {
    bool replaces = false;
    EACH(table, run->plan.tables) {
        replaces = replaces || ((*table)->import && (*table)->import->replaces);
    }
    if (run->batch.options->replace && !replaces) {
        return FAIL_USAGE(run->batch.sql.error, "--replace needs an import with REPLACEWHERE(...)");
    }
    return EBB_OK;
}

static EbbStatus apply_delivery(Run *run) {
    TRY(portable_require(&run->plan, run->batch.options, &run->problems, run->batch.sql.error));
    TRY(check_since(run));
    TRY(check_replace(run));
    TRY(run_open_warehouse(run));
    TRY(run_apply_delivery(run));
    return run_conclude(run);
}

static bool reads_files(const Plan *plan) {
    EACH(table, plan->tables) {
        const Import *import = (*table)->import;
        if (import && !import->source.connection && !import->source.table) {
            return true;
        }
    }
    return false;
}

static EbbStatus run_script(Run *run, const void *request) {
    const char *script = request;
    const EbbOptions *options = run->batch.options;
    const Sql *sql = &run->batch.sql;
    TRY(script_load(script, options->params, &run->problems, &run->plan, sql->error));
    TRY(ownership_of_script(&run->batch, script, &run->owner));
    if (reads_files(&run->plan)) {
        const char *beside = arena_format(sql->arena, "%s/data", path_folder(sql->arena, script));
        TRY(delivery_open(options, options->data ? options->data : beside, &run->delivery,
                          sql->error));
    } else {
        TRY(delivery_open_bare(options, &run->delivery, sql->error));
    }
    return apply_delivery(run);
}

static EbbStatus run_sync(Run *run, const void *request) {
    const char *file = request;
    const EbbOptions *options = run->batch.options;
    const Sql *sql = &run->batch.sql;
    if (options->key.count == 0) {
        return FAIL_USAGE(sql->error, "sync needs --key, the columns that identify a row");
    }
    const char *table = options->table ? arena_string(sql->arena, options->table)
                                       : delivery_table_name(sql->arena, file);
    TRY(script_for_sync(table, options, &run->problems, &run->plan, sql->error));
    run->owner = ownership_of_sync(sql->arena, table);
    TRY(delivery_open_file(options, file, &run->delivery, sql->error));
    return apply_delivery(run);
}

EbbStatus ebb_run(const EbbOptions *options, const char *script, EbbSummary **summary,
                  EbbError *error) {
    return run_perform(options, "run", run_script, script, summary, error);
}

EbbStatus ebb_sync(const EbbOptions *options, const char *file, EbbSummary **summary,
                   EbbError *error) {
    return run_perform(options, "sync", run_sync, file, summary, error);
}
