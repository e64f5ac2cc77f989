/* Conditions on the row `t` that look at other tables with EXISTS. */
#pragma once

#include "change/load.h"

typedef struct Lookups {
    const PlanTable *table;
    const Columns *columns; /* by the plan's index; none where they are not known */
    Loads loads;            /* empty where the condition is only checked */
} Lookups;

/* An ExprScope's `resolve`, for own columns, EXISTS and the columns of its rows. The context starts
 * with a Lookups. */
Value lookup_resolve(const ExprScope *scope, const Expr *expr);
/* The column that `expr` names, in `table` under `alias`. */
Value lookup_column(const ExprScope *scope, const Expr *expr, const PlanTable *table,
                    const char *alias);

/* A condition in which NULL counts as false, as does no condition. */
const char *lookup_condition(const Load *load, const Expr *condition);
void lookup_check(const PlanTable *table, const Expr *condition, const Columns *columns,
                  Problems *problems);

/* Whether some condition in the script looks among the stored rows of `owner`. */
bool lookup_reads_stored(const Load *owner);

/* Keeps the delivered rows that the load's scope looks among, since many scopes may look at the
 * same. Every source must have been staged. */
EBB_CHECKED EbbStatus lookup_prepare_scope(const Load *load);
