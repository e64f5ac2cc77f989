/* One call of the library on a user's behalf: an upload or a restore, previewed or for real. */
#pragma once

#include "web/accounts.h"
#include "web/credentials.h"

#include <jansson.h>

/* What a user asked for. */
typedef struct Task {
    enum { TASK_UPLOAD, TASK_RESTORE_ROW, TASK_RESTORE_RUN } kind;
    const char *title, *user;
    const char *source;       /* NULL if it touches tables that all sources share */
    const char *folder;       /* its own, in the depot */
    char secret[SECRET_SIZE]; /* keys its digests */

    const char *script; /* NULL for an HMIS export */
    const char *data;   /* the delivery, inside `folder` */
    bool replace;

    const char *table;
    Names key;
    int64_t run;
} Task;

/* The file in a task's folder that lists all that the latest preview would do. */
#define PREVIEW_FILE "preview.csv"

typedef struct Work {
    const Task *task;
    bool dry_run;
    const char *expected;         /* the digest that a real run must have, or NULL */
    const char *token, *approver; /* of a held run, or NULL */

    /* What came of it. */
    EbbStatus status;
    EbbError error;
    bool error_is_shared;     /* it may quote any source's rows */
    bool differs;             /* it failed because its digest is not the expected one */
    char digest[SECRET_SIZE]; /* of all that it does, if it was previewed or held */
    char held_token[SECRET_SIZE];
    int64_t run;
    json_t *outcome; /* a view, which the caller releases; NULL if it failed */
} Work;

/* `options` are the server's, with a progress callback. The caller has the warehouse's turn. */
void work_perform(Work *work, const EbbOptions *options, Accounts *accounts);

/* Whether the script has a source without a SENDER, whose rows are everyone's. */
bool work_is_shared(const Plan *plan);
