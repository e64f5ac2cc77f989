/* Evidence: a delete list names the row. */
#pragma once

#include "change/load.h"

/* A condition that the row `t` is on the list, as that stands after this run. */
const char *listed_condition(Loads loads, const Load *load, const Match *list);

EBB_CHECKED EbbStatus listed_find(Loads loads, Load *load);
