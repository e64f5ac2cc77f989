/* A fold is a scalar function of the row number and all columns. Its results are only counted, so
 * no thread waits for another and no text passes through DuckDB. */
#include "engine/fold.h"

#include "engine/duckdb/engine.h"
#include "engine/sql.h"

#include <stdlib.h>
#include <string.h>

static const char FUNCTION[] = "_ebb_fold";

typedef struct Folding {
    Fold fold;
    void *context;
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

static bool fold_chunk(const Folding *folding, duckdb_data_chunk chunk, size_t rows) {
    const size_t width = folding->columns.count;
    const int64_t *numbers = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, width));
    FoldVector *vectors = malloc(width * sizeof *vectors);
    FeedText *texts = malloc(width * rows * sizeof *texts);
    bool folded = false;
    if (vectors && texts) {
        for (size_t i = 0; i < width; i++) {
            vectors[i] = view(duckdb_data_chunk_get_vector(chunk, i),
                              folding->columns.items[i].type, rows, texts + i * rows);
        }
        folded = folding->fold(folding->context, (FoldBatch){vectors, width, rows, numbers[0]});
    }
    free(texts);
    free(vectors);
    return folded;
}

static void apply_fold(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const size_t rows = duckdb_data_chunk_get_size(input);
    memset(duckdb_vector_get_data(output), 0, rows * sizeof(bool));
    if (rows && !fold_chunk(duckdb_scalar_function_get_extra_info(info), input, rows)) {
        duckdb_scalar_function_set_error(info, "out of memory");
    }
}

static EbbStatus register_fold(const Engine *engine, Folding *folding, EbbError *error) {
    const Scalar scalar = {.name = FUNCTION,
                           .takes = DUCKDB_TYPE_ANY,
                           .gives = DUCKDB_TYPE_BOOLEAN,
                           .apply = apply_fold,
                           .context = folding};
    return engine_duckdb_offer_scalar(engine, &scalar, error);
}

static const char *argument(Arena *arena, const char *value, Type type) {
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

EbbStatus fold_parquet(Engine *engine, Arena *arena, const char *path, Fold fold, void *context,
                       Columns *columns, EbbError *error) {
    Folding *folding = ARENA_NEW(&engine->arena, Folding);
    if (!folding) {
        return FAIL_MEMORY(error);
    }
    const char *from = arena_format(arena, "FROM read_parquet(%s)", sql_literal(arena, path));
    /* The cache would keep in memory all that is read from a file. */
    TRY(engine_execute(engine, "SET enable_external_file_cache = false", NULL, error));
    TRY(engine_describe(engine, arena, from, columns, error));
    *folding = (Folding){fold, context, *columns};
    TRY(register_fold(engine, folding, error));
    /* The columns are renamed, so that none can hide file_row_number. */
    Names aliases = {0}, arguments = {0};
    EACH(column, *columns) {
        const char *alias = arena_format(arena, "c%zu", aliases.count);
        LIST_ADD(arena, &aliases, alias);
        LIST_ADD(arena, &arguments, argument(arena, alias, column->type));
    }
    const char *sql =
        arena_format(arena, "SELECT count(%s(%s, file_row_number)) %s AS t (%s)", FUNCTION,
                     names_join(arena, arguments, ", "), from, names_join(arena, aliases, ", "));
    TRY(arena_check(arena, error));
    return engine_execute(engine, sql, NULL, error);
}
