/* Statements go out through libpq's asynchronous calls, and their results come back as text.
 *
 * libpq brings some twenty libraries for TLS, Kerberos and LDAP with it, and loading those takes
 * milliseconds. So it is loaded when a connection is opened, and other commands never pay. */
#include "intake/postgres/client.h"

#include "base/secret.h"
#include "intake/postgres/client.sql.h"

#include <dlfcn.h>
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

static const char LIBRARY[] = "libpq.so.5";
enum { POLL_MILLISECONDS = 100 };

/* clang-format off */
#define LIBPQ_FUNCTIONS(X) \
    X(PQconninfoParse) X(PQconninfoFree) X(PQconnectdbParams) X(PQstatus) X(PQfinish) \
    X(PQerrorMessage) X(PQsetNoticeProcessor) X(PQdb) X(PQhost) X(PQport) X(PQsocket) \
    X(PQsetnonblocking) X(PQsendQuery) X(PQflush) X(PQconsumeInput) X(PQisBusy) X(PQgetResult) \
    X(PQresultStatus) X(PQresultErrorField) X(PQcmdTuples) X(PQntuples) X(PQnfields) \
    X(PQgetisnull) X(PQgetvalue) X(PQclear) X(PQgetCopyData) X(PQputCopyData) X(PQputCopyEnd) \
    X(PQfreemem) X(PQgetCancel) X(PQcancel) X(PQfreeCancel) X(PQtransactionStatus)
/* clang-format on */

struct Postgres {
#define MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBPQ_FUNCTIONS(MEMBER)
#undef MEMBER
    const EbbOptions *options;
    EbbError *error;
    Arena arena;
    PGconn *connection;
    PGresult *result; /* of the last statement */
    const char *label, *activity;
    bool committing;
};

static EbbStatus load_library(Postgres *postgres) {
    /* Never unloaded: the libraries beneath it leave handlers behind. */
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    bool whole = library != NULL;
#define FIND(name) whole = whole && (postgres->name = (__typeof__(name) *)dlsym(library, #name));
    LIBPQ_FUNCTIONS(FIND)
#undef FIND
    return whole ? EBB_OK
                 : FAIL(postgres->error, "PostgreSQL needs libpq (Debian's libpq5); install it: %s",
                        dlerror());
}

static EbbStatus fail_connection(Postgres *postgres) {
    return FAIL(postgres->error, "the connection to %s broke: %s", postgres->label,
                postgres->PQerrorMessage(postgres->connection));
}

