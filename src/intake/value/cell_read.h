/* Reads one field as a value. Nearly all are plain numbers and ISO dates, which are read here,
 * within the caller's loop. Every other spelling goes to cell.h. Fields are not empty. */
#pragma once

#include "intake/value/cell.h"

#include <string.h>

#define CELL_INLINE static inline __attribute__((always_inline))

enum { LONGEST_PLAIN = 18 };

/* False only means that the field is not of the plainest kind. */
CELL_INLINE bool number_read_plain(const char *bytes, size_t length, char mark, Number *number) {
    const bool negative = bytes[0] == '-';
    const char *first = bytes + negative;
    const char *end = bytes + length;
    const char *at = first;
    int64_t digits = 0;
    for (; at < end && cell_is_digit(*at); at++) {
        digits = digits * 10 + (*at - '0');
    }
    const int whole = (int)(at - first);
    if (whole == 0 || (*first == '0' && (whole > 1 || negative))) {
        return false;
    }
    *number = (Number){.whole = *first == '0' ? 0 : whole};
    if (at < end) {
        if (*at != mark || ++at == end) {
            return false;
        }
        number->shows = mark == '.' ? SHOWS_POINT : SHOWS_COMMA;
    }
    for (int64_t all = digits; at < end && cell_is_digit(*at); at++) {
        all = all * 10 + (*at - '0');
        number->written_scale++;
        const int64_t counts = -(int64_t)(*at != '0'); /* trailing zeros do not */
        digits += (all - digits) & counts;
        number->scale += (number->written_scale - number->scale) & (int)counts;
    }
    number->digits = negative ? -digits : digits;
    return at == end;
}

CELL_INLINE bool number_read(const char *bytes, size_t length, Style style, Number *number) {
    const char mark = (char)(style.decimal ? style.decimal : ',');
    if (length <= LONGEST_PLAIN && number_read_plain(bytes, length, mark, number)) {
        return true;
    }
    Number spelled = {0}; /* apart, so that `number` can stay in registers */
    const bool read = number_read_spelled(bytes, length, style, &spelled);
    *number = spelled;
    return read;
}

CELL_INLINE bool moment_count_days(Date date, int64_t *days) {
    static const int before[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    enum { DAYS_BEFORE_1970 = 719162 };
    if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1) {
        return false;
    }
    const unsigned year = (unsigned)date.year;
    const bool leap = (year % 4 == 0) & ((year % 100 != 0) | (year % 400 == 0));
    const unsigned past = year - 1;
    *days = (int64_t)(past * 365 + past / 4 - past / 100 + past / 400) + before[date.month - 1] +
            (leap & (date.month > 2)) + date.day - 1 - DAYS_BEFORE_1970;
    return date.day <= before[date.month] - before[date.month - 1] + (leap & (date.month == 2));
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

/* 2026-01-31 and 2026-01-31 23:59:00. False only means that the field is neither. */
CELL_INLINE bool moment_read_plain(const char *bytes, size_t length, Moment *moment) {
    enum { DATE_LENGTH = 10, STAMP_LENGTH = 19 };
    int date[3], time[3] = {0};
    int64_t days = 0;
    if ((length != DATE_LENGTH && length != STAMP_LENGTH) || !cell_is_digit(bytes[0]) ||
        !cell_is_digit(bytes[1]) || !moment_read_pairs(bytes + 2, '-', date)) {
        return false;
    }
    if (length == STAMP_LENGTH && ((bytes[DATE_LENGTH] != ' ' && bytes[DATE_LENGTH] != 'T') ||
                                   !moment_read_pairs(bytes + DATE_LENGTH + 1, ':', time))) {
        return false;
    }
    const int year = (bytes[0] - '0') * 1000 + (bytes[1] - '0') * 100 + date[0];
    if (!moment_count_days((Date){year, date[1], date[2]}, &days)) {
        return false;
    }
    *moment = (Moment){.microseconds = days * MICROSECONDS_A_DAY +
                                       ((time[0] * 60 + time[1]) * 60 + time[2]) * INT64_C(1000000),
                       .has_time = length == STAMP_LENGTH};
    return time[0] < 24 && time[1] < 60 && time[2] < 60;
}

CELL_INLINE bool moment_read(const char *bytes, size_t length, Style style, Moment *moment) {
    if (moment_read_plain(bytes, length, moment)) {
        return true;
    }
    Moment spelled;
    const bool read = moment_read_spelled(bytes, length, style, &spelled);
    *moment = spelled;
    return read;
}

CELL_INLINE bool cell_read_exact(const char *bytes, size_t length, Type type, Style style,
                                 CellValue *cell) {
    Number number;
    if (!number_read(bytes, length, style, &number)) {
        return false;
    }
    const uint64_t size = (uint64_t)(number.digits >> 64) * 64 + (uint64_t)number.scale;
    *cell = (CellValue){.value = number.digits,
                        .canonical = (uint64_t)number.digits + size * 0x9E3779B97F4A7C15,
                        .shows = number.shows};
    if (type.kind != TYPE_DECIMAL) {
        return number_is_integer(&number);
    }
    if (number.scale > type.scale || number.whole > type.size - type.scale) {
        return false;
    }
    cell->value *= number_power_of_ten(type.scale - number.scale);
    return true;
}

CELL_INLINE bool cell_read_time(const char *bytes, size_t length, Type type, Style style,
                                CellValue *cell) {
    Moment moment;
    if (!moment_read(bytes, length, style, &moment) || moment.too_fine) {
        return false;
    }
    *cell = (CellValue){moment.microseconds, (uint64_t)moment.microseconds, moment.shows};
    if (type.kind == TYPE_DATE) {
        cell->value = moment.microseconds / MICROSECONDS_A_DAY;
        return moment.microseconds % MICROSECONDS_A_DAY == 0;
    }
    return true;
}

/* Whether the field fits `type` with nothing lost. Text has no value. */
CELL_INLINE bool cell_read(const char *bytes, size_t length, Type type, Style style,
                           CellValue *cell) {
    switch (type.kind) {
    case TYPE_INTEGER:
    case TYPE_NUMBER:
    case TYPE_DECIMAL:
        return cell_read_exact(bytes, length, type, style, cell);
    case TYPE_DATE:
    case TYPE_TIMESTAMP:
        return cell_read_time(bytes, length, type, style, cell);
    default: {
        CellValue other = {0};
        const bool fits = cell_read_other(bytes, length, type, style, &other);
        *cell = other;
        return fits;
    }
    }
}
