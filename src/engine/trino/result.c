/* Runs one statement and reads its pages. Values become the text that DuckDB gives for them, so
 * that what ebb prints does not depend on the engine. */
#include "engine/trino/engine.h"

#include "base/clock.h"
#include "engine/dialect.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct TrinoStream {
    Stream stream;
    TrinoQuery query;
    TrinoColumns columns;
    Arena page; /* holds the latest cells */
    bool fresh; /* the query's rows have not been handed out yet */
} TrinoStream;

Type trino_type(const char *type) {
    static const struct {
        const char *prefix;
        TypeKind kind;
    } kinds[] = {
        {"unknown", TYPE_UNKNOWN},  {"boolean", TYPE_BOOLEAN},    {"tinyint", TYPE_INTEGER},
        {"smallint", TYPE_INTEGER}, {"integer", TYPE_INTEGER},    {"bigint", TYPE_INTEGER},
        {"real", TYPE_DOUBLE},      {"double", TYPE_DOUBLE},      {"date", TYPE_DATE},
        {"decimal(", TYPE_DECIMAL}, {"timestamp", TYPE_TIMESTAMP}};
    Type found = {.kind = TYPE_TEXT};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        found.kind = trino_has_prefix(type, kinds[i].prefix) ? kinds[i].kind : found.kind;
    }
    if (found.kind == TYPE_DECIMAL) {
        char *comma;
        found.size = (int)strtol(strchr(type, '(') + 1, &comma, 10);
        found.scale = *comma ? (int)strtol(comma + 1, NULL, 10) : 0;
    }
    return found;
}

const char *trino_type_name(Arena *arena, Type type) {
    return type.kind == TYPE_TIMESTAMP ? "timestamp(6)" : dialect_type(arena, type);
}

/* The fewest digits that give the same double back. */
static const char *double_text(Arena *arena, double value) {
    char text[40];
    int decimals = 0;
    while (snprintf(text, sizeof text, "%.*e", decimals, value) > 0 &&
           strtod(text, NULL) != value && decimals < 16) {
        decimals++;
    }
    const int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent >= 16) {
        return arena_string(arena, text);
    }
    return arena_format(arena, "%.*f", decimals > exponent ? decimals - exponent : 1, value);
}

static Cell cell_of(const char *text) {
    return (Cell){text, strlen(text)};
}

/* Text may point into `value`. */
static Cell read_cell(Arena *arena, const json_t *value, const char *type) {
    if (json_is_null(value)) {
        return (Cell){0};
    }
    if (json_is_real(value)) {
        return cell_of(double_text(arena, json_real_value(value)));
    }
    if (!json_is_string(value)) {
        char *dumped = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
        arena->failed |= !dumped;
        const Cell cell = cell_of(dumped ? arena_string(arena, dumped) : "");
        free(dumped);
        return cell;
    }
    Cell cell = {json_string_value(value), json_string_length(value)};
    if (trino_has_prefix(type, "timestamp") && !strstr(type, "zone") && strchr(cell.bytes, '.')) {
        while (cell.bytes[cell.length - 1] == '0') {
            cell.length--;
        }
        cell.length -= cell.bytes[cell.length - 1] == '.';
    }
    return cell;
}

static TrinoColumns read_columns(Arena *arena, const TrinoQuery *query) {
    TrinoColumns columns = {0};
    for (size_t i = 0; i < json_array_size(query->columns); i++) {
        const json_t *column = json_array_get(query->columns, i);
        LIST_ADD(
            arena, &columns,
            (TrinoColumn){arena_string(arena, json_string_value(json_object_get(column, "name"))),
                          arena_string(arena, json_string_value(json_object_get(column, "type")))});
    }
    return columns;
}

/* The latest page's values, row after row. NULL if memory is short. */
static Cell *read_page(Arena *arena, const TrinoQuery *query, TrinoColumns columns) {
    const size_t count = json_array_size(query->rows) * columns.count;
    Cell *cells = arena_alloc(arena, count, sizeof *cells);
    for (size_t i = 0; cells && i < count; i++) {
        const json_t *row = json_array_get(query->rows, i / columns.count);
        const size_t column = i % columns.count;
        cells[i] = read_cell(arena, json_array_get(row, column), columns.items[column].type);
    }
    return arena->failed ? NULL : cells;
}

typedef struct Harvest {
    Arena *arena; /* NULL if no rows are wanted */
    Names cells;
    TrinoColumns columns;
    int64_t written;
    bool has_nul;
} Harvest;

static EbbStatus gather(TrinoQuery *query, Harvest *harvest, EbbError *error) {
    Arena *arena = harvest->arena;
    do {
        TRY(trino_query_next(query, error));
        if (arena) {
            harvest->columns = read_columns(arena, query);
            const Cell *cells = read_page(arena, query, harvest->columns);
            const size_t count = json_array_size(query->rows) * harvest->columns.count;
            for (size_t i = 0; cells && i < count; i++) {
                LIST_ADD(arena, &harvest->cells,
                         cells[i].bytes ? arena_copy(arena, cells[i].bytes, cells[i].length)
                                        : NULL);
                harvest->has_nul |= cells[i].bytes && memchr(cells[i].bytes, 0, cells[i].length);
            }
            TRY(arena_check(arena, error));
        }
    } while (query->rows);
    harvest->written = query->written;
    return EBB_OK;
}

