/* Evidence: the row's parent is deleted, in this run or an earlier one. No live row is ever left
 * under a deleted parent, so rows that this run does not touch need only be checked against its own
 * deletions. */
#pragma once

#include "deletion/link.h"

/* Checks the child's arriving rows against the parents that earlier runs deleted. */
EBB_CHECKED EbbStatus cascade_from_earlier(const Link *link);

/* Checks all the child's rows against the parent's candidates that are new since the last call.
 * `more` is set if that adds any. */
EBB_CHECKED EbbStatus cascade_follow(Link *link, bool *more);

/* A condition that the parent of `t` is deleted, as far as the evidence so far tells. */
const char *cascade_has_deleted_parent(const Link *link);

/* Counts the new rows whose parent has never been seen. */
EBB_CHECKED EbbStatus cascade_count_orphans(const Link *link);

/* Keeps ebb.graves up to date for the parent. Call it once its {outcome} is bound. */
EBB_CHECKED EbbStatus cascade_dig_graves(const Link *link);
