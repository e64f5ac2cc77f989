/* Memory that an arena does not suit: buffers that are used again, and very large arrays. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. */
typedef struct Buffer {
    void *bytes;
    size_t size;
} Buffer;

/* Makes room for `size` bytes and keeps the contents, which may move. */
bool buffer_reserve(Buffer *buffer, size_t size);
void buffer_free(Buffer *buffer);

typedef struct Slab Slab;

/* Like an arena, but for several threads, and on huge pages once it is large. Starts as POOL_INIT.
 */
typedef struct Pool {
    pthread_mutex_t lock;
    Slab *slabs;
} Pool;

#define POOL_INIT ((Pool){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Zeroed, and aligned to a cache line; NULL on failure. */
void *pool_alloc(Pool *pool, size_t size);
void pool_free(Pool *pool);
