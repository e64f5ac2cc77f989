/* A source that is a table in the warehouse's own Trino: TABLE['catalog.schema.name']. Its rows
 * stay there. It goes through the steps of snapshot.h, each of which is a query here. */
#pragma once

#include "intake/snapshot.h"

typedef struct InPlace InPlace;

/* The snapshot has one feed and one file, which stand for the table, and no records of its own. */
EBB_CHECKED EbbStatus in_place_open(const Sql *sql, const Source *source, const char *salt,
                                    Snapshot **snapshot);
/* NULL for a snapshot of files. */
InPlace *in_place_of(const Snapshot *snapshot);

/* The columns that the table would be given, for checking a script. */
EBB_CHECKED EbbStatus in_place_peek(const Sql *sql, const Source *source, Columns *columns);

/* Each does what its namesake in snapshot.h does, except that {claim} is not bound, and that
 * _ebb_line is a negative number that depends only on the row's values. */
int64_t in_place_pending(const InPlace *table);
EBB_CHECKED EbbStatus in_place_claim(InPlace *table, Sql *sql, const char *name,
                                     Claimants claimants, int64_t *count);
EBB_CHECKED EbbStatus in_place_profile(const InPlace *table, Columns *columns);
void in_place_rows(const InPlace *table, Sql *sql, const char *name, Columns columns);
EBB_CHECKED EbbStatus in_place_recall(InPlace *table, const Sql *sql, const char *query);
