/* Keeps erased rows, and whatever arrives below them, out of later deliveries. All that the
 * warehouse knows of them is keyed hashes: see keep_out.sql. */
#pragma once

#include "deletion/tie.h"

/* Remembers erased keys of a table, or the values by which a tie's children name erased parents.
 * `texts` is a relation with the column `key`. */
EBB_CHECKED EbbStatus keep_out_prepare(const Batch *batch);
EBB_CHECKED EbbStatus keep_out_keys(const Load *load, const char *texts);
EBB_CHECKED EbbStatus keep_out_children(const Tie *tie, const char *texts);

/* Whether the row with this key has been erased. */
EBB_CHECKED EbbStatus keep_out_holds(const Load *load, const char *key, bool *held);

/* Call it before any source is staged. In each load that has records to keep out, it binds
 * {barred}, their fingerprints, and sets Load.bars. */
EBB_CHECKED EbbStatus keep_out_find(Loads loads);
