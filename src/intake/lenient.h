/* Sources whose faulty records fail no run. Nothing here shows a value, which may be personal. */
#pragma once

#include "intake/cell.h"
#include "intake/reader.h"

/* Some exporters quote a string, and then have it quoted again. */
void lenient_unquote(Field *field);

/* Notes what is wrong with a split record, and empties the fields that cannot be trusted. */
void lenient_mend(Reader *reader, size_t row, Split split);

typedef enum Fit { FIT_NONE, FIT_BLANK, FIT_VALUE } Fit;

/* What becomes of a field that does not fit its column as it stands. An APPROXIMATE source reads NA
 * and NULL as blanks, drops a date's time of day, and rounds a decimal. */
Fit lenient_fit(const Reader *reader, size_t row, const Field *field, const Column *column,
                Style style, CellValue *cell);

/* "DOB is not a date" */
const char *lenient_misfit(Arena *arena, const Column *column);

/* Counts the blank required fields and the over-long text of the batch, once for each record. */
void lenient_count(const Reader *reader);
