/* The warehouse's format: laying a new one out, and bringing an earlier version up to date. */
#pragma once

#include "warehouse/warehouse.h"

EBB_CHECKED EbbStatus format_lay_out(Warehouse *warehouse, const char *db);

/* Reads the warehouse's version, and fails if it is later than this ebb's. */
EBB_CHECKED EbbStatus format_check(Warehouse *warehouse, const char *db);

/* Call it once the catalog is read. A writer migrates the warehouse, within its transaction.
 * A reader takes it as it is. */
EBB_CHECKED EbbStatus format_adopt(Warehouse *warehouse, bool writing);
