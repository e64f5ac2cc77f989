/* + - * / and the functions that keep a number exact. Each works out a type wide enough for any
 * result, up to 38 digits, and converts its operands first, so that the engine neither narrows
 * the type nor turns to floating point. What still overflows fails the statement. */
#include "expr/compile.h"

#include <string.h>

/* The engine keeps decimals up to this wide in 64 bits, and does not widen their products. */
enum { NARROW_DIGITS = 18 };

static bool either(Value a, Value b, TypeKind kind) {
    return a.type.kind == kind || b.type.kind == kind;
}

static bool both_integers(Value a, Value b) {
    return a.type.kind == TYPE_INTEGER && b.type.kind == TYPE_INTEGER;
}

static Value as_decimal(Arena *arena, Value value) {
    return expr_widen(arena, value, value_decimal_type(value));
}

static const char *infix(Arena *arena, Value a, const char *symbol, Value b, Type type) {
    return arena_format(arena, "(%s %s %s)", expr_widen(arena, a, type).sql, symbol,
                        expr_widen(arena, b, type).sql);
}

static const char *power_of_ten(Arena *arena, int zeros) {
    return zeros ? arena_format(arena, "1%0*d", zeros, 0) : "1";
}

/* `digits` with the point `scale` places from its right. */
static Value shifted(Arena *arena, long digits, int scale) {
    const char *text = arena_format(arena, "'0.%0*ld'", scale, digits);
    return value_as(arena, decimal_type(1, scale), text);
}

static Value add_decimals(Arena *arena, Value a, const char *symbol, Value b) {
    const Type common = expr_common_type(value_decimal_type(a), value_decimal_type(b));
    const Type type = decimal_type(common.size - common.scale + 1, common.scale);
    return value_as(arena, type, infix(arena, a, symbol, b, type));
}

/* The scales must add up to at most 38. */
static Value multiply_decimals(Arena *arena, Value a, Value b) {
    a = as_decimal(arena, a);
    b = as_decimal(arena, b);
    const int scale = a.type.scale + b.type.scale;
    const Type type = decimal_type(a.type.size + b.type.size - scale, scale);
    if (type.size > NARROW_DIGITS && a.type.size <= NARROW_DIGITS) {
        a = expr_widen(arena, a, (Type){TYPE_DECIMAL, NARROW_DIGITS + 1, a.type.scale});
    }
    return value_as(arena, type, arena_format(arena, "(%s * %s)", a.sql, b.sql));
}

static Value multiply(const Call *call, Value a, Value b) {
    const int scale = a.type.scale + b.type.scale;
    if (scale >= DECIMAL_MAX_DIGITS) {
        return call_problem(call, WHOLE_CALL,
                            "This product would have %d digits after the point, and a number holds "
                            "38 in all. ROUND its factors, or CAST one to DOUBLE.",
                            scale);
    }
    const Value product = multiply_decimals(call->arena, a, b);
    if (scale <= NARROW_DIGITS || !(a.rounded || b.rounded)) {
        return product;
    }
    /* A quotient has no more true digits to give, and keeping them would crowd out whole ones. */
    const int kept = a.type.scale > b.type.scale ? a.type.scale : b.type.scale;
    return value_as(call->arena, decimal_type(DECIMAL_MAX_DIGITS, kept), product.sql);
}

/* Dividing by a constant such as 100 or 8 is multiplying by a short, exact decimal. */
static bool find_reciprocal(Arena *arena, Value divisor, Value *reciprocal) {
    enum { MOST_PLACES = 6, MOST = 1000000 };
    int whole = 0;
    if (!value_small_integer(divisor, 2, MOST, &whole)) {
        return false;
    }
    long power = 10;
    for (int places = 1; places <= MOST_PLACES; places++, power *= 10) {
        if (power % whole == 0) {
            *reciprocal = shifted(arena, power / whole, places);
            return true;
        }
    }
    return false;
}

