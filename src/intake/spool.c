/* The file is unlinked as soon as it is made, so nothing stays behind however the process ends. */
#include "intake/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FREE_MIB = 256, GREATEST_RATIO = 200 };

static EbbStatus fail_spool(const char *path, EbbError *error) {
    return FAIL(error, "cannot keep a temporary copy of %s: %s. TMPDIR names the folder for it.",
                path, strerror(errno));
}

static EbbStatus spool_open(Spool *spool, const char *path, EbbError *error) {
    const char *folder = getenv("TMPDIR");
    char name[4096];
    snprintf(name, sizeof name, "%s/ebb-XXXXXX", folder && *folder ? folder : "/tmp");
    spool->descriptor = mkostemp(name, O_CLOEXEC);
    if (spool->descriptor < 0) {
        return fail_spool(path, error);
    }
    unlink(name);
    spool->open = true;
    return EBB_OK;
}

EbbStatus spool_write(Spool *spool, const char *path, const void *bytes, size_t length,
                      EbbError *error) {
    if (!spool->open) {
        TRY(spool_open(spool, path, error));
    }
    for (size_t done = 0; done < length;) {
        const ssize_t written =
            pwrite(spool->descriptor, (const char *)bytes + done, length - done, spool->size);
        if (written < 0 && errno != EINTR) {
            return fail_spool(path, error);
        }
        done += written > 0 ? (size_t)written : 0;
        spool->size += written > 0 ? written : 0;
    }
    return EBB_OK;
}

void spool_close(Spool *spool) {
    if (spool->open) {
        close(spool->descriptor);
    }
    *spool = (Spool){0};
}

void spool_allow(Spool *spool, int64_t packed_size) {
    spool->allowance += packed_size * GREATEST_RATIO;
}

EbbStatus spool_spend(Spool *spool, const char *path, int64_t bytes, EbbError *error) {
    if (bytes > spool->allowance + ((int64_t)FREE_MIB << 20)) {
        return FAIL(error,
                    "%s unpacks to more than the limit of %d MiB plus %d times its size. If it is "
                    "sound, unpack it yourself and deliver that.",
                    path, FREE_MIB, GREATEST_RATIO);
    }
    spool->allowance -= bytes;
    return EBB_OK;
}
