/* Chooses the engine by the form of --db, and passes each call on to its driver. */
#include "engine/driver.h"

#include "base/clock.h"
#include "base/path.h"
#include "engine/trino/address.h"
#include "engine/trino/tokens.h"

#include <stdlib.h>
#include <unistd.h>

const char *rows_text(Rows rows, size_t row, size_t column) {
    return rows.cells[row * rows.width + column];
}

bool rows_truth(Rows rows, size_t row, size_t column) {
    return name_equal(rows_text(rows, row, column), "true");
}

int64_t rows_number(Rows rows, size_t row, size_t column) {
    const char *text = rows_text(rows, row, column);
    return text ? strtoll(text, NULL, 10) : 0;
}

bool engine_is_remote(const EbbOptions *options) {
    return trino_is_address(options->db);
}

EbbStatus engine_require_file(const EbbOptions *options, const char *what, EbbError *error) {
    return engine_is_remote(options)
               ? FAIL(error, "%s does not work on Trino; it needs a warehouse in a DuckDB file",
                      what)
               : EBB_OK;
}

bool engine_takes_name(const EbbOptions *options, const char *name) {
    return !engine_is_remote(options) || trino_is_plain_name(name);
}

bool engine_exists(const EbbOptions *options) {
    return engine_is_remote(options) || access(options->db, F_OK) == 0;
}

const char *engine_location(Arena *arena, const EbbOptions *options) {
    return engine_is_remote(options) ? "/trino" : path_resolve(arena, options->db);
}

EbbStatus engine_open(const EbbOptions *options, EngineMode mode, Engine **engine,
                      EbbError *error) {
    *engine = calloc(1, sizeof **engine);
    if (!*engine) {
        return FAIL_MEMORY(error);
    }
    const bool remote = mode != ENGINE_SCRATCH && engine_is_remote(options);
    **engine = (Engine){.driver = remote ? &TRINO_DRIVER : &DUCKDB_DRIVER,
                        .options = options,
                        .activity = "Working",
                        .writing = mode == ENGINE_WRITE,
                        .tracing = getenv("EBB_TRACE") != NULL,
                        .eager = getenv("EBB_EAGER") != NULL};
    const EbbStatus status = (*engine)->driver->open(*engine, mode, error);
    if (status != EBB_OK) {
        engine_close(*engine);
        *engine = NULL;
    }
    return status;
}

void engine_close(Engine *engine) {
    if (engine) {
        engine->driver->close(engine);
        arena_free(&engine->arena);
        free(engine);
    }
}

void engine_set_activity(Engine *engine, const char *activity) {
    engine->activity = arena_string(&engine->arena, activity);
}

void engine_trace(const Engine *engine, const char *sql, double start) {
    if (engine->tracing) {
        fprintf(stderr, "%s\n-- %.1f ms\n\n", sql, (clock_seconds() - start) * 1000);
    }
}

EbbStatus engine_begin(Engine *engine, EbbError *error) {
    return engine->driver->begin(engine, error);
}

EbbStatus engine_commit(Engine *engine, EbbError *error) {
    return engine->driver->commit(engine, error);
}

EbbStatus engine_rollback(Engine *engine, EbbError *error) {
    return engine->driver->rollback(engine, error);
}

EbbStatus engine_execute(Engine *engine, const char *sql, int64_t *affected, EbbError *error) {
    return engine->driver->execute(engine, sql, affected, error);
}

EbbStatus engine_fetch(Engine *engine, Arena *arena, const char *sql, Rows *rows, EbbError *error) {
    return engine->driver->fetch(engine, arena, sql, rows, error);
}

EbbStatus engine_describe(Engine *engine, Arena *arena, const char *query, Columns *columns,
                          EbbError *error) {
    return engine->driver->describe(engine, arena, query, columns, error);
}

bool engine_finds_many(const Engine *engine, int64_t count, int64_t many) {
    return count >= (engine->eager ? 1 : many);
}

void engine_bound_rows(Engine *engine, int64_t rows) {
    engine->bound = (size_t)rows;
}

EbbStatus engine_keep(Engine *engine, Arena *arena, const char *label, const char *query,
                      const char **name, int64_t *count, EbbError *error) {
    return engine->driver->keep(engine, arena, label, query, name, count, error);
}

EbbStatus engine_objects(Engine *engine, Arena *arena, Rows *rows, EbbError *error) {
    return engine->driver->objects(engine, arena, rows, error);
}

EbbStatus engine_confine(Engine *engine, EbbError *error) {
    return engine->driver->confine(engine, error);
}

EbbStatus feed_relation(Engine *engine, const FeedRelation *relation, const char **sql,
                        EbbError *error) {
    return engine->driver->feed(engine, relation, sql, error);
}

EbbStatus feed_visit(Engine *engine, const char *query, FeedTest test, void *context,
                     EbbError *error) {
    return engine->driver->visit(engine, query, test, context, error);
}

EbbStatus stream_open(Engine *engine, Arena *arena, const char *query, Stream **stream,
                      EbbError *error) {
    *stream = NULL;
    return engine->driver->stream(engine, arena, query, stream, error);
}

void stream_close(Stream *stream) {
    if (stream) {
        stream->close(stream);
    }
}

Columns stream_columns(const Stream *stream) {
    return stream->columns;
}

EbbStatus stream_next(Stream *stream, const Cell **cells, size_t *count, EbbError *error) {
    return stream->next(stream, cells, count, error);
}
