/* Brings a stored source in line with an edited script and with --drop-column. It refuses whatever
 * would lose rows or memories that no delivery can bring back. */
#pragma once

#include "change/load.h"

EBB_CHECKED EbbStatus edit_follow(Load *load);
