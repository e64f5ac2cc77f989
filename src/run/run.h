/* One run, from opening the warehouse to the commit. Everything in between is one transaction. */
#pragma once

#include "change/load.h"

typedef struct Run {
    Batch batch; /* its summary owns the arena */
    Plan plan;
    Problems problems;
    Warehouse warehouse;
    const char *command;
    const char *owner; /* what the catalog calls the script */
    Delivery *delivery;
    Loads loads;
} Run;

/* Calls `work`, which is to set the plan and the owner and go through the steps below. Then hands
 * over the summary, or abandons whatever was done. */
EBB_CHECKED EbbStatus run_perform(const EbbOptions *options, const char *command,
                                  EbbStatus (*work)(Run *run, const void *request),
                                  const void *request, EbbSummary **summary, EbbError *error);

EBB_CHECKED EbbStatus run_open_warehouse(Run *run);
/* The same for a run that has no delivery, and so cannot make a warehouse. */
EBB_CHECKED EbbStatus run_open_existing(Run *run);

/* Pairs the plan's tables with the catalog's, and makes a load for each source. */
EBB_CHECKED EbbStatus run_take_tables(Run *run);

/* Takes run->delivery through the plan in the open warehouse. It is then to be concluded. */
EBB_CHECKED EbbStatus run_apply_delivery(Run *run);

/* Consults the guard, records the run and commits; or rolls back, for a dry or held run. */
EBB_CHECKED EbbStatus run_conclude(Run *run);
