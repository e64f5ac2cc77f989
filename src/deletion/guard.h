/* The last gate: holds a whole run whose deletions look like an accident. */
#pragma once

#include "warehouse/batch.h"

/* A token is a plain hash of keys in any table, against which guesses can be tested. So a reader
 * who sees one source is shown none, and of the note that quotes one, only this start. */
#define GUARD_APPROVED "The deletions were approved"

/* Weighs every table's losses. If the run is to be held, sets the summary's token and holds. Also
 * gives each table's summary a sample of its deleted keys. */
EBB_CHECKED EbbStatus guard_judge(Batch *batch);
