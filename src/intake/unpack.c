/* Feeds an input's blocks to a decompressor, and its output to the spool. A file may hold several
 * members or frames, as `cat a.gz b.gz` gives; it must end exactly where one does. */
#include "intake/unpack.h"

#include "base/path.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

typedef struct Unpacking {
    const EbbOptions *options;
    const InputFile *input;
    const char *activity;
    Spool *spool;
    int64_t consumed;
    bool at_boundary; /* between two members */
    ZSTD_DCtx *zstd;
    struct inflate_state gzip;
    uint8_t out[INPUT_BLOCK];
} Unpacking;

size_t unpack_stem_length(const char *path) {
    static const char *const endings[] = {".gz", ".gzip", ".zst", ".zstd"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (path_has_ending(path, endings[i])) {
            return strlen(path) - strlen(endings[i]);
        }
    }
    return strlen(path);
}

static EbbStatus fail_damaged(const InputFile *input, const char *cause, EbbError *error) {
    return FAIL(error, "%s cannot be unpacked: %s. Deliver it again, whole.", input->path, cause);
}

static EbbStatus emit(Unpacking *unpacking, size_t length, EbbError *error) {
    const char *path = unpacking->input->path;
    TRY(spool_spend(unpacking->spool, path, (int64_t)length, error));
    return spool_write(unpacking->spool, path, unpacking->out, length, error);
}

static EbbStatus report(Unpacking *unpacking, size_t length, EbbError *error) {
    unpacking->consumed += (int64_t)length;
    return options_progress(unpacking->options, unpacking->activity,
                            (double)unpacking->consumed / (double)unpacking->input->size, error);
}

static EbbStatus inflate_block(void *context, char *bytes, size_t length, EbbError *error) {
    Unpacking *unpacking = context;
    struct inflate_state *state = &unpacking->gzip;
    uint8_t *next = (uint8_t *)bytes;
    uint32_t left = (uint32_t)length;
    for (bool full = false; left > 0 || (full && !unpacking->at_boundary);) {
        if (unpacking->at_boundary) {
            isal_inflate_init(state);
            state->crc_flag = ISAL_GZIP;
        }
        state->next_in = next;
        state->avail_in = left;
        state->next_out = unpacking->out;
        state->avail_out = sizeof unpacking->out;
        const int result = isal_inflate(state);
        if (result != ISAL_DECOMP_OK) {
            return fail_damaged(unpacking->input,
                                result == ISAL_INCORRECT_CHECKSUM ? "its gzip checksum is wrong"
                                                                  : "its gzip data is damaged",
                                error);
        }
        TRY(emit(unpacking, sizeof unpacking->out - state->avail_out, error));
        next = state->next_in;
        left = state->avail_in;
        full = state->avail_out == 0;
        unpacking->at_boundary = state->block_state == ISAL_BLOCK_FINISH;
    }
    return report(unpacking, length, error);
}

static EbbStatus decompress_block(void *context, char *bytes, size_t length, EbbError *error) {
    Unpacking *unpacking = context;
    ZSTD_inBuffer in = {.src = bytes, .size = length};
    for (bool full = false; in.pos < in.size || (full && !unpacking->at_boundary);) {
        ZSTD_outBuffer out = {.dst = unpacking->out, .size = sizeof unpacking->out};
        const size_t result = ZSTD_decompressStream(unpacking->zstd, &out, &in);
        if (ZSTD_isError(result)) {
            return fail_damaged(unpacking->input, ZSTD_getErrorName(result), error);
        }
        TRY(emit(unpacking, out.pos, error));
        full = out.pos == out.size;
        unpacking->at_boundary = result == 0;
    }
    return report(unpacking, length, error);
}

static EbbStatus run(Unpacking *unpacking, bool gzip, EbbError *error) {
    unpacking->zstd = gzip ? NULL : ZSTD_createDCtx();
    if (!gzip && !unpacking->zstd) {
        return FAIL_MEMORY(error);
    }
    const EbbStatus status =
        input_visit(unpacking->input, gzip ? inflate_block : decompress_block, unpacking, error);
    ZSTD_freeDCtx(unpacking->zstd);
    if (status == EBB_OK && !unpacking->at_boundary) {
        return fail_damaged(unpacking->input, "it is cut off", error);
    }
    return status;
}

EbbStatus unpack_input(const EbbOptions *options, Arena *arena, Spool *spool, InputFile *input,
                       EbbError *error) {
    char magic[4] = {0};
    TRY(input_fetch(input, 0, input->size < 4 ? (size_t)input->size : 4, magic, error));
    const bool gzip = memcmp(magic, "\x1F\x8B", 2) == 0;
    const bool zstd = memcmp(magic, "\x28\xB5\x2F\xFD", 4) == 0 ||
                      ((magic[0] & 0xF0) == 0x50 && memcmp(magic + 1, "\x2A\x4D\x18", 3) == 0);
    if (!gzip && !zstd) {
        const bool named_so = unpack_stem_length(input->path) < strlen(input->path);
        return named_so && input->size ? fail_damaged(input, "it is not gzip or zstd", error)
                                       : EBB_OK;
    }
    Unpacking *unpacking = calloc(1, sizeof *unpacking);
    if (!unpacking) {
        return FAIL_MEMORY(error);
    }
    unpacking->options = options;
    unpacking->input = input;
    unpacking->activity = arena_format(arena, "Unpacking %s", path_base(input->path));
    unpacking->spool = spool;
    unpacking->at_boundary = true;
    const int64_t start = spool->size;
    const EbbStatus status = run(unpacking, gzip, error);
    free(unpacking);
    TRY(status);
    return input_replace(arena, input, spool, start, error);
}
