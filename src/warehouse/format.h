/* The warehouse's format: laying a new one out, and bringing an earlier version up to date. */
#pragma once

#include "warehouse/warehouse.h"

EBB_CHECKED EbbStatus format_lay_out(Warehouse *warehouse, const char *db);

/* Fails if the warehouse's version is later than this ebb's. */
EBB_CHECKED EbbStatus format_check(const Warehouse *warehouse, const char *db, int64_t *version);

/* Call it once the catalog is read. A writer migrates the warehouse, within its transaction.
 * A reader takes it as it is. */
EBB_CHECKED EbbStatus format_adopt(Warehouse *warehouse, int64_t version, bool writing);
