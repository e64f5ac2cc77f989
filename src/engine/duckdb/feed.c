/* A relation becomes a parallel table function whose producer writes straight into DuckDB's
 * vectors; only text needs a second look, to give it DuckDB's layout and lifetime. A test becomes a
 * volatile scalar function. */
#include "engine/feed.h"

#include "engine/duckdb/engine.h"

#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(FeedText) == sizeof(duckdb_string_t), "text is converted in place");
_Static_assert(sizeof(Fingerprint) == sizeof(duckdb_uhugeint), "fingerprints are not converted");

enum { INLINE_LENGTH = sizeof(((duckdb_string_t *)NULL)->value.inlined.inlined) };

typedef struct Relation {
    FeedRelation feed;
    size_t threads;
} Relation;

/* One pass over a relation. */
typedef struct Scan {
    size_t parts;
    atomic_size_t next;
} Scan;

/* One thread's share of a scan. */
typedef struct Lane {
    void *cursor;
    void (*close)(void *cursor);
    bool in_part;
    char *heap; /* where a vector's long strings are gathered */
    size_t heap_size;
    uint64_t *valid; /* for all its vectors */
    size_t width;
    FeedVector vectors[];
} Lane;

size_t feed_width(Type type) {
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return 1;
    case TYPE_DATE:
        return 4;
    case TYPE_DECIMAL:
        return type.size <= 4 ? 2 : type.size <= 9 ? 4 : type.size <= 18 ? 8 : 16;
    case TYPE_TEXT:
    case TYPE_UNKNOWN:
        return sizeof(FeedText);
    default:
        return 8;
    }
}

static bool is_text(const FeedColumn *column) {
    return column->kind == FEED_TYPED &&
           (column->type.kind == TYPE_TEXT || column->type.kind == TYPE_UNKNOWN);
}

