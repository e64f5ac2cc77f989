/* The private folder beside the warehouse in which uploads wait, and downloads are prepared. */
#pragma once

#include "base/options.h"

typedef struct Depot {
    const char *path; /* NULL until it is open */
    int lock;
} Depot;

/* Makes the folder, and empties it of whatever a killed server left. Fails if another server has
 * it. */
EBB_CHECKED EbbStatus depot_open(Depot *depot, Arena *arena, const EbbOptions *options,
                                 EbbError *error);
/* Removes the folder, if it was opened. */
void depot_close(const Depot *depot);

/* Removes a folder with all that is in it. */
void depot_remove(const char *folder);

/* A file with no name, open for writing and reading. NULL, with errno set, on failure. */
FILE *depot_scratch(const Depot *depot, Arena *arena);
