/* Running statements in DuckDB. Each runs task by task, so that the calling thread can report
 * progress, and give up, in between. */
#include "engine/duckdb/engine.h"

#include "base/clock.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const double REPORT_SECONDS = 0.05, SPIN_SECONDS = 0.002, NAP_SECONDS = 0.0002;

/* DuckDB reports as an error that it logged a commit, but could not move it into the file. */
static const char DURABLE[] = "COMMIT succeeded and is durable";

EbbStatus engine_duckdb_fail(const Engine *engine, const char *message, EbbError *error) {
    static const char *const plain[] = {
        "Invalid Input Error: ", "Conversion Error: ", "Out of Range Error: ", "IO Error: "};
    message = message ? message : "DuckDB gave no reason";
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        message += strncmp(message, plain[i], strlen(plain[i])) == 0 ? strlen(plain[i]) : 0;
    }
    /* What follows a blank line is ebb's own SQL, or advice on settings that users cannot reach. */
    const char *blank = strstr(message, "\n\n");
    const int length = (int)(blank ? (size_t)(blank - message) : strlen(message));
    if (strstr(message, "Out of Memory Error")) {
        return FAIL(error, "out of memory; %s --memory-limit (%.*s)",
                    engine->options->memory_limit ? "raise"
                                                  : "if the machine has more, allow it with",
                    length, message);
    }
    static const char unwritten[] = "Could not write file ";
    const char *file = strstr(message, unwritten);
    if (file && !strstr(message, DURABLE)) {
        file += strlen(unwritten);
        return FAIL(error, "cannot write %.*s. Nothing was changed; make room and try again",
                    (int)strcspn(file, "\n"), file);
    }
    return FAIL(error, "%.*s", length, message);
}

static EbbStatus run_tasks(Engine *engine, duckdb_pending_result pending, EbbError *error) {
    double last_work = clock_seconds();
    for (;;) {
        const duckdb_pending_state state = duckdb_pending_execute_task(pending);
        if (state == DUCKDB_PENDING_ERROR) {
            return engine_duckdb_fail(engine, duckdb_pending_error(pending), error);
        }
        if (state == DUCKDB_PENDING_RESULT_READY) {
            return EBB_OK;
        }
        const double now = clock_seconds();
        if (state == DUCKDB_PENDING_RESULT_NOT_READY) {
            last_work = now;
        } else if (now - last_work > SPIN_SECONDS) {
            clock_sleep(NAP_SECONDS);
        } else {
            sched_yield();
        }
        if (now - engine->last_report >= REPORT_SECONDS) {
            const double percent = duckdb_query_progress(engine->connection).percentage;
            engine->last_report = now;
            TRY(options_progress(engine->options, engine->activity, percent / 100, error));
        }
    }
}

static EbbStatus run_prepared(Engine *engine, duckdb_prepared_statement prepared,
                              duckdb_result *result, EbbError *error) {
    duckdb_pending_result pending;
    const duckdb_state started = engine->streaming
                                     ? duckdb_pending_prepared_streaming(prepared, &pending)
                                     : duckdb_pending_prepared(prepared, &pending);
    EbbStatus status = started == DuckDBSuccess
                           ? run_tasks(engine, pending, error)
                           : engine_duckdb_fail(engine, duckdb_pending_error(pending), error);
    if (status != EBB_OK) {
        /* Other threads are still reading the caller's memory until the statement has ended. */
        duckdb_interrupt(engine->connection);
        duckdb_execute_pending(pending, result);
    } else if (duckdb_execute_pending(pending, result) != DuckDBSuccess) {
        status = engine_duckdb_fail(engine, duckdb_result_error(result), error);
    }
    duckdb_destroy_pending(&pending);
    return status;
}

EbbStatus engine_duckdb_query(Engine *engine, const char *sql, duckdb_result *result,
                              EbbError *error) {
    const double start = clock_seconds();
    duckdb_extracted_statements statements;
    const idx_t count = duckdb_extract_statements(engine->connection, sql, &statements);
    EbbStatus status =
        count ? EBB_OK
              : engine_duckdb_fail(engine, duckdb_extract_statements_error(statements), error);
    *result = (duckdb_result){0};
    for (idx_t i = 0; i < count && status == EBB_OK; i++) {
        duckdb_prepared_statement prepared;
        duckdb_destroy_result(result);
        status = duckdb_prepare_extracted_statement(engine->connection, statements, i, &prepared) ==
                         DuckDBSuccess
                     ? run_prepared(engine, prepared, result, error)
                     : engine_duckdb_fail(engine, duckdb_prepare_error(prepared), error);
        duckdb_destroy_prepare(&prepared);
    }
    duckdb_destroy_extracted(&statements);
    if (status != EBB_OK) {
        duckdb_destroy_result(result);
    }
    engine_trace(engine, sql, start);
    return status;
}

