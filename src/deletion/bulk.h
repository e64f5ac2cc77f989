/* A second filter in front of the general path, for a delivery in which much of the table is new,
 * changed or spelled anew. A record is "plain" if its key comes once, and no gate or evidence can
 * bear on it. Those go straight from the file into the table, with only their keys and verdicts
 * held meanwhile. To the general path they are then like rows that were recognised. */
#pragma once

#include "change/load.h"

/* Call it between stage_prepare and stage_records. */
EBB_CHECKED EbbStatus bulk_apply(Load *load);
