/* Sources whose faulty records fail no run. Nothing here shows a value, which may be personal. */
#pragma once

#include "intake/scan/reader.h"

/* Some exporters quote a string, and then have it quoted again. */
void lenient_unquote(Field *field);

/* Notes what is wrong with a split record, and empties the fields that cannot be trusted. */
void lenient_mend(Reader *reader, size_t row, Split split);

/* "DOB is not a date" */
const char *lenient_misfit(Arena *arena, const Column *column);

/* Counts the blank required fields and the over-long text of the batch, once for each record. */
void lenient_count(const Reader *reader);
