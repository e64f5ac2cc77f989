/* Aggregates and window functions. A dataset is compared with fresh computations, so no result may
 * depend on the order in which the engine meets the rows: sums are exact or sorted, and wherever
 * the script leaves an order open, the scope's order of rows settles it. */
#include "expr/compile.h"

#include <float.h>
#include <string.h>

static bool counts_rows(const Window *window) {
    return window->frame && strncmp(window->frame, "ROWS", 4) == 0;
}

/* The script's sort keys. With `settled`, those that break their ties follow. */
static const char *sort_keys(const Call *call, bool settled) {
    Arena *arena = call->arena;
    const Window *window = call->expr->over;
    Names keys = {0};
    for (size_t i = 0; window && i < call->order.count; i++) {
        const Sort sort = window->order.items[i];
        Value key = call->order.items[i];
        if (key.type.kind == TYPE_UNKNOWN) {
            key = expr_widen(arena, key, TYPE(INTEGER)); /* a RANGE frame may need a number */
        }
        LIST_ADD(arena, &keys,
                 arena_format(arena, "%s %s NULLS %s", key.sql, sort.descending ? "DESC" : "ASC",
                              sort.nulls_first ? "FIRST" : "LAST"));
    }
    const ExprScope *scope = call->scope;
    const char *rows = window && scope->group_order ? scope->group_order : scope->row_order;
    if (settled && rows && *rows) {
        LIST_ADD(arena, &keys, rows);
    } else if (settled && call->count) {
        LIST_ADD(arena, &keys, call->arguments[0].sql);
    }
    return names_join(arena, keys, ", ");
}

/* `sql` with the call's OVER clause, if any. Rows that tie share a RANGE frame and a rank, so ties
 * are broken only in ROWS frames and where the function asks for it. */
static const char *over(const Call *call, const char *sql, bool settled) {
    const Window *window = call->expr->over;
    if (!window) {
        return sql;
    }
    Text text = {.arena = call->arena};
    text_addf(&text, "%s OVER (", sql);
    EACH(value, call->partition) {
        text_addf(&text, "%s%s", value == call->partition.items ? "PARTITION BY " : ", ",
                  value->sql);
    }
    const char *keys = sort_keys(call, settled || counts_rows(window));
    text_addf(&text, "%s%s %s)", *keys ? " ORDER BY " : "", keys,
              window->frame ? window->frame : "");
    return text_string(&text);
}

static const char *operand(const Call *call, const char *sql) {
    return arena_format(call->arena, "%s%s", call->expr->distinct ? "DISTINCT " : "", sql);
}

static const char *apply(const Call *call, const char *function, const char *sql) {
    if (call->expr->distinct && call->expr->over && dialect_is_trino(call->arena)) {
        return call_problem(call, WHOLE_CALL, "On Trino, %s cannot take both DISTINCT and OVER.",
                            call->expr->text)
            .sql;
    }
    return over(call, arena_format(call->arena, "%s(%s)", function, operand(call, sql)), false);
}

Value aggregates_count(const Call *call) {
    const Names values = call_sql(call);
    const char *counted = values.count == 1 ? values.items[0] : "*";
    if (values.count > 1) {
        counted = arena_format(call->arena, "CASE WHEN %s IS NOT NULL THEN %s END",
                               names_join(call->arena, values, " IS NOT NULL AND "),
                               functions_spell(call->arena, "ROW", values.items, values.count));
    }
    return value_of(TYPE(INTEGER), apply(call, "COUNT", counted));
}

/* The doubles from 2^lowest up to the next band. Scaled by a power of two, all are whole numbers.
 */
typedef struct Band {
    int lowest;
    const char *spelling;
} Band;

/* A band of 42 exponents leaves a 128-bit sum room for 2^33 rows. Values outside the two such bands
 * are rare, and can afford integers of any length. */
static const Band BANDS[] = {{-1074, "WIDE_BAND"},
                             {-100, "WIDE_BAND"},
                             {-20, "NARROW_BAND"},
                             {22, "NARROW_BAND"},
                             {64, "WIDE_BAND"}};

enum { FRACTION_BITS = DBL_MANT_DIG - 1 };

static const char *power_of_two(Arena *arena, int exponent) {
    return arena_format(arena, "pow(2, %d)", exponent);
}

static const char *band_total(const Call *call, size_t index) {
    Arena *arena = call->arena;
    const Band band = BANDS[index];
    const int beyond = index + 1 < COUNT_OF(BANDS) ? BANDS[index + 1].lowest : DBL_MAX_EXP;
    const int last_bit = index ? band.lowest - FRACTION_BITS : band.lowest;
    /* The scale is applied in two halves, since the largest is itself no double. */
    const char *half_scale = power_of_two(arena, -last_bit / 2);
    const char *whole =
        SPELL(arena, band.spelling, call->arguments[0].sql, power_of_two(arena, band.lowest),
              power_of_two(arena, beyond), half_scale);
    return SPELL(arena, "BAND_TOTAL", apply(call, "SUM", whole), half_scale);
}

