/* Where a warehouse in Trino is, and how to get in: trino://[user@]host[:port]/catalog/schema, and
 * the environment's EBB_TRINO_PASSWORD, EBB_TRINO_TOKEN and EBB_TRINO_CA. */
#pragma once

#include "base/arena.h"
#include "engine/trino/curl.h"

typedef struct TrinoAddress {
    const char *origin; /* http://host:port or https://host:port */
    const char *user;   /* NULL if the token is to name one */
    const char *catalog, *schema;
    const char *password, *token, *authority; /* or NULL */
} TrinoAddress;

bool trino_is_address(const char *db);

EBB_CHECKED EbbStatus trino_address_read(const Libcurl *lib, Arena *arena, const char *db,
                                         TrinoAddress *address, EbbError *error);
