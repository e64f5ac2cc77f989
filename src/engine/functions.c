/* A name finds its template in the arena's dialect, and the arguments are put in. */
#include "engine/functions.h"

#include "base/text.h"
#include "engine/spelling.h"

#include <string.h>

/* Repeating an argument up to this long is cheaper than binding it to a name. */
enum { SHORT_ARGUMENT = 400 };

static const char *find(Spellings spellings, const char *name) {
    EACH(spelling, spellings) {
        if (strcmp(spelling->name, name) == 0) {
            return spelling->sql;
        }
    }
    return NULL;
}

static bool is_long(const char *sql) {
    return strnlen(sql, SHORT_ARGUMENT + 1) > SHORT_ARGUMENT;
}

static size_t count_uses(const char *template, size_t argument) {
    size_t uses = 0;
    for (const char *at = strchr(template, '$'); at; at = strchr(at + 1, '$')) {
        uses += (size_t)(at[1] - '1') == argument;
    }
    return uses;
}

/* $1 is taken from `values`, and #1 from `arguments`. */
static const char *fill(Arena *arena, const char *template, const char *const *values,
                        const char *const *arguments, size_t count) {
    Text sql = {.arena = arena};
    for (const char *at = template; *at; at++) {
        const size_t argument = (size_t)(at[1] - '1');
        if (*at == '$' && at[1] == '*') {
            for (size_t i = 0; i < count; i++) {
                text_addf(&sql, "%s%s", i ? ", " : "", arguments[i]);
            }
            at++;
        } else if ((*at == '$' || *at == '#') && argument < count) {
            text_add(&sql, (*at == '$' ? values : arguments)[argument]);
            at++;
        } else {
            text_add_bytes(&sql, at, 1);
        }
    }
    return text_string(&sql);
}

/* The values are read from the fields of a lambda's parameter. */
static const char *fill_once(Arena *arena, const char *template, const char *const *arguments,
                             size_t count) {
    Names packed = {0}, values = {0};
    for (size_t i = 0; i < count; i++) {
        const char *field = arena_format(arena, "%zu", packed.count + 1);
        LIST_ADD(arena, &values, SPELL(arena, "UNPACKED", field));
        if (count_uses(template, i)) {
            LIST_ADD(arena, &packed, SPELL(arena, "PACKED", field, arguments[i]));
        }
    }
    return SPELL(arena, "WITH", SPELL(arena, "PACK", names_join(arena, packed, ", ")),
                 "_ebb_arguments", fill(arena, template, values.items, arguments, values.count));
}

const char *functions_spell(Arena *arena, const char *name, const char *const *arguments,
                            size_t count) {
    const char *template = find(dialect_of(arena)->functions, name);
    template = template ? template : find(DUCKDB_DIALECT.functions, name);
    if (!template) {
        arena->failed = true;
        return "";
    }
    for (size_t i = 0; i < count; i++) {
        if (count_uses(template, i) > 1 && is_long(arguments[i])) {
            return fill_once(arena, template, arguments, count);
        }
    }
    return fill(arena, template, arguments, arguments, count);
}

const char *functions_stand_in(const char *sql) {
    return is_long(sql) ? "_ebb_value" : sql;
}

const char *functions_with(Arena *arena, const char *sql, const char *body) {
    if (!is_long(sql)) {
        return body;
    }
    return SPELL(arena, "WITH", sql, "_ebb_value", body);
}

const char *functions_date_field(const Arena *arena, const char *field) {
    return find(dialect_of(arena)->date_fields, field);
}

const char *functions_date_character(Arena *arena, char character) {
    return character == '%' ? "%%" : arena_copy(arena, &character, 1);
}
