/* TRACKDELETES IN [S]: a table of the keys that a source's snapshots have lacked. */
#pragma once

#include "change/load.h"

/* Creates the set, or keeps its columns like the source's key. */
EBB_CHECKED EbbStatus track_set_shape(const Load *load);

/* Finds the keys that enter and leave. Call it with {absent} bound. */
EBB_CHECKED EbbStatus track_set_decide(Load *load);

/* A relation of the keys that it will hold. */
const char *track_set_members(const Load *load);

EBB_CHECKED EbbStatus track_set_apply(const Load *load);