static const char *digits_of(Arena *arena, Value value) {
    const Type type = value.type;
    if (type.kind == TYPE_INTEGER || type.size + type.scale < NARROW_DIGITS) {
        const char *power =
            value_as(arena, decimal_type(type.scale + 1, 0), power_of_ten(arena, type.scale)).sql;
        return SPELL(arena, "FEW_DIGITS", value.sql, type.scale ? power : "1");
    }
    return SPELL(arena, "DIGITS", value.sql);
}

/* Divides the two numbers' digits as integers, and puts the point back. */
static Value divide_decimals(Arena *arena, Value a, Value b) {
    const int scale = a.type.scale > EXPR_LONG_SCALE ? a.type.scale : EXPR_LONG_SCALE;
    const char *shift = power_of_ten(arena, scale - a.type.scale + b.type.scale);
    const char *digits =
        SPELL(arena, "DIVIDE_DIGITS", digits_of(arena, a), digits_of(arena, b), shift);
    Value quotient =
        value_of(decimal_type(DECIMAL_MAX_DIGITS, scale),
                 arena_format(arena, "(%s * %s)", digits, shifted(arena, 1, scale).sql));
    quotient.rounded = true;
    return quotient;
}

Value arithmetic_divide(Arena *arena, Value dividend, Value divisor) {
    enum { MOST_SCALE = 24 };
    const bool exact = !either(dividend, divisor, TYPE_DOUBLE) &&
                       dividend.type.scale <= MOST_SCALE && divisor.type.scale <= MOST_SCALE;
    Value reciprocal;
    if (exact && dividend.type.scale < EXPR_LONG_SCALE &&
        find_reciprocal(arena, divisor, &reciprocal)) {
        return multiply_decimals(arena, dividend, reciprocal);
    }
    if (exact && !both_integers(dividend, divisor)) {
        return divide_decimals(arena, dividend, divisor);
    }
    Value quotient = value_of(TYPE(DOUBLE), SPELL(arena, "DIVIDE_DOUBLE",
                                                  expr_widen(arena, dividend, TYPE(DOUBLE)).sql,
                                                  expr_widen(arena, divisor, TYPE(DOUBLE)).sql));
    quotient.unbounded = either(dividend, divisor, TYPE_DOUBLE);
    return quotient;
}

static Value add_to_time(const Call *call) {
    Arena *arena = call->arena;
    const bool minus = call_is(call, "-");
    const size_t time_at = type_is_time(call->arguments[0].type) ? 0 : 1;
    const Value time = call->arguments[time_at];
    Value other = call->arguments[1 - time_at];
    (void)value_read_like(arena, other, time.type, &other);
    if (minus && time.type.kind == TYPE_DATE && other.type.kind == TYPE_DATE) {
        const Value pair[] = {time, other};
        return value_of(TYPE(INTEGER),
                        SPELL(arena, "DATEDIFF", pair[time_at].sql, pair[1 - time_at].sql));
    }
    if (!type_is_number(other.type) || other.type.kind == TYPE_DOUBLE || other.type.scale ||
        (minus && time_at == 1)) {
        return call_problem(call, WHOLE_CALL,
                            "Only whole days can be added to or taken from %s. For the days "
                            "between two, use DATEDIFF.",
                            type_noun(time.type));
    }
    const char *days = minus ? arena_format(arena, "(- %s)", other.sql) : other.sql;
    const char *name = time.type.kind == TYPE_DATE ? "DATE_ADD" : "TIMESTAMP_ADD";
    return value_of(time.type, SPELL(arena, name, time.sql, days));
}

static Value negate(const Call *call) {
    Value value = convert_argument(call, 0, 'n');
    if (value.type.kind == TYPE_UNKNOWN) {
        return value_null();
    }
    if (value.constant && *value.constant != '-' &&
        value_read_number(call->arena, arena_format(call->arena, "-%s", value.constant), &value)) {
        return value;
    }
    value.sql = arena_format(call->arena, "(- %s)", value.sql);
    value.constant = NULL;
    return value;
}

