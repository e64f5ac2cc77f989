/* Writes what a transaction has noted, in three steps.
 *
 *   1. The view `undo` is made in the work schema. Its rows are the statements that take each table
 *      back to its present snapshot, drop what is new, and put back what is replaced.
 *   2. The tables are written. Whatever is replaced or dropped is only moved to the work schema.
 *   3. The view is dropped. That is the moment at which the run has happened.
 *
 * Whoever finds that view without a live writer runs its statements, any number of times over. */
#include "engine/trino/engine.h"

#include "base/text.h"
#include "engine/sql.h"

#include <inttypes.h>
#include <string.h>

static const char UNDO[] = "undo";

/* Trino limits a statement's stages and its length. */
enum { TABLES_AT_ONCE = 20, JOINS_AT_ONCE = 30, BYTES_AT_ONCE = 400000 };

typedef struct Commit {
    Trino *trino;
    Arena *arena;
    EbbError *error;
    Names undo; /* rows of VALUES */
} Commit;

static const char *kind_word(ObjectKind kind) {
    return kind == OBJECT_VIEW ? "VIEW" : "TABLE";
}

/* The caller may give up only between statements: a cancelled one might still commit, after its
 * table had been rolled back. */
static EbbStatus run_in(const Commit *commit, const char *schema, const char *sql) {
    Trino *trino = commit->trino;
    const bool unstoppable = trino->unstoppable;
    if (!unstoppable) {
        TRY(options_progress(trino->engine->options, trino->engine->activity, -1, commit->error));
    }
    trino->unstoppable = true;
    const EbbStatus status = trino_run_in(trino, schema, sql, commit->error);
    trino->unstoppable = unstoppable;
    return status;
}

static EbbStatus run(const Commit *commit, const char *format, ...) PRINTF(2, 3);

static EbbStatus run(const Commit *commit, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *sql = arena_vformat(commit->arena, format, arguments);
    va_end(arguments);
    return run_in(commit, "main", sql);
}

/* Where a stored object waits until the commit is over: its name in the work schema. */
static const char *aside_name(const Commit *commit, const TrinoObject *object) {
    return arena_format(commit->arena, "old_%s_%zu", commit->trino->token, object->number);
}

static const char *aside(const Commit *commit, const TrinoObject *object) {
    return trino_location(commit->trino, TRINO_WORK, aside_name(commit, object));
}

/* Where a table is made: beside the one that it replaces, which others can read meanwhile. */
static const char *draft(const Commit *commit, const TrinoObject *table) {
    return table->stored ? trino_location(commit->trino, table->schema,
                                          arena_format(commit->arena, "_ebb_new_%s", table->name))
                         : table->location;
}

/* Step 1 -------------------------------------------------------------------------------------- */

/* Others do not honour ebb's lock, and undoing must not drop a table that one of them has made. */
static EbbStatus check_unchanged(const Commit *commit, TrinoObjects now) {
    EACH(item, commit->trino->changed) {
        const TrinoObject *found = trino_find(now, (*item)->schema, (*item)->name);
        if ((found ? found->stored : OBJECT_NONE) != (*item)->stored) {
            return FAIL(commit->error, "someone else made or dropped %s during this run",
                        (*item)->location);
        }
    }
    return EBB_OK;
}

static EbbStatus read_snapshots(const Commit *commit, Names queries) {
    Trino *trino = commit->trino;
    Rows rows;
    TRY(trino_fetch(trino, commit->arena, names_join(commit->arena, queries, "\nUNION ALL "), &rows,
                    NULL, commit->error));
    for (size_t i = 0; i < rows.count; i++) {
        const size_t number = (size_t)rows_number(rows, i, 0);
        if (number < trino->objects.count) {
            trino->objects.items[number]->snapshot =
                arena_format(commit->arena, "%" PRId64, rows_number(rows, i, 1));
        }
    }
    return EBB_OK;
}

/* From here on, the notes read each table that is written as it was before. */
static EbbStatus pin_snapshots(const Commit *commit) {
    Names queries = {0};
    EACH(item, commit->trino->changed) {
        const TrinoObject *table = *item;
        if (!table->remade) {
            const char *refs = arena_format(commit->arena, "%s$refs", table->name);
            LIST_ADD(
                commit->arena, &queries,
                arena_format(commit->arena, "SELECT %zu, snapshot_id FROM %s WHERE name = 'main'",
                             table->number, trino_location(commit->trino, table->schema, refs)));
        }
        if (queries.count == TABLES_AT_ONCE) {
            TRY(read_snapshots(commit, queries));
            queries.count = 0;
        }
    }
    return queries.count ? read_snapshots(commit, queries) : EBB_OK;
}

/* With `only_if`, the statement is run only if the work schema has an object of that name. */
static void add_undo(Commit *commit, const TrinoObject *object, const char *only_if,
                     const char *statement) {
    Arena *arena = commit->arena;
    LIST_ADD(arena, &commit->undo,
             arena_format(arena, "(%zu, %s, %s, CAST(%s AS BIGINT), %s, %s)", commit->undo.count,
                          sql_literal(arena, trino_schema(commit->trino, object->schema)),
                          sql_literal(arena, object->name),
                          object->snapshot ? object->snapshot : "NULL", sql_literal(arena, only_if),
                          sql_literal(arena, statement)));
}

