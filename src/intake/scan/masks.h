/* Where the bytes that matter to CSV are, 64 at a time. All that depends on the processor is here.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A buffer that is searched has this many readable bytes after its last one. */
enum { MASK_BYTES = 64 };

/* Bit i stands for byte i. */
typedef struct Masks {
    uint64_t quote, delimiter, line_feed, carriage_return;
    uint64_t unusual; /* NUL, or not ASCII */
} Masks;

typedef void (*MaskFinder)(const char *bytes, size_t blocks, char delimiter, Masks *masks);

/* The finders that this processor can run, fastest first; NULL after the last. */
MaskFinder masks_finder(size_t rank);

/* Bit i is the parity of bits 0 to i. */
static inline uint64_t masks_parity(uint64_t bits) {
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}
