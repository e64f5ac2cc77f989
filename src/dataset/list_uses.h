/* Which source columns the datasets' DELETESOURCE lists come down to, for erasure to follow. */
#pragma once

#include "dataset/dataset.h"

/* Fills in the batch's `list_uses`. */
void list_uses_find(const Datasets *datasets);
