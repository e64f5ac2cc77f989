/* Offers rows and a test that are made in C to SQL, column by column and on the engine's threads.
 */
#pragma once

#include "engine/engine.h"

typedef struct Fingerprint {
    uint64_t low, high;
} Fingerprint;

/* Valid UTF-8. */
typedef struct FeedText {
    const char *bytes;
    size_t length;
} FeedText;

typedef struct FeedColumn {
    const char *name;
    enum {
        FEED_TYPED,   /* of `type` */
        FEED_PRINT,   /* Fingerprint */
        FEED_DIGEST,  /* uint32_t */
        FEED_POSITION /* int32_t */
    } kind;
    Type type;
} FeedColumn;

/* Room for one column of a batch. Text is FeedText, and a DOUBLE is a double. Any other type is a
 * signed integer of feed_width bytes: 0 or 1, a decimal's digits, or the days (DATE) or
 * microseconds (TIMESTAMP) since 1970. */
typedef struct FeedVector {
    size_t column; /* its position in the relation */
    void *values;
    uint64_t *valid; /* a bit for each row, all set; clear one for NULL */
} FeedVector;

typedef struct FeedBatch {
    const FeedVector *vectors; /* only those that the statement needs */
    size_t width, capacity;
    size_t rows; /* set by `fill` */
} FeedBatch;

size_t feed_width(Type type);

/* The rows come in parts, which may be read in any order, at once, and by any number of scans. */
typedef struct FeedRelation {
    const FeedColumn *columns;
    size_t width;
    size_t row_bytes; /* roughly, on average */
    void *context;
    /* Called as a statement is planned. Gives the number of parts. */
    size_t (*measure)(void *context, int64_t *rows);
    /* A cursor serves one thread. NULL if memory is short. */
    void *(*open)(void *context);
    void (*seek)(void *cursor, size_t part);
    /* The part's next rows, or none at its end. Text need last only until the next call. */
    EbbStatus (*fill)(void *cursor, FeedBatch *batch, EbbError *error);
    /* May come after `context` is gone. */
    void (*close)(void *cursor);
} FeedRelation;

/* Gives SQL that can follow FROM. The columns and the context must outlive its last use. */
EBB_CHECKED EbbStatus feed_relation(Engine *engine, const FeedRelation *relation, const char **sql,
                                    EbbError *error);

/* Answers for each fingerprint. Called from several threads at once. */
typedef void (*FeedTest)(void *context, const Fingerprint *prints, size_t count, bool *answers);

/* Gives the name of an SQL function of a fingerprint, which is false for NULL. The engine takes it
 * to have side effects, so it neither folds nor repeats a call. */
EBB_CHECKED EbbStatus feed_test(Engine *engine, FeedTest test, void *context, const char **sql,
                                EbbError *error);

/* Shows `test` each fingerprint that a query of one column gives. Unlike feed_test, it works on any
 * engine. */
EBB_CHECKED EbbStatus feed_visit(Engine *engine, const char *query, FeedTest test, void *context,
                                 EbbError *error);