Value arithmetic_operator(const Call *call) {
    if (call_is(call, "NEGATE")) {
        return negate(call);
    }
    Arena *arena = call->arena;
    const char *symbol = call->expr->text;
    const bool additive = call_is(call, "+") || call_is(call, "-");
    if (either(call->arguments[0], call->arguments[1], TYPE_UNKNOWN)) {
        return value_null();
    }
    if (additive &&
        (type_is_time(call->arguments[0].type) || type_is_time(call->arguments[1].type))) {
        return add_to_time(call);
    }
    const Value a = convert_argument(call, 0, 'n');
    const Value b = convert_argument(call, 1, 'n');
    if (either(a, b, TYPE_UNKNOWN)) {
        return value_null();
    }
    Value result;
    if (call_is(call, "/")) {
        result = arithmetic_divide(arena, a, b);
    } else if (either(a, b, TYPE_DOUBLE)) {
        result = value_of(TYPE(DOUBLE), infix(arena, a, symbol, b, TYPE(DOUBLE)));
        result.unbounded = true;
    } else if (both_integers(a, b)) {
        result = value_of(a.type, infix(arena, a, symbol, b, a.type));
    } else {
        result = additive ? add_decimals(arena, a, symbol, b) : multiply(call, a, b);
    }
    return result;
}

Value arithmetic_abs(const Call *call) {
    const Value value = call->arguments[0];
    return value_of(value.type, SPELL(call->arena, "ABS", value.sql));
}

Value arithmetic_mod(const Call *call) {
    Value *both = call->arguments;
    const Type type = convert_alike(call, both, 2);
    const char *name = type.kind == TYPE_DOUBLE ? "MOD_DOUBLE" : "MOD";
    return value_as(call->arena, type, SPELL(call->arena, name, both[0].sql, both[1].sql));
}

static Value round_double(Arena *arena, Value value, int places) {
    const char *sql =
        places < 0 ? SPELL(arena, "ROUND", value.sql, arena_format(arena, "%d", places))
                   : SPELL(arena, "ROUND_DOUBLE", value.sql, arena_format(arena, "1e%d", places));
    return value_of(TYPE(DOUBLE), sql);
}

Value arithmetic_round(const Call *call) {
    enum { MOST = DECIMAL_MAX_DIGITS - 1 };
    Arena *arena = call->arena;
    const Value value = call->arguments[0];
    int places = 0;
    if (call->count > 1 && !value_small_integer(call->arguments[1], -MOST, MOST, &places)) {
        return call_problem(call, 1, "ROUND needs a whole constant from -37 to 37 here.");
    }
    if (value.type.kind == TYPE_DOUBLE) {
        return round_double(arena, value, places);
    }
    if (places >= value.type.scale) {
        return value;
    }
    const Type from = value_decimal_type(value);
    const int whole_digits = from.size - from.scale + 1;
    const Value roomy = expr_widen(arena, value, decimal_type(whole_digits, from.scale));
    const Type type = decimal_type(whole_digits, places > 0 ? places : 0);
    return value_as(arena, value.type.kind == TYPE_INTEGER ? value.type : type,
                    SPELL(arena, "ROUND", roomy.sql, arena_format(arena, "%d", places)));
}

Value arithmetic_whole(const Call *call) {
    const Value value = call->arguments[0];
    if (value.type.kind == TYPE_INTEGER) {
        return value;
    }
    const char *sql = SPELL(call->arena, call_is(call, "FLOOR") ? "FLOOR" : "CEIL", value.sql);
    const int whole_digits = value.type.size - value.type.scale + 1;
    if (value.type.kind == TYPE_DECIMAL && whole_digits > NARROW_DIGITS) {
        return value_as(call->arena, decimal_type(whole_digits, 0), sql);
    }
    return value_as(call->arena, TYPE(INTEGER), sql);
}
