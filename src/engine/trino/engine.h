/* What the files of the Trino engine share. Nothing outside this folder includes it.
 *
 * Trino has no transaction over several Iceberg tables, so this engine supplies one. Until the
 * commit, a statement that writes is only noted, as a condition on the rows that a table loses and
 * a query for those that it gains, and each later statement reads the table through those notes. So
 * a run is decided in full, guard included, before any table is touched. The commit records how to
 * undo itself, and then writes each table once.
 *
 *   trino/open.c     opening and closing, and the engine's interface
 *   trino/lock.c     one writer at a time
 *   trino/objects.c  tables and views as the transaction sees them
 *   trino/write.c    INSERT, DELETE, UPDATE and MERGE, as notes
 *   trino/define.c   CREATE, ALTER and DROP, as notes
 *   trino/work.c     work tables, which are VALUES where they are tiny
 *   trino/commit.c   the commit, and undoing one that was cut short
 *   trino/result.c   running one statement, and its values as text
 *   trino/feed.c     sending a file's rows
 *   trino/foreign.c  reading a source in place */
#pragma once

#include "engine/driver.h"
#include "engine/trino/client.h"
#include "engine/trino/tokens.h"

#include <time.h>

/* The warehouse's schema for the lock, the undo record and work tables. */
#define TRINO_WORK "ebb_work"
/* The alias of a table's row in the conditions under which it is removed. */
#define TRINO_TARGET "_ebb_target"

typedef enum ObjectKind { OBJECT_NONE, OBJECT_TABLE, OBJECT_VIEW } ObjectKind;

typedef struct TrinoColumn {
    const char *name; /* in lower case */
    const char *type; /* as Trino spells it */
} TrinoColumn;

typedef LIST(TrinoColumn) TrinoColumns;

typedef struct Addition {
    const char *rows; /* a relation with the table's columns */
    size_t removals;  /* how many of the table's removals came before it, and so spare it */
} Addition;

/* SQL in these notes is "expanded": in place of each table it has that table's rows as they were
 * then, made of VALUES and of markers for stored tables. trino_render fills those in. */
typedef struct TrinoObject {
    size_t number;
    const char *schema, *name; /* as ebb's SQL knows it, in lower case */
    const char *location;      /* as Trino knows it */
    ObjectKind stored;         /* what Trino has there */
    bool remote;               /* what is made from it is not fetched, however small */
    const char *snapshot;      /* the Iceberg snapshot to read, or NULL for the latest */

    ObjectKind kind;      /* what the transaction has there */
    bool remade;          /* whatever is stored is dropped or replaced, and is no longer read */
    TrinoColumns columns; /* none until they are needed */
    Names removals;       /* conditions on TRINO_TARGET */
    LIST(Addition) additions;
    const char *view; /* a view's query, not expanded; NULL until it is needed */
} TrinoObject;

typedef LIST(TrinoObject *) TrinoObjects;

struct Trino {
    Engine *engine;
    Arena *arena;
    Libcurl libcurl;
    TrinoAddress address;
    TrinoClient *client;
    const char *token; /* tells this engine's lock, statements and work tables from others' */

    TrinoObjects objects;
    TrinoObjects changed; /* in the order of their latest change */
    Names cleanup;        /* statements that drop what the work schema no longer needs */
    bool columns_read, views_read;
    bool confined; /* the queries that are streamed are a user's own */

    const char *lock; /* the view that is this engine's lock, if it has one */
    time_t renewed;   /* when that was made, by the clock that its name shows */
    bool renewing, lock_lost;
    bool abandoned;   /* a commit could not be undone, so the lock stays, to name its statements */
    bool unstoppable; /* the caller is told of progress, but cannot give up */
};

/* trino/result.c: `sql` goes to Trino as it is ------------------------------------------------ */

/* `written` may be NULL. */
EBB_CHECKED EbbStatus trino_run(Trino *trino, const char *sql, int64_t *written, EbbError *error);
/* With bare names looked up in one of the warehouse's schemas. */
EBB_CHECKED EbbStatus trino_run_in(Trino *trino, const char *schema, const char *sql,
                                   EbbError *error);
/* `columns` may be NULL. */
EBB_CHECKED EbbStatus trino_fetch(Trino *trino, Arena *arena, const char *sql, Rows *rows,
                                  TrinoColumns *columns, EbbError *error);
/* The same, for values that go back to Trino. They are not `whole` if a NUL has cut one short. */
EBB_CHECKED EbbStatus trino_fetch_values(Trino *trino, const char *sql, Rows *rows,
                                         TrinoColumns *columns, bool *whole, EbbError *error);
/* The nearest of ebb's types. */
Type trino_type(const char *type);
const char *trino_type_name(Arena *arena, Type type);

EBB_CHECKED EbbStatus trino_stream_open(Engine *engine, Arena *arena, const char *query,
                                        Stream **stream, EbbError *error);

/* trino/objects.c ----------------------------------------------------------------------------- */

/* Trino's name for one of the warehouse's schemas, and SQL for a table in it. */
const char *trino_schema(const Trino *trino, const char *schema);
const char *trino_location(const Trino *trino, const char *schema, const char *name);

/* What the warehouse's schemas hold now. */
EBB_CHECKED EbbStatus trino_list(Trino *trino, TrinoObjects *objects, EbbError *error);
/* NULL if there is none. */
TrinoObject *trino_find(TrinoObjects objects, const char *schema, const char *name);
/* Adds it, as OBJECT_NONE, if it is not known. NULL if memory is short. */
TrinoObject *trino_object(Trino *trino, const char *schema, const char *name);
/* Takes `schema.name` from a statement. */
EBB_CHECKED EbbStatus trino_take_object(Trino *trino, Phrase *rest, TrinoObject **object,
                                        EbbError *error);
