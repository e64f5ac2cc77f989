/* A source's delivered records, whether they are in files or in a table that is read in place. Each
 * function is its namesake in intake/snapshot.h. */
#pragma once

#include "change/load.h"

/* Whether stored rows can claim them, which spares reading those that are stored already. */
bool records_can_be_claimed(const Load *load);

int64_t records_pending(const Load *load);
EBB_CHECKED EbbStatus records_claim(Load *load, const char *name, Claimants claimants,
                                    int64_t *count);
EBB_CHECKED EbbStatus records_profile(const Load *load, Columns *columns);
/* Binds {records}. */
EBB_CHECKED EbbStatus records_rows(Load *load);
EBB_CHECKED EbbStatus records_recall(const Load *load, const char *query);
