/* Writing a query's result as an aligned table, CSV with a header line, JSON or JSON Lines. */
#pragma once

#include "engine/sql.h"

typedef struct Output {
    const EbbOptions *options;
    FILE *file;
    Format format;  /* never FORMAT_DEFAULT or FORMAT_PARQUET */
    char delimiter; /* of CSV */
    bool terminal;  /* control characters are shown as escapes, in CSV too */
    /* A report for people, not data for programs: CSV text that a spreadsheet would take for a
     * formula gets an apostrophe before it. */
    bool report;
    int64_t *defused; /* counts those apostrophes, unless it is NULL */
} Output;

/* In the format that the options ask for; else a table on a terminal, and CSV anywhere else. */
Output output_for(const EbbOptions *options, FILE *file);

/* Writes the result of one SELECT and flushes it. Values are exact, and memory stays bounded.
 * `rows`, unless NULL, gets their number. */
EBB_CHECKED EbbStatus output_query(const Sql *sql, const char *template, Output output,
                                   int64_t *rows);

/* Writes finished text and flushes it. */
EBB_CHECKED EbbStatus output_text(Output output, const char *text, EbbError *error);
