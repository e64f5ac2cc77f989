/* Notes CREATE, ALTER and DROP. No snapshot can undo a change of shape, so a table whose columns
 * change is made anew at the commit, and takes the old one's place.
 *
 * These forms are understood:
 *
 *   CREATE SCHEMA ...                  the commit makes those that it needs
 *   CREATE TABLE table (column type [NOT NULL], ...) | AS query
 *   CREATE [OR REPLACE] VIEW view AS query
 *   DROP TABLE | VIEW [IF EXISTS] name
 *   ALTER TABLE table RENAME TO name | ADD COLUMN column type | DROP COLUMN column
 *       | RENAME COLUMN column TO name | ALTER COLUMN column SET DATA TYPE type USING value */
#include "engine/trino/engine.h"

#include "engine/sql.h"

typedef struct Definition {
    Trino *trino;
    Arena *arena;
    EbbError *error;
    Phrase statement, rest;
    TrinoObject *object;
} Definition;

static EbbStatus unsupported(const Definition *definition) {
    return trino_unsupported(definition->trino, definition->statement, definition->error);
}

/* `rows` may be NULL. */
static void remake(Trino *trino, TrinoObject *object, ObjectKind kind, const char *rows) {
    object->kind = kind;
    trino_replace_rows(trino, object, rows);
    trino_note_change(trino, object);
}

static EbbStatus check_free(const Definition *definition, const TrinoObject *object) {
    return object->kind == OBJECT_NONE
               ? EBB_OK
               : FAIL(definition->error, "Trino already has %s", object->location);
}

/* Takes a column's name and its type, which ends at `end`. */
static EbbStatus take_column(const Definition *definition, Phrase *rest, const char *end,
                             TrinoColumn *column) {
    column->name = phrase_name(definition->arena, phrase_take(rest));
    phrase_accept(rest, "SET DATA TYPE");
    TRY(trino_expand(definition->trino, phrase_take_until(rest, end), &column->type,
                     definition->error));
    return column->name ? EBB_OK : unsupported(definition);
}

static EbbStatus create_as(const Definition *definition, int64_t *affected) {
    Trino *trino = definition->trino;
    const char *query;
    int64_t count;
    TRY(trino_expand(trino, definition->rest, &query, definition->error));
    TRY(trino_keep(trino, definition->object, query, affected ? affected : &count,
                   definition->error));
    definition->object->kind = OBJECT_TABLE;
    trino_note_change(trino, definition->object);
    return EBB_OK;
}

static EbbStatus create_table(Definition *definition, int64_t *affected) {
    TRY(trino_take_object(definition->trino, &definition->rest, &definition->object,
                          definition->error));
    TRY(check_free(definition, definition->object));
    if (phrase_accept(&definition->rest, "AS")) {
        return create_as(definition, affected);
    }
    if (!phrase_accept(&definition->rest, "(")) {
        return unsupported(definition);
    }
    TrinoColumns columns = {0};
    for (Phrase list = phrase_take_until(&definition->rest, ")"); !phrase_is_empty(list);) {
        Phrase item = phrase_take_until(&list, ",");
        TrinoColumn column;
        TRY(take_column(definition, &item, "NOT NULL", &column));
        LIST_ADD(definition->arena, &columns, column);
    }
    definition->object->columns = columns;
    remake(definition->trino, definition->object, OBJECT_TABLE, NULL);
    return EBB_OK;
}

static EbbStatus create_view(Definition *definition, bool replace) {
    TRY(trino_take_object(definition->trino, &definition->rest, &definition->object,
                          definition->error));
    if (!replace || definition->object->kind != OBJECT_VIEW) {
        TRY(check_free(definition, definition->object));
    }
    if (!phrase_accept(&definition->rest, "AS")) {
        return unsupported(definition);
    }
    definition->object->view = phrase_text(definition->arena, definition->rest);
    remake(definition->trino, definition->object, OBJECT_VIEW, NULL);
    return EBB_OK;
}

static EbbStatus drop(Definition *definition) {
    phrase_accept(&definition->rest, "IF EXISTS");
    TRY(trino_take_object(definition->trino, &definition->rest, &definition->object,
                          definition->error));
    if (definition->object->kind != OBJECT_NONE) {
        remake(definition->trino, definition->object, OBJECT_NONE, NULL);
    }
    return EBB_OK;
}

