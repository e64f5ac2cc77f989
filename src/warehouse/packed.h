/* Journal entries in a compact form, for runs that write many. In DuckDB a column of text costs ten
 * times what a column of numbers does. So the words that entries share are stored once, as a label,
 * and an integer key stays a number. The view ebb.unpacked shows them as ebb.entries would.
 *
 * Trino needs none of this, since its files code such columns by themselves. */
#pragma once

#include "warehouse/warehouse.h"

EBB_CHECKED EbbStatus packed_lay_out(const Sql *sql);

/* Adds the bound {entries}, as journal_write_changes describes them, of the bound table. */
EBB_CHECKED EbbStatus packed_write(const Sql *sql, bool numbered_parents);

/* Moves them all into ebb.entries, where they can be changed. */
EBB_CHECKED EbbStatus packed_unpack(const Sql *sql);
