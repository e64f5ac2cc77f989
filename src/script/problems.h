/* Mistakes in a script, collected so that all of them can be shown, each with its line and a caret.
 */
#pragma once

#include "script/plan.h"

typedef struct Problem {
    Place place;
    const char *message;
    bool warning;
    bool objection; /* a warning that `ebb check` counts as an error */
} Problem;

enum { PROBLEMS_KEPT = 500 };
/* What problems_check keeps free in a message, to say how many errors it left out. */
enum { PROBLEMS_NOTE_ROOM = 100 };

/* Starts as {.arena = arena}. The list is in the script's order within each file. It leaves out
 * repeats, and errors or warnings beyond PROBLEMS_KEPT of each, but `errors` counts them all. */
typedef struct Problems {
    Arena *arena;
    LIST(Problem) list;
    size_t errors;
} Problems;

void problems_add(Problems *problems, Place place, const char *format, ...) PRINTF(3, 4);
void problems_warn(Problems *problems, Place place, const char *format, ...) PRINTF(3, 4);
void problems_object(Problems *problems, Place place, const char *format, ...) PRINTF(3, 4);
/* Turns the objections into errors. */
void problems_uphold(Problems *problems);

/* "file:line:column: message", then the line and a caret. */
const char *problem_render(Arena *arena, const Problem *problem);

/* Fails if there is an error, with as many of them in the message as fit. */
EBB_CHECKED EbbStatus problems_check(const Problems *problems, EbbError *error);

/* The column that `name` means. If there is none, adds an error that suggests one. */
const Column *problems_find_column(Problems *problems, Name name, const char *table,
                                   Columns columns);
