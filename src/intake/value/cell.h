/* Values, and the ways in which fields spell them. The same readers serve inference and conversion,
 * so that what was found to fit does fit. cell_read.h is the way in. */
#pragma once

#include "base/column.h"

#include <string.h>

__extension__ typedef __int128 Int128;

/* This many bytes after a field must be readable. */
enum { CELL_SLACK = 8 };

typedef enum DateOrder { ORDER_UNSETTLED, ORDER_DAY_FIRST, ORDER_MONTH_FIRST } DateOrder;

/* What is known of how a column's values are written. */
typedef struct Style {
    char decimal;  /* '.' or ','; 0 in a file that may use either */
    bool grouped;  /* 1,234 or 1.234 may be a thousand and more, where `decimal` allows */
    bool declared; /* the type is not in question, so +7, 007 and 7e0 are 7 */
    DateOrder order;
    bool order_stated; /* by an option, so that it holds for 03.04.2026 too */
    int latest_year;   /* that a year of two digits may mean; 0 if a year needs four */
} Style;

/* What a value shows of the way its column is written. */
enum {
    SHOWS_POINT = 1,        /* 2.5 */
    SHOWS_COMMA = 2,        /* 2,5 */
    SHOWS_EITHER_MARK = 4,  /* 1.234, in a file that may have decimal commas */
    SHOWS_GROUPS = 8,       /* 1.234.567, in such a file */
    SHOWS_DAY_FIRST = 16,   /* 13/04/2026 */
    SHOWS_MONTH_FIRST = 32, /* 04/13/2026 */
    SHOWS_EITHER_ORDER = 64 /* 03/04/2026 */
};

typedef struct Number {
    Int128 digits;     /* the value times ten to the `scale`; 0 if that is too long */
    int whole, scale;  /* how many digits it needs before and after the point */
    int written_scale; /* with trailing zeros */
    unsigned shows;
} Number;

typedef struct Date {
    int year, month, day;
} Date;

typedef struct Moment {
    int64_t microseconds; /* since 1970, UTC */
    bool has_time;
    bool too_fine; /* it has more than microseconds */
    unsigned shows;
} Moment;

#define MICROSECONDS_A_DAY INT64_C(86400000000)

/* Fields are not empty. What could be read in two ways is read as `style` says, and failing that
 * with a decimal point and the day first. */
bool number_read(const char *bytes, size_t length, Style style, Number *number);
/* The same, without its short cut for plain numbers. */
bool number_read_spelled(const char *bytes, size_t length, Style style, Number *number);
bool number_read_double(const char *bytes, size_t length, Style style, double *value);
/* Writes a number that has an exponent without one, and gives the length. 0 for anything else, and
 * for a number too long to be a decimal. */
enum { NUMBER_ROOM = DECIMAL_MAX_DIGITS + 3 };
size_t number_spell_out(const char *bytes, size_t length, char plain[NUMBER_ROOM]);
bool moment_read(const char *bytes, size_t length, Style style, Moment *moment);
bool cell_read_boolean(const char *bytes, size_t length, Style style, bool *value);

typedef struct CellValue {
    Int128 value;       /* as feed.h lays it out; a double's bits */
    uint64_t canonical; /* the same for equal values of any width */
    unsigned shows;
} CellValue;

/* As cell_read, without its short cuts. */
bool cell_read_other(const char *bytes, size_t length, Type type, Style style, CellValue *cell);

/* Why a field does not fit, and what to do, to follow the value in a message. */
const char *cell_misfit(Arena *arena, const char *bytes, size_t length, const Column *column,
                        Style style);

static inline Int128 number_power_of_ten(int exponent) {
    static const int64_t few[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    const int most = (int)COUNT_OF(few) - 1;
    Int128 power = 1;
    for (; exponent > most; exponent -= most) {
        power *= few[most];
    }
    return power * few[exponent > 0 ? exponent : 0];
}

/* The decimal mark of a plain number. A point may separate thousands unless it is known not to. */
static inline char number_mark(Style style) {
    return (char)(style.decimal ? style.decimal : ',');
}

static inline bool number_is_integer(const Number *number) {
    return number->scale == 0 && number->whole <= DECIMAL_MAX_DIGITS &&
           number->digits >= INT64_MIN && number->digits <= INT64_MAX;
}

static inline bool cell_is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/* Spaces round a value do not count, unless it is text. */
static inline void cell_trim(const char **bytes, size_t *length) {
    while (*length && (**bytes == ' ' || **bytes == '\t')) {
        ++*bytes;
        --*length;
    }
    while (*length && ((*bytes)[*length - 1] == ' ' || (*bytes)[*length - 1] == '\t')) {
        --*length;
    }
}

static inline bool cell_is_blank(const char *bytes, size_t length) {
    cell_trim(&bytes, &length);
    return length == 0;
}
