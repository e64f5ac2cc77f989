/* Signing in and out. A browser has a random cookie from its first visit, which the form's CSRF
 * token is tied to. Signing in replaces it with the session's, and signing out with another. */
#include "web/routes.h"

#include "base/clock.h"
#include "warehouse/json.h"
#include "web/visit.h"

#include <string.h>

static void give_new_cookie(Request *request) {
    char cookie[SECRET_SIZE];
    credential_random(cookie);
    reply_set_cookie(request, cookie);
}

/* Only a page of this server: to a browser, //name and /\name are other sites. */
static const char *next_page(const Request *request) {
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                  "0123456789/?&=%-_.";
    const char *next = request_value(request, "next");
    return next && next[0] == '/' && next[1] != '/' && !next[strspn(next, allowed)] ? next
                                                                                    : "/runs";
}

static void show_form(Request *request, unsigned status, const char *error) {
    Arena *arena = &request->arena;
    if (!request->cookie) {
        give_new_cookie(request);
    }
    json_put_text(arena, request->view, "title", "Sign in");
    json_put_text(arena, request->view, "next", next_page(request));
    json_put_text(arena, request->view, "name", request_value(request, "name"));
    json_put_text(arena, request->view, "error", error);
    reply_view(request, status, "sign_in.html");
}

void show_sign_in(Request *request) {
    show_form(request, MHD_HTTP_OK, NULL);
}

/* The account, if the password is its own. `wait` gets the seconds for which attempts are refused.
 */
static const Account *check_password(Request *request, const char *name, const char *password,
                                     int *wait) {
    Server *server = request->server;
    const Account *account = accounts_find(&server->accounts, &request->arena, name);
    bool right = false;
    pthread_mutex_lock(&server->signing_in);
    *wait = throttle_wait(&server->throttle, name, request->address, clock_seconds());
    if (*wait == 0) {
        right = password_matches(account ? account->password : NULL, password);
        throttle_record(&server->throttle, name, request->address, right, clock_seconds());
    }
    pthread_mutex_unlock(&server->signing_in);
    return right ? account : NULL;
}

void sign_in(Request *request) {
    Sessions *sessions = &request->server->sessions;
    const char *name = request_value(request, "name");
    const char *password = request_value(request, "password");
    const bool current = visit_accounts(request->server);
    int wait = 0;
    const Account *account =
        check_password(request, name ? name : "", password ? password : "", &wait);
    char cookie[SECRET_SIZE];
    if (wait > 0) {
        request->reply.retry_seconds = wait;
        show_form(request, MHD_HTTP_TOO_MANY_REQUESTS,
                  arena_format(&request->arena, "Too many attempts have failed. Try again in %s.",
                               text_count(&request->arena, (wait + 59) / 60, "minute")));
    } else if (!account) {
        show_form(request, MHD_HTTP_FORBIDDEN,
                  current ? "The name or the password is wrong."
                          : "The name or the password is wrong. A password that was set just now "
                            "works once the run under way has finished.");
    } else if (sessions_begin(sessions, account, clock_seconds(), cookie)) {
        sessions_end(sessions, request->cookie, clock_seconds());
        request->user = &account->user;
        reply_set_cookie(request, cookie);
        reply_redirect(request, next_page(request));
    } else {
        reply_fault(request, "out of memory");
    }
}

void sign_out(Request *request) {
    sessions_end(&request->server->sessions, request->cookie, clock_seconds());
    give_new_cookie(request);
    reply_redirect(request, "/sign-in");
}
