/* The walk over an expression. Each node's arguments are compiled first, the node is checked to be
 * allowed where it stands, and the file that knows its operator or function makes its SQL. What the
 * arguments hold, such as an aggregate, is then passed upward in the Value. */
#include "expr/compile.h"

#include <string.h>

/* A function may use its parameter twice, so a short script can stand for a vast expression. */
enum { MAX_NODES = 200000 };

/* Engines refuse SQL that nests much deeper, in words that mean nothing to a script's author. */
enum { MAX_BRACKETS = 500 };

typedef struct Walk {
    const ExprScope *scope;
    Arena *arena;
    size_t nodes, leaf_bytes;
    bool too_large;
} Walk;

bool call_is(const Call *call, const char *name) {
    return call->expr->text && strcmp(call->expr->text, name) == 0;
}

Place call_place(const Call *call, size_t argument) {
    return argument < call->count ? call->expr->arguments.items[argument]->place
                                  : call->expr->place;
}

Value call_problem(const Call *call, size_t argument, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vformat(call->arena, format, arguments);
    va_end(arguments);
    problems_add(call->scope->problems, call_place(call, argument), "%s", message);
    return value_null();
}

Names call_sql(const Call *call) {
    Names sql = {0};
    for (size_t i = 0; i < call->count; i++) {
        LIST_ADD(call->arena, &sql, call->arguments[i].sql);
    }
    return sql;
}

bool expr_is_aggregate(const Expr *expr) {
    return expr && expr->kind == EXPR_CALL && !expr->over && builtins_is_aggregate(expr->text);
}

static bool test_aggregate(const Expr *expr, void *context) {
    (void)context;
    return expr_is_aggregate(expr);
}

static bool test_window(const Expr *expr, void *context) {
    (void)context;
    return expr->over != NULL;
}

bool expr_has_aggregate(const Expr *expr) {
    return expr_any(expr, test_aggregate, NULL);
}

bool expr_has_window(const Expr *expr) {
    return expr_any(expr, test_window, NULL);
}

Value expr_column(Arena *arena, const char *alias, const Column *column) {
    const char *name = sql_name(arena, column->name);
    return value_of(column->type, alias ? arena_format(arena, "%s.%s", alias, name) : name);
}

Value expr_resolve_in_table(const ExprScope *scope, const Expr *expr) {
    const ExprTable *table = scope->context;
    if (expr->kind != EXPR_COLUMN ||
        (expr->qualifier && !name_equal(expr->qualifier, table->name))) {
        problems_add(scope->problems, expr->place, "Only columns of %s can be used here.",
                     table->name);
        return value_null();
    }
    const Column *column = problems_find_column(scope->problems, (Name){expr->text, expr->place},
                                                table->name, table->columns);
    return column ? expr_column(scope->problems->arena, table->alias, column) : value_null();
}

static bool is_arithmetic(const Expr *expr) {
    return expr->kind == EXPR_OPERATOR &&
           (strchr("+-*/", *expr->text) || strcmp(expr->text, "NEGATE") == 0);
}

static Value compile(Walk *walk, const Expr *expr);

/* Doubles are checked for overflow once, where a run of arithmetic ends. */
static Value compile_finite(Walk *walk, const Expr *expr) {
    const Value value = compile(walk, expr);
    return value.unbounded ? convert_finite(walk->arena, expr->place, value) : value;
}

/* Compiles a part of `parent` into `values`, and notes in `held` what it holds. */
static void compile_part(Walk *walk, const Expr *parent, const Expr *part, Values *values,
                         Value *held) {
    Value value = is_arithmetic(parent) ? compile(walk, part) : compile_finite(walk, part);
    const bool in_aggregate = expr_is_aggregate(parent);
    if ((value.aggregate && in_aggregate) || (value.window && (in_aggregate || parent->over))) {
        problems_add(walk->scope->problems, part->place,
                     "%s cannot be used inside %s. Compute it in a dataset of its own first.",
                     value.window ? "A window function" : "An aggregate", parent->text);
        value = value_null();
    }
    held->aggregate = held->aggregate || value.aggregate;
    held->window = held->window || value.window;
    held->rounded = held->rounded || value.rounded;
    LIST_ADD(walk->arena, values, value);
}

static Value compile_call(const Call *call) {
    const Expr *expr = call->expr;
    const ExprScope *scope = call->scope;
    if (expr->over ? !scope->windows : expr_is_aggregate(expr) && !scope->aggregates) {
        return call_problem(call, WHOLE_CALL,
                            "%s works on many rows, so it cannot be used %s%s. Compute it in a "
                            "dataset%s first.",
                            expr->text, scope->clause ? "in " : "here",
                            scope->clause ? scope->clause : "", expr->over ? "" : " with GROUPBY");
    }
    return builtins_call(call);
}

