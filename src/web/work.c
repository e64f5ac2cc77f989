/* The library does the run. Just before it would commit, it lets this file review the open
 * transaction: a preview is read from there, and a real run is stopped there unless it does exactly
 * what was previewed. So nothing can come between the check and the commit. */
#include "web/work.h"

#include "base/text.h"
#include "engine/dialect.h"
#include "report/results.h"
#include "report/view.h"
#include "warehouse/batch.h"
#include "warehouse/journal.h"
#include "web/work.sql.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { PREVIEWED_RECORDS = 100 };

typedef struct Review {
    Work *work;
    Accounts *accounts;
} Review;

bool work_is_shared(const Plan *plan) {
    EACH(table, plan->tables) {
        if ((*table)->import && !(*table)->import->sender.text) {
            return true;
        }
    }
    return false;
}

/* Covers the script, every journal entry, and the counts, which alone tell of a first load. It is
 * keyed, or its user could test guesses about the tables that all sources share. */
static EbbStatus take_digest(const Batch *batch, Work *work) {
    Sql sql = batch->sql;
    Rows rows;
    sql_bind_query(&sql, "entries", SQL_ENTRIES);
    sql_bind(&sql, "entries_hash", dialect_set_hash(sql.arena, "entry"));
    TRY(sql_rows(&sql, SQL_DIGEST, &rows));
    Text facts = {.arena = sql.arena};
    text_add(&facts, rows_text(rows, 0, 0) ? rows_text(rows, 0, 0) : "");
    EACH(table, batch->tables) {
        text_addf(&facts, "\n%s", table->plan->definition);
        for (size_t i = 0; i < ACTION_COUNT; i++) {
            text_addf(&facts, " %" PRId64, table->summary->counts[i]);
        }
    }
    credential_hash(text_string(&facts), work->task->secret, work->digest);
    return arena_check(sql.arena, sql.error);
}

static EbbStatus write_preview(const Reading *reading, const LoggedRun *run, const char *folder) {
    const Sql *sql = &reading->warehouse.sql;
    const char *path = arena_format(sql->arena, "%s/" PREVIEW_FILE, folder);
    remove(path); /* someone may still be downloading the one before */
    FILE *file = fopen(path, "we");
    if (!file) {
        return FAIL(sql->error, "cannot keep the preview: %s", strerror(errno));
    }
    const EbbStatus status = results_write_csv(reading, run, file);
    fclose(file);
    return status;
}

static EbbStatus describe(const Batch *batch, Work *work, bool with_records) {
    EbbOptions options = *batch->options;
    options.source = work->task->source;
    const Reading reading = {.options = &options, .warehouse = *batch->warehouse};
    const LoggedRun run = {.run = batch->summary->run};
    work->outcome = json_object();
    view_outcome(&reading, summary_json(batch->sql.arena, batch->summary), work->outcome);
    if (!with_records) {
        return EBB_OK;
    }
    TRY(journal_define(batch->warehouse));
    TRY(write_preview(&reading, &run, work->task->folder));
    options.limit = PREVIEWED_RECORDS;
    return view_records(&reading, &run, work->outcome);
}

/* The script and the user may both have been edited since the request was accepted. */
static EbbStatus check_reach(const Batch *batch, const Task *task) {
    const bool shared = task->kind == TASK_UPLOAD && work_is_shared(batch->plan);
    return shared ? user_require_source(batch->user, NULL, batch->sql.error) : EBB_OK;
}

static EbbStatus review_run(void *context, const Batch *batch) {
    const Review *review = context;
    Work *work = review->work;
    const bool undecided = work->dry_run || batch->summary->token;
    TRY(accounts_follow(review->accounts, batch->warehouse));
    TRY(check_reach(batch, work->task));
    if (undecided || work->expected) {
        TRY(take_digest(batch, work));
    }
    if (work->expected && strcmp(work->expected, work->digest) != 0) {
        work->differs = true;
        return FAIL(batch->sql.error, "the warehouse has changed since the preview");
    }
    return describe(batch, work, undecided);
}

static EbbStatus call_library(const Task *task, EbbOptions *options, EbbSummary **summary,
                              EbbError *error) {
    if (task->kind == TASK_RESTORE_RUN) {
        return ebb_restore_run(options, task->run, summary, error);
    }
    if (task->kind == TASK_RESTORE_ROW) {
        return ebb_restore(options, task->table, task->key.items, task->key.count, summary, error);
    }
    options->replace = task->replace;
    if (!task->script) {
        return ebb_hmis_import(options, task->data, summary, error);
    }
    options->data = task->data;
    return ebb_run(options, task->script, summary, error);
}

/* Users know their files by name, and have no use for the server's folders. */
static void remove_text(char *message, const char *unwanted) {
    for (char *at; *unwanted && (at = strstr(message, unwanted));) {
        const char *rest = at + strlen(unwanted);
        rest += *rest == '/';
        memmove(at, rest, strlen(rest) + 1);
    }
}

void work_perform(Work *work, const EbbOptions *options, Accounts *accounts) {
    const Task *task = work->task;
    Review review = {work, accounts};
    EbbOptions own = *options;
    own.user = task->user;
    own.source = task->source;
    own.dry_run = work->dry_run;
    own.approve = work->token;
    own.approver = work->approver;
    own.error_is_shared = &work->error_is_shared;
    own.review = review_run;
    own.review_context = &review;
    EbbSummary *summary = NULL;
    work->status = call_library(task, &own, &summary, &work->error);
    if (summary) {
        work->run = summary->run;
        snprintf(work->held_token, sizeof work->held_token, "%s",
                 summary->token ? summary->token : "");
        ebb_summary_free(summary);
        return;
    }
    json_decref(work->outcome);
    work->outcome = NULL;
    remove_text(work->error.message, task->folder);
}