static EbbStatus plan_undo(Commit *commit, const TrinoObject *object) {
    Arena *arena = commit->arena;
    if (!object->remade && !object->snapshot) {
        return FAIL(commit->error, "%s has no Iceberg snapshot to go back to", object->location);
    }
    if (!object->remade) {
        add_undo(commit, object, NULL,
                 arena_format(arena, "CALL system.rollback_to_snapshot(%s, %s, %s)",
                              sql_literal(arena, trino_schema(commit->trino, object->schema)),
                              sql_literal(arena, object->name), object->snapshot));
        return EBB_OK;
    }
    const char *only_if = object->stored ? aside_name(commit, object) : NULL;
    if (object->kind == OBJECT_TABLE && object->stored) {
        add_undo(commit, object, NULL,
                 arena_format(arena, "DROP TABLE IF EXISTS %s", draft(commit, object)));
    }
    if (object->kind) {
        add_undo(
            commit, object, only_if,
            arena_format(arena, "DROP %s IF EXISTS %s", kind_word(object->kind), object->location));
    }
    if (object->stored) {
        add_undo(commit, object, only_if,
                 arena_format(arena, "ALTER %s %s RENAME TO %s", kind_word(object->stored),
                              aside(commit, object), object->location));
    }
    return EBB_OK;
}

static EbbStatus create_schemas(const Commit *commit, TrinoObjects now) {
    Names present = {0};
    EACH(object, now) {
        present = names_union(commit->arena, present, names_of(commit->arena, (*object)->schema));
    }
    EACH(object, commit->trino->changed) {
        const char *schema = (*object)->schema;
        if (!names_have(present, schema)) {
            LIST_ADD(commit->arena, &present, schema);
            TRY(run(commit, "CREATE SCHEMA IF NOT EXISTS %s",
                    sql_name(commit->arena, trino_schema(commit->trino, schema))));
        }
    }
    return EBB_OK;
}

static EbbStatus prepare(Commit *commit) {
    TrinoObjects now;
    TRY(trino_list(commit->trino, &now, commit->error));
    TRY(trino_confirm_lock(commit->trino, now, commit->error));
    TRY(check_unchanged(commit, now));
    TRY(pin_snapshots(commit));
    EACH(object, commit->trino->changed) {
        TRY(plan_undo(commit, *object));
    }
    return create_schemas(commit, now);
}

/* Step 2 -------------------------------------------------------------------------------------- */

static size_t count_joins(const char *sql) {
    size_t joins = 0;
    for (Phrase rest = phrase_of(sql); !phrase_is_empty(rest);) {
        const Phrase token = phrase_take(&rest);
        joins += phrase_is(token, "JOIN") || phrase_is(token, "EXISTS") || phrase_is(token, "IN");
    }
    return joins;
}

/* A query for as many of the table's additions, from `next` on, as one statement can take. */
static const char *take_additions(const Commit *commit, const TrinoObject *table, size_t *next) {
    Text query = {.arena = commit->arena};
    size_t joins = 0;
    for (; *next < table->additions.count; ++*next) {
        const char *rows = trino_added_rows(commit->trino, table, &table->additions.items[*next]);
        joins += count_joins(rows);
        if (query.length &&
            (joins > JOINS_AT_ONCE || query.length + strlen(rows) > BYTES_AT_ONCE)) {
            break;
        }
        text_addf(&query, "%sSELECT * FROM %s", query.length ? "\nUNION ALL " : "", rows);
    }
    return query.length ? trino_render(commit->trino, text_string(&query))
                        : trino_no_rows(commit->arena, table->columns);
}

static EbbStatus write_table(const Commit *commit, const TrinoObject *table) {
    const char *location = table->remade ? draft(commit, table) : table->location;
    size_t next = 0;
    engine_set_activity(commit->trino->engine,
                        arena_format(commit->arena, "Committing %s", table->name));
    if (table->remade) {
        TRY(run(commit, "CREATE TABLE %s AS %s", location, take_additions(commit, table, &next)));
    } else if (table->removals.count) {
        const char *removed = trino_render(commit->trino, trino_removed(commit->trino, table, 0));
        TRY(run(commit, "DELETE FROM %s WHERE %s", location,
                phrase_requalify(commit->arena, phrase_of(removed), TRINO_TARGET, location)));
    }
    while (next < table->additions.count) {
        TRY(run(commit, "INSERT INTO %s %s", location, take_additions(commit, table, &next)));
    }
    return EBB_OK;
}

