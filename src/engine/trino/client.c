/* Every request may be repeated: Trino starts a statement only at the first GET, and gives the same
 * page for the same address. Requests go to the warehouse's origin, whatever host a nextUri names,
 * so that credentials go nowhere else. */
#include "engine/trino/client.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CONNECT_SECONDS = 30, REPLY_SECONDS = 300, CANCEL_SECONDS = 5, MOST_REPLY = 256 << 20 };
static const double PATIENCE_SECONDS = 60, FIRST_PAUSE = 0.05, LONGEST_PAUSE = 2;

struct TrinoClient {
    const Libcurl *lib;
    const TrinoAddress *address;
    const char *source;
    TrinoPulse pulse;
    void *context;
    CURL *curl;
    bool present; /* the server answered the latest request in the end */
    char complaint[CURL_ERROR_SIZE];
};

typedef struct Request {
    const char *method, *path;
    TrinoStatement statement; /* of a POST */
} Request;

typedef struct Reply {
    CURLcode code;
    long status;
    curl_off_t retry_after;
    Text body;
} Reply;

static size_t receive(char *bytes, size_t size, size_t count, void *context) {
    Text *body = context;
    text_add_bytes(body, bytes, size * count);
    return body->arena->failed || body->length > MOST_REPLY ? 0 : size * count;
}

static bool configure(TrinoClient *client) {
    const TrinoAddress *address = client->address;
    const Libcurl *lib = client->lib;
    CURL *curl = client->curl;
    bool failed = lib->easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) ||
                  lib->easy_setopt(curl, CURLOPT_ERRORBUFFER, client->complaint) ||
                  lib->easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive) ||
                  lib->easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS) ||
                  lib->easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "") ||
                  lib->easy_setopt(curl, CURLOPT_USERAGENT, "ebb/" EBB_VERSION);
    if (address->authority) {
        failed = failed || lib->easy_setopt(curl, CURLOPT_CAINFO, address->authority) ||
                 lib->easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    if (address->password) {
        failed = failed || lib->easy_setopt(curl, CURLOPT_USERNAME, address->user) ||
                 lib->easy_setopt(curl, CURLOPT_PASSWORD, address->password);
    }
    if (address->token) {
        failed = failed || lib->easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER) ||
                 lib->easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, address->token);
    }
    return !failed;
}

EbbStatus trino_client_open(const Libcurl *lib, const TrinoAddress *address, const char *source,
                            TrinoPulse pulse, void *context, TrinoClient **client,
                            EbbError *error) {
    *client = calloc(1, sizeof **client);
    if (!*client) {
        return FAIL_MEMORY(error);
    }
    **client = (TrinoClient){lib, address, source, pulse, context, .curl = lib->easy_init()};
    return (*client)->curl && configure(*client) ? EBB_OK : FAIL(error, "cannot set up libcurl");
}

void trino_client_close(TrinoClient *client) {
    if (client) {
        client->lib->easy_cleanup(client->curl);
        free(client);
    }
}

static struct curl_slist *headers_for(const TrinoClient *client, Arena *arena, Request request) {
    const char *const headers[][2] = {
        {"X-Trino-User", client->address->user},
        {"X-Trino-Source", client->source},
        {"X-Trino-Catalog", request.statement.sql ? client->address->catalog : NULL},
        {"X-Trino-Schema", request.statement.schema},
        {"X-Trino-Session", request.statement.setting},
        {"X-Trino-Time-Zone", "UTC"},
        {"X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME"}, /* or times lose microseconds */
        {"Content-Type", request.statement.sql ? "text/plain; charset=utf-8" : NULL},
        {"Expect", ""}};
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (headers[i][1]) {
            const char *line = arena_format(arena, "%s: %s", headers[i][0], headers[i][1]);
            struct curl_slist *longer = client->lib->slist_append(list, line);
            arena->failed |= !longer;
            list = longer ? longer : list;
        }
    }
    return list;
}

