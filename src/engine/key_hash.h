/* A quick hash of a key, for a test of feed.h to work on. */
#pragma once

#include "engine/sql.h"

/* SQL for a fingerprint whose low half is a hash of the bound {key} of the row `t`, or 0 if a part
 * of that is NULL. */
const char *key_hash(const Sql *sql);

/* SQL for a 64-bit hash of the bound {values} of the row `t`. It holds only within one process. */
const char *key_hash_of_values(const Sql *sql);
