/* Shows C a Parquet file's typed values, a batch at a time and on the engine's threads. Spelling
 * them there is several times quicker than having the engine do it. */
#pragma once

#include "engine/feed.h"

/* One column of a batch, laid out as in feed.h, except that a BOOLEAN and a DOUBLE are text, and
 * that a TIMESTAMP counts in units of as many decimal places of a second as its type's `scale`.
 * What ebb has no type for is text; JSON, if it is nested. */
typedef struct FoldVector {
    Type type;
    size_t width; /* feed_width of the type */
    const void *values;
    const uint64_t *valid; /* a bit for each row; NULL if all are valid */
} FoldVector;

typedef struct FoldBatch {
    const FoldVector *vectors;
    size_t width, rows;
    int64_t first_row; /* its place in the file */
} FoldBatch;

/* Gets the batches in any order, from several threads at once. False fails the reading. */
typedef bool (*Fold)(void *context, FoldBatch batch);

/* `columns` are the file's. An engine folds only once. */
EBB_CHECKED EbbStatus fold_parquet(Engine *engine, Arena *arena, const char *path, Fold fold,
                                   void *context, Columns *columns, EbbError *error);
