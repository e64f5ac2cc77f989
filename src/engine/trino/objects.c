/* The warehouse's tables and views, and the rewriting of a statement so that it reads them as the
 * transaction has left them.
 *
 * The schema `main` is the one that --db names, S; any other, such as `source`, is S_source. */
#include "engine/trino/engine.h"

#include "base/text.h"
#include "engine/sql.h"

#include <stdlib.h>
#include <string.h>

static const char *const SCHEMAS[] = {"main", "source", "history", "ebb", "ebb_data", TRINO_WORK};

/* With an object's number, this stands for the table that is stored there. */
static const char MARKER[] = "_ebb_stored_";

const char *trino_schema(const Trino *trino, const char *schema) {
    return strcmp(schema, "main") == 0
               ? trino->address.schema
               : arena_format(trino->arena, "%s_%s", trino->address.schema, schema);
}

const char *trino_location(const Trino *trino, const char *schema, const char *name) {
    Arena *arena = trino->arena;
    return arena_format(arena, "%s.%s.%s", sql_name(arena, trino->address.catalog),
                        sql_name(arena, trino_schema(trino, schema)), sql_name(arena, name));
}

/* The warehouse's schema of this name, which is Trino's name for it if `located`; or NULL. */
static const char *find_schema(const Trino *trino, const char *name, bool located) {
    for (size_t i = 0; i < COUNT_OF(SCHEMAS); i++) {
        if (name_equal(name, located ? trino_schema(trino, SCHEMAS[i]) : SCHEMAS[i])) {
            return SCHEMAS[i];
        }
    }
    return NULL;
}

/* Rows of table_schema, table_name and `more` from one of information_schema's tables. */
static EbbStatus read_information(Trino *trino, const char *table, const char *more,
                                  const char *order, bool with_work, Rows *rows, EbbError *error) {
    Arena *arena = trino->arena;
    Names schemas = {0};
    for (size_t i = 0; i < COUNT_OF(SCHEMAS) - !with_work; i++) {
        LIST_ADD(arena, &schemas, sql_literal(arena, trino_schema(trino, SCHEMAS[i])));
    }
    const char *sql = arena_format(arena,
                                   "SELECT table_schema, table_name, %s FROM information_schema.%s "
                                   "WHERE table_schema IN (%s) %s",
                                   more, table, names_join(arena, schemas, ", "), order);
    return trino_fetch(trino, arena, sql, rows, NULL, error);
}

static TrinoObject *add_object(const Trino *trino, TrinoObjects *objects, const char *schema,
                               const char *name, ObjectKind kind) {
    TrinoObject *object = ARENA_NEW(trino->arena, TrinoObject);
    if (object) {
        *object = (TrinoObject){.number = objects->count,
                                .schema = schema,
                                .name = name,
                                .location = trino_location(trino, schema, name),
                                .stored = kind,
                                .kind = kind};
        LIST_ADD(trino->arena, objects, object);
    }
    return trino->arena->failed ? NULL : object;
}

EbbStatus trino_list(Trino *trino, TrinoObjects *objects, EbbError *error) {
    Rows rows;
    TRY(read_information(trino, "tables", "table_type", "", true, &rows, error));
    *objects = (TrinoObjects){0};
    for (size_t i = 0; i < rows.count && rows.width == 3; i++) {
        const char *schema = find_schema(trino, rows_text(rows, i, 0), true);
        if (schema && rows_text(rows, i, 1)) {
            add_object(trino, objects, schema, rows_text(rows, i, 1),
                       name_equal(rows_text(rows, i, 2), "VIEW") ? OBJECT_VIEW : OBJECT_TABLE);
        }
    }
    return arena_check(trino->arena, error);
}

TrinoObject *trino_find(TrinoObjects objects, const char *schema, const char *name) {
    EACH(object, objects) {
        if (name_equal((*object)->name, name) && name_equal((*object)->schema, schema)) {
            return *object;
        }
    }
    return NULL;
}

TrinoObject *trino_object(Trino *trino, const char *schema, const char *name) {
    TrinoObject *known = trino_find(trino->objects, schema, name);
    return known ? known : add_object(trino, &trino->objects, schema, name, OBJECT_NONE);
}

