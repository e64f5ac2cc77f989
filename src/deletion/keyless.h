/* A source with no key is replaced by each delivery. With no key to journal, its changes are only
 * counted, by value. */
#pragma once

#include "change/load.h"

/* Binds {delivered}, and {kept} to the rows that the table will have if no list strikes any out. */
void keyless_bind(Load *load);

/* Applies the lists, counts the changes and tells the guard. Nothing is written yet. */
EBB_CHECKED EbbStatus keyless_decide(Loads loads, Load *load);

EBB_CHECKED EbbStatus keyless_apply(const Load *load);
