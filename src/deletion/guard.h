/* The last gate: holds a whole run whose deletions look like an accident. */
#pragma once

#include "warehouse/batch.h"

/* Weighs every table's losses. If the run is to be held, sets the summary's token and holds. Also
 * gives each table's summary a sample of its deleted keys. */
EBB_CHECKED EbbStatus guard_judge(Batch *batch);
