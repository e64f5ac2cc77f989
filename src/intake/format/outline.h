/* The distinct paths of a nested document, and what the source's ROWS, FIELDS and OMIT make of
 * each. A path is matched once, when it is first met; after that, following it is one comparison.
 */
#pragma once

#include "script/plan.h"

#include <string.h>

typedef struct Branch Branch;

struct Branch {
    const char *name;
    size_t length;
    int depth; /* the document itself is 0 */
    Branch *parent, *first_child, *sibling;
    Branch *expected; /* the child that is likely to come next */

    bool is_row;
    bool entered;        /* some path leads through it, so it is no value itself */
    bool omitted;        /* it gives no column, nor does anything in it */
    bool renamed;        /* a field takes the place of its column */
    const Branch *row;   /* the nearest row that it is or lies in, or NULL */
    LIST(size_t) fields; /* those that it may be the value of */
    ptrdiff_t column;    /* or -1 until it has one */
    bool has_elements;
};

/* "a/b" is any b in an a; "/a/b" only the one from the top; "../b" is in the row's parent. */
typedef struct Route {
    Names steps;
    bool anchored;
    int up;
} Route;

typedef struct Outline {
    Arena *arena;
    Route rows; /* neither anchored nor with steps, if the source does not say */
    LIST(Route) fields, omitted;
    Branch top;
    size_t branches;
} Outline;

enum { MOST_BRANCHES = 10000 };

void outline_start(Outline *outline, Arena *arena, const Nesting *nesting);
bool outline_names_rows(const Outline *outline);

/* Finds or adds a child. NULL past MOST_BRANCHES, or if memory is short. */
Branch *outline_search(Outline *outline, Branch *parent, const char *name, size_t length);

static inline Branch *outline_child(Outline *outline, Branch *parent, const char *name,
                                    size_t length) {
    Branch *child = parent->expected;
    if (!child || child->length != length || memcmp(child->name, name, length) != 0) {
        child = outline_search(outline, parent, name, length);
    }
    parent->expected = child && child->sibling ? child->sibling : parent->first_child;
    return child;
}

/* For a source that does not say where its rows are. The branch has no children yet. */
void outline_make_row(const Outline *outline, Branch *branch);

/* The names below `above`, down to the branch's own. */
const char *outline_path(Arena *arena, const Branch *above, const Branch *branch,
                         const char *separator);
