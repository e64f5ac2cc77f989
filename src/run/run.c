#include "run/run.h"

#include "base/clock.h"
#include "deletion/guard.h"
#include "deletion/sources.h"
#include "engine/alone.h"
#include "engine/tidy.h"
#include "run/ownership.h"
#include "run/run.sql.h"
#include "warehouse/journal.h"
#include "warehouse/json.h"
#include "warehouse/trail.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS_A_TIDYING = 8 };

EbbStatus run_perform(const EbbOptions *options, const char *command,
                      EbbStatus (*work)(Run *run, const void *request), const void *request,
                      EbbSummary **summary, EbbError *error) {
    Arena own = {0};
    *summary = ARENA_NEW(&own, EbbSummary);
    if (!*summary) {
        return FAIL_MEMORY(error);
    }
    (*summary)->arena = own;
    Arena *arena = &(*summary)->arena;
    (*summary)->dry_run = options->dry_run;
    Run run = {.command = command, .problems = {.arena = arena}};
    run.batch = (Batch){.options = options,
                        .plan = &run.plan,
                        .problems = &run.problems,
                        .warehouse = &run.warehouse,
                        .sql = {.arena = arena, .error = error},
                        .summary = *summary};
    const EbbStatus status = work(&run, request);
    warehouse_close(&run.warehouse);
    sources_close(run.loads);
    delivery_close(run.delivery);
    if (status != EBB_OK && status != EBB_HELD) {
        ebb_summary_free(*summary);
        *summary = NULL;
    }
    return status;
}

static EbbStatus check_approver(const Batch *batch) {
    const Sql *sql = &batch->sql;
    const char *name = batch->options->approver;
    const User *approver = batch->user;
    if (name) {
        TRY(user_find(batch->warehouse, name, &approver));
        if (!approver) {
            return user_unknown(name, sql->error);
        }
        LIST_ADD(sql->arena, &batch->summary->notes,
                 arena_format(sql->arena, "Approved by %s.", name));
    }
    return user_require(approver, "approve", "approve a held run", sql->error);
}

/* Some options would let a user do what no right allows. */
static EbbStatus check_user(const Batch *batch) {
    const EbbOptions *options = batch->options;
    EbbError *error = batch->sql.error;
    const struct {
        const char *name;
        bool given;
    } reserved[] = {{"rebuild", options->rebuild.count > 0},
                    {"drop-column", options->drop_columns.count > 0},
                    {"adopt", options->adopt},
                    {"empty", options->empty.count > 0},
                    {"rebind", options->rebind},
                    {"settings", options->settings != NULL},
                    {"script", options->script != NULL},
                    {"param", options->params.count > 0}};
    for (size_t i = 0; batch->user && i < COUNT_OF(reserved); i++) {
        if (reserved[i].given) {
            return FAIL(error, "--%s is for the warehouse's owner, so it cannot go with --user",
                        reserved[i].name);
        }
    }
    if (options->max_deletes.kind != LIMIT_DEFAULT) {
        TRY(user_require(batch->user, "approve", "change the guard's limit", error));
    }
    return options->approve ? check_approver(batch) : EBB_OK;
}

EbbStatus run_open_warehouse(Run *run) {
    Batch *batch = &run->batch;
    const EbbOptions *options = batch->options;
    Sql *sql = &batch->sql;
    const bool imagined = options->dry_run && !engine_exists(options);
    TRY(warehouse_open(&run->warehouse, options, imagined ? ENGINE_SCRATCH : ENGINE_WRITE,
                       sql->arena, sql->error));
    /* The clock is read under the lock, so that later runs have later times. */
    batch->now = options->now ? arena_string(sql->arena, options->now) : clock_now(sql->arena);
    batch->summary->run = run->warehouse.last_run + 1;
    *sql = run->warehouse.sql;
    sql_bind_number(sql, "run", batch->summary->run);
    sql_bind(sql, "now", arena_format(sql->arena, "TIMESTAMP '%s'", batch->now));
    TRY(user_identify(&run->warehouse, options, &batch->user, &batch->sender));
    batch->packs = batch->short_cuts = !options->no_fast_path && !engine_is_remote(options);
    return check_user(batch);
}

