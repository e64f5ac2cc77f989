/* Counting a work table's rows by kind. A run does it many times, and often the engine needs no
 * statement for it. */
#pragma once

#include "engine/sql.h"

/* Gives each combination of values in `columns`, followed by the number of its rows, in order and
 * with NULLs last. `table` is a template, and `columns` are of text or booleans, with few values.
 */
EBB_CHECKED EbbStatus tally_rows(const Sql *sql, const char *table, Names columns, Rows *rows);
