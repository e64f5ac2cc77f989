/* Matches stored fingerprints with records.
 *
 * Stored rows mostly come in the file's order, so a claim first tries the few records after the
 * last hit. A first, hasty pass finds its place through a sparse index, and leaves what is out of
 * order. A second pass looks for that in a full index of the few records that are still pending.
 * If the first pass keeps losing its place, it builds the full index itself. */
#include "intake/scan/index.h"

#include "base/parallel.h"
#include "engine/frugal.h"

enum {
    NEARBY = 4,
    BATCH = 128,
    SPARSE_STRIDE = 32,
    PATIENCE_SHARE = 16, /* haste is given up once this share of the rows has been lost */
    HOPELESS_SHARE = 256 /* or this share, if they are most of those that were tried */
};

typedef struct Claimer {
    Snapshot *snapshot;
    const Index *sparse;
    const Index *_Atomic full;
    atomic_size_t tried;
    atomic_size_t lost;    /* rows in batches that were mostly missed */
    pthread_rwlock_t lock; /* keeps hasty claims out while the full index is built */
} Claimer;

/* Records are claimed before any is read, so no other bit of the state is set yet. */
static inline bool claim(const Snapshot *snapshot, Spot spot) {
    return spot.segment &&
           !atomic_exchange_explicit(&snapshot->states[spot.segment->first + spot.at],
                                     RECORD_CLAIMED, memory_order_relaxed);
}

/* Looks at the few records after `last` or, with a `step` of -1, before it. */
static inline Spot find_beside(Spot last, int step, Fingerprint print) {
    for (size_t tries = 0; last.segment && tries < NEARBY; tries++) {
        last.at += (size_t)step;
        if (last.at >= last.segment->count) {
            break;
        }
        if (spot_has(last, print)) {
            return last;
        }
    }
    return (Spot){0};
}

/* Claims a run of records. An atomic write costs more than all else that is done for a row, so
 * eight states are set at once where they can be. Gives the number that were still pending. */
static size_t claim_run(const Snapshot *snapshot, Spot first, size_t count, bool *answers) {
    _Static_assert(RECORD_CLAIMED == true, "an answer is a state");
    const uint64_t all = UINT64_C(0x0101010101010101) * RECORD_CLAIMED;
    atomic_uchar *states = snapshot->states + first.segment->first + first.at;
    size_t claimed = 0;
    for (size_t i = 0; i < count;) {
        if (i + sizeof all <= count && (uintptr_t)(states + i) % sizeof all == 0) {
            const uint64_t won = all & ~atomic_exchange_explicit((_Atomic uint64_t *)(states + i),
                                                                 all, memory_order_relaxed);
            memcpy(answers + i, &won, sizeof won);
            claimed += (size_t)(won * all >> 56);
            i += sizeof all;
        } else {
            claimed += answers[i] = claim(snapshot, (Spot){first.segment, first.at + i});
            i++;
        }
    }
    return claimed;
}

/* How many of the fingerprints are, in order, those of the records from `first` on. */
static inline size_t run_length(Spot first, const Fingerprint *prints, size_t count) {
    const Fingerprint *records = first.segment->prints + first.at;
    const size_t left = first.segment->count - first.at;
    size_t length = 0;
    for (count = count < left ? count : left;
         length < count && hash_equal(records[length], prints[length]);) {
        length++;
    }
    return length;
}

/* Gives the number of rows that it claimed. */
static size_t claim_hastily(const Claimer *claimer, const Fingerprint *prints, size_t count,
                            bool *answers) {
    const Snapshot *snapshot = claimer->snapshot;
    size_t claimed = 0, first_missed = 0;
    Spot last = {0};
    for (size_t row = 0; row < count; row++) {
        Spot spot = find_beside(last, 1, prints[row]);
        if (!spot.segment && row > first_missed) {
            spot = index_find(claimer->sparse, prints[row]);
            Spot back = spot;
            for (size_t missed = row; spot.segment && missed-- > first_missed;) {
                const Spot found = find_beside(back, -1, prints[missed]);
                back = found.segment ? found : back;
                claimed += answers[missed] = claim(snapshot, found);
            }
        }
        answers[row] = false;
        if (spot.segment) {
            const size_t length = run_length(spot, prints + row, count - row);
            claimed += claim_run(snapshot, spot, length, answers + row);
            row += length - 1;
            last = (Spot){spot.segment, spot.at + length - 1};
            first_missed = row + 1;
        }
    }
    return claimed;
}

