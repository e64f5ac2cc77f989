/* Reading scattered rows of a large stored table, in little time and memory. */
#pragma once

#include "change/load.h"
#include "engine/among.h"
#include "engine/frugal.h"

/* `query` selects, from a relation `t` and with no WHERE clause, bookkeeping and the table's
 * `columns`. This keeps the rows that are picked as `name`. `count` may be NULL. */
EBB_CHECKED EbbStatus pick_keep(const Load *load, Sql *sql, const char *name, const char *query,
                                Names columns, Picking picking, int64_t *count);
/* The same, for a join that picks the rows anyway. Where that is as quick, `name` is all of
 * `query`. */
EBB_CHECKED EbbStatus pick_rows(const Load *load, Sql *sql, const char *name, const char *query,
                                Names columns, Picking picking);

bool pick_has_text(const Load *load, Names columns);
/* Before a plain scan of bookkeeping and `columns`. End it with frugal_end. */
EBB_CHECKED EbbStatus pick_begin_scan(const Load *load, Names columns, Frugal *frugal);
