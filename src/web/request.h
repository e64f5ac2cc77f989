/* One request, and the reply that is made for it. */
#pragma once

#include "base/text.h"
#include "report/reading.h"
#include "web/server.h"

#include <microhttpd.h>

typedef struct Route Route;

typedef struct FormField {
    const char *name;
    Text value;
} FormField;

/* The first reply that is made stands, and later ones are passed over. */
typedef struct Reply {
    unsigned status; /* 0 until there is one */
    const char *type, *body;
    int file; /* a descriptor to send instead of `body`, or -1 */
    const char *location, *cookie, *download_name;
    int retry_seconds;
} Reply;

typedef struct Request {
    Server *server;
    struct MHD_Connection *connection;
    Arena arena;
    const char *method;
    const char *path; /* less the /api of a call of the API */
    bool api, posting;
    const char *address; /* the client's */

    const Route *route;
    const char *segment; /* what the route's * stands for */
    const char *cookie;  /* the browser's, or the one that the reply gives it; NULL for the API */
    const User *user;    /* NULL until it is known */

    struct MHD_PostProcessor *form;
    LIST(FormField) fields;
    int64_t received, field_bytes;
    Job *job; /* that is receiving an upload */
    int file; /* that is being written, or -1 */
    Names file_names;

    json_t *view;
    Reply reply;
} Request;

/* NULL if there is none. */
const char *request_header(const Request *request, const char *name);
/* A form's field, or else a parameter of the address. NULL if it is missing or empty. */
const char *request_value(const Request *request, const char *name);
/* Each value of a repeated parameter of the address, or of a repeated header. */
Names request_values(Request *request, const char *name);
Names request_headers(Request *request, const char *name);
/* These leave `number` or `on` as it is if the value is missing. If it is wrong, they reply so and
 * return false. */
bool request_number(Request *request, const char *name, int64_t least, int64_t most,
                    int64_t *number);
bool request_switch(Request *request, const char *name, bool *on);
/* The route's segment as a run's number; -1, which no run has, if it is none. */
int64_t request_run(const Request *request);

/* The token that this browser's forms must carry. */
const char *request_csrf(Request *request);

/* The request's view: as JSON, or as the page that the template `content` makes of it. */
void reply_view(Request *request, unsigned status, const char *content);
void reply_error(Request *request, unsigned status, const char *format, ...) PRINTF(3, 4);
/* Logs the cause, which is not for users. */
void reply_fault(Request *request, const char *cause);
void reply_busy(Request *request);
void reply_text(Request *request, const char *type, const char *text, const char *download_name);
/* Takes over the descriptor. */
void reply_csv(Request *request, int file, const char *download_name);
void reply_redirect(Request *request, const char *location);
/* From now on the browser's cookie is `value`. */
void reply_set_cookie(Request *request, const char *value);
const char *reply_cookie_name(const Server *server);

/* Writes a line to the server's log. */
void request_log(Request *request, const char *what);
