/* Who is signed in. Sessions live in memory, so stopping the server ends them all. Times are
 * seconds on one steady clock. */
#pragma once

#include "web/accounts.h"
#include "web/credentials.h"

enum {
    SESSION_IDLE_SECONDS = 30 * 60,
    SESSION_SECONDS = 8 * 60 * 60,
    SESSIONS_PER_USER = 20,
};

typedef struct Session Session;

/* Starts as {.mutex = PTHREAD_MUTEX_INITIALIZER}. */
typedef struct Sessions {
    pthread_mutex_t mutex;
    Session *newest;
} Sessions;

void sessions_free(Sessions *sessions);

/* Gives the new session's cookie. Past the limit, the user's oldest session ends. False if memory
 * is short. */
bool sessions_begin(Sessions *sessions, const Account *account, double now,
                    char cookie[SECRET_SIZE]);
void sessions_end(Sessions *sessions, const char *cookie, double now);

/* The session's account as it is now, copied into `arena`. NULL if the session has ended, as it
 * also does when the user's password is changed or revoked. */
const Account *sessions_resume(Sessions *sessions, Accounts *accounts, Arena *arena,
                               const char *cookie, double now);
