/* The formats that a source's file may have, and the steps that make one ready to be scanned. */
#pragma once

#include "intake/find.h"
#include "intake/format/convert.h"
#include "intake/format/unpack.h"

/* The length of the name without its endings for format and packing, if they are known; else 0. */
size_t format_stem_length(const char *name);

/* How the files of one source are read. */
typedef struct Opening {
    Delivery *delivery;
    Arena *arena;
    const Source *source; /* with the encoding that applies */
    char delimiter;       /* 0 to have it detected */
    Spool *spool;
} Opening;

/* The names in the layout are as the file has them. A large file may be left for `unpacking` to
 * finish, while `input` stays where it is. Close that even if this fails. */
EBB_CHECKED EbbStatus format_open(const Opening *opening, const char *path, InputFile *input,
                                  Layout *layout, Unpacking **unpacking, EbbError *error);
