/* Turns INSERT, DELETE, UPDATE and MERGE into a table's removals and additions. An update is both:
 * its new rows are computed at once, and the old ones removed.
 *
 * These forms are understood:
 *
 *   INSERT INTO table [(columns)] query
 *   DELETE FROM table [[AS] alias] [WHERE condition]
 *   UPDATE table [[AS] alias] SET column = value, ... [WHERE condition]
 *   MERGE INTO table alias USING relation alias ON condition
 *       [WHEN MATCHED [AND condition] THEN UPDATE SET column = value, ...]
 *       [WHEN NOT MATCHED THEN INSERT [(columns)] VALUES (values)] */
#include "engine/trino/engine.h"

#include "base/text.h"
#include "engine/sql.h"

#include <string.h>

typedef struct Write {
    Trino *trino;
    Arena *arena;
    EbbError *error;
    Phrase statement, rest;
    TrinoObject *table;
    const char *alias;
    int64_t *affected; /* NULL if nobody asks */
} Write;

EbbStatus trino_unsupported(const Trino *trino, Phrase statement, EbbError *error) {
    const char *start = phrase_peek(statement).start;
    return FAIL(error, "this needs a warehouse in DuckDB, since ebb cannot run it on Trino: %s",
                text_excerpt(trino->arena, start, (size_t)(statement.end - start)));
}

static bool is_work(const Write *write) {
    return name_equal(write->table->schema, "temp");
}

static EbbStatus take_target(Write *write) {
    TRY(trino_take_table(write->trino, &write->rest, &write->table, write->error));
    phrase_accept(&write->rest, "AS");
    const Phrase next = phrase_peek(write->rest);
    const bool named =
        !phrase_is_empty(next) && !phrase_is(next, "WHERE") && !phrase_is(next, "SET");
    write->alias = named ? phrase_text(write->arena, phrase_take(&write->rest)) : TRINO_TARGET;
    return EBB_OK;
}

/* Expands a part of the statement, with TRINO_TARGET for the table's alias. */
static EbbStatus expand(const Write *write, Phrase part, const char **sql) {
    const char *text = phrase_requalify(write->arena, part, write->alias, TRINO_TARGET);
    return trino_expand(write->trino, phrase_of(text), sql, write->error);
}

static EbbStatus expand_condition(const Write *write, Phrase part, const char **sql) {
    return expand(write, phrase_is_empty(part) ? phrase_of("TRUE") : part, sql);
}

/* Gives the column called `name` its value, among `values`, which has one for each column. */
static EbbStatus assign(const Write *write, Names values, Phrase name, const char *value) {
    const char *folded = phrase_name(write->arena, name);
    for (size_t i = 0; i < values.count; i++) {
        if (name_equal(write->table->columns.items[i].name, folded)) {
            values.items[i] = value;
            return EBB_OK;
        }
    }
    return FAIL(write->error, "the table %s has no column %s", write->table->location,
                phrase_text(write->arena, name));
}

/* A value for each column: NULL, or else the target row's own. */
static EbbStatus default_values(const Write *write, bool null, Names *values) {
    *values = (Names){0};
    EACH(column, write->table->columns) {
        LIST_ADD(write->arena, values,
                 null ? "NULL"
                      : arena_format(write->arena, TRINO_TARGET ".%s",
                                     sql_name(write->arena, column->name)));
    }
    return arena_check(write->arena, write->error);
}

/* Takes an INSERT's list of columns, if it has one, and orders `query`'s like the table's. */
static EbbStatus arrange(Write *write, Phrase columns, const char **query) {
    Arena *arena = write->arena;
    if (phrase_is_empty(columns)) {
        return EBB_OK;
    }
    Names values, aliases = {0};
    TRY(default_values(write, true, &values));
    while (!phrase_is_empty(columns)) {
        const char *alias = arena_format(arena, "c%zu", aliases.count);
        TRY(assign(write, values, phrase_peek(phrase_take_until(&columns, ",")), alias));
        LIST_ADD(arena, &aliases, alias);
    }
    *query = arena_format(arena, "SELECT %s FROM (%s) q (%s)", names_join(arena, values, ", "),
                          *query, names_join(arena, aliases, ","));
    return EBB_OK;
}

