/* One run's work on the tables of one script: what its stages share. */
#pragma once

#include "script/problems.h"
#include "warehouse/summary.h"
#include "warehouse/users.h"

/* How the run changed a table's rows, for the datasets that read it.
 *
 * Both relations have the key, the columns asked for in `wanted`, the flag if there is one, and
 * _ebb_gone, which is true where the change is a deletion. `before` holds the old version of each
 * row that was updated, deleted or restored, and `after` the new version of each that was inserted,
 * updated, restored or soft-deleted. In a table with no key, a change is a deletion and an
 * insertion. */
typedef struct Delta {
    bool needed;  /* set by readers, before the table is written */
    Names wanted; /* likewise */

    bool whole;   /* any row may have changed, and there are no relations: the table is new or
                     rebuilt, or its columns or flag changed meaning */
    int64_t rows; /* how many changed; with 0 there are no relations */
    const char *before, *after;
} Delta;

/* Deletions that the guard weighs. */
typedef struct Loss {
    const char *system; /* set for one system's share of the table */
    int64_t rows, live; /* how many would go, of how many that were live */
    const char *keys;   /* a relation with the text column `key` */
    const char *least;  /* if set, the same for just those that are fit to be its sample */
    bool keyless;       /* `keys` holds whole rows, which are not to be shown */
    bool fewer_files;   /* the snapshot came in fewer files than last time */
    bool replay;        /* the snapshot is older than the table; `keys` has revived rows too */
} Loss;

/* What trail.h found for one table. */
typedef struct Trail {
    bool changed, replaced;
    int64_t follows;
} Trail;

typedef struct BatchTable {
    const PlanTable *plan;
    Table *table;
    TableSummary *summary;
    bool edited;  /* it exists, and its definition differs from the stored one */
    bool rebuild; /* --rebuild names it */
    Delta delta;
    LIST(Loss) losses;
    const Input *anchor; /* of a view: the input whose rows and key it has, if there is one */
    bool reads_clock;    /* of a view */
    Trail trail;
} BatchTable;

/* A delete list whose columns `theirs` are matched with values of the columns `ours` of `table`. */
typedef struct ListUse {
    const PlanTable *list, *table;
    Names theirs, ours;
} ListUse;

typedef LIST(ListUse) ListUses;

static inline ListUse list_use_of(Arena *arena, const PlanTable *table, const Match *list) {
    return (ListUse){list->table, table, name_list_texts(arena, list->theirs),
                     name_list_texts(arena, list->ours)};
}

typedef struct Batch {
    const EbbOptions *options;
    const Plan *plan;
    Problems *problems;
    Warehouse *warehouse;
    Sql sql;            /* with {run} and {now} bound */
    const char *now;    /* as in EbbOptions */
    const User *user;   /* NULL for the owner */
    const char *sender; /* whose rows the run is about, in tables that have a SENDER */
    bool short_cuts;    /* it may take those that only DuckDB has */
    bool packs;         /* its journal entries may be packed, since it will not change them */
    Rows remembering;   /* once read: the IDs of the tables that have remembered directives */
    EbbSummary *summary;
    LIST(BatchTable) tables; /* in the order of Plan.tables */
    ListUses list_uses;      /* of the datasets' lists, traced to sources: see datasets_prepare */
} Batch;

static inline BatchTable *batch_table(const Batch *batch, const PlanTable *plan) {
    return &batch->tables.items[plan->index];
}

bool batch_has(const Batch *batch, const Table *table);

/* Passes on the status of a step that reads the stored rows of every sender. Its error may quote or
 * count them, so the console keeps it from a user who sees only one source. */
EBB_CHECKED EbbStatus batch_shared_step(const Batch *batch, EbbStatus status);

/* Records the table's present definition and shape in the catalog. */
EBB_CHECKED EbbStatus batch_save(const Batch *batch, const BatchTable *table);

/* Each table's present columns, in the order of Plan.tables. NULL if memory is short. */
const Columns *batch_columns(const Batch *batch);
