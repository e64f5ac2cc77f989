/* Merging a table's small and thinned-out row groups. DuckDB would do it at every commit, and so
 * write the newest rows again each night, and now and then a whole table at once, which doubles the
 * file. The engine leaves it undone unless it is asked. */
#pragma once

#include "engine/engine.h"

/* Lets the coming commit rewrite about a quarter of the largest table, and as much of each other.
 */
EBB_CHECKED EbbStatus tidy_at_commit(Engine *engine, Arena *arena, EbbError *error);