static EbbStatus fail_statement(Postgres *postgres) {
    const char *message = postgres->PQresultErrorField(postgres->result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = postgres->PQresultErrorField(postgres->result, PG_DIAG_MESSAGE_DETAIL);
    if (!message) {
        return fail_connection(postgres);
    }
    return FAIL(postgres->error, "%s says: %s%s%s", postgres->label, message, detail ? ": " : "",
                detail ? detail : "");
}

/* Waits a moment for the socket, and takes in what has arrived. */
static EbbStatus wait_for(Postgres *postgres, short events) {
    struct pollfd socket = {.fd = postgres->PQsocket(postgres->connection), .events = events};
    if (!postgres->committing) {
        TRY(options_progress(postgres->options, postgres->activity, -1, postgres->error));
    }
    if (socket.fd >= 0 && poll(&socket, 1, POLL_MILLISECONDS) < 0 && errno != EINTR) {
        return FAIL(postgres->error, "cannot wait for %s: %s", postgres->label, strerror(errno));
    }
    return postgres->PQconsumeInput(postgres->connection) ? EBB_OK : fail_connection(postgres);
}

static EbbStatus flush(Postgres *postgres) {
    for (int left; (left = postgres->PQflush(postgres->connection)) != 0;) {
        TRY(left < 0 ? fail_connection(postgres) : wait_for(postgres, POLLIN | POLLOUT));
    }
    return EBB_OK;
}

/* Reads results until there are no more or a COPY begins, and keeps the last, or the failure. */
static EbbStatus collect(Postgres *postgres) {
    TRY(flush(postgres));
    for (EbbStatus status = EBB_OK;;) {
        while (postgres->PQisBusy(postgres->connection)) {
            TRY(wait_for(postgres, POLLIN));
        }
        PGresult *result = postgres->PQgetResult(postgres->connection);
        if (!result) {
            return status;
        }
        const ExecStatusType kind = postgres->PQresultStatus(result);
        postgres->PQclear(status == EBB_OK ? postgres->result : result);
        if (status == EBB_OK) {
            postgres->result = result;
            status = kind == PGRES_FATAL_ERROR || kind == PGRES_BAD_RESPONSE
                         ? fail_statement(postgres)
                         : EBB_OK;
        }
        if (kind == PGRES_COPY_IN || kind == PGRES_COPY_OUT) {
            return status;
        }
    }
}

static EbbStatus execute(Postgres *postgres, const char *statement) {
    postgres->PQclear(postgres->result);
    postgres->result = NULL;
    return postgres->PQsendQuery(postgres->connection, statement) ? collect(postgres)
                                                                  : fail_connection(postgres);
}

static void ignore_notice(void *context, const char *message) {
    (void)context, (void)message;
}

/* libpq would quote a string that it cannot read, and takes a password with a bare @ or / in it for
 * part of the host's or the database's name. */
static EbbStatus check_form(Postgres *postgres, const char *connection) {
    PQconninfoOption *settings = postgres->PQconninfoParse(connection, NULL);
    const bool uri = strstr(connection, "://") != NULL;
    bool sound = settings != NULL;
    for (const PQconninfoOption *at = settings; sound && uri && at->keyword; at++) {
        sound = !at->val || !strchr(at->val, '@') || strstr(at->keyword, "password") ||
                strcmp(at->keyword, "user") == 0 ||
                strcmp(connection, secret_hidden(&postgres->arena, connection)) == 0;
    }
    postgres->PQconninfoFree(settings);
    return sound
               ? EBB_OK
               : FAIL(postgres->error,
                      "cannot read the connection %s. Write postgresql://USER@HOST:PORT/DATABASE, "
                      "and keep the password in ~/.pgpass or PGPASSWORD",
                      secret_hidden(&postgres->arena, connection));
}

static EbbStatus connect_to(Postgres *postgres, const char *connection) {
    /* What comes before dbname is a default, and what comes after it is pinned. */
    const char *const keywords[] = {"connect_timeout", "keepalives_idle",           "dbname",
                                    "client_encoding", "fallback_application_name", NULL};
    const char *const values[] = {
        getenv("PGCONNECT_TIMEOUT") ? NULL : "30", "60", connection, "UTF8", "ebb", NULL};
    TRY(check_form(postgres, connection));
    postgres->connection = postgres->PQconnectdbParams(keywords, values, true);
    if (postgres->PQstatus(postgres->connection) != CONNECTION_OK ||
        postgres->PQsetnonblocking(postgres->connection, true) != 0) {
        return FAIL(postgres->error, "cannot connect to PostgreSQL: %s",
                    postgres->PQerrorMessage(postgres->connection));
    }
    postgres->PQsetNoticeProcessor(postgres->connection, ignore_notice, NULL);
    postgres->label = arena_format(
        &postgres->arena, "PostgreSQL (%s on %s:%s)", postgres->PQdb(postgres->connection),
        postgres->PQhost(postgres->connection), postgres->PQport(postgres->connection));
    postgres->activity = arena_format(&postgres->arena, "Waiting for %s", postgres->label);
    return EBB_OK;
}

EbbStatus postgres_open(const EbbOptions *options, const char *connection, Postgres **opened,
                        EbbError *error) {
    Postgres *postgres = *opened = calloc(1, sizeof *postgres);
    if (!postgres) {
        return FAIL_MEMORY(error);
    }
    postgres->options = options;
    postgres->error = error;
    TRY(load_library(postgres));
    TRY(connect_to(postgres, connection));
    Sql sql = {.arena = &postgres->arena, .error = error};
    const int64_t wait = (int64_t)options->wait * 1000 + 1; /* 0 would mean for ever */
    sql_bind_number(&sql, "milliseconds", wait < INT32_MAX ? wait : INT32_MAX);
    return postgres_run(postgres, &sql, SQL_SETTINGS);
}

/* A server would go on with its statement, and hold its locks, until it next wrote to us. */
static void cancel(Postgres *postgres) {
    char ignored[256];
    PGcancel *request = postgres->PQgetCancel(postgres->connection);
    if (request) {
        postgres->PQcancel(request, ignored, sizeof ignored);
        postgres->PQfreeCancel(request);
    }
}

void postgres_close(Postgres *postgres) {
    if (postgres && postgres->connection) {
        if (postgres->PQtransactionStatus(postgres->connection) == PQTRANS_ACTIVE) {
            cancel(postgres);
        }
        postgres->PQclear(postgres->result);
        postgres->PQfinish(postgres->connection);
    }
    if (postgres) {
        arena_free(&postgres->arena);
        free(postgres);
    }
}

const char *postgres_label(const Postgres *postgres) {
    return postgres->label;
}

bool postgres_failed_with(const Postgres *postgres, const char *state) {
    return name_equal(postgres->PQresultErrorField(postgres->result, PG_DIAG_SQLSTATE), state);
}

EbbStatus postgres_run(Postgres *postgres, const Sql *sql, const char *template) {
    const char *statement = sql_fill(sql, template);
    TRY(arena_check(sql->arena, postgres->error));
    return execute(postgres, statement);
}

static int64_t rows_written(const Postgres *postgres) {
    return strtoll(postgres->PQcmdTuples(postgres->result), NULL, 10);
}

EbbStatus postgres_write(Postgres *postgres, const Sql *sql, const char *template,
                         int64_t *affected) {
    TRY(postgres_run(postgres, sql, template));
    *affected += rows_written(postgres);
    return EBB_OK;
}

EbbStatus postgres_rows(Postgres *postgres, const Sql *sql, const char *template, Rows *rows) {
    TRY(postgres_run(postgres, sql, template));
    const int count = postgres->PQntuples(postgres->result),
              width = postgres->PQnfields(postgres->result);
    *rows = (Rows){(size_t)count, (size_t)width,
                   arena_alloc(sql->arena, (size_t)count * (size_t)width + 1, sizeof(char *))};
    for (int i = 0; rows->cells && i < count * width; i++) {
        if (!postgres->PQgetisnull(postgres->result, i / width, i % width)) {
            rows->cells[i] = arena_string(
                sql->arena, postgres->PQgetvalue(postgres->result, i / width, i % width));
        }
    }
    return arena_check(sql->arena, postgres->error);
}

EbbStatus postgres_commit(Postgres *postgres) {
    postgres->committing = true;
    const EbbStatus status = execute(postgres, "COMMIT");
    postgres->committing = false;
    if (status != EBB_OK && postgres->PQstatus(postgres->connection) != CONNECTION_OK) {
        return FAIL(postgres->error, "all or none of the work was committed, for %s",
                    postgres->error->message);
    }
    return status;
}

EbbStatus postgres_copy_out(Postgres *postgres, const Sql *sql, const char *template, RowTaker take,
                            void *context) {
    TRY(postgres_run(postgres, sql, template));
    for (;;) {
        char *row = NULL;
        const int length = postgres->PQgetCopyData(postgres->connection, &row, true);
        if (length < 0) {
            return length == -1 ? collect(postgres) : fail_connection(postgres);
        }
        if (length == 0) {
            TRY(wait_for(postgres, POLLIN));
            continue;
        }
        const EbbStatus status = take(context, row, (size_t)length);
        postgres->PQfreemem(row);
        TRY(status);
    }
}

EbbStatus postgres_copy_put(Postgres *postgres, const char *bytes, size_t length) {
    enum { PIECE = 1 << 20 };
    for (size_t at = 0; at < length; at += PIECE) {
        const int size = (int)(length - at < PIECE ? length - at : PIECE);
        TRY(postgres->PQputCopyData(postgres->connection, bytes + at, size) > 0
                ? flush(postgres)
                : fail_connection(postgres));
    }
    return EBB_OK;
}

EbbStatus postgres_copy_end(Postgres *postgres, int64_t *affected) {
    TRY(postgres->PQputCopyEnd(postgres->connection, NULL) > 0 ? collect(postgres)
                                                               : fail_connection(postgres));
    *affected += rows_written(postgres);
    return EBB_OK;
}