static EbbStatus perform(Trino *trino, const char *schema, const char *sql, Harvest *harvest,
                         EbbError *error) {
    TrinoStatement statement = {
        .sql = sql, .schema = trino_schema(trino, schema), .lasting = trino->unstoppable};
    /* Counting distinct values would take a write longer than all the rest. */
    if (trino_has_prefix(sql, "CREATE TABLE") || trino_has_prefix(sql, "INSERT")) {
        statement.setting = arena_format(
            trino->arena, "%s.collect_extended_statistics_on_write=false", trino->address.catalog);
    }
    TRY(arena_check(trino->arena, error));
    TRY(trino_renew(trino, error));
    const double start = clock_seconds();
    TrinoQuery query;
    EbbStatus status = trino_query_start(trino->client, statement, &query, error);
    if (status == EBB_OK) {
        status = gather(&query, harvest, error);
    }
    trino_query_end(&query);
    engine_trace(trino->engine, sql, start);
    return status;
}

EbbStatus trino_run(Trino *trino, const char *sql, int64_t *written, EbbError *error) {
    Harvest harvest = {0};
    TRY(perform(trino, "main", sql, &harvest, error));
    if (written) {
        *written = harvest.written;
    }
    return EBB_OK;
}

EbbStatus trino_run_in(Trino *trino, const char *schema, const char *sql, EbbError *error) {
    return perform(trino, schema, sql, &(Harvest){0}, error);
}

static Rows rows_of(const Harvest *harvest) {
    const size_t width = harvest->columns.count;
    return (Rows){width ? harvest->cells.count / width : 0, width, harvest->cells.items};
}

EbbStatus trino_fetch(Trino *trino, Arena *arena, const char *sql, Rows *rows,
                      TrinoColumns *columns, EbbError *error) {
    Harvest harvest = {.arena = arena};
    TRY(perform(trino, "main", sql, &harvest, error));
    *rows = rows_of(&harvest);
    if (columns) {
        *columns = harvest.columns;
    }
    return EBB_OK;
}

EbbStatus trino_fetch_values(Trino *trino, const char *sql, Rows *rows, TrinoColumns *columns,
                             bool *whole, EbbError *error) {
    Harvest harvest = {.arena = trino->arena};
    TRY(perform(trino, "main", sql, &harvest, error));
    *rows = rows_of(&harvest);
    *columns = harvest.columns;
    *whole = !harvest.has_nul;
    return EBB_OK;
}

static EbbStatus next_cells(Stream *stream, const Cell **cells, size_t *count, EbbError *error) {
    TrinoStream *it = (TrinoStream *)stream;
    if (!it->fresh) {
        TRY(trino_query_next(&it->query, error));
    }
    it->fresh = false;
    arena_free(&it->page);
    *cells = read_page(&it->page, &it->query, it->columns);
    *count = json_array_size(it->query.rows);
    return arena_check(&it->page, error);
}

static void close_stream(Stream *stream) {
    TrinoStream *it = (TrinoStream *)stream;
    trino_query_end(&it->query);
    arena_free(&it->page);
}

/* Trino takes one statement at a time, and none that starts like a query can write. */
static EbbStatus check_select(Phrase *query, EbbError *error) {
    Phrase rest = *query;
    *query = phrase_take_until(&rest, ";");
    const Phrase first = phrase_peek(*query);
    const bool reads = phrase_is(first, "SELECT") || phrase_is(first, "WITH") ||
                       phrase_is(first, "VALUES") || phrase_is(first, "TABLE") ||
                       phrase_is(first, "(");
    return reads && phrase_is_empty(rest)
               ? EBB_OK
               : FAIL(error, "a query is read-only, and must be exactly one SELECT");
}

EbbStatus trino_stream_open(Engine *engine, Arena *arena, const char *query, Stream **stream,
                            EbbError *error) {
    Trino *trino = engine->trino;
    TrinoStream *it = ARENA_NEW(arena, TrinoStream);
    if (!it) {
        return FAIL_MEMORY(error);
    }
    *it = (TrinoStream){.stream = {.next = next_cells, .close = close_stream}, .fresh = true};
    *stream = &it->stream;
    Phrase select = phrase_of(query);
    TRY(check_select(&select, error));
    if (trino->confined) {
        query = trino_locate(trino, phrase_text(arena, select), true);
    } else {
        TRY(trino_expand(trino, select, &query, error));
        query = trino_render(trino, query);
    }
    const TrinoStatement statement = {.sql = query, .schema = trino_schema(trino, "main")};
    TRY(arena_check(trino->arena, error));
    TRY(trino_query_start(trino->client, statement, &it->query, error));
    TRY(trino_query_next(&it->query, error));
    it->columns = read_columns(arena, &it->query);
    EACH(column, it->columns) {
        LIST_ADD(arena, &it->stream.columns,
                 (Column){.name = column->name, .type = trino_type(column->type)});
    }
    return arena_check(arena, error);
}
