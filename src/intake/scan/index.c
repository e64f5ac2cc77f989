#include "intake/scan/index.h"

#include "base/parallel.h"

enum { BATCH = 1024, LOOK_AHEAD = 24, TASK_SEGMENTS = 8 };

typedef struct Build {
    const Snapshot *snapshot;
    const Index *index;
    size_t stride;
} Build;

static inline void insert(const Index *index, Fingerprint print, size_t record) {
    const uint32_t entry = index_tag(index, print.high) | (uint32_t)(record + 1);
    for (size_t slot = index_home(index, print);; slot = index_next_slot(index, slot)) {
        uint32_t found = atomic_load_explicit(&index->slots[slot], memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(&index->slots[slot], &found, entry)) {
            return;
        }
        if (index_tag(index, found) == index_tag(index, entry) &&
            spot_has(index_spot(index, found), print)) {
            return;
        }
    }
}

static void insert_batch(const Index *index, const Segment *segment, const uint32_t *chosen,
                         size_t count) {
    for (size_t i = 0; i < count + LOOK_AHEAD; i++) {
        if (i < count) {
            const size_t slot = index_home(index, segment->prints[chosen[i]]);
            __builtin_prefetch((const void *)&index->slots[slot], 1);
        }
        if (i >= LOOK_AHEAD) {
            const size_t at = chosen[i - LOOK_AHEAD];
            insert(index, segment->prints[at], segment->first + at);
        }
    }
}

static void insert_segment(const Build *build, const Segment *segment) {
    uint32_t chosen[BATCH];
    size_t count = 0;
    for (size_t at = 0; (at = record_next_pending(build->snapshot, segment, at)) < segment->count;
         at += build->stride) {
        __builtin_prefetch(&segment->prints[at]);
        chosen[count++] = (uint32_t)at;
        if (count == BATCH) {
            insert_batch(build->index, segment, chosen, count);
            count = 0;
        }
    }
    insert_batch(build->index, segment, chosen, count);
}

static EbbStatus insert_segments(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Build *build = context;
    for (size_t s = task * TASK_SEGMENTS;
         s < (task + 1) * TASK_SEGMENTS && s < build->snapshot->segment_count; s++) {
        insert_segment(build, &build->snapshot->segments[s]);
    }
    return EBB_OK;
}

EbbStatus index_build(Snapshot *snapshot, const EbbOptions *options, size_t stride,
                      const Index **built, EbbError *error) {
    const size_t count = snapshot->record_count;
    const size_t most =
        stride == 1 ? (size_t)snapshot_pending(snapshot) : count / stride + snapshot->segment_count;
    const size_t size = most * 2 + 1;
    Index *index = pool_alloc(&snapshot->pool, sizeof *index);
    uint32_t *segment_of = pool_alloc(&snapshot->pool, (count / INDEX_PAGE + 1) * sizeof(uint32_t));
    atomic_uint *slots = pool_alloc(&snapshot->pool, size * sizeof *slots);
    if (!index || !segment_of || !slots) {
        return FAIL_MEMORY(error);
    }
    *index = (Index){
        .segments = snapshot->segments, .slots = slots, .size = size, .segment_of = segment_of};
    while (index->number_mask < count) {
        index->number_mask = index->number_mask * 2 + 1;
    }
    for (size_t page = 0, s = 0; page * INDEX_PAGE < count; page++) {
        while (page * INDEX_PAGE >= snapshot->segments[s].first + snapshot->segments[s].count) {
            s++;
        }
        segment_of[page] = (uint32_t)s;
    }
    const size_t tasks = (snapshot->segment_count + TASK_SEGMENTS - 1) / TASK_SEGMENTS;
    TRY(parallel_run(options, "Indexing records", tasks, insert_segments,
                     &(Build){snapshot, index, stride}, error));
    *built = index;
    return EBB_OK;
}