static Phrase take_columns(Phrase *rest) {
    Phrase ahead = *rest;
    if (!phrase_accept(&ahead, "(") || phrase_is(phrase_peek(ahead), "SELECT")) {
        return (Phrase){rest->start, rest->start};
    }
    *rest = ahead;
    return phrase_take_until(rest, ")");
}

static void add(const Write *write, const char *rows) {
    TrinoObject *table = write->table;
    LIST_ADD(write->arena, &table->additions, (Addition){rows, table->removals.count});
    trino_note_change(write->trino, table);
}

static void remove_where(const Write *write, const char *condition) {
    TrinoObject *table = write->table;
    if (name_equal(condition, "TRUE")) {
        table->additions.count = 0;
        table->removals.count = 0;
    }
    LIST_ADD(write->arena, &table->removals, condition);
    trino_note_change(write->trino, table);
}

/* Computes rows for the table now. `rows` is NULL if there are none. */
static EbbStatus compute(const Write *write, const char *query, const char **rows) {
    const char *name;
    int64_t count;
    TrinoObject *work = trino_work_object(write->trino, "rows", &name);
    if (!work) {
        return FAIL_MEMORY(write->error);
    }
    TRY(trino_keep(write->trino, work, trino_cast_rows(write->arena, write->table->columns, query),
                   &count, write->error));
    *rows = count ? trino_rows(write->trino, work) : NULL;
    if (write->affected) {
        *write->affected += count;
    }
    return EBB_OK;
}

/* A work table is read many times, so it is computed afresh, rather than read through notes. */
static EbbStatus settle_work(const Write *write) {
    int64_t count;
    const char *all =
        arena_format(write->arena, "SELECT * FROM %s q", trino_rows(write->trino, write->table));
    return trino_keep(write->trino, write->table, all, &count, write->error);
}

static EbbStatus insert(Write *write) {
    const char *query;
    TRY(trino_take_table(write->trino, &write->rest, &write->table, write->error));
    const Phrase columns = take_columns(&write->rest);
    TRY(trino_expand(write->trino, write->rest, &query, write->error));
    TRY(arrange(write, columns, &query));
    const char *rows = trino_cast_rows(write->arena, write->table->columns, query);
    /* A first load is only counted, so that its rows are written just once. */
    if (is_work(write) || (write->affected && !write->table->remade)) {
        TRY(compute(write, query, &rows));
    } else if (write->affected) {
        TRY(trino_count(write->trino, rows, write->affected, write->error));
    }
    if (rows) {
        add(write, rows);
    }
    return EBB_OK;
}

static const char *target_rows(const Write *write) {
    return arena_format(write->arena, "%s " TRINO_TARGET, trino_rows(write->trino, write->table));
}

static EbbStatus delete_rows(Write *write) {
    const char *condition;
    TRY(take_target(write));
    if (!phrase_accept(&write->rest, "WHERE") && !phrase_is_empty(write->rest)) {
        return trino_unsupported(write->trino, write->statement, write->error);
    }
    TRY(expand_condition(write, write->rest, &condition));
    if (write->affected) {
        const char *rows = arena_format(write->arena, "(SELECT 1 FROM %s WHERE %s)",
                                        target_rows(write), condition);
        TRY(trino_count(write->trino, rows, write->affected, write->error));
    }
    remove_where(write, condition);
    return is_work(write) ? settle_work(write) : EBB_OK;
}

/* The select list for the rows as `assignments` leave them. */
static EbbStatus updated_values(const Write *write, Phrase assignments, const char **list) {
    Names values;
    TRY(default_values(write, false, &values));
    while (!phrase_is_empty(assignments)) {
        Phrase value = phrase_take_until(&assignments, ",");
        const Phrase name = phrase_peek(phrase_take_until(&value, "="));
        const char *sql;
        TRY(expand(write, value, &sql));
        TRY(assign(write, values, name, sql));
    }
    *list = names_join(write->arena, values, ", ");
    return EBB_OK;
}

/* `queries` give the rows that take the place of those for which `condition`, if any, holds. */
static EbbStatus exchange(const Write *write, const char *condition, Names queries) {
    Arena *arena = write->arena;
    EACH(query, queries) {
        *query = trino_cast_rows(arena, write->table->columns, *query);
    }
    const char *rows = arena_format(arena, "(%s)", names_join(arena, queries, " UNION ALL "));
    /* Otherwise each update would double the SQL that reads the table. */
    if (write->affected || !(is_work(write) || name_equal(condition, "TRUE"))) {
        TRY(compute(write, rows, &rows));
    }
    if (!rows) {
        return EBB_OK;
    }
    if (condition) {
        remove_where(write, condition);
    }
    add(write, rows);
    return is_work(write) ? settle_work(write) : EBB_OK;
}

