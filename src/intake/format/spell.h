/* Writes typed values as they would be in a CSV file. */
#pragma once

#include "engine/fold.h"

/* A line of CSV for each row, from malloc; NULL if memory is short. */
char *spell_rows(FoldBatch batch, size_t *length);

/* Writes the day that is so many after 1970-01-01, and gives its end. It may spoil the
 * eight bytes after that. */
char *spell_date(char *out, int64_t days);
