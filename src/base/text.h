/* Building strings in an arena. A failed allocation is remembered by the arena. */
#pragma once

#include "base/arena.h"

/* Starts as {.arena = arena}. */
typedef struct Text {
    Arena *arena;
    char *bytes;
    size_t length, capacity;
} Text;

void text_add(Text *text, const char *string);
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_addf(Text *text, const char *format, ...) PRINTF(2, 3);
/* Adds `string` between two `quote`s, doubling each one inside it. */
void text_add_quoted(Text *text, const char *string, char quote);
/* Never NULL. Valid until the next addition. */
const char *text_string(const Text *text);

/* "1,234,567" */
const char *text_number(Arena *arena, int64_t number);
/* "1 row", "1,200 rows" */
const char *text_count(Arena *arena, int64_t count, const char *noun);
/* A user's value made fit for a message: shortened, with control characters escaped. */
const char *text_excerpt(Arena *arena, const char *bytes, size_t length);
