/* Work tables. Making an Iceberg table takes far longer than a small query, so a tiny result is
 * fetched instead, and written into later statements as VALUES. That is not tried for one that is
 * made from a source in Trino, or from a large work table. */
#include "engine/trino/engine.h"

#include "base/text.h"
#include "engine/sql.h"

#include <inttypes.h>
#include <string.h>

/* A statement may use a work table dozens of times, and Trino takes a million characters. */
enum { MOST_INLINE_ROWS = 100, MOST_INLINE_BYTES = 12000, LARGE_ROWS = 10000 };

void trino_drop_later(Trino *trino, ObjectKind kind, const char *location) {
    LIST_ADD(trino->arena, &trino->cleanup,
             arena_format(trino->arena, "DROP %s IF EXISTS %s",
                          kind == OBJECT_VIEW ? "VIEW" : "TABLE", location));
}

TrinoObject *trino_work_object(Trino *trino, const char *label, const char **name) {
    const char *bare =
        arena_format(trino->arena, "_ebb_%s_%" PRId64, label, ++trino->engine->serial);
    TrinoObject *work = trino_object(trino, "temp", bare);
    if (work) {
        work->kind = OBJECT_TABLE;
        work->remade = true;
    }
    *name = arena_format(trino->arena, "temp.%s", bare);
    return work;
}

/* A type that Iceberg has, and that fits whatever is added to the column later. */
static const char *storable(const char *type) {
    const TypeKind kind = trino_type(type).kind;
    if (kind == TYPE_UNKNOWN || trino_has_prefix(type, "varchar")) {
        return "varchar";
    }
    return kind == TYPE_INTEGER ? "bigint" : kind == TYPE_TIMESTAMP ? "timestamp(6)" : type;
}

static const char *literal(Arena *arena, const char *value, const char *type) {
    const TypeKind kind = trino_type(type).kind;
    if (!value || kind == TYPE_INTEGER || kind == TYPE_BOOLEAN) {
        return value ? value : "NULL";
    }
    const char *text = sql_literal(arena, value);
    return strcmp(type, "varbinary") == 0 ? arena_format(arena, "from_base64(%s)", text) : text;
}

static const char *as_values(Arena *arena, Rows rows, TrinoColumns columns) {
    Text text = {.arena = arena};
    for (size_t row = 0; row < rows.count; row++) {
        text_add(&text, row ? "," : "VALUES ");
        for (size_t i = 0; i < rows.width; i++) {
            text_add(&text, i ? "," : "(");
            text_add(&text, literal(arena, rows_text(rows, row, i), columns.items[i].type));
        }
        text_add(&text, ")");
    }
    return text_string(&text);
}

void trino_replace_rows(Trino *trino, TrinoObject *table, const char *rows) {
    table->remade = true;
    table->removals.count = 0;
    table->additions.count = 0;
    if (rows) {
        LIST_ADD(trino->arena, &table->additions, (Addition){.rows = rows});
    }
}

EbbStatus trino_count(Trino *trino, const char *relation, int64_t *count, EbbError *error) {
    Rows rows;
    const char *sql = arena_format(trino->arena, "SELECT count(*) FROM %s q", relation);
    TRY(trino_fetch(trino, trino->arena, trino_render(trino, sql), &rows, NULL, error));
    *count = rows.count ? rows_number(rows, 0, 0) : 0;
    return EBB_OK;
}

EbbStatus trino_describe(Trino *trino, Arena *arena, const char *relation, TrinoColumns *columns,
                         EbbError *error) {
    Rows none;
    const char *sql = arena_format(trino->arena, "SELECT * FROM %s q LIMIT 0", relation);
    return trino_fetch(trino, arena, trino_render(trino, sql), &none, columns, error);
}

EbbStatus trino_measure(Trino *trino, const char *relation, TrinoColumns *columns, int64_t *count,
                        EbbError *error) {
    Rows rows;
    const char *sql = arena_format(trino->arena,
                                   "WITH _ebb_measured AS (SELECT * FROM %s q)\n"
                                   "SELECT q.*, n.* FROM (SELECT count(*) FROM _ebb_measured) n "
                                   "LEFT JOIN (SELECT * FROM _ebb_measured LIMIT 0) q ON TRUE",
                                   relation);
    TRY(trino_fetch(trino, trino->arena, trino_render(trino, sql), &rows, columns, error));
    columns->count -= columns->count > 0;
    *count = rows.count ? rows_number(rows, 0, columns->count) : 0;
    return EBB_OK;
}

EbbStatus trino_store(Trino *trino, TrinoObject *work, const char *query, int64_t *count,
                      EbbError *error) {
    Arena *arena = trino->arena;
    const char *name =
        arena_format(arena, "work_%s_%" PRId64, trino->token, ++trino->engine->serial);
    TrinoObject *table = trino_object(trino, TRINO_WORK, name);
    if (!table) {
        return FAIL_MEMORY(error);
    }
    const char *rows = trino_render(trino, trino_cast_rows(arena, work->columns, query));
    trino_drop_later(trino, OBJECT_TABLE, table->location);
    TRY(trino_run(trino, arena_format(arena, "CREATE TABLE %s AS %s", table->location, rows), count,
                  error));
    table->remote = *count >= LARGE_ROWS || trino_reads(trino, query).remote;
    trino_replace_rows(trino, work, *count ? trino_rows(trino, table) : NULL);
    return EBB_OK;
}

static void make_storable(Arena *arena, TrinoColumns columns) {
    EACH(column, columns) {
        *column = (TrinoColumn){trino_fold(arena, column->name), storable(column->type)};
    }
}

/* Finds the columns, and keeps the result as VALUES if it `fits`. */
static EbbStatus try_inline(Trino *trino, TrinoObject *work, const char *query, int64_t *count,
                            bool *fits, EbbError *error) {
    Arena *arena = trino->arena;
    const char *trial =
        arena_format(arena, "SELECT * FROM (%s) q LIMIT %d", query, MOST_INLINE_ROWS + 1);
    Rows rows;
    bool whole;
    TRY(trino_fetch_values(trino, trino_render(trino, trial), &rows, &work->columns, &whole,
                           error));
    make_storable(arena, work->columns);
    const char *values = as_values(arena, rows, work->columns);
    *fits = whole && rows.count <= MOST_INLINE_ROWS && strlen(values) <= MOST_INLINE_BYTES;
    if (*fits) {
        *count = (int64_t)rows.count;
        trino_replace_rows(trino, work,
                           *count ? trino_cast_rows(arena, work->columns, values) : NULL);
    }
    return EBB_OK;
}

EbbStatus trino_keep(Trino *trino, TrinoObject *work, const char *query, int64_t *count,
                     EbbError *error) {
    Arena *arena = trino->arena;
    const TrinoReads reads = trino_reads(trino, query);
    const char *relation = arena_format(arena, "(%s)", query);
    bool fits = false;
    TRY(reads.remote ? EBB_OK : try_inline(trino, work, query, count, &fits, error));
    if (fits) {
        return EBB_OK;
    }
    if (trino->lock && !reads.cheap) {
        TRY(reads.remote ? trino_describe(trino, arena, relation, &work->columns, error) : EBB_OK);
        make_storable(arena, work->columns);
        return trino_store(trino, work, query, count, error);
    }
    /* It stays a query. A reader may have no right to make tables, and a writer would drop them. */
    TRY(trino_measure(trino, relation, &work->columns, count, error));
    make_storable(arena, work->columns);
    trino_replace_rows(trino, work, *count ? trino_cast_rows(arena, work->columns, query) : NULL);
    return EBB_OK;
}
