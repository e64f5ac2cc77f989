/* dialect.h as DuckDB spells it. */
#include "engine/dialect.h"

#include "base/text.h"
#include "engine/sql.h"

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

/* Hashes do not compress, and finding that out takes time. */
const char *dialect_print_type(void) {
    return "UHUGEINT USING COMPRESSION uncompressed";
}

const char *dialect_digest_type(void) {
    return "UINTEGER USING COMPRESSION uncompressed";
}

const char *dialect_text(Arena *arena, const char *sql, Type type) {
    if (type.kind == TYPE_DECIMAL && type.scale > 0) {
        return arena_format(arena, "rtrim(rtrim(CAST(%s AS VARCHAR), '0'), '.')", sql);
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
        LIST_ADD(arena, &parts, arena_format(arena, "CAST(to_json(%s) AS VARCHAR)", text));
    }
    if (key.count == 0) {
        return sql_literal(arena, NULL);
    }
    return arena_format(arena, "('[' || %s || ']')", names_join(arena, parts, " || ',' || "));
}

const char *dialect_key_part(Arena *arena, const char *sql, Columns key, size_t part) {
    const Type type = key.items[part].type;
    if (key.count > 1) {
        sql = arena_format(arena, "json_extract_string(%s, '$[%zu]')", sql, part);
    }
    if (type.kind == TYPE_DECIMAL) { /* a zero with no digit before its point leaves no text */
        sql = arena_format(arena, "coalesce(nullif(%s, ''), '0')", sql);
    }
    return arena_format(arena, "CAST(%s AS %s)", sql, dialect_type(arena, type));
}

const char *dialect_write_parquet(Arena *arena, const char *query_sql, const char *path) {
    return arena_format(arena, "COPY (%s) TO %s (FORMAT parquet, USE_TMP_FILE false)", query_sql,
                        sql_literal(arena, path));
}

const char *dialect_hash(Arena *arena, const char *sql) {
    return arena_format(arena, "md5(%s)", sql);
}

const char *dialect_set_hash(Arena *arena, const char *sql) {
    return arena_format(arena, "CAST(bit_xor(md5_number(%s)) AS VARCHAR)", sql);
}

const char *dialect_retype(Arena *arena, const char *table_sql, const Column *column,
                           const char *using_sql) {
    return arena_format(arena, "ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s USING %s",
                        table_sql, sql_name(arena, column->name), dialect_type(arena, column->type),
                        using_sql);
}

const char *dialect_repeat(Arena *arena, const char *count_sql) {
    return arena_format(arena, "unnest(range(CAST(%s AS BIGINT))) _ebb_copies (_ebb_copy)",
                        count_sql);
}

const char *dialect_select(Arena *arena, const char *rows_sql, bool matching,
                           const char *others_sql, const char *condition_sql) {
    return arena_format(arena, "(SELECT _l.* FROM %s _l %s JOIN %s _r ON %s)", rows_sql,
                        matching ? "SEMI" : "ANTI", others_sql, condition_sql);
}
