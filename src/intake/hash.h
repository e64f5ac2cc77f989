/* XXH3, compiled into its callers: a record is too short to be worth a call into the library. */
#pragma once

#include "engine/feed.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

/* Up to this length, XXH3 uses no vectors. */
enum { HASH_SHORT = 240 };

XXH128_hash_t hash_with_avx2(const void *bytes, size_t length, uint64_t seed);

static inline Fingerprint hash_print(const void *bytes, size_t length, uint64_t seed) {
#if defined(__x86_64__)
    if (length > HASH_SHORT && __builtin_cpu_supports("avx2")) {
        const XXH128_hash_t hash = hash_with_avx2(bytes, length, seed);
        return (Fingerprint){hash.low64, hash.high64};
    }
#endif
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, length, seed);
    return (Fingerprint){hash.low64, hash.high64};
}

static inline bool hash_equal(Fingerprint a, Fingerprint b) {
    return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}
