/* A plan's expressions as typed SQL. The caller says what columns mean; this module knows
 * constants, operators, functions and conversions. */
#pragma once

#include "script/problems.h"

typedef struct Value {
    const char *sql; /* safe to put inside any larger expression */
    Type type;       /* never TYPE_NUMBER; the engine gives the SQL exactly this type */

    /* The rest may be left zero. Hand a Value back whole from `resolve` to keep these. */
    const char *constant; /* a constant's text */
    bool aggregate;       /* it holds an aggregate that is not a window function */
    bool window;          /* it holds a window function */
    bool rounded;         /* it comes from a quotient, so its last digits are not exact */
    bool unbounded;       /* a double whose check for overflow is still to come */
} Value;

typedef struct ExprScope ExprScope;

struct ExprScope {
    Problems *problems; /* gets type errors; its arena holds the SQL */
    const char *now;    /* the run's clock, as in EbbOptions */

    /* Called for EXPR_COLUMN, EXPR_THIS, EXPR_DELIVERED and EXPR_EXISTS. Adds a problem itself if
     * need be. */
    Value (*resolve)(const ExprScope *scope, const Expr *expr);
    void *context;

    /* Aggregates and window functions are problems unless these allow them. */
    bool aggregates, windows;
    const char *clause; /* names the place in that problem, such as "WHERE"; may be NULL */

    /* SQL sort keys, joined by commas, that tell any two input rows apart: the inputs' keys, or all
     * their columns. They decide what FIRST and LAST mean and break ties in windows, so that
     * results never depend on how rows are stored. Without them, the function's argument does. */
    const char *row_order;
    /* In a grouped query, the same for the groups, which are then what windows run over. */
    const char *group_order;
};

/* After a problem the result is a NULL of unknown type, which causes no further problems. A value
 * of unknown type, such as a column that has had no value yet, is NULL in every operation. */
Value expr_value(const ExprScope *scope, const Expr *expr);
/* The same for an expression that must be true, false or NULL. */
const char *expr_condition(const ExprScope *scope, const Expr *expr);

/* Whether `expr` is itself a call of an aggregate with no OVER. */
bool expr_is_aggregate(const Expr *expr);
/* Whether it holds such a call, as SUM(x) + 1 and RANK() OVER (ORDER BY SUM(x)) do, but not
 * SUM(x) OVER (). Neither of these follows THIS.X, as a Value's fields do. Both accept NULL. */
bool expr_has_aggregate(const Expr *expr);
bool expr_has_window(const Expr *expr);

Names expr_function_names(Arena *arena);

/* `alias`.`column`, where `alias` is SQL already; or the bare column if it is NULL. */
Value expr_column(Arena *arena, const char *alias, const Column *column);

/* A `resolve` for the bare columns of one table. Its context is an ExprTable. */
typedef struct ExprTable {
    const char *name, *alias;
    Columns columns;
} ExprTable;

Value expr_resolve_in_table(const ExprScope *scope, const Expr *expr);

/* As CAST and -DATATYPE convert. A value that does not fit fails the statement. */
Value expr_cast(const ExprScope *scope, Place place, Value value, Type type);
/* SQL for the same conversion that gives NULL instead, and lets text be of any length. */
const char *expr_try_cast(Arena *arena, Value value, Type type);

/* The narrowest type that holds every value of both: text, if nothing else does. Two numbers
 * always give a number: a DOUBLE if either is one, else a decimal of at most 38 digits. */
Type expr_common_type(Type a, Type b);
/* `value` in a type that expr_common_type gave for it. A number that needs more than 38 digits
 * there fails the statement. */
Value expr_widen(Arena *arena, Value value, Type type);

/* SQL for a = b that suits a hash join and cannot fail: text and a number compare as text. */
const char *expr_equal(Arena *arena, Value a, Value b);
/* The same for each pair of columns of a Match, joined by AND. Unknown names become problems. */
const char *expr_match(Problems *problems, const Match *match, const ExprTable *theirs,
                       const ExprTable *ours);
