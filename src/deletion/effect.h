/* The one place where a keyed source's rows, journal and history are written. */
#pragma once

#include "deletion/outcome.h"

/* Also fills in the table's Delta, if a dataset has asked for it. */
EBB_CHECKED EbbStatus effect_apply(Load *load, Writes writes);
