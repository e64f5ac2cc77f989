/* Writing a warehouse's file afresh, so that it holds nothing but its present rows. Deleted and
 * overwritten values otherwise linger in free blocks, in dictionaries and in statistics.
 *
 * Both calls need an engine that is open for writing, with no transaction under way. The engine
 * keeps its lock throughout, and the file changes in one step, at the very end. */
#pragma once

#include "engine/engine.h"

/* From now on the engine works on a private copy. What is committed there reaches the warehouse
 * only with engine_rewrite. */
EBB_CHECKED EbbStatus engine_work_on_copy(Engine *engine, EbbError *error);

/* Replaces the file with a new one that has the same objects, the user's own among them, and the
 * same owner and permissions. Afterwards the engine can only be closed. */
EBB_CHECKED EbbStatus engine_rewrite(Engine *engine, EbbError *error);
