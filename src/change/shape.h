/* Keeps a source's tables in the shape that its deliveries call for. Every change of
 * shape comes before any change of rows. */
#pragma once

#include "change/load.h"

/* Creates the table, or adds and widens columns, so that the pending records fit. */
EBB_CHECKED EbbStatus shape_follow_delivery(Load *load, bool *reshaped);

/* Drops a source or track set with all that is remembered of it but the journal. */
EBB_CHECKED EbbStatus shape_drop(const Batch *batch, Table *table);

/* "name type, ..." for CREATE TABLE. */
const char *shape_definitions(Arena *arena, Columns columns);

/* Makes the table for the rows of outranked systems: see systems.h. */
EBB_CHECKED EbbStatus shape_create_shadow(Load *load);
