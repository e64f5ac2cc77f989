/* Rows of ebb.runs, with what their JSON says. */
#pragma once

#include "warehouse/summary.h"
#include "warehouse/warehouse.h"

/* The records that one system, or a source without systems, delivered. */
typedef struct Delivered {
    const char *table, *system;
    int64_t records;
} Delivered;

typedef struct LoggedRun {
    int64_t run;
    const char *at, *user, *command, *script;
    const char *source;  /* NULL unless its script has a SENDER */
    const char *summary; /* as JSON */
    const char *token;   /* set if it was held */
    LIST(Delivered) files;
    LIST(TableSummary) tables; /* names and counts only */
    LIST(Hold) holds;
} LoggedRun;

typedef LIST(LoggedRun) RunLog;

/* The runs `r` that meet `condition`, a template, oldest first. */
EBB_CHECKED EbbStatus run_log_read(const Sql *sql, const char *condition, RunLog *log);
