/* Numbers are read exactly, as digits and a scale. All but the plain ones are first
 * taken apart into a Numeral, which knows every spelling. */
#include "intake/value/cell.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PLAIN = 18, LONGEST_NUMERAL = 400, LARGEST_EXPONENT = 9999 };

typedef struct Numeral {
    bool negative;
    char digits[LONGEST_NUMERAL]; /* without leading zeros */
    int count;
    int scale; /* may be negative, after an exponent */
    unsigned shows;
} Numeral;

/* Whether these bytes are digits in groups of three, as in 12,345,678. */
static bool is_grouped(const char *bytes, size_t length, char separator) {
    if (length < 5 || length % 4 == 0 || bytes[0] == '0') {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        if ((length - i) % 4 == 0 ? bytes[i] != separator : !cell_is_digit(bytes[i])) {
            return false;
        }
    }
    return true;
}

/* Which mark is the decimal one in this unsigned number, where the file may use either. */
static char choose_mark(const char *bytes, size_t length, Style style, unsigned *shows) {
    const char *comma = memchr(bytes, ',', length);
    if (comma) {
        return ',';
    }
    if (!is_grouped(bytes, length, '.')) {
        return '.';
    }
    *shows = length < 8 ? SHOWS_EITHER_MARK : SHOWS_GROUPS;
    return style.grouped ? ',' : '.';
}

static size_t add_digits(Numeral *numeral, const char *bytes, size_t length) {
    size_t at = 0;
    for (; at < length && cell_is_digit(bytes[at]); at++) {
        if (numeral->count || bytes[at] != '0') {
            numeral->digits[numeral->count++] = bytes[at];
        }
    }
    return at;
}

static bool read_exponent(const char *bytes, size_t length, Numeral *numeral) {
    if (length < 2 || (bytes[0] != 'e' && bytes[0] != 'E')) {
        return false;
    }
    const size_t first = bytes[1] == '-' || bytes[1] == '+' ? 2 : 1;
    int exponent = 0;
    for (size_t at = first; at < length; at++) {
        if (!cell_is_digit(bytes[at]) || exponent > LARGEST_EXPONENT) {
            return false;
        }
        exponent = exponent * 10 + (bytes[at] - '0');
    }
    numeral->scale += bytes[1] == '-' ? exponent : -exponent;
    return first < length;
}

/* Reads the digits before the mark, and gives the number of bytes that they take. */
static size_t read_whole(const char *bytes, size_t length, char mark, Style style,
                         Numeral *numeral) {
    const char *found = memchr(bytes, mark, length);
    const size_t whole = found ? (size_t)(found - bytes) : length;
    /* 1.234,5 can be nothing else, while 1,234.5 may be a list. */
    const bool may_group = style.grouped || (found && mark == ',');
    if (!may_group || !is_grouped(bytes, whole, mark == '.' ? ',' : '.')) {
        return add_digits(numeral, bytes, length);
    }
    for (size_t at = 0; at < whole; at++) {
        at += add_digits(numeral, bytes + at, whole - at);
    }
    return whole;
}

static bool read_numeral(const char *bytes, size_t length, Style style, Numeral *numeral) {
    cell_trim(&bytes, &length);
    if (length == 0 || length > LONGEST_NUMERAL) {
        return false;
    }
    numeral->negative = bytes[0] == '-';
    numeral->count = numeral->scale = 0;
    numeral->shows = 0;
    if (numeral->negative || (bytes[0] == '+' && style.declared)) {
        bytes++;
        length--;
    }
    char mark = style.decimal;
    if (!mark) {
        mark = choose_mark(bytes, length, style, &numeral->shows);
    }
    const size_t whole = read_whole(bytes, length, mark, style, numeral);
    size_t at = whole;
    if (at + 1 < length && bytes[at] == mark && cell_is_digit(bytes[at + 1])) {
        numeral->scale = (int)add_digits(numeral, bytes + at + 1, length - at - 1);
        at += 1 + (size_t)numeral->scale;
        if (!numeral->shows) {
            numeral->shows = mark == '.' ? SHOWS_POINT : SHOWS_COMMA;
        }
    }
    if (at == 0) {
        return false;
    }
    if (style.declared) {
        return at == length || read_exponent(bytes + at, length - at, numeral);
    }
    /* 007 and -0 say something that the number would not. */
    if (bytes[0] == '0' && (whole > 1 || (numeral->negative && length == 1))) {
        return false;
    }
    /* 12E4 may be a code, and 1.23457E+15 is what a spreadsheet leaves of a long one. */
    return at == length || (at + 1 < length && !cell_is_digit(bytes[at + 1]) &&
                            read_exponent(bytes + at, length - at, numeral) && numeral->scale >= 0);
}

