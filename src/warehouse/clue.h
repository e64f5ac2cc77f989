/* How an erasure tells which rows of a table come from what is erased: by the text of some of
 * their columns. The sources give the clues, and each dataset passes them on. */
#pragma once

#include "base/column.h"

/* Columns whose values tell whether a row comes from what is erased. */
typedef struct Clue {
    Names columns;
    const char *sender; /* the column that must hold the run's sender as well, or NULL */
    bool loose;         /* text meets a number, so leading zeros do not count */
    bool ambiguous;     /* a row of another origin may have the same values */
    /* Relations with the column `key`, for clue_text. A value that is in neither tells nothing.
     * With no `known`, all values but the erased ones are other people's. */
    const char *erased, *known;
} Clue;

/* One way by which erased values can reach a table. Any of its clues will do. */
typedef LIST(Clue) Strand;
typedef LIST(Strand) Strands;

/* The columns of the row `t` as the text that is compared. NULL if any of them is. */
const char *clue_text(Arena *arena, Columns columns, bool loose);

/* The key's columns as text columns, and a select list that gets them from the journal's `key`. */
Columns clue_key_columns(Arena *arena, Names key);
const char *clue_key_parts(Arena *arena, Names key);
