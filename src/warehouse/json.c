#include "warehouse/json.h"

#include <stdlib.h>
#include <string.h>

const char *json_finish(Arena *arena, json_t *value) {
    char *dump = value ? json_dumps(value, 0) : NULL;
    const char *text = dump ? arena_string(arena, dump) : "";
    arena->failed = arena->failed || !dump;
    free(dump);
    json_decref(value);
    return text;
}

json_t *json_text(Arena *arena, const char *text) {
    if (!text) {
        return json_null();
    }
    json_t *value = json_string(text);
    char *ascii = value ? NULL : arena_alloc(arena, strlen(text) + 1, 1);
    for (size_t i = 0; ascii && text[i]; i++) {
        ascii[i] = (char)((unsigned char)text[i] < 0x80 ? text[i] : '?');
    }
    return ascii ? json_string(ascii) : value;
}

void json_add(Arena *arena, json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        arena->failed = true;
    }
}

void json_put(Arena *arena, json_t *object, const char *member, json_t *value) {
    if (json_object_set_new(object, member, value) != 0) {
        arena->failed = true;
    }
}

void json_put_text(Arena *arena, json_t *object, const char *member, const char *text) {
    json_put(arena, object, member, json_text(arena, text));
}

json_t *json_names(Arena *arena, Names names) {
    json_t *array = json_array();
    EACH(name, names) {
        json_add(arena, array, json_text(arena, *name));
    }
    return array;
}

static const char *copy_text(Arena *arena, const json_t *value) {
    return json_is_string(value) ? arena_string(arena, json_string_value(value)) : NULL;
}

const char *json_get_text(Arena *arena, const json_t *object, const char *member) {
    return copy_text(arena, json_object_get(object, member));
}

int64_t json_get_number(const json_t *object, const char *member) {
    return json_integer_value(json_object_get(object, member));
}

bool json_get_bool(const json_t *object, const char *member) {
    return json_is_true(json_object_get(object, member));
}

Names json_get_names(Arena *arena, const json_t *object, const char *member) {
    const json_t *array = json_object_get(object, member);
    Names names = {0};
    for (size_t i = 0; i < json_array_size(array); i++) {
        LIST_ADD(arena, &names, copy_text(arena, json_array_get(array, i)));
    }
    return names;
}
