/* Tallies a held result where it lies. Each value gets a byte, by the order in which its column
 * first shows it, and a row's bytes together name its kind. */
#include "engine/duckdb/engine.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Beyond these, a statement does better. */
enum { MOST_ROWS = 1 << 20, MOST_COLUMNS = sizeof(uint64_t), MOST_VALUES = 32, MOST_KINDS = 64 };

typedef struct Palette {
    idx_t column;
    bool text;
    size_t count; /* the first is NULL; booleans have two more */
    const char *values[MOST_VALUES];
    size_t lengths[MOST_VALUES];
} Palette;

typedef struct Kind {
    uint64_t code;
    int64_t count;
    const char *values[MOST_COLUMNS];
} Kind;

typedef struct Tally {
    Arena *arena;
    size_t width, kind_count;
    Palette palettes[MOST_COLUMNS];
    Kind kinds[MOST_KINDS];
} Tally;

static bool open_palette(duckdb_result *result, const char *name, Palette *palette) {
    idx_t column = 0;
    while (column < duckdb_column_count(result) &&
           !name_equal(duckdb_column_name(result, column), name)) {
        column++;
    }
    const duckdb_type type = duckdb_column_type(result, column);
    *palette = (Palette){.column = column,
                         .text = type == DUCKDB_TYPE_VARCHAR,
                         .count = 1,
                         .values = {NULL, "false", "true"}};
    return palette->text || type == DUCKDB_TYPE_BOOLEAN;
}

/* 0 if the palette is full. */
static size_t code_of_text(Arena *arena, Palette *palette, const duckdb_string_t *string) {
    const size_t length = string->value.inlined.length;
    const char *bytes = length <= sizeof string->value.inlined.inlined
                            ? string->value.inlined.inlined
                            : string->value.pointer.ptr;
    for (size_t code = 1; code < palette->count; code++) {
        if (palette->lengths[code] == length && memcmp(palette->values[code], bytes, length) == 0) {
            return code;
        }
    }
    if (palette->count == MOST_VALUES) {
        return 0;
    }
    palette->lengths[palette->count] = length;
    palette->values[palette->count] = arena_copy(arena, bytes, length);
    return arena->failed ? 0 : palette->count++;
}

static bool add_column(Tally *tally, size_t at, duckdb_data_chunk chunk, uint64_t *codes) {
    Palette *palette = &tally->palettes[at];
    duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, palette->column);
    const void *values = duckdb_vector_get_data(vector);
    const uint64_t *valid = duckdb_vector_get_validity(vector);
    const size_t rows = duckdb_data_chunk_get_size(chunk);
    for (size_t row = 0; row < rows; row++) {
        if (!engine_duckdb_is_valid(valid, row)) {
            continue;
        }
        const uint64_t code = palette->text ? code_of_text(tally->arena, palette,
                                                           (const duckdb_string_t *)values + row)
                                            : 1U + ((const bool *)values)[row];
        if (code == 0) {
            return false;
        }
        codes[row] |= code << 8 * at;
    }
    return true;
}

static bool count_kind(Tally *tally, uint64_t code) {
    size_t at = 0;
    while (at < tally->kind_count && tally->kinds[at].code != code) {
        at++;
    }
    if (at == MOST_KINDS) {
        return false;
    }
    tally->kind_count += at == tally->kind_count;
    tally->kinds[at].code = code;
    tally->kinds[at].count++;
    return true;
}

static bool add_chunk(Tally *tally, duckdb_data_chunk chunk, uint64_t *codes) {
    const size_t rows = duckdb_data_chunk_get_size(chunk);
    bool fits = true;
    memset(codes, 0, rows * sizeof *codes);
    for (size_t i = 0; fits && i < tally->width; i++) {
        fits = add_column(tally, i, chunk, codes);
    }
    for (size_t row = 0; fits && row < rows; row++) {
        fits = count_kind(tally, codes[row]);
    }
    return fits;
}

static int compare_kinds(const void *left, const void *right) {
    const Kind *a = left, *b = right;
    int order = 0;
    for (size_t i = 0; order == 0 && i < MOST_COLUMNS; i++) {
        order = a->values[i] && b->values[i] ? strcmp(a->values[i], b->values[i])
                                             : !a->values[i] - !b->values[i];
    }
    return order;
}

static Rows list_kinds(Tally *tally) {
    Rows rows = {.count = tally->kind_count, .width = tally->width + 1};
    for (Kind *kind = tally->kinds; kind < tally->kinds + rows.count; kind++) {
        for (size_t i = 0; i < tally->width; i++) {
            kind->values[i] = tally->palettes[i].values[kind->code >> 8 * i & 0xFF];
        }
    }
    qsort(tally->kinds, rows.count, sizeof *tally->kinds, compare_kinds);
    rows.cells = arena_alloc(tally->arena, rows.count * rows.width, sizeof *rows.cells);
    for (size_t row = 0; rows.cells && row < rows.count; row++) {
        const char **cells = rows.cells + row * rows.width;
        memcpy((void *)cells, (const void *)tally->kinds[row].values, tally->width * sizeof *cells);
        cells[tally->width] = arena_format(tally->arena, "%" PRId64, tally->kinds[row].count);
    }
    return rows;
}

bool engine_duckdb_tally(Engine *engine, Arena *arena, const char *name, Names columns,
                         Rows *rows) {
    duckdb_result *result = engine_duckdb_held(engine, name);
    if (!result || duckdb_row_count(result) > MOST_ROWS || columns.count > MOST_COLUMNS) {
        return false;
    }
    Tally tally = {.arena = arena, .width = columns.count};
    uint64_t *codes = malloc(duckdb_vector_size() * sizeof *codes);
    bool fits = codes != NULL;
    for (size_t i = 0; fits && i < columns.count; i++) {
        fits = open_palette(result, columns.items[i], &tally.palettes[i]);
    }
    for (idx_t i = 0; fits && i < duckdb_result_chunk_count(*result); i++) {
        duckdb_data_chunk chunk = duckdb_result_get_chunk(*result, i);
        fits = add_chunk(&tally, chunk, codes);
        duckdb_destroy_data_chunk(&chunk);
    }
    free(codes);
    if (fits) {
        *rows = list_kinds(&tally);
    }
    return fits;
}
