/* Which script a table belongs to. A script is known by its path from the warehouse's folder, so
 * that the two can move together. */
#pragma once

#include "warehouse/batch.h"

#define OWNER_HMIS "ebb hmis import"

EBB_CHECKED EbbStatus ownership_of_script(const Batch *batch, const char *path, const char **owner);
const char *ownership_of_sync(Arena *arena, const char *table);

/* Fills in the batch's tables, refusing those of another script. */
EBB_CHECKED EbbStatus ownership_take(Batch *batch, const char *owner);

/* Deals with the script's tables that it no longer defines. */
EBB_CHECKED EbbStatus ownership_retire(Batch *batch, const char *owner);
