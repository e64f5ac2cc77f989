/* The journal's actions and reasons, in words. */
#pragma once

#include "base/arena.h"

/* What follows the action, as in "deleted: ...". It suits one row or many. */
const char *words_reason(const char *action, const char *reason);

/* An SQL expression for the same, over the text expressions `action_sql` and `reason_sql`. */
const char *words_reason_sql(Arena *arena, const char *action_sql, const char *reason_sql);

/* A name or key as it would be typed into a shell, for the commands that reports suggest. */
const char *words_for_shell(Arena *arena, const char *word);

/* The counts in a table's summary that are no action, by their names in its JSON. Ends with NULL.
 */
extern const char *const WORDS_ASIDES[];
/* "3 spared: by ...", or NULL for a count of 0. */
const char *words_aside(Arena *arena, const char *kind, int64_t count);
