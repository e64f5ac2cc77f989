/* Files are read with pread and never mapped, so one that is cut short meanwhile gives an error and
 * not a signal. After each read the file must still be the one that was opened. */
#include "intake/input.h"

#include "intake/hash.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static EbbStatus fail_read(const char *path, EbbError *error) {
    return FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

EbbStatus input_fail_changed(const InputFile *input, EbbError *error) {
    return FAIL(error, "%s changed while it was being read. Run again once it is complete.",
                input->path);
}

Fingerprint input_hash_block(const char *bytes, size_t length) {
    return hash_print(bytes, length, 0);
}

const char *input_checksum(Arena *arena, const Fingerprint *blocks, size_t count) {
    const Fingerprint sum = hash_print(blocks, count * sizeof *blocks, 0);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, sum.high, sum.low);
}

/* A writer can put the time of modification back, but not that of the last change of status. */
static bool is_unchanged(const InputFile *input, int descriptor) {
    const struct stat *seen = &input->seen;
    struct stat now;
    return fstat(descriptor, &now) == 0 && now.st_ino == seen->st_ino &&
           now.st_size == seen->st_size && now.st_ctim.tv_sec == seen->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == seen->st_ctim.tv_nsec;
}

EbbStatus input_acquire(const InputFile *input, InputHandle *handle, EbbError *error) {
    handle->input = input;
    handle->descriptor =
        input->spool ? input->spool->descriptor : open(input->path, O_RDONLY | O_CLOEXEC);
    return handle->descriptor < 0 ? fail_read(input->path, error) : EBB_OK;
}

/* Where the descriptor has the byte at `offset`. Cuts `length` down to what follows it there. */
static int64_t locate(const InputFile *input, int64_t offset, size_t *length) {
    const InputPiece *pieces = input->pieces.items;
    size_t low = 0;
    for (size_t high = input->pieces.count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        if (pieces[middle].offset <= offset) {
            low = middle;
        } else {
            high = middle;
        }
    }
    if (low + 1 < input->pieces.count && (size_t)(pieces[low + 1].offset - offset) < *length) {
        *length = (size_t)(pieces[low + 1].offset - offset);
    }
    return offset + (pieces ? pieces[low].spooled_at - pieces[low].offset : input->spooled_at);
}

EbbStatus input_read(InputHandle handle, int64_t offset, size_t length, char *into,
                     EbbError *error) {
    for (size_t done = 0; done < length;) {
        size_t wanted = length - done;
        const int64_t place = locate(handle.input, offset + (int64_t)done, &wanted);
        const ssize_t got = pread(handle.descriptor, into + done, wanted, place);
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0) {
            return input_fail_changed(handle.input, error);
        } else if (errno != EINTR) {
            return fail_read(handle.input->path, error);
        }
    }
    return EBB_OK;
}

EbbStatus input_release(InputHandle handle, EbbStatus status, EbbError *error) {
    if (handle.input->spool) {
        return status;
    }
    const bool unchanged = is_unchanged(handle.input, handle.descriptor);
    close(handle.descriptor);
    return unchanged ? status : input_fail_changed(handle.input, error);
}

EbbStatus input_fetch(const InputFile *input, int64_t offset, size_t length, char *into,
                      EbbError *error) {
    InputHandle handle;
    TRY(input_acquire(input, &handle, error));
    return input_release(handle, input_read(handle, offset, length, into, error), error);
}

EbbStatus input_visit(const InputFile *input, InputVisit visit, void *context, EbbError *error) {
    char *room = malloc(INPUT_SLACK + INPUT_BLOCK);
    if (!room) {
        return FAIL_MEMORY(error);
    }
    EbbStatus status = EBB_OK;
    for (int64_t at = 0; at < input->size && status == EBB_OK; at += INPUT_BLOCK) {
        const size_t length =
            input->size - at < INPUT_BLOCK ? (size_t)(input->size - at) : INPUT_BLOCK;
        status = input_fetch(input, at, length, room + INPUT_SLACK, error);
        if (status == EBB_OK) {
            status = visit(context, room + INPUT_SLACK, length, error);
        }
    }
    free(room);
    return status;
}

typedef struct Hashes {
    Arena *arena;
    LIST(Fingerprint) list;
} Hashes;

