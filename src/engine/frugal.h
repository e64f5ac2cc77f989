/* Reading a large column once. The engine then goes through a few buffers instead of keeping what
 * it has read, which spares it fresh memory, the dearest part of such a scan. */
#pragma once

#include "engine/engine.h"

/* Until frugal_end, statements must be plain scans of short values, in at most `columns` columns.
 * `usual` is for frugal_end. */
EBB_CHECKED EbbStatus frugal_begin(Engine *engine, Arena *arena, const EbbOptions *options,
                                   size_t columns, const char **usual, EbbError *error);
EBB_CHECKED EbbStatus frugal_end(Engine *engine, Arena *arena, const char *usual, EbbError *error);