static duckdb_logical_type logical_type(const FeedColumn *column) {
    static const duckdb_type by_kind[] = {[FEED_PRINT] = DUCKDB_TYPE_UHUGEINT,
                                          [FEED_DIGEST] = DUCKDB_TYPE_UINTEGER,
                                          [FEED_POSITION] = DUCKDB_TYPE_INTEGER};
    static const duckdb_type by_type[] = {
        [TYPE_UNKNOWN] = DUCKDB_TYPE_VARCHAR,     [TYPE_TEXT] = DUCKDB_TYPE_VARCHAR,
        [TYPE_BOOLEAN] = DUCKDB_TYPE_BOOLEAN,     [TYPE_INTEGER] = DUCKDB_TYPE_BIGINT,
        [TYPE_DOUBLE] = DUCKDB_TYPE_DOUBLE,       [TYPE_DATE] = DUCKDB_TYPE_DATE,
        [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP, [TYPE_NUMBER] = DUCKDB_TYPE_BIGINT};
    if (column->kind != FEED_TYPED) {
        return duckdb_create_logical_type(by_kind[column->kind]);
    }
    if (column->type.kind == TYPE_DECIMAL) {
        return duckdb_create_decimal_type((uint8_t)column->type.size, (uint8_t)column->type.scale);
    }
    return duckdb_create_logical_type(by_type[column->type.kind]);
}

static void bind_relation(duckdb_bind_info info) {
    const FeedRelation *feed = &((const Relation *)duckdb_bind_get_extra_info(info))->feed;
    for (size_t i = 0; i < feed->width; i++) {
        duckdb_logical_type type = logical_type(&feed->columns[i]);
        duckdb_bind_add_result_column(info, feed->columns[i].name, type);
        duckdb_destroy_logical_type(&type);
    }
    int64_t rows = 0;
    size_t *parts = malloc(sizeof *parts);
    if (!parts) {
        duckdb_bind_set_error(info, "out of memory");
        return;
    }
    *parts = feed->measure(feed->context, &rows);
    duckdb_bind_set_bind_data(info, parts, free);
    duckdb_bind_set_cardinality(info, (idx_t)rows, true);
}

static void start_scan(duckdb_init_info info) {
    const Relation *relation = duckdb_init_get_extra_info(info);
    Scan *scan = calloc(1, sizeof *scan);
    if (!scan) {
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    scan->parts = *(const size_t *)duckdb_init_get_bind_data(info);
    duckdb_init_set_max_threads(info, scan->parts > 1 ? relation->threads : 1);
    duckdb_init_set_init_data(info, scan, free);
}

static void close_lane(void *data) {
    Lane *lane = data;
    lane->close(lane->cursor);
    free(lane->heap);
    free(lane->valid);
    free(lane);
}

static size_t valid_bytes(void) {
    return duckdb_vector_size() / CHAR_BIT;
}

static void open_lane(duckdb_init_info info) {
    const FeedRelation *feed = &((const Relation *)duckdb_init_get_extra_info(info))->feed;
    const size_t width = duckdb_init_get_column_count(info);
    Lane *lane = calloc(1, sizeof *lane + width * sizeof *lane->vectors);
    uint64_t *valid = calloc(width + 1, valid_bytes());
    void *cursor = lane && valid ? feed->open(feed->context) : NULL;
    if (!cursor) {
        free(valid);
        free(lane);
        duckdb_init_set_error(info, "out of memory");
        return;
    }
    *lane = (Lane){.cursor = cursor, .close = feed->close, .valid = valid, .width = width};
    for (size_t i = 0; i < width; i++) {
        lane->vectors[i].column = duckdb_init_get_column_index(info, i);
        lane->vectors[i].valid = valid + i * valid_bytes() / sizeof *valid;
    }
    duckdb_init_set_init_data(info, lane, close_lane);
}

/* Empties NULLs, and copies long strings end to end. Their total length, or -1. */
static ptrdiff_t gather_text(Lane *lane, const FeedVector *vector, size_t rows) {
    FeedText *texts = vector->values;
    size_t used = 0;
    for (size_t row = 0; row < rows; row++) {
        if (!engine_duckdb_is_valid(vector->valid, row)) {
            texts[row] = (FeedText){"", 0};
        }
        const FeedText text = texts[row];
        if (text.length <= INLINE_LENGTH) {
            continue;
        }
        if (used + text.length > lane->heap_size) {
            char *larger = realloc(lane->heap, (used + text.length) * 2);
            if (!larger) {
                return -1;
            }
            lane->heap = larger;
            lane->heap_size = (used + text.length) * 2;
        }
        memcpy(lane->heap + used, text.bytes, text.length);
        used += text.length;
    }
    return (ptrdiff_t)used;
}

/* One call hands the vector all its long strings as one, which it then owns. Each row points into
 * that, as a row of DuckDB's own making points into the vector's heap. */
static bool adopt_text(Lane *lane, const FeedVector *vector, duckdb_vector target, size_t rows) {
    const ptrdiff_t total = gather_text(lane, vector, rows);
    if (total < 0) {
        return false;
    }
    char *slots = vector->values;
    duckdb_string_t string = {0};
    FeedText text;
    if (total > 0) {
        memcpy(&text, slots, sizeof text);
        duckdb_vector_assign_string_element_len(target, 0, lane->heap, (idx_t)total);
        memcpy(&string, slots, sizeof string);
        memcpy(slots, &text, sizeof text);
        if (string.value.pointer.length != (uint32_t)total) {
            return false;
        }
    }
    char *owned = string.value.pointer.ptr;
    for (size_t row = 0; row < rows; row++) {
        memcpy(&text, slots + row * sizeof text, sizeof text);
        duckdb_string_t *slot = memset(slots + row * sizeof text, 0, sizeof text);
        slot->value.inlined.length = (uint32_t)text.length;
        if (text.length <= INLINE_LENGTH) {
            memcpy(slot->value.inlined.inlined, text.bytes, text.length);
        } else {
            memcpy(slot->value.pointer.prefix, text.bytes, sizeof slot->value.pointer.prefix);
            slot->value.pointer.ptr = owned;
            owned += text.length;
        }
    }
    return true;
}

/* DuckDB handles a vector sooner if it has no mask at all. */
static void adopt_nulls(const FeedVector *vector, duckdb_vector target) {
    const size_t bytes = valid_bytes();
    uint64_t all = UINT64_MAX;
    for (size_t i = 0; i < bytes / sizeof all; i++) {
        all &= vector->valid[i];
    }
    if (all != UINT64_MAX) {
        duckdb_vector_ensure_validity_writable(target);
        memcpy(duckdb_vector_get_validity(target), vector->valid, bytes);
    }
}

static EbbStatus fill_batch(const FeedRelation *feed, Scan *scan, Lane *lane, FeedBatch *batch,
                            EbbError *error) {
    while (batch->rows == 0) {
        if (!lane->in_part) {
            const size_t part = atomic_fetch_add(&scan->next, 1);
            if (part >= scan->parts) {
                break;
            }
            feed->seek(lane->cursor, part);
        }
        TRY(feed->fill(lane->cursor, batch, error));
        lane->in_part = batch->rows > 0;
    }
    return EBB_OK;
}

static void produce(duckdb_function_info info, duckdb_data_chunk chunk) {
    const FeedRelation *feed = &((const Relation *)duckdb_function_get_extra_info(info))->feed;
    Lane *lane = duckdb_function_get_local_init_data(info);
    for (size_t i = 0; i < lane->width; i++) {
        lane->vectors[i].values = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, i));
    }
    memset(lane->valid, 0xFF, lane->width * valid_bytes());
    FeedBatch batch = {
        .vectors = lane->vectors, .width = lane->width, .capacity = duckdb_vector_size()};
    EbbError error;
    if (fill_batch(feed, duckdb_function_get_init_data(info), lane, &batch, &error) != EBB_OK) {
        duckdb_function_set_error(info, error.message);
        return;
    }
    for (size_t i = 0; i < lane->width; i++) {
        const FeedVector *vector = &lane->vectors[i];
        duckdb_vector target = duckdb_data_chunk_get_vector(chunk, i);
        adopt_nulls(vector, target);
        if (is_text(&feed->columns[vector->column]) &&
            !adopt_text(lane, vector, target, batch.rows)) {
            duckdb_function_set_error(info, "out of memory");
            return;
        }
    }
    duckdb_data_chunk_set_size(chunk, batch.rows);
}

