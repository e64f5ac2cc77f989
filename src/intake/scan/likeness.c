/* Knows a file again without looking for its records. A hash of its size and first block turns away
 * nearly every other file at once; only then are all of its blocks hashed. */
#include "intake/records.h"

#include "base/parallel.h"
#include "intake/hash.h"

#include <stdlib.h>

typedef struct Pass {
    Snapshot *snapshot;
    Buffer *buffers; /* for each worker */
} Pass;

static bool is_one_plain_file(const Snapshot *snapshot) {
    const Part *part = snapshot->parts.items;
    return snapshot->parts.count == 1 && snapshot->feeds.count == 1 &&
           part->layout.kind == LAYOUT_CSV && !part->input.spool && !snapshot->source.lenient;
}

/* Of the first `count` blocks, and of how they are read. */
static const char *hash_blocks(const Snapshot *snapshot, size_t count) {
    const Part *part = snapshot->parts.items;
    const Fingerprint parts[] = {
        hash_print(snapshot->block_hashes, count * sizeof(Fingerprint), part->seed),
        {(uint64_t)part->input.size, (uint64_t)part->layout.body}};
    return input_checksum(snapshot->arena, parts, COUNT_OF(parts));
}

Likeness snapshot_likeness(const Snapshot *snapshot) {
    if (!is_one_plain_file(snapshot)) {
        return (Likeness){0};
    }
    return (Likeness){.start = hash_blocks(snapshot, 1),
                      .whole = hash_blocks(snapshot, snapshot->segment_count),
                      .records = snapshot->files.items[0].records};
}

static EbbStatus hash_segment(void *context, size_t worker, size_t task, EbbError *error) {
    const Pass *pass = context;
    const Segment *segment = &pass->snapshot->segments[task];
    const size_t length = (size_t)(segment->end - segment->begin);
    Buffer *buffer = &pass->buffers[worker];
    if (!buffer_reserve(buffer, length)) {
        return FAIL_MEMORY(error);
    }
    TRY(input_fetch(&segment->part->input, segment->begin, length, buffer->bytes, error));
    pass->snapshot->block_hashes[task] = input_hash_block(buffer->bytes, length);
    return EBB_OK;
}

static EbbStatus compare(Pass *pass, EbbError *error) {
    Snapshot *snapshot = pass->snapshot;
    TRY(hash_segment(pass, 0, 0, error));
    if (!name_equal(hash_blocks(snapshot, 1), snapshot->known.start)) {
        return EBB_OK;
    }
    TRY(parallel_run(snapshot->delivery->options,
                     arena_format(snapshot->arena, "Comparing %s", snapshot->source.name),
                     snapshot->segment_count, hash_segment, pass, error));
    snapshot->repeats =
        name_equal(hash_blocks(snapshot, snapshot->segment_count), snapshot->known.whole);
    return EBB_OK;
}

EbbStatus likeness_compare(Snapshot *snapshot, EbbError *error) {
    if (!snapshot->known.whole || !is_one_plain_file(snapshot)) {
        return EBB_OK;
    }
    const size_t workers = parallel_workers(snapshot->delivery->options, snapshot->segment_count);
    Pass pass = {snapshot, calloc(workers, sizeof(Buffer))};
    if (!pass.buffers) {
        return FAIL_MEMORY(error);
    }
    const EbbStatus status = compare(&pass, error);
    for (size_t i = 0; i < workers; i++) {
        buffer_free(&pass.buffers[i]);
    }
    free(pass.buffers);
    return status;
}

bool snapshot_repeats(const Snapshot *snapshot) {
    return snapshot->repeats;
}
