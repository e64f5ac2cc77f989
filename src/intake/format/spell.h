/* Writes typed values as they would be in a CSV file. */
#pragma once

#include "engine/fold.h"

/* A Fold that gives a line of CSV for each row. */
char *spell_rows(const FoldVector *vectors, size_t width, size_t rows, size_t *length);