static const char *unique_name(Engine *engine, const char *prefix) {
    return arena_format(&engine->arena, "%s%" PRId64, prefix, ++engine->serial);
}

EbbStatus engine_duckdb_feed(Engine *engine, const FeedRelation *relation, const char **sql,
                             EbbError *error) {
    Relation *kept = ARENA_NEW(&engine->arena, Relation);
    const char *name = unique_name(engine, "_ebb_rows_");
    *sql = arena_format(&engine->arena, "%s()", name);
    TRY(arena_check(&engine->arena, error));
    *kept = (Relation){.feed = *relation, .threads = (size_t)engine->options->threads};
    engine_duckdb_expect_rows(engine, relation);

    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, name);
    duckdb_table_function_set_extra_info(function, kept, NULL);
    duckdb_table_function_set_bind(function, bind_relation);
    duckdb_table_function_set_init(function, start_scan);
    duckdb_table_function_set_local_init(function, open_lane);
    duckdb_table_function_set_function(function, produce);
    duckdb_table_function_supports_projection_pushdown(function, true);
    const duckdb_state state = duckdb_register_table_function(engine->connection, function);
    duckdb_destroy_table_function(&function);
    return state == DuckDBSuccess ? EBB_OK : FAIL(error, "DuckDB refused the function %s", name);
}

typedef struct Test {
    FeedTest run;
    void *context;
} Test;

/* The test sees each run of rows that are not NULL. */
static void apply_test(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const Test *test = duckdb_scalar_function_get_extra_info(info);
    const size_t rows = duckdb_data_chunk_get_size(input);
    duckdb_vector vector = duckdb_data_chunk_get_vector(input, 0);
    const Fingerprint *prints = duckdb_vector_get_data(vector);
    const uint64_t *valid = duckdb_vector_get_validity(vector);
    bool *answers = memset(duckdb_vector_get_data(output), 0, rows * sizeof(bool));
    for (size_t from = 0; from < rows;) {
        size_t to = valid ? from : rows;
        while (to < rows && engine_duckdb_is_valid(valid, to)) {
            to++;
        }
        test->run(test->context, prints + from, to - from, answers + from);
        from = to + 1;
    }
}

EbbStatus feed_test(Engine *engine, FeedTest test, void *context, const char **sql,
                    EbbError *error) {
    Test *kept = ARENA_NEW(&engine->arena, Test);
    *sql = unique_name(engine, FEED_TEST_PREFIX);
    TRY(arena_check(&engine->arena, error));
    *kept = (Test){.run = test, .context = context};
    const Scalar scalar = {.name = *sql,
                           .takes = DUCKDB_TYPE_UHUGEINT,
                           .gives = DUCKDB_TYPE_BOOLEAN,
                           .apply = apply_test,
                           .context = kept};
    return engine_duckdb_offer_scalar(engine, &scalar, error);
}

/* Not in a WHERE clause, which the engine may apply before the query's own joins and filters. */
EbbStatus engine_duckdb_visit(Engine *engine, const char *query, FeedTest test, void *context,
                              EbbError *error) {
    const char *function = NULL;
    TRY(feed_test(engine, test, context, &function, error));
    const char *sql = arena_format(
        &engine->arena, "SELECT sum(CASE WHEN %s(r.print) THEN 1 END) FROM (%s) AS r (print)",
        function, query);
    TRY(arena_check(&engine->arena, error));
    return engine_execute(engine, sql, NULL, error);
}
