/* Streams a result out of DuckDB. The query is first checked to be one SELECT. It is then wrapped
 * in one that casts each column to text, so that DuckDB's threads do the formatting, and its chunks
 * are handed on as cells that point into them. */
#include "engine/stream.h"

#include "base/text.h"
#include "engine/duckdb/engine.h"
#include "engine/sql.h"

#include <string.h>

typedef struct DuckStream {
    Stream base;
    Engine *engine;
    duckdb_result result;
    duckdb_data_chunk chunk;
    Cell *cells;
} DuckStream;

EbbStatus engine_duckdb_confine(Engine *engine, EbbError *error) {
    /* The first setting alone would still let a statement write over the warehouse's own file. */
    return engine_execute(engine,
                          "SET enable_external_access = false; "
                          "SET disabled_filesystems = 'LocalFileSystem'; "
                          "SET lock_configuration = true",
                          NULL, error);
}

static const char ONLY_SELECT[] = "a query is read-only, and must be exactly one SELECT";

/* Asking query() gives the right complaint about a DELETE that would not even bind. */
static bool is_other_statement(const Engine *engine, Arena *arena, const char *query) {
    duckdb_prepared_statement prepared = NULL;
    const char *sql = arena_format(arena, "FROM query(%s)", sql_literal(arena, query));
    const bool other = duckdb_prepare(engine->connection, sql, &prepared) != DuckDBSuccess &&
                       strstr(duckdb_prepare_error(prepared), "Expected a single SELECT");
    duckdb_destroy_prepare(&prepared);
    return other;
}

/* 0 if it cannot be parsed. */
static idx_t count_steps(const Engine *engine, const char *sql) {
    duckdb_extracted_statements statements = NULL;
    const idx_t count = duckdb_extract_statements(engine->connection, sql, &statements);
    duckdb_destroy_extracted(&statements);
    return count;
}

/* A PIVOT that does not list its values is one statement of several steps, and has no columns until
 * the first have run. So its result is kept, and `query` then reads that. Only a SELECT can be. */
static EbbStatus keep_pivoted(Engine *engine, Arena *arena, const char **query, EbbError *error) {
    if (count_steps(engine, *query) <= 1) {
        return EBB_OK;
    }
    const char *sql = arena_format(arena, "CREATE TEMP TABLE _ebb_pivoted AS %s", *query);
    TRY(arena_check(arena, error));
    if (count_steps(engine, sql) == 0) {
        return FAIL(error, ONLY_SELECT);
    }
    *query = "FROM _ebb_pivoted";
    return engine_execute(engine, sql, NULL, error);
}

static EbbStatus check_select(const Engine *engine, const char *query, EbbError *error) {
    duckdb_prepared_statement prepared = NULL;
    EbbStatus status = EBB_OK;
    if (duckdb_prepare(engine->connection, query, &prepared) != DuckDBSuccess) {
        /* The whole message, since it points into the user's own SQL. */
        status = FAIL(error, "%s", duckdb_prepare_error(prepared));
    } else if (duckdb_prepared_statement_type(prepared) != DUCKDB_STATEMENT_TYPE_SELECT) {
        status = FAIL(error, ONLY_SELECT);
    } else if (duckdb_nparams(prepared) > 0) {
        status = FAIL(error, "the query has a parameter, such as ? or $1; write its value instead");
    }
    duckdb_destroy_prepare(&prepared);
    return status;
}

/* The table function query() accepts the comments and the semicolon that a subquery would not. */
static const char *as_text(Arena *arena, Columns columns, const char *query) {
    Names values = {0};
    EACH(column, columns) {
        const char *text = arena_format(arena, "CAST(#%zu AS VARCHAR)", values.count + 1);
        if (column->type.kind == TYPE_DECIMAL && column->type.size == column->type.scale) {
            text = arena_format(arena, "replace(%s, '.', '0.')", text); /* DuckDB writes .5 */
        }
        LIST_ADD(arena, &values, text);
    }
    return arena_format(arena, "SELECT %s FROM query(%s)", names_join(arena, values, ", "),
                        sql_literal(arena, query));
}

