/* Finds repeated keys while a statement writes its rows, for a fraction of what grouping them would
 * cost afterwards. It goes by hashes, so it may suspect an innocent key, but misses no repeat. */
#pragma once

#include "engine/sql.h"

typedef struct Sieve Sieve;

/* For at most `rows` rows `t` with the bound {key}. Binds two conditions:
 *
 *   {sift}     notes the row's key, and is true. It belongs in a select list, since the engine may
 *              apply a WHERE clause before the query's joins.
 *   {suspect}  afterwards, true if the key was noted twice or has a NULL part, and rarely otherwise
 */
EBB_CHECKED EbbStatus sieve_open(Sql *sql, int64_t rows, Sieve **sieve);
/* Whether {suspect} can be true. */
bool sieve_has_suspects(const Sieve *sieve);
/* No statement may use the conditions afterwards. Accepts NULL. */
void sieve_close(Sieve *sieve);