/* Sorting each of many moving frames would take quadratic time. So the doubles are added as
 * integers, which is exact in any order, and only the totals of the bands are rounded. */
static const char *moving_total(const Call *call) {
    Names totals = {0};
    for (size_t i = 0; i < COUNT_OF(BANDS); i++) {
        LIST_ADD(call->arena, &totals, band_total(call, i));
    }
    return arena_format(call->arena, "CASE WHEN %s > 0 THEN %s END", aggregates_count(call).sql,
                        names_join(call->arena, totals, " + "));
}

/* The sum in a type that no realistic number of rows overflows. */
static Value total(const Call *call) {
    Arena *arena = call->arena;
    const Value value = call->arguments[0];
    if (value.type.kind != TYPE_DOUBLE) {
        return value_as(arena, decimal_type(DECIMAL_MAX_DIGITS, value.type.scale),
                        apply(call, "SUM", value.sql));
    }
    const Window *window = call->expr->over;
    const char *sum = NULL;
    if (window && dialect_is_trino(arena)) {
        sum = apply(call, "SUM", value.sql);
    } else if (window && (window->order.count || window->frame)) {
        sum = moving_total(call);
    } else {
        sum = over(call, SPELL(arena, "SUM_IN_ORDER", operand(call, value.sql), value.sql), false);
    }
    return convert_finite(arena, call->expr->place, value_of(value.type, sum));
}

Value aggregates_sum(const Call *call) {
    const Value sum = total(call);
    const Type type = call->arguments[0].type;
    return type.kind == TYPE_INTEGER ? expr_cast(call->scope, call->expr->place, sum, type) : sum;
}

Value aggregates_avg(const Call *call) {
    Value sum = total(call);
    if (call->arguments[0].type.kind == TYPE_INTEGER) {
        sum = expr_widen(call->arena, sum, TYPE(DOUBLE));
    }
    Value average = arithmetic_divide(call->arena, sum, aggregates_count(call));
    average.unbounded = false;
    return average;
}

Value aggregates_extreme(const Call *call) {
    const Value value = call->arguments[0];
    return value_of(value.type, apply(call, call->expr->text, value.sql));
}

Value aggregates_end(const Call *call) {
    static const char *const names[][3] = {{"LAST", "LAST_KNOWN", "LAST_IN_FRAME"},
                                           {"FIRST", "FIRST_KNOWN", "FIRST_IN_FRAME"}};
    const Expr *expr = call->expr;
    const Value value = call->arguments[0];
    const char *name = names[*expr->text == 'F'][expr->over ? 2 : expr->ignore_nulls];
    const char *sql = SPELL(call->arena, name, value.sql, sort_keys(call, true),
                            expr->ignore_nulls ? " IGNORE NULLS" : "");
    /* There the window itself must break the ties, which changes a frame that goes by values. */
    const bool in_window = expr->over && dialect_is_trino(call->arena);
    if (in_window && !counts_rows(expr->over) &&
        (expr->over->frame || *expr->text != 'F' || expr->ignore_nulls)) {
        return call_problem(call, WHOLE_CALL,
                            "On Trino, this %s needs a frame of ROWS, such as ROWS BETWEEN "
                            "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING.",
                            expr->text);
    }
    return value_of(value.type, over(call, sql, in_window));
}

Value aggregates_rank(const Call *call) {
    const bool fraction = call_is(call, "PERCENT_RANK") || call_is(call, "CUME_DIST");
    const bool by_row = call_is(call, "ROW_NUMBER") || call_is(call, "NTILE");
    int tiles = 0;
    if (call->count && !value_small_integer(call->arguments[0], 1, INT32_MAX, &tiles)) {
        return call_problem(call, 0, "NTILE needs a whole constant of at least 1 here.");
    }
    if (!by_row && !call->order.count) {
        return call_problem(call, WHOLE_CALL, "%s needs ORDER BY in its OVER clause.",
                            call->expr->text);
    }
    const char *sql = arena_format(call->arena, "%s(%s)", call->expr->text,
                                   call->count ? call->arguments[0].sql : "");
    return value_of(fraction ? TYPE(DOUBLE) : TYPE(INTEGER), over(call, sql, by_row));
}

Value aggregates_shift(const Call *call) {
    Value outcomes[] = {call->arguments[0], call->count > 2 ? call->arguments[2] : value_null()};
    const Type type = convert_alike(call, outcomes, 2);
    const char *sql = SPELL(call->arena, "SHIFT", call->expr->text, outcomes[0].sql,
                            call->count > 1 ? call->arguments[1].sql : "1", outcomes[1].sql,
                            call->expr->ignore_nulls ? " IGNORE NULLS" : "");
    return value_of(type, over(call, sql, true));
}