static EbbStatus put_in_place(const Commit *commit, const TrinoObject *object) {
    Trino *trino = commit->trino;
    if (object->stored) {
        TRY(run(commit, "ALTER %s %s RENAME TO %s", kind_word(object->stored), object->location,
                aside(commit, object)));
    }
    if (object->kind == OBJECT_VIEW) {
        const char *sql = arena_format(commit->arena, "CREATE VIEW %s AS %s", object->location,
                                       trino_locate(trino, object->view, false));
        return run_in(commit, object->schema, sql);
    }
    return object->kind == OBJECT_TABLE && object->stored
               ? run(commit, "ALTER TABLE %s RENAME TO %s", draft(commit, object), object->location)
               : EBB_OK;
}

/* Nothing is moved until all rows are written, since they may be read from what is replaced. */
static EbbStatus write_all(const Commit *commit) {
    const TrinoObjects changed = commit->trino->changed;
    const char *undo = trino_location(commit->trino, TRINO_WORK, UNDO);
    TRY(run(commit,
            "CREATE VIEW %s AS SELECT * FROM (VALUES\n%s)\n"
            "u (step, table_schema, table_name, snapshot_id, only_if, statement)",
            undo, names_join(commit->arena, commit->undo, ",\n")));
    EACH(object, changed) {
        TRY((*object)->kind == OBJECT_TABLE ? write_table(commit, *object) : EBB_OK);
    }
    for (int views = 0; views <= 1; views++) {
        EACH(object, changed) {
            if ((*object)->remade && ((*object)->kind == OBJECT_VIEW) == views) {
                TRY(put_in_place(commit, *object));
            }
        }
    }
    return EBB_OK;
}

/* Undoing ------------------------------------------------------------------------------------- */

bool trino_is_committing(TrinoObjects objects) {
    return trino_find(objects, TRINO_WORK, UNDO) != NULL;
}

EbbStatus trino_recover(Trino *trino, TrinoObjects *objects, EbbError *error) {
    const Commit commit = {.trino = trino, .arena = trino->arena, .error = error};
    const char *undo = trino_location(trino, TRINO_WORK, UNDO);
    if (!trino_is_committing(*objects)) {
        return EBB_OK;
    }
    engine_set_activity(trino->engine, "Rolling an interrupted run back");
    Rows rows;
    TRY(trino_fetch(
        trino, trino->arena,
        arena_format(trino->arena, "SELECT only_if, statement FROM %s ORDER BY step", undo), &rows,
        NULL, error));
    for (size_t i = 0; i < rows.count; i++) {
        const char *only_if = rows_text(rows, i, 0);
        if ((!only_if || trino_find(*objects, TRINO_WORK, only_if)) &&
            run(&commit, "%s", rows_text(rows, i, 1)) != EBB_OK) {
            return FAIL(error,
                        "cannot roll an interrupted run back with `%s`: %s. %s lists the steps",
                        rows_text(rows, i, 1), error->message, undo);
        }
    }
    TRY(run(&commit, "DROP VIEW %s", undo));
    return trino_list(trino, objects, error);
}

/* What a statement that failed has left. Without the lock, that might be another writer's work. */
static EbbStatus take_stock(Trino *trino, TrinoObjects *objects, EbbError *error) {
    TRY(trino_silence(trino, trino->token, error));
    TRY(trino_list(trino, objects, error));
    return trino_confirm_lock(trino, *objects, error);
}

static EbbStatus undo_own(Trino *trino, EbbError *error) {
    TrinoObjects objects;
    TRY(take_stock(trino, &objects, error));
    return trino_recover(trino, &objects, error);
}

/* Step 3 -------------------------------------------------------------------------------------- */

/* If the answer is lost, the view itself tells whether the run has happened. */
static EbbStatus conclude(const Commit *commit) {
    Trino *trino = commit->trino;
    if (run(commit, "DROP VIEW %s", trino_location(trino, TRINO_WORK, UNDO)) == EBB_OK) {
        return EBB_OK;
    }
    EbbError second;
    TrinoObjects objects;
    if (take_stock(trino, &objects, &second) != EBB_OK) {
        trino->abandoned = true;
        return FAIL(commit->error, "%s. The run is applied in full or not at all; `ebb runs` tells",
                    commit->error->message);
    }
    return trino_is_committing(objects) ? EBB_FAILED : EBB_OK;
}

EbbStatus trino_commit(Trino *trino, EbbError *error) {
    Commit commit = {.trino = trino, .arena = trino->arena, .error = error};
    engine_set_activity(trino->engine, "Committing");
    TRY(prepare(&commit));
    if (commit.undo.count == 0) {
        return EBB_OK;
    }
    EbbStatus status = write_all(&commit);
    if (status == EBB_OK) {
        status = options_progress(trino->engine->options, "Committing", -1, error);
    }
    trino->unstoppable = true;
    status = status == EBB_OK ? conclude(&commit) : status;
    if (status == EBB_OK) {
        EACH(object, trino->changed) {
            if ((*object)->remade && (*object)->stored) {
                trino_drop_later(trino, (*object)->stored, aside(&commit, *object));
            }
        }
        return EBB_OK;
    }
    EbbError second;
    if (!trino->abandoned && undo_own(trino, &second) != EBB_OK) {
        trino->abandoned = true;
        error_set(error, "%s. What was written will be rolled back by ebb's next command",
                  error->message);
    }
    return status;
}
