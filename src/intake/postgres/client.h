/* One connection to PostgreSQL, for reading sources and for publishing. Its session's settings are
 * pinned, so that values are spelled the same on every server. Waiting for the server can be
 * abandoned through the caller's progress function. */
#pragma once

#include "engine/sql.h"

typedef struct Postgres Postgres;

/* `connection` is a URI or settings as libpq takes them; with "" its environment decides. The
 * connection reports to `error` for as long as it lives. Close it even if this fails. */
EBB_CHECKED EbbStatus postgres_open(const EbbOptions *options, const char *connection,
                                    Postgres **opened, EbbError *error);
/* Abandons an open transaction. Accepts NULL. */
void postgres_close(Postgres *postgres);

/* The database, host and port, for messages. */
const char *postgres_label(const Postgres *postgres);
/* Whether the last statement failed with this SQLSTATE. */
bool postgres_failed_with(const Postgres *postgres, const char *state);

/* These fill a template as sql.h does, and run it on the server. */
EBB_CHECKED EbbStatus postgres_run(Postgres *postgres, const Sql *sql, const char *template);
/* Adds the number of rows that the last statement wrote to `affected`. */
EBB_CHECKED EbbStatus postgres_write(Postgres *postgres, const Sql *sql, const char *template,
                                     int64_t *affected);
EBB_CHECKED EbbStatus postgres_rows(Postgres *postgres, const Sql *sql, const char *template,
                                    Rows *rows);
/* Cannot be abandoned. */
EBB_CHECKED EbbStatus postgres_commit(Postgres *postgres);

typedef EbbStatus (*RowTaker)(void *context, const char *bytes, size_t length);
/* Runs a COPY TO STDOUT. It succeeds only if the server confirms that every row was sent. */
EBB_CHECKED EbbStatus postgres_copy_out(Postgres *postgres, const Sql *sql, const char *template,
                                        RowTaker take, void *context);

/* Once postgres_run has started a COPY FROM STDIN: its data, and its end. */
EBB_CHECKED EbbStatus postgres_copy_put(Postgres *postgres, const char *bytes, size_t length);
EBB_CHECKED EbbStatus postgres_copy_end(Postgres *postgres, int64_t *affected);
