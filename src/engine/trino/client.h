/* Trino's client protocol: POST a statement, then GET each nextUri until there is none. */
#pragma once

#include "engine/trino/address.h"

#include <jansson.h>

typedef struct TrinoClient TrinoClient;

/* Called between requests, with the fraction done or -1. A failure cancels the statement. It may
 * run statements itself. */
typedef EbbStatus (*TrinoPulse)(void *context, double fraction, EbbError *error);

typedef struct TrinoStatement {
    const char *sql;
    const char *schema;  /* in which bare names are looked up */
    const char *setting; /* a session property, as name=value; or NULL */
    bool lasting;        /* it is left to run, rather than cancelled, if its answer is lost */
} TrinoStatement;

/* One statement in progress. */
typedef struct TrinoQuery {
    TrinoClient *client;
    json_t *page;    /* the latest reply */
    json_t *columns; /* an array of objects with name and type, once Trino has told them */
    json_t *rows;    /* the latest page's: an array of arrays, or NULL */
    int64_t written; /* rows, if it is a statement that writes */
    bool delivered;  /* trino_query_next has been called */
    bool lasting;
} TrinoQuery;

/* `source` labels the statements in Trino's list of them. `lib` and `address` must outlive the
 * client. */
EBB_CHECKED EbbStatus trino_client_open(const Libcurl *lib, const TrinoAddress *address,
                                        const char *source, TrinoPulse pulse, void *context,
                                        TrinoClient **client, EbbError *error);
/* Accepts NULL. */
void trino_client_close(TrinoClient *client);

/* End the query even if this fails. */
EBB_CHECKED EbbStatus trino_query_start(TrinoClient *client, TrinoStatement statement,
                                        TrinoQuery *query, EbbError *error);
/* Waits for the next rows. `rows` is NULL once the statement has succeeded. */
EBB_CHECKED EbbStatus trino_query_next(TrinoQuery *query, EbbError *error);
/* Cancels the statement if it is still running, unless it is `lasting`. */
void trino_query_end(TrinoQuery *query);
