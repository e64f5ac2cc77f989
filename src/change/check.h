/* Whether an import's clauses suit its columns. */
#pragma once

#include "script/problems.h"

/* Adds a problem for each clause that names a missing column, or one of the wrong type. Clauses
 * that reach into other tables are left to deletion/sources.h. */
void check_import(const PlanTable *table, Columns columns, Problems *problems);

/* The part of that which finds columns named like those that ebb would add. */
void check_clashes(const PlanTable *table, Columns columns, Problems *problems);