static EbbStatus update(Write *write) {
    const char *values, *condition;
    TRY(take_target(write));
    if (!phrase_accept(&write->rest, "SET")) {
        return trino_unsupported(write->trino, write->statement, write->error);
    }
    TRY(updated_values(write, phrase_take_until(&write->rest, "WHERE"), &values));
    TRY(expand_condition(write, write->rest, &condition));
    const char *query = arena_format(write->arena, "SELECT %s FROM %s WHERE %s", values,
                                     target_rows(write), condition);
    return exchange(write, condition, names_of(write->arena, query));
}

typedef struct Merge {
    const char *source, *on;
    const char *replaced; /* a condition, if there is a WHEN MATCHED */
    Names queries;
} Merge;

static EbbStatus when_matched(const Write *write, Phrase clause, Merge *merge) {
    Arena *arena = write->arena;
    const char *condition, *values;
    phrase_accept(&clause, "AND");
    TRY(expand_condition(write, phrase_take_until(&clause, "THEN"), &condition));
    if (merge->replaced || !phrase_accept(&clause, "UPDATE SET")) {
        return trino_unsupported(write->trino, write->statement, write->error);
    }
    TRY(updated_values(write, clause, &values));
    merge->replaced = arena_format(arena, "EXISTS (SELECT 1 FROM %s WHERE (%s) AND (%s))",
                                   merge->source, merge->on, condition);
    LIST_ADD(arena, &merge->queries,
             arena_format(arena, "SELECT %s FROM %s JOIN %s ON %s WHERE %s", values,
                          target_rows(write), merge->source, merge->on, condition));
    return EBB_OK;
}

static EbbStatus when_not_matched(Write *write, Phrase clause, Merge *merge) {
    const Phrase columns = take_columns(&clause);
    const char *values;
    if (!phrase_accept(&clause, "VALUES (")) {
        return trino_unsupported(write->trino, write->statement, write->error);
    }
    TRY(expand(write, phrase_take_until(&clause, ")"), &values));
    const char *query =
        arena_format(write->arena, "SELECT %s FROM %s WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s)",
                     values, merge->source, target_rows(write), merge->on);
    TRY(arrange(write, columns, &query));
    LIST_ADD(write->arena, &merge->queries, query);
    return EBB_OK;
}

static EbbStatus merge_into(Write *write) {
    Merge merge = {0};
    TRY(take_target(write));
    if (!phrase_accept(&write->rest, "USING")) {
        return trino_unsupported(write->trino, write->statement, write->error);
    }
    TRY(trino_expand(write->trino, phrase_take_until(&write->rest, "ON"), &merge.source,
                     write->error));
    TRY(expand(write, phrase_take_until(&write->rest, "WHEN"), &merge.on));
    do {
        Phrase clause = phrase_take_until(&write->rest, "WHEN");
        if (phrase_accept(&clause, "MATCHED")) {
            TRY(when_matched(write, clause, &merge));
        } else if (phrase_accept(&clause, "NOT MATCHED THEN INSERT")) {
            TRY(when_not_matched(write, clause, &merge));
        } else {
            return trino_unsupported(write->trino, write->statement, write->error);
        }
    } while (!phrase_is_empty(write->rest));
    return exchange(write, merge.replaced, merge.queries);
}

EbbStatus trino_write(Trino *trino, Phrase statement, int64_t *affected, EbbError *error) {
    static const struct {
        const char *words;
        EbbStatus (*note)(Write *write);
    } forms[] = {{"INSERT INTO", insert},
                 {"DELETE FROM", delete_rows},
                 {"UPDATE", update},
                 {"MERGE INTO", merge_into}};
    Write write = {trino, trino->arena, error, statement, statement, .affected = affected};
    if (affected) {
        *affected = 0;
    }
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (phrase_accept(&write.rest, forms[i].words)) {
            return forms[i].note(&write);
        }
    }
    return trino_define(trino, statement, affected, error);
}
