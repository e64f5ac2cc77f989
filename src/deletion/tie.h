/* The links that erasure follows from a row to others that are about it: PARENT, ERASEWITH, and the
 * delete lists, of sources or of datasets, that name it by its key.
 *
 * They are followed by text, since an erased parent may be no more than a key in the journal, and
 * later no more than a hash. */
#pragma once

#include "change/load.h"
#include "warehouse/clue.h"

typedef struct Tie {
    Load *child, *parent;
    Names ours, theirs;
    bool to_key; /* `theirs` is the parent's key, in order */
    bool loose;  /* as in Clue */
} Tie;

typedef LIST(Tie) Ties;

/* There must be a load, and the datasets must have been prepared. */
Ties ties_of(Arena *arena, Loads loads);

const char *tie_our_text(const Tie *tie);
const char *tie_their_text(const Tie *tie);