static Reply exchange(TrinoClient *client, Arena *arena, Request request, long seconds) {
    const Libcurl *lib = client->lib;
    CURL *curl = client->curl;
    Reply reply = {.code = CURLE_OUT_OF_MEMORY, .body.arena = arena};
    struct curl_slist *headers = headers_for(client, arena, request);
    const char *url = arena_format(arena, "%s%s", client->address->origin, request.path);
    client->complaint[0] = '\0';
    const bool failed =
        arena->failed || lib->easy_setopt(curl, CURLOPT_URL, url) ||
        (request.statement.sql ? lib->easy_setopt(curl, CURLOPT_POSTFIELDS, request.statement.sql)
                               : lib->easy_setopt(curl, CURLOPT_HTTPGET, 1L)) ||
        lib->easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method) ||
        lib->easy_setopt(curl, CURLOPT_HTTPHEADER, headers) ||
        lib->easy_setopt(curl, CURLOPT_TIMEOUT, seconds) ||
        lib->easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
    if (!failed) {
        reply.code = client->lib->easy_perform(curl);
        client->lib->easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
        client->lib->easy_getinfo(curl, CURLINFO_RETRY_AFTER, &reply.retry_after);
    }
    client->lib->slist_free_all(headers);
    return reply;
}

/* A server that has not been answering is taken to be absent, rather than busy. */
static bool is_passing(const TrinoClient *client, const Reply *reply) {
    switch (reply->code) {
    case CURLE_OK:
        return reply->status == 429 || (reply->status >= 502 && reply->status <= 504);
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
        return client->present;
    default:
        return false;
    }
}

static EbbStatus explain(const TrinoClient *client, const Reply *reply, EbbError *error) {
    const char *origin = client->address->origin;
    if (reply->code != CURLE_OK) {
        const bool untrusted = reply->code == CURLE_PEER_FAILED_VERIFICATION;
        return FAIL(error, "cannot reach Trino at %s: %s%s", origin,
                    *client->complaint ? client->complaint
                                       : client->lib->easy_strerror(reply->code),
                    untrusted ? ". If a private authority signed its certificate, name that "
                                "authority's PEM file in EBB_TRINO_CA"
                              : "");
    }
    const bool denied = reply->status == 401 || reply->status == 403;
    return FAIL(error, "Trino at %s answered with HTTP status %ld: %s%s", origin, reply->status,
                text_excerpt(reply->body.arena, text_string(&reply->body), reply->body.length),
                denied ? ". Check the user in --db, and EBB_TRINO_PASSWORD or EBB_TRINO_TOKEN"
                       : "");
}

static EbbStatus rest(const TrinoClient *client, double seconds, EbbError *error) {
    for (const double until = clock_seconds() + seconds; clock_seconds() < until;) {
        TRY(client->pulse(client->context, -1, error));
        clock_sleep(FIRST_PAUSE);
    }
    return EBB_OK;
}

static EbbStatus persist(TrinoClient *client, Arena *arena, Request request, Reply *reply,
                         EbbError *error) {
    const double deadline = clock_seconds() + PATIENCE_SECONDS;
    double backoff = FIRST_PAUSE;
    for (;;) {
        *reply = exchange(client, arena, request, REPLY_SECONDS);
        if (reply->code == CURLE_OK && reply->status == 200) {
            client->present = true;
            return EBB_OK;
        }
        const double pause = fmax(backoff, (double)reply->retry_after);
        if (!is_passing(client, reply) || clock_seconds() + pause > deadline) {
            client->present = reply->code == CURLE_OK;
            return explain(client, reply, error);
        }
        TRY(rest(client, pause, error));
        backoff = fmin(backoff * 2, LONGEST_PAUSE);
    }
}

/* NULL if the statement has ended. */
static const char *next_path(const json_t *page) {
    const char *next = json_string_value(json_object_get(page, "nextUri"));
    const char *host = next ? strstr(next, "://") : NULL;
    return host ? strchr(host + 3, '/') : NULL;
}

