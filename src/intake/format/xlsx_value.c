/* Classifies number formats, and spells serial dates and binary fractions in decimal. */
#include "intake/format/xlsx_value.h"

#include "intake/format/spell.h"
#include "intake/value/cell.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SURE_DIGITS = 15, /* that a double always keeps */
    MOST_ZEROS = 40,
    DAY_MILLISECONDS = 86400000,
    FALSE_LEAP_DAY = 60, /* 29 February 1900, which only spreadsheets have */
    SERIAL_OF_1904 = 1462,
    SERIAL_OF_1970 = 25569,
    SERIAL_OF_10000 = 2958466
};

NumberStyle xlsx_built_in_style(long id) {
    const bool time = (id >= 18 && id <= 21) || id == 32 || id == 33 || (id >= 45 && id <= 47);
    const bool date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (NumberStyle){
        .has_date = (date && !time) || id == 22, .has_time = time || id == 22, .elapsed = id == 46};
}

NumberStyle xlsx_style(const char *code) {
    NumberStyle style = {0};
    bool has_m = false; /* months or minutes */
    const size_t zeros = strspn(code, "0");
    style.zeros = !code[zeros] && zeros <= MOST_ZEROS ? (int)zeros : 0;
    for (const char *at = code; *at && *at != ';'; at += *at != '\0') {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"");
        } else if (*at == '[') {
            const size_t letters = strspn(at + 1, "hmsHMS");
            style.elapsed |= letters > 0 && at[1 + letters] == ']';
            at += strcspn(at, "]");
        } else if (strchr("\\_*", *at)) {
            at++;
        } else {
            style.has_date |= strchr("ydYD", *at) != NULL;
            style.has_time |= strchr("hsHS", *at) != NULL;
            has_m |= strchr("mM", *at) != NULL;
        }
    }
    style.has_time |= style.elapsed;
    style.has_date |= has_m && !style.has_time;
    return style;
}

static int spell_time(long long milliseconds, char *out, size_t room) {
    const long long seconds = milliseconds / 1000;
    const int length = snprintf(out, room, "%02lld:%02lld:%02lld.%03lld", seconds / 3600,
                                seconds / 60 % 60, seconds % 60, milliseconds % 1000);
    return milliseconds % 1000 ? length : length - 4;
}

/* A part that the format hides is kept all the same. */
static int spell_moment(double serial, NumberStyle style, bool from_1904, char *out) {
    if (fabs(serial) >= SERIAL_OF_10000 || (serial < 0 && style.has_date && !from_1904)) {
        return -1;
    }
    const long long total = llround(serial * DAY_MILLISECONDS);
    if (style.elapsed || (!style.has_date && total < DAY_MILLISECONDS)) {
        *out = '-';
        return (total < 0) + spell_time(llabs(total), out + (total < 0), XLSX_VALUE_ROOM - 1);
    }
    long long day = total / DAY_MILLISECONDS;
    if (total < 0 || (!from_1904 && day == FALSE_LEAP_DAY)) {
        return -1;
    }
    day += from_1904 ? SERIAL_OF_1904 : day < FALSE_LEAP_DAY;
    char *end = spell_date(out, day - SERIAL_OF_1970);
    *end = ' ';
    const size_t length = (size_t)(end + 1 - out);
    if (!style.has_time && total % DAY_MILLISECONDS == 0) {
        return (int)length - 1;
    }
    return (int)length +
           spell_time(total % DAY_MILLISECONDS, out + length, XLSX_VALUE_ROOM - length);
}

/* A spreadsheet writes 2.55 as 2.5499999999999998. The fewest digits that give the same double are
 * what was typed. */
static int spell_shortest(double value, char *out) {
    for (int digits = SURE_DIGITS; digits < SURE_DIGITS + 2; digits++) {
        const int length = snprintf(out, XLSX_VALUE_ROOM, "%.*g", digits, value);
        char *mark = memchr(out, ',', (size_t)length); /* of the caller's locale */
        if (mark) {
            *mark = '.';
        }
        double again = 0;
        if (number_read_double(out, (size_t)length, (Style){.declared = true}, &again) &&
            again == value) {
            return length;
        }
    }
    return 0;
}

/* Those from the first that is not 0, up to any exponent. */
static size_t count_digits(const char *bytes, size_t length) {
    size_t count = 0;
    for (size_t i = 0; i < length && (bytes[i] | 0x20) != 'e'; i++) {
        count += cell_is_digit(bytes[i]) && (count || bytes[i] != '0');
    }
    return count;
}

int xlsx_spell(const char *bytes, size_t length, NumberStyle style, bool from_1904,
               char out[XLSX_VALUE_ROOM]) {
    const bool is_moment = style.has_date || style.has_time;
    size_t digits = 0;
    while (digits < length && cell_is_digit(bytes[digits])) {
        digits++;
    }
    if (!is_moment && digits == length && length < (size_t)style.zeros) {
        memset(out, '0', (size_t)style.zeros);
        memcpy(out + (size_t)style.zeros - length, bytes, length);
        return style.zeros;
    }
    /* More than 17 digits did not come from a double, so each of them was meant. */
    const size_t significant = length > SURE_DIGITS ? count_digits(bytes, length) : 0;
    if (!is_moment && (significant <= SURE_DIGITS || significant > SURE_DIGITS + 2 ||
                       !memchr(bytes, '.', length))) {
        return 0;
    }
    double value = 0;
    if (!number_read_double(bytes, length, (Style){.declared = true}, &value) || !isfinite(value)) {
        return -1;
    }
    return is_moment ? spell_moment(value, style, from_1904, out) : spell_shortest(value, out);
}
