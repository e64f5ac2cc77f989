/* A spreadsheet stores dates and times as numbers; only a cell's format tells which it holds. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct NumberStyle {
    bool has_date, has_time;
    bool elapsed; /* hours go on past 24 */
    int zeros;    /* 5 for the format 00000, as used for postal codes */
} NumberStyle;

NumberStyle xlsx_built_in_style(long id);
NumberStyle xlsx_style(const char *code);

enum { XLSX_VALUE_ROOM = 64 };

/* Spells a stored number as a CSV file would have it, and gives the length. 0 if it is fine as it
 * is; -1 if it is no number, or no date although it should be. */
int xlsx_spell(const char *bytes, size_t length, NumberStyle style, bool from_1904,
               char out[XLSX_VALUE_ROOM]);
