/* HTML from templates and JSON. Every value is escaped, and there is no way to ask otherwise.
 *
 *   {{name}}               a member of the innermost object that has it; a.b looks inside, and
 *                          `.` is the current item. Whole numbers get thousands separators
 *   {{name|url}}           the same for an address: percent-encoded, numbers plain
 *   {{name|lines}}         text whose line breaks are kept
 *   {{#name}}...{{/name}}  once for each item of an array; else once, unless the value is missing,
 *                          null, false, 0 or empty
 *   {{#name.0}}            once, if the array has an item
 *   {{^name}}...{{/name}}  once, if the other form would give nothing
 *   {{>file}}              another asset; {{>*name}} takes its name from a member
 */
#pragma once

#include "base/arena.h"

#include <jansson.h>

/* The text of the asset with this file name, or NULL. */
const char *template_asset(const char *name);

/* A mistake in a template fails the arena. */
const char *template_render(Arena *arena, const char *name, const json_t *values);

/* Text as part of an address. */
const char *template_url(Arena *arena, const char *text);
