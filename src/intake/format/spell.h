/* Writes typed values as they would be in a CSV file. */
#pragma once

#include "engine/fold.h"

/* A line of CSV for each row, from malloc; NULL if memory is short. */
char *spell_rows(FoldBatch batch, size_t *length);
