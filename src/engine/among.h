/* A quick test of whether an integer is among many others. Where a large table is searched for
 * many scattered keys or rows, DuckDB hashes each of its values. A bitmap needs no hash. */
#pragma once

#include "engine/sql.h"

/* Both texts are templates. */
typedef struct Picking {
    const char *value;
    const char *among; /* a query of one column, which is read at once */
    int64_t count;     /* of its rows, roughly */
} Picking;

/* Whether that many are worth a bitmap, on this engine. */
bool among_pays(const Engine *engine, int64_t count);

/* Binds `name` to the condition that the value is among the others, which have its type.
 * `joinless`, unless NULL, tells whether the engine needs no join for it. */
EBB_CHECKED EbbStatus among_bind(Sql *sql, const char *name, Picking picking, bool *joinless);
