/* Turns at the warehouse. Its lock belongs to the process, so the server's threads use it one at a
 * time, in the order in which they asked. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef struct Turn {
    bool lengthy; /* it is a run, and may take any time */
    struct Turn *next;
} Turn;

typedef struct Turns {
    pthread_mutex_t mutex;
    pthread_cond_t moved;
    Turn *first; /* whose turn it is */
} Turns;

#define TURNS_INITIALIZER                                                                          \
    { .mutex = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER }

/* Waits for `turn`, which the caller keeps until turns_leave. A lengthy one always comes. Another
 * gives up, and this returns false, if a lengthy one is under way after `patience` seconds, or at
 * last in any case. */
bool turns_take(Turns *turns, Turn *turn, double patience);
void turns_leave(Turns *turns, const Turn *turn);

/* Waits for `condition`, but no later than `deadline` by clock_seconds. */
void wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);
