/* What users sign in with. The warehouse keeps only hashes: Argon2id for a password, and BLAKE2b
 * for an API token, which is random and so needs no stretching. */
#pragma once

#include "base/arena.h"

enum { SECRET_BYTES = 32, SECRET_SIZE = 2 * SECRET_BYTES + 1, LONGEST_PASSWORD = 1024 };

/* Call it before anything else here. */
EBB_CHECKED EbbStatus credentials_start(EbbError *error);

/* A random value, in hexadecimal. */
void credential_random(char secret[SECRET_SIZE]);
/* A hash of `text` in hexadecimal, keyed unless `key` is NULL. `key` is a secret. */
void credential_hash(const char *text, const char *key, char hash[SECRET_SIZE]);
/* In a time that does not tell where they differ. NULL equals nothing. */
bool credential_equal(const char *a, const char *b);

/* Takes as long when `hash` is NULL, so that the time does not tell who has an account. */
bool password_matches(const char *hash, const char *password);
