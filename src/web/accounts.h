/* The server's copy of the users and their credentials. It lets people sign in, upload and watch
 * their jobs while a run holds the warehouse, and is read again whenever the file has changed.
 * Each source's latest erasure is read with them, since jobs must not outlive one. */
#pragma once

#include "warehouse/users.h"

#include <pthread.h>
#include <sys/stat.h>

typedef struct Account {
    User user;
    const char *password, *token; /* hashes, or NULL */
} Account;

/* Starts as {.mutex = PTHREAD_MUTEX_INITIALIZER, .db = ...}. */
typedef struct Accounts {
    pthread_mutex_t mutex;
    const char *db;
    struct stat file; /* as it was when the list was read */
    Arena arena;
    LIST(Account) list;
    Rows erasures; /* source, run */
} Accounts;

void accounts_free(Accounts *accounts);

bool accounts_are_current(Accounts *accounts);
/* Reads them from the open warehouse, unless they are current. */
EBB_CHECKED EbbStatus accounts_follow(Accounts *accounts, const Warehouse *warehouse);

/* The run of the latest erasure in `source`, or with NULL in any table; 0 if there is none. */
int64_t accounts_latest_erasure(Accounts *accounts, const char *source);

/* These give a copy in `arena`, or NULL. */
const Account *accounts_find(Accounts *accounts, Arena *arena, const char *name);
const Account *accounts_find_token(Accounts *accounts, Arena *arena, const char *token);
