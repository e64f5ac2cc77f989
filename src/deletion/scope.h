/* Evidence: the row meets DELETEWHERE's condition, and the delivery lacks it. */
#pragma once

#include "change/load.h"

/* Fails closed: finds nothing unless the source and every DELIVERED list came. */
EBB_CHECKED EbbStatus scope_find(Loads loads, Load *load);

/* Adds the problems of the condition. `columns` is as for datasets_check. */
void scope_check(const PlanTable *table, const Columns *columns, Problems *problems);
