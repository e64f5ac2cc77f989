/* A request from its first byte to its reply. A body is read only once its sender is admitted:
 * fields go into memory, and files straight to the depot. */
#include "web/http.h"

#include "web/routes.h"
#include "web/upload.h"
#include "web/vet.h"

#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    FORM_BYTES = 16 * 1024,
    PARSER_BYTES = 64 * 1024,
    /* A refused body of this size is still read, so that its sender gets to hear why. */
    DRAINED_BYTES = 4 * 1024 * 1024,
};

static const char *const HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
     "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

/* A proxy adds its own client last, to the header or as another; what stands before is hearsay. */
static const char *client_address(Request *request) {
    const Names headers = request_headers(request, "X-Forwarded-For");
    if (request->server->settings->behind_proxy && headers.count > 0) {
        const char *forwarded = headers.items[headers.count - 1];
        const char *last = strrchr(forwarded, ',');
        last = last ? last + 1 : forwarded;
        return arena_format(&request->arena, "%.64s", last + strspn(last, " "));
    }
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    char address[NI_MAXHOST] = "-";
    getnameinfo(info->client_addr, sizeof(struct sockaddr_in6), address, sizeof address, NULL, 0,
                NI_NUMERICHOST);
    return arena_string(&request->arena, address);
}

static Request *new_request(Server *server, struct MHD_Connection *connection, const char *method,
                            const char *path) {
    static const char api[] = "/api/";
    Request *request = malloc(sizeof *request);
    if (request) {
        const bool is_api = strncmp(path, api, strlen(api)) == 0;
        *request = (Request){.server = server,
                             .connection = connection,
                             .method = method,
                             .path = is_api ? path + strlen(api) - 1 : path,
                             .api = is_api,
                             .posting = strcmp(method, "POST") == 0,
                             .file = -1,
                             .view = json_object(),
                             .reply = {.file = -1}};
        request->address = client_address(request);
    }
    return request;
}

static bool takes_files(const Request *request) {
    return request->route && request->route->flags & ROUTE_UPLOAD;
}

static int64_t body_limit(const Request *request) {
    return takes_files(request) && request->user ? request->server->upload_limit : FORM_BYTES;
}

static void check_size(Request *request, int64_t bytes, int64_t limit) {
    if (bytes > limit) {
        reply_error(request, MHD_HTTP_CONTENT_TOO_LARGE,
                    "That is more than the %s that this server takes.",
                    upload_size_text(&request->arena, limit));
    }
}

static int64_t declared_length(const Request *request) {
    const char *length = request_header(request, "Content-Length");
    return length ? strtoll(length, NULL, 10) : 0;
}

static void take_field(Request *request, const char *name, bool first, const char *bytes,
                       size_t length) {
    request->field_bytes += (int64_t)(length + strlen(name) + 1);
    check_size(request, request->field_bytes, FORM_BYTES);
    if (first) {
        LIST_ADD(&request->arena, &request->fields,
                 (FormField){arena_string(&request->arena, name), {.arena = &request->arena}});
    }
    if (request->fields.count > 0) {
        text_add_bytes(&request->fields.items[request->fields.count - 1].value, bytes, length);
    }
}

/* The parser may announce a part with no bytes, and then give its first ones at offset 0 too. */
static enum MHD_Result take_part(void *context, enum MHD_ValueKind kind, const char *name,
                                 const char *file_name, const char *type, const char *encoding,
                                 const char *bytes, uint64_t offset, size_t length) {
    Request *request = context;
    (void)kind, (void)type, (void)encoding;
    if (!file_name) {
        take_field(request, name ? name : "", offset == 0, bytes, length);
    } else if (*file_name && takes_files(request)) {
        if (offset > 0 || (vet_form(request) && upload_open_file(request, file_name))) {
            upload_write(request, bytes, length);
        }
    }
    return request->reply.status ? MHD_NO : MHD_YES;
}

static void prepare_for_body(Request *request) {
    static const char multipart[] = "multipart/form-data";
    const char *type = request_header(request, "Content-Type");
    const bool parts = type && strncasecmp(type, multipart, strlen(multipart)) == 0;
    check_size(request, declared_length(request), body_limit(request));
    if (request->reply.status || (takes_files(request) && !upload_begin(request))) {
        return;
    }
    if (takes_files(request) && request->api && !parts) {
        upload_open_file(request, request_value(request, "name"));
    } else if (request->user || !parts) { /* strangers reach only the simpler parser */
        request->form =
            MHD_create_post_processor(request->connection, PARSER_BYTES, take_part, request);
    }
}

static void refuse_form(Request *request) {
    reply_error(request, MHD_HTTP_BAD_REQUEST, "The form is malformed, or was cut off.");
}

