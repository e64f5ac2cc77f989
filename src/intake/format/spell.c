/* The room for a batch is reserved at once, so that no value has to ask for its own. That also
 * lets digits be written eight at a time, whatever their number. */
#include "intake/format/spell.h"

#include "intake/format/convert.h"
#include "intake/value/cell.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    VALUE_ROOM = 56,
    WORD_DIGITS = 8,
    WORD_LIMIT = 100000000,
    HALF_LIMIT = 10000,
    SECONDS_A_DAY = 86400
};

static const uint64_t ZEROS = 0x3030303030303030;

__extension__ typedef unsigned __int128 Magnitude;

/* The four digits of each number below HALF_LIMIT, one in each byte. */
static uint32_t halves[HALF_LIMIT];

static void fill_halves(void) {
    for (uint32_t i = 0; i < HALF_LIMIT; i++) {
        halves[i] = i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
    }
}

static void prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_halves);
}

/* The eight digits of a value below WORD_LIMIT. */
static inline uint64_t spread(uint32_t value) {
    return halves[value / HALF_LIMIT] | (uint64_t)halves[value % HALF_LIMIT] << 32;
}

static inline char *put_word(char *out, uint64_t word, int count) {
    memcpy(out, &word, sizeof word);
    return out + count;
}

/* With at least `fewest` digits, which is 1 to WORD_DIGITS. */
static inline char *put_digits(char *out, uint64_t digits, int fewest) {
    const int zeros = __builtin_ctzll(digits | UINT64_C(1) << 8 * (WORD_DIGITS - fewest)) / 8;
    return put_word(out, (digits | ZEROS) >> 8 * zeros, WORD_DIGITS - zeros);
}

static char *put_long(char *out, Magnitude value, int fewest) {
    const Magnitude high = value >> 64 ? value / WORD_LIMIT : (uint64_t)value / WORD_LIMIT;
    const uint32_t low = (uint32_t)(value - high * WORD_LIMIT);
    if (high == 0 && fewest <= WORD_DIGITS) {
        return put_digits(out, spread(low), fewest > 0 ? fewest : 1);
    }
    return put_digits(put_long(out, high, fewest - WORD_DIGITS), spread(low), WORD_DIGITS);
}

static inline char *put_whole(char *out, Magnitude value, int fewest) {
    return value < WORD_LIMIT && fewest <= WORD_DIGITS
               ? put_digits(out, spread((uint32_t)value), fewest)
               : put_long(out, value, fewest);
}

static char *put_wide_number(char *out, Int128 digits, int scale) {
    const Magnitude size = digits < 0 ? -(Magnitude)digits : (Magnitude)digits;
    *out = '-';
    out = put_whole(out + (digits < 0), size, scale + 1);
    if (scale == 0) {
        return out;
    }
    memmove(out - scale + 1, out - scale, (size_t)scale);
    out[-scale] = '.';
    return out + 1;
}

/* The digits after the point are written twice, the second time one place further on. */
static inline char *put_number(char *out, int64_t digits, int scale) {
    const uint64_t size = digits < 0 ? -(uint64_t)digits : (uint64_t)digits;
    if (size >= WORD_LIMIT || scale >= WORD_DIGITS) {
        return put_wide_number(out, digits, scale);
    }
    *out = '-';
    const uint64_t word = spread((uint32_t)size);
    out = put_digits(out + (digits < 0), word, scale + 1);
    if (scale == 0) {
        return out;
    }
    out[-scale] = '.';
    return put_word(out - scale + 1, (word | ZEROS) >> 8 * (WORD_DIGITS - scale), scale);
}

/* A separator and two digits. */
static inline char *put_part(char *out, char separator, unsigned pair) {
    return put_word(out, (halves[pair] | ZEROS) >> 16 << 8 | (unsigned char)separator, 3);
}

static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* Years are counted from March, so that a leap day comes last, and from so many eras of 400 years
 * ago that none is negative. Counting in quarters of days makes centuries and years equally long.
 */
static inline __attribute__((always_inline)) char *put_date(char *out, int64_t days) {
    enum { ERA_DAYS = 146097, DAYS_TO_1970 = 719468, ERAS_BEFORE = 1 << 14, JANUARY = 306 };
    const uint64_t quarters =
        4 * (uint64_t)(days + DAYS_TO_1970 + (int64_t)ERAS_BEFORE * ERA_DAYS) + 3;
    const unsigned of_century = (unsigned)(quarters % ERA_DAYS) | 3;
    const unsigned of_year = of_century % 1461 / 4;
    const unsigned next = of_year >= JANUARY;
    const unsigned month_and_day = 2141 * of_year + 197913;
    const int64_t year = ((int64_t)(quarters / ERA_DAYS) - 4 * (int64_t)ERAS_BEFORE) * 100 +
                         of_century / 1461 + next;
    out = year >= 0 && year < HALF_LIMIT ? put_word(out, halves[year] | ZEROS, 4)
                                         : put_wide_number(out, year, 0);
    out = put_part(out, '-', (month_and_day >> 16) - 12 * next);
    return put_part(out, '-', (month_and_day & 0xFFFF) / 2141 + 1);
}

