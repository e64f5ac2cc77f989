#include "web/request.h"

#include "base/clock.h"
#include "report/display.h"
#include "report/template.h"
#include "warehouse/json.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BUSY_RETRY_SECONDS = 3 };

const char *request_header(const Request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

const char *request_value(const Request *request, const char *name) {
    const char *value =
        MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
    EACH(field, request->fields) {
        value = strcmp(field->name, name) == 0 ? text_string(&field->value) : value;
    }
    return value && *value ? value : NULL;
}

typedef struct Search {
    Arena *arena;
    const char *name;
    Names values;
} Search;

static enum MHD_Result collect(void *context, enum MHD_ValueKind kind, const char *name,
                               const char *value) {
    Search *search = context;
    const bool named =
        kind == MHD_HEADER_KIND ? name_equal(name, search->name) : strcmp(name, search->name) == 0;
    if (named && value && *value) {
        LIST_ADD(search->arena, &search->values, value);
    }
    return MHD_YES;
}

static Names find_all(Request *request, enum MHD_ValueKind kind, const char *name) {
    Search search = {.arena = &request->arena, .name = name};
    MHD_get_connection_values(request->connection, kind, collect, &search);
    return search.values;
}

Names request_values(Request *request, const char *name) {
    return find_all(request, MHD_GET_ARGUMENT_KIND, name);
}

Names request_headers(Request *request, const char *name) {
    return find_all(request, MHD_HEADER_KIND, name);
}

static int64_t parse_count(const char *text) {
    char *end = NULL;
    errno = 0;
    const int64_t count = strtoll(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && errno == 0 ? count : -1;
}

bool request_number(Request *request, const char *name, int64_t least, int64_t most,
                    int64_t *number) {
    const char *text = request_value(request, name);
    const int64_t given = text ? parse_count(text) : *number;
    if (text && (given < least || given > most)) {
        reply_error(request, MHD_HTTP_BAD_REQUEST,
                    "`%s` takes a number from %" PRId64 " to %" PRId64 ", not '%s'.", name, least,
                    most, text);
        return false;
    }
    *number = given;
    return true;
}

bool request_switch(Request *request, const char *name, bool *on) {
    const char *text = request_value(request, name);
    if (text && !name_equal(text, "true") && !name_equal(text, "false")) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "`%s` takes true or false, not '%s'.", name,
                    text);
        return false;
    }
    *on = text ? name_equal(text, "true") : *on;
    return true;
}

int64_t request_run(const Request *request) {
    const int64_t run = parse_count(request->segment);
    return run > 0 ? run : -1;
}

const char *request_csrf(Request *request) {
    char token[SECRET_SIZE];
    credential_hash(request->cookie, request->server->key, token);
    return arena_string(&request->arena, token);
}

void request_log(Request *request, const char *what) {
    Arena *arena = &request->arena;
    const char *line =
        arena_format(arena, "%.19s %s %s %.16s %s%.200s %s", clock_now(arena), request->address,
                     request->user ? request->user->name : "-", request->method,
                     request->api ? "/api" : "", request->path, what);
    fprintf(request->server->log, "%s\n", display_string(arena, line));
    fflush(request->server->log);
}

static void reply_with(Request *request, unsigned status, const char *type, const char *body) {
    Reply *reply = &request->reply;
    if (!reply->status) {
        reply->status = status;
        reply->type = type;
        reply->body = body;
    }
}

static const char *render_page(Request *request, const char *content) {
    Arena *arena = &request->arena;
    const User *user = request->user;
    json_put_text(arena, request->view, "content", content);
    json_put_text(arena, request->view, "csrf", request->cookie ? request_csrf(request) : NULL);
    if (user) {
        json_put(arena, request->view, "viewer",
                 json_pack("{so so sb}", "name", json_text(arena, user->name), "source",
                           json_text(arena, user->source), "sees_all", user_sees(user, NULL)));
    }
    return template_render(arena, "layout.html", request->view);
}

void reply_view(Request *request, unsigned status, const char *content) {
    Arena *arena = &request->arena;
    if (request->api) {
        reply_with(request, status, "application/json",
                   arena_format(arena, "%s\n", json_finish(arena, json_incref(request->view))));
    } else {
        reply_with(request, status, "text/html; charset=utf-8", render_page(request, content));
    }
}

void reply_error(Request *request, unsigned status, const char *format, ...) {
    Arena *arena = &request->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(arena, format, arguments);
    va_end(arguments);
    json_object_clear(request->view);
    json_put_text(arena, request->view, "error", message);
    if (!request->api) {
        const bool busy = status == MHD_HTTP_SERVICE_UNAVAILABLE;
        json_put_text(arena, request->view, "title",
                      busy ? "The warehouse is busy" : MHD_get_reason_phrase_for(status));
        json_put(arena, request->view, "refresh",
                 json_integer(busy && !request->posting ? BUSY_RETRY_SECONDS : 0));
    }
    reply_view(request, status, "error.html");
}

void reply_fault(Request *request, const char *cause) {
    request_log(request, cause);
    reply_error(request, MHD_HTTP_INTERNAL_SERVER_ERROR,
                "The server could not do this, and nothing changed. Its log has the cause.");
}

void reply_busy(Request *request) {
    request->reply.retry_seconds = BUSY_RETRY_SECONDS;
    reply_error(request, MHD_HTTP_SERVICE_UNAVAILABLE,
                "A run is using the warehouse, which cannot be read until it has finished.");
}

void reply_text(Request *request, const char *type, const char *text, const char *download_name) {
    request->reply.download_name = download_name;
    reply_with(request, MHD_HTTP_OK, type, text);
}

void reply_csv(Request *request, int file, const char *download_name) {
    request->reply.file = file;
    reply_text(request, "text/csv; charset=utf-8", NULL, download_name);
}

void reply_redirect(Request *request, const char *location) {
    request->reply.location = location;
    reply_with(request, MHD_HTTP_SEE_OTHER, "text/plain", "");
}

/* The prefix makes a browser refuse such a cookie from a neighbouring domain, or over plain HTTP.
 */
const char *reply_cookie_name(const Server *server) {
    return server->secure ? "__Host-ebb" : "ebb";
}

void reply_set_cookie(Request *request, const char *value) {
    const Server *server = request->server;
    request->cookie = arena_string(&request->arena, value);
    request->reply.cookie = arena_format(
        &request->arena, "%s=%s; Path=/; Max-Age=%d; HttpOnly; SameSite=Lax%s",
        reply_cookie_name(server), value, SESSION_SECONDS, server->secure ? "; Secure" : "");
}
