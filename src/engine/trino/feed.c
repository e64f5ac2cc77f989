/* Sends the rows of a file to Trino, inside statements: each batch is one JSON text, an array of
 * rows of texts, which Trino takes apart far faster than as many VALUES. A tiny file stays such an
 * expression, and any other is stored in a work table. */
#include "engine/trino/engine.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { BATCH_ROWS = 64, TINY_BYTES = 12000, STATEMENT_BYTES = 700000, MOST_ROWS = 200000 };

__extension__ typedef __int128 Wide;

typedef struct Upload {
    Trino *trino;
    const FeedRelation *relation;
    TrinoObject *work;
    EbbError *error;
    Arena batch; /* holds `rows` */
    Text rows;   /* JSON, without its outer brackets, and ready to stand between quotes */
    bool stored;
} Upload;

static const char *type_of(Arena *arena, const FeedColumn *column) {
    if (column->kind != FEED_TYPED) {
        return column->kind == FEED_PRINT ? "varbinary" : "bigint";
    }
    return trino_type_name(arena, column->type);
}

static size_t width_of(const FeedColumn *column) {
    return column->kind == FEED_TYPED   ? feed_width(column->type)
           : column->kind == FEED_PRINT ? sizeof(Fingerprint)
                                        : sizeof(uint32_t);
}

static Wide integer_at(const void *slot, size_t width) {
    Wide value = 0;
    memcpy(&value, slot, width);
    const bool negative = width < sizeof value && value >> (8 * width - 1);
    return negative ? value - ((Wide)1 << (8 * width)) : value;
}

static void add_decimal(Text *json, Wide value, int scale) {
    char digits[48], *at = digits + sizeof digits;
    text_add(json, value < 0 ? "-" : "");
    for (int place = 0; value || place <= scale; place++, value /= 10) {
        if (scale && place == scale) {
            *--at = '.';
        }
        *--at = (char)('0' + (value < 0 ? -(value % 10) : value % 10));
    }
    text_add_bytes(json, at, (size_t)(digits + sizeof digits - at));
}

static void add_moment(Text *json, int64_t microseconds, bool with_time) {
    const int64_t fraction = (microseconds % 1000000 + 1000000) % 1000000;
    const time_t seconds = (microseconds - fraction) / 1000000;
    struct tm parts = {0};
    gmtime_r(&seconds, &parts);
    text_addf(json, "%04d-%02d-%02d", parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    if (with_time) {
        text_addf(json, " %02d:%02d:%02d.%06" PRId64, parts.tm_hour, parts.tm_min, parts.tm_sec,
                  fraction);
    }
}

static void add_text(Text *json, FeedText text) {
    for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
        if ((unsigned char)*at < ' ' || strchr("\"\\'", *at)) {
            text_addf(json, "\\u%04x", (unsigned)*at);
        } else {
            text_add_bytes(json, at, 1);
        }
    }
}

static void add_value(Text *json, const FeedColumn *column, const void *slot) {
    const TypeKind kind = column->kind == FEED_TYPED ? column->type.kind : TYPE_INTEGER;
    if (column->kind == FEED_PRINT) {
        const Fingerprint *print = slot;
        text_addf(json, "%016" PRIx64 "%016" PRIx64, print->high, print->low);
    } else if (kind == TYPE_TEXT || kind == TYPE_UNKNOWN) {
        add_text(json, *(const FeedText *)slot);
    } else if (kind == TYPE_DOUBLE) {
        text_addf(json, "%.17g", *(const double *)slot);
    } else if (kind == TYPE_DATE) {
        add_moment(json, *(const int32_t *)slot * INT64_C(86400000000), false);
    } else if (kind == TYPE_TIMESTAMP) {
        add_moment(json, *(const int64_t *)slot, true);
    } else {
        add_decimal(json, integer_at(slot, width_of(column)),
                    kind == TYPE_DECIMAL ? column->type.scale : 0);
    }
}

static void add_row(Upload *upload, const FeedBatch *batch, size_t row) {
    Text *json = &upload->rows;
    text_add(json, json->length ? ",[" : "[");
    for (size_t i = 0; i < batch->width; i++) {
        const FeedColumn *column = &upload->relation->columns[i];
        text_add(json, i ? "," : "");
        if (*batch->vectors[i].valid >> row & 1) {
            text_add(json, "\"");
            add_value(json, column,
                      (const char *)batch->vectors[i].values + row * width_of(column));
            text_add(json, "\"");
        } else {
            text_add(json, "null");
        }
    }
    text_add(json, "]");
}

static const char *query_for_rows(Upload *upload, Arena *arena) {
    Names values = {0};
    for (size_t i = 0; i < upload->relation->width; i++) {
        const bool print = upload->relation->columns[i].kind == FEED_PRINT;
        LIST_ADD(arena, &values, arena_format(arena, print ? "from_hex(r[%zu])" : "r[%zu]", i + 1));
    }
    return arena_format(
        arena, "SELECT %s FROM UNNEST(CAST(json_parse('[%s]') AS ARRAY(ARRAY(VARCHAR)))) u (r)",
        names_join(arena, values, ", "), text_string(&upload->rows));
}

