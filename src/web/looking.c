/* The routes that read runs and their results. */
#include "web/looking.h"

#include "report/report.h"
#include "report/results.h"
#include "report/template.h"
#include "web/changing.h"
#include "web/jobs_users.h"
#include "web/routes.h"
#include "web/visit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

enum { RUNS_A_PAGE = 30, RECORDS_A_PAGE = 100, LARGEST_PAGE = 10000 };

static const char *const FILTERS[] = {"table", "action", "reason", "search"};

/* The jobs that wait for someone to decide; with a run, only the one that it recorded as held. */
static json_t *waiting_jobs(Request *request, int64_t run) {
    Arena *arena = &request->arena;
    json_t *jobs = jobs_list(&request->server->jobs, request->user, arena);
    for (size_t i = json_array_size(jobs); i-- > 0;) {
        const json_t *job = json_array_get(jobs, i);
        if (!name_equal(json_get_text(arena, job, "state"), "held") ||
            (run && json_get_number(job, "run") != run)) {
            json_array_remove(jobs, i);
        }
    }
    return jobs;
}

static EbbStatus read_runs(Request *request, const Reading *reading, EbbOptions *options,
                           void *context) {
    (void)options, (void)context;
    int64_t before = INT64_MAX, limit = RUNS_A_PAGE;
    if (!request_number(request, "before", 1, INT64_MAX, &before) ||
        !request_number(request, "limit", 1, LARGEST_PAGE, &limit)) {
        return EBB_OK;
    }
    Arena *arena = &request->arena;
    RunLog log;
    TRY(view_read_runs(reading, before, limit + 1, &log));
    const bool older = (int64_t)log.count > limit;
    if (older) {
        log.items++;
        log.count--;
    }
    json_t *runs = json_array();
    for (size_t i = log.count; i-- > 0;) {
        json_t *run = json_object();
        view_heading(reading, &log.items[i], run);
        json_add(arena, runs, run);
    }
    json_put(arena, request->view, "runs", runs);
    json_put(arena, request->view, "before", older ? json_integer(log.items[0].run) : json_null());
    if (!request->api) {
        json_put_text(arena, request->view, "title", "Runs");
        json_put(arena, request->view, "paged", json_boolean(before < INT64_MAX));
        json_put(arena, request->view, "waiting", waiting_jobs(request, 0));
        view_chart(reading, log, 0, request->view);
    }
    return EBB_OK;
}

void show_runs(Request *request) {
    if (visit(request, read_runs, NULL)) {
        reply_view(request, MHD_HTTP_OK, "runs.html");
    }
}

static EbbStatus find_run(Request *request, const Reading *reading, EbbOptions *options,
                          void *context) {
    const RunVisitor *visitor = context;
    const LoggedRun *run = NULL;
    TRY(view_find_run(reading, request_run(request), &run));
    if (!run) {
        reply_error(request, MHD_HTTP_NOT_FOUND,
                    "There is no such run among those that you may see.");
        return EBB_OK;
    }
    return (*visitor)(request, reading, run, options);
}

bool looking_at_run(Request *request, RunVisitor visitor) {
    return visit(request, find_run, &visitor);
}

static bool has_soft_deletions(const Reading *reading, const LoggedRun *run) {
    EACH(counted, run->tables) {
        const Table *table = warehouse_find(&reading->warehouse, counted->name, false);
        if (table && table->flag && counted->counts[EBB_DELETED] > 0) {
            return !run->token;
        }
    }
    return false;
}

static EbbStatus read_run(Request *request, const Reading *reading, const LoggedRun *run,
                          EbbOptions *options) {
    Arena *arena = &request->arena;
    json_t *view = request->view;
    (void)options;
    if (request->api) {
        view_heading(reading, run, view);
        view_outcome(reading, run->summary, view);
        return EBB_OK;
    }
    json_put_text(arena, view, "title", arena_format(arena, "Run %" PRId64, run->run));
    json_put_text(arena, view, "results",
                  arena_format(arena, "/runs/%" PRId64 "/results", run->run));
    json_put(arena, view, "waiting", waiting_jobs(request, run->run));
    json_put(arena, view, "may_restore",
             json_boolean(has_soft_deletions(reading, run) &&
                          changing_may_restore(request, run->source)));
    options->limit = RUNS_A_PAGE;
    return view_run_page(reading, run, view);
}

void show_run(Request *request) {
    if (looking_at_run(request, read_run)) {
        reply_view(request, MHD_HTTP_OK, "run.html");
    }
}

static EbbStatus set_filters(const Request *request, EbbOptions *options, EbbError *error) {
    for (size_t i = 0; i < COUNT_OF(FILTERS); i++) {
        const char *value = request_value(request, FILTERS[i]);
        TRY(value ? ebb_options_set(options, FILTERS[i], value, error) : EBB_OK);
    }
    return EBB_OK;
}

