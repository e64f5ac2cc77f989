/* Finds a snapshot's pending records by their fingerprints. The index is open-addressed, and a slot
 * is 32 bits: a record's number plus one, under as many bits of its fingerprint as fit. */
#pragma once

#include "intake/hash.h"
#include "intake/records.h"

enum { INDEX_PAGE = 512 };

typedef struct Index {
    const Segment *segments;
    atomic_uint *slots;
    size_t size;
    uint32_t number_mask;
    uint32_t *segment_of; /* for the first of every INDEX_PAGE records */
} Index;

/* A record. `segment` is NULL for none. */
typedef struct Spot {
    const Segment *segment;
    size_t at;
} Spot;

/* Indexes the pending ones among every `stride`th record, and of identical records only one.
 * It lasts as long as the snapshot. */
EBB_CHECKED EbbStatus index_build(Snapshot *snapshot, const EbbOptions *options, size_t stride,
                                  const Index **index, EbbError *error);

static inline size_t index_home(const Index *index, Fingerprint print) {
    return (size_t)((print.low >> 32) * index->size >> 32);
}

static inline size_t index_next_slot(const Index *index, size_t slot) {
    return slot + 1 == index->size ? 0 : slot + 1;
}

static inline uint32_t index_tag(const Index *index, uint64_t bits) {
    return (uint32_t)bits & ~index->number_mask;
}

static inline Spot index_spot(const Index *index, uint32_t entry) {
    const size_t record = (entry & index->number_mask) - 1;
    const Segment *segment = &index->segments[index->segment_of[record / INDEX_PAGE]];
    while (record >= segment->first + segment->count) {
        segment++;
    }
    return (Spot){segment, record - segment->first};
}

static inline bool spot_has(Spot spot, Fingerprint print) {
    return hash_equal(spot.segment->prints[spot.at], print);
}

/* The next record from `slot` on that may have the fingerprint. Moves `slot` past it. */
static inline Spot index_candidate(const Index *index, Fingerprint print, size_t *slot) {
    for (uint32_t entry;
         (entry = atomic_load_explicit(&index->slots[*slot], memory_order_relaxed));) {
        *slot = index_next_slot(index, *slot);
        if (index_tag(index, entry) == index_tag(index, print.high)) {
            return index_spot(index, entry);
        }
    }
    return (Spot){0};
}

static inline Spot index_find(const Index *index, Fingerprint print) {
    size_t slot = index_home(index, print);
    Spot spot;
    do {
        spot = index_candidate(index, print, &slot);
    } while (spot.segment && !spot_has(spot, print));
    return spot;
}
