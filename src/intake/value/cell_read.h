/* Reads one field as a value. Nearly all are short numbers and ISO dates, which are read here,
 * within the caller's loop. Every other spelling goes to cell.h. Fields are not empty. */
#pragma once

#include "intake/value/cell.h"

#include <string.h>

#define CELL_INLINE static inline __attribute__((always_inline))

#define EACH_BYTE UINT64_C(0x0101010101010101)

/* The value of eight digits, one in each byte: pairs, then halves, then the whole. */
CELL_INLINE uint32_t number_of_digits(uint64_t word) {
    word = word * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FF;
    word = word * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFF;
    return (uint32_t)(word * (UINT64_C(10000) << 32 | 1) >> 32);
}

/* A plain number that fits a word, after its sign. False only means that the field is no such. */
CELL_INLINE bool number_read_short(const char *bytes, size_t length, char mark, Number *number) {
    const bool negative = bytes[0] == '-';
    const char *first = bytes + negative;
    const size_t count = length - negative;
    uint64_t word;
    if (count - 1 >= sizeof word) {
        return false;
    }
    memcpy(&word, first, sizeof word);
    word = (word ^ EACH_BYTE * '0') << 8 * (sizeof word - count); /* as if led by zeros */
    const uint64_t others = (word | (word + EACH_BYTE * (0x80 - 10))) & EACH_BYTE * 0x80;
    *number = (Number){.whole = (int)count};
    if (others) {
        const int places = __builtin_clzll(others) / 8;
        number->whole -= places + 1;
        if ((others & (others - 1)) || !places || !number->whole || first[number->whole] != mark) {
            return false;
        }
        const uint64_t before_mark = (others >> 7) - 1;
        word = (word & before_mark) << 8 | (word & ~before_mark << 8);
        const int zeros = __builtin_clzll(word | others) / 8; /* trailing ones do not count */
        word <<= 8 * zeros;
        number->written_scale = places;
        number->scale = places - zeros;
        number->shows = mark == '.' ? SHOWS_POINT : SHOWS_COMMA;
    }
    const int64_t digits = number_of_digits(word);
    number->digits = negative ? -digits : digits;
    /* 007 and -0 are not plain. */
    return *first != '0' || (--number->whole == 0 && (!negative || others));
}

CELL_INLINE bool date_is_valid(Date date) {
    static const unsigned char longest[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (date.year < 1 || date.month < 1 || date.month > 12) {
        return false;
    }
    return (unsigned)date.day - 1 < longest[date.month - 1] ||
           (date.day == 29 && date.year % 4 == 0 && (date.year % 100 || date.year % 400 == 0));
}

/* Since 1970. Years are counted from March, so that a leap day comes last. */
CELL_INLINE int date_days(Date date) {
    static const short since_march[] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
    enum { DAYS_TO_1970 = 719468 };
    const unsigned year = (unsigned)date.year - (date.month < 3);
    return (int)(year * 1461 / 4 - year / 100 + year / 100 / 4) + since_march[date.month - 1] +
           date.day - 1 - DAYS_TO_1970;
}

/* Reads eight bytes as three pairs of digits with `mark` between them, such as 23:59:00. */
CELL_INLINE bool moment_read_pairs(const char *bytes, char mark, int pairs[3]) {
    const uint64_t marks = UINT64_C(0x0000010000010000);
    const uint64_t digits = UINT64_C(0x0101000101000101);
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    word ^= digits * '0' + marks * (unsigned char)mark;
    const uint64_t beyond = (word | (word + digits * (0x80 - 10))) & digits * 0x80;
    const uint64_t tens = word * 10 + (word >> 8);
    pairs[0] = (int)(tens & 0xFF);
    pairs[1] = (int)(tens >> 24 & 0xFF);
    pairs[2] = (int)(tens >> 48 & 0xFF);
    return !(beyond | (word & marks * 0xFF));
}

typedef struct PlainMoment {
    int days, seconds; /* since 1970, and since midnight */
    bool has_time;
} PlainMoment;

/* 2026-01-31 and 2026-01-31 23:59:00. False only means that the field is neither. */
CELL_INLINE bool moment_read_plain(const char *bytes, size_t length, PlainMoment *moment) {
    enum { DATE_LENGTH = 10, STAMP_LENGTH = 19 };
    int pairs[3];
    if ((length != DATE_LENGTH && length != STAMP_LENGTH) || !cell_is_digit(bytes[0]) ||
        !cell_is_digit(bytes[1]) || !moment_read_pairs(bytes + 2, '-', pairs)) {
        return false;
    }
    const Date date = {(bytes[0] - '0') * 1000 + (bytes[1] - '0') * 100 + pairs[0], pairs[1],
                       pairs[2]};
    if (!date_is_valid(date)) {
        return false;
    }
    *moment = (PlainMoment){.days = date_days(date), .has_time = length == STAMP_LENGTH};
    if (!moment->has_time) {
        return true;
    }
    const bool has_pairs = moment_read_pairs(bytes + DATE_LENGTH + 1, ':', pairs);
    moment->seconds = (pairs[0] * 60 + pairs[1]) * 60 + pairs[2];
    return has_pairs && (bytes[DATE_LENGTH] == ' ' || bytes[DATE_LENGTH] == 'T') && pairs[0] < 24 &&
           pairs[1] < 60 && pairs[2] < 60;
}

CELL_INLINE bool cell_fit_number(const Number *number, Type type, CellValue *cell) {
    const uint64_t size = (uint64_t)(number->digits >> 64) * 64 + (uint64_t)number->scale;
    *cell = (CellValue){.value = number->digits,
                        .canonical = (uint64_t)number->digits + size * 0x9E3779B97F4A7C15,
                        .shows = number->shows};
    if (type.kind != TYPE_DECIMAL) {
        return number_is_integer(number);
    }
    if (number->scale > type.scale || number->whole > type.size - type.scale) {
        return false;
    }
    cell->value *= number_power_of_ten(type.scale - number->scale);
    return true;
}

/* Whether the field fits `type` with nothing lost. Text has no value. */
CELL_INLINE bool cell_read(const char *bytes, size_t length, Type type, Style style,
                           CellValue *cell) {
    Number number;
    PlainMoment moment;
    if ((type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL) &&
        number_read_short(bytes, length, number_mark(style), &number)) {
        return cell_fit_number(&number, type, cell);
    }
    if ((type.kind == TYPE_DATE || type.kind == TYPE_TIMESTAMP) &&
        moment_read_plain(bytes, length, &moment)) {
        const int64_t microseconds =
            moment.days * MICROSECONDS_A_DAY + moment.seconds * INT64_C(1000000);
        *cell = (CellValue){.value = type.kind == TYPE_DATE ? moment.days : microseconds,
                            .canonical = (uint64_t)microseconds};
        return type.kind == TYPE_TIMESTAMP || moment.seconds == 0;
    }
    CellValue other = {0}; /* apart, so that `cell` can stay in registers */
    const bool fits = cell_read_other(bytes, length, type, style, &other);
    cell->value = other.value;
    cell->canonical = other.canonical;
    cell->shows = other.shows;
    return fits;
}
