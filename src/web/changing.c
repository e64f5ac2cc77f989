/* The routes that start a job, show one, or decide on one. */
#include "web/changing.h"

#include "report/view.h"
#include "web/jobs_users.h"
#include "web/looking.h"
#include "web/routes.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_WAIT_SECONDS = 3600 };

/* A job that is done within this time needs no page of progress. */
static const double PAGE_WAIT_SECONDS = 0.5;

static void reply_no_job(Request *request) {
    reply_error(request, MHD_HTTP_NOT_FOUND,
                "There is no such job. Jobs are forgotten after a day, and when the server stops.");
}

/* So that `curl --fail` tells a job that did what was asked from one that did not. */
static unsigned status_of(Arena *arena, const json_t *job) {
    const char *state = json_get_text(arena, job, "state");
    if (json_is_object(json_object_get(job, "progress"))) {
        return MHD_HTTP_ACCEPTED;
    }
    if (name_equal(state, "held") || json_get_bool(job, "changed")) {
        return MHD_HTTP_CONFLICT;
    }
    return name_equal(state, "failed") ? MHD_HTTP_UNPROCESSABLE_CONTENT : MHD_HTTP_OK;
}

static bool view_job(Request *request, const char *id, double seconds) {
    const bool found = jobs_view(&request->server->jobs, request->user, id, seconds,
                                 &request->arena, request->view);
    if (!found) {
        reply_no_job(request);
    }
    return found;
}

static void answer_with_job(Request *request, const char *id, int64_t wait) {
    Arena *arena = &request->arena;
    const char *address = arena_format(arena, "%s/jobs/%s", request->api ? "/api" : "", id);
    if (!request->api) {
        reply_redirect(request, address);
    } else if (view_job(request, id, (double)wait)) {
        request->reply.location = address;
        reply_view(request, status_of(arena, request->view), NULL);
    }
}

bool changing_open_job(Request *request, const char *source) {
    EbbError error;
    const EbbStatus status =
        jobs_open(&request->server->jobs, request->user, &request->job, &error);
    if (status == EBB_USAGE) {
        reply_error(request, MHD_HTTP_TOO_MANY_REQUESTS, "%s", error.message);
    } else if (status != EBB_OK) {
        reply_fault(request, error.message);
    } else if (source) {
        request->job->task.source = arena_string(&request->job->arena, source);
    }
    return status == EBB_OK;
}

void changing_submit_job(Request *request) {
    bool dry_run = false;
    int64_t wait = 0;
    if (request_switch(request, "dry_run", &dry_run) &&
        request_number(request, "wait", 0, LONGEST_WAIT_SECONDS, &wait)) {
        const char *id = arena_string(&request->arena, request->job->id);
        jobs_submit(&request->server->jobs, request->job, dry_run || !request->api);
        request->job = NULL;
        answer_with_job(request, id, wait);
    }
}

bool changing_may_restore(const Request *request, const char *source) {
    EbbError unused;
    return user_may(request->user, "restore") &&
           user_require_source(request->user, source, &unused) == EBB_OK;
}

static EbbStatus open_restore(Request *request, const Reading *reading, const LoggedRun *run,
                              EbbOptions *options) {
    (void)reading, (void)options;
    if (!changing_may_restore(request, run->source)) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "You may restore only your own source's records.");
    } else if (changing_open_job(request, run->source)) {
        Job *job = request->job;
        job->task.kind = TASK_RESTORE_RUN;
        job->task.run = run->run;
        job->task.title =
            arena_format(&job->arena, "Restore what run %" PRId64 " deleted", run->run);
    }
    return EBB_OK;
}

void restore_run(Request *request) {
    if (looking_at_run(request, open_restore)) {
        changing_submit_job(request);
    }
}

/* A record that a preview would insert has no audit log to link to, and perhaps no table yet. */
static void mark_new_records(Arena *arena, const json_t *outcome) {
    const json_t *records = json_object_get(outcome, "records");
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        json_put(arena, record, "no_story",
                 json_boolean(name_equal(json_get_text(arena, record, "action"), "inserted")));
    }
}

static void reply_job_page(Request *request) {
    Arena *arena = &request->arena;
    json_t *view = request->view;
    const char *state = json_get_text(arena, view, "state");
    const char *error = json_get_text(arena, view, "error");
    if (name_equal(state, "applied")) {
        reply_redirect(request,
                       arena_format(arena, "/runs/%" PRId64, json_get_number(view, "run")));
        return;
    }
    json_put(arena, view, "is", json_pack("{sb}", state, true));
    json_put(arena, view, "names_a_flag", json_boolean(error && strstr(error, " --")));
    mark_new_records(arena, json_object_get(view, "outcome"));
    reply_view(request, MHD_HTTP_OK, "job.html");
}

void show_job(Request *request) {
    int64_t wait = 0;
    if (!request_number(request, "wait", 0, LONGEST_WAIT_SECONDS, &wait) ||
        !view_job(request, request->segment, request->api ? (double)wait : PAGE_WAIT_SECONDS)) {
        return;
    }
    if (request->api) {
        reply_view(request, MHD_HTTP_OK, NULL);
    } else {
        reply_job_page(request);
    }
}

void download_preview(Request *request) {
    const int file =
        jobs_open_preview(&request->server->jobs, request->user, request->segment, &request->arena);
    if (file < 0) {
        reply_error(request, MHD_HTTP_NOT_FOUND, "No such job is waiting for a decision.");
    } else {
        reply_csv(request, file, PREVIEW_FILE);
    }
}

static void decide_on_job(Request *request, Decision decision) {
    const char *preview = request_value(request, "preview");
    int64_t wait = 0;
    if (!request_number(request, "wait", 0, LONGEST_WAIT_SECONDS, &wait)) {
        return;
    }
    const Verdict verdict =
        jobs_decide(&request->server->jobs, request->user, request->segment, decision, preview);
    if (verdict == VERDICT_UNKNOWN) {
        reply_no_job(request);
    } else if (verdict == VERDICT_FORBIDDEN) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "That is for the job's owner to decide.");
    } else if (verdict == VERDICT_LATE && request->api) {
        reply_error(
            request, MHD_HTTP_CONFLICT,
            "The job is not waiting for that, or `preview` is not that of its latest view.");
    } else {
        answer_with_job(request, request->segment, wait);
    }
}

void apply_job(Request *request) {
    decide_on_job(request, DECIDE_APPLY);
}

void approve_job(Request *request) {
    decide_on_job(request, DECIDE_APPROVE);
}

void discard_job(Request *request) {
    decide_on_job(request, DECIDE_DISCARD);
}
