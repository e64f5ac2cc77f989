/* Several systems feeding one table.
 *
 * Each system holds the keys of its latest delivery. The table has the row of the first listed
 * holder, with its name in _ebb_system; the others' rows wait in the shadow, to take over when it
 * lets go. A stored row that no system holds has no name there. */
#pragma once

#include "change/load.h"

/* Narrows {offers} to the winning row of each touched key, and binds {unheld} to the stored rows
 * that no system holds any longer. */
EBB_CHECKED EbbStatus systems_merge(Load *load);

/* Writes the shadow. Call it before the table is written, with {outcome} bound. */
EBB_CHECKED EbbStatus systems_apply(const Load *load);
