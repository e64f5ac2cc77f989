/* An open-addressed table of 32-bit slots. A hash's high half picks the slot, and its low half is
 * kept there, with a bit that says it has come again. */
#include "change/sieve.h"

#include "engine/feed.h"
#include "engine/key_hash.h"
#include "intake/memory.h"

#include <stdatomic.h>
#include <string.h>

enum { USED = 1, REPEATED = 2, LOOK_AHEAD = 24 };

struct Sieve {
    Pool pool;
    atomic_uint *slots;
    size_t size;
    atomic_bool suspects;
};

static inline size_t home_of(const Sieve *sieve, uint64_t hash) {
    return (size_t)((hash >> 32) * sieve->size >> 32);
}

static inline uint32_t entry_of(uint64_t hash) {
    return ((uint32_t)hash & ~(uint32_t)REPEATED) | USED;
}

/* The slot that has the hash, or else the empty one where it belongs. `found` gets its content. */
static inline atomic_uint *slot_of(const Sieve *sieve, uint64_t hash, uint32_t *found) {
    for (size_t slot = home_of(sieve, hash);; slot = slot + 1 == sieve->size ? 0 : slot + 1) {
        *found = atomic_load_explicit(&sieve->slots[slot], memory_order_relaxed);
        if (!*found || (*found & ~(uint32_t)REPEATED) == entry_of(hash)) {
            return &sieve->slots[slot];
        }
    }
}

/* GCC drops a call that only prefetches, unless it is inlined first. */
static inline __attribute__((always_inline)) void
look_ahead(const Sieve *sieve, const Fingerprint *hashes, size_t row, size_t count) {
    if (row + LOOK_AHEAD < count) {
        __builtin_prefetch(
            (const void *)&sieve->slots[home_of(sieve, hashes[row + LOOK_AHEAD].low)], 1);
    }
}

/* A key with a NULL part has the hash 0. */
static void sift(void *context, const Fingerprint *hashes, size_t count, bool *answers) {
    Sieve *sieve = context;
    for (size_t row = 0; row < count; row++) {
        const uint64_t hash = hashes[row].low;
        atomic_uint *slot;
        uint32_t found;
        look_ahead(sieve, hashes, row, count);
        do {
            slot = slot_of(sieve, hash, &found);
        } while (!found && !atomic_compare_exchange_strong(slot, &found, entry_of(hash)));
        if (found || hash == 0) {
            *slot |= REPEATED;
            sieve->suspects = true;
        }
    }
    memset(answers, true, count);
}

static void suspect(void *context, const Fingerprint *hashes, size_t count, bool *answers) {
    for (size_t row = 0; row < count; row++) {
        uint32_t found;
        look_ahead(context, hashes, row, count);
        slot_of(context, hashes[row].low, &found);
        answers[row] = found & REPEATED;
    }
}

static EbbStatus bind_test(Sql *sql, const char *name, FeedTest test, Sieve *sieve) {
    const char *function = NULL;
    TRY(feed_test(sql->engine, test, sieve, &function, sql->error));
    sql_bind(sql, name, arena_format(sql->arena, "%s(%s)", function, key_hash(sql)));
    return EBB_OK;
}

EbbStatus sieve_open(Sql *sql, int64_t rows, Sieve **opened) {
    Sieve *sieve = *opened = ARENA_NEW(sql->arena, Sieve);
    TRY(arena_check(sql->arena, sql->error));
    *sieve = (Sieve){.pool = POOL_INIT, .size = (size_t)rows * 2 + 1};
    sieve->slots = pool_alloc(&sieve->pool, sieve->size * sizeof *sieve->slots);
    if (!sieve->slots) {
        return FAIL_MEMORY(sql->error);
    }
    TRY(bind_test(sql, "sift", sift, sieve));
    return bind_test(sql, "suspect", suspect, sieve);
}

bool sieve_has_suspects(const Sieve *sieve) {
    return sieve->suspects;
}

void sieve_close(Sieve *sieve) {
    if (sieve) {
        pool_free(&sieve->pool);
    }
}
