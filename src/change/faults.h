/* What a record is made to say before it is staged, and the records of a LENIENT source that are
 * invalid. Those are staged too, since they count as present, but are never offered. */
#pragma once

#include "change/load.h"

/* Binds {records} anew: with the sender, without a STAMP's delivered value, and with a missing key
 * or a time past MAXFUTURE as a fault. Binds {may_order}: whether the record `t` is sound enough to
 * order a deletion. */
void faults_vet(Load *load);

/* Notes the staged invalid records in {ignored}. The same pass finds whether there are
 * any directives or repeated keys, so that later stages need not look. */
EBB_CHECKED EbbStatus faults_report(Load *load);
