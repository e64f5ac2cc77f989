/* One row for each key: refuses NULL keys and duplicates that nothing decides between. */
#pragma once

#include "change/load.h"

/* Binds {offers} to the staged rows that are not directives, one for each key and system. */
EBB_CHECKED EbbStatus keys_settle(Load *load);
