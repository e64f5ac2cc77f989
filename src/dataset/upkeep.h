/* What the files that keep one dataset current share. */
#pragma once

#include "dataset/query.h"

typedef struct Upkeep {
    Shape full, incremental; /* `incremental` is built only for a phased dataset that has one */
    const Shape *shape;      /* the one that this run follows */

    bool frozen;   /* it never changes after its full load */
    bool narrowed; /* some changes do not drive it, so it may differ from its query */
    bool retains;  /* it is narrowed or soft, so it may hold rows that cannot be rebuilt */
    bool view;     /* it stores no rows */

    /* The rest is set only in a run. */
    Batch *batch;
    BatchTable *entry;
    Table *table;
    Sql sql; /* with the face's {columns} and {key} bound, and {table} once it exists */
    const char *snapshot; /* a view's rows by the last run's clock */
    bool refill;          /* every row of the query counts as touched */
} Upkeep;

struct Datasets {
    Batch *batch;
    LIST(Upkeep *) list;
};

/* How the catalog remembers a dataset, in Table.state. */
typedef struct State {
    bool narrowed, soft, published;
    const char *text; /* its columns and its SQL: if they are the same, nothing need be redefined */
} State;

/* What a run has found that a dataset should hold, and what it did hold, for the same keys. Both
 * are relations with the dataset's columns; `stored` has _ebb_first too. */
typedef struct Comparison {
    const char *fresh, *stored;
    bool purge; /* rows that the query no longer gives are removed, even from a soft dataset */
} Comparison;

/* storage.c and reshape.c: the objects in the warehouse ------------------------------------------
 */

State state_stored(const Table *table);
State state_wanted(const Upkeep *upkeep);

/* Turns a view into a table of the same rows. */
EBB_CHECKED EbbStatus storage_materialise(Upkeep *upkeep);
EBB_CHECKED EbbStatus storage_define_view(Upkeep *upkeep);
/* Creates the table with the query's rows, as a first load. */
EBB_CHECKED EbbStatus storage_create(Upkeep *upkeep);
/* Removes the table or view, but not the public view of it. */
EBB_CHECKED EbbStatus storage_drop(const Sql *sql, Table *table);
EBB_CHECKED EbbStatus storage_unpublish(const Sql *sql, const Table *table);
/* Gives the dataset its public view, or takes it away, and saves its catalog entry. */
EBB_CHECKED EbbStatus storage_publish(Upkeep *upkeep);

/* Alters a stored table to fit the shape, or drops it if it cannot be kept. Fails rather than lose
 * rows that cannot be rebuilt. */
EBB_CHECKED EbbStatus reshape_table(Upkeep *upkeep);

/* touched.c and lists.c: which rows to look at ---------------------------------------------------
 */

/* A query for the distinct keys that the run's driving changes touch, or NULL if there are none. */
const char *touched_keys(const Upkeep *upkeep);
/* A query for the keys of the live input rows that WHERE may have turned away, or NULL. */
const char *touched_unfiltered(const Upkeep *upkeep);

/* The name of a DELETESOURCE list that holds the row `d`, or NULL, as SQL. */
const char *lists_naming(const Upkeep *upkeep);
/* The names of the lists whose deletions the guard weighs, as SQL for IN. */
const char *lists_weighed(const Upkeep *upkeep);
bool lists_changed(const Upkeep *upkeep);
/* Adds queries for the keys of rows that matched a value which has left a list. */
void lists_add_released(const Upkeep *upkeep, Names *queries);

/* maintain.c, totals.c, check.c and changes.c: the rows ------------------------------------------
 */

/* Whether an input changed in some way, or as a whole. */
bool inputs_changed(const Shape *shape);
bool inputs_replaced(const Shape *shape);

/* Brings a table's rows in step, or works out how a view's have changed. */
EBB_CHECKED EbbStatus maintain_changes(Upkeep *upkeep);
/* The same by computing the whole query. */
EBB_CHECKED EbbStatus maintain_whole(Upkeep *upkeep);

/* The changed feed from whose changes alone a grouped table's totals can be adjusted, or NULL. */
const Feed *totals_cause(const Upkeep *upkeep);
EBB_CHECKED EbbStatus totals_adjust(const Upkeep *upkeep, const Feed *cause,
                                    Comparison *comparison);

/* Fails, naming a key, if one is NULL or repeats in the relation `rows`, or a NOT NULL column is.
 */
EBB_CHECKED EbbStatus check_rows(const Upkeep *upkeep, const char *rows);
/* Finds the differences, hands them to the datasets below and, unless the dataset is a view,
 * writes, journals and counts them. */
EBB_CHECKED EbbStatus changes_apply(Upkeep *upkeep, Comparison comparison);
