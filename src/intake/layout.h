/* How one file is laid out: its separator, its header, and where its records begin. */
#pragma once

#include "intake/input.h"
#include "intake/split.h"

typedef struct Layout {
    Splitter splitter;
    Names names; /* trimmed, one for each field; "" if it has none. None if there is no header. */
    int64_t body, body_line; /* the offset and the line after the header */
} Layout;

/* `splitter.delimiter` is 0 to have it detected. */
EBB_CHECKED EbbStatus layout_read(Arena *arena, const InputFile *input, Splitter splitter,
                                  Layout *layout, EbbError *error);

/* These explain a fault in the record at `bytes`, which starts on `line`. */
EBB_CHECKED EbbStatus layout_fail_quote(const InputFile *input, int64_t line, const char *bytes,
                                        Split split, EbbError *error);
/* `valid` bytes of the record are text. */
EBB_CHECKED EbbStatus layout_fail_text(const InputFile *input, int64_t line, const char *bytes,
                                       size_t valid, EbbError *error);
