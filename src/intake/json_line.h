/* Reads one line of JSON Lines: an object, whose members are a row's fields. */
#pragma once

#include "intake/split.h"

#include "base/arena.h"

/* Starts with `start`, `at` and `end` set. The line is changed as it is read. */
typedef struct JsonLine {
    char *start, *at, *end;
    Arena *arena;      /* for numbers that are written out */
    const char *fault; /* why it is not one JSON object, or NULL */
    bool opened;
} JsonLine;

/* Gives the next member, or false at the line's end or at a fault. Strings are unescaped, null is
 * empty, and an array or object is its JSON text. */
bool json_line_next(JsonLine *line, Field *name, Field *value);
