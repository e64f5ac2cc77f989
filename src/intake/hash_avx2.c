/* XXH3 picks its vectors as it is compiled, and on x86-64 this one file is compiled for AVX2. */
#include "intake/hash.h"

XXH128_hash_t hash_with_avx2(const void *bytes, size_t length, uint64_t seed) {
    return XXH3_128bits_withSeed(bytes, length, seed);
}
