/* Finds out which records are stored already, and binds {unseen} to the rows that are not among
 * them. */
#pragma once

#include "change/load.h"

/* Lets the stored rows claim their records, then fits the table to the rest. Changes no row. */
EBB_CHECKED EbbStatus recognise_records(Load *load);
