/* A catalogued table as SQL sees it. */
#include "warehouse/warehouse.h"

#include "engine/dialect.h"
#include "warehouse/json.h"

const char *table_sql(Arena *arena, const Table *table) {
    return arena_format(arena, "%s.%s", sql_name(arena, table->schema),
                        sql_name(arena, table->object));
}

Columns table_visible_columns(Arena *arena, const Table *table) {
    Columns columns = columns_copy(arena, table->columns);
    if (table->flag && !columns_find(columns, table->flag)) {
        LIST_ADD(arena, &columns, (Column){.name = table->flag, .type = {.kind = TYPE_BOOLEAN}});
    }
    return columns;
}

bool table_has_handle(const Table *table) {
    return !columns_find(table->columns, dialect_row_handle()) &&
           !name_equal(table->flag, dialect_row_handle());
}

Names table_bare_key(const Table *table) {
    return (Names){.items = table->key.items, .count = table->key.count - (table->sender != NULL)};
}

Columns table_bare_columns(Arena *arena, const Table *table) {
    return columns_pick(arena, table->columns, table_bare_key(table));
}

void table_bind(Sql *sql, const Table *table) {
    Arena *arena = sql->arena;
    const Names values = names_without(arena, columns_names(arena, table->columns), table->key);
    if (table->schema) {
        sql_bind(sql, "table", table_sql(arena, table));
    }
    sql_bind_number(sql, "table_id", table->id);
    sql_bind_text(sql, "table_name", table->name);
    sql_bind_columns(sql, "columns", table->columns);
    sql_bind_columns(sql, "key", columns_pick(arena, table->columns, table->key));
    sql_bind_columns(sql, "values", columns_pick(arena, table->columns, values));
    sql_bind_columns(sql, "bare_key", table_bare_columns(arena, table));
    sql_bind_names(sql, "sender", names_of(arena, table->sender));
    sql_bind_names(sql, "flag", names_of(arena, table->flag));
    if (table_has_handle(table) && !dialect_is_trino(arena)) {
        sql_bind(sql, "row", arena_format(arena, "t.%s", dialect_row_handle()));
    } else {
        sql_bind_template(sql, "row", table->key.count == 1 ? "t.{key}" : "{key#t}");
    }
}

void table_bind_sender(Sql *sql, const Table *table, const char *sender) {
    sql_bind_columns(sql, "key", table_bare_columns(sql->arena, table));
    sql_bind_text(sql, "sender_name", table->sender ? sender : NULL);
    sql_bind_template(sql, "sent", "{sender|t.@ = {sender_name}||TRUE}");
    sql_bind_template(sql, "of_sender", "{sender|AND system = {sender_name}}");
}

/* A cast to a number's own type would round, and so find a different key. */
static Type type_for_typed_key(Type type, const char *value) {
    if (type.kind != TYPE_INTEGER && type.kind != TYPE_DECIMAL) {
        return type;
    }
    int scale = 0;
    for (const char *at = value; *at; at++) {
        scale = *at == '.' ? 1 : scale + (scale > 0);
    }
    scale = scale > DECIMAL_MAX_DIGITS ? DECIMAL_MAX_DIGITS : scale;
    return (Type){TYPE_DECIMAL, DECIMAL_MAX_DIGITS, scale ? scale - 1 : 0};
}

Names table_key_values(Arena *arena, const Table *table, Names given) {
    const size_t width = table_bare_key(table).count;
    Names values = {0};
    if (given.count == 1 && width > 1) {
        json_t *holder = json_pack("{so*}", "key", json_loads(given.items[0], 0, NULL));
        values = json_get_names(arena, holder, "key");
        json_decref(holder);
    }
    return values.count == width ? values : given;
}

EbbStatus table_key_text(const Sql *sql, const Table *table, const char *const *given, size_t count,
                         const char **text) {
    Arena *arena = sql->arena;
    if (table->key.count == 0) {
        return FAIL(sql->error, "%s has no key, so its rows cannot be named", table->name);
    }
    const Names bare = table_bare_key(table);
    const Names values =
        table_key_values(arena, table, (Names){.items = (const char **)given, .count = count});
    if (values.count != bare.count) {
        return FAIL_USAGE(sql->error, "the key of %s is %s; give one value for each column",
                          table->name, names_join(arena, bare, ", "));
    }
    /* A value that its column could never hold stays as it was typed, and matches nothing. */
    const Columns key = columns_pick(arena, table->columns, bare);
    Names parts = {0};
    for (size_t i = 0; i < key.count && i < values.count; i++) {
        const Column *column = &key.items[i];
        const char *value = values.items[i];
        const char *literal = sql_literal(arena, value);
        const Type type = type_for_typed_key(column->type, value);
        const char *typed =
            arena_format(arena, "TRY_CAST(%s AS %s)", literal, dialect_type(arena, type));
        LIST_ADD(arena, &parts,
                 arena_format(arena, "coalesce(%s, %s) AS %s", dialect_text(arena, typed, type),
                              literal, sql_name(arena, column->name)));
    }
    Sql scope = *sql;
    Rows rows;
    sql_bind_names(&scope, "key", bare);
    sql_bind(&scope, "parts", names_join(arena, parts, ", "));
    TRY(sql_rows(&scope, "SELECT {key#k} FROM (SELECT {parts}) k", &rows));
    *text = rows_text(rows, 0, 0);
    return EBB_OK;
}
