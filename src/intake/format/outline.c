/* Branches form a tree that grows as the document is read. Routes are matched from their end. */
#include "intake/format/outline.h"

#include "base/text.h"

static Route read_route(Arena *arena, const char *path) {
    Route route = {.anchored = *path == '/'};
    for (const char *at = path; *(at += strspn(at, "/"));) {
        const size_t length = strcspn(at, "/");
        const char *step = arena_copy(arena, at, length);
        if (strcmp(step, "..") == 0) {
            route.up++;
        } else if (strcmp(step, ".") != 0) {
            LIST_ADD(arena, &route.steps, step);
        }
        at += length;
    }
    return route;
}

/* Attributes are not told from elements, so "@id" is "id". */
static bool step_matches(const char *step, const Branch *branch) {
    return name_equal(step, branch->name) || (*step == '@' && name_equal(step + 1, branch->name));
}

/* Where the first `count` steps start, if they end at the branch; else NULL. */
static const Branch *trace(const Route *route, size_t count, const Branch *branch) {
    for (; count > 0; count--, branch = branch->parent) {
        if (!branch->parent || !step_matches(route->steps.items[count - 1], branch)) {
            return NULL;
        }
    }
    return route->anchored && branch->parent ? NULL : branch;
}

static bool ends_at(const Route *route, const Branch *branch) {
    return (route->steps.count || route->anchored) && trace(route, route->steps.count, branch);
}

static bool leads_through(const Route *route, const Branch *branch) {
    for (size_t count = 1; count < route->steps.count; count++) {
        if (trace(route, count, branch)) {
            return true;
        }
    }
    return false;
}

static void match_fields(const Outline *outline, Branch *branch) {
    for (size_t i = 0; i < outline->fields.count; i++) {
        const Route *field = &outline->fields.items[i];
        const Branch *start = trace(field, field->steps.count, branch);
        if (start && (field->up || start->is_row)) {
            LIST_ADD(outline->arena, &branch->fields, i);
            branch->renamed |= field->up == 0;
        }
        branch->entered |= leads_through(field, branch);
    }
}

static void match(const Outline *outline, Branch *branch) {
    branch->column = -1;
    branch->is_row = ends_at(&outline->rows, branch);
    branch->row = branch->is_row ? branch : branch->parent ? branch->parent->row : NULL;
    branch->entered = leads_through(&outline->rows, branch);
    branch->omitted = branch->parent && branch->parent->omitted;
    EACH(route, outline->omitted) {
        branch->omitted |= ends_at(route, branch);
        branch->entered |= leads_through(route, branch);
    }
    branch->omitted &= !branch->is_row;
    match_fields(outline, branch);
}

void outline_start(Outline *outline, Arena *arena, const Nesting *nesting) {
    *outline = (Outline){.arena = arena,
                         .rows = read_route(arena, nesting->rows ? nesting->rows : ""),
                         .top = {.name = "value"}};
    EACH(field, nesting->fields) {
        LIST_ADD(arena, &outline->fields, read_route(arena, field->path));
    }
    EACH(path, nesting->omitted) {
        LIST_ADD(arena, &outline->omitted, read_route(arena, *path));
    }
    match(outline, &outline->top);
}

bool outline_names_rows(const Outline *outline) {
    return outline->rows.anchored || outline->rows.steps.count;
}

Branch *outline_search(Outline *outline, Branch *parent, const char *name, size_t length) {
    Branch **link = &parent->first_child;
    for (; *link; link = &(*link)->sibling) {
        if ((*link)->length == length && memcmp((*link)->name, name, length) == 0) {
            return *link;
        }
    }
    Branch *child = outline->branches++ < MOST_BRANCHES ? ARENA_NEW(outline->arena, Branch) : NULL;
    const char *kept = arena_copy(outline->arena, name, length);
    if (!child || outline->arena->failed) {
        return NULL;
    }
    *child = (Branch){.name = kept, .length = length, .depth = parent->depth + 1, .parent = parent};
    match(outline, child);
    return *link = child;
}

void outline_make_row(const Outline *outline, Branch *branch) {
    branch->is_row = true;
    branch->row = branch;
    branch->fields.count = 0;
    match_fields(outline, branch);
}

const char *outline_path(Arena *arena, const Branch *above, const Branch *branch,
                         const char *separator) {
    if (branch == above || !branch->parent || branch->parent == above) {
        return branch->name;
    }
    return arena_format(arena, "%s%s%s", outline_path(arena, above, branch->parent, separator),
                        separator, branch->name);
}