static bool is_page(const json_t *page, const json_t *columns) {
    const json_t *rows = json_object_get(page, "data");
    const json_t *next = json_object_get(page, "nextUri");
    bool sound = json_is_string(json_object_get(page, "id")) &&
                 (!next || json_is_null(next) || next_path(page)) &&
                 (!rows || json_is_null(rows) || json_is_array(rows));
    for (size_t i = 0; sound && i < json_array_size(columns); i++) {
        sound = json_is_string(json_object_get(json_array_get(columns, i), "name")) &&
                json_is_string(json_object_get(json_array_get(columns, i), "type"));
    }
    for (size_t i = 0; sound && i < json_array_size(rows); i++) {
        sound = json_array_size(json_array_get(rows, i)) == json_array_size(columns);
    }
    return sound;
}

static EbbStatus accept_page(TrinoQuery *query, const Reply *reply, EbbError *error) {
    json_t *page = json_loadb(text_string(&reply->body), reply->body.length, JSON_ALLOW_NUL, NULL);
    json_t *columns = json_object_get(page, "columns");
    if (!query->columns && json_is_array(columns)) {
        query->columns = json_incref(columns);
    }
    if (!is_page(page, query->columns)) {
        json_decref(page);
        return FAIL(error, "%s does not answer as Trino does: %s", query->client->address->origin,
                    text_excerpt(reply->body.arena, text_string(&reply->body), reply->body.length));
    }
    json_decref(query->page);
    query->page = page;
    json_t *rows = json_object_get(page, "data");
    query->rows = json_array_size(rows) ? rows : NULL;
    const json_t *written = json_object_get(page, "updateCount");
    query->written = json_is_integer(written) ? json_integer_value(written) : query->written;
    const json_t *failure = json_object_get(page, "error");
    if (json_is_object(failure)) {
        const char *message = json_string_value(json_object_get(failure, "message"));
        return FAIL(error, "%.1500s (Trino's query %s)", message ? message : "no reason was given",
                    json_string_value(json_object_get(page, "id")));
    }
    return EBB_OK;
}

static EbbStatus turn_page(TrinoQuery *query, Request request, EbbError *error) {
    Arena arena = {0};
    Reply reply;
    EbbStatus status = persist(query->client, &arena, request, &reply, error);
    if (status == EBB_OK) {
        status = accept_page(query, &reply, error);
    }
    arena_free(&arena);
    return status;
}

EbbStatus trino_query_start(TrinoClient *client, TrinoStatement statement, TrinoQuery *query,
                            EbbError *error) {
    *query = (TrinoQuery){.client = client, .lasting = statement.lasting};
    return turn_page(query, (Request){"POST", "/v1/statement", statement}, error);
}

static double fraction_done(const json_t *page) {
    const json_t *percent = json_object_get(json_object_get(page, "stats"), "progressPercentage");
    return json_is_number(percent) ? json_number_value(percent) / 100 : -1;
}

EbbStatus trino_query_next(TrinoQuery *query, EbbError *error) {
    const TrinoClient *client = query->client;
    /* Even the reply to the POST may have rows, which are handed out before any others. */
    if (query->rows && !query->delivered) {
        query->delivered = true;
        return EBB_OK;
    }
    query->rows = NULL;
    query->delivered = true;
    while (!query->rows && next_path(query->page)) {
        TRY(client->pulse(client->context, fraction_done(query->page), error));
        TRY(turn_page(query, (Request){.method = "GET", .path = next_path(query->page)}, error));
    }
    return EBB_OK;
}

void trino_query_end(TrinoQuery *query) {
    if (next_path(query->page) && !query->lasting) {
        Arena arena = {0};
        const Request cancel = {.method = "DELETE", .path = next_path(query->page)};
        (void)exchange(query->client, &arena, cancel, CANCEL_SECONDS);
        arena_free(&arena);
    }
    json_decref(query->page);
    json_decref(query->columns);
    *query = (TrinoQuery){0};
}
