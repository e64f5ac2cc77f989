/* Has C turn a query's typed values into text, a batch at a time and on the engine's threads. That
 * is several times quicker than having the engine spell each value. */
#pragma once

#include "engine/feed.h"
#include "engine/stream.h"

/* One column of a batch, laid out as in feed.h, except that a BOOLEAN and a DOUBLE are text, and
 * that a TIMESTAMP counts in units of as many decimal places of a second as its type's `scale`.
 * What ebb has no type for is text; JSON, if it is nested. */
typedef struct FoldVector {
    Type type;
    size_t width; /* feed_width of the type */
    const void *values;
    const uint64_t *valid; /* a bit for each row; NULL if all are valid */
} FoldVector;

/* Gives UTF-8 from malloc, or NULL if memory is short. Called from several threads at once. */
typedef char *(*Fold)(const FoldVector *vectors, size_t width, size_t rows, size_t *length);

/* Like stream_open, but the stream has one column, whose cells add up to the texts of all batches
 * in order. `columns` are the query's. An engine folds only once. */
EBB_CHECKED EbbStatus fold_open(Engine *engine, Arena *arena, const char *query, Fold fold,
                                Columns *columns, Stream **stream, EbbError *error);
