/* Matches stored fingerprints with records.
 *
 * Stored rows mostly come in the file's order, so a claim first tries the few records after the
 * last hit. The rest go to an open-addressed index, in batches, so that their cache misses overlap.
 * A slot is 32 bits: a record's number plus one, under as many bits of its fingerprint as fit. */
#include "intake/records.h"

#include "base/parallel.h"
#include "intake/claim.sql.h"
#include "intake/hash.h"

#include <string.h>

enum { PAGE_RECORDS = 512, NEARBY = 4, BATCH = 128, LOOK_AHEAD = 24, TASK_SEGMENTS = 8 };

struct Index {
    atomic_uint *slots;
    size_t size;
    uint32_t number_mask;
    uint32_t *segment_of; /* for the first of every PAGE_RECORDS records */
    atomic_bool has_twins;
};

/* A record. `segment` is NULL for none. */
typedef struct Spot {
    const Segment *segment;
    size_t at;
} Spot;

static inline size_t home_slot(const Index *index, Fingerprint print) {
    return (size_t)((print.low >> 32) * index->size >> 32);
}

static inline size_t next_slot(const Index *index, size_t slot) {
    return slot + 1 == index->size ? 0 : slot + 1;
}

static inline uint32_t tag_of(const Index *index, uint64_t bits) {
    return (uint32_t)bits & ~index->number_mask;
}

static inline Spot spot_of(const Snapshot *snapshot, uint32_t entry) {
    const size_t record = (entry & snapshot->index->number_mask) - 1;
    const Segment *segment =
        &snapshot->segments[snapshot->index->segment_of[record / PAGE_RECORDS]];
    while (record >= segment->first + segment->count) {
        segment++;
    }
    return (Spot){segment, record - segment->first};
}

static inline bool is_at(Spot spot, Fingerprint print) {
    return hash_equal(spot.segment->prints[spot.at], print);
}

static inline atomic_uchar *state_at(const Snapshot *snapshot, Spot spot) {
    return &snapshot->states[spot.segment->first + spot.at];
}

/* The next record from `slot` on that may have the fingerprint. Moves `slot` past it. */
static inline Spot next_candidate(const Snapshot *snapshot, Fingerprint print, size_t *slot) {
    const Index *index = snapshot->index;
    for (uint32_t entry;
         (entry = atomic_load_explicit(&index->slots[*slot], memory_order_relaxed));) {
        *slot = next_slot(index, *slot);
        if (tag_of(index, entry) == tag_of(index, print.high)) {
            return spot_of(snapshot, entry);
        }
    }
    return (Spot){0};
}

static inline Spot look_up(const Snapshot *snapshot, Fingerprint print) {
    size_t slot = home_slot(snapshot->index, print);
    Spot spot;
    do {
        spot = next_candidate(snapshot, print, &slot);
    } while (spot.segment && !is_at(spot, print));
    return spot;
}

static inline void insert(const Snapshot *snapshot, Fingerprint print, size_t record) {
    Index *index = snapshot->index;
    const uint32_t entry = tag_of(index, print.high) | (uint32_t)(record + 1);
    for (size_t slot = home_slot(index, print);; slot = next_slot(index, slot)) {
        uint32_t found = atomic_load_explicit(&index->slots[slot], memory_order_relaxed);
        if (!found && atomic_compare_exchange_strong(&index->slots[slot], &found, entry)) {
            return;
        }
        if (tag_of(index, found) == tag_of(index, entry) &&
            is_at(spot_of(snapshot, found), print)) {
            atomic_fetch_or(&snapshot->states[record], RECORD_TWIN);
            atomic_store_explicit(&index->has_twins, true, memory_order_relaxed);
            return;
        }
    }
}

