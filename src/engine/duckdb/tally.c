/* Tallies a small held result where it lies: its rows are sorted, and equal neighbours counted. */
#include "engine/duckdb/engine.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 256 };

typedef struct Kind {
    const char **values;
    size_t width;
} Kind;

static int compare_kinds(const void *left, const void *right) {
    const Kind *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; order == 0 && i < a->width; i++) {
        order = a->values[i] && b->values[i] ? strcmp(a->values[i], b->values[i])
                                             : !a->values[i] - !b->values[i];
    }
    return order;
}

static const char *value_text(Arena *arena, duckdb_vector vector, duckdb_type type, idx_t row) {
    if (!duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row)) {
        return NULL;
    }
    if (type == DUCKDB_TYPE_BOOLEAN) {
        return ((const bool *)duckdb_vector_get_data(vector))[row] ? "true" : "false";
    }
    duckdb_string_t *string = (duckdb_string_t *)duckdb_vector_get_data(vector) + row;
    return arena_copy(arena, duckdb_string_t_data(string), duckdb_string_t_length(*string));
}

/* Fills in each kind's value number `at`, if there is such a column of text or booleans. */
static bool read_column(Arena *arena, duckdb_result *result, const char *name, Kind *kinds,
                        size_t at) {
    idx_t column = 0;
    while (column < duckdb_column_count(result) &&
           !name_equal(duckdb_column_name(result, column), name)) {
        column++;
    }
    const duckdb_type type = duckdb_column_type(result, column);
    if (type != DUCKDB_TYPE_BOOLEAN && type != DUCKDB_TYPE_VARCHAR) {
        return false;
    }
    for (idx_t i = 0; i < duckdb_result_chunk_count(*result); i++) {
        duckdb_data_chunk chunk = duckdb_result_get_chunk(*result, i);
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, column);
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++) {
            (kinds++)->values[at] = value_text(arena, vector, type, row);
        }
        duckdb_destroy_data_chunk(&chunk);
    }
    return true;
}

static void count_neighbours(Arena *arena, const Kind *kinds, size_t count, Rows *rows) {
    for (size_t first = 0, next = 1; first < count; next++) {
        if (next == count || compare_kinds(&kinds[first], &kinds[next]) != 0) {
            const char **cells = rows->cells + rows->count++ * rows->width;
            memcpy((void *)cells, (const void *)kinds[first].values, kinds->width * sizeof *cells);
            cells[kinds->width] = arena_format(arena, "%zu", next - first);
            first = next;
        }
    }
}

bool engine_duckdb_tally(Engine *engine, Arena *arena, const char *name, Names columns,
                         Rows *rows) {
    duckdb_result *result = engine_duckdb_held(engine, name);
    const size_t count = result ? duckdb_row_count(result) : 0;
    if (count == 0 || count > MOST_ROWS) {
        return false;
    }
    Kind *kinds = arena_alloc(arena, count, sizeof *kinds);
    const char **values = arena_alloc(arena, count * columns.count, sizeof *values);
    *rows = (Rows){.width = columns.count + 1};
    rows->cells = arena_alloc(arena, count * rows->width, sizeof *rows->cells);
    if (!kinds || !values || !rows->cells) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        kinds[row] = (Kind){values + row * columns.count, columns.count};
    }
    for (size_t i = 0; i < columns.count; i++) {
        if (!read_column(arena, result, columns.items[i], kinds, i)) {
            return false;
        }
    }
    qsort(kinds, count, sizeof *kinds, compare_kinds);
    count_neighbours(arena, kinds, count, rows);
    return true;
}
