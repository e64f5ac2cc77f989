/* A run reads a source several times, and must see the same rows each time. So an Iceberg table is
 * read at one snapshot, and anything else is first copied into a work table. */
#include "engine/foreign.h"

#include "base/text.h"
#include "engine/dialect.h"
#include "engine/sql.h"
#include "engine/trino/engine.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

/* A function of Trino's takes at most 127 arguments. */
enum { NAME_PARTS = 3, ARGUMENTS_AT_ONCE = 100 };

/* A BIGINT holds any number with this many. */
enum { BIGINT_DIGITS = 18 };

/* The name as SQL, with `suffix` after its last part. NULL unless it has three. */
static const char *locate(Arena *arena, const char *name, const char *suffix) {
    Names parts = {0};
    const char *at = name;
    do {
        const bool quoted = *at == '"';
        const Phrase part =
            quoted ? phrase_peek(phrase_of(at)) : (Phrase){at, at + strcspn(at, ".")};
        const char *text = quoted ? phrase_name(arena, part) : phrase_text(arena, part);
        at = part.end;
        if (!text || !*text || (quoted && at[-1] != '"') || (*at && *at != '.')) {
            return NULL;
        }
        const char *ending = parts.count + 1 == NAME_PARTS ? suffix : "";
        LIST_ADD(arena, &parts, sql_name(arena, arena_format(arena, "%s%s", text, ending)));
    } while (*at++);
    return parts.count == NAME_PARTS ? names_join(arena, parts, ".") : NULL;
}

/* NULL for whatever is not an Iceberg table. */
static const char *current_snapshot(Trino *trino, const char *name) {
    Arena *arena = trino->arena;
    const char *sql = arena_format(arena, "SELECT snapshot_id FROM %s WHERE name = 'main'",
                                   locate(arena, name, "$refs"));
    Rows rows;
    EbbError ignored;
    return trino_fetch(trino, arena, sql, &rows, NULL, &ignored) == EBB_OK && rows.count
               ? arena_format(arena, "%" PRId64, rows_number(rows, 0, 0))
               : NULL;
}

static bool is_plain_text(const char *type) {
    return trino_has_prefix(type, "varchar") || strcmp(type, "uuid") == 0 ||
           trino_has_prefix(type, "time(") || strcmp(type, "ipaddress") == 0;
}

/* The column in the nearest of ebb's types, or NULL if there is none. */
static const char *value_of(Arena *arena, const TrinoColumn *column) {
    const char *name = sql_name(arena, column->name);
    if (strstr(column->type, "with time zone") && trino_type(column->type).kind != TYPE_TEXT) {
        return arena_format(arena, "%s AT TIME ZONE 'UTC'", name);
    }
    if (strcmp(column->type, "real") == 0) { /* 0.1 rather than 0.10000000149 */
        return arena_format(arena, "CAST(%s AS VARCHAR)", name);
    }
    if (trino_has_prefix(column->type, "char(")) {
        return arena_format(arena, "rtrim(CAST(%s AS VARCHAR), ' ')", name);
    }
    if (strcmp(column->type, "json") == 0) {
        return arena_format(arena, "json_format(%s)", name);
    }
    return trino_type(column->type).kind != TYPE_TEXT || is_plain_text(column->type) ? name : NULL;
}

static EbbStatus choose_types(Trino *trino, Arena *arena, const char *name, TrinoObject *work,
                              Foreign *foreign, Names *values, EbbError *error) {
    EACH(column, work->columns) {
        const char *value = value_of(trino->arena, column);
        if (!value) {
            return FAIL(error,
                        "%s has the column %s, of the type %s, which ebb cannot keep. Name a view "
                        "that leaves it out or casts it to text",
                        name, column->name, column->type);
        }
        const Type type = trino_type(column->type);
        LIST_ADD(trino->arena, values, value);
        LIST_ADD(arena, &foreign->columns,
                 (Column){.name = arena_string(arena, column->name), .type = type});
        column->type = trino_type_name(trino->arena, type);
    }
    return arena_check(arena, error);
}

EbbStatus foreign_open(Engine *engine, Arena *arena, const char *name, bool glance,
                       Foreign *foreign, EbbError *error) {
    Trino *trino = engine->trino;
    const char *location = locate(trino->arena, name, ""), *unused;
    if (!location) {
        return FAIL(error, "'%s' is not a table's full name, such as 'catalog.schema.table'", name);
    }
    *foreign = (Foreign){0};
    TrinoObject *table = trino_work_object(trino, "foreign", &unused);
    TrinoObject *work = trino_work_object(trino, "records", &foreign->rows);
    if (!table || !work) {
        return FAIL_MEMORY(error);
    }
    table->location = location;
    table->snapshot = glance ? NULL : current_snapshot(trino, name);
    table->remade = false;
    table->remote = true;
    const char *rows = trino_rows(trino, table);
    const EbbStatus status =
        table->snapshot ? trino_measure(trino, rows, &work->columns, &foreign->count, error)
                        : trino_describe(trino, trino->arena, rows, &work->columns, error);
    if (status != EBB_OK) {
        return FAIL(error, "cannot read %s: %s", name, error->message);
    }
    Names values = {0};
    TRY(choose_types(trino, arena, name, work, foreign, &values, error));
    const char *query = arena_format(trino->arena, "SELECT %s FROM %s",
                                     names_join(trino->arena, values, ", "), rows);
    foreign->version = table->snapshot ? arena_string(arena, table->snapshot) : NULL;
    if (glance || table->snapshot) {
        trino_replace_rows(trino, work, trino_cast_rows(trino->arena, work->columns, query));
        return arena_check(trino->arena, error);
    }
    return trino_store(trino, work, query, &foreign->count, error);
}

