/* What the files of this folder share. expr.c compiles an expression's arguments, then hands them,
 * as a Call, to the file that knows its operator or function. */
#pragma once

#include "base/text.h"
#include "engine/dialect.h"
#include "engine/functions.h"
#include "engine/sql.h"
#include "expr/expr.h"

/* The longest SQL for one expression, in bytes. */
enum { EXPR_MAX_SQL = 2 << 20 };

/* Digits after the point in a quotient of decimals, and in a NUMBER made from text. */
enum { EXPR_LONG_SCALE = 12 };

#define TYPE(name) ((Type){.kind = TYPE_##name})

typedef LIST(Value) Values;

typedef struct Call {
    const ExprScope *scope;
    Arena *arena;
    const Expr *expr;
    Value *arguments;
    size_t count;
    Values partition, order; /* of its OVER clause */
} Call;

/* values.c: constants and NULLs --------------------------------------------------------------- */

Value value_null(void);
Value value_of(Type type, const char *sql);
/* `sql` cast to `type`. */
Value value_as(Arena *arena, Type type, const char *sql);
Type decimal_type(int whole_digits, int scale);
/* The narrowest decimal type that holds an integer or decimal value. */
Type value_decimal_type(Value value);
/* "text", "a number" and so on, for messages. */
const char *type_noun(Type type);

Value value_constant(const ExprScope *scope, const Expr *expr);
/* These read a constant from text, and say whether it is one. */
bool value_read_number(Arena *arena, const char *text, Value *value);
bool value_read_time(Arena *arena, const char *text, Value *value);
bool value_read_boolean(const char *text, Value *value);
/* A text constant as a constant of the same family as `type`, if it reads as one. */
bool value_read_like(Arena *arena, Value text, Type type, Value *value);
/* Whether it is a whole constant between the bounds. */
bool value_small_integer(Value value, int least, int most, int *integer);

/* convert.c ----------------------------------------------------------------------------------- */

/* SQL that reads text as `type`, giving NULL where it does not fit. */
const char *convert_try_read(Arena *arena, const char *sql, Type type);
/* `attempt`, a conversion of functions_stand_in(sql), failing the statement with the place, the
 * value and `complaint` where it turns a value into NULL. */
const char *convert_or_fail(Arena *arena, Place place, const char *sql, const char *attempt,
                            const char *complaint);
/* Fails the statement where a double has overflowed. */
Value convert_finite(Arena *arena, Place place, Value value);
/* Whether both are numbers, both are times, or they are of one kind. */
bool type_related(Type a, Type b);
/* Converts an argument as a parameter needs: t text, n any number, i integer, f double, d date,
 * s timestamp, b boolean, a anything. Adds a problem if it cannot, and makes the argument NULL. */
Value convert_argument(const Call *call, size_t index, char parameter);
/* Gives one type to the values that an expression chooses between, and returns it. */
Type convert_alike(const Call *call, Value *values, size_t count);

/* arithmetic.c -------------------------------------------------------------------------------- */

Value arithmetic_operator(const Call *call);
Value arithmetic_divide(Arena *arena, Value dividend, Value divisor);
Value arithmetic_abs(const Call *call);
Value arithmetic_mod(const Call *call);
Value arithmetic_round(const Call *call);
Value arithmetic_whole(const Call *call); /* CEIL and FLOOR */

/* compare.c ----------------------------------------------------------------------------------- */

/* SQL for `a symbol b`, where b is the call's argument `index`. */
const char *compare_values(const Call *call, const char *symbol, Value a, size_t index);
/* Every operator that gives true or false. */
Value compare_operator(const Call *call);

/* choices.c ----------------------------------------------------------------------------------- */

Value choices_case(const Call *call);
Value choices_pick(const Call *call); /* NVL, COALESCE, GREATEST and LEAST */
Value choices_nvl2(const Call *call);
Value choices_nullif(const Call *call);
Value choices_decode(const Call *call);

/* dates.c ------------------------------------------------------------------------------------- */

Value dates_clock(const Call *call);
Value dates_format(const Call *call);
Value dates_parse(const Call *call); /* TO_DATE, TO_TIMESTAMP and their TRY_ forms */
Value dates_trunc(const Call *call); /* TRUNC and DATE_TRUNC */
Value dates_next_day(const Call *call);

/* regex.c ------------------------------------------------------------------------------------- */

/* What is wrong with a regular expression and what to do, to follow "This regular expression". NULL
 * if nothing is found. */
const char *regex_fault(const char *regex);

/* aggregates.c -------------------------------------------------------------------------------- */

Value aggregates_count(const Call *call);
Value aggregates_sum(const Call *call);
Value aggregates_avg(const Call *call);
Value aggregates_extreme(const Call *call); /* MIN and MAX */
Value aggregates_end(const Call *call);     /* FIRST and LAST */
Value aggregates_rank(const Call *call);    /* ROW_NUMBER, the ranks and NTILE */
Value aggregates_shift(const Call *call);   /* LAG and LEAD */

/* builtins.c ---------------------------------------------------------------------------------- */

bool builtins_is_aggregate(const char *name);
Value builtins_call(const Call *call);

/* expr.c -------------------------------------------------------------------------------------- */

bool call_is(const Call *call, const char *name);
Place call_place(const Call *call, size_t argument);
/* Adds a problem at an argument, or with WHOLE_CALL at the call, and returns NULL. */
Value call_problem(const Call *call, size_t argument, const char *format, ...) PRINTF(3, 4);
#define WHOLE_CALL SIZE_MAX
/* The SQL of each argument. */
Names call_sql(const Call *call);
