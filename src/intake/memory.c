/* A pool maps slabs of doubling size and hands them out from the front. Huge pages spare it most
 * page faults, and spare random lookups most misses of the address cache. */
#include "intake/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, FIRST_SLAB = 1 << 18, HUGE_PAGE = 1 << 21, LARGEST_SLAB = 1 << 26 };

struct Slab {
    Slab *next;
    size_t size, used;
};

bool buffer_reserve(Buffer *buffer, size_t size) {
    if (size <= buffer->size && buffer->bytes) {
        return true;
    }
    size += size / 2 + CACHE_LINE;
    void *larger = realloc(buffer->bytes, size);
    if (larger) {
        *buffer = (Buffer){larger, size};
    }
    return larger != NULL;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

static Slab *add_slab(Pool *pool, size_t needed) {
    size_t size = pool->slabs ? pool->slabs->size * 2 : FIRST_SLAB;
    size = size > LARGEST_SLAB ? LARGEST_SLAB : size;
    size = size < needed + CACHE_LINE ? needed + CACHE_LINE : size;
    Slab *slab = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (slab == MAP_FAILED) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE
    if (size > HUGE_PAGE) {
        madvise(slab, size, MADV_HUGEPAGE);
    }
#endif
    *slab = (Slab){.next = pool->slabs, .size = size, .used = CACHE_LINE};
    pool->slabs = slab;
    return slab;
}

void *pool_alloc(Pool *pool, size_t size) {
    size = (size + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
    void *bytes = NULL;
    pthread_mutex_lock(&pool->lock);
    Slab *slab = pool->slabs;
    if (!slab || slab->size - slab->used < size) {
        slab = add_slab(pool, size);
    }
    if (slab) {
        bytes = (char *)slab + slab->used;
        slab->used += size;
    }
    pthread_mutex_unlock(&pool->lock);
    return bytes;
}

void pool_free(Pool *pool) {
    while (pool->slabs) {
        Slab *slab = pool->slabs;
        pool->slabs = slab->next;
        munmap(slab, slab->size);
    }
}
