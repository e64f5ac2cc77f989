/* The table of built-in functions. A call finds its row, has its form and arguments checked and
 * converted, and then goes either straight to the engine's spelling or to the code that the row
 * names. */
#include "expr/compile.h"

#include <string.h>

typedef enum Role { SCALAR, AGGREGATE, WINDOW } Role;

typedef struct Builtin {
    const char *name;
    /* A letter for each parameter, as for convert_argument. Those after | are optional, and a
     * closing * repeats the last. */
    const char *parameters;
    Role role;
    /* Either the result's type, with SQL for an optional last argument and the name of the
     * engine's spelling if it differs... */
    TypeKind result;
    const char *fallback, *spelling;
    /* ...or the code that compiles it. */
    Value (*compile)(const Call *call);
} Builtin;

static Value compile_concat(const Call *call) {
    const char *parts = names_join(call->arena, call_sql(call), " || ");
    return value_as(call->arena, TYPE(TEXT), parts);
}

static Value compile_integer(const Call *call) {
    return expr_cast(call->scope, call->expr->place, call->arguments[0], TYPE(INTEGER));
}

static Value compile_log(const Call *call) {
    const Names values = call_sql(call);
    return value_of(TYPE(DOUBLE), functions_spell(call->arena, call->count == 1 ? "LN" : "LOG",
                                                  values.items, values.count));
}

/* EXP and POWER, the two that may overflow. */
static Value compile_power(const Call *call) {
    const Names values = call_sql(call);
    Value value =
        value_of(TYPE(DOUBLE), functions_spell(call->arena, call_is(call, "EXP") ? "EXP" : "POWER",
                                               values.items, values.count));
    value.unbounded = true;
    return value;
}

static Value compile_regexp_extract(const Call *call) {
    int group = 1;
    if (call->count > 2 && !value_small_integer(call->arguments[2], 0, 9, &group)) {
        return call_problem(call, 2, "REGEXP_EXTRACT needs a constant from 0 to 9 here.");
    }
    return value_of(TYPE(TEXT),
                    SPELL(call->arena, "REGEXP_EXTRACT", call->arguments[0].sql,
                          call->arguments[1].sql, arena_format(call->arena, "%d", group)));
}

