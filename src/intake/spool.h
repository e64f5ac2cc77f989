/* A nameless temporary file that only this process can reach. It is made when it is first written.
 */
#pragma once

#include "base/error.h"

/* Starts as {0}. */
typedef struct Spool {
    bool open;
    int descriptor;
    int64_t size;
    int64_t allowance; /* the bytes that unpacking may add, beyond a fixed share */
} Spool;

/* Appends bytes that come from the file `path`. */
EBB_CHECKED EbbStatus spool_write(Spool *spool, const char *path, const void *bytes, size_t length,
                                  EbbError *error);
void spool_close(Spool *spool);

/* A small file must not be able to fill the disk. Each packed file on disk raises the limit... */
void spool_allow(Spool *spool, int64_t packed_size);
/* ...and all that is unpacked counts against it. */
EBB_CHECKED EbbStatus spool_spend(Spool *spool, const char *path, int64_t bytes, EbbError *error);
