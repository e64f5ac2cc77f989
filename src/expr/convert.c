/* From one type to another: widening, which operators do by themselves; the conversions that
 * functions apply to their arguments; and CAST, which fails the statement, naming the place and
 * the value, rather than lose one. */
#include "expr/compile.h"

#include <string.h>

static int larger(int a, int b) {
    return a > b ? a : b;
}

bool type_related(Type a, Type b) {
    return a.kind == b.kind || (type_is_number(a) && type_is_number(b)) ||
           (type_is_time(a) && type_is_time(b));
}

Type expr_common_type(Type a, Type b) {
    if (a.kind == TYPE_UNKNOWN || b.kind == TYPE_UNKNOWN) {
        return a.kind == TYPE_UNKNOWN ? b : a;
    }
    if (!type_related(a, b) || a.kind == TYPE_TEXT) {
        return TYPE(TEXT);
    }
    if (type_equal(a, b)) {
        return a;
    }
    if (type_is_time(a)) {
        return TYPE(TIMESTAMP);
    }
    if (a.kind == TYPE_DOUBLE || b.kind == TYPE_DOUBLE) {
        return TYPE(DOUBLE);
    }
    a = value_decimal_type(value_of(a, ""));
    b = value_decimal_type(value_of(b, ""));
    return decimal_type(larger(a.size - a.scale, b.size - b.scale), larger(a.scale, b.scale));
}

Value expr_widen(Arena *arena, Value value, Type type) {
    if (type_equal(value.type, type) || type.kind == TYPE_UNKNOWN || type.kind == TYPE_NUMBER) {
        return value;
    }
    if (value.type.kind == TYPE_UNKNOWN) {
        /* An aggregate stays, because it decides how many rows the query has. */
        value.sql = value_as(arena, type, value.aggregate ? value.sql : "NULL").sql;
    } else if (type.kind == TYPE_TEXT) {
        value.sql = dialect_text(arena, value.sql, value.type);
    } else {
        value.sql = value_as(arena, type, value.sql).sql;
    }
    value.constant = type_related(value.type, type) ? value.constant : NULL;
    value.type = type;
    return value;
}

/* Failing at run time ------------------------------------------------------------------------- */

static const char *place_prefix(Arena *arena, Place place) {
    if (!place.file) {
        return "";
    }
    size_t line = 1;
    for (size_t i = 0; i < place.offset; i++) {
        line += place.file->text[i] == '\n';
    }
    return arena_format(arena, "%s:%zu: in %s: ", place.file->name, line,
                        text_excerpt(arena, place.file->text + place.offset, place.length));
}

const char *convert_or_fail(Arena *arena, Place place, const char *sql, const char *attempt,
                            const char *complaint) {
    const char *before = arena_format(arena, "%sthe value \"", place_prefix(arena, place));
    const char *after = arena_format(arena, "\" %s", complaint);
    return functions_with(arena, sql,
                          SPELL(arena, "OR_FAIL", attempt, functions_stand_in(sql),
                                sql_literal(arena, before), sql_literal(arena, after)));
}

Value convert_finite(Arena *arena, Place place, Value value) {
    const char *message =
        arena_format(arena, "%sthe result is too large for a DOUBLE.", place_prefix(arena, place));
    value.sql = SPELL(arena, "FINITE", value.sql, sql_literal(arena, message));
    value.unbounded = false;
    return value;
}

/* CAST ---------------------------------------------------------------------------------------- */

const char *convert_try_read(Arena *arena, const char *sql, Type type) {
    static const char *const readers[] = {
        [TYPE_BOOLEAN] = "READ_BOOLEAN", [TYPE_INTEGER] = "READ_INTEGER",
        [TYPE_DECIMAL] = "READ_DECIMAL", [TYPE_DOUBLE] = "READ_DOUBLE",
        [TYPE_DATE] = "READ_DATE",       [TYPE_TIMESTAMP] = "READ_TIMESTAMP"};
    return SPELL(arena, readers[type.kind], sql, dialect_type(arena, type),
                 arena_format(arena, "%d", type.scale));
}

/* A decimal keeps its trailing zeros, and always has a digit before the point. */
static const char *write_text(Arena *arena, Value value) {
    if (value.type.kind == TYPE_DECIMAL && value.type.size == value.type.scale) {
        value = expr_widen(arena, value, decimal_type(1, value.type.scale));
    }
    if (value.type.kind == TYPE_DECIMAL) {
        return value_as(arena, TYPE(TEXT), value.sql).sql;
    }
    return value.type.kind == TYPE_TEXT ? value.sql : dialect_text(arena, value.sql, value.type);
}

