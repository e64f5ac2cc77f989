/* The columns and key of a copy. A copy is altered and never made again, so that the grants,
 * indexes, views and further columns that others have added to it stay. */
#include "publish/copy.h"

#include "publish/copy_shape.sql.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 63 };

/* As format_type spells them. Numbers have no stated width, since PostgreSQL cannot widen a column
 * that a view reads. */
static const char *const TYPES[] = {
    [TYPE_UNKNOWN] = "text",    [TYPE_TEXT] = "text",
    [TYPE_BOOLEAN] = "boolean", [TYPE_INTEGER] = "bigint",
    [TYPE_DECIMAL] = "numeric", [TYPE_DOUBLE] = "double precision",
    [TYPE_DATE] = "date",       [TYPE_TIMESTAMP] = "timestamp without time zone",
    [TYPE_NUMBER] = "numeric"};

/* A row of SQL_COLUMNS. */
enum { NAME, TYPE, OURS, IN_KEY, REQUIRED };

static const char *fold(Arena *arena, const char *name) {
    char *folded = (char *)arena_string(arena, name);
    for (char *at = folded; *at; at++) {
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    }
    return folded;
}

EbbStatus copy_fold_name(const Sql *sql, const char *name, const char **folded) {
    *folded = fold(sql->arena, name);
    if (strlen(name) > LONGEST_NAME) {
        return FAIL(sql->error,
                    "the name %s is longer than the %d bytes that PostgreSQL allows; choose a "
                    "shorter one",
                    name, LONGEST_NAME);
    }
    return EBB_OK;
}

static EbbStatus bind_there(Copy *copy) {
    Sql *there = &copy->there;
    Arena *arena = there->arena;
    Names names = {0}, key = {0}, definitions = {0}, literals = {0};
    EACH(column, copy->columns) {
        const char *name;
        TRY(copy_fold_name(there, column->name, &name));
        LIST_ADD(arena, &names, name);
        LIST_ADD(arena, &literals, sql_literal(arena, name));
        LIST_ADD(arena, &definitions,
                 arena_format(arena, "%s %s", sql_name(arena, name), TYPES[column->type.kind]));
    }
    EACH(part, copy->key) {
        LIST_ADD(arena, &key, fold(arena, *part));
    }
    sql_bind_names(there, "columns", names);
    sql_bind_names(there, "key", key);
    sql_bind_names(there, "values", names_without(arena, names, key));
    sql_bind(there, "definitions", names_join(arena, definitions, ", "));
    sql_bind(there, "column_texts", names_join(arena, literals, ", "));
    return EBB_OK;
}

EbbStatus copy_describe(Copy *copy) {
    Sql *here = &copy->here;
    table_bind(here, copy->table);
    sql_bind(here, "rows",
             arena_format(here->arena, "main.%s", sql_name(here->arena, copy->table->name)));
    TRY(sql_describe(here, "SELECT * FROM {rows}", &copy->columns));
    sql_bind_columns(here, "columns", copy->columns);
    const Names key = copy->table->key;
    copy->key = columns_pick(here->arena, copy->columns, key).count == key.count ? key : (Names){0};
    return bind_there(copy);
}

EbbStatus copy_create(Copy *copy) {
    copy->method = COPY_FILL;
    return postgres_run(copy->server, &copy->there, SQL_CREATE);
}

/* The constraint's name marks it as ebb's, and must be unique in the schema. */
EbbStatus copy_add_key(const Copy *copy) {
    if (copy->key.count == 0) {
        return EBB_OK;
    }
    Sql there = copy->there;
    sql_bind(&there, "constraint",
             arena_format(there.arena, "_ebb_key_%08x%08x", arc4random(), arc4random()));
    sql_bind(&there, "kind", copy->table->null_key ? "UNIQUE" : "PRIMARY KEY");
    return postgres_run(copy->server, &there, SQL_ADD_KEY);
}

static bool is_set(Rows rows, size_t row, size_t column) {
    return name_equal(rows_text(rows, row, column), "t");
}