bool number_read_spelled(const char *bytes, size_t length, Style style, Number *number) {
    Numeral numeral;
    if (!read_numeral(bytes, length, style, &numeral)) {
        return false;
    }
    *number =
        (Number){.written_scale = numeral.scale > 0 ? numeral.scale : 0, .shows = numeral.shows};
    if (numeral.count == 0) {
        return true;
    }
    while (numeral.scale > 0 && numeral.count > 1 && numeral.digits[numeral.count - 1] == '0') {
        numeral.count--;
        numeral.scale--;
    }
    number->scale = numeral.scale > 0 ? numeral.scale : 0;
    number->whole = numeral.count > numeral.scale ? numeral.count - numeral.scale : 0;
    if (number->whole + number->scale <= DECIMAL_MAX_DIGITS) {
        for (int i = 0; i < numeral.count; i++) {
            number->digits = number->digits * 10 + (numeral.digits[i] - '0');
        }
        number->digits *= number_power_of_ten(-numeral.scale) * (numeral.negative ? -1 : 1);
    }
    return true;
}

/* False only means that the field is not of the plainest kind. */
static bool read_plain(const char *bytes, size_t length, char mark, Number *number) {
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

bool number_read(const char *bytes, size_t length, Style style, Number *number) {
    return (length <= LONGEST_PLAIN && read_plain(bytes, length, number_mark(style), number)) ||
           number_read_spelled(bytes, length, style, number);
}

/* Where both the digits and the power of ten are exact doubles, one division rounds rightly. */
static double numeral_size(const Numeral *numeral) {
    if (numeral->count <= DBL_DIG && numeral->scale >= 0 && numeral->scale <= DBL_DIG) {
        int64_t digits = 0;
        for (int i = 0; i < numeral->count; i++) {
            digits = digits * 10 + (numeral->digits[i] - '0');
        }
        return (double)digits / (double)(int64_t)number_power_of_ten(numeral->scale);
    }
    /* Without a decimal mark, strtod reads the same in every locale. */
    char plain[LONGEST_NUMERAL + 16];
    snprintf(plain, sizeof plain, "0%.*se%d", numeral->count, numeral->digits, -numeral->scale);
    return strtod(plain, NULL);
}

bool number_read_double(const char *bytes, size_t length, Style style, double *value) {
    Numeral numeral;
    style.declared = true;
    if (!read_numeral(bytes, length, style, &numeral)) {
        return false;
    }
    const double size = numeral_size(&numeral);
    *value = numeral.negative && numeral.count ? -size : size;
    return isfinite(size) && (size != 0 || numeral.count == 0);
}

size_t number_spell_out(const char *bytes, size_t length, char plain[NUMBER_ROOM]) {
    Number number;
    if (length == 0 || (!memchr(bytes, 'e', length) && !memchr(bytes, 'E', length)) ||
        !number_read_spelled(bytes, length, (Style){.decimal = '.', .declared = true}, &number) ||
        number.whole + number.scale > DECIMAL_MAX_DIGITS) {
        return 0;
    }
    const bool negative = number.digits < 0;
    const int point = negative + (number.whole ? number.whole : 1);
    const int total = point + (number.scale ? 1 + number.scale : 0);
    Int128 rest = negative ? -number.digits : number.digits;
    plain[0] = '-';
    plain[point] = '.';
    for (int at = total - 1; at >= negative; at--) {
        if (at != point) {
            plain[at] = (char)('0' + (int)(rest % 10));
            rest /= 10;
        }
    }
    return (size_t)total;
}
