/* Finds the stored rows that have the keys of staged records. */
#pragma once

#include "change/load.h"

/* Binds {met}. Where such a row has claimed a record, that is staged too. */
EBB_CHECKED EbbStatus meet_staged(Load *load);
