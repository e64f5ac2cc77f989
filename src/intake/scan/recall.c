/* Makes chosen records pending again. Their fingerprints go into a set, with a bitmap in front that
 * turns away nearly every other record without a cache miss, and one sweep tests all records. */
#include "intake/records.h"

#include "base/parallel.h"
#include "intake/hash.h"

#include <string.h>

enum { BITS_A_PRINT = 32 };

typedef struct Recall {
    const Snapshot *snapshot;
    pthread_mutex_t lock;
    Buffer gathered;
    size_t count;
    bool short_of_memory;

    uint32_t *slots; /* a position among the gathered, plus one */
    uint64_t *bitmap;
    size_t slot_mask, bit_mask;
} Recall;

static void gather(void *context, const Fingerprint *prints, size_t count, bool *answers) {
    Recall *recall = context;
    pthread_mutex_lock(&recall->lock);
    if (buffer_reserve(&recall->gathered, (recall->count + count) * sizeof *prints)) {
        memcpy((Fingerprint *)recall->gathered.bytes + recall->count, prints,
               count * sizeof *prints);
        recall->count += count;
    } else {
        recall->short_of_memory = true;
    }
    pthread_mutex_unlock(&recall->lock);
    memset(answers, true, count);
}

/* The slot that has the fingerprint, or else the empty one where it belongs. */
static inline uint32_t *slot_of(const Recall *recall, Fingerprint print) {
    const Fingerprint *gathered = recall->gathered.bytes;
    size_t slot = print.low & recall->slot_mask;
    while (recall->slots[slot] && !hash_equal(gathered[recall->slots[slot] - 1], print)) {
        slot = (slot + 1) & recall->slot_mask;
    }
    return &recall->slots[slot];
}

static bool build_set(Recall *recall, Pool *pool) {
    size_t size = 64;
    while (size < recall->count) {
        size *= 2;
    }
    recall->slot_mask = size * 2 - 1;
    recall->bit_mask = size * BITS_A_PRINT - 1;
    recall->slots = pool_alloc(pool, size * 2 * sizeof *recall->slots);
    recall->bitmap = pool_alloc(pool, size * BITS_A_PRINT / 8);
    if (recall->short_of_memory || !recall->slots || !recall->bitmap) {
        return false;
    }
    for (size_t i = 0; i < recall->count; i++) {
        const Fingerprint print = ((const Fingerprint *)recall->gathered.bytes)[i];
        *slot_of(recall, print) = (uint32_t)(i + 1);
        recall->bitmap[(print.high & recall->bit_mask) / 64] |= UINT64_C(1) << print.high % 64;
    }
    return true;
}

static EbbStatus sweep(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Recall recall = *(const Recall *)context;
    const Segment segment = recall.snapshot->segments[task];
    unsigned char *states = (unsigned char *)recall.snapshot->states + segment.first;
    for (size_t at = 0; at < segment.count; at++) {
        const Fingerprint print = segment.prints[at];
        const bool chosen =
            (recall.bitmap[(print.high & recall.bit_mask) / 64] >> print.high % 64 & 1) &&
            *slot_of(&recall, print);
        states[at] =
            (unsigned char)((states[at] & ~RECORD_CLAIMED) | (chosen ? 0 : RECORD_CLAIMED));
    }
    return EBB_OK;
}

static EbbStatus gather_and_sweep(Recall *recall, Pool *pool, Sql sql, const char *query) {
    query = sql_fill(&sql, query);
    TRY(arena_check(sql.arena, sql.error));
    TRY(feed_visit(sql.engine, query, gather, recall, sql.error));
    if (!build_set(recall, pool)) {
        return FAIL_MEMORY(sql.error);
    }
    return parallel_run(recall->snapshot->delivery->options, "Finding records again",
                        recall->snapshot->segment_count, sweep, recall, sql.error);
}

EbbStatus snapshot_recall(Snapshot *snapshot, const Sql *sql, const char *query) {
    Recall recall = {.snapshot = snapshot, .lock = PTHREAD_MUTEX_INITIALIZER};
    Pool pool = POOL_INIT;
    const EbbStatus status = gather_and_sweep(&recall, &pool, *sql, query);
    buffer_free(&recall.gathered);
    pool_free(&pool);
    return status;
}

void snapshot_recall_all(Snapshot *snapshot) {
    unsigned char *states = (unsigned char *)snapshot->states; /* no other thread is at work */
    const size_t count = snapshot->record_count;
    for (size_t i = 0; i < count; i++) {
        states[i] &= (unsigned char)~RECORD_CLAIMED;
    }
}
