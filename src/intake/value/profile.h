/* What converting rows needs from the profile, so that both read a value alike. */
#pragma once

#include "intake/scan/reader.h"

/* How a column's values are to be read in one file. */
Style profile_style(const Snapshot *snapshot, const Part *part, const Column *column);

/* Explains why a field of the reader's batch does not fit, or, given the SHOWS_ flag that it has,
 * why it is ambiguous. */
EBB_CHECKED EbbStatus profile_fail(const Reader *reader, size_t row, const Field *field,
                                   const Column *column, unsigned ambiguous, EbbError *error);