static const char *cast_to_text(Arena *arena, Place place, Value value, Type type) {
    const char *sql = write_text(arena, value);
    /* No text has more characters than bytes. */
    if (!type.size || (value.type.kind == TYPE_TEXT && value.constant &&
                       strlen(value.constant) <= (size_t)type.size)) {
        return sql;
    }
    const char *limit = arena_format(arena, "%d", type.size);
    return convert_or_fail(arena, place, sql,
                           SPELL(arena, "IF_SHORT", functions_stand_in(sql), limit),
                           arena_format(arena,
                                        "is longer than %s. Allow more characters, or shorten it "
                                        "with SUBSTR.",
                                        type_name(arena, type)));
}

static bool always_fits(Value value, Type type) {
    if (!type_is_number(type) || type.kind == TYPE_DOUBLE || type_equal(value.type, type)) {
        return true;
    }
    if (value.type.kind == TYPE_DOUBLE) {
        return false;
    }
    const Type from = value_decimal_type(value);
    const int room = type.kind == TYPE_INTEGER ? 18 : type.size - type.scale;
    const bool may_carry = type.kind == TYPE_DECIMAL && from.scale > type.scale;
    return from.size - from.scale + may_carry <= room;
}

/* The steps from a number, boolean or time towards `type` that cannot fail. */
static Value approach(Arena *arena, Value value, Type type) {
    if (value.type.kind == TYPE_BOOLEAN && type.kind != TYPE_BOOLEAN) {
        value = value_as(arena, TYPE(INTEGER), value.sql);
    }
    if (type.kind == TYPE_INTEGER && value.type.kind != TYPE_INTEGER) {
        value.sql = SPELL(arena, "DROP_FRACTION", value.sql);
    }
    return value;
}

/* A double is rounded as it is written: 1.005 goes up, though its binary value is less. */
static const char *try_typed(Arena *arena, Value value, Type type) {
    return value.type.kind == TYPE_DOUBLE && type.kind == TYPE_DECIMAL
               ? convert_try_read(arena, value_as(arena, TYPE(TEXT), value.sql).sql, type)
               : SPELL(arena, "TRY_CAST", value.sql, dialect_type(arena, type));
}

const char *expr_try_cast(Arena *arena, Value value, Type type) {
    if (type.kind == TYPE_TEXT || type.kind == TYPE_UNKNOWN) {
        return write_text(arena, value);
    }
    if (value.type.kind == TYPE_TEXT) {
        return convert_try_read(arena, value.sql, type);
    }
    return type_is_time(value.type) == type_is_time(type)
               ? try_typed(arena, approach(arena, value, type), type)
               : expr_widen(arena, value_null(), type).sql;
}

static const char *cast_typed(Arena *arena, Place place, Value value, Type type) {
    value = approach(arena, value, type);
    if (always_fits(value, type)) {
        return value_as(arena, type, value.sql).sql;
    }
    const char *attempt =
        try_typed(arena, value_of(value.type, functions_stand_in(value.sql)), type);
    return convert_or_fail(
        arena, place, value.sql, attempt,
        arena_format(arena, "does not fit %s. Choose a wider type.", type_name(arena, type)));
}

static Value cast_text(Arena *arena, Place place, Value value, Type type) {
    const char *name = functions_stand_in(value.sql);
    if (type.kind == TYPE_NUMBER) {
        type = decimal_type(DECIMAL_MAX_DIGITS, EXPR_LONG_SCALE);
        name = SPELL(arena, "IF_FEW_DECIMALS", name, arena_format(arena, "%d", type.scale));
    }
    const char *complaint =
        arena_format(arena, "cannot be read as %s. %s", type_name(arena, type),
                     type_is_time(type)
                         ? "Give its pattern to TO_DATE or TO_TIMESTAMP, or leave it out with CASE."
                         : "Correct it, choose another type, or leave it out with CASE.");
    return value_of(type, convert_or_fail(arena, place, value.sql,
                                          convert_try_read(arena, name, type), complaint));
}

static Value cast_constant(const ExprScope *scope, Place place, Value text, Type type) {
    Arena *arena = scope->problems->arena;
    Value value;
    if (value_read_like(arena, text, type, &value)) {
        return expr_cast(scope, place, value, type);
    }
    problems_add(scope->problems, place, "\"%s\" is not %s%s.",
                 text_excerpt(arena, text.constant, strlen(text.constant)), type_noun(type),
                 type_is_time(type)     ? ". Write it like 2026-01-31 or 2026-01-31 23:59:00"
                 : type_is_number(type) ? " of at most 38 digits"
                                        : "");
    return value_null();
}

