/* The way in for formats that are not read record by record. A converter writes one source's rows
 * to a sheet, which is CSV in a private spool, and from there on they are treated like any file's:
 * types are inferred from the text, an empty cell is NULL, and an empty row is skipped.
 *
 * To add a format, add its converter to the table in format.c. */
#pragma once

#include "intake/format/layout.h"
#include "intake/memory.h"
#include "script/plan.h"

/* Starts with `spool`, `path` and `error` set. It remembers a failed write. */
typedef struct Sheet {
    Spool *spool;
    const char *path; /* for messages */
    EbbError *error;

    /* The header, which may be set or extended at any time; rows may be shorter than it. Messages
     * then count the rows from 1. If it stays empty, the header is looked for among the rows, as in
     * a CSV file with commas. With no rows either, the source is not delivered. */
    Names names;
    Names key; /* as in Layout */

    Buffer buffer;
    size_t used;
    bool in_row;
    int64_t written;
    Buffer batches;
    size_t batch_count;
    EbbStatus status;
} Sheet;

/* UTF-8. */
void sheet_cell(Sheet *sheet, const char *bytes, size_t length);
/* A number that may have an exponent. It is written out in full, so that it is read as a number. */
void sheet_number(Sheet *sheet, const char *bytes, size_t length);
EBB_CHECKED EbbStatus sheet_end_row(Sheet *sheet);
/* Any piece of text that is CSV already. */
EBB_CHECKED EbbStatus sheet_add_csv(Sheet *sheet, const char *bytes, size_t length);
/* Whole rows of CSV, which will be read in the order of `rank`. The sheet can get no other rows. */
EBB_CHECKED EbbStatus sheet_add_batch(Sheet *sheet, int64_t rank, const char *bytes, size_t length,
                                      EbbError *error);

/* Writes a cell in at most 2 * length + 2 bytes, and gives its end. */
char *sheet_put_text(char *out, const char *bytes, size_t length);

/* Frees the sheet. If `status`, the converter's, is EBB_OK, makes `input` the sheet's rows and
 * reads their layout. `input` is the file that they came from; with none, it has only `path` set.
 */
EBB_CHECKED EbbStatus sheet_finish(Sheet *sheet, EbbStatus status, Arena *arena, MaskFinder find,
                                   InputFile *input, Layout *layout);

typedef struct Conversion {
    const EbbOptions *options;
    Arena *arena; /* outlives the sheet's names */
    const Source *source;
    const char *path;       /* for messages; it may not be on disk */
    const InputFile *input; /* unpacked, and recoded if the format is text */
    int descriptor; /* of the same, if the format asks: seekable, at its start, not to be closed */
    int64_t size;   /* never 0 */
} Conversion;

/* Must fail on a file that is cut off. Called once for each source that the file feeds. */
typedef EbbStatus (*Converter)(const Conversion *conversion, Sheet *sheet, EbbError *error);
