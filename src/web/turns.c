#include "web/turns.h"

#include "base/clock.h"

#include <math.h>
#include <time.h>

static const double LONGEST_WAIT_SECONDS = 30;

void wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline) {
    const struct timespec when = {.tv_sec = (time_t)deadline,
                                  .tv_nsec = (long)((deadline - floor(deadline)) * 1e9)};
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &when);
}

/* Where the queue points at `turn`; for NULL, its end. */
static Turn **link_to(Turns *turns, const Turn *turn) {
    Turn **link = &turns->first;
    while (*link != turn) {
        link = &(*link)->next;
    }
    return link;
}

bool turns_take(Turns *turns, Turn *turn, double patience) {
    const double asked = clock_seconds();
    pthread_mutex_lock(&turns->mutex);
    turn->next = NULL;
    *link_to(turns, NULL) = turn;
    while (turns->first != turn) {
        const double deadline = asked + (turns->first->lengthy ? patience : LONGEST_WAIT_SECONDS);
        if (turn->lengthy) {
            pthread_cond_wait(&turns->moved, &turns->mutex);
        } else if (clock_seconds() < deadline) {
            wait_until(&turns->moved, &turns->mutex, deadline);
        } else {
            *link_to(turns, turn) = turn->next;
            break;
        }
    }
    const bool taken = turns->first == turn;
    pthread_mutex_unlock(&turns->mutex);
    return taken;
}

void turns_leave(Turns *turns, const Turn *turn) {
    pthread_mutex_lock(&turns->mutex);
    turns->first = turn->next;
    pthread_cond_broadcast(&turns->moved);
    pthread_mutex_unlock(&turns->mutex);
}
