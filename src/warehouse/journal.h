/* The journal: what happened to each key. ebb.journal is a view of written entries and implied
 * ones.
 *
 * A first load writes no entries. Its rows carry the run's number in the BIGINT column _ebb_first
 * instead, and the view shows an `inserted` entry for each (Table.journal_implied). An update keeps
 * the column; whoever removes such a row has its entry written out.
 *
 * Written entries are in ebb.entries, or packed (see packed.h). Read them all as {journalled}. */
#pragma once

#include "warehouse/batch.h"

/* Adds the rows of `query`, a template, under the bound {run}. The query gives system, key (text),
 * action, reason, effective_at, cause, line, parent_table and parent_key, in that order. */
EBB_CHECKED EbbStatus journal_write(const Sql *sql, const Table *table, const char *query);

typedef struct JournalChanges {
    /* As for journal_write, with two more columns: the _ebb_first of a row that is removed for
     * good, and the key as a BIGINT if {key_number}, a list of one column or none, has it.
     * Where there is a parent, the cause is NULL, which stands for that parent. */
    const char *query;
    int64_t count;
    bool implied;          /* some may have a _ebb_first; {implied} in the query */
    bool numbered_parents; /* every parent_key is an integer */
} JournalChanges;

/* As journal_write, for what a run does to a table's rows. */
EBB_CHECKED EbbStatus journal_write_changes(const Batch *batch, const Sql *sql, const Table *table,
                                            JournalChanges changes);

/* Writes out the implied entries of all the table's rows. */
EBB_CHECKED EbbStatus journal_write_implied(const Sql *sql, const Table *table);

/* Binds {journalled}. */
void journal_bind(Warehouse *warehouse, bool has_packed);

/* Defines ebb.journal for the catalog as it now stands. */
EBB_CHECKED EbbStatus journal_define(const Warehouse *warehouse);
