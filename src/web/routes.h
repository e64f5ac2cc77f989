/* Every address that the server answers, and the handlers behind them. */
#pragma once

#include "web/request.h"

enum {
    ROUTE_PUBLIC = 1,    /* it needs no user */
    ROUTE_PAGE_ONLY = 2, /* it is not under /api too */
    ROUTE_UPLOAD = 4,    /* its body is files */
};

struct Route {
    const char *method;
    const char *path; /* a * stands for one segment */
    void (*handle)(Request *request);
    unsigned flags;
    const char *right; /* that the user must have, or NULL */
};

/* Sets the request's route and segment. If it has none, gives the methods that its path has, which
 * may be "". */
const char *routes_find(Request *request);

/* sign_in.c */
void show_sign_in(Request *request);
void sign_in(Request *request);
void sign_out(Request *request);

/* looking.c */
void show_runs(Request *request);
void show_run(Request *request);
void show_results(Request *request);
void download_results(Request *request);
void download_report(Request *request);

/* records.c */
void show_record(Request *request);
void restore_record(Request *request);

/* upload.c */
void show_uploads(Request *request);
void upload_finish(Request *request);

/* changing.c */
void restore_run(Request *request);
void show_job(Request *request);
void download_preview(Request *request);
void apply_job(Request *request);
void approve_job(Request *request);
void discard_job(Request *request);
