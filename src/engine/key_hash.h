/* A quick hash of a key, for a test of feed.h to work on. */
#pragma once

#include "engine/sql.h"

/* SQL for a fingerprint whose low half is a hash of the bound {key} of the row `t`, or 0 if a part
 * of that is NULL. */
const char *key_hash(const Sql *sql);
