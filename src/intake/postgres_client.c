/* Statements go out through libpq's asynchronous calls, and their results come back as text.
 *
 * libpq brings some twenty libraries for TLS, Kerberos and LDAP with it, and loading those takes
 * milliseconds. So it is loaded when a connection is opened, and other commands never pay. */
#include "intake/postgres_client.h"

#include "base/secret.h"
#include "intake/postgres_client.sql.h"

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

static EbbStatus load_library(Postgres *it) {
    /* Never unloaded: the libraries beneath it leave handlers behind. */
    void *library = dlopen(LIBRARY, RTLD_LAZY | RTLD_NODELETE);
    bool whole = library != NULL;
#define FIND(name) whole = whole && (it->name = (__typeof__(name) *)dlsym(library, #name));
    LIBPQ_FUNCTIONS(FIND)
#undef FIND
    return whole ? EBB_OK
                 : FAIL(it->error, "PostgreSQL needs libpq (Debian's libpq5); install it: %s",
                        dlerror());
}

static EbbStatus fail_connection(Postgres *it) {
    return FAIL(it->error, "the connection to %s broke: %s", it->label,
                it->PQerrorMessage(it->connection));
}

static EbbStatus fail_statement(Postgres *it) {
    const char *message = it->PQresultErrorField(it->result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = it->PQresultErrorField(it->result, PG_DIAG_MESSAGE_DETAIL);
    if (!message) {
        return fail_connection(it);
    }
    return FAIL(it->error, "%s says: %s%s%s", it->label, message, detail ? ": " : "",
                detail ? detail : "");
}

/* Waits a moment for the socket, and takes in what has arrived. */
static EbbStatus wait_for(Postgres *it, short events) {
    struct pollfd socket = {.fd = it->PQsocket(it->connection), .events = events};
    if (!it->committing) {
        TRY(options_progress(it->options, it->activity, -1, it->error));
    }
    if (socket.fd >= 0 && poll(&socket, 1, POLL_MILLISECONDS) < 0 && errno != EINTR) {
        return FAIL(it->error, "cannot wait for %s: %s", it->label, strerror(errno));
    }
    return it->PQconsumeInput(it->connection) ? EBB_OK : fail_connection(it);
}

static EbbStatus flush(Postgres *it) {
    for (int left; (left = it->PQflush(it->connection)) != 0;) {
        TRY(left < 0 ? fail_connection(it) : wait_for(it, POLLIN | POLLOUT));
    }
    return EBB_OK;
}

/* Reads results until there are no more or a COPY begins, and keeps the last, or the failure. */
static EbbStatus collect(Postgres *it) {
    TRY(flush(it));
    for (EbbStatus status = EBB_OK;;) {
        while (it->PQisBusy(it->connection)) {
            TRY(wait_for(it, POLLIN));
        }
        PGresult *result = it->PQgetResult(it->connection);
        if (!result) {
            return status;
        }
        const ExecStatusType kind = it->PQresultStatus(result);
        it->PQclear(status == EBB_OK ? it->result : result);
        if (status == EBB_OK) {
            it->result = result;
            status = kind == PGRES_FATAL_ERROR || kind == PGRES_BAD_RESPONSE ? fail_statement(it)
                                                                             : EBB_OK;
        }
        if (kind == PGRES_COPY_IN || kind == PGRES_COPY_OUT) {
            return status;
        }
    }
}

static EbbStatus execute(Postgres *it, const char *statement) {
    it->PQclear(it->result);
    it->result = NULL;
    return it->PQsendQuery(it->connection, statement) ? collect(it) : fail_connection(it);
}

static void ignore_notice(void *context, const char *message) {
    (void)context, (void)message;
}

/* libpq would quote a string that it cannot read, and takes a password with a bare @ or / in it for
 * part of the host's or the database's name. */
static EbbStatus check_form(Postgres *it, const char *connection) {
    PQconninfoOption *settings = it->PQconninfoParse(connection, NULL);
    const bool uri = strstr(connection, "://") != NULL;
    bool sound = settings != NULL;
    for (const PQconninfoOption *at = settings; sound && uri && at->keyword; at++) {
        sound = !at->val || !strchr(at->val, '@') || strstr(at->keyword, "password") ||
                strcmp(at->keyword, "user") == 0 ||
                strcmp(connection, secret_hidden(&it->arena, connection)) == 0;
    }
    it->PQconninfoFree(settings);
    return sound
               ? EBB_OK
               : FAIL(it->error,
                      "cannot read the connection %s. Write postgresql://USER@HOST:PORT/DATABASE, "
                      "and keep the password in ~/.pgpass or PGPASSWORD",
                      secret_hidden(&it->arena, connection));
}

static EbbStatus connect_to(Postgres *it, const char *connection) {
    /* What comes before dbname is a default, and what comes after it is pinned. */
    const char *const keywords[] = {"connect_timeout", "keepalives_idle",           "dbname",
                                    "client_encoding", "fallback_application_name", NULL};
    const char *const values[] = {
        getenv("PGCONNECT_TIMEOUT") ? NULL : "30", "60", connection, "UTF8", "ebb", NULL};
    TRY(check_form(it, connection));
    it->connection = it->PQconnectdbParams(keywords, values, true);
    if (it->PQstatus(it->connection) != CONNECTION_OK ||
        it->PQsetnonblocking(it->connection, true) != 0) {
        return FAIL(it->error, "cannot connect to PostgreSQL: %s",
                    it->PQerrorMessage(it->connection));
    }
    it->PQsetNoticeProcessor(it->connection, ignore_notice, NULL);
    it->label = arena_format(&it->arena, "PostgreSQL (%s on %s:%s)", it->PQdb(it->connection),
                             it->PQhost(it->connection), it->PQport(it->connection));
    it->activity = arena_format(&it->arena, "Waiting for %s", it->label);
    return EBB_OK;
}

EbbStatus postgres_open(const EbbOptions *options, const char *connection, Postgres **postgres,
                        EbbError *error) {
    Postgres *it = *postgres = calloc(1, sizeof *it);
    if (!it) {
        return FAIL_MEMORY(error);
    }
    it->options = options;
    it->error = error;
    TRY(load_library(it));
    TRY(connect_to(it, connection));
    Sql sql = {.arena = &it->arena, .error = error};
    const int64_t wait = (int64_t)options->wait * 1000 + 1; /* 0 would mean for ever */
    sql_bind_number(&sql, "milliseconds", wait < INT32_MAX ? wait : INT32_MAX);
    return postgres_run(it, &sql, SQL_SETTINGS);
}

/* A server would go on with its statement, and hold its locks, until it next wrote to us. */
static void cancel(Postgres *it) {
    char ignored[256];
    PGcancel *request = it->PQgetCancel(it->connection);
    if (request) {
        it->PQcancel(request, ignored, sizeof ignored);
        it->PQfreeCancel(request);
    }
}

void postgres_close(Postgres *it) {
    if (it && it->connection) {
        if (it->PQtransactionStatus(it->connection) == PQTRANS_ACTIVE) {
            cancel(it);
        }
        it->PQclear(it->result);
        it->PQfinish(it->connection);
    }
    if (it) {
        arena_free(&it->arena);
        free(it);
    }
}

const char *postgres_label(const Postgres *it) {
    return it->label;
}

bool postgres_failed_with(const Postgres *it, const char *state) {
    return name_equal(it->PQresultErrorField(it->result, PG_DIAG_SQLSTATE), state);
}

EbbStatus postgres_run(Postgres *it, const Sql *sql, const char *template) {
    const char *statement = sql_fill(sql, template);
    TRY(arena_check(sql->arena, it->error));
    return execute(it, statement);
}

static int64_t rows_written(const Postgres *it) {
    return strtoll(it->PQcmdTuples(it->result), NULL, 10);
}

EbbStatus postgres_write(Postgres *it, const Sql *sql, const char *template, int64_t *affected) {
    TRY(postgres_run(it, sql, template));
    *affected += rows_written(it);
    return EBB_OK;
}

EbbStatus postgres_rows(Postgres *it, const Sql *sql, const char *template, Rows *rows) {
    TRY(postgres_run(it, sql, template));
    const int count = it->PQntuples(it->result), width = it->PQnfields(it->result);
    *rows = (Rows){(size_t)count, (size_t)width,
                   arena_alloc(sql->arena, (size_t)count * (size_t)width + 1, sizeof(char *))};
    for (int i = 0; rows->cells && i < count * width; i++) {
        if (!it->PQgetisnull(it->result, i / width, i % width)) {
            rows->cells[i] =
                arena_string(sql->arena, it->PQgetvalue(it->result, i / width, i % width));
        }
    }
    return arena_check(sql->arena, it->error);
}

EbbStatus postgres_commit(Postgres *it) {
    it->committing = true;
    const EbbStatus status = execute(it, "COMMIT");
    it->committing = false;
    if (status != EBB_OK && it->PQstatus(it->connection) != CONNECTION_OK) {
        return FAIL(it->error, "all or none of the work was committed, for %s", it->error->message);
    }
    return status;
}

EbbStatus postgres_copy_out(Postgres *it, const Sql *sql, const char *template, RowTaker take,
                            void *context) {
    TRY(postgres_run(it, sql, template));
    for (;;) {
        char *row = NULL;
        const int length = it->PQgetCopyData(it->connection, &row, true);
        if (length < 0) {
            return length == -1 ? collect(it) : fail_connection(it);
        }
        if (length == 0) {
            TRY(wait_for(it, POLLIN));
            continue;
        }
        const EbbStatus status = take(context, row, (size_t)length);
        it->PQfreemem(row);
        TRY(status);
    }
}

EbbStatus postgres_copy_put(Postgres *it, const char *bytes, size_t length) {
    enum { PIECE = 1 << 20 };
    for (size_t at = 0; at < length; at += PIECE) {
        const int size = (int)(length - at < PIECE ? length - at : PIECE);
        TRY(it->PQputCopyData(it->connection, bytes + at, size) > 0 ? flush(it)
                                                                    : fail_connection(it));
    }
    return EBB_OK;
}

EbbStatus postgres_copy_end(Postgres *it, int64_t *affected) {
    TRY(it->PQputCopyEnd(it->connection, NULL) > 0 ? collect(it) : fail_connection(it));
    *affected += rows_written(it);
    return EBB_OK;
}
