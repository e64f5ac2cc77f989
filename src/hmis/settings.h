/* The community's settings, which become parameters of the rules and hold until new ones come. */
#pragma once

#include "warehouse/batch.h"

/* Adds those of the file that --settings names or, without it, those among `kept`, the last
 * import's parameters. The summary tells of any that are not the default. */
EBB_CHECKED EbbStatus settings_add_params(const Batch *batch, Names kept, Names *params);
