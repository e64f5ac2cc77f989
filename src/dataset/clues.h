/* Carries an erasure's clues from a dataset's inputs to its own columns. */
#pragma once

#include "dataset/upkeep.h"
#include "warehouse/clue.h"

/* `strands` has those of every table before the dataset. A strand is left with no clue if the
 * dataset keeps none of its columns unchanged, or if one row's values can come from another's. */
Strands clues_follow(const Upkeep *upkeep, const Strands *strands);

/* Conditions on the dataset's row `t`: that it comes from what is erased, and that it cannot. */
const char *clues_condemn(const Upkeep *upkeep, Strands strands);
const char *clues_clear(const Upkeep *upkeep, Strands strands);

/* A relation of the erased keys, if the dataset's key is just one clue's columns. Otherwise NULL.
 */
const char *clues_erased_keys(const Upkeep *upkeep, Strands strands);
