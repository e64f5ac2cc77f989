/* From a snapshot to {staged}: the delivered records that are not known to be stored already.
 *
 * The fast path is only a filter. A stored row whose fingerprint is in the delivery claims that
 * record, which is then never parsed. Where a claimed record could matter after all, because a
 * staged one shares its key, it is recalled and staged too. So for every key that it stages, the
 * fast path stages just what the general path would. */
#pragma once

#include "change/load.h"

/* Binds {records} to the pending records. */
EBB_CHECKED EbbStatus stage_read_pending(Load *load);

/* Notes the pending records that are barred, or that the filter turns away. */
EBB_CHECKED EbbStatus stage_prepare(Load *load);
/* After that, binds {parsed} to the others. */
EBB_CHECKED EbbStatus stage_offer(Load *load);
/* Adds them to {staged}. */
EBB_CHECKED EbbStatus stage_pending(Load *load);

/* Binds {staged}, {met}, {delivered} and {undelivered}. A first load goes straight into the table,
 * and only the keys that need a decision are staged. */
EBB_CHECKED EbbStatus stage_records(Load *load);
