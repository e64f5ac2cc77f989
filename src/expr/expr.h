/* A plan's expressions as typed SQL. The caller says what columns mean; this module knows
 * constants, operators, functions and conversions. */
#pragma once

#include "script/problems.h"

typedef struct Value {
    const char *sql; /* safe to put inside any larger expression */
    Type type;       /* never TYPE_NUMBER; the engine gives the SQL exactly this type */
} Value;

typedef struct ExprScope ExprScope;

struct ExprScope {
    Problems *problems; /* gets type errors; its arena holds the SQL */
    const char *now;    /* the run's clock, as in EbbOptions */

    /* Called for EXPR_COLUMN, EXPR_THIS and EXPR_DELIVERED. Adds a problem itself if need be. */
    Value (*resolve)(const ExprScope *scope, const Expr *expr);
    void *context;
};

/* After a problem the result is a NULL of unknown type, which causes no further problems. A value
 * of unknown type, such as a column that has had no value yet, is NULL in every operation. */
Value expr_value(const ExprScope *scope, const Expr *expr);
/* The same for an expression that must be true, false or NULL. */
const char *expr_condition(const ExprScope *scope, const Expr *expr);

/* `alias`.`column`. */
Value expr_column(Arena *arena, const char *alias, const Column *column);

/* A `resolve` for the bare columns of one table. Its context is an ExprTable. */
typedef struct ExprTable {
    const char *name, *alias;
    Columns columns;
} ExprTable;

Value expr_resolve_in_table(const ExprScope *scope, const Expr *expr);

/* As CAST and -DATATYPE convert. A value that does not fit fails the statement. */
Value expr_cast(const ExprScope *scope, Place place, Value value, Type type);

/* The narrowest type that holds every value of both: text, if nothing else does. */
Type expr_common_type(Type a, Type b);
/* `value` in a type that expr_common_type gave for it. Loses nothing. */
Value expr_widen(Arena *arena, Value value, Type type);

/* SQL for a = b that suits a hash join and cannot fail: text and a number compare as text. */
const char *expr_equal(Arena *arena, Value a, Value b);
/* The same for each pair of columns of a Match, joined by AND. Unknown names become problems. */
const char *expr_match(Problems *problems, const Match *match, const ExprTable *theirs,
                       const ExprTable *ours);
