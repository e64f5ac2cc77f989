/* The rows that an export or an audit log takes: some of one table's, and perhaps their
 * descendants. */
#pragma once

#include "report/reading.h"

typedef struct Member {
    const Table *table;
    const PlanTable *definition; /* NULL if the script no longer has the table */
    Sql sql;                     /* with the table, and {rows}: its chosen rows, whole */
    bool grew;                   /* its children have yet to follow */
} Member;

typedef LIST(Member) Family;

/* Follows the options "where" and "with-children". `table` comes first, and each table that
 * descends from it is a member even if none of its rows is chosen. */
EBB_CHECKED EbbStatus family_choose(const Reading *reading, const Table *table, Family *family);

/* The rows of `table` that meet `condition`, SQL about `t`, and their descendants: deleted ones
 * too.
 */
EBB_CHECKED EbbStatus family_below(const Reading *reading, const Table *table,
                                   const char *condition, Family *family);

/* `condition` as SQL over the member's row `t`. */
EBB_CHECKED EbbStatus family_condition(const Reading *reading, const Member *member,
                                       const Expr *condition, const char **sql);
