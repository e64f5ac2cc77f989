#include "web/routes.h"

#include "report/template.h"

#include <string.h>

static void send_style(Request *request) {
    reply_text(request, "text/css; charset=utf-8",
               template_render(&request->arena, "console.css", NULL), NULL);
}

static void send_script(Request *request) {
    reply_text(request, "text/javascript; charset=utf-8", template_asset("console.js"), NULL);
}

static void send_icon(Request *request) {
    reply_text(request, "image/svg+xml", template_asset("icon.svg"), NULL);
}

static void go_home(Request *request) {
    reply_redirect(request, "/runs");
}

enum { OPEN_PAGE = ROUTE_PUBLIC | ROUTE_PAGE_ONLY };

static const Route ROUTES[] = {
    {"GET", "/console.css", send_style, OPEN_PAGE, NULL},
    {"GET", "/console.js", send_script, OPEN_PAGE, NULL},
    {"GET", "/icon.svg", send_icon, OPEN_PAGE, NULL},
    {"GET", "/sign-in", show_sign_in, OPEN_PAGE, NULL},
    {"POST", "/sign-in", sign_in, OPEN_PAGE, NULL},
    {"POST", "/sign-out", sign_out, ROUTE_PAGE_ONLY, NULL},
    {"GET", "/", go_home, ROUTE_PAGE_ONLY, NULL},
    {"GET", "/runs", show_runs, 0, NULL},
    {"GET", "/runs/*", show_run, 0, NULL},
    {"GET", "/runs/*/results", show_results, 0, NULL},
    {"GET", "/runs/*/results.csv", download_results, 0, NULL},
    {"GET", "/runs/*/report.html", download_report, 0, NULL},
    {"POST", "/runs/*/restore", restore_run, 0, "restore"},
    {"GET", "/records", show_record, 0, NULL},
    {"POST", "/records/restore", restore_record, 0, "restore"},
    {"GET", "/jobs", show_uploads, 0, NULL},
    {"POST", "/uploads", upload_finish, ROUTE_UPLOAD, NULL},
    {"GET", "/jobs/*", show_job, 0, NULL},
    {"GET", "/jobs/*/preview.csv", download_preview, 0, NULL},
    {"POST", "/jobs/*/apply", apply_job, 0, NULL},
    {"POST", "/jobs/*/approve", approve_job, 0, "approve"},
    {"POST", "/jobs/*/discard", discard_job, 0, NULL},
};

static bool path_matches(Request *request, const char *pattern) {
    const char *path = request->path;
    const size_t fixed = strcspn(pattern, "*");
    if (!pattern[fixed] || strncmp(pattern, path, fixed) != 0) {
        return !pattern[fixed] && strcmp(pattern, path) == 0;
    }
    const size_t length = strcspn(path + fixed, "/");
    request->segment = arena_copy(&request->arena, path + fixed, length);
    return length > 0 && strcmp(pattern + fixed + 1, path + fixed + length) == 0;
}

const char *routes_find(Request *request) {
    const char *method = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    Names allowed = {0};
    for (const Route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if ((request->api && route->flags & ROUTE_PAGE_ONLY) ||
            !path_matches(request, route->path)) {
            continue;
        }
        if (strcmp(route->method, method) == 0) {
            request->route = route;
            return NULL;
        }
        LIST_ADD(&request->arena, &allowed, route->method);
    }
    return names_join(&request->arena, allowed, ", ");
}
