/* dialect.h, from the spellings in duckdb/functions.c and trino/functions.c. */
#include "engine/dialect.h"

#include "base/text.h"
#include "engine/functions.h"
#include "engine/spelling.h"
#include "engine/sql.h"

void dialect_choose(Arena *arena, const EbbOptions *options) {
    arena->dialect = engine_is_remote(options) ? &TRINO_DIALECT : &DUCKDB_DIALECT;
}

bool dialect_is_trino(const Arena *arena) {
    return arena->dialect == &TRINO_DIALECT;
}

const char *dialect_type(Arena *arena, Type type) {
    static const char *const names[] = {
        [TYPE_UNKNOWN] = "VARCHAR", [TYPE_TEXT] = "VARCHAR",        [TYPE_BOOLEAN] = "BOOLEAN",
        [TYPE_INTEGER] = "BIGINT",  [TYPE_DECIMAL] = "DECIMAL",     [TYPE_DOUBLE] = "DOUBLE",
        [TYPE_DATE] = "DATE",       [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_NUMBER] = "BIGINT"};
    return type.kind == TYPE_DECIMAL ? arena_format(arena, "DECIMAL(%d,%d)", type.size, type.scale)
                                     : names[type.kind];
}

const char *dialect_row_handle(void) {
    return "rowid";
}

const char *dialect_print_type(const Arena *arena) {
    return dialect_of(arena)->print_type;
}

const char *dialect_digest_type(const Arena *arena) {
    return dialect_of(arena)->digest_type;
}

const char *dialect_label_type(const Arena *arena) {
    return dialect_of(arena)->label_type;
}

const char *dialect_key_type(const Arena *arena) {
    return dialect_of(arena)->key_type;
}

const char *dialect_same(Arena *arena, const char *a_sql, const char *b_sql) {
    return SPELL(arena, "SAME_KEY", a_sql, b_sql);
}

const char *dialect_text(Arena *arena, const char *sql, Type type) {
    if (type.kind == TYPE_DECIMAL && type.scale > 0) {
        return arena_format(arena, "rtrim(rtrim(CAST(%s AS VARCHAR), '0'), '.')", sql);
    }
    if (type.kind == TYPE_DOUBLE || type.kind == TYPE_TIMESTAMP) {
        return SPELL(arena, type.kind == TYPE_DOUBLE ? "DOUBLE_TEXT" : "TIMESTAMP_TEXT", sql);
    }
    return arena_format(arena, "CAST(%s AS VARCHAR)", sql);
}

const char *dialect_key_text(Arena *arena, const char *alias, Columns key) {
    Names parts = {0};
    EACH(column, key) {
        const char *value = arena_format(arena, "%s.%s", alias, sql_name(arena, column->name));
        const char *text = dialect_text(arena, value, column->type);
        if (key.count == 1) {
            return text;
        }
        const char *quoted = type_is_number(column->type) || type_is_time(column->type)
                                 ? arena_format(arena, "'\"' || %s || '\"'", text)
                                 : SPELL(arena, "JSON_STRING", text);
        LIST_ADD(arena, &parts, arena_format(arena, "coalesce(%s, 'null')", quoted));
    }
    if (key.count == 0) {
        return sql_literal(arena, NULL);
    }
    return arena_format(arena, "('[' || %s || ']')", names_join(arena, parts, " || ',' || "));
}

const char *dialect_key_part(Arena *arena, const char *sql, Columns key, size_t part) {
    const Type type = key.items[part].type;
    if (key.count > 1) {
        sql = SPELL(arena, "JSON_ELEMENT", sql, arena_format(arena, "%zu", part));
    }
    if (type.kind == TYPE_DECIMAL) { /* a zero with no digit before its point leaves no text */
        sql = arena_format(arena, "CASE WHEN %s = '' THEN '0' ELSE %s END", sql, sql);
    }
    return arena_format(arena, "CAST(%s AS %s)", sql, dialect_type(arena, type));
}

const char *dialect_write_parquet(Arena *arena, const char *query_sql, const char *path) {
    return arena_format(arena, "COPY (%s) TO %s (FORMAT parquet, USE_TMP_FILE false)", query_sql,
                        sql_literal(arena, path));
}

const char *dialect_hash(Arena *arena, const char *sql) {
    return SPELL(arena, "HASH", sql);
}

const char *dialect_keyed_hash(Arena *arena, const char *secret_sql, const char *sql) {
    return arena_format(arena, "sha256(%s || %s)", secret_sql, sql);
}

const char *dialect_without_leading_zeros(Arena *arena, const char *sql) {
    return arena_format(arena, "regexp_replace(%s, '(^|\")0+', '\\1', 'g')", sql);
}

const char *dialect_set_hash(Arena *arena, const char *sql) {
    return SPELL(arena, "SET_HASH", sql);
}

const char *dialect_retype(Arena *arena, const char *table_sql, const Column *column,
                           const char *using_sql) {
    return arena_format(arena, "ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s USING %s",
                        table_sql, sql_name(arena, column->name), dialect_type(arena, column->type),
                        using_sql);
}

const char *dialect_repeat(Arena *arena, const char *count_sql) {
    return SPELL(arena, "REPEAT", count_sql);
}

const char *dialect_select(Arena *arena, const char *rows_sql, bool matching,
                           const char *others_sql, const char *condition_sql) {
    return SPELL(arena, matching ? "SEMI_JOIN" : "ANTI_JOIN", rows_sql, others_sql, condition_sql);
}
