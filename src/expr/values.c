/* The leaves of an expression. A constant's text is checked here and given the narrowest type that
 * holds it; it keeps that text, so that it can be read again as whatever it is compared with. */
#include "expr/compile.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

enum { INTEGER_DIGITS = 19 };

Value value_null(void) {
    return value_of(TYPE(UNKNOWN), "CAST(NULL AS VARCHAR)");
}

Value value_of(Type type, const char *sql) {
    return (Value){.sql = sql, .type = type};
}

Value value_as(Arena *arena, Type type, const char *sql) {
    return value_of(type, arena_format(arena, "CAST(%s AS %s)", sql, dialect_type(arena, type)));
}

Type decimal_type(int whole_digits, int scale) {
    const int size = (whole_digits > 1 ? whole_digits : 1) + scale;
    return (Type){TYPE_DECIMAL, size < DECIMAL_MAX_DIGITS ? size : DECIMAL_MAX_DIGITS, scale};
}

Type value_decimal_type(Value value) {
    if (value.type.kind == TYPE_DECIMAL) {
        return value.type;
    }
    const size_t digits = value.constant ? strlen(value.constant) : INTEGER_DIGITS;
    return decimal_type(digits < INTEGER_DIGITS ? (int)digits : INTEGER_DIGITS, 0);
}

const char *type_noun(Type type) {
    if (type_is_number(type)) {
        return "a number";
    }
    return type.kind == TYPE_BOOLEAN     ? "true or false"
           : type.kind == TYPE_DATE      ? "a date"
           : type.kind == TYPE_TIMESTAMP ? "a timestamp"
                                         : "text";
}

static Value literal(Arena *arena, Type type, const char *text) {
    Value value = value_as(arena, type, sql_literal(arena, text));
    value.constant = text;
    return value;
}

static bool is_exponent(const char *text) {
    if (*text != 'e' && *text != 'E') {
        return false;
    }
    text += 1 + (text[1] == '+' || text[1] == '-');
    return *text && !text[strspn(text, DIGITS)];
}

static bool fits_integer(const char *text) {
    errno = 0;
    (void)strtoll(text, NULL, 10);
    return errno == 0;
}

bool value_read_number(Arena *arena, const char *text, Value *value) {
    const char *digits = text + (*text == '-' || *text == '+');
    const size_t whole = strspn(digits, DIGITS);
    const bool point = digits[whole] == '.';
    const size_t scale = point ? strspn(digits + whole + 1, DIGITS) : 0;
    const char *rest = digits + whole + point + scale;
    const size_t significant = whole - strspn(digits, "0");
    if (whole + scale == 0) {
        return false;
    }
    if (is_exponent(rest) && isfinite(strtod(text, NULL))) {
        *value = literal(arena, TYPE(DOUBLE), text);
    } else if (*rest || significant + scale > DECIMAL_MAX_DIGITS) {
        return false;
    } else if (!point && fits_integer(text)) {
        *value = literal(arena, TYPE(INTEGER), text);
    } else {
        *value = literal(arena, decimal_type((int)significant, (int)scale), text);
    }
    return true;
}

/* Reads one of `separators` and a number of one or two digits up to `most`, or leaves `at` alone.
 */
static bool read_part(const char **at, const char *separators, long most, long *part) {
    if (!**at || !strchr(separators, **at)) {
        return false;
    }
    const size_t digits = strspn(*at + 1, DIGITS);
    if (digits < 1 || digits > 2 || strtol(*at + 1, NULL, 10) > most) {
        return false;
    }
    *part = strtol(*at + 1, NULL, 10);
    *at += 1 + digits;
    return true;
}

static long days_in_month(long year, long month) {
    static const long days[] = {0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (month == 2 && leap);
}

/* Reads what follows the minutes of `start`, a time so far. */
static bool read_time_end(Arena *arena, const char *start, const char *at, Value *value) {
    long second = 0;
    long zone = 0;
    size_t fraction = 0;
    if (read_part(&at, ":", 59, &second) && *at == '.' && strspn(at + 1, DIGITS)) {
        fraction = 1 + strspn(at + 1, DIGITS);
    }
    const char *text = arena_format(arena, "%s:%02ld%.*s", start, second, (int)fraction, at);
    at += fraction;
    if (!*at || strcmp(at, "Z") == 0) {
        *value = literal(arena, TYPE(TIMESTAMP), text);
        return true;
    }
    text = arena_format(arena, "%s%s", text, at);
    const size_t length = strlen(at);
    if (!read_part(&at, "+-", 18, &zone) || (length == 6 && !read_part(&at, ":", 59, &zone)) ||
        *at || (length != 3 && length != 6)) {
        return false;
    }
    *value = value_of(TYPE(TIMESTAMP), SPELL(arena, "READ_TIMESTAMP", sql_literal(arena, text)));
    value->constant = text;
    return true;
}

bool value_read_time(Arena *arena, const char *text, Value *value) {
    if (strspn(text, DIGITS) != 4) {
        return false;
    }
    const long year = strtol(text, NULL, 10);
    long month = 1;
    long day = 1;
    long hour = 0;
    long minute = 0;
    const char *at = text + 4;
    const bool whole = read_part(&at, "-", 12, &month) && read_part(&at, "-", 31, &day);
    if (year < 1 || day < 1 || day > days_in_month(year, month)) {
        return false;
    }
    const char *date = arena_format(arena, "%04ld-%02ld-%02ld", year, month, day);
    if (!*at) {
        *value = literal(arena, TYPE(DATE), date);
        return true;
    }
    return whole && read_part(&at, " T", 23, &hour) && read_part(&at, ":", 59, &minute) &&
           read_time_end(arena, arena_format(arena, "%s %02ld:%02ld", date, hour, minute), at,
                         value);
}

bool value_read_boolean(const char *text, Value *value) {
    static const char *const words[] = {"true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (name_equal(text, words[i])) {
            *value = value_of(TYPE(BOOLEAN), i % 2 ? "FALSE" : "TRUE");
            value->constant = words[i % 2];
            return true;
        }
    }
    return false;
}

bool value_read_like(Arena *arena, Value text, Type type, Value *value) {
    if (text.type.kind != TYPE_TEXT || !text.constant) {
        return false;
    }
    if (type_is_number(type)) {
        return value_read_number(arena, text.constant, value);
    }
    if (type_is_time(type)) {
        return value_read_time(arena, text.constant, value);
    }
    return type.kind == TYPE_BOOLEAN && value_read_boolean(text.constant, value);
}

bool value_small_integer(Value value, int least, int most, int *integer) {
    if (!value.constant || (value.type.kind != TYPE_INTEGER && value.type.kind != TYPE_DECIMAL)) {
        return false;
    }
    char *end = NULL;
    const long long number = strtoll(value.constant, &end, 10);
    if (*end || number < least || number > most) {
        return false;
    }
    *integer = (int)number;
    return true;
}

Value value_constant(const ExprScope *scope, const Expr *expr) {
    Arena *arena = scope->problems->arena;
    if (expr->type.kind == TYPE_UNKNOWN || !expr->text) {
        return expr_cast(scope, expr->place, value_null(), expr->type);
    }
    const Value text = literal(arena, TYPE(TEXT), expr->text);
    return expr_cast(scope, expr->place, text, expr->type);
}
