/* Keeps a script's datasets in step with its sources. */
#pragma once

#include "warehouse/batch.h"
#include "warehouse/clue.h"

typedef struct Datasets Datasets;

/* Call it when the sources and track sets exist with their final columns, before any row of theirs
 * changes. Checks each dataset against those columns and says, in each input's Delta, what it will
 * need. The result lives in the batch's arena. */
EBB_CHECKED EbbStatus datasets_prepare(Batch *batch, Datasets **datasets);

/* Call it when the sources are written. Creates, alters and maintains each dataset in order, with
 * its journal entries, summary, losses and catalog entry. */
EBB_CHECKED EbbStatus datasets_refresh(Datasets *datasets);

/* An erasure calls these instead of datasets_refresh: the first before the sources lose their rows,
 * and the second after. The first fills in the datasets' strands, and fails, naming the dataset, if
 * it cannot tell whose a retained row is. */
EBB_CHECKED EbbStatus datasets_trace(Datasets *datasets, Strands *strands);
EBB_CHECKED EbbStatus datasets_erase(Datasets *datasets, const Strands *strands);

/* Whether `table` is a dataset that appears in the schema main. */
bool dataset_is_public(const Table *table);

/* Removes a dataset that the script no longer has. One that holds rows which cannot be rebuilt is
 * left as it is unless `force` is set; `dropped` tells which. */
EBB_CHECKED EbbStatus dataset_retire(Batch *batch, Table *table, bool force, bool *dropped);

/* For `ebb check`: adds every problem in the datasets' use of columns. `columns` has an item for
 * each table of the plan: a source's or track set's columns, or none where they are not all known.
 * Datasets that read such a table are checked as far as they can be. */
void datasets_check(const Plan *plan, const Columns *columns, Problems *problems);
