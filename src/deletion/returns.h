/* Rows that come back. Every return is tentative: it joins {changes} before any evidence is looked
 * for, and stands only if none is found. So a cycle of rows that hold each other down comes back.
 */
#pragma once

#include "deletion/link.h"

/* Brings back the soft-deleted rows whose keys, as text, the template `keys` gives. */
EBB_CHECKED EbbStatus returns_by_hand(Load *load, const char *keys, int64_t *found);

/* Brings back, with their stored values, the rows that are delivered again in an older version. */
EBB_CHECKED EbbStatus returns_outdated(Load *load);

/* Brings back, at any depth, the rows that went only because a returning parent did. */
EBB_CHECKED EbbStatus returns_follow(Links links);
