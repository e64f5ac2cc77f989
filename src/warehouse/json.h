/* Between Jansson's values and strings in an arena. A failure is remembered by the arena. */
#pragma once

#include "base/names.h"

#include <jansson.h>

/* One line of JSON. Releases `value`, which may be NULL after a failed allocation. */
const char *json_finish(Arena *arena, json_t *value);

/* A string, or null for NULL. Bytes that are not UTF-8, as in some file names, become `?`. */
json_t *json_text(Arena *arena, const char *text);
json_t *json_names(Arena *arena, Names names);
/* Appends `item`, taking it over. */
void json_add(Arena *arena, json_t *array, json_t *item);
/* Sets a member, taking `value` over. */
void json_put(Arena *arena, json_t *object, const char *member, json_t *value);
void json_put_text(Arena *arena, json_t *object, const char *member, const char *text);

/* NULL unless the member is a string. */
const char *json_get_text(Arena *arena, const json_t *object, const char *member);
int64_t json_get_number(const json_t *object, const char *member);
bool json_get_bool(const json_t *object, const char *member);
Names json_get_names(Arena *arena, const json_t *object, const char *member);
