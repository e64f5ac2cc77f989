/* One finder for each instruction set, all with the same result. */
#include "intake/scan/masks.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>

__attribute__((target("avx512bw"))) static void find_avx512(const char *bytes, size_t blocks,
                                                            char delimiter, Masks *masks) {
    for (size_t i = 0; i < blocks; i++) {
        const __m512i block = _mm512_loadu_si512(bytes + i * MASK_BYTES);
        masks[i] = (Masks){.quote = _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8('"')),
                           .delimiter = _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8(delimiter)),
                           .line_feed = _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8('\n')),
                           .carriage_return = _mm512_cmpeq_epi8_mask(block, _mm512_set1_epi8('\r')),
                           .unusual = _mm512_cmple_epi8_mask(block, _mm512_setzero_si512())};
    }
}

__attribute__((target("avx2"))) static inline uint64_t bits_avx2(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

__attribute__((target("avx2"))) static inline uint64_t equal_avx2(__m256i low, __m256i high,
                                                                  char byte) {
    const __m256i wanted = _mm256_set1_epi8(byte);
    return bits_avx2(_mm256_cmpeq_epi8(low, wanted), _mm256_cmpeq_epi8(high, wanted));
}

__attribute__((target("avx2"))) static void find_avx2(const char *bytes, size_t blocks,
                                                      char delimiter, Masks *masks) {
    const __m256i one = _mm256_set1_epi8(1);
    for (size_t i = 0; i < blocks; i++) {
        const __m256i low = _mm256_loadu_si256((const void *)(bytes + i * MASK_BYTES));
        const __m256i high = _mm256_loadu_si256((const void *)(bytes + i * MASK_BYTES + 32));
        masks[i] = (Masks){
            .quote = equal_avx2(low, high, '"'),
            .delimiter = equal_avx2(low, high, delimiter),
            .line_feed = equal_avx2(low, high, '\n'),
            .carriage_return = equal_avx2(low, high, '\r'),
            .unusual = bits_avx2(_mm256_cmpgt_epi8(one, low), _mm256_cmpgt_epi8(one, high))};
    }
}
#endif

/* The portable finder uses the compiler's own vectors, which become SSE2, NEON or plain words. */
typedef signed char Bytes __attribute__((vector_size(16)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first byte is the lowest");

/* One bit for each byte of a comparison's result. */
static inline uint64_t bits_portable(Bytes matches) {
    const uint64_t own_bit = 0x8040201008040201;
    const uint64_t sum_of_bytes = 0x0101010101010101;
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return (halves[0] & own_bit) * sum_of_bytes >> 56 |
           (halves[1] & own_bit) * sum_of_bytes >> 56 << 8;
}

static void find_portable(const char *bytes, size_t blocks, char delimiter, Masks *masks) {
    for (size_t i = 0; i < blocks; i++) {
        Masks found = {0};
        for (size_t at = 0; at < MASK_BYTES; at += sizeof(Bytes)) {
            Bytes part;
            memcpy(&part, bytes + i * MASK_BYTES + at, sizeof part);
            found.quote |= bits_portable(part == '"') << at;
            found.delimiter |= bits_portable(part == (signed char)delimiter) << at;
            found.line_feed |= bits_portable(part == '\n') << at;
            found.carriage_return |= bits_portable(part == '\r') << at;
            found.unusual |= bits_portable(part <= 0) << at;
        }
        masks[i] = found;
    }
}

MaskFinder masks_finder(size_t rank) {
    MaskFinder usable[3];
    size_t count = 0;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512bw")) {
        usable[count++] = find_avx512;
    }
    if (__builtin_cpu_supports("avx2")) {
        usable[count++] = find_avx2;
    }
#endif
    usable[count++] = find_portable;
    return rank < count ? usable[rank] : NULL;
}
