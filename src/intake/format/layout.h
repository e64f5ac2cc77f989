/* How one file is laid out: its separator, its header, and where its records begin. */
#pragma once

#include "intake/input.h"
#include "intake/scan/split.h"

/* No more of a file than this is read for its layout. */
enum { LONGEST_HEAD = 1 << 22 };

typedef enum LayoutKind {
    LAYOUT_CSV,
    LAYOUT_JSON_LINES,
    LAYOUT_SHEET /* a converter's CSV: rows are counted instead of lines, and may be short */
} LayoutKind;

typedef struct Layout {
    LayoutKind kind;
    Splitter splitter;
    Names key;        /* names that the header is expected to have */
    bool has_content; /* a header or, in JSON Lines, a line */
    Names names;      /* one for each field; "" if it has none */
    Field header;     /* its bytes, if it has several names */
    int64_t header_line;
    int64_t body, body_line; /* the offset and the line after the header */
} Layout;

/* Completes a layout of which the first three members are set. A delimiter of 0 is detected. With a
 * lenient splitter, a fault in the header fails nothing. */
EBB_CHECKED EbbStatus layout_read(Arena *arena, const InputFile *input, Layout *layout,
                                  EbbError *error);

/* Takes spaces of any kind, which nobody sees, from both ends of a column's name. */
void layout_trim_name(const char **bytes, size_t *length);

/* How many bytes at the start of a string are a byte-order mark. */
static inline size_t layout_mark_length(const char *bytes) {
    return bytes[0] == '\xEF' && bytes[1] == '\xBB' && bytes[2] == '\xBF' ? 3 : 0;
}

/* These explain a fault in the record at `bytes`, which starts on `line`. */
EBB_CHECKED EbbStatus layout_fail_quote(const InputFile *input, int64_t line, const char *bytes,
                                        Split split, EbbError *error);
/* `valid` bytes of the record are text. */
EBB_CHECKED EbbStatus layout_fail_text(const InputFile *input, int64_t line, const char *bytes,
                                       size_t valid, EbbError *error);
