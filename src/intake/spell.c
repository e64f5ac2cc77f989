/* The room for a batch is reserved at once, so that no value has to ask for its own. Digits are
 * written in pairs, from the end. */
#include "intake/spell.h"

#include "intake/cell.h"
#include "intake/convert.h"

#include <stdlib.h>
#include <string.h>

enum { VALUE_ROOM = 48, WORD_DIGITS = 19, SECONDS_A_DAY = 86400 };

__extension__ typedef unsigned __int128 Magnitude;

static const uint64_t POWERS[] = {1,
                                  10,
                                  100,
                                  1000,
                                  10000,
                                  100000,
                                  1000000,
                                  10000000,
                                  100000000,
                                  1000000000,
                                  10000000000,
                                  100000000000,
                                  1000000000000,
                                  10000000000000,
                                  100000000000000,
                                  1000000000000000,
                                  10000000000000000,
                                  100000000000000000,
                                  1000000000000000000,
                                  10000000000000000000U};

static inline char *put_pair(char *out, uint64_t pair) {
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    memcpy(out, pairs + 2 * pair, 2);
    return out + 2;
}

/* Exactly `count` digits. */
static inline char *put_digits(char *out, uint64_t value, int count) {
    int left = count;
    for (; left >= 2; left -= 2, value /= 100) {
        put_pair(out + left - 2, value % 100);
    }
    if (left) {
        *out = (char)('0' + value);
    }
    return out + count;
}

static inline char *put_whole(char *out, uint64_t value, int fewest) {
    const int estimate = (64 - __builtin_clzll(value | 1)) * 1233 >> 12; /* log10(2) is 1233/4096 */
    const int count = estimate + (value >= POWERS[estimate]);
    return put_digits(out, value, count > fewest ? count : fewest);
}

static inline char *put_number(char *out, Int128 digits, int scale) {
    const Magnitude size = digits < 0 ? -(Magnitude)digits : (Magnitude)digits;
    *out = '-';
    out += digits < 0;
    if (size >> 64) {
        out = put_whole(out, (uint64_t)(size / POWERS[WORD_DIGITS]), scale + 1 - WORD_DIGITS);
        out = put_digits(out, (uint64_t)(size % POWERS[WORD_DIGITS]), WORD_DIGITS);
    } else {
        out = put_whole(out, (uint64_t)size, scale + 1);
    }
    char moved = '.';
    for (int i = scale; i > 0; i--) {
        const char digit = out[-i];
        out[-i] = moved;
        moved = digit;
    }
    *out = moved;
    return out + (scale > 0);
}

static inline int64_t floor_divide(int64_t value, int64_t divisor) {
    return value / divisor - (value % divisor < 0);
}

/* Years are counted from March, so that a leap day comes last, in eras of 400. */
static inline char *put_date(char *out, int64_t days) {
    enum { ERA_DAYS = 146097, DAYS_TO_1970 = 719468 };
    const int64_t era = floor_divide(days + DAYS_TO_1970, ERA_DAYS);
    const unsigned of_era = (unsigned)(days + DAYS_TO_1970 - era * ERA_DAYS);
    const unsigned years = (of_era - of_era / 1460 + of_era / 36524 - of_era / 146096) / 365;
    const unsigned of_year = of_era - (365 * years + years / 4 - years / 100);
    const unsigned months = (5 * of_year + 2) / 153;
    const int64_t year = era * 400 + years + (months >= 10);
    *out = '-';
    out = put_whole(out + (year < 0), (uint64_t)llabs(year), 4);
    *out = '-';
    out = put_pair(out + 1, months < 10 ? months + 3 : months - 9);
    *out = '-';
    return put_pair(out + 1, of_year - (153 * months + 2) / 5 + 1);
}

static inline char *put_timestamp(char *out, int64_t ticks, int places) {
    const int64_t seconds = floor_divide(ticks, (int64_t)POWERS[places]);
    const uint64_t fraction = (uint64_t)ticks - (uint64_t)seconds * POWERS[places];
    const int64_t days = floor_divide(seconds, SECONDS_A_DAY);
    const unsigned of_day = (unsigned)(seconds - days * SECONDS_A_DAY);
    out = put_date(out, days);
    *out = ' ';
    out = put_pair(out + 1, of_day / 3600);
    *out = ':';
    out = put_pair(out + 1, of_day / 60 % 60);
    *out = ':';
    out = put_pair(out + 1, of_day % 60);
    *out = '.';
    return fraction ? put_digits(out + 1, fraction, places) : out;
}

static char *put_infinity(char *out, bool negative) {
    return stpcpy(out, negative ? "-infinity" : "infinity");
}

static inline Int128 load(const void *values, size_t row, size_t width) {
    Int128 value;
    switch (width) {
    case 2:
        return ((const int16_t *)values)[row];
    case 4:
        return ((const int32_t *)values)[row];
    case 8:
        return ((const int64_t *)values)[row];
    default:
        memcpy(&value, (const char *)values + row * sizeof value, sizeof value);
        return value;
    }
}

static inline bool is_valid(const FoldVector *vector, size_t row) {
    return !vector->valid || (vector->valid[row / 64] >> (row % 64) & 1);
}

static inline char *put_value(char *out, const FoldVector *vector, size_t row) {
    switch (vector->type.kind) {
    case TYPE_INTEGER:
        return put_number(out, load(vector->values, row, 8), 0);
    case TYPE_DECIMAL:
        return put_number(out, load(vector->values, row, vector->width), vector->type.scale);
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

char *spell_rows(const FoldVector *vectors, size_t width, size_t rows, size_t *length) {
    size_t room = 1;
    for (size_t i = 0; i < width; i++) {
        room += room_for(&vectors[i], rows);
    }
    char *text = malloc(room);
    if (!text) {
        return NULL;
    }
    char *out = text;
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++) {
            out = is_valid(&vectors[i], row) ? put_value(out, &vectors[i], row) : out;
            *out++ = i + 1 < width ? ',' : '\n';
        }
    }
    *length = (size_t)(out - text);
    return text;
}
