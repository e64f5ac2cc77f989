/* XXH3, compiled into its callers: a record is too short to be worth a call into the library. */
#pragma once

#include "engine/feed.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static inline Fingerprint hash_print(const void *bytes, size_t length, uint64_t seed) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes, length, seed);
    return (Fingerprint){hash.low64, hash.high64};
}

static inline bool hash_equal(Fingerprint a, Fingerprint b) {
    return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}