/* The object of a row that read_information gave, if it is still as it is stored. */
static TrinoObject *informed_object(const Trino *trino, Rows rows, size_t row) {
    TrinoObject *object = trino_find(
        trino->objects, find_schema(trino, rows_text(rows, row, 0), true), rows_text(rows, row, 1));
    return object && !object->remade ? object : NULL;
}

static EbbStatus read_all_columns(Trino *trino, EbbError *error) {
    Rows rows;
    TRY(read_information(trino, "columns", "column_name, data_type", "ORDER BY ordinal_position",
                         false, &rows, error));
    trino->columns_read = true;
    for (size_t i = 0; i < rows.count; i++) {
        TrinoObject *object = informed_object(trino, rows, i);
        if (object) {
            LIST_ADD(trino->arena, &object->columns,
                     (TrinoColumn){rows_text(rows, i, 2), rows_text(rows, i, 3)});
        }
    }
    return EBB_OK;
}

static EbbStatus read_all_views(Trino *trino, EbbError *error) {
    Rows rows;
    TRY(read_information(trino, "views", "view_definition", "", false, &rows, error));
    trino->views_read = true;
    for (size_t i = 0; i < rows.count; i++) {
        TrinoObject *object = informed_object(trino, rows, i);
        if (object) {
            object->view = rows_text(rows, i, 2);
        }
    }
    return EBB_OK;
}

EbbStatus trino_take_object(Trino *trino, Phrase *rest, TrinoObject **object, EbbError *error) {
    const Phrase statement = *rest;
    const char *schema = phrase_name(trino->arena, phrase_take(rest));
    const char *name =
        phrase_accept(rest, ".") ? phrase_name(trino->arena, phrase_take(rest)) : NULL;
    if (!name || (!find_schema(trino, schema, false) && !name_equal(schema, "temp"))) {
        return trino_unsupported(trino, statement, error);
    }
    *object = trino_object(trino, schema, name);
    return *object ? EBB_OK : FAIL_MEMORY(error);
}

EbbStatus trino_take_table(Trino *trino, Phrase *rest, TrinoObject **table, EbbError *error) {
    TRY(trino_take_object(trino, rest, table, error));
    if (!(*table)->columns.count && !trino->columns_read) {
        TRY(read_all_columns(trino, error));
    }
    if ((*table)->kind != OBJECT_TABLE || !(*table)->columns.count) {
        return FAIL(error, "the table %s is missing from Trino, or cannot be read",
                    (*table)->location);
    }
    return EBB_OK;
}

void trino_note_change(Trino *trino, TrinoObject *object) {
    size_t kept = 0;
    EACH(other, trino->changed) {
        if (*other != object) {
            trino->changed.items[kept++] = *other;
        }
    }
    trino->changed.count = kept;
    if (!name_equal(object->schema, "temp")) {
        LIST_ADD(trino->arena, &trino->changed, object);
    }
}

/* Relations ----------------------------------------------------------------------------------- */

const char *trino_cast_rows(Arena *arena, TrinoColumns columns, const char *query) {
    Names casts = {0}, aliases = {0};
    EACH(column, columns) {
        const char *alias = arena_format(arena, "c%zu", aliases.count);
        LIST_ADD(arena, &aliases, alias);
        LIST_ADD(arena, &casts,
                 arena_format(arena, "CAST(%s AS %s) %s", alias, column->type,
                              sql_name(arena, column->name)));
    }
    return arena_format(arena, "(SELECT %s FROM (%s) q (%s))", names_join(arena, casts, ", "),
                        query, names_join(arena, aliases, ","));
}

const char *trino_no_rows(Arena *arena, TrinoColumns columns) {
    Names nulls = {0};
    EACH(column, columns) {
        LIST_ADD(arena, &nulls,
                 arena_format(arena, "CAST(NULL AS %s) %s", column->type,
                              sql_name(arena, column->name)));
    }
    return arena_format(arena, "(SELECT %s WHERE FALSE)", names_join(arena, nulls, ", "));
}

