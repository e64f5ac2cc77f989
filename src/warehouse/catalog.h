/* A table's entry in ebb.catalog, which is part of the warehouse's format. */
#pragma once

#include "warehouse/warehouse.h"

const char *catalog_write(Arena *arena, const Table *table);
/* False if the entry is damaged. */
bool catalog_read(Arena *arena, const char *entry, Table *table);