static const Builtin builtins[] = {
    {"COALESCE", "a*", .compile = choices_pick},
    {"DECODE", "aaa*", .compile = choices_decode},
    {"GREATEST", "aa*", .compile = choices_pick},
    {"IFNULL", "aa", .compile = choices_pick},
    {"ISNULL", "a", .compile = compare_operator},
    {"LEAST", "aa*", .compile = choices_pick},
    {"NULLIF", "aa", .compile = choices_nullif},
    {"NVL", "aa", .compile = choices_pick},
    {"NVL2", "aaa", .compile = choices_nvl2},

    {"ASCII", "t", .result = TYPE_INTEGER},
    {"CHAR", "i", .result = TYPE_TEXT},
    {"CHR", "i", .result = TYPE_TEXT, .spelling = "CHAR"},
    {"CONCAT", "t*", .compile = compile_concat},
    {"CONCAT_WS", "tt*", .result = TYPE_TEXT},
    {"INITCAP", "t", .result = TYPE_TEXT},
    {"INSTR", "tt", .result = TYPE_INTEGER},
    {"LEFT", "ti", .result = TYPE_TEXT},
    {"LENGTH", "t", .result = TYPE_INTEGER},
    {"LOWER", "t", .result = TYPE_TEXT},
    {"LPAD", "ti|t", .result = TYPE_TEXT, .fallback = "' '"},
    {"LTRIM", "t", .result = TYPE_TEXT},
    {"REGEXP_EXTRACT", "tt|n", .compile = compile_regexp_extract},
    {"REGEXP_LIKE", "tt", .result = TYPE_BOOLEAN},
    {"REGEXP_REPLACE", "ttt", .result = TYPE_TEXT},
    {"REPLACE", "tt|t", .result = TYPE_TEXT, .fallback = "''"},
    {"REVERSE", "t", .result = TYPE_TEXT},
    {"RIGHT", "ti", .result = TYPE_TEXT},
    {"RPAD", "ti|t", .result = TYPE_TEXT, .fallback = "' '"},
    {"RTRIM", "t", .result = TYPE_TEXT},
    {"SPLIT_PART", "tti", .result = TYPE_TEXT},
    {"SUBSTR", "ti|i", .result = TYPE_TEXT, .fallback = "2147483647"},
    {"SUBSTRING", "ti|i", .result = TYPE_TEXT, .fallback = "2147483647", .spelling = "SUBSTR"},
    {"TRANSLATE", "ttt", .result = TYPE_TEXT},
    {"TRIM", "t", .result = TYPE_TEXT},
    {"UPPER", "t", .result = TYPE_TEXT},

    {"ABS", "n", .compile = arithmetic_abs},
    {"ACOS", "f", .result = TYPE_DOUBLE},
    {"ASIN", "f", .result = TYPE_DOUBLE},
    {"ATAN", "f", .result = TYPE_DOUBLE},
    {"ATAN2", "ff", .result = TYPE_DOUBLE},
    {"BIGINT", "a", .compile = compile_integer},
    {"CEIL", "n", .compile = arithmetic_whole},
    {"CEILING", "n", .compile = arithmetic_whole},
    {"COS", "f", .result = TYPE_DOUBLE},
    {"EXP", "f", .compile = compile_power},
    {"FLOOR", "n", .compile = arithmetic_whole},
    {"INT", "a", .compile = compile_integer},
    {"LN", "f", .result = TYPE_DOUBLE},
    {"LOG", "f|f", .compile = compile_log},
    {"LOG10", "f", .result = TYPE_DOUBLE},
    {"MOD", "nn", .compile = arithmetic_mod},
    {"POW", "ff", .compile = compile_power},
    {"POWER", "ff", .compile = compile_power},
    {"ROUND", "n|n", .compile = arithmetic_round},
    {"SIGN", "f", .result = TYPE_INTEGER},
    {"SIN", "f", .result = TYPE_DOUBLE},
    {"SQRT", "f", .result = TYPE_DOUBLE},
    {"TAN", "f", .result = TYPE_DOUBLE},

    {"ADD_MONTHS", "di", .result = TYPE_DATE},
    {"CURRENT_DATE", "", .compile = dates_clock},
    {"CURRENT_TIMESTAMP", "", .compile = dates_clock},
    {"DATEDIFF", "dd", .result = TYPE_INTEGER},
    {"DATE_ADD", "di", .result = TYPE_DATE},
    {"DATE_FORMAT", "st", .compile = dates_format},
    {"DATE_SUB", "di", .result = TYPE_DATE},
    {"DATE_TRUNC", "ts", .compile = dates_trunc},
    {"DAY", "d", .result = TYPE_INTEGER},
    {"DAYOFMONTH", "d", .result = TYPE_INTEGER, .spelling = "DAY"},
    {"DAYOFWEEK", "d", .result = TYPE_INTEGER},
    {"DAYOFYEAR", "d", .result = TYPE_INTEGER},
    {"HOUR", "s", .result = TYPE_INTEGER},
    {"LAST_DAY", "d", .result = TYPE_DATE},
    {"MAKE_DATE", "iii", .result = TYPE_DATE},
    {"MINUTE", "s", .result = TYPE_INTEGER},
    {"MONTH", "d", .result = TYPE_INTEGER},
    {"MONTHS_BETWEEN", "ss|b", .result = TYPE_DOUBLE, .fallback = "TRUE"},
    {"NEXT_DAY", "dt", .compile = dates_next_day},
    {"QUARTER", "d", .result = TYPE_INTEGER},
    {"SECOND", "s", .result = TYPE_INTEGER},
    {"TO_CHAR", "st", .compile = dates_format},
    {"TO_DATE", "a|t", .compile = dates_parse},
    {"TO_TIMESTAMP", "a|t", .compile = dates_parse},
    {"TRUNC", "dt", .compile = dates_trunc},
    {"TRY_TO_DATE", "a|t", .compile = dates_parse},
    {"TRY_TO_TIMESTAMP", "a|t", .compile = dates_parse},
    {"WEEKOFYEAR", "d", .result = TYPE_INTEGER},
    {"YEAR", "d", .result = TYPE_INTEGER},

    {"AVG", "n", .compile = aggregates_avg, .role = AGGREGATE},
    {"COUNT", "|a*", .compile = aggregates_count, .role = AGGREGATE},
    {"FIRST", "a", .compile = aggregates_end, .role = AGGREGATE},
    {"FIRST_VALUE", "a", .compile = aggregates_end, .role = AGGREGATE},
    {"LAST", "a", .compile = aggregates_end, .role = AGGREGATE},
    {"LAST_VALUE", "a", .compile = aggregates_end, .role = AGGREGATE},
    {"MAX", "a", .compile = aggregates_extreme, .role = AGGREGATE},
    {"MIN", "a", .compile = aggregates_extreme, .role = AGGREGATE},
    {"SUM", "n", .compile = aggregates_sum, .role = AGGREGATE},

    {"CUME_DIST", "", .compile = aggregates_rank, .role = WINDOW},
    {"DENSE_RANK", "", .compile = aggregates_rank, .role = WINDOW},
    {"LAG", "a|ia", .compile = aggregates_shift, .role = WINDOW},
    {"LEAD", "a|ia", .compile = aggregates_shift, .role = WINDOW},
    {"NTILE", "n", .compile = aggregates_rank, .role = WINDOW},
    {"PERCENT_RANK", "", .compile = aggregates_rank, .role = WINDOW},
    {"RANK", "", .compile = aggregates_rank, .role = WINDOW},
    {"ROW_NUMBER", "", .compile = aggregates_rank, .role = WINDOW},
};