EbbStatus engine_duckdb_execute(Engine *engine, const char *sql, int64_t *affected,
                                EbbError *error) {
    duckdb_result result;
    int64_t added;
    TRY(engine_duckdb_extend_work(engine, sql, &added, error));
    if (added >= 0) {
        if (affected) {
            *affected = added;
        }
        return EBB_OK;
    }
    TRY(engine_duckdb_ready_work(engine, sql, error));
    TRY(engine_duckdb_query(engine, sql, &result, error));
    if (affected) { /* CREATE TABLE AS gives its count only as a result */
        *affected = duckdb_row_count(&result) ? duckdb_value_int64(&result, 0, 0) : 0;
    }
    duckdb_destroy_result(&result);
    return EBB_OK;
}

EbbStatus engine_duckdb_fetch(Engine *engine, Arena *arena, const char *sql, Rows *rows,
                              EbbError *error) {
    duckdb_result result;
    TRY(engine_duckdb_query(engine, sql, &result, error));
    *rows = (Rows){.count = duckdb_row_count(&result), .width = duckdb_column_count(&result)};
    rows->cells = arena_alloc(arena, rows->count * rows->width, sizeof *rows->cells);
    for (size_t i = 0; rows->cells && i < rows->count * rows->width; i++) {
        char *text = duckdb_value_varchar(&result, i % rows->width, i / rows->width);
        rows->cells[i] = text ? arena_string(arena, text) : NULL;
        duckdb_free(text);
    }
    duckdb_destroy_result(&result);
    return arena_check(arena, error);
}

Type engine_duckdb_type(duckdb_logical_type type) {
    switch (duckdb_get_type_id(type)) {
    case DUCKDB_TYPE_SQLNULL:
        return (Type){.kind = TYPE_UNKNOWN};
    case DUCKDB_TYPE_BOOLEAN:
        return (Type){.kind = TYPE_BOOLEAN};
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
        return (Type){.kind = TYPE_INTEGER};
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
        return (Type){TYPE_DECIMAL, DECIMAL_MAX_DIGITS, 0};
    case DUCKDB_TYPE_DECIMAL:
        return (Type){TYPE_DECIMAL, duckdb_decimal_width(type), duckdb_decimal_scale(type)};
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
        return (Type){.kind = TYPE_DOUBLE};
    case DUCKDB_TYPE_DATE:
        return (Type){.kind = TYPE_DATE};
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return (Type){.kind = TYPE_TIMESTAMP};
    default:
        return (Type){.kind = TYPE_TEXT};
    }
}

EbbStatus engine_duckdb_describe(Engine *engine, Arena *arena, const char *query, Columns *columns,
                                 EbbError *error) {
    duckdb_prepared_statement prepared;
    const EbbStatus status =
        duckdb_prepare(engine->connection, query, &prepared) == DuckDBSuccess
            ? EBB_OK
            : engine_duckdb_fail(engine, duckdb_prepare_error(prepared), error);
    *columns = (Columns){0};
    for (idx_t i = 0; status == EBB_OK && i < duckdb_prepared_statement_column_count(prepared);
         i++) {
        char *name = (char *)duckdb_prepared_statement_column_name(prepared, i);
        duckdb_logical_type type = duckdb_prepared_statement_column_logical_type(prepared, i);
        LIST_ADD(arena, columns,
                 (Column){.name = arena_string(arena, name), .type = engine_duckdb_type(type)});
        duckdb_destroy_logical_type(&type);
        duckdb_free(name);
    }
    duckdb_destroy_prepare(&prepared);
    TRY(status);
    return arena_check(arena, error);
}

EbbStatus engine_duckdb_begin(Engine *engine, EbbError *error) {
    return engine_execute(engine, "BEGIN", NULL, error);
}

/* A commit cannot be abandoned half-way, so it does not ask the caller whether to go on. */
EbbStatus engine_duckdb_commit(Engine *engine, EbbError *error) {
    TRY(options_progress(engine->options, "Committing", -1, error));
    engine_duckdb_drop_work(engine);
    engine->last_report = INFINITY;
    EbbStatus status = engine_execute(engine, "COMMIT", NULL, error);
    status = status != EBB_OK && strstr(error->message, DURABLE) ? EBB_OK : status;
    engine->last_report = 0;
    engine->created = engine->created && status != EBB_OK;
    return status;
}

EbbStatus engine_duckdb_rollback(Engine *engine, EbbError *error) {
    return engine_execute(engine, "ROLLBACK", NULL, error);
}
