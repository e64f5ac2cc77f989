/* The agency that a row belongs to: its own AGENCY column, or that of an ancestor. */
#pragma once

#include "change/load.h"

/* SQL for the agency of the row `alias`, as text, with its ancestors as they were stored before the
 * run. NULL where that is unknown. */
const char *agency_before(const Load *load, const char *alias);
/* The same with its ancestors as the run's changes leave them. */
const char *agency_after(const Load *load, const char *alias);
/* The same by way of one PARENT link. */
const char *agency_through(const Load *load, const Match *link, const char *alias, bool after);
