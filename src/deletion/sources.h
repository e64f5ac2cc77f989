/* Takes all of a script's sources down the road together:
 *
 *   delivery -> changes -> evidence -> gates -> effect
 *
 * Every fate is decided before any stored row is changed. */
#pragma once

#include "change/load.h"

/* Makes a load for each source. Close them even if a later step fails. */
EBB_CHECKED EbbStatus sources_open(Batch *batch, Loads *loads);
void sources_close(Loads loads);

/* Reads a delivery and brings the tables into shape for it. */
EBB_CHECKED EbbStatus sources_receive(Loads loads, Delivery *delivery);
/* Turns what was received into changes. */
EBB_CHECKED EbbStatus sources_stage(Loads loads);

/* Stands in for both in a run with no delivery, whose changes come from returns_by_hand. Such a run
 * looks for no evidence but cascades. */
EBB_CHECKED EbbStatus sources_stand_by(Loads loads);

/* Finds the evidence, decides each key's outcome and writes it. */
EBB_CHECKED EbbStatus sources_settle(Loads loads);

/* For `ebb check`: adds every problem in the imports' use of columns. `columns` has an item for
 * each table of the plan, which is empty where the columns are not known. */
void sources_check(const Plan *plan, const Columns *columns, Problems *problems);
