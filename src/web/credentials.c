/* `ebb user password` and `ebb user token`, and the hashing that signing in shares with them. */
#include "web/credentials.h"

#include "report/output.h"
#include "warehouse/users.h"
#include "web/credentials.sql.h"

#include <sodium.h>
#include <string.h>

enum { SHORTEST_PASSWORD = 12 };

EbbStatus credentials_start(EbbError *error) {
    return sodium_init() < 0 ? FAIL(error, "cannot start libsodium") : EBB_OK;
}

void credential_random(char secret[SECRET_SIZE]) {
    unsigned char bytes[SECRET_BYTES];
    randombytes_buf(bytes, sizeof bytes);
    sodium_bin2hex(secret, SECRET_SIZE, bytes, sizeof bytes);
}

void credential_hash(const char *text, const char *key, char hash[SECRET_SIZE]) {
    unsigned char bytes[SECRET_BYTES];
    crypto_generichash(bytes, sizeof bytes, (const unsigned char *)text, strlen(text),
                       (const unsigned char *)key, key ? strlen(key) : 0);
    sodium_bin2hex(hash, SECRET_SIZE, bytes, sizeof bytes);
}

bool credential_equal(const char *a, const char *b) {
    return a && b && strlen(a) == strlen(b) && sodium_memcmp(a, b, strlen(a)) == 0;
}

static bool hash_password(const char *password, char hash[crypto_pwhash_STRBYTES]) {
    return crypto_pwhash_str_alg(
               hash, password, strlen(password), crypto_pwhash_OPSLIMIT_INTERACTIVE,
               crypto_pwhash_MEMLIMIT_INTERACTIVE, crypto_pwhash_ALG_ARGON2ID13) == 0;
}

bool password_matches(const char *hash, const char *password) {
    if (!hash) {
        char unused[crypto_pwhash_STRBYTES];
        hash_password(password, unused);
        return false;
    }
    return crypto_pwhash_str_verify(hash, password, strlen(password)) == 0;
}

typedef struct Credential {
    const char *user, *kind;
    const char *hash;  /* NULL revokes it */
    const char *shown; /* a line for `out`, which must get there before the commit */
    FILE *out;
} Credential;

static EbbStatus replace(const Warehouse *warehouse, const EbbOptions *options,
                         const Credential *credential) {
    Sql sql = warehouse->sql;
    const User *user = NULL;
    TRY(user_find(warehouse, credential->user, &user));
    if (!user) {
        return user_unknown(credential->user, sql.error);
    }
    sql_bind_text(&sql, "name", user->name);
    sql_bind_text(&sql, "kind", credential->kind);
    sql_bind_text(&sql, "hash", credential->hash);
    TRY(sql_run(&sql, SQL_FORGET));
    TRY(credential->hash ? sql_run(&sql, SQL_KEEP) : EBB_OK);
    if (credential->shown) {
        TRY(output_text(output_for(options, credential->out), credential->shown, sql.error));
    }
    return engine_commit(sql.engine, sql.error);
}

static EbbStatus store(const EbbOptions *options, const Credential *credential, EbbError *error) {
    TRY(engine_require_file(options, "ebb user", error));
    Arena arena = {0};
    Warehouse warehouse;
    EbbStatus status = warehouse_open(&warehouse, options, ENGINE_WRITE, &arena, error);
    if (status == EBB_OK) {
        status = replace(&warehouse, options, credential);
    }
    warehouse_close(&warehouse);
    arena_free(&arena);
    return status;
}

static size_t count_characters(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += (*text & 0xC0) != 0x80;
    }
    return count;
}

EbbStatus ebb_user_password(const EbbOptions *options, const char *name, const char *password,
                            EbbError *error) {
    char hash[crypto_pwhash_STRBYTES];
    TRY(credentials_start(error));
    if (password &&
        (count_characters(password) < SHORTEST_PASSWORD || strlen(password) > LONGEST_PASSWORD)) {
        return FAIL(error, "a password needs at least %d characters, and at most %d bytes",
                    SHORTEST_PASSWORD, LONGEST_PASSWORD);
    }
    if (password && !hash_password(password, hash)) {
        return FAIL_MEMORY(error);
    }
    const Credential credential = {
        .user = name, .kind = "password", .hash = password ? hash : NULL};
    return store(options, &credential, error);
}

EbbStatus ebb_user_token(const EbbOptions *options, const char *name, FILE *out, EbbError *error) {
    Credential credential = {.user = name, .kind = "token", .out = out};
    char secret[SECRET_SIZE], token[SECRET_SIZE + 4], line[sizeof token + 1], hash[SECRET_SIZE];
    TRY(credentials_start(error));
    if (out) {
        credential_random(secret);
        snprintf(token, sizeof token, "ebb_%s", secret);
        snprintf(line, sizeof line, "%s\n", token);
        credential_hash(token, NULL, hash);
        credential.hash = hash;
        credential.shown = line;
    }
    return store(options, &credential, error);
}
