#include "web/sessions.h"

#include <stdlib.h>
#include <string.h>

struct Session {
    Session *older;
    double began, seen;
    char cookie[SECRET_SIZE];
    char password[SECRET_SIZE]; /* a hash of the stored hash that it began with */
    char name[];
};

/* Ends the session with `cookie`, those whose time is up, and those of the user `name` that leave
 * no room for one more. */
static void prune(Sessions *sessions, const char *cookie, const char *name, double now) {
    int own = 0;
    for (Session **link = &sessions->newest; *link;) {
        Session *session = *link;
        const bool over =
            now - session->seen >= SESSION_IDLE_SECONDS || now - session->began >= SESSION_SECONDS;
        if (over || credential_equal(session->cookie, cookie) ||
            (name_equal(session->name, name) && ++own >= SESSIONS_PER_USER)) {
            *link = session->older;
            free(session);
        } else {
            link = &session->older;
        }
    }
}

void sessions_free(Sessions *sessions) {
    for (Session *session; (session = sessions->newest);) {
        sessions->newest = session->older;
        free(session);
    }
}

bool sessions_begin(Sessions *sessions, const Account *account, double now,
                    char cookie[SECRET_SIZE]) {
    const size_t size = strlen(account->user.name) + 1;
    Session *session = malloc(sizeof *session + size);
    if (!session) {
        return false;
    }
    session->began = session->seen = now;
    credential_random(cookie);
    memcpy(session->cookie, cookie, SECRET_SIZE);
    memcpy(session->name, account->user.name, size);
    credential_hash(account->password, NULL, session->password);
    pthread_mutex_lock(&sessions->mutex);
    prune(sessions, NULL, session->name, now);
    session->older = sessions->newest;
    sessions->newest = session;
    pthread_mutex_unlock(&sessions->mutex);
    return true;
}

void sessions_end(Sessions *sessions, const char *cookie, double now) {
    pthread_mutex_lock(&sessions->mutex);
    prune(sessions, cookie, NULL, now);
    pthread_mutex_unlock(&sessions->mutex);
}

const Account *sessions_resume(Sessions *sessions, Accounts *accounts, Arena *arena,
                               const char *cookie, double now) {
    pthread_mutex_lock(&sessions->mutex);
    prune(sessions, NULL, NULL, now);
    Session *session = sessions->newest;
    while (session && !credential_equal(session->cookie, cookie)) {
        session = session->older;
    }
    const Account *account = session ? accounts_find(accounts, arena, session->name) : NULL;
    char password[SECRET_SIZE] = "";
    if (account && account->password) {
        credential_hash(account->password, NULL, password);
    }
    if (account && credential_equal(password, session->password)) {
        session->seen = now;
    } else {
        account = NULL;
    }
    pthread_mutex_unlock(&sessions->mutex);
    return account;
}
