/* What an erasure takes out of the record of earlier runs, besides the erased keys' own entries. */
#pragma once

#include "warehouse/batch.h"

/* Removes from the script's stored summaries the samples of keys, and the notes that quote keys.
 * Removes the entries of its dropped tables, which nothing ties to a row any more. */
EBB_CHECKED EbbStatus redact_runs(const Batch *batch, const char *owner);