const char *trino_removed(const Trino *trino, const TrinoObject *table, size_t first) {
    const Names later = {table->removals.items + first, table->removals.count - first, 0};
    return arena_format(trino->arena, "(%s)", names_join(trino->arena, later, ") OR ("));
}

const char *trino_added_rows(const Trino *trino, const TrinoObject *table,
                             const Addition *addition) {
    if (addition->removals == table->removals.count) {
        return addition->rows;
    }
    return arena_format(trino->arena,
                        "(SELECT * FROM %s " TRINO_TARGET " WHERE NOT coalesce(%s, FALSE))",
                        addition->rows, trino_removed(trino, table, addition->removals));
}

const char *trino_rows(const Trino *trino, const TrinoObject *table) {
    Arena *arena = trino->arena;
    Names parts = {0};
    if (!table->remade) {
        const Addition stored = {.rows = arena_format(arena, "%s%zu", MARKER, table->number)};
        LIST_ADD(arena, &parts, trino_added_rows(trino, table, &stored));
    }
    EACH(addition, table->additions) {
        LIST_ADD(arena, &parts, trino_added_rows(trino, table, addition));
    }
    if (parts.count < 2) {
        return parts.count ? parts.items[0] : trino_no_rows(arena, table->columns);
    }
    return arena_format(arena, "(SELECT * FROM %s)",
                        names_join(arena, parts, " UNION ALL SELECT * FROM "));
}

/* Rewriting ----------------------------------------------------------------------------------- */

typedef enum Rewriting {
    EXPAND,        /* ebb's SQL */
    EXPAND_STORED, /* a view's query as Trino keeps it */
    LOCATE,        /* ebb's SQL */
    LOCATE_OWN     /* a user's */
} Rewriting;

static EbbStatus rewrite(Trino *trino, Phrase sql, Rewriting how, Text *out, EbbError *error);

static EbbStatus add_rows(Trino *trino, TrinoObject *object, Text *out, EbbError *error) {
    /* A reader notes no changes, so Trino's own view is as good. */
    if (object->kind == OBJECT_TABLE || !trino->engine->writing) {
        text_add(out, trino_rows(trino, object));
        return EBB_OK;
    }
    if (!object->view && !trino->views_read) {
        TRY(read_all_views(trino, error));
    }
    if (!object->view) {
        return FAIL(error, "Trino does not show the query of the view %s", object->location);
    }
    text_add(out, "(");
    TRY(rewrite(trino, phrase_of(object->view), object->remade ? EXPAND : EXPAND_STORED, out,
                error));
    text_add(out, ")");
    return EBB_OK;
}

/* Takes `schema.name`, if that comes next and names an object. With `expected`, where only a table
 * can come, it need not exist. */
static TrinoObject *take_reference(Trino *trino, Phrase *rest, Rewriting how, bool expected) {
    Arena *arena = trino->arena;
    Phrase ahead = *rest;
    if (how == EXPAND_STORED) {
        const Phrase catalog = phrase_take(&ahead);
        if (!phrase_accept(&ahead, ".") ||
            !name_equal(phrase_name(arena, catalog), trino->address.catalog)) {
            return NULL;
        }
    }
    const Phrase first = phrase_take(&ahead);
    if (!phrase_accept(&ahead, ".")) {
        return NULL;
    }
    const char *schema = phrase_name(arena, first);
    if (how == EXPAND_STORED || how == LOCATE_OWN || !name_equal(schema, "temp")) {
        schema = find_schema(trino, schema, how == EXPAND_STORED);
    }
    const char *name = schema ? phrase_name(arena, phrase_take(&ahead)) : NULL;
    /* For a table, three parts start with a catalog. Elsewhere a user's two are alias.column. */
    const bool three_parts = phrase_is(phrase_peek(ahead), ".");
    if (!name || (expected ? three_parts : how == LOCATE_OWN && !three_parts)) {
        return NULL;
    }
    TrinoObject *object =
        expected ? trino_object(trino, schema, name) : trino_find(trino->objects, schema, name);
    *rest = object ? ahead : *rest;
    return object;
}

