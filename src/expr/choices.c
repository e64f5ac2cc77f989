/* Expressions that choose one of several values: CASE, and the functions that stand for one. The
 * outcomes are given one type, and each condition is paired with its outcome. */
#include "expr/compile.h"

#include <string.h>

/* `outcomes` has one value for each condition, and perhaps one more for when none holds. */
static Value choose(const Call *call, Names conditions, Values outcomes) {
    const Type type = convert_alike(call, outcomes.items, outcomes.count);
    Text sql = {.arena = call->arena};
    text_add(&sql, "CASE");
    for (size_t i = 0; i < outcomes.count; i++) {
        if (i < conditions.count) {
            text_addf(&sql, " WHEN %s THEN %s", conditions.items[i], outcomes.items[i].sql);
        } else {
            text_addf(&sql, " ELSE %s", outcomes.items[i].sql);
        }
    }
    text_add(&sql, " END");
    return value_of(type, text_string(&sql));
}

static Value choose_either(const Call *call, const char *condition, Value then, Value otherwise) {
    Value outcomes[] = {then, otherwise};
    return choose(call, names_of(call->arena, condition), (Values){outcomes, 2, 2});
}

Value choices_case(const Call *call) {
    Names conditions = {0};
    Values outcomes = {0};
    for (size_t i = 0; i < call->count; i++) {
        if (i % 2 == 0 && i + 1 < call->count) {
            LIST_ADD(call->arena, &conditions, convert_argument(call, i, 'b').sql);
        } else {
            LIST_ADD(call->arena, &outcomes, call->arguments[i]);
        }
    }
    return choose(call, conditions, outcomes);
}

Value choices_pick(const Call *call) {
    const Type type = convert_alike(call, call->arguments, call->count);
    const bool extreme = call_is(call, "GREATEST") || call_is(call, "LEAST");
    const Names values = call_sql(call);
    return value_of(type, functions_spell(call->arena, extreme ? call->expr->text : "COALESCE",
                                          values.items, values.count));
}

Value choices_nvl2(const Call *call) {
    const Value *values = call->arguments;
    return choose_either(call, arena_format(call->arena, "%s IS NOT NULL", values[0].sql),
                         values[1], values[2]);
}

Value choices_nullif(const Call *call) {
    const Value value = call->arguments[0];
    /* Only a constant may stand beside the stand-in. */
    const bool share = call->arguments[1].constant && !value.constant;
    Value name = value;
    name.sql = share ? functions_stand_in(value.sql) : value.sql;
    Value result = choose_either(call, compare_values(call, "=", name, 1), value_null(), name);
    result.sql = share ? functions_with(call->arena, value.sql, result.sql) : result.sql;
    return result;
}

/* Unlike =, DECODE takes NULL to match NULL. */
static const char *decode_test(const Call *call, size_t index) {
    const Value subject = call->arguments[0];
    const Value key = call->arguments[index];
    const char *equal = compare_values(call, "=", subject, index);
    return key.constant ? equal
                        : arena_format(call->arena, "(%s OR %s IS NULL AND %s IS NULL)", equal,
                                       subject.sql, key.sql);
}

Value choices_decode(const Call *call) {
    Names conditions = {0};
    Values outcomes = {0};
    size_t length = 0;
    for (size_t i = 1; i < call->count && length <= EXPR_MAX_SQL; i++) {
        if (i % 2 == 1 && i + 1 < call->count) {
            const char *test = decode_test(call, i);
            length += strlen(test);
            LIST_ADD(call->arena, &conditions, test);
        } else {
            LIST_ADD(call->arena, &outcomes, call->arguments[i]);
        }
    }
    /* Past the limit the SQL is refused, but it must still show its length. */
    if (length > EXPR_MAX_SQL) {
        LIST_ADD(call->arena, &outcomes, value_null());
    }
    return choose(call, conditions, outcomes);
}
