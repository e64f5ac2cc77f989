#include "web/vet.h"

#include "base/clock.h"
#include "intake/scan/split.h"
#include "report/template.h"
#include "web/listen.h"
#include "web/routes.h"
#include "web/visit.h"

#include <string.h>
#include <strings.h>

static bool is_own_host(Request *request, const char *authority) {
    return authority &&
           names_have(request->server->hosts, listen_host_name(&request->arena, authority));
}

/* A proxy may pass on a Host of its own making, so behind one any of the server's names will do. */
static bool is_own_origin(Request *request, const char *origin) {
    const char *scheme = request->server->secure ? "https://" : "http://";
    if (strncmp(origin, scheme, strlen(scheme)) != 0) {
        return false;
    }
    return request->server->settings->behind_proxy
               ? is_own_host(request, origin + strlen(scheme))
               : name_equal(origin + strlen(scheme), request_header(request, "Host"));
}

static bool vet_site(Request *request) {
    const char *origin = request_header(request, "Origin");
    if (!is_own_host(request, request_header(request, "Host"))) {
        reply_error(request, MHD_HTTP_MISDIRECTED_REQUEST,
                    "This server does not answer to that name. Its --host flag adds one.");
    } else if (request->posting && origin && !is_own_origin(request, origin)) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "This request came from another site.");
    }
    return !request->reply.status;
}

static const char *bearer_token(const Request *request) {
    static const char scheme[] = "Bearer ";
    const char *header = request_header(request, "Authorization");
    return header && strncasecmp(header, scheme, strlen(scheme)) == 0 ? header + strlen(scheme)
                                                                      : NULL;
}

static void identify(Request *request) {
    Server *server = request->server;
    const char *token = request->api ? bearer_token(request) : NULL;
    const Account *account = NULL;
    if (token) {
        account = accounts_find_token(&server->accounts, &request->arena, token);
    } else if (request->cookie) {
        account = sessions_resume(&server->sessions, &server->accounts, &request->arena,
                                  request->cookie, clock_seconds());
    }
    request->user = account ? &account->user : NULL;
}

static enum MHD_Result add_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                     const char *value) {
    Text *query = context;
    (void)kind;
    text_addf(query, "%s%s=%s", query->length ? "&" : "?", template_url(query->arena, name),
              template_url(query->arena, value ? value : ""));
    return MHD_YES;
}

/* After signing in, the browser comes back to the page that it asked for. */
static void ask_to_sign_in(Request *request) {
    Arena *arena = &request->arena;
    Text query = {.arena = arena};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, add_parameter, &query);
    const char *page = arena_format(arena, "%s%s", request->path, text_string(&query));
    reply_redirect(request,
                   request->posting || strcmp(page, "/") == 0
                       ? "/sign-in"
                       : arena_format(arena, "/sign-in?next=%s", template_url(arena, page)));
}

bool vet_user(Request *request) {
    identify(request);
    const char *right = request->route ? request->route->right : NULL;
    if (!request->user && request->api) {
        reply_error(request, MHD_HTTP_UNAUTHORIZED,
                    "Send a token from `ebb user token`, as Authorization: Bearer TOKEN.");
    } else if (!request->user) {
        ask_to_sign_in(request);
    } else if (!user_may(request->user, right)) {
        reply_error(request, MHD_HTTP_FORBIDDEN, "That needs the right `%s`, which you lack.",
                    right);
    }
    return !request->reply.status;
}

/* A token that is unknown while the accounts cannot be read may be a new one. */
static bool vet_stranger(Request *request) {
    const bool token = request->api && bearer_token(request);
    const bool current = (!token && !request->cookie) || visit_accounts(request->server);
    identify(request);
    if (token && !current && !request->user) {
        reply_busy(request);
        return false;
    }
    return vet_user(request);
}

bool vet_request(Request *request) {
    if (!vet_site(request)) {
        return false;
    }
    if (!request->api) {
        request->cookie = MHD_lookup_connection_value(request->connection, MHD_COOKIE_KIND,
                                                      reply_cookie_name(request->server));
    }
    const char *methods = routes_find(request);
    if (request->route && request->route->flags & ROUTE_PUBLIC) {
        return true;
    }
    if (!vet_stranger(request) || request->route) {
        return !request->reply.status;
    }
    if (*methods) {
        reply_error(request, MHD_HTTP_METHOD_NOT_ALLOWED, "This address takes %s.", methods);
    } else {
        reply_error(request, MHD_HTTP_NOT_FOUND, "There is nothing at this address.");
    }
    return false;
}

bool vet_form(Request *request) {
    if (request->api || !request->posting ||
        (request->cookie &&
         credential_equal(request_value(request, "csrf"), request_csrf(request)))) {
        return true;
    }
    reply_error(request, MHD_HTTP_FORBIDDEN,
                "This form has expired, or came from another site. Load its page again.");
    return false;
}

static void require_text(Request *request, const char *name, const char *bytes, size_t length) {
    if (split_valid_text(bytes, length) < length) {
        reply_error(request, MHD_HTTP_BAD_REQUEST, "`%s` must be UTF-8, with no NUL.",
                    text_excerpt(&request->arena, name, strlen(name)));
    }
}

static enum MHD_Result vet_parameter(void *request, enum MHD_ValueKind kind, const char *name,
                                     size_t name_length, const char *value, size_t length) {
    (void)kind, (void)name_length;
    require_text(request, name, value ? value : "", length);
    return MHD_YES;
}

bool vet_text(Request *request) {
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, vet_parameter, request);
    EACH(field, request->fields) {
        require_text(request, field->name, text_string(&field->value), field->value.length);
    }
    return !request->reply.status;
}
