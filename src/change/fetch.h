/* How much of a source in PostgreSQL has to be fetched. Whatever is left out, the tables end up as
 * they would if every row had been delivered. */
#pragma once

#include "change/load.h"
#include "intake/postgres/table.h"

/* Opens the load's snapshot, as snapshot_open does for files. */
EBB_CHECKED EbbStatus fetch_rows(Load *load, const Remote *remote, Delivery *delivery,
                                 const char *salt);

/* Once the rows are staged: takes out of {unseen} those that the server showed to be unchanged. */
EBB_CHECKED EbbStatus fetch_vouch(Load *load);
