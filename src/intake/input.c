/* Files are read with pread and never mapped, so one that is cut short meanwhile gives an error and
 * not a signal. Spooling reads a file block by block, hashes each block, and writes it on, through
 * iconv if there is an encoding. */
#include "intake/input.h"

#include "intake/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_CHARACTER = 16 };

typedef struct Conversion {
    const char *path, *encoding;
    iconv_t converter;
    FILE *from, *to;
    int64_t consumed;
    size_t held; /* bytes at the front of `block` that are the start of a character */
    char block[LONGEST_CHARACTER + INPUT_BLOCK], converted[INPUT_BLOCK];
} Conversion;

static EbbStatus fail_read(const char *path, EbbError *error) {
    return FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

static EbbStatus fail_spool(const char *path, EbbError *error) {
    return FAIL(error, "cannot keep a temporary copy of %s: %s. TMPDIR names the folder for it.",
                path, strerror(errno));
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

static EbbStatus spool_open(Spool *spool, const char *path, EbbError *error) {
    if (spool->file) {
        return EBB_OK;
    }
    const char *folder = getenv("TMPDIR");
    char name[4096];
    snprintf(name, sizeof name, "%s/ebb-XXXXXX", folder && *folder ? folder : "/tmp");
    const int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        return fail_spool(path, error);
    }
    unlink(name);
    spool->file = fdopen(descriptor, "w+");
    if (!spool->file) {
        close(descriptor);
        return FAIL_MEMORY(error);
    }
    return EBB_OK;
}

void spool_close(Spool *spool) {
    if (spool->file) {
        fclose(spool->file);
        spool->file = NULL;
    }
}

static EbbStatus fail_encoding(const Conversion *conversion, EbbError *error) {
    return FAIL(error,
                "%s: byte %" PRId64 " is not valid in the encoding %s. Name the file's real "
                "encoding with --encoding, or ENCODING in DEFINE SOURCE.",
                conversion->path, conversion->consumed + 1, conversion->encoding);
}

static EbbStatus convert_block(Conversion *conversion, size_t length, EbbError *error) {
    char *in = conversion->block;
    size_t left = conversion->held + length;
    for (int cause = E2BIG; cause == E2BIG;) {
        char *out = conversion->converted;
        size_t room = sizeof conversion->converted;
        const char *before = in;
        /* The call without input, at the end, gives up what the converter has kept back. */
        const size_t result = iconv(conversion->converter, length ? &in : NULL, &left, &out, &room);
        cause = result == (size_t)-1 ? errno : 0;
        conversion->consumed += in - before;
        fwrite(conversion->converted, 1, sizeof conversion->converted - room, conversion->to);
        if (cause == EILSEQ) {
            return fail_encoding(conversion, error);
        }
    }
    if (left > (length ? LONGEST_CHARACTER : 0)) {
        return fail_encoding(conversion, error);
    }
    conversion->held = left;
    memmove(conversion->block, in, left);
    return EBB_OK;
}

static EbbStatus copy_blocks(Arena *arena, Conversion *conversion, InputFile *input,
                             EbbError *error) {
    LIST(Fingerprint) hashes = {0};
    input->delivered_size = 0;
    for (size_t length = 1; length > 0;) {
        char *block = conversion->block + conversion->held;
        length = fread(block, 1, INPUT_BLOCK, conversion->from);
        if (ferror(conversion->from)) {
            return fail_read(input->path, error);
        }
        if (length > 0) {
            LIST_ADD(arena, &hashes, input_hash_block(block, length));
            input->delivered_size += (int64_t)length;
        }
        if (conversion->encoding) {
            TRY(convert_block(conversion, length, error));
        } else {
            fwrite(block, 1, length, conversion->to);
        }
        if (fflush(conversion->to) != 0 || ferror(conversion->to)) {
            return fail_spool(input->path, error);
        }
    }
    input->checksum = input_checksum(arena, hashes.items, hashes.count);
    return EBB_OK;
}

static bool is_unchanged(const InputFile *input, int descriptor) {
    const struct stat *seen = &input->seen;
    struct stat now;
    return !S_ISREG(seen->st_mode) ||
           (fstat(descriptor, &now) == 0 && now.st_ino == seen->st_ino &&
            now.st_size == seen->st_size && now.st_mtim.tv_sec == seen->st_mtim.tv_sec &&
            now.st_mtim.tv_nsec == seen->st_mtim.tv_nsec);
}

static EbbStatus copy_file(Arena *arena, Conversion *conversion, InputFile *input,
                           EbbError *error) {
    conversion->from = fopen(input->path, "re");
    if (!conversion->from) {
        return fail_read(input->path, error);
    }
    input->spooled_at = ftello(conversion->to);
    EbbStatus status = copy_blocks(arena, conversion, input, error);
    input->size = ftello(conversion->to) - input->spooled_at;
    if (!is_unchanged(input, fileno(conversion->from))) {
        status = input_fail_changed(input, error);
    }
    fclose(conversion->from);
    return status;
}

static EbbStatus spool_file(Arena *arena, const char *encoding, Spool *spool, InputFile *input,
                            EbbError *error) {
    TRY(spool_open(spool, input->path, error));
    input->spool = spool;
    /* A suffix such as //IGNORE would have iconv drop what it cannot read. */
    iconv_t converter = encoding && !strchr(encoding, '/') ? iconv_open("UTF-8", encoding) : NULL;
    if (encoding && (!converter || (intptr_t)converter == -1)) {
        return FAIL(error, "the encoding '%s' is unknown. `iconv --list` shows the known ones.",
                    encoding);
    }
    Conversion *conversion = calloc(1, sizeof *conversion);
    EbbStatus status = conversion ? EBB_OK : FAIL_MEMORY(error);
    if (conversion) {
        conversion->path = input->path;
        conversion->encoding = encoding;
        conversion->converter = converter;
        conversion->to = spool->file;
        status = copy_file(arena, conversion, input, error);
    }
    free(conversion);
    if (converter) {
        iconv_close(converter);
    }
    return status;
}

EbbStatus input_open(Arena *arena, const char *path, const char *encoding, Spool *spool,
                     InputFile *input, EbbError *error) {
    *input = (InputFile){.path = path};
    if (stat(path, &input->seen) != 0) {
        return fail_read(path, error);
    }
    input->size = input->delivered_size = input->seen.st_size;
    if (name_equal(encoding, "utf-8") || name_equal(encoding, "utf8")) {
        encoding = NULL;
    }
    if (encoding || !S_ISREG(input->seen.st_mode)) {
        return spool_file(arena, encoding, spool, input, error);
    }
    return EBB_OK;
}

EbbStatus input_acquire(const InputFile *input, InputHandle *handle, EbbError *error) {
    handle->input = input;
    handle->descriptor =
        input->spool ? fileno(input->spool->file) : open(input->path, O_RDONLY | O_CLOEXEC);
    return handle->descriptor < 0 ? fail_read(input->path, error) : EBB_OK;
}

EbbStatus input_read(InputHandle handle, int64_t offset, size_t length, char *into,
                     EbbError *error) {
    offset += handle.input->spooled_at;
    for (size_t done = 0; done < length;) {
        const ssize_t got =
            pread(handle.descriptor, into + done, length - done, offset + (int64_t)done);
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
