/* Reads one line of JSON Lines: an object, whose members are a row's fields. */
#pragma once

#include "intake/scan/split.h"

#include "base/arena.h"

/* Starts with `start`, `at` and `end` set. The line is changed as it is read. */
typedef struct JsonLine {
    char *start, *at, *end;
    Arena *arena;      /* for numbers that are written out */
    const char *fault; /* why it is not one JSON object, or NULL */
    bool opened;
} JsonLine;

/* Gives the next member, or false at the line's end or at a fault. Strings are unescaped, null is
 * empty, and an array or object is its JSON text, without spaces. */
bool json_line_next(JsonLine *line, Field *name, Field *value);

/* The steps of that, for reading documents. Eight line breaks must follow `end`. A name is taken
 * with its colon. `depth` counts the arrays and objects that the value is in. */
bool json_take_name(JsonLine *line, Field *name);
bool json_take_value(JsonLine *line, int depth, Field *value);

static inline bool json_is_space(char byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r');
}

/* Writes a code point as UTF-8, and gives the end. */
char *json_put_character(char *out, unsigned code);