static EbbStatus send_rows(Upload *upload) {
    Trino *trino = upload->trino;
    Arena *arena = &upload->batch;
    const char *query = query_for_rows(upload, arena);
    int64_t count;
    TRY(arena_check(arena, upload->error));
    if (upload->stored) {
        const char *sql = arena_format(arena, "INSERT INTO %s %s",
                                       trino_render(trino, trino_rows(trino, upload->work)),
                                       trino_cast_rows(arena, upload->work->columns, query));
        TRY(arena_check(arena, upload->error));
        TRY(trino_run(trino, sql, NULL, upload->error));
    } else {
        TRY(trino_store(trino, upload->work, query, &count, upload->error));
    }
    upload->stored = true;
    arena_free(arena);
    upload->rows = (Text){.arena = arena};
    return EBB_OK;
}

static EbbStatus add_batch(Upload *upload, const FeedBatch *batch) {
    for (size_t row = 0; row < batch->rows; row++) {
        const size_t before = upload->rows.length;
        add_row(upload, batch, row);
        if (upload->rows.length > STATEMENT_BYTES && before) {
            upload->rows.bytes[upload->rows.length = before] = '\0';
            TRY(send_rows(upload));
            add_row(upload, batch, row);
        }
        if (upload->rows.length > STATEMENT_BYTES) {
            return FAIL(upload->error,
                        "a row takes more than the %s bytes that ebb can send to Trino at once. "
                        "Load the file into a table there, and name that with TABLE['...']",
                        text_number(&upload->batch, STATEMENT_BYTES));
        }
    }
    return arena_check(&upload->batch, upload->error);
}

static EbbStatus read_parts(Upload *upload, void *cursor, size_t parts) {
    const FeedRelation *relation = upload->relation;
    Arena *arena = upload->trino->arena;
    FeedVector *vectors = arena_alloc(arena, relation->width, sizeof *vectors);
    for (size_t i = 0; vectors && i < relation->width; i++) {
        vectors[i] =
            (FeedVector){i, arena_alloc(arena, BATCH_ROWS, width_of(&relation->columns[i])),
                         ARENA_NEW(arena, uint64_t)};
    }
    if (!vectors || arena->failed) {
        return FAIL_MEMORY(upload->error);
    }
    for (size_t part = 0; part < parts; part++) {
        FeedBatch batch = {vectors, relation->width, BATCH_ROWS, 0};
        relation->seek(cursor, part);
        do {
            for (size_t i = 0; i < relation->width; i++) {
                *vectors[i].valid = UINT64_MAX;
            }
            TRY(relation->fill(cursor, &batch, upload->error));
            TRY(add_batch(upload, &batch));
        } while (batch.rows);
    }
    if (upload->stored || upload->rows.length > TINY_BYTES) {
        return send_rows(upload);
    }
    trino_replace_rows(
        upload->trino, upload->work,
        trino_cast_rows(arena, upload->work->columns, query_for_rows(upload, arena)));
    return arena_check(arena, upload->error);
}

EbbStatus trino_feed_relation(Engine *engine, const FeedRelation *relation, const char **sql,
                              EbbError *error) {
    Arena *arena = &engine->arena;
    int64_t rows;
    const size_t parts = relation->measure(relation->context, &rows);
    if (rows > MOST_ROWS) {
        return FAIL(error,
                    "a source's files have %s rows, and ebb sends at most %s to Trino. Load them "
                    "into a table there, and name that with TABLE['...'] in DEFINE SOURCE",
                    text_number(arena, rows), text_number(arena, MOST_ROWS));
    }
    Upload upload = {.trino = engine->trino,
                     .relation = relation,
                     .work = trino_work_object(engine->trino, "records", sql),
                     .error = error};
    upload.rows.arena = &upload.batch;
    void *cursor = upload.work ? relation->open(relation->context) : NULL;
    if (!cursor) {
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < relation->width; i++) {
        const FeedColumn *column = &relation->columns[i];
        LIST_ADD(arena, &upload.work->columns,
                 (TrinoColumn){trino_fold(arena, column->name), type_of(arena, column)});
    }
    const EbbStatus status = read_parts(&upload, cursor, parts);
    relation->close(cursor);
    arena_free(&upload.batch);
    return status;
}

EbbStatus trino_feed_visit(Engine *engine, const char *query, FeedTest test, void *context,
                           EbbError *error) {
    const char *sql = arena_format(
        &engine->arena,
        "SELECT from_big_endian_64(substr(print, 9)), "
        "from_big_endian_64(substr(print, 1, 8)) FROM (%s) r (print) WHERE print IS NOT NULL",
        query);
    Rows rows;
    TRY(engine_fetch(engine, &engine->arena, sql, &rows, error));
    for (size_t i = 0; i < rows.count; i++) {
        const Fingerprint print = {(uint64_t)rows_number(rows, i, 0),
                                   (uint64_t)rows_number(rows, i, 1)};
        bool answer;
        test(context, &print, 1, &answer);
    }
    return EBB_OK;
}