static EbbStatus insert_segments(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Snapshot *snapshot = context;
    const Index *index = snapshot->index;
    for (size_t s = task * TASK_SEGMENTS;
         s < (task + 1) * TASK_SEGMENTS && s < snapshot->segment_count; s++) {
        const Segment *segment = &snapshot->segments[s];
        for (size_t i = 0; i < segment->count; i++) {
            if (i + LOOK_AHEAD < segment->count) {
                const size_t slot = home_slot(index, segment->prints[i + LOOK_AHEAD]);
                __builtin_prefetch((const void *)&index->slots[slot], 1);
            }
            insert(snapshot, segment->prints[i], segment->first + i);
        }
    }
    return EBB_OK;
}

static EbbStatus build_index(Snapshot *snapshot, EbbError *error) {
    if (snapshot->index) {
        return EBB_OK;
    }
    const size_t count = snapshot->record_count;
    const size_t size = count * 2 + 1;
    Index *index = pool_alloc(&snapshot->pool, sizeof *index);
    uint32_t *segment_of =
        pool_alloc(&snapshot->pool, (count / PAGE_RECORDS + 1) * sizeof(uint32_t));
    atomic_uint *slots = pool_alloc(&snapshot->pool, size * sizeof *slots);
    if (!index || !segment_of || !slots) {
        return FAIL_MEMORY(error);
    }
    *index = (Index){.slots = slots, .size = size, .segment_of = segment_of};
    while (index->number_mask < count) {
        index->number_mask = index->number_mask * 2 + 1;
    }
    for (size_t page = 0, s = 0; page * PAGE_RECORDS < count; page++) {
        while (page * PAGE_RECORDS >= snapshot->segments[s].first + snapshot->segments[s].count) {
            s++;
        }
        segment_of[page] = (uint32_t)s;
    }
    snapshot->index = index;
    const size_t tasks = (snapshot->segment_count + TASK_SEGMENTS - 1) / TASK_SEGMENTS;
    return parallel_run(snapshot->delivery->options,
                        arena_format(snapshot->arena, "Indexing %s", snapshot->source.name), tasks,
                        insert_segments, snapshot, error);
}

static inline bool claim(const Snapshot *snapshot, Spot spot) {
    return spot.segment && !(atomic_fetch_or_explicit(state_at(snapshot, spot), RECORD_CLAIMED,
                                                      memory_order_relaxed) &
                             RECORD_CLAIMED);
}

