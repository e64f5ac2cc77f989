/* A table mirrors a file while its live rows are exactly that file's records. If the same file
 * comes again, every row is known to be in it, and no record needs to be found or fingerprinted. */
#pragma once

#include "change/load.h"

/* The file that the table mirrors; all 0 if there is none. */
EBB_CHECKED EbbStatus mirror_recall(const Load *load, Likeness *known);

/* Called once the outcome is settled. `written` tells whether the run changes any of the rows. */
void mirror_remember(Load *load, bool written);
