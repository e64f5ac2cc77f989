/* Users' text on a terminal: made harmless, and measured in columns. */
#pragma once

#include "base/text.h"

/* The number of bytes in the control character that `bytes` starts with, or 0 if it starts with
 * something else. Marks that reorder text count as control characters. `code` gets its number. */
size_t display_control(const char *bytes, size_t length, unsigned *code);

/* The text with each control character spelled as an escape. */
const char *display_text(Arena *arena, const char *bytes, size_t length);
const char *display_string(Arena *arena, const char *string);

/* The columns that text without control characters takes up. */
size_t display_width(const char *text);

/* Adds `string` and enough spaces, after or before it, to fill `width` columns. */
void display_pad(Text *text, const char *string, size_t width, bool right);