/* Trino's bare TIMESTAMP has milliseconds, and ebb's has microseconds. */
static bool is_bare_timestamp(Phrase token, Phrase rest) {
    const Phrase next = phrase_peek(rest);
    return phrase_is(token, "TIMESTAMP") && !phrase_is(next, "(") &&
           (phrase_is_empty(next) || *next.start != '\'');
}

static EbbStatus rewrite(Trino *trino, Phrase sql, Rewriting how, Text *out, EbbError *error) {
    Phrase previous = {sql.start, sql.start};
    Clauses clauses = {0};
    for (Phrase rest = sql; !phrase_is_empty(rest);) {
        const char *blanks = rest.start;
        text_add_bytes(out, blanks, (size_t)(phrase_peek(rest).start - blanks));
        TrinoObject *object =
            phrase_is(previous, ".") ? NULL : take_reference(trino, &rest, how, clauses.table_next);
        if (object && (how == LOCATE || how == LOCATE_OWN)) {
            text_add(out, object->location);
        } else if (object && object->kind == OBJECT_NONE) {
            return FAIL(error, "the table %s is missing from Trino", object->location);
        } else if (object) {
            TRY(add_rows(trino, object, out, error));
        }
        previous = object ? (Phrase){rest.start, rest.start} : phrase_take(&rest);
        text_add_bytes(out, previous.start, (size_t)(previous.end - previous.start));
        clauses_pass(&clauses, previous);
        if (how != LOCATE_OWN && is_bare_timestamp(previous, rest)) {
            text_add(out, "(6)");
        }
    }
    return EBB_OK;
}

EbbStatus trino_expand(Trino *trino, Phrase sql, const char **expanded, EbbError *error) {
    Text text = {.arena = trino->arena};
    TRY(rewrite(trino, sql, EXPAND, &text, error));
    *expanded = text_string(&text);
    return arena_check(trino->arena, error);
}

const char *trino_locate(Trino *trino, const char *sql, bool own) {
    Text text = {.arena = trino->arena};
    EbbError never;
    trino->arena->failed |=
        rewrite(trino, phrase_of(sql), own ? LOCATE_OWN : LOCATE, &text, &never) != EBB_OK;
    return text_string(&text);
}

static const TrinoObject *marked_object(const Trino *trino, Phrase token) {
    if (!trino_has_prefix(token.start, MARKER)) {
        return NULL;
    }
    const size_t number = strtoul(token.start + strlen(MARKER), NULL, 10);
    return number < trino->objects.count ? trino->objects.items[number] : NULL;
}

const char *trino_render(const Trino *trino, const char *expanded) {
    Text text = {.arena = trino->arena};
    const char *copied = expanded;
    for (Phrase rest = phrase_of(expanded); !phrase_is_empty(rest);) {
        const Phrase token = phrase_take(&rest);
        const TrinoObject *object = marked_object(trino, token);
        if (object) {
            text_add_bytes(&text, copied, (size_t)(token.start - copied));
            text_add(&text, object->location);
            if (object->snapshot) {
                text_addf(&text, " FOR VERSION AS OF %s", object->snapshot);
            }
            copied = token.end;
        }
    }
    text_add(&text, copied);
    return text_string(&text);
}

TrinoReads trino_reads(const Trino *trino, const char *expanded) {
    static const char *const costly[] = {"JOIN", "EXISTS",   "IN",     "GROUP",
                                         "OVER", "DISTINCT", "EXCEPT", "LIMIT"};
    TrinoReads reads = {.cheap = true};
    for (Phrase rest = phrase_of(expanded); !phrase_is_empty(rest);) {
        const Phrase token = phrase_take(&rest);
        const TrinoObject *object = marked_object(trino, token);
        if (object) {
            reads.remote = reads.remote || object->remote;
            reads.cheap = reads.cheap && strcmp(object->schema, TRINO_WORK) == 0;
        }
        for (size_t i = 0; i < COUNT_OF(costly); i++) {
            reads.cheap = reads.cheap && !phrase_is(token, costly[i]);
        }
    }
    return reads;
}
