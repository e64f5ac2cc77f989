#include "web/visit.h"

#include "base/clock.h"
#include "web/vet.h"

/* How long a page waits for a run, the server's or a command's, before it says so. */
enum { PATIENCE_SECONDS = 3 };

typedef struct Visit {
    Server *server;
    Request *request; /* NULL, as is the visitor, if it is only for the accounts */
    EbbOptions options;
    Visitor visitor;
    void *context;
    bool opened;
} Visit;

/* The user's rights are judged under the lock, since they may have changed during the wait. */
static EbbStatus on_open(Reading *reading, const void *context) {
    Visit *visit = *(Visit *const *)context;
    Request *request = visit->request;
    visit->opened = true;
    TRY(accounts_follow(&visit->server->accounts, &reading->warehouse));
    jobs_sweep(&visit->server->jobs);
    if (!visit->visitor || !vet_user(request)) {
        return EBB_OK;
    }
    visit->options.source = user_sees(request->user, NULL) ? NULL : request->user->source;
    TRY(visit->visitor(request, reading, &visit->options, visit->context));
    return arena_check(reading->warehouse.sql.arena, reading->warehouse.sql.error);
}

static EbbStatus make_visit(Visit *visit, int patience, EbbError *error) {
    Server *server = visit->server;
    const double asked = clock_seconds();
    Turn turn = {.lengthy = false};
    if (!turns_take(&server->turns, &turn, patience)) {
        return FAIL(error, "a job has the warehouse");
    }
    const int left = patience - (int)(clock_seconds() - asked);
    visit->options = server->options;
    visit->options.wait = left > 0 ? left : 0;
    const EbbStatus status = reading_do(&visit->options, server->log, on_open, &visit, error);
    turns_leave(&server->turns, &turn);
    arena_free(&visit->options.arena);
    return status;
}

bool visit(Request *request, Visitor visitor, void *context) {
    Visit own = {
        .server = request->server, .request = request, .visitor = visitor, .context = context};
    EbbError error;
    const EbbStatus status = make_visit(&own, PATIENCE_SECONDS, &error);
    if (status == EBB_USAGE) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "%s", error.message);
    } else if (status != EBB_OK && own.opened) {
        reply_fault(request, error.message);
    } else if (status != EBB_OK) {
        request_log(request, error.message);
        reply_busy(request);
    }
    return !request->reply.status;
}

bool visit_accounts(Server *server) {
    EbbError error;
    return accounts_are_current(&server->accounts) ||
           make_visit(&(Visit){.server = server}, 0, &error) == EBB_OK;
}
