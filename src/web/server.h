/* The web console and its API. A request goes this way:
 *
 *   server.c   listens, with a thread for each connection
 *   http.c     receives it, and sends the reply
 *   vet.c      checks its host and origin, who sent it, and the CSRF token
 *   routes.c   names its handler: sign_in.c, looking.c, upload.c or changing.c
 *
 * A handler builds a view, which the API gets as JSON and a browser through a template. Whatever
 * changes rows becomes a job (jobs.h). */
#pragma once

#include "web/jobs.h"
#include "web/sessions.h"
#include "web/throttle.h"

typedef struct Server {
    EbbOptions options; /* the caller's resources, and nothing about one run */
    const EbbOptions *settings;
    Arena arena;
    FILE *log;
    const char *script; /* NULL for HMIS exports */
    bool shared;        /* the script has tables that are no one source's */
    bool replaces;      /* it takes the option "replace" */
    bool secure;        /* browsers reach it by HTTPS */
    Names hosts;        /* the names that it answers to */
    int64_t upload_limit;
    char key[SECRET_SIZE]; /* for CSRF tokens */

    Depot depot;
    Turns turns;
    Accounts accounts;
    Sessions sessions;
    Jobs jobs;
    pthread_mutex_t signing_in; /* guards the throttle, and lets one password be hashed at a time */
    Throttle throttle;
} Server;
