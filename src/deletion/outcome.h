/* Sets the evidence against the changes: one net effect for each key. Nothing is written yet. */
#pragma once

#include "change/load.h"

/* How many rows each kind of write has. */
typedef struct Writes {
    int64_t entries, removed, marked, written, kept_out;
    int64_t written_live;
    bool all_changes; /* every row of {changes} is written, and is live */
} Writes;

/* Binds {outcome}, which outcome.sql describes, and counts it into the summary. */
EBB_CHECKED EbbStatus outcome_decide(Load *load, Writes *writes);
/* The same for changes that no evidence bears on. Their {outcome} is computed wherever it is read.
 */
EBB_CHECKED EbbStatus outcome_derive(Load *load, Writes *writes);
