/* The test is a pure function, so DuckDB applies it as it scans, before it reads other columns. */
#include "engine/duckdb/engine.h"

#include <inttypes.h>

/* A bitmap lasts as long as the engine. A dense one is no larger than its numbers were, and the
 * sparse ones share an allowance. One that is sparser still would be slow to make and to read. */
enum { DENSE_BITS_A_NUMBER = 128, MOST_BITS_A_NUMBER = 4096, ALL_SPARSE_BITS = 1 << 29 };

typedef struct Bitmap {
    int64_t least, most;
    uint64_t *words;
} Bitmap;

static void apply_bitmap(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const Bitmap bitmap = *(const Bitmap *)duckdb_scalar_function_get_extra_info(info);
    const uint64_t last = (uint64_t)bitmap.most - (uint64_t)bitmap.least;
    const size_t rows = duckdb_data_chunk_get_size(input);
    duckdb_vector vector = duckdb_data_chunk_get_vector(input, 0);
    const uint64_t *numbers = duckdb_vector_get_data(vector);
    const uint64_t *valid = duckdb_vector_get_validity(vector);
    bool *answers = duckdb_vector_get_data(output);
    for (size_t row = 0; row < rows; row++) {
        const uint64_t bit = numbers[row] - (uint64_t)bitmap.least;
        answers[row] = bit <= last && (bitmap.words[bit / 64] >> bit % 64 & 1);
    }
    for (size_t row = 0; valid && row < rows; row++) {
        answers[row] &= engine_duckdb_is_valid(valid, row);
    }
}

/* Widens the bitmap's range to the result's numbers or, once it has words, sets their bits. */
static void take_numbers(duckdb_result result, Bitmap *bitmap) {
    for (idx_t i = 0; i < duckdb_result_chunk_count(result); i++) {
        duckdb_data_chunk chunk = duckdb_result_get_chunk(result, i);
        const int64_t *numbers = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
        const size_t rows = duckdb_data_chunk_get_size(chunk);
        for (size_t row = 0; row < rows; row++) {
            if (bitmap->words) {
                const uint64_t bit = (uint64_t)numbers[row] - (uint64_t)bitmap->least;
                bitmap->words[bit / 64] |= UINT64_C(1) << bit % 64;
            } else {
                bitmap->least = numbers[row] < bitmap->least ? numbers[row] : bitmap->least;
                bitmap->most = numbers[row] > bitmap->most ? numbers[row] : bitmap->most;
            }
        }
        duckdb_destroy_data_chunk(&chunk);
    }
}

static bool allot_bits(Engine *engine, uint64_t bits, uint64_t numbers) {
    if (bits < numbers * DENSE_BITS_A_NUMBER) {
        return true;
    }
    const bool fits =
        bits < numbers * MOST_BITS_A_NUMBER && bits < ALL_SPARSE_BITS - engine->sparse_bits;
    engine->sparse_bits += fits ? bits : 0;
    return fits;
}

/* Leaves it without words unless there are integers, and they lie close enough. */
static void fill_bitmap(Engine *engine, duckdb_result result, Bitmap *bitmap) {
    *bitmap = (Bitmap){.least = INT64_MAX, .most = INT64_MIN};
    if (duckdb_column_type(&result, 0) != DUCKDB_TYPE_BIGINT) {
        return;
    }
    take_numbers(result, bitmap);
    const uint64_t last = (uint64_t)bitmap->most - (uint64_t)bitmap->least;
    if (allot_bits(engine, last, duckdb_row_count(&result))) {
        bitmap->words = arena_alloc(&engine->arena, last / 64 + 1, sizeof *bitmap->words);
    }
    if (bitmap->words) {
        take_numbers(result, bitmap);
    }
}

/* Spelled with OR, it lets DuckDB skip row groups, but is not tested for every row. */
static const char *limit(Arena *arena, const char *value, char side, int64_t number) {
    return arena_format(arena, "(%s %c %" PRId64 " OR %s = %" PRId64 ")", value, side, number,
                        value, number);
}

EbbStatus engine_duckdb_among(Engine *engine, const char *value, const char *query,
                              const char **condition, EbbError *error) {
    Arena *arena = &engine->arena;
    Bitmap *bitmap = ARENA_NEW(arena, Bitmap);
    const char *name = arena_format(arena, "_ebb_among_%" PRId64, ++engine->serial);
    const char *sql = arena_format(arena, "SELECT n FROM (%s) r (n) WHERE n IS NOT NULL", query);
    TRY(arena_check(arena, error));
    duckdb_result result;
    TRY(engine_duckdb_query(engine, sql, &result, error));
    fill_bitmap(engine, result, bitmap);
    duckdb_destroy_result(&result);
    if (bitmap->words) {
        *condition = arena_format(arena, "(%s(%s) AND %s AND %s)", name, value,
                                  limit(arena, value, '>', bitmap->least),
                                  limit(arena, value, '<', bitmap->most));
        const Scalar scalar = {.name = name,
                               .takes = DUCKDB_TYPE_BIGINT,
                               .gives = DUCKDB_TYPE_BOOLEAN,
                               .pure = true,
                               .apply = apply_bitmap,
                               .context = bitmap};
        TRY(engine_duckdb_offer_scalar(engine, &scalar, error));
    }
    return arena_check(arena, error);
}
