/* From {offers} to {changes}: each accepted row beside the stored row of its key.
 *
 * Stored values are read only where neither fingerprint nor digest tells whether they differ. */
#pragma once

#include "change/load.h"

EBB_CHECKED EbbStatus compare_offers(Load *load);

/* Settles each 'doubtful' verdict in {changes} by comparing values. */
EBB_CHECKED EbbStatus compare_doubtful(const Load *load);
