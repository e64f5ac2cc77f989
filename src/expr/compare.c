/* Conditions. A column's type is often inferred, so a script cannot always know it: a constant is
 * read as whatever it is compared with, and text that is compared with another type is read row by
 * row. No comparison fails on some row's value. */
#include "expr/compile.h"

#include <string.h>

static Value boolean(const char *sql) {
    return value_of(TYPE(BOOLEAN), sql);
}

static const char *infix(Arena *arena, const char *a, const char *symbol, const char *b) {
    return arena_format(arena, "(%s %s %s)", a, symbol, b);
}

static bool is_exact(Type type) {
    return type.kind == TYPE_INTEGER || type.kind == TYPE_DECIMAL;
}

static bool holds(Type type, Value value) {
    if (value.type.kind == TYPE_UNKNOWN) {
        return true;
    }
    if (type.kind != TYPE_DECIMAL || !is_exact(value.type)) {
        return type_related(type, value.type);
    }
    const Type own = value_decimal_type(value);
    return own.size - own.scale <= type.size - type.scale;
}

/* Converts the values to one type, if there is one that holds them all without reading text. */
static bool align(Arena *arena, Value *values, size_t count) {
    Type type = TYPE(UNKNOWN);
    for (size_t i = 0; i < count; i++) {
        const bool narrow = type.kind == TYPE_DECIMAL && values[i].type.kind == TYPE_INTEGER;
        type = expr_common_type(type, narrow ? value_decimal_type(values[i]) : values[i].type);
    }
    for (size_t i = 0; i < count; i++) {
        if (!holds(type, values[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = expr_widen(arena, values[i], type);
    }
    return true;
}

static const char *compare_as_text(Arena *arena, Value a, const char *symbol, Value b) {
    return infix(arena, expr_widen(arena, a, TYPE(TEXT)).sql, symbol,
                 expr_widen(arena, b, TYPE(TEXT)).sql);
}

const char *expr_equal(Arena *arena, Value a, Value b) {
    Value both[] = {a, b};
    return align(arena, both, 2) ? infix(arena, both[0].sql, "=", both[1].sql)
                                 : compare_as_text(arena, a, "=", b);
}

const char *expr_match(Problems *problems, const Match *match, const ExprTable *theirs,
                       const ExprTable *ours) {
    Arena *arena = problems->arena;
    Names pairs = {0};
    for (size_t i = 0; i < match->theirs.count && i < match->ours.count; i++) {
        const Column *a =
            problems_find_column(problems, match->theirs.items[i], theirs->name, theirs->columns);
        const Column *b =
            problems_find_column(problems, match->ours.items[i], ours->name, ours->columns);
        const char *pair = a && b ? expr_equal(arena, expr_column(arena, theirs->alias, a),
                                               expr_column(arena, ours->alias, b))
                                  : "FALSE";
        LIST_ADD(arena, &pairs, pair);
    }
    return pairs.count ? arena_format(arena, "(%s)", names_join(arena, pairs, " AND ")) : "FALSE";
}

/* NULL where the value does not fit. */
static const char *try_as(Arena *arena, Value value, Type type) {
    return value.type.kind == TYPE_TEXT
               ? convert_try_read(arena, value.sql, type)
               : SPELL(arena, "TRY_CAST", value.sql, dialect_type(arena, type));
}

static const char *try_compare(Arena *arena, Value a, const char *symbol, Value b, Type type) {
    return infix(arena, try_as(arena, a, type), symbol, try_as(arena, b, type));
}

/* Text with another type, or decimals that no one type holds: the first reading that works wins. */
static const char *compare_by_reading(Arena *arena, Value a, const char *symbol, Value b) {
    enum { TEXT_SCALE = 18, DOUBLE_DIGITS = 15 };
    const Type typed = a.type.kind == TYPE_TEXT ? b.type : a.type;
    Names attempts = {0};
    /* Doubles tell short numbers apart, and are read a hundred times faster than wide decimals. */
    if (is_exact(typed) && typed.size <= DOUBLE_DIGITS &&
        (a.type.kind == TYPE_TEXT || b.type.kind == TYPE_TEXT)) {
        Value both[] = {a, b};
        Value *text = &both[b.type.kind == TYPE_TEXT];
        text->sql = SPELL(arena, "IF_SHORT", text->sql, arena_format(arena, "%d", DOUBLE_DIGITS));
        LIST_ADD(arena, &attempts, try_compare(arena, both[0], symbol, both[1], TYPE(DOUBLE)));
    }
    if (is_exact(typed)) {
        int scale = a.type.scale > b.type.scale ? a.type.scale : b.type.scale;
        if (scale < TEXT_SCALE) {
            const Type fine = decimal_type(DECIMAL_MAX_DIGITS, TEXT_SCALE);
            LIST_ADD(arena, &attempts, try_compare(arena, a, symbol, b, fine));
        }
        const Type wide = decimal_type(DECIMAL_MAX_DIGITS, scale);
        LIST_ADD(arena, &attempts, try_compare(arena, a, symbol, b, wide));
    }
    const Type last = type_is_number(typed) ? TYPE(DOUBLE)
                      : type_is_time(typed) ? TYPE(TIMESTAMP)
                                            : typed;
    LIST_ADD(arena, &attempts, try_compare(arena, a, symbol, b, last));
    if (strcmp(symbol, "=") == 0 || strcmp(symbol, "<>") == 0) {
        LIST_ADD(arena, &attempts, compare_as_text(arena, a, symbol, b));
    }
    return functions_spell(arena, "COALESCE", attempts.items, attempts.count);
}

/* A constant that is compared with `type`, in that type's family if it reads so. */
static Value adapt(const Call *call, size_t index, Value value, Type type) {
    if (type.kind == TYPE_BOOLEAN && value.type.kind == TYPE_INTEGER && value.constant) {
        (void)value_read_boolean(value.constant, &value);
    }
    if (!value_read_like(call->arena, value, type, &value) && value.type.kind == TYPE_TEXT &&
        value.constant && *value.constant && (type_is_time(type) || type.kind == TYPE_BOOLEAN)) {
        return expr_cast(call->scope, call_place(call, index), value, type); /* says why not */
    }
    return value;
}

const char *compare_values(const Call *call, const char *symbol, Value a, size_t index) {
    Arena *arena = call->arena;
    const Value b = adapt(call, index, call->arguments[index], a.type);
    a = adapt(call, 0, a, b.type);
    Value both[] = {a, b};
    if (align(arena, both, 2)) {
        return infix(arena, both[0].sql, symbol, both[1].sql);
    }
    const bool has_text = a.type.kind == TYPE_TEXT || b.type.kind == TYPE_TEXT;
    if (!has_text && !type_related(a.type, b.type)) {
        call_problem(call, index, "Cannot compare %s with %s.", type_noun(a.type),
                     type_noun(b.type));
        return "FALSE";
    }
    /* Two columns are equal as in a join, which must be able to hash them. */
    const bool equality = strcmp(symbol, "=") == 0 || strcmp(symbol, "<>") == 0;
    const bool unreadable = has_text && (a.type.kind == TYPE_TEXT ? a : b).constant;
    if (unreadable || (equality && !a.constant && !b.constant)) {
        return compare_as_text(arena, a, symbol, b);
    }
    return compare_by_reading(arena, a, symbol, b);
}

/* Gives the first argument and the rest one type, if that needs no reading of text. */
static bool align_list(const Call *call) {
    for (size_t i = 1; i < call->count; i++) {
        call->arguments[i] = adapt(call, i, call->arguments[i], call->arguments[0].type);
    }
    return align(call->arena, call->arguments, call->count);
}

static Value compare_between(const Call *call) {
    const Value *values = call->arguments;
    if (align_list(call)) {
        return boolean(SPELL(call->arena, "BETWEEN", values[0].sql, values[1].sql, values[2].sql));
    }
    const char *above = compare_values(call, ">=", values[0], 1);
    return boolean(infix(call->arena, above, "AND", compare_values(call, "<=", values[0], 2)));
}

static Value compare_in(const Call *call) {
    const bool aligned = align_list(call);
    Text sql = {.arena = call->arena};
    text_addf(&sql, "(%s%s", aligned ? call->arguments[0].sql : "", aligned ? " IN (" : "(");
    for (size_t i = 1; i < call->count && sql.length <= EXPR_MAX_SQL; i++) {
        text_add(&sql, i == 1 ? "" : aligned ? ", " : " OR ");
        text_add(&sql, aligned ? call->arguments[i].sql
                               : compare_values(call, "=", call->arguments[0], i));
    }
    text_add(&sql, "))");
    return boolean(text_string(&sql));
}

/* The first range of ASCII characters in [...] whose ends are the wrong way round, or NULL. */
static const char *find_backward_range(const char *pattern) {
    for (const char *at = pattern; *at; at++) {
        const char *end = *at == '[' ? strchr(at, ']') : NULL;
        if (*at == '\\' && at[1]) {
            at++;
        } else if (end) {
            for (at += 1 + (at[1] == '^'); at + 2 < end; at++) {
                if (at[1] == '-' && (unsigned char)at[2] < 0x80 && (unsigned char)at[0] > at[2]) {
                    return at;
                }
                at += at[1] == '-' ? 2 : 0;
            }
            at = end;
        }
    }
    return NULL;
}

static Value compare_like(const Call *call) {
    const Value text = convert_argument(call, 0, 't');
    const Value pattern = convert_argument(call, 1, 't');
    if (pattern.constant && !strpbrk(pattern.constant, "[\\")) {
        return boolean(infix(call->arena, text.sql, "LIKE", pattern.sql));
    }
    const char *range = pattern.constant ? find_backward_range(pattern.constant) : NULL;
    if (range) {
        return call_problem(call, 1, "A range in this pattern runs backwards. Swap its ends.");
    }
    return boolean(SPELL(call->arena, "LIKE", text.sql, pattern.sql));
}

static Value compare_logic(const Call *call) {
    for (size_t i = 0; i < call->count; i++) {
        convert_argument(call, i, 'b');
    }
    const bool negation = call_is(call, "NOT");
    const char *operands =
        names_join(call->arena, call_sql(call), call_is(call, "AND") ? " AND " : " OR ");
    return boolean(arena_format(call->arena, "(%s%s)", negation ? "NOT " : "", operands));
}

Value compare_operator(const Call *call) {
    if (call_is(call, "AND") || call_is(call, "OR") || call_is(call, "NOT")) {
        return compare_logic(call);
    }
    if (call_is(call, "ISNULL")) {
        return boolean(infix(call->arena, call->arguments[0].sql, "IS", "NULL"));
    }
    if (call_is(call, "BETWEEN")) {
        return compare_between(call);
    }
    if (call_is(call, "IN")) {
        return compare_in(call);
    }
    if (call_is(call, "LIKE")) {
        return compare_like(call);
    }
    return boolean(compare_values(call, call->expr->text, call->arguments[0], 1));
}
