/* Reading a result of any size as text, a batch of rows at a time, in bounded memory. */
#pragma once

#include "engine/engine.h"

/* One value. It is not terminated, and may hold any character. `bytes` is NULL for NULL. */
typedef struct Cell {
    const char *bytes;
    size_t length;
} Cell;

typedef struct Stream Stream;

/* Starts `query`, which must be exactly one SELECT. The engine runs nothing else until the stream
 * is closed. Close it even if this fails. */
EBB_CHECKED EbbStatus stream_open(Engine *engine, Arena *arena, const char *query, Stream **stream,
                                  EbbError *error);
/* The same, in DuckDB only, for a query of ebb's own whose columns are all VARCHAR. It is planned
 * once, where the other is checked and described first. */
EBB_CHECKED EbbStatus stream_open_own(Engine *engine, Arena *arena, const char *query,
                                      Stream **stream, EbbError *error);
/* Accepts NULL. */
void stream_close(Stream *stream);

Columns stream_columns(const Stream *stream);

/* The next rows, one after another, valid until the next call. `count` is 0 at the end. */
EBB_CHECKED EbbStatus stream_next(Stream *stream, const Cell **cells, size_t *count,
                                  EbbError *error);

/* From now on the engine can reach no file but the warehouse, and no setting can be changed. */
EBB_CHECKED EbbStatus engine_confine(Engine *engine, EbbError *error);
