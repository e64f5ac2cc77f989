/* How the engine spells the script language's functions, and the helpers behind its conversions
 * and arithmetic. The caller has checked the arguments and given them the types that the function
 * takes, so another engine needs only another table of spellings. */
#pragma once

#include "base/names.h"

/* SQL for the function `name`, such as "SUBSTR", of `arguments`, which are SQL. A long argument
 * appears in it once, so that nested calls grow linearly. An unknown name fails the arena. */
const char *functions_spell(Arena *arena, const char *name, const char *const *arguments,
                            size_t count);

#define SPELL(arena, name, ...)                                                                    \
    functions_spell(arena, name, (const char *const[]){__VA_ARGS__},                               \
                    COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* For SQL that needs one value several times. Write the body with functions_stand_in(sql), and no
 * other column, and pass it to functions_with. */
const char *functions_stand_in(const char *sql);
const char *functions_with(Arena *arena, const char *sql, const char *body);

/* What stands for a field of a Java date pattern, such as "MMM", in the pattern that DATE_FORMAT
 * and PARSE_TIME take. NULL if the engine has no such field. */
const char *functions_date_field(const Arena *arena, const char *field);
/* The same for a character that stands for itself. */
const char *functions_date_character(Arena *arena, char character);