/* Claims the fingerprints at the positions `rows`. */
static void claim_batch(const Snapshot *snapshot, const Fingerprint *prints, const size_t *rows,
                        size_t count, bool *answers) {
    Spot spots[BATCH];
    for (size_t i = 0; i < count; i++) {
        size_t slot = home_slot(snapshot->index, prints[rows[i]]);
        spots[i] = next_candidate(snapshot, prints[rows[i]], &slot);
        if (spots[i].segment) {
            __builtin_prefetch(&spots[i].segment->prints[spots[i].at]);
            __builtin_prefetch((const void *)state_at(snapshot, spots[i]), 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Fingerprint print = prints[rows[i]];
        const bool settled = !spots[i].segment || is_at(spots[i], print);
        answers[rows[i]] = claim(snapshot, settled ? spots[i] : look_up(snapshot, print));
    }
}

static inline Spot find_after(Spot last, Fingerprint print) {
    for (size_t at = last.at + 1;
         last.segment && at <= last.at + NEARBY && at < last.segment->count; at++) {
        if (hash_equal(last.segment->prints[at], print)) {
            return (Spot){last.segment, at};
        }
    }
    return (Spot){0};
}

static void claim_prints(void *context, const Fingerprint *prints, size_t count, bool *answers) {
    const Snapshot *snapshot = context;
    size_t deferred[BATCH];
    size_t waiting = 0;
    Spot last = {0};
    /* After 4, 16, 64, ... misses in a row, one is looked up at once, to find the thread again. */
    size_t misses = 0;
    size_t patience = 1;
    for (size_t row = 0; row < count; row++) {
        Spot spot = find_after(last, prints[row]);
        if (spot.segment) {
            misses = 0;
            patience = 4;
        } else if (++misses == patience) {
            patience *= 4;
            spot = look_up(snapshot, prints[row]);
        } else {
            __builtin_prefetch(
                (const void *)&snapshot->index->slots[home_slot(snapshot->index, prints[row])]);
            deferred[waiting++] = row;
        }
        last = spot.segment ? spot : last;
        answers[row] = claim(snapshot, spot);
        if (waiting == BATCH) {
            claim_batch(snapshot, prints, deferred, waiting, answers);
            waiting = 0;
        }
    }
    claim_batch(snapshot, prints, deferred, waiting, answers);
}

static EbbStatus bind_test(Snapshot *snapshot, Sql *sql, const char *name, FeedTest test) {
    const char *function = NULL;
    TRY(build_index(snapshot, sql->error));
    TRY(feed_test(sql->engine, test, snapshot, &function, sql->error));
    sql_bind(sql, name, function);
    return EBB_OK;
}

EbbStatus snapshot_claimer(Snapshot *snapshot, Sql *sql, const char *name) {
    return bind_test(snapshot, sql, name, claim_prints);
}

typedef struct Pair {
    Snapshot *old, *new;
} Pair;

static EbbStatus cancel_segment(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Pair *pair = context;
    const Segment *segment = &pair->old->segments[task];
    _Static_assert(RECORD_CLAIMED == true, "an answer is a state");
    claim_prints(pair->new, segment->prints, segment->count,
                 (bool *)(pair->old->states + segment->first));
    return EBB_OK;
}

EbbStatus snapshot_cancel(Snapshot *old, Snapshot *new, EbbError *error) {
    TRY(build_index(new, error));
    return parallel_run(old->delivery->options, "Matching records", old->segment_count,
                        cancel_segment, &(Pair){old, new}, error);
}

static void recall_prints(void *context, const Fingerprint *prints, size_t count, bool *answers) {
    const Snapshot *snapshot = context;
    for (size_t row = 0; row < count; row++) {
        const Spot spot = look_up(snapshot, prints[row]);
        answers[row] = spot.segment != NULL;
        if (spot.segment) {
            atomic_fetch_and(state_at(snapshot, spot), (unsigned char)~RECORD_CLAIMED);
        }
    }
}

/* Each twin follows the record that stands for it in the index. */
static void recall_twins(const Snapshot *snapshot) {
    for (size_t s = 0; s < snapshot->segment_count; s++) {
        for (Spot twin = {&snapshot->segments[s], 0}; twin.at < twin.segment->count; twin.at++) {
            if (*state_at(snapshot, twin) & RECORD_TWIN) {
                const Spot spot = look_up(snapshot, twin.segment->prints[twin.at]);
                atomic_fetch_and(state_at(snapshot, twin),
                                 (unsigned char)(*state_at(snapshot, spot) | ~RECORD_CLAIMED));
            }
        }
    }
}

static void set_all(const Snapshot *snapshot, unsigned char claimed) {
    unsigned char *states = (unsigned char *)snapshot->states; /* no other thread is at work */
    const size_t count = snapshot->record_count;
    if (!snapshot->source.lenient && !(snapshot->index && snapshot->index->has_twins)) {
        memset(states, claimed, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        states[i] = (unsigned char)((states[i] & ~RECORD_CLAIMED) | claimed);
    }
}

void snapshot_recall_all(Snapshot *snapshot) {
    set_all(snapshot, 0);
}

EbbStatus snapshot_recall(Snapshot *snapshot, const Sql *sql, const char *query) {
    Sql own = *sql;
    TRY(bind_test(snapshot, &own, "recall", recall_prints));
    sql_bind_query(&own, "recalled", query);
    set_all(snapshot, RECORD_CLAIMED);
    int64_t found = 0;
    TRY(sql_number(&own, SQL_RECALL, &found));
    if (snapshot->index->has_twins) {
        recall_twins(snapshot);
    }
    return EBB_OK;
}