static void add_choice(Request *request, json_t *filters, const char *filter, const char *word) {
    Arena *arena = &request->arena;
    json_t *choices = json_object_get(filters, filter);
    for (size_t i = 0; i < json_array_size(choices); i++) {
        if (name_equal(json_get_text(arena, json_array_get(choices, i), "word"), word)) {
            return;
        }
    }
    if (word) {
        json_add(arena, choices,
                 json_pack("{so sb}", "word", json_text(arena, word), "chosen",
                           name_equal(request_value(request, filter), word)));
    }
}

/* The form offers what the run has, and whatever is chosen already. */
static json_t *filters_json(Request *request, const Reading *reading, const LoggedRun *run) {
    Arena *arena = &request->arena;
    json_t *outcome = json_object();
    json_t *filters = json_pack("{s[] s[] s[] so}", "table", "action", "reason", "search",
                                json_text(arena, request_value(request, "search")));
    view_outcome(reading, run->summary, outcome);
    const json_t *tables = json_object_get(outcome, "tables");
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i),
                     *reasons = json_object_get(table, "reasons");
        if (json_get_bool(table, "touched")) {
            add_choice(request, filters, "table", json_get_text(arena, table, "table"));
        }
        for (size_t k = 0; k < json_array_size(reasons); k++) {
            add_choice(request, filters, "reason",
                       json_get_text(arena, json_array_get(reasons, k), "reason"));
        }
    }
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        add_choice(request, filters, "action", summary_action_name(action));
    }
    add_choice(request, filters, "table", request_value(request, "table"));
    add_choice(request, filters, "reason", request_value(request, "reason"));
    json_decref(outcome);
    return filters;
}

static json_t *pager_json(Request *request, const EbbOptions *options) {
    Arena *arena = &request->arena;
    Text query = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(FILTERS); i++) {
        const char *value = request_value(request, FILTERS[i]);
        if (value) {
            text_addf(&query, "%s=%s&", FILTERS[i], template_url(arena, value));
        }
    }
    const json_int_t offset = options->offset, limit = options->limit;
    const json_int_t shown = (json_int_t)json_array_size(json_object_get(request->view, "records"));
    return json_pack("{ss sI sI sI sI sI}", "query", text_string(&query), "offset", offset, "limit",
                     limit, "first", offset + 1, "last", offset + shown, "previous",
                     offset > limit ? offset - limit : 0);
}

static EbbStatus read_results(Request *request, const Reading *reading, const LoggedRun *run,
                              EbbOptions *options) {
    Arena *arena = &request->arena;
    json_t *view = request->view;
    options->limit = RECORDS_A_PAGE;
    if (!request_number(request, "limit", 1, LARGEST_PAGE, &options->limit) ||
        !request_number(request, "offset", 0, INT32_MAX, &options->offset)) {
        return EBB_OK;
    }
    TRY(set_filters(request, options, reading->warehouse.sql.error));
    TRY(view_records(reading, run, view));
    if (!request->api) {
        view_heading(reading, run, view);
        json_put_text(arena, view, "title",
                      arena_format(arena, "Results of run %" PRId64, run->run));
        json_put(arena, view, "filters", filters_json(request, reading, run));
        json_put(arena, view, "pager", pager_json(request, options));
    }
    return EBB_OK;
}

void show_results(Request *request) {
    if (looking_at_run(request, read_results)) {
        reply_view(request, MHD_HTTP_OK, "results.html");
    }
}

/* The file is written first and sent afterwards, so a slow reader does not hold the warehouse. */
static EbbStatus write_results(Request *request, const Reading *reading, const LoggedRun *run,
                               EbbOptions *options) {
    EbbError *error = reading->warehouse.sql.error;
    TRY(set_filters(request, options, error));
    FILE *file = depot_scratch(&request->server->depot, &request->arena);
    if (!file) {
        return FAIL(error, "cannot prepare the download: %s", strerror(errno));
    }
    EbbStatus status = results_write_csv(reading, run, file);
    const int copy = status == EBB_OK ? fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) : -1;
    if (copy >= 0) {
        reply_csv(request, copy, arena_format(&request->arena, "run-%" PRId64 ".csv", run->run));
    } else if (status == EBB_OK) {
        status = FAIL(error, "cannot prepare the download: %s", strerror(errno));
    }
    fclose(file);
    return status;
}

void download_results(Request *request) {
    looking_at_run(request, write_results);
}

static EbbStatus write_report(Request *request, const Reading *reading, const LoggedRun *run,
                              EbbOptions *options) {
    Arena *arena = &request->arena;
    const char *html = NULL;
    (void)options;
    TRY(report_render(reading, run, &html));
    reply_text(request, "text/html; charset=utf-8", arena_string(arena, html),
               arena_format(arena, "run-%" PRId64 ".html", run->run));
    return EBB_OK;
}

void download_report(Request *request) {
    looking_at_run(request, write_report);
}
