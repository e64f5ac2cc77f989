#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are caught. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 64 * 1024 };
#endif

struct ArenaBlock {
    ArenaBlock *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void arena_free(Arena *arena) {
    ArenaBlock *block = arena->blocks;
    *arena = (Arena){0};
    while (block) {
        ArenaBlock *next = block->next;
        free(block);
        block = next;
    }
}

void *arena_alloc(Arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    bytes = (bytes + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    ArenaBlock *block = arena->blocks;
    if (!block || block->size - block->used < bytes) {
        const size_t room = bytes > BLOCK_SIZE ? bytes : BLOCK_SIZE;
        block = calloc(1, sizeof *block + room);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        block->size = room;
        arena->blocks = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void *arena_grow(Arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity) {
        return items;
    }
    const size_t larger = count < 4 ? 8 : count * 2;
    void *copy = arena_alloc(arena, larger, size);
    if (!copy) {
        return NULL;
    }
    if (count) {
        memcpy(copy, items, count * size);
    }
    *capacity = larger;
    return copy;
}

const char *arena_copy(Arena *arena, const char *bytes, size_t length) {
    char *copy = length ? arena_alloc(arena, length + 1, 1) : NULL;
    return copy ? memcpy(copy, bytes, length) : "";
}

const char *arena_string(Arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string));
}

const char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char *formatted;
    const int length = vasprintf(&formatted, format, arguments);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *copy = arena_copy(arena, formatted, (size_t)length);
    free(formatted);
    return copy;
}

const char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *string = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return string;
}

EbbStatus arena_check(const Arena *arena, EbbError *error) {
    return arena->failed ? FAIL_MEMORY(error) : EBB_OK;
}
