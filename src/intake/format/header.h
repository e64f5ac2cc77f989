/* From the names in a file to the columns of its source. */
#pragma once

#include "intake/records.h"

/* The column that a field so named belongs to: trimmed, prefixed, and under its present name. It is
 * "" if the field is to be skipped. `line` is 0 if the name is on none. */
EBB_CHECKED EbbStatus header_name(Snapshot *snapshot, const Part *part, int64_t line,
                                  const char *written, const char **name, EbbError *error);

/* Turns the names of the part's layout into those of columns, and gives the columns. */
EBB_CHECKED EbbStatus header_resolve(Snapshot *snapshot, Part *part, Names *columns,
                                     EbbError *error);

/* Sets each part's `field_of`, after the snapshot's names have changed. */
EBB_CHECKED EbbStatus header_map(const Snapshot *snapshot, EbbError *error);
