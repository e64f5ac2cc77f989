/* The journal: what happened to each key. ebb.journal is a view of written entries and implied
 * ones.
 *
 * A first load writes no entries. Its rows carry the run's number in the BIGINT column _ebb_first
 * instead, and the view shows an `inserted` entry for each (Table.journal_implied). An update keeps
 * the column; whoever removes such a row first writes its entry out, with journal_write_implied. */
#pragma once

#include "warehouse/warehouse.h"

/* Adds the rows of `query`, a template, under the bound {run}. The query gives system, key (text),
 * action, reason, effective_at, cause, line, parent_table and parent_key, in that order. */
EBB_CHECKED EbbStatus journal_write(const Sql *sql, const Table *table, const char *query);

/* `rows` is a template for a relation with the table's key columns and _ebb_first. */
EBB_CHECKED EbbStatus journal_write_implied(const Sql *sql, const Table *table, const char *rows);

/* Defines ebb.journal for the catalog as it now stands. */
EBB_CHECKED EbbStatus journal_define(const Warehouse *warehouse);
