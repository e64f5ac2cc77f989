/* What has changed in a table since some run, for publishing and for change feeds.
 *
 * The answer is a set of keys and never their values: whoever asks sends the rows that those keys
 * have now, and deletes the rest. So it is harmless to ask from an earlier run than need be. */
#pragma once

#include "warehouse/warehouse.h"

typedef struct Since {
    const char *untold; /* why the journal cannot name the changes; or NULL */
    int64_t keys;       /* otherwise, how many it names */
    bool null_key;      /* whether a group whose key has a NULL changed too; it is not among them */
} Since;

/* `sql` has the table bound. Where `keys` is not 0 or `null_key` is set, this binds {touched}: the
 * keys, under their columns' names and types. */
EBB_CHECKED EbbStatus since_find(Sql *sql, const Warehouse *warehouse, const Table *table,
                                 int64_t run, Since *since);

/* Divides {touched} by the relation {rows}, binding {present} to their rows there, and {gone} to
 * the keys that have none. */
EBB_CHECKED EbbStatus since_divide(Sql *sql);
