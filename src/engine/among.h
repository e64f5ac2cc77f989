/* A quick test of whether an integer is among many others. Where a large table is searched for
 * many scattered keys or rows, DuckDB hashes each of its values. A bitmap takes a fifth as long. */
#pragma once

#include "engine/sql.h"

/* Binds `name` to a condition that holds where `value`, a BIGINT, is among those that `query` gives
 * now. Both are templates. `count` is about how many there are. */
EBB_CHECKED EbbStatus among_bind(Sql *sql, const char *name, const char *value, const char *query,
                                 int64_t count);

/* Binds `name` to the rows of the relation `rows` that have, in the columns `key`, the values of a
 * row of the relation `others`. Both are names that are bound. */
EBB_CHECKED EbbStatus among_bind_rows(Sql *sql, const char *name, const char *rows, Columns key,
                                      const char *others, int64_t count);
