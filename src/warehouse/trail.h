/* How far the journal can be trusted to name the rows of a table that changed.
 *
 * Some changes leave no entries: a first load, a rebuild, an edit that gives a column another
 * meaning, and any change to a table without a key or to a view. Each run therefore notes in the
 * catalog which tables it changed that way (Table.replaced), and for a view whose rows change only
 * with the same keys of a stored table, which table that is (Table.follows). */
#pragma once

#include "warehouse/batch.h"

/* Call it when every table of the batch has been written. */
EBB_CHECKED EbbStatus trail_record(const Batch *batch);