EbbStatus run_open_existing(Run *run) {
    if (!engine_exists(run->batch.options)) {
        return FAIL(run->batch.sql.error, "there is no warehouse at %s; name one with --db",
                    run->batch.options->db);
    }
    TRY(run_open_warehouse(run));
    return alone_end(run->batch.sql.engine, run->batch.sql.error);
}

EbbStatus run_take_tables(Run *run) {
    if (run->batch.options->source && !plan_has_sender(&run->plan)) {
        return FAIL_USAGE(run->batch.sql.error,
                          "--source needs a table with a SENDER, and %s has none", run->owner);
    }
    TRY(ownership_take(&run->batch, run->owner));
    return sources_open(&run->batch, &run->loads);
}

static const char *user_name(Arena *arena) {
    struct passwd entry, *found = NULL;
    char buffer[4096];
    getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &found);
    return found ? arena_string(arena, found->pw_name)
                 : arena_format(arena, "uid %lu", (unsigned long)geteuid());
}

static const char *files_json(Arena *arena, Loads loads) {
    json_t *files = json_array();
    EACH(load, loads) {
        EACH(file, load->files) {
            json_add(arena, files,
                     json_pack("{ss ss? so sI sI ss}", "source", load->plan->name, "system",
                               load->voices.items[file->feed].system, "file",
                               json_text(arena, file->name), "size", (json_int_t)file->size,
                               "records", (json_int_t)file->records, "checksum", file->checksum));
        }
    }
    return json_finish(arena, files);
}

static EbbStatus write_record(const Run *run) {
    Sql sql = run->batch.sql;
    const EbbSummary *summary = run->batch.summary;
    sql_bind_text(&sql, "status", summary->token ? "held" : "applied");
    sql_bind_text(&sql, "user_name",
                  run->batch.user ? run->batch.user->name : user_name(sql.arena));
    sql_bind_text(&sql, "source", plan_has_sender(&run->plan) ? run->batch.sender : NULL);
    sql_bind_text(&sql, "command", run->command);
    sql_bind_text(&sql, "script", run->owner);
    sql_bind_text(&sql, "token", summary->token);
    sql_bind_text(&sql, "files", files_json(sql.arena, run->loads));
    sql_bind_text(&sql, "summary", summary_json(sql.arena, summary));
    sql_bind_text(&sql, "id", arena_format(sql.arena, "%08x%08x", arc4random(), arc4random()));
    return sql_run(&sql, SQL_RECORD);
}

/* The journal shows a first load only under a recorded run. So a run that is about to be rolled
 * back is recorded for its reviewer, who has no other chance to list it. */
static EbbStatus review(const Run *run) {
    const Batch *batch = &run->batch;
    const EbbOptions *options = batch->options;
    if (!options->review) {
        return EBB_OK;
    }
    TRY(options->dry_run || batch->summary->token ? write_record(run) : EBB_OK);
    return options->review(options->review_context, batch);
}

static EbbStatus record(const Run *run) {
    const Sql sql = run->batch.sql;
    TRY(write_record(run));
    if (run->batch.summary->run % RUNS_A_TIDYING == 0 && !engine_is_remote(run->batch.options)) {
        TRY(tidy_at_commit(sql.engine, sql.arena, sql.error));
    }
    return engine_commit(sql.engine, sql.error);
}

EbbStatus run_conclude(Run *run) {
    Batch *batch = &run->batch;
    const Sql *sql = &batch->sql;
    TRY(batch_shared_step(batch, problems_check(&run->problems, sql->error)));
    EACH(problem, run->problems.list) {
        LIST_ADD(sql->arena, &batch->summary->notes, problem_render(sql->arena, problem));
    }
    TRY(guard_judge(batch));
    TRY(review(run));
    TRY(arena_check(sql->arena, sql->error));
    const EbbStatus status = batch->summary->token ? EBB_HELD : EBB_OK;
    if (batch->options->dry_run) {
        return status;
    }
    if (status == EBB_HELD) {
        TRY(engine_rollback(sql->engine, sql->error));
        TRY(engine_begin(sql->engine, sql->error));
    } else {
        TRY(trail_record(batch));
        TRY(warehouse_save_script(&run->warehouse, run->owner, &run->plan));
        TRY(run->warehouse.journal_stale ? journal_define(&run->warehouse) : EBB_OK);
    }
    TRY(record(run));
    return status;
}
