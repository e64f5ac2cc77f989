/* Memory grouped by lifetime: an operation allocates from one arena and frees it whole.
 *
 * An arena remembers a failed allocation. Functions that build strings then return "", and the
 * failure is checked once, before anything acts on them (see sql.h). One thread at a time. */
#pragma once

#include "base/error.h"

#include <stdarg.h>

typedef struct ArenaBlock ArenaBlock;
typedef struct Dialect Dialect;

/* Starts as {0}. */
typedef struct Arena {
    ArenaBlock *blocks;
    const Dialect *dialect; /* of the SQL that is built here: see engine/dialect.h */
    bool failed;
} Arena;

void arena_free(Arena *arena);

/* Zeroed and aligned for any type; NULL on failure. */
void *arena_alloc(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

const char *arena_copy(Arena *arena, const char *bytes, size_t length);
const char *arena_string(Arena *arena, const char *string);
const char *arena_format(Arena *arena, const char *format, ...) PRINTF(2, 3);
const char *arena_vformat(Arena *arena, const char *format, va_list arguments) PRINTF(2, 0);

EBB_CHECKED EbbStatus arena_check(const Arena *arena, EbbError *error);

/* A list that grows in an arena. Starts as {0}. Items move as it grows, and a copy of a list shares
 * its items, so add only to the original. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

/* Appends a value, or leaves the list as it is and marks the arena as failed. */
#define LIST_ADD(arena, list, ...)                                                                 \
    do {                                                                                           \
        void *room_ = arena_grow(arena, (void *)(list)->items, (list)->count, &(list)->capacity,   \
                                 sizeof *(list)->items);                                           \
        if (room_) {                                                                               \
            (list)->items = room_;                                                                 \
            (list)->items[(list)->count] = (__VA_ARGS__);                                          \
            (list)->count++;                                                                       \
        }                                                                                          \
    } while (0)

/* Loops with `item` pointing at each item. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH(item, list)                                                                           \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For LIST_ADD: `items`, or a larger copy, with room for one more. */
void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size);
