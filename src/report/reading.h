/* What the commands that only read a warehouse share. */
#pragma once

#include "report/output.h"
#include "warehouse/warehouse.h"

typedef struct Reading {
    const EbbOptions *options;
    Warehouse warehouse;
    Output output;
} Reading;

typedef EbbStatus (*Reader)(Reading *reading, const void *request);

/* Opens the warehouse for reading, calls `reader`, and closes it again. */
EBB_CHECKED EbbStatus reading_do(const EbbOptions *options, FILE *out, Reader reader,
                                 const void *request, EbbError *error);

/* `table` as the script that was last run on it defines it, in that script's `plan`. NULL if the
 * script no longer has it. */
EBB_CHECKED EbbStatus reading_definition(const Reading *reading, const Table *table, Plan *plan,
                                         const PlanTable **definition);

/* Binds what table_bind does, and {live}: whether the row `t` is not soft-deleted. For a source
 * with SYSTEMS, {shadow} is the table of the rows that outranked systems hold. */
void reading_bind(Sql *sql, const Table *table);