Value expr_cast(const ExprScope *scope, Place place, Value value, Type type) {
    Arena *arena = scope->problems->arena;
    if (value.type.kind == TYPE_UNKNOWN || type.kind == TYPE_UNKNOWN) {
        return expr_widen(arena, value, type);
    }
    if (type.kind == TYPE_TEXT) {
        value.sql = cast_to_text(arena, place, value, type);
        value.constant = value.type.kind == TYPE_TEXT ? value.constant : NULL;
        value.type = type;
        return value;
    }
    if (type_equal(value.type, type) || (type.kind == TYPE_NUMBER && type_is_number(value.type))) {
        return value;
    }
    Value result;
    if (value.type.kind == TYPE_TEXT) {
        result = value.constant ? cast_constant(scope, place, value, type)
                                : cast_text(arena, place, value, type);
    } else if (type_is_time(value.type) == type_is_time(type)) {
        type = type.kind == TYPE_NUMBER ? TYPE(INTEGER) : type;
        result = value_of(type, cast_typed(arena, place, value, type));
        /* A whole constant is the same number in every type that it fits. */
        const bool whole = value.type.kind == TYPE_INTEGER && type.kind == TYPE_DECIMAL;
        result.constant = whole && always_fits(value, type) ? value.constant : NULL;
    } else {
        problems_add(scope->problems, place, "Cannot convert %s to %s. Use %s.",
                     type_noun(value.type), type_name(arena, type),
                     type_is_time(type) ? "TO_DATE with a pattern, such as 'yyyyMMdd'"
                                        : "DATE_FORMAT or DATEDIFF");
        return value_null();
    }
    result.aggregate = value.aggregate;
    result.window = value.window;
    return result;
}

/* Arguments ----------------------------------------------------------------------------------- */

static Type parameter_type(char parameter) {
    static const char letters[] = "tnifdsb";
    static const TypeKind kinds[] = {TYPE_TEXT, TYPE_NUMBER,    TYPE_INTEGER, TYPE_DOUBLE,
                                     TYPE_DATE, TYPE_TIMESTAMP, TYPE_BOOLEAN};
    const char *letter = strchr(letters, parameter);
    return (Type){.kind = letter ? kinds[letter - letters] : TYPE_UNKNOWN};
}

Value convert_argument(const Call *call, size_t index, char parameter) {
    const Type type = parameter_type(parameter);
    Value *value = &call->arguments[index];
    const bool text = value->type.kind == TYPE_TEXT;
    if (type.kind == TYPE_UNKNOWN || type.kind == TYPE_TEXT || value->type.kind == TYPE_UNKNOWN ||
        type_related(value->type, type) || (text && (value->constant || type_is_time(type)))) {
        *value = expr_cast(call->scope, call_place(call, index), *value, type);
        return *value;
    }
    const char *user = call->expr->kind == EXPR_CASE ? "WHEN"
                       : call_is(call, "NEGATE")     ? "-"
                                                     : call->expr->text;
    const char *advice = text && type_is_number(type) ? " Convert it with CAST(... AS NUMBER)."
                         : type.kind == TYPE_BOOLEAN  ? " Compare it with something."
                                                      : "";
    call_problem(call, index, "%s needs %s here, but this is %s.%s", user, type_noun(type),
                 type_noun(value->type), advice);
    *value = expr_widen(call->arena, value_null(), type);
    return *value;
}

/* Whether reading the text as a number keeps how it is written, which 007 and +1 do not. */
static bool is_plain(const char *number) {
    number += *number == '-';
    return *number != '+' && (*number != '0' || !number[1] || number[1] == '.') &&
           !strpbrk(number, "eE");
}

/* The type of the values that are not text constants. Integer constants count by their digits. */
static Type firm_type(const Call *call, const Value *values, size_t count) {
    Type type = TYPE(UNKNOWN);
    bool decimal = false;
    for (size_t i = 0; i < count; i++) {
        decimal = decimal || values[i].type.kind == TYPE_DECIMAL;
    }
    for (size_t i = 0; i < count; i++) {
        const Value value = values[i];
        if (value.type.kind == TYPE_UNKNOWN || (value.type.kind == TYPE_TEXT && value.constant)) {
            continue;
        }
        if (type.kind != TYPE_UNKNOWN && type.kind != TYPE_TEXT && value.type.kind != TYPE_TEXT &&
            !type_related(type, value.type)) {
            call_problem(call, WHOLE_CALL,
                         "This may be %s or %s. Give every outcome the same type, with CAST.",
                         type_noun(type), type_noun(value.type));
            return TYPE(TEXT);
        }
        const bool narrow = decimal && value.type.kind == TYPE_INTEGER;
        type = expr_common_type(type, narrow ? value_decimal_type(value) : value.type);
    }
    return type;
}

Type convert_alike(const Call *call, Value *values, size_t count) {
    const Type firm = firm_type(call, values, count);
    Type type = firm;
    Value read;
    for (size_t i = 0; i < count; i++) {
        if (values[i].type.kind == TYPE_TEXT && values[i].constant) {
            const bool alike = value_read_like(call->arena, values[i], firm, &read) &&
                               (!type_is_number(firm) || is_plain(values[i].constant));
            type = expr_common_type(type, alike ? read.type : TYPE(TEXT));
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (value_read_like(call->arena, values[i], type, &read)) {
            values[i] = read;
        }
        values[i] = type.kind == TYPE_TEXT
                        ? expr_cast(call->scope, call->expr->place, values[i], TYPE(TEXT))
                        : expr_widen(call->arena, values[i], type);
    }
    return type;
}