char *spell_date(char *out, int64_t days) {
    prepare();
    return put_date(out, days);
}

static inline char *put_timestamp(char *out, int64_t ticks, int places) {
    static const int64_t ticks_a_second[] = {1, 1000, 1000000, 1000000000};
    const int64_t unit = ticks_a_second[places / 3];
    const int64_t seconds = floor_divide(ticks, unit);
    const uint64_t fraction = (uint64_t)ticks - (uint64_t)seconds * (uint64_t)unit;
    const int64_t days = floor_divide(seconds, SECONDS_A_DAY);
    const unsigned of_day = (unsigned)(seconds - days * SECONDS_A_DAY);
    out = put_part(put_date(out, days), ' ', of_day / 3600);
    out = put_part(out, ':', of_day / 60 % 60);
    out = put_part(out, ':', of_day % 60);
    *out = '.';
    return fraction ? put_whole(out + 1, fraction, places) : out;
}

static char *put_infinity(char *out, bool negative) {
    return stpcpy(out, negative ? "-infinity" : "infinity");
}

static inline char *put_decimal(char *out, const FoldVector *vector, size_t row) {
    const void *values = vector->values;
    if (vector->width == sizeof(Int128)) {
        Int128 wide;
        memcpy(&wide, (const char *)values + row * sizeof wide, sizeof wide);
        return put_wide_number(out, wide, vector->type.scale);
    }
    return put_number(out,
                      vector->width == 8   ? ((const int64_t *)values)[row]
                      : vector->width == 4 ? ((const int32_t *)values)[row]
                                           : ((const int16_t *)values)[row],
                      vector->type.scale);
}

static inline bool is_valid(const FoldVector *vector, size_t row) {
    return !vector->valid || (vector->valid[row / 64] >> (row % 64) & 1);
}

static inline char *put_value(char *out, const FoldVector *vector, size_t row) {
    switch (vector->type.kind) {
    case TYPE_INTEGER:
        return put_number(out, ((const int64_t *)vector->values)[row], 0);
    case TYPE_DECIMAL:
        return put_decimal(out, vector, row);
    case TYPE_DATE: {
        const int32_t days = ((const int32_t *)vector->values)[row];
        return days == INT32_MAX || days <= -INT32_MAX ? put_infinity(out, days < 0)
                                                       : put_date(out, days);
    }
    case TYPE_TIMESTAMP: {
        const int64_t ticks = ((const int64_t *)vector->values)[row];
        return ticks == INT64_MAX || ticks <= -INT64_MAX
                   ? put_infinity(out, ticks < 0)
                   : put_timestamp(out, ticks, vector->type.scale);
    }
    default: {
        const FeedText text = ((const FeedText *)vector->values)[row];
        const size_t plain =
            vector->type.kind == TYPE_DOUBLE ? number_spell_out(text.bytes, text.length, out) : 0;
        return plain ? out + plain : sheet_put_text(out, text.bytes, text.length);
    }
    }
}

static size_t room_for(const FoldVector *vector, size_t rows) {
    const bool text = vector->type.kind == TYPE_TEXT || vector->type.kind == TYPE_UNKNOWN;
    size_t room = rows * VALUE_ROOM;
    for (size_t row = 0; text && row < rows; row++) {
        room += is_valid(vector, row) ? 2 * ((const FeedText *)vector->values)[row].length : 0;
    }
    return room;
}

char *spell_rows(FoldBatch batch, size_t *length) {
    const FoldVector *vectors = batch.vectors;
    const size_t width = batch.width, rows = batch.rows;
    size_t room = 1;
    for (size_t i = 0; i < width; i++) {
        room += room_for(&vectors[i], rows);
    }
    char *text = malloc(room);
    if (!text) {
        return NULL;
    }
    prepare();
    char *out = text;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++) {
            out = is_valid(&vectors[i], row) ? put_value(out, &vectors[i], row) : out;
            *out++ = ',';
        }
        out[-1] = '\n';
    }
    *length = (size_t)(out - text);
    return text;
}