static void take_bytes(Request *request, const char *bytes, size_t length) {
    check_size(request, request->received, body_limit(request));
    if (request->reply.status) {
        return;
    }
    if (request->form) {
        if (MHD_post_process(request->form, bytes, length) != MHD_YES) {
            refuse_form(request);
        }
    } else if (request->file >= 0) {
        upload_write(request, bytes, length);
    } else {
        reply_error(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                    "Send parameters in the address, or as a form.");
    }
}

static bool close_form(Request *request) {
    const bool whole = !request->form || MHD_destroy_post_processor(request->form) == MHD_YES;
    request->form = NULL;
    return whole;
}

static bool add_header(struct MHD_Response *response, const char *name, const char *value) {
    return !value || MHD_add_response_header(response, name, value) == MHD_YES;
}

static bool add_headers(Request *request, struct MHD_Response *response) {
    const Reply *reply = &request->reply;
    Arena *arena = &request->arena;
    const char *const own[][2] = {
        {"Content-Type", reply->type},
        {"Location", reply->location},
        {"Set-Cookie", reply->cookie},
        {"Content-Disposition",
         reply->download_name
             ? arena_format(arena, "attachment; filename=\"%s\"", reply->download_name)
             : NULL},
        {"Retry-After",
         reply->retry_seconds ? arena_format(arena, "%d", reply->retry_seconds) : NULL},
        {"WWW-Authenticate", reply->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : NULL},
        {"Allow", reply->status == MHD_HTTP_METHOD_NOT_ALLOWED ? routes_find(request) : NULL},
        {"Strict-Transport-Security", request->server->secure ? "max-age=31536000" : NULL},
    };
    bool added = true;
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++) {
        added = added && add_header(response, HEADERS[i][0], HEADERS[i][1]);
    }
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        added = added && add_header(response, own[i][0], own[i][1]);
    }
    return added;
}

static struct MHD_Response *make_response(Reply *reply) {
    if (reply->file < 0) {
        return MHD_create_response_from_buffer(strlen(reply->body), (void *)reply->body,
                                               MHD_RESPMEM_PERSISTENT);
    }
    struct stat file;
    struct MHD_Response *response =
        fstat(reply->file, &file) == 0
            ? MHD_create_response_from_fd64((uint64_t)file.st_size, reply->file)
            : NULL;
    reply->file = response ? -1 : reply->file;
    return response;
}

/* If memory ran short, the reply may be incomplete, so the connection is dropped instead. */
static enum MHD_Result send_reply(Request *request) {
    upload_abandon(request);
    request_log(request, arena_format(&request->arena, "%u", request->reply.status));
    struct MHD_Response *response = make_response(&request->reply);
    if (!response) {
        return MHD_NO;
    }
    const enum MHD_Result result =
        add_headers(request, response) && !request->arena.failed
            ? MHD_queue_response(request->connection, request->reply.status, response)
            : MHD_NO;
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result on_headers(Request *request) {
    if (vet_request(request) && request->posting) {
        prepare_for_body(request);
    }
    const bool unread =
        request_header(request, "Expect") || declared_length(request) > DRAINED_BYTES;
    return request->reply.status && unread ? send_reply(request) : MHD_YES;
}

/* No reply can be sent in the middle of a body. So a refused one is read on, up to a point. */
static enum MHD_Result on_body(Request *request, const char *bytes, size_t length) {
    request->received += (int64_t)length;
    if (!request->reply.status) {
        take_bytes(request, bytes, length);
    }
    if (request->reply.status) {
        upload_abandon(request);
    }
    return request->received - DRAINED_BYTES <= body_limit(request) ? MHD_YES : MHD_NO;
}

static enum MHD_Result on_end(Request *request) {
    if (!request->reply.status && !close_form(request)) {
        refuse_form(request);
    }
    if (!request->reply.status && vet_form(request) && vet_text(request)) {
        request->route->handle(request);
    }
    return send_reply(request);
}

enum MHD_Result http_receive(void *server, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *bytes,
                             size_t *length, void **state) {
    (void)version;
    if (!*state) {
        *state = new_request(server, connection, method, path);
        return *state ? on_headers(*state) : MHD_NO;
    }
    const size_t taken = *length;
    *length = 0;
    return taken > 0 ? on_body(*state, bytes, taken) : on_end(*state);
}

void http_finish(void *unused, struct MHD_Connection *connection, void **state,
                 enum MHD_RequestTerminationCode how) {
    Request *request = *state;
    (void)unused, (void)connection, (void)how;
    if (!request) {
        return;
    }
    close_form(request);
    upload_abandon(request);
    if (request->reply.file >= 0) {
        close(request->reply.file);
    }
    json_decref(request->view);
    arena_free(&request->arena);
    free(request);
    *state = NULL;
}
