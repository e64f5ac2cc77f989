/* Steps that turn an input into plain UTF-8, by way of a spool. */
#pragma once

#include "base/parallel.h"
#include "intake/input.h"

/* The length of the path without an ending for gzip or zstd. */
size_t unpack_stem_length(const char *path);

/* A gzip or zstd file, of which the input holds what has been unpacked so far. Nothing else may be
 * written to its spool until it is done. */
typedef struct Unpacking Unpacking;

/* Unpacks at least `least` bytes, if there are so many, whatever the file is called. `unpacking` is
 * NULL for an input that is not packed. Close it even if this fails. */
EBB_CHECKED EbbStatus unpack_begin(const EbbOptions *options, Arena *arena, Spool *spool,
                                   InputFile *input, int64_t least, Unpacking **unpacking,
                                   EbbError *error);

/* Tasks for the cores that unpacking leaves idle. They may read the input as it stands. */
typedef struct SideWork {
    size_t tasks;
    ParallelTask run;
    void *context;
} SideWork;

/* Unpacks a little more, and does `work` meanwhile. Fails on a file that is damaged or cut off. */
EBB_CHECKED EbbStatus unpack_more(Unpacking *unpacking, SideWork work, EbbError *error);

/* These three accept NULL. */
bool unpack_is_done(const Unpacking *unpacking);
EBB_CHECKED EbbStatus unpack_rest(Unpacking *unpacking, EbbError *error);
void unpack_close(Unpacking *unpacking);

/* Whether the encoding calls for recode_input. */
bool recode_is_needed(const char *encoding);
/* `encoding` is a name that iconv knows. */
EBB_CHECKED EbbStatus recode_input(Arena *arena, const char *encoding, Spool *spool,
                                   InputFile *input, EbbError *error);
