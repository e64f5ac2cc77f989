/* Names of tables and columns. They keep their spelling and match in any ASCII case, as in DuckDB.
 */
#pragma once

#include "base/arena.h"

typedef LIST(const char *) Names;

/* NULL equals only NULL. */
bool name_equal(const char *a, const char *b);

/* The position of `name`, or -1. */
ptrdiff_t names_find(Names names, const char *name);
bool names_have(Names names, const char *name);
/* Whether both hold the same names in the same order. */
bool names_equal(Names a, Names b);

/* A list of `name` alone, or an empty one for NULL. */
Names names_of(Arena *arena, const char *name);
/* Those of `a`, then the others of `b`. */
Names names_union(Arena *arena, Names a, Names b);
Names names_without(Arena *arena, Names names, Names unwanted);

const char *names_join(Arena *arena, Names names, const char *separator);

/* " Did you mean X?" for the known name nearest to a misspelt one, or "" if none is near. */
const char *names_suggest(Arena *arena, Names known, const char *misspelt);
