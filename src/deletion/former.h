/* A row that is removed for good leaves its key in the journal, and nothing to say whose it was.
 * So for each of its ties ebb keeps a hash of the values by which it named its parent, and an
 * erasure of that parent finds the key by them. */
#pragma once

#include "deletion/outcome.h"
#include "deletion/tie.h"

/* Call it with {outcome} bound, before any write. */
EBB_CHECKED EbbStatus former_remember(Load *load, Writes writes);

/* A relation with the `key` of the tie's former children, where the relation `marks` has the texts
 * by which they named their parents, and the `run` that removed each. */
const char *former_children(const Tie *tie, const char *marks);

/* Forgets the links of the tie's child to those parents. */
EBB_CHECKED EbbStatus former_forget(const Tie *tie, const char *marks);
