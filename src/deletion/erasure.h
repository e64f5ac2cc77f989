/* Erasure in a script's sources: finding one row and all that descends from it, in every version
 * and in the bookkeeping, and removing them. erasure.sql describes the relations. */
#pragma once

#include "deletion/tie.h"

typedef struct Erasure {
    Load *root;
    Ties ties;        /* those that lead down from the root */
    Strands *strands; /* for each table of the plan; none where the erasure does not reach */
} Erasure;

/* Finds what goes with the row that has this key, and changes nothing. The loads must stand by. */
EBB_CHECKED EbbStatus erasure_trace(Erasure *erasure, Load *root, const char *key);

/* Removes it, and keeps it out from now on. `found` tells whether there was any trace of it. */
EBB_CHECKED EbbStatus erasure_apply(const Erasure *erasure, bool *found);
