/* A fold is a scalar function of all columns. It gives the text of a whole chunk in the chunk's
 * first row and nothing in the others, and the stream keeps the chunks in order. */
#include "engine/fold.h"

#include "engine/duckdb/engine.h"

#include <stdlib.h>
#include <string.h>

static const char FUNCTION[] = "_ebb_fold";

/* Threads wait for each other unless the stream can hold a row group's chunks for each of them. */
enum { SAMPLE_ROWS = 64, HELD_BYTES = 64 << 20, MOST_HELD_CHUNKS = 192 };

typedef struct Folding {
    Fold fold;
    Columns columns;
} Folding;

static bool is_spelt(Type type) {
    return type.kind != TYPE_INTEGER && type.kind != TYPE_DECIMAL && !type_is_time(type);
}

static int places_of_second(duckdb_vector vector) {
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    const duckdb_type id = duckdb_get_type_id(type);
    duckdb_destroy_logical_type(&type);
    return id == DUCKDB_TYPE_TIMESTAMP_S    ? 0
           : id == DUCKDB_TYPE_TIMESTAMP_MS ? 3
           : id == DUCKDB_TYPE_TIMESTAMP_NS ? 9
                                            : 6;
}

/* `texts` is room for the rows. */
static FoldVector view(duckdb_vector vector, Type type, size_t rows, FeedText *texts) {
    FoldVector viewed = {type, feed_width(type), duckdb_vector_get_data(vector),
                         duckdb_vector_get_validity(vector)};
    if (type.kind == TYPE_TIMESTAMP) {
        viewed.type.scale = places_of_second(vector);
    } else if (is_spelt(type)) {
        const duckdb_string_t *string = viewed.values;
        for (size_t row = 0; row < rows; row++, string++) {
            const size_t length = string->value.inlined.length;
            const bool inlined = length <= sizeof string->value.inlined.inlined;
            texts[row] = (FeedText){
                inlined ? string->value.inlined.inlined : string->value.pointer.ptr, length};
        }
        viewed.values = texts;
    }
    return viewed;
}

static char *fold_chunk(const Folding *folding, duckdb_data_chunk chunk, size_t *length) {
    const size_t rows = duckdb_data_chunk_get_size(chunk);
    const size_t width = folding->columns.count;
    FoldVector *vectors = malloc(width * sizeof *vectors);
    FeedText *texts = malloc(width * rows * sizeof *texts);
    char *text = NULL;
    if (vectors && texts) {
        for (size_t i = 0; i < width; i++) {
            vectors[i] = view(duckdb_data_chunk_get_vector(chunk, i),
                              folding->columns.items[i].type, rows, texts + i * rows);
        }
        text = folding->fold(vectors, width, rows, length);
    }
    free(texts);
    free(vectors);
    return text;
}

static void apply_fold(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const size_t rows = duckdb_data_chunk_get_size(input);
    if (rows == 0) {
        return;
    }
    size_t length = 0;
    char *text = fold_chunk(duckdb_scalar_function_get_extra_info(info), input, &length);
    memset(duckdb_vector_get_data(output), 0, rows * sizeof(duckdb_string_t));
    if (text && length <= UINT32_MAX) {
        duckdb_vector_assign_string_element_len(output, 0, text, length);
    } else {
        duckdb_scalar_function_set_error(info, "out of memory");
    }
    free(text);
}

static EbbStatus register_fold(const Engine *engine, Folding *folding, EbbError *error) {
    duckdb_logical_type any = duckdb_create_logical_type(DUCKDB_TYPE_ANY);
    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, FUNCTION);
    duckdb_scalar_function_set_varargs(function, any);
    duckdb_scalar_function_set_return_type(function, text);
    duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_special_handling(function);
    duckdb_scalar_function_set_extra_info(function, folding, NULL);
    duckdb_scalar_function_set_function(function, apply_fold);
    const duckdb_state state = duckdb_register_scalar_function(engine->connection, function);
    duckdb_destroy_scalar_function(&function);
    duckdb_destroy_logical_type(&text);
    duckdb_destroy_logical_type(&any);
    return state == DuckDBSuccess ? EBB_OK
                                  : FAIL(error, "DuckDB refused the function %s", FUNCTION);
}

static const char *argument(Arena *arena, size_t position, Type type) {
    const char *value = arena_format(arena, "#%zu", position + 1);
    if (is_spelt(type)) {
        return arena_format(arena,
                            "CASE WHEN regexp_matches(typeof(%s), '^(STRUCT|MAP)|]$') "
                            "THEN CAST(to_json(%s) AS VARCHAR) ELSE CAST(%s AS VARCHAR) END",
                            value, value, value);
    }
    if (type.kind == TYPE_DECIMAL) {
        return arena_format(arena, "CAST(%s AS DECIMAL(%d, %d))", value, type.size, type.scale);
    }
    return type.kind == TYPE_INTEGER ? arena_format(arena, "CAST(%s AS BIGINT)", value) : value;
}

/* DuckDB counts 16 bytes for a string, however long, so a sample has to tell how many fit. */
static EbbStatus size_stream(Engine *engine, Arena *arena, const char *call, const char *query,
                             EbbError *error) {
    Rows sample;
    TRY(engine_fetch(engine, arena,
                     arena_format(arena, "SELECT avg(strlen(%s)) FROM (FROM (%s) LIMIT %d)", call,
                                  query, SAMPLE_ROWS),
                     &sample, error));
    const size_t rows = duckdb_vector_size();
    const size_t fitting = HELD_BYTES / (rows * ((size_t)rows_number(sample, 0, 0) + 1)) + 1;
    const size_t chunks = fitting < MOST_HELD_CHUNKS ? fitting : MOST_HELD_CHUNKS;
    return engine_execute(engine,
                          arena_format(arena, "SET streaming_buffer_size = '%zuB'",
                                       chunks * rows * sizeof(duckdb_string_t)),
                          NULL, error);
}

EbbStatus fold_open(Engine *engine, Arena *arena, const char *query, Fold fold, Columns *columns,
                    Stream **stream, EbbError *error) {
    Folding *folding = ARENA_NEW(&engine->arena, Folding);
    if (!folding) {
        return FAIL_MEMORY(error);
    }
    /* The cache would keep in memory all that is read from a file. */
    TRY(engine_execute(engine, "SET enable_external_file_cache = false", NULL, error));
    TRY(engine_describe(engine, arena, query, columns, error));
    *folding = (Folding){fold, *columns};
    TRY(register_fold(engine, folding, error));
    Names arguments = {0};
    for (size_t i = 0; i < columns->count; i++) {
        LIST_ADD(arena, &arguments, argument(arena, i, columns->items[i].type));
    }
    const char *call = arena_format(arena, "%s(%s)", FUNCTION, names_join(arena, arguments, ", "));
    TRY(size_stream(engine, arena, call, query, error));
    return stream_open(engine, arena, arena_format(arena, "SELECT %s FROM (%s)", call, query),
                       stream, error);
}
