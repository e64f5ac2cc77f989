#include "base/names.h"

#include "base/text.h"

#include <string.h>

enum { LONGEST_SUGGESTION = 64 };

static int fold(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool name_equal(const char *a, const char *b) {
    if (!a || !b) {
        return a == b;
    }
    while (*a && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

ptrdiff_t names_find(Names names, const char *name) {
    EACH(item, names) {
        if (name_equal(*item, name)) {
            return item - names.items;
        }
    }
    return -1;
}

bool names_have(Names names, const char *name) {
    return names_find(names, name) >= 0;
}

bool names_equal(Names a, Names b) {
    bool equal = a.count == b.count;
    for (size_t i = 0; equal && i < a.count; i++) {
        equal = name_equal(a.items[i], b.items[i]);
    }
    return equal;
}

Names names_of(Arena *arena, const char *name) {
    Names names = {0};
    if (name) {
        LIST_ADD(arena, &names, name);
    }
    return names;
}

static void add_others(Arena *arena, Names *result, Names names, Names unwanted) {
    EACH(name, names) {
        if (!names_have(unwanted, *name)) {
            LIST_ADD(arena, result, *name);
        }
    }
}

Names names_union(Arena *arena, Names a, Names b) {
    Names result = {0};
    add_others(arena, &result, a, (Names){0});
    add_others(arena, &result, b, a);
    return result;
}

Names names_without(Arena *arena, Names names, Names unwanted) {
    Names result = {0};
    add_others(arena, &result, names, unwanted);
    return result;
}

const char *names_join(Arena *arena, Names names, const char *separator) {
    Text text = {.arena = arena};
    EACH(name, names) {
        text_add(&text, name == names.items ? "" : separator);
        text_add(&text, *name);
    }
    return text_string(&text);
}

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many letters must be added, removed, replaced or swapped with a neighbour. */
static size_t edit_distance(const char *a, const char *b) {
    const size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_SUGGESTION || columns > LONGEST_SUGGESTION) {
        return SIZE_MAX;
    }
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1])) {
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}

const char *names_suggest(Arena *arena, Names known, const char *misspelt) {
    const char *nearest = NULL;
    size_t limit = least((strlen(misspelt) + 1) / 3, 3) + 1;
    EACH(name, known) {
        const size_t distance = edit_distance(*name, misspelt);
        if (distance < limit) {
            nearest = *name;
            limit = distance;
        }
    }
    return nearest ? arena_format(arena, " Did you mean %s?", nearest) : "";
}
