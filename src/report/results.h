/* One run's part of the journal, as the options choose it. */
#pragma once

#include "report/reading.h"
#include "report/run_log.h"

/* Binds two queries. {results} gives table_name, system, key, action, reason, explanation, cause
 * and effective_at, in order; {results_count} counts them, whatever the limit and the offset. */
void results_bind(const Reading *reading, const LoggedRun *run, Sql *sql);

/* Writes them all as CSV for a spreadsheet. */
EBB_CHECKED EbbStatus results_write_csv(const Reading *reading, const LoggedRun *run, FILE *file);