static Value compile_node(const Call *call) {
    const Expr *expr = call->expr;
    switch (expr->kind) {
    case EXPR_CAST:
        return expr_cast(call->scope, expr->place, call->arguments[0], expr->type);
    case EXPR_CASE:
        return choices_case(call);
    case EXPR_CALL:
        return compile_call(call);
    default:
        return is_arithmetic(expr) ? arithmetic_operator(call) : compare_operator(call);
    }
}

static Value compile_branch(Walk *walk, const Expr *expr) {
    Call call = {.scope = walk->scope, .arena = walk->arena, .expr = expr};
    Values arguments = {0};
    Value held = {0};
    EACH(argument, expr->arguments) {
        compile_part(walk, expr, *argument, &arguments, &held);
    }
    if (expr->over) {
        EACH(value, expr->over->partition) {
            compile_part(walk, expr, *value, &call.partition, &held);
        }
        EACH(sort, expr->over->order) {
            compile_part(walk, expr, sort->value, &call.order, &held);
        }
    }
    if (walk->too_large || walk->arena->failed) {
        return value_null();
    }
    call.arguments = arguments.items;
    call.count = arguments.count;
    Value value = compile_node(&call);
    value.aggregate = held.aggregate || expr_is_aggregate(expr);
    value.window = held.window || expr->over;
    value.rounded = value.rounded || (held.rounded && value.type.scale >= EXPR_LONG_SCALE);
    if (value.type.kind == TYPE_UNKNOWN) {
        /* An aggregate must stay one, because it decides how many rows the query has. */
        value.sql = value.aggregate ? "MAX(CAST(NULL AS VARCHAR))" : value_null().sql;
    }
    return value;
}

static Value compile(Walk *walk, const Expr *expr) {
    walk->too_large = walk->too_large || ++walk->nodes > MAX_NODES;
    if (walk->too_large) {
        return value_null();
    }
    Value value;
    if (expr->kind == EXPR_CONSTANT) {
        value = value_constant(walk->scope, expr);
    } else if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_THIS ||
               expr->kind == EXPR_DELIVERED || expr->kind == EXPR_EXISTS) {
        value = walk->scope->resolve(walk->scope, expr);
    } else {
        value = compile_branch(walk, expr);
    }
    if (!value.sql) {
        return value_null();
    }
    /* Adding up the leaves stops a wide expression before its SQL is put together. */
    const size_t length = strlen(value.sql);
    walk->leaf_bytes += expr->arguments.count ? 0 : length;
    walk->too_large = walk->too_large || length > EXPR_MAX_SQL || walk->leaf_bytes > EXPR_MAX_SQL;
    return value;
}

static bool nests_too_deeply(const char *sql) {
    int depth = 0;
    char quote = 0;
    for (; *sql && depth <= MAX_BRACKETS; sql++) {
        if (*sql == quote) {
            quote = 0;
        } else if (!quote && (*sql == '\'' || *sql == '"')) {
            quote = *sql;
        } else if (!quote) {
            depth += (*sql == '(' || *sql == '[') - (*sql == ')' || *sql == ']');
        }
    }
    return depth > MAX_BRACKETS;
}

Value expr_value(const ExprScope *scope, const Expr *expr) {
    Walk walk = {.scope = scope, .arena = scope->problems->arena};
    const size_t errors = scope->problems->errors;
    const Value value = compile_finite(&walk, expr);
    if (walk.too_large || nests_too_deeply(value.sql)) {
        problems_add(scope->problems, expr->place,
                     "This expression is too large once its functions and THIS columns are "
                     "written out. Compute a part of it in a dataset of its own first.");
    }
    if (scope->problems->errors == errors) {
        return value;
    }
    Value null = value_null();
    null.aggregate = value.aggregate;
    return null;
}

const char *expr_condition(const ExprScope *scope, const Expr *expr) {
    const Value value = expr_value(scope, expr);
    if (value.type.kind == TYPE_BOOLEAN) {
        return value.sql;
    }
    if (value.type.kind != TYPE_UNKNOWN) {
        problems_add(scope->problems, expr->place,
                     "A condition is needed here, but this is %s. Compare it with something.",
                     type_noun(value.type));
    }
    return expr_widen(scope->problems->arena, value_null(), TYPE(BOOLEAN)).sql;
}
