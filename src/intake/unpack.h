/* Steps that turn an input into plain UTF-8, by way of a spool. */
#pragma once

#include "intake/input.h"

/* The length of the path without an ending for gzip or zstd. */
size_t unpack_stem_length(const char *path);

/* Decompresses gzip or zstd, whatever the file is called, and checks that it is whole. Leaves any
 * other input as it is. */
EBB_CHECKED EbbStatus unpack_input(const EbbOptions *options, Arena *arena, Spool *spool,
                                   InputFile *input, EbbError *error);

/* `encoding` is a name that iconv knows. UTF-8 and NULL leave the input as it is. */
EBB_CHECKED EbbStatus recode_input(Arena *arena, const char *encoding, Spool *spool,
                                   InputFile *input, EbbError *error);