static void close_stream(Stream *base) {
    DuckStream *stream = (DuckStream *)base;
    duckdb_destroy_data_chunk(&stream->chunk);
    duckdb_destroy_result(&stream->result);
}

static void point_at_column(DuckStream *stream, size_t column, size_t count) {
    duckdb_vector vector = duckdb_data_chunk_get_vector(stream->chunk, column);
    const duckdb_string_t *strings = duckdb_vector_get_data(vector);
    const uint64_t *valid = duckdb_vector_get_validity(vector);
    for (size_t row = 0; row < count; row++) {
        const duckdb_string_t *string = &strings[row];
        Cell cell = {0};
        if (!valid || (valid[row / 64] >> (row % 64) & 1)) {
            cell.length = string->value.inlined.length;
            cell.bytes = cell.length <= sizeof string->value.inlined.inlined
                             ? string->value.inlined.inlined
                             : string->value.pointer.ptr;
        }
        stream->cells[row * stream->base.columns.count + column] = cell;
    }
}

static EbbStatus next_cells(Stream *base, const Cell **cells, size_t *count, EbbError *error) {
    DuckStream *stream = (DuckStream *)base;
    duckdb_destroy_data_chunk(&stream->chunk);
    stream->chunk = duckdb_fetch_chunk(stream->result);
    *cells = stream->cells;
    *count = stream->chunk ? duckdb_data_chunk_get_size(stream->chunk) : 0;
    for (size_t column = 0; *count > 0 && column < stream->base.columns.count; column++) {
        point_at_column(stream, column, *count);
    }
    const char *failure = duckdb_result_error(&stream->result);
    return failure ? engine_duckdb_fail(stream->engine, failure, error) : EBB_OK;
}

static DuckStream *new_stream(Engine *engine, Arena *arena, Stream **stream) {
    DuckStream *it = ARENA_NEW(arena, DuckStream);
    if (it) {
        *it = (DuckStream){.base = {.next = next_cells, .close = close_stream}, .engine = engine};
    }
    *stream = it ? &it->base : NULL;
    return it;
}

static EbbStatus start_stream(DuckStream *it, Arena *arena, const char *sql, EbbError *error) {
    TRY(arena_check(arena, error));
    it->engine->streaming = true;
    const EbbStatus status = engine_duckdb_query(it->engine, sql, &it->result, error);
    it->engine->streaming = false;
    TRY(status);
    it->cells = arena_alloc(arena, duckdb_column_count(&it->result) * duckdb_vector_size(),
                            sizeof *it->cells);
    return arena_check(arena, error);
}

EbbStatus engine_duckdb_stream(Engine *engine, Arena *arena, const char *query, Stream **stream,
                               EbbError *error) {
    DuckStream *it = new_stream(engine, arena, stream);
    if (!it) {
        return FAIL_MEMORY(error);
    }
    if (is_other_statement(engine, arena, query)) {
        return FAIL(error, ONLY_SELECT);
    }
    TRY(keep_pivoted(engine, arena, &query, error));
    TRY(check_select(engine, query, error));
    TRY(engine_describe(engine, arena, query, &it->base.columns, error));
    return start_stream(it, arena, as_text(arena, it->base.columns, query), error);
}

EbbStatus stream_open_own(Engine *engine, Arena *arena, const char *query, Stream **stream,
                          EbbError *error) {
    DuckStream *it = new_stream(engine, arena, stream);
    if (!it) {
        return FAIL_MEMORY(error);
    }
    TRY(start_stream(it, arena, query, error));
    for (idx_t i = 0; i < duckdb_column_count(&it->result); i++) {
        LIST_ADD(arena, &it->base.columns,
                 (Column){.name = duckdb_column_name(&it->result, i), .type.kind = TYPE_TEXT});
    }
    return arena_check(arena, error);
}