static const Builtin *find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (strcmp(builtins[i].name, name) == 0) {
            return &builtins[i];
        }
    }
    return NULL;
}

bool builtins_is_aggregate(const char *name) {
    const Builtin *builtin = find(name);
    return builtin && builtin->role == AGGREGATE;
}

Names expr_function_names(Arena *arena) {
    Names names = {0};
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        LIST_ADD(arena, &names, builtins[i].name);
    }
    return names;
}

static bool check_count(const Call *call, const char *parameters) {
    const size_t least = strcspn(parameters, "|*");
    const size_t most = strlen(parameters) - (parameters[least] == '|');
    const bool open = strchr(parameters, '*');
    if (call->count >= least && (open || call->count <= most)) {
        return true;
    }
    const char *start = open            ? "at least "
                        : least == most ? ""
                                        : arena_format(call->arena, "%zu to ", least);
    call_problem(call, WHOLE_CALL, "%s takes %s%s, not %zu.", call->expr->text, start,
                 text_count(call->arena, (int64_t)(open ? least : most), "argument"), call->count);
    return false;
}

static bool may_be_number(Type type) {
    return type.kind == TYPE_UNKNOWN || type_is_number(type);
}

/* What is wrong with a call's DISTINCT, IGNORE NULLS or OVER, or NULL. */
static const char *find_misuse(const Call *call, const Builtin *builtin) {
    const Expr *expr = call->expr;
    const bool by_position =
        builtin->compile == aggregates_end || builtin->compile == aggregates_shift;
    if (expr->distinct && (builtin->role != AGGREGATE || by_position || !call->count)) {
        return "does not take DISTINCT here";
    }
    if (expr->ignore_nulls && !by_position) {
        return "does not take IGNORE NULLS";
    }
    if (!expr->over) {
        return builtin->role == WINDOW ? "needs an OVER clause" : NULL;
    }
    const char *frame = expr->over->frame;
    if (builtin->role == SCALAR) {
        return "is not a window function, so it takes no OVER clause";
    }
    if (frame && builtin->role == WINDOW) {
        return "takes no ROWS or RANGE";
    }
    if (frame && strncmp(frame, "RANGE", 5) == 0 && strpbrk(frame, "0123456789") &&
        (call->order.count != 1 || !may_be_number(call->order.items[0].type))) {
        return "can take a RANGE of n PRECEDING or FOLLOWING only when ordered by one number";
    }
    return NULL;
}

/* Returns false if a number is still of unknown type, and so the result is too. */
static bool convert_arguments(const Call *call, const char *parameters) {
    bool known = true;
    for (size_t i = 0; i < call->count; i++) {
        parameters += *parameters == '|';
        const Value value = convert_argument(call, i, *parameters);
        known = known && (*parameters != 'n' || value.type.kind != TYPE_UNKNOWN);
        parameters += parameters[1] != '*';
    }
    return known;
}

Value builtins_call(const Call *call) {
    const char *name = call->expr->text;
    const Builtin *builtin = find(name);
    if (!builtin) {
        return call_problem(call, WHOLE_CALL, "There is no function %s.%s", name,
                            names_suggest(call->arena, expr_function_names(call->arena), name));
    }
    const char *misuse = find_misuse(call, builtin);
    if (misuse) {
        return call_problem(call, WHOLE_CALL, "%s %s.", name, misuse);
    }
    if (!check_count(call, builtin->parameters) || !convert_arguments(call, builtin->parameters)) {
        return value_null();
    }
    const char *regex = strncmp(name, "REGEXP_", 7) == 0 ? call->arguments[1].constant : NULL;
    const char *fault = regex ? regex_fault(regex) : NULL;
    if (fault) {
        return call_problem(call, 1, "This regular expression %s.", fault);
    }
    if (builtin->compile) {
        return builtin->compile(call);
    }
    Names arguments = call_sql(call);
    if (builtin->fallback && call->count == strcspn(builtin->parameters, "|")) {
        LIST_ADD(call->arena, &arguments, builtin->fallback);
    }
    /* The cast pins the type, which an engine may leave open when an argument is NULL. */
    return value_as(call->arena, (Type){.kind = builtin->result},
                    functions_spell(call->arena, builtin->spelling ? builtin->spelling : name,
                                    arguments.items, arguments.count));
}