/* The same for a table that must exist, whose columns are then known. */
EBB_CHECKED EbbStatus trino_take_table(Trino *trino, Phrase *rest, TrinoObject **table,
                                       EbbError *error);
void trino_note_change(Trino *trino, TrinoObject *object);

EBB_CHECKED EbbStatus trino_expand(Trino *trino, Phrase sql, const char **expanded,
                                   EbbError *error);
/* With Trino's names for the tables, for SQL that is to read them as they are stored. A user's
 * `own` SQL is otherwise left alone. */
const char *trino_locate(Trino *trino, const char *sql, bool own);
const char *trino_render(const Trino *trino, const char *expanded);

typedef struct TrinoReads {
    bool remote; /* some object that is */
    bool cheap;  /* it only filters work tables, and computes from their rows one by one */
} TrinoReads;

TrinoReads trino_reads(const Trino *trino, const char *expanded);

/* Expanded relations: all of a table's rows, and what is left of one addition. */
const char *trino_rows(const Trino *trino, const TrinoObject *table);
const char *trino_added_rows(const Trino *trino, const TrinoObject *table,
                             const Addition *addition);
/* Whether one of the table's removals, from the `first` on, holds. */
const char *trino_removed(const Trino *trino, const TrinoObject *table, size_t first);
/* A relation with `columns`, which are cast from `query`'s by position. */
const char *trino_cast_rows(Arena *arena, TrinoColumns columns, const char *query);
const char *trino_no_rows(Arena *arena, TrinoColumns columns);

/* trino/work.c -------------------------------------------------------------------------------- */

void trino_drop_later(Trino *trino, ObjectKind kind, const char *location);
/* A new object for trino_keep to fill, and its name in ebb's SQL. NULL if memory is short. */
TrinoObject *trino_work_object(Trino *trino, const char *label, const char **name);
/* Computes an expanded query, and makes its result all that `work` holds. */
EBB_CHECKED EbbStatus trino_keep(Trino *trino, TrinoObject *work, const char *query, int64_t *count,
                                 EbbError *error);
/* The same, but always into a stored table, and with its columns known. */
EBB_CHECKED EbbStatus trino_store(Trino *trino, TrinoObject *work, const char *query,
                                  int64_t *count, EbbError *error);
EBB_CHECKED EbbStatus trino_describe(Trino *trino, Arena *arena, const char *relation,
                                     TrinoColumns *columns, EbbError *error);
EBB_CHECKED EbbStatus trino_count(Trino *trino, const char *relation, int64_t *count,
                                  EbbError *error);
/* Both of those, in one statement. */
EBB_CHECKED EbbStatus trino_measure(Trino *trino, const char *relation, TrinoColumns *columns,
                                    int64_t *count, EbbError *error);

/* trino/write.c, trino/define.c and trino/feed.c ---------------------------------------------- */

/* Each takes one statement. */
EBB_CHECKED EbbStatus trino_write(Trino *trino, Phrase statement, int64_t *affected,
                                  EbbError *error);
EBB_CHECKED EbbStatus trino_define(Trino *trino, Phrase statement, int64_t *affected,
                                   EbbError *error);
EBB_CHECKED EbbStatus trino_unsupported(const Trino *trino, Phrase statement, EbbError *error);
/* Makes an expanded relation all that a table holds. */
void trino_replace_rows(Trino *trino, TrinoObject *table, const char *rows);

EBB_CHECKED EbbStatus trino_feed_relation(Engine *engine, const FeedRelation *relation,
                                          const char **sql, EbbError *error);
EBB_CHECKED EbbStatus trino_feed_visit(Engine *engine, const char *query, FeedTest test,
                                       void *context, EbbError *error);

/* trino/lock.c and trino/commit.c ------------------------------------------------------------- */

/* Waits for the lock, and gives what the warehouse held once it was taken. */
EBB_CHECKED EbbStatus trino_lock(Trino *trino, TrinoObjects *objects, EbbError *error);
/* Extends the lease if it is time to. Fails if the lock has been lost. */
EBB_CHECKED EbbStatus trino_renew(Trino *trino, EbbError *error);
/* The same, and it has been lost if the objects do not show it. */
EBB_CHECKED EbbStatus trino_confirm_lock(Trino *trino, TrinoObjects objects, EbbError *error);
EBB_CHECKED EbbStatus trino_unlock(Trino *trino, EbbError *error);
/* Sees to an end whatever writing the engine with this token has left running. */
EBB_CHECKED EbbStatus trino_silence(Trino *trino, const char *token, EbbError *error);
/* Whether the objects show a writer that is alive. */
bool trino_is_locked(const Trino *trino, TrinoObjects objects);
/* Sleeps a moment, or fails if `since` is longer ago than --wait. */
EBB_CHECKED EbbStatus trino_wait(Trino *trino, TrinoObjects objects, double since, EbbError *error);
const char *trino_new_token(Arena *arena);

EBB_CHECKED EbbStatus trino_commit(Trino *trino, EbbError *error);
/* Whether the objects show a commit that has not ended. */
bool trino_is_committing(TrinoObjects objects);
/* Under the lock: undoes such a commit, if there is one, and brings `objects` up to date. */
EBB_CHECKED EbbStatus trino_recover(Trino *trino, TrinoObjects *objects, EbbError *error);
