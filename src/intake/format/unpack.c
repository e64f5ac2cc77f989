/* Unpacking goes in rounds. In each, one core decompresses a slice, another writes the slice before
 * it to the spool, and the rest do the caller's work on what was written earlier. A file may hold
 * several members or frames, as `cat a.gz b.gz` gives; it must end exactly where one does. */
#include "intake/format/unpack.h"

#include "base/path.h"

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum { SLICE_BYTES = 4 << 20 };
enum { TASK_DECOMPRESS, TASK_WRITE, OWN_TASKS };

typedef struct Slice {
    size_t length;
    uint8_t bytes[SLICE_BYTES];
} Slice;

struct Unpacking {
    const EbbOptions *options;
    const char *activity;
    InputFile packed, *input;
    Spool *spool;
    SideWork work;

    int64_t fetched;  /* of the packed file */
    size_t at, held;  /* in `block` */
    bool at_boundary; /* between two members */
    bool ended;
    ZSTD_DCtx *zstd; /* NULL for gzip */
    struct inflate_state gzip;
    char block[INPUT_BLOCK];

    Slice *filling, *writing;
    Slice slices[2];
};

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

static EbbStatus step_gzip(Unpacking *unpacking, Slice *slice, EbbError *error) {
    struct inflate_state *state = &unpacking->gzip;
    if (unpacking->at_boundary) {
        isal_inflate_init(state);
        state->crc_flag = ISAL_GZIP;
    }
    state->next_in = (uint8_t *)unpacking->block + unpacking->at;
    state->avail_in = (uint32_t)(unpacking->held - unpacking->at);
    state->next_out = slice->bytes + slice->length;
    state->avail_out = (uint32_t)(SLICE_BYTES - slice->length);
    const int result = isal_inflate(state);
    if (result != ISAL_DECOMP_OK) {
        return fail_damaged(&unpacking->packed,
                            result == ISAL_INCORRECT_CHECKSUM ? "its gzip checksum is wrong"
                                                              : "its gzip data is damaged",
                            error);
    }
    unpacking->at = unpacking->held - state->avail_in;
    unpacking->at_boundary = state->block_state == ISAL_BLOCK_FINISH;
    slice->length = SLICE_BYTES - state->avail_out;
    return EBB_OK;
}

static EbbStatus step_zstd(Unpacking *unpacking, Slice *slice, EbbError *error) {
    ZSTD_inBuffer in = {unpacking->block, unpacking->held, unpacking->at};
    ZSTD_outBuffer out = {slice->bytes, SLICE_BYTES, slice->length};
    const size_t result = ZSTD_decompressStream(unpacking->zstd, &out, &in);
    if (ZSTD_isError(result)) {
        return fail_damaged(&unpacking->packed, ZSTD_getErrorName(result), error);
    }
    unpacking->at = in.pos;
    unpacking->at_boundary = result == 0;
    slice->length = out.pos;
    return EBB_OK;
}

/* The block stays empty at the file's end. */
static EbbStatus fetch_block(Unpacking *unpacking, EbbError *error) {
    const int64_t offset = unpacking->fetched;
    const int64_t left = unpacking->packed.size - offset;
    unpacking->at = 0;
    unpacking->held = left < INPUT_BLOCK ? (size_t)left : INPUT_BLOCK;
    unpacking->fetched += (int64_t)unpacking->held;
    return input_fetch(&unpacking->packed, offset, unpacking->held, unpacking->block, error);
}

static EbbStatus fill_slice(Unpacking *unpacking, Slice *slice, EbbError *error) {
    while (slice->length < SLICE_BYTES && !unpacking->ended) {
        if (unpacking->at == unpacking->held) {
            TRY(fetch_block(unpacking, error));
        }
        if (unpacking->held == 0 && unpacking->at_boundary) {
            unpacking->ended = true;
            break;
        }
        const size_t before = slice->length;
        TRY((unpacking->zstd ? step_zstd : step_gzip)(unpacking, slice, error));
        if (unpacking->held == 0 && !unpacking->at_boundary && slice->length == before) {
            return fail_damaged(&unpacking->packed, "it is cut off", error);
        }
    }
    return EBB_OK;
}