static EbbStatus rename_table(Definition *definition) {
    Trino *trino = definition->trino;
    TrinoObject *old = definition->object;
    const char *name = phrase_name(definition->arena, phrase_take(&definition->rest));
    TrinoObject *renamed = name ? trino_object(trino, old->schema, name) : NULL;
    if (!renamed) {
        return unsupported(definition);
    }
    TRY(check_free(definition, renamed));
    renamed->columns = old->columns;
    remake(trino, renamed, OBJECT_TABLE, trino_rows(trino, old));
    remake(trino, old, OBJECT_NONE, NULL);
    return EBB_OK;
}

/* Puts `column`, of the given value, in the place of the one called `old`. Without an old one it is
 * added, and without a value the old one is dropped. */
static EbbStatus reshape(const Definition *definition, const char *old, TrinoColumn column,
                         const char *value) {
    Arena *arena = definition->arena;
    TrinoObject *table = definition->object;
    TrinoColumns columns = {0};
    Names values = {0};
    bool found = false;
    EACH(present, table->columns) {
        const bool changing = name_equal(present->name, old);
        if (!changing && name_equal(present->name, column.name)) {
            return FAIL(definition->error, "%s already has a column %s", table->location,
                        column.name);
        }
        if (!changing || value) {
            const TrinoColumn changed = {column.name, column.type ? column.type : present->type};
            LIST_ADD(arena, &columns, changing ? changed : *present);
            LIST_ADD(arena, &values, changing ? value : sql_name(arena, present->name));
        }
        found = found || changing;
    }
    if (old && !found) {
        return FAIL(definition->error, "%s has no column %s", table->location, old);
    }
    if (!old) {
        LIST_ADD(arena, &columns, column);
        LIST_ADD(arena, &values, value);
    }
    const char *query = arena_format(arena, "SELECT %s FROM %s q", names_join(arena, values, ", "),
                                     trino_rows(definition->trino, table));
    table->columns = columns;
    remake(definition->trino, table, OBJECT_TABLE, trino_cast_rows(arena, columns, query));
    return EBB_OK;
}

static EbbStatus alter_table(Definition *definition) {
    Arena *arena = definition->arena;
    Phrase *rest = &definition->rest;
    TrinoColumn column = {0};
    TRY(trino_take_table(definition->trino, rest, &definition->object, definition->error));
    if (phrase_accept(rest, "RENAME TO")) {
        return rename_table(definition);
    }
    if (phrase_accept(rest, "ADD COLUMN")) {
        TRY(take_column(definition, rest, ";", &column));
        return reshape(definition, NULL, column, "NULL");
    }
    if (phrase_accept(rest, "ALTER COLUMN")) {
        const char *value;
        TRY(take_column(definition, rest, "USING", &column));
        TRY(trino_expand(definition->trino, *rest, &value, definition->error));
        return reshape(definition, column.name, column, value);
    }
    const bool renaming = phrase_accept(rest, "RENAME COLUMN");
    const char *old = renaming || phrase_accept(rest, "DROP COLUMN")
                          ? phrase_name(arena, phrase_take(rest))
                          : NULL;
    column.name = phrase_accept(rest, "TO") ? phrase_name(arena, phrase_take(rest)) : NULL;
    if (!old || renaming != (column.name != NULL)) {
        return unsupported(definition);
    }
    return reshape(definition, old, column, renaming ? sql_name(arena, old) : NULL);
}

EbbStatus trino_define(Trino *trino, Phrase statement, int64_t *affected, EbbError *error) {
    Definition definition = {trino, trino->arena, error, statement, statement, NULL};
    Phrase *rest = &definition.rest;
    if (phrase_accept(rest, "CREATE SCHEMA")) {
        return EBB_OK;
    }
    if (phrase_accept(rest, "CREATE TABLE")) {
        return create_table(&definition, affected);
    }
    const bool replace = phrase_accept(rest, "CREATE OR REPLACE VIEW");
    if (replace || phrase_accept(rest, "CREATE VIEW")) {
        return create_view(&definition, replace);
    }
    if (phrase_accept(rest, "DROP TABLE") || phrase_accept(rest, "DROP VIEW")) {
        return drop(&definition);
    }
    return phrase_accept(rest, "ALTER TABLE") ? alter_table(&definition) : unsupported(&definition);
}