/* Joins the parts as the arguments of `function`, in nested calls if they are many. */
static const char *reduce(Arena *arena, Names parts, const char *function, const char *separator) {
    while (parts.count > 1) {
        Names fewer = {0};
        for (size_t i = 0; i < parts.count; i += ARGUMENTS_AT_ONCE) {
            const size_t left = parts.count - i;
            const Names some = {parts.items + i,
                                left < ARGUMENTS_AT_ONCE ? left : ARGUMENTS_AT_ONCE, 0};
            LIST_ADD(arena, &fewer,
                     arena_format(arena, "%s(%s)", some.count > 1 ? function : "",
                                  names_join(arena, some, separator)));
        }
        parts = fewer;
    }
    return parts.count ? parts.items[0] : "NULL";
}

/* Equal values give equal bytes, of a fixed length or else of UTF-8. */
static const char *bytes_of(Arena *arena, const Column *column) {
    const char *value = arena_format(arena, "t.%s", sql_name(arena, column->name));
    switch (column->type.kind) {
    case TYPE_INTEGER:
        return arena_format(arena, "to_big_endian_64(%s)", value);
    case TYPE_DOUBLE:
        return arena_format(arena, "to_ieee754_64(%s + 0e0)", value);
    case TYPE_DATE:
        return arena_format(arena, "to_big_endian_64(date_diff('day', DATE '1970-01-01', %s))",
                            value);
    default:
        return arena_format(arena, "to_utf8(CAST(%s AS VARCHAR))", value);
    }
}

/* As bytes_of, but without the casts to text, which take longer than reading the whole row. A count
 * of milliseconds starts with the byte 00 or FF, as no timestamp's text does. */
static const char *quick_bytes_of(Arena *arena, const Column *column) {
    const char *name = sql_name(arena, column->name);
    const Type type = column->type;
    if (type.kind == TYPE_DECIMAL && type.size <= BIGINT_DIGITS) {
        return arena_format(arena, "to_big_endian_64(CAST(t.%s * DECIMAL '1%.*d' AS BIGINT))", name,
                            type.scale, 0);
    }
    if (type.kind == TYPE_TIMESTAMP) {
        return arena_format(arena,
                            "IF(t.%s = CAST(t.%s AS TIMESTAMP(3)), to_big_endian_64(date_diff("
                            "'millisecond', TIMESTAMP '1970-01-01 00:00:00.000000', t.%s)), %s)",
                            name, name, name, bytes_of(arena, column));
    }
    return bytes_of(arena, column);
}

/* No UTF-8 has the byte FF that starts a value, or the FE that stands for NULL. */
const char *foreign_print(Arena *arena, Columns columns, const char *salt) {
    Text rules = {.arena = arena};
    Names parts = names_of(arena, "");
    text_add(&rules, salt);
    EACH(column, columns) {
        text_addf(&rules, "\n%s %s", column->name, type_name(arena, column->type));
        LIST_ADD(
            arena, &parts,
            arena_format(arena, "IF(t.%s IS NULL, X'FE', X'FF')", sql_name(arena, column->name)));
        LIST_ADD(arena, &parts,
                 arena_format(arena, "coalesce(%s, X'')", quick_bytes_of(arena, column)));
    }
    if (parts.count) {
        parts.items[0] = arena_format(arena, "X'%016" PRIx64 "'",
                                      XXH3_64bits(text_string(&rules), rules.length));
    }
    return arena_format(arena, "murmur3(%s)", reduce(arena, parts, "concat", ", "));
}

const char *foreign_digest(Arena *arena, Columns columns) {
    Names parts = {0};
    EACH(column, columns) {
        const char *value = arena_format(arena, "t.%s", sql_name(arena, column->name));
        const char *bytes =
            column->type.kind == TYPE_INTEGER || column->type.kind == TYPE_DECIMAL
                ? arena_format(arena, "to_utf8(%s)", dialect_text(arena, value, column->type))
                : bytes_of(arena, column);
        LIST_ADD(arena, &parts,
                 arena_format(arena, "coalesce(crc32(to_utf8(%s) || %s), 0)",
                              sql_literal(arena, trino_fold(arena, column->name)), bytes));
    }
    return reduce(arena, parts, "", " + ");
}

const char *foreign_position(Arena *arena, const char *print_sql) {
    return arena_format(
        arena, "(-1 - bitwise_right_shift(from_big_endian_64(substr(%s, 1, 8)), 1))", print_sql);
}