static EbbStatus run_task(void *context, size_t worker, size_t task, EbbError *error) {
    Unpacking *unpacking = context;
    const char *path = unpacking->packed.path;
    const Slice *slice = unpacking->writing;
    switch (task) {
    case TASK_DECOMPRESS:
        return fill_slice(unpacking, unpacking->filling, error);
    case TASK_WRITE:
        TRY(spool_spend(unpacking->spool, path, (int64_t)slice->length, error));
        return slice->length
                   ? spool_write(unpacking->spool, path, slice->bytes, slice->length, error)
                   : EBB_OK;
    default:
        return unpacking->work.run(unpacking->work.context, worker, task - OWN_TASKS, error);
    }
}

EbbStatus unpack_more(Unpacking *unpacking, SideWork work, EbbError *error) {
    /* A round's own progress would mean nothing, and the first has only one thing to do. */
    EbbOptions round = *unpacking->options;
    round.progress = NULL;
    round.threads =
        work.tasks || (unpacking->writing->length && !unpacking->ended) ? round.threads : 1;
    unpacking->work = work;
    TRY(parallel_run(&round, unpacking->activity, OWN_TASKS + work.tasks, run_task, unpacking,
                     error));
    Slice *written = unpacking->writing;
    unpacking->input->size += (int64_t)written->length;
    written->length = 0;
    unpacking->writing = unpacking->filling;
    unpacking->filling = written;
    return options_progress(unpacking->options, unpacking->activity,
                            (double)unpacking->fetched / (double)unpacking->packed.size, error);
}

bool unpack_is_done(const Unpacking *unpacking) {
    return !unpacking || (unpacking->ended && unpacking->writing->length == 0);
}

static EbbStatus unpack_until(Unpacking *unpacking, int64_t size, EbbError *error) {
    while (!unpack_is_done(unpacking) && unpacking->input->size < size) {
        TRY(unpack_more(unpacking, (SideWork){0}, error));
    }
    return EBB_OK;
}

EbbStatus unpack_rest(Unpacking *unpacking, EbbError *error) {
    return unpack_until(unpacking, INT64_MAX, error);
}

void unpack_close(Unpacking *unpacking) {
    if (unpacking) {
        ZSTD_freeDCtx(unpacking->zstd);
        free(unpacking);
    }
}

EbbStatus unpack_begin(const EbbOptions *options, Arena *arena, Spool *spool, InputFile *input,
                       int64_t least, Unpacking **unpacking, EbbError *error) {
    char magic[4] = {0};
    *unpacking = NULL;
    TRY(input_fetch(input, 0, input->size < 4 ? (size_t)input->size : 4, magic, error));
    const bool gzip = memcmp(magic, "\x1F\x8B", 2) == 0;
    const bool zstd = memcmp(magic, "\x28\xB5\x2F\xFD", 4) == 0 ||
                      ((magic[0] & 0xF0) == 0x50 && memcmp(magic + 1, "\x2A\x4D\x18", 3) == 0);
    if (!gzip && !zstd) {
        const bool named_so = unpack_stem_length(input->path) < strlen(input->path);
        return named_so && input->size ? fail_damaged(input, "it is not gzip or zstd", error)
                                       : EBB_OK;
    }
    Unpacking *it = *unpacking = calloc(1, sizeof *it);
    if (it && zstd) {
        it->zstd = ZSTD_createDCtx();
    }
    if (!it || (zstd && !it->zstd)) {
        return FAIL_MEMORY(error);
    }
    it->options = options;
    it->activity = arena_format(arena, "Unpacking %s", path_base(input->path));
    it->packed = *input;
    it->input = input;
    it->spool = spool;
    it->at_boundary = true;
    it->filling = &it->slices[0];
    it->writing = &it->slices[1];
    TRY(input_replace(arena, input, spool, spool->size, error));
    return unpack_until(it, least, error);
}
