/* Tells the guard what a source would lose. Call it with {outcome} bound, before any write. */
#pragma once

#include "change/load.h"

EBB_CHECKED EbbStatus losses_weigh(Load *load);
