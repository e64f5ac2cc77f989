/* Bytes that any thread can read at any offset: a file where it lies, or a stretch of a spool.
 * Unpacking, recoding and converting each turn one such input into another. */
#pragma once

#include "engine/feed.h"
#include "intake/spool.h"

#include <sys/stat.h>

/* A checksum is the hash of the hashes of a file's blocks, so that any thread can do any block. */
enum { INPUT_BLOCK = 1 << 18 };

/* The bytes of an input from `offset` up to the next piece's. */
typedef struct InputPiece {
    int64_t offset, spooled_at;
} InputPiece;

typedef LIST(InputPiece) InputPieces;

typedef struct InputFile {
    const char *path;
    int64_t size;           /* of what input_read gives */
    int64_t delivered_size; /* of the file itself */
    const char *checksum;   /* of the file itself; NULL while input_read gives that */
    struct stat seen;
    const Spool *spool; /* or NULL */
    int64_t spooled_at;
    InputPieces pieces; /* if the spool has it in another order */
} InputFile;

/* What can be read only once, such as "-" for standard input, goes to `spool`. If PATH.sha256
 * exists, the file must match it. */
EBB_CHECKED EbbStatus input_open(Arena *arena, const char *path, Spool *spool, InputFile *input,
                                 EbbError *error);

/* Files are held open only while they are read, because a snapshot may have thousands. */
typedef struct InputHandle {
    const InputFile *input;
    int descriptor;
} InputHandle;

EBB_CHECKED EbbStatus input_acquire(const InputFile *input, InputHandle *handle, EbbError *error);
/* Reads exactly `length` bytes. */
EBB_CHECKED EbbStatus input_read(InputHandle handle, int64_t offset, size_t length, char *into,
                                 EbbError *error);
/* Passes on `status`, that of the reading, unless the file has changed since input_open. */
EBB_CHECKED EbbStatus input_release(InputHandle handle, EbbStatus status, EbbError *error);
/* All three. */
EBB_CHECKED EbbStatus input_fetch(const InputFile *input, int64_t offset, size_t length, char *into,
                                  EbbError *error);

/* Gets each block in turn, and may write to the INPUT_SLACK bytes before it. */
enum { INPUT_SLACK = 16 };
typedef EbbStatus (*InputVisit)(void *context, char *bytes, size_t length, EbbError *error);
EBB_CHECKED EbbStatus input_visit(const InputFile *input, InputVisit visit, void *context,
                                  EbbError *error);

/* From now on the input is what has been written to `spool` since the offset `start`. */
EBB_CHECKED EbbStatus input_replace(Arena *arena, InputFile *input, const Spool *spool,
                                    int64_t start, EbbError *error);

/* Fails unless `input` has the SHA-256 that the file `sums` gives. */
EBB_CHECKED EbbStatus input_verify(const InputFile *input, const InputFile *sums, EbbError *error);

EBB_CHECKED EbbStatus input_fail_changed(const InputFile *input, EbbError *error);

Fingerprint input_hash_block(const char *bytes, size_t length);
const char *input_checksum(Arena *arena, const Fingerprint *blocks, size_t count);