/* Claims the fingerprints at the positions `rows` together, so that their cache misses overlap. */
static void claim_batch(const Snapshot *snapshot, const Index *index, const Fingerprint *prints,
                        const size_t *rows, size_t count, bool *answers) {
    Spot spots[BATCH];
    for (size_t i = 0; i < count; i++) {
        size_t slot = index_home(index, prints[rows[i]]);
        spots[i] = index_candidate(index, prints[rows[i]], &slot);
        if (spots[i].segment) {
            __builtin_prefetch(&spots[i].segment->prints[spots[i].at]);
            __builtin_prefetch(
                (const void *)&snapshot->states[spots[i].segment->first + spots[i].at], 1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        const Fingerprint print = prints[rows[i]];
        const bool settled = !spots[i].segment || spot_has(spots[i], print);
        answers[rows[i]] = claim(snapshot, settled ? spots[i] : index_find(index, print));
    }
}

static void claim_thoroughly(const Snapshot *snapshot, const Index *index,
                             const Fingerprint *prints, size_t count, bool *answers) {
    size_t deferred[BATCH];
    size_t waiting = 0;
    Spot last = {0};
    /* After 4, 16, 64, ... misses in a row, one is looked up at once, to find the thread again. */
    size_t misses = 0;
    size_t patience = 1;
    for (size_t row = 0; row < count; row++) {
        Spot spot = misses < NEARBY ? find_beside(last, 1, prints[row]) : (Spot){0};
        if (spot.segment) {
            misses = 0;
            patience = 4;
        } else if (++misses == patience) {
            patience *= 4;
            misses = 0;
            spot = index_find(index, prints[row]);
        } else {
            __builtin_prefetch((const void *)&index->slots[index_home(index, prints[row])]);
            deferred[waiting++] = row;
        }
        last = spot.segment ? spot : last;
        answers[row] = claim(snapshot, spot);
        if (waiting == BATCH) {
            claim_batch(snapshot, index, prints, deferred, waiting, answers);
            waiting = 0;
        }
    }
    claim_batch(snapshot, index, prints, deferred, waiting, answers);
}

static EbbStatus build_full(Claimer *claimer, const EbbOptions *options, EbbError *error) {
    pthread_rwlock_wrlock(&claimer->lock);
    const Index *full = claimer->full;
    const EbbStatus status =
        full ? EBB_OK : index_build(claimer->snapshot, options, 1, &full, error);
    claimer->full = full;
    pthread_rwlock_unlock(&claimer->lock);
    return status;
}

/* This may be any thread, so it reports no progress. A failure comes again in the second pass. */
static bool give_up_haste(Claimer *claimer) {
    EbbOptions quiet = *claimer->snapshot->delivery->options;
    EbbError ignored;
    quiet.progress = NULL;
    return build_full(claimer, &quiet, &ignored) == EBB_OK;
}

static void claim_prints(void *context, const Fingerprint *prints, size_t count, bool *answers) {
    Claimer *claimer = context;
    const size_t share = claimer->lost > claimer->tried / 2 ? HOPELESS_SHARE : PATIENCE_SHARE;
    const bool lost = claimer->lost > claimer->snapshot->record_count / share;
    if (claimer->full || (lost && give_up_haste(claimer))) {
        claim_thoroughly(claimer->snapshot, claimer->full, prints, count, answers);
        return;
    }
    pthread_rwlock_rdlock(&claimer->lock);
    claimer->tried += count;
    if (claim_hastily(claimer, prints, count, answers) < count / 2) {
        claimer->lost += count;
    }
    pthread_rwlock_unlock(&claimer->lock);
}

static EbbStatus start_claimer(Snapshot *snapshot, Claimer **claimer, EbbError *error) {
    *claimer = ARENA_NEW(snapshot->arena, Claimer);
    TRY(arena_check(snapshot->arena, error));
    **claimer = (Claimer){.snapshot = snapshot, .lock = PTHREAD_RWLOCK_INITIALIZER};
    return index_build(snapshot, snapshot->delivery->options, SPARSE_STRIDE, &(*claimer)->sparse,
                       error);
}

EbbStatus snapshot_claim(Snapshot *snapshot, Sql *sql, const char *name, Claimants claimants,
                         int64_t *count) {
    Claimer *claimer;
    const char *function = NULL;
    TRY(start_claimer(snapshot, &claimer, sql->error));
    TRY(feed_test(sql->engine, claim_prints, claimer, &function, sql->error));
    sql_bind(sql, "claim", function);
    sql_bind_template(sql, "claimed", "{claim}(t._ebb_print)");
    sql_bind_template(sql, "claimants", claimants.query);
    sql_bind_template(sql, "unclaimed", claimants.unclaimed);
    engine_bound_rows(sql->engine, claimants.most);
    TRY(sql_keep(sql, name, "{claimants}\nWHERE {unclaimed}", count));
    TRY(build_full(claimer, snapshot->delivery->options, sql->error));
    if (*count == 0 || snapshot_pending(snapshot) == 0) {
        return EBB_OK;
    }
    const char *missed = sql_fill(sql, arena_format(sql->arena, "{%s}", name));
    sql_bind(sql, "missed", missed);
    engine_bound_rows(sql->engine, *count);
    TRY(sql_keep(sql, name, "SELECT * FROM {missed} t WHERE {unclaimed}", count));
    return frugal_drop(sql->engine, missed, sql->error);
}

typedef struct Pair {
    Snapshot *old;
    Claimer *claimer;
} Pair;

static EbbStatus cancel_segment(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Pair *pair = context;
    const Segment *segment = &pair->old->segments[task];
    claim_prints(pair->claimer, segment->prints, segment->count,
                 (bool *)(pair->old->states + segment->first));
    return EBB_OK;
}

static EbbStatus cancel_missed(void *context, size_t worker, size_t task, EbbError *error) {
    (void)worker;
    (void)error;
    const Pair *pair = context;
    const Segment *segment = &pair->old->segments[task];
    for (size_t at = 0; (at = record_next_pending(pair->old, segment, at)) < segment->count; at++) {
        pair->old->states[segment->first + at] =
            claim(pair->claimer->snapshot, index_find(pair->claimer->full, segment->prints[at]));
    }
    return EBB_OK;
}

EbbStatus snapshot_cancel(Snapshot *old, Snapshot *new, EbbError *error) {
    const EbbOptions *options = old->delivery->options;
    Pair pair = {.old = old};
    TRY(start_claimer(new, &pair.claimer, error));
    TRY(parallel_run(options, "Matching records", old->segment_count, cancel_segment, &pair,
                     error));
    TRY(build_full(pair.claimer, options, error));
    return parallel_run(options, "Matching records", old->segment_count, cancel_missed, &pair,
                        error);
}
