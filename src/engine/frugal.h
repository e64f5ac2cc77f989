/* Doing large work in little memory. DuckDB only. */
#pragma once

#include "engine/engine.h"

/* What frugal_end puts back. Starts as {0}. */
typedef struct Frugal {
    const char *limit;
    size_t room;
    int64_t unspilled;
} Frugal;

/* For reading a large column once. The engine then goes through a few buffers instead of keeping
 * what it has read, which spares it fresh memory, the dearest part of such a scan. Until
 * frugal_end, statements must be plain scans of short values, in at most `columns` columns. */
EBB_CHECKED EbbStatus frugal_scan(Engine *engine, Arena *arena, size_t columns, Frugal *frugal,
                                  EbbError *error);
/* For any statements over about `bytes` of data. Until frugal_end, they and their work tables spill
 * to disk early. A limit that the user has set holds instead. */
EBB_CHECKED EbbStatus frugal_spill(Engine *engine, Arena *arena, int64_t bytes, Frugal *frugal,
                                   EbbError *error);
EBB_CHECKED EbbStatus frugal_end(Engine *engine, Arena *arena, Frugal frugal, EbbError *error);

/* Frees a work table before the transaction ends. */
EBB_CHECKED EbbStatus frugal_drop(Engine *engine, const char *name, EbbError *error);