static EbbStatus add_hash(void *context, char *bytes, size_t length, EbbError *error) {
    Hashes *hashes = context;
    LIST_ADD(hashes->arena, &hashes->list, input_hash_block(bytes, length));
    return arena_check(hashes->arena, error);
}

EbbStatus input_replace(Arena *arena, InputFile *input, const Spool *spool, int64_t start,
                        EbbError *error) {
    if (!input->checksum) {
        Hashes hashes = {.arena = arena};
        TRY(input_visit(input, add_hash, &hashes, error));
        input->checksum = input_checksum(arena, hashes.list.items, hashes.list.count);
    }
    input->spool = spool;
    input->spooled_at = start;
    input->pieces = (InputPieces){0};
    input->size = spool->size - start;
    return EBB_OK;
}

static EbbStatus add_to_sha256(void *context, char *bytes, size_t length, EbbError *error) {
    (void)error;
    sha256_update(context, length, (const uint8_t *)bytes);
    return EBB_OK;
}

static bool has_sha256(const char *text) {
    size_t digits = 0;
    for (; *text && digits < 2 * (size_t)SHA256_DIGEST_SIZE; text++) {
        digits = isxdigit((unsigned char)*text) ? digits + 1 : 0;
    }
    return digits == 2 * (size_t)SHA256_DIGEST_SIZE;
}

EbbStatus input_verify(const InputFile *input, const InputFile *sums, EbbError *error) {
    char stated[4096] = {0};
    TRY(input_fetch(sums, 0,
                    sums->size < (int64_t)sizeof stated ? (size_t)sums->size : sizeof stated - 1,
                    stated, error));
    if (!has_sha256(stated)) {
        return FAIL(error,
                    "%s holds no checksum. It needs 64 hexadecimal digits in ASCII, as sha256sum "
                    "writes them.",
                    sums->path);
    }
    struct sha256_ctx state;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char actual[2 * SHA256_DIGEST_SIZE + 1];
    sha256_init(&state);
    TRY(input_visit(input, add_to_sha256, &state, error));
    sha256_digest(&state, sizeof digest, digest);
    for (size_t i = 0; i < sizeof digest; i++) {
        snprintf(actual + 2 * i, 3, "%02x", digest[i]);
    }
    if (!strcasestr(stated, actual)) {
        return FAIL(error,
                    "%s does not match the checksum in %s: its SHA-256 is %s. It may be cut off or "
                    "damaged; deliver both again.",
                    input->path, sums->path, actual);
    }
    return EBB_OK;
}

static EbbStatus spool_stream(int descriptor, Spool *spool, InputFile *input, EbbError *error) {
    char bytes[1 << 16];
    input->spool = spool;
    input->spooled_at = spool->size;
    for (ssize_t got; (got = read(descriptor, bytes, sizeof bytes)) != 0;) {
        if (got < 0 && errno != EINTR) {
            return fail_read(input->path, error);
        }
        TRY(spool_write(spool, input->path, bytes, got < 0 ? 0 : (size_t)got, error));
    }
    input->size = input->delivered_size = spool->size - input->spooled_at;
    return EBB_OK;
}

static EbbStatus open_bare(const char *path, Spool *spool, InputFile *input, EbbError *error) {
    *input = (InputFile){.path = path};
    if (stat(path, &input->seen) != 0) {
        return fail_read(path, error);
    }
    input->size = input->delivered_size = input->seen.st_size;
    if (S_ISREG(input->seen.st_mode)) {
        return EBB_OK;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return fail_read(path, error);
    }
    const EbbStatus status = spool_stream(descriptor, spool, input, error);
    close(descriptor);
    return status;
}

EbbStatus input_open(Arena *arena, const char *path, Spool *spool, InputFile *input,
                     EbbError *error) {
    if (strcmp(path, "-") == 0) {
        *input = (InputFile){.path = "standard input"};
        return spool_stream(STDIN_FILENO, spool, input, error);
    }
    TRY(open_bare(path, spool, input, error));
    const char *sums_path = arena_format(arena, "%s.sha256", path);
    TRY(arena_check(arena, error));
    if (access(sums_path, F_OK) != 0) {
        return EBB_OK;
    }
    InputFile sums;
    TRY(open_bare(sums_path, spool, &sums, error));
    return input_verify(input, &sums, error);
}