/* The dataset's column that a row of SQL_COLUMNS stands for, or NULL. */
static const Column *column_for(const Copy *copy, Rows found, size_t row) {
    const char *name = rows_text(found, row, NAME);
    return strcmp(name, fold(copy->there.arena, name)) == 0 ? columns_find(copy->columns, name)
                                                            : NULL;
}

static bool has_type(Rows found, size_t row, const Column *column) {
    return strcmp(rows_text(found, row, TYPE), TYPES[column->type.kind]) == 0;
}

static bool can_keep_rows(const Copy *copy, Rows found) {
    size_t key_parts = 0;
    for (size_t i = 0; i < found.count; i++) {
        const Column *column = column_for(copy, found, i);
        if (column && !has_type(found, i, column)) {
            return false;
        }
        if (is_set(found, i, IN_KEY)) {
            if (!column || !names_have(copy->key, column->name) ||
                (copy->table->null_key && is_set(found, i, REQUIRED))) {
                return false;
            }
            key_parts++;
        }
    }
    return key_parts == copy->key.count;
}

static EbbStatus empty_out(Copy *copy) {
    Sql there = copy->there;
    Rows constraints;
    TRY(postgres_rows(copy->server, &there, SQL_KEY_CONSTRAINTS, &constraints));
    for (size_t i = 0; i < constraints.count; i++) {
        sql_bind(&there, "constraint", sql_name(there.arena, rows_text(constraints, i, 0)));
        TRY(postgres_run(copy->server, &there, "ALTER TABLE {copy} DROP CONSTRAINT {constraint}"));
    }
    copy->method = COPY_FILL;
    copy->why = "its key or a column's type changed";
    return postgres_write(copy->server, &there, "DELETE FROM {copy}", &copy->deleted);
}

static EbbStatus alter(Copy *copy, const char *name, const Column *column, const char *template) {
    Sql there = copy->there;
    sql_bind(&there, "column", sql_name(there.arena, name));
    sql_bind(&there, "type", column ? TYPES[column->type.kind] : "");
    if (copy->method == COPY_FOLLOW) {
        copy->method = COPY_COMPARE;
        copy->why = "its columns changed";
    }
    if (postgres_run(copy->server, &there, template) != EBB_OK) {
        return FAIL(there.error,
                    "its column %s has to change, but %s. Remove what stands in the way, and "
                    "publish again",
                    name, there.error->message);
    }
    return EBB_OK;
}

static EbbStatus fit_column(Copy *copy, Rows found, size_t row) {
    const char *name = rows_text(found, row, NAME);
    const Column *column = column_for(copy, found, row);
    if (!is_set(found, row, OURS)) {
        return column ? FAIL(copy->there.error,
                             "it has a column %s that ebb did not make and will not overwrite; "
                             "rename one of them",
                             name)
                      : EBB_OK;
    }
    if (!column) {
        return alter(copy, name, NULL, "ALTER TABLE {copy} DROP COLUMN {column}");
    }
    if (copy->method == COPY_FILL && is_set(found, row, IN_KEY)) {
        TRY(alter(copy, name, column, "ALTER TABLE {copy} ALTER {column} DROP NOT NULL"));
    }
    return has_type(found, row, column) ? EBB_OK : alter(copy, name, column, SQL_RETYPE);
}

EbbStatus copy_reshape(Copy *copy) {
    Arena *arena = copy->there.arena;
    Rows found;
    TRY(postgres_rows(copy->server, &copy->there, SQL_COLUMNS, &found));
    if (!can_keep_rows(copy, found)) {
        TRY(empty_out(copy));
    }
    Names present = {0};
    for (size_t i = 0; i < found.count; i++) {
        TRY(fit_column(copy, found, i));
        if (column_for(copy, found, i)) {
            LIST_ADD(arena, &present, rows_text(found, i, NAME));
        }
    }
    EACH(column, copy->columns) {
        if (!names_have(present, column->name)) {
            TRY(alter(copy, fold(arena, column->name), column,
                      "ALTER TABLE {copy} ADD COLUMN {column} {type}"));
        }
    }
    return EBB_OK;
}
