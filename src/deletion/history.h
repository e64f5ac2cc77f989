/* HISTORY: a period for each version of each live row, by the runs' clocks. */
#pragma once

#include "change/load.h"

/* Call it after the table is written, with {outcome} and {written} bound. */
EBB_CHECKED EbbStatus history_write(Load *load, int64_t entries);
