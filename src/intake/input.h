/* A delivered file as UTF-8 bytes that any thread can read at any offset.
 *
 * A plain file is read where it lies. One that must be converted first, or that can be read only
 * once, is written to a spool, and nothing above this module can tell the difference. */
#pragma once

#include "engine/feed.h"

#include <sys/stat.h>

/* A checksum is the hash of the hashes of a file's blocks, so that any thread can do any block. */
enum { INPUT_BLOCK = 1 << 18 };

/* A nameless temporary file, made when it is first needed. Starts as {0}. */
typedef struct Spool {
    FILE *file;
} Spool;

typedef struct InputFile {
    const char *path;
    int64_t size;           /* of what input_read gives */
    int64_t delivered_size; /* of the file itself */
    const char *checksum;   /* of the file itself; NULL unless it was spooled */
    struct stat seen;
    const Spool *spool; /* or NULL */
    int64_t spooled_at;
} InputFile;

/* `encoding` is a name that iconv knows, or NULL for UTF-8. */
EBB_CHECKED EbbStatus input_open(Arena *arena, const char *path, const char *encoding, Spool *spool,
                                 InputFile *input, EbbError *error);
void spool_close(Spool *spool);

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

EBB_CHECKED EbbStatus input_fail_changed(const InputFile *input, EbbError *error);

Fingerprint input_hash_block(const char *bytes, size_t length);
const char *input_checksum(Arena *arena, const Fingerprint *blocks, size_t count);
