/* Evidence: a snapshot lacks the row. */
#pragma once

#include "change/load.h"

/* Also binds {absent} to the absent rows that no gate spares, for the track set. */
EBB_CHECKED EbbStatus absent_find(Load *load);
