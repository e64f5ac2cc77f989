/* The file is only ever looked at with stat: opening and closing it would drop the process's lock.
 */
#include "web/accounts.h"

#include "web/accounts.sql.h"
#include "web/credentials.h"

#include <string.h>

void accounts_free(Accounts *accounts) {
    arena_free(&accounts->arena);
}

bool accounts_are_current(Accounts *accounts) {
    struct stat now;
    pthread_mutex_lock(&accounts->mutex);
    const struct stat *then = &accounts->file;
    const bool same = stat(accounts->db, &now) == 0 && now.st_ino == then->st_ino &&
                      now.st_size == then->st_size && now.st_ctim.tv_sec == then->st_ctim.tv_sec &&
                      now.st_ctim.tv_nsec == then->st_ctim.tv_nsec;
    pthread_mutex_unlock(&accounts->mutex);
    return same;
}

EbbStatus accounts_follow(Accounts *accounts, const Warehouse *warehouse) {
    if (accounts_are_current(accounts)) {
        return EBB_OK;
    }
    Accounts fresh = {0};
    Sql sql = warehouse->sql;
    sql.arena = &fresh.arena;
    Rows rows = {0};
    stat(accounts->db, &fresh.file); /* if this fails, they are read again next time */
    EbbStatus status = sql_rows(&sql, SQL_ACCOUNTS, &rows);
    for (size_t i = 0; status == EBB_OK && i < rows.count; i++) {
        LIST_ADD(sql.arena, &fresh.list,
                 (Account){user_of_row(sql.arena, rows, i), rows_text(rows, i, 4),
                           rows_text(rows, i, 5)});
    }
    status = status == EBB_OK ? sql_rows(&sql, SQL_ERASURES, &fresh.erasures) : status;
    status = status == EBB_OK ? arena_check(sql.arena, sql.error) : status;
    if (status == EBB_OK) {
        pthread_mutex_lock(&accounts->mutex);
        const Arena old = accounts->arena;
        accounts->file = fresh.file;
        accounts->arena = fresh.arena;
        accounts->list = fresh.list;
        accounts->erasures = fresh.erasures;
        fresh.arena = old;
        pthread_mutex_unlock(&accounts->mutex);
    }
    accounts_free(&fresh);
    return status;
}

int64_t accounts_latest_erasure(Accounts *accounts, const char *source) {
    int64_t latest = 0;
    pthread_mutex_lock(&accounts->mutex);
    for (size_t i = 0; i < accounts->erasures.count; i++) {
        const char *erased_in = rows_text(accounts->erasures, i, 0);
        const int64_t run = rows_number(accounts->erasures, i, 1);
        if (run > latest && (!source || (erased_in && strcmp(erased_in, source) == 0))) {
            latest = run;
        }
    }
    pthread_mutex_unlock(&accounts->mutex);
    return latest;
}

static const Account *copy_account(Arena *arena, const Account *account) {
    Account *copy = ARENA_NEW(arena, Account);
    if (!copy) {
        return NULL;
    }
    copy->user.name = arena_string(arena, account->user.name);
    copy->user.agency = arena_string(arena, account->user.agency);
    copy->user.source = arena_string(arena, account->user.source);
    EACH(right, account->user.rights) {
        LIST_ADD(arena, &copy->user.rights, arena_string(arena, *right));
    }
    copy->password = account->password ? arena_string(arena, account->password) : NULL;
    return arena->failed ? NULL : copy;
}

static const Account *find(Accounts *accounts, Arena *arena, const char *name,
                           const char *token_hash) {
    const Account *found = NULL;
    pthread_mutex_lock(&accounts->mutex);
    EACH(account, accounts->list) {
        if (name_equal(account->user.name, name) || credential_equal(account->token, token_hash)) {
            found = copy_account(arena, account);
        }
    }
    pthread_mutex_unlock(&accounts->mutex);
    return found;
}

const Account *accounts_find(Accounts *accounts, Arena *arena, const char *name) {
    return find(accounts, arena, name, NULL);
}

const Account *accounts_find_token(Accounts *accounts, Arena *arena, const char *token) {
    char hash[SECRET_SIZE];
    credential_hash(token, NULL, hash);
    return find(accounts, arena, NULL, hash);
}
