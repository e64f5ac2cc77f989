/* Tables that Trino can read though they are not the warehouse's, and fingerprints of their rows,
 * all made there. */
#pragma once

#include "engine/engine.h"

typedef struct Foreign {
    const char *rows;    /* a relation that gives the same rows however often it is read */
    Columns columns;     /* of that */
    int64_t count;       /* of its rows */
    const char *version; /* the Iceberg snapshot that is read, or NULL if the rows were copied */
} Foreign;

/* `name` is catalog.schema.table. With `glance`, only the columns are wanted. The engine must be
 * remote. */
EBB_CHECKED EbbStatus foreign_open(Engine *engine, Arena *arena, const char *name, bool glance,
                                   Foreign *foreign, EbbError *error);

/* SQL for a fingerprint and a digest of the row `t`, as intake/snapshot.h describes them. */
const char *foreign_print(Arena *arena, Columns columns, const char *salt);
const char *foreign_digest(Arena *arena, Columns columns);
/* A negative number made from a fingerprint, to order rows that have no lines. */
const char *foreign_position(Arena *arena, const char *print_sql);
