/* Views: what a page shows, as JSON. `ebb report` and the console put them through templates, and
 * the API sends them as they are. Each function adds members to the object `view`.
 *
 * With the option "source", a view holds only that source's runs and records, and nothing of the
 * tables that all sources share. */
#pragma once

#include "report/reading.h"
#include "report/run_log.h"
#include "warehouse/json.h"

/* Whether a view may show `table`, which may be NULL for one that has left the catalog. */
bool view_shows(const Reading *reading, const Table *table);

/* As summaries and commands call a table: a dataset that has a source's name is main.NAME. */
const char *view_table_name(const Reading *reading, const char *name, TableKind kind);

/* The latest `count` runs before run `before`, oldest first. */
EBB_CHECKED EbbStatus view_read_runs(const Reading *reading, int64_t before, int64_t count,
                                     RunLog *log);
/* Run 0 is the latest. Sets `run` to NULL if there is none to show. */
EBB_CHECKED EbbStatus view_find_run(const Reading *reading, int64_t number, const LoggedRun **run);

/* Who ran what and when, and the `totals`. */
void view_heading(const Reading *reading, const LoggedRun *run, json_t *view);
/* `totals`, `tables`, `holds` and `notes`, from a summary's JSON. */
void view_outcome(const Reading *reading, const char *summary, json_t *view);
/* `records` and their `total`: the run's results, as far as the options ask for them. */
EBB_CHECKED EbbStatus view_records(const Reading *reading, const LoggedRun *run, json_t *view);
/* One row's story: its `state`, `history`, `below`, `now` and `rules`. */
EBB_CHECKED EbbStatus view_story(const Reading *reading, const char *table, Names key,
                                 json_t *view);

/* `chart`: the changes in each of these runs, with the run `marked` standing out. */
void view_chart(const Reading *reading, RunLog log, int64_t marked, json_t *view);
/* `lineage`: a drawing of the script's tables, with the run's deletions flowing through them. */
EBB_CHECKED EbbStatus view_lineage(const Reading *reading, const LoggedRun *run, json_t *view);

/* All that the page about one run shows. */
EBB_CHECKED EbbStatus view_run_page(const Reading *reading, const LoggedRun *run, json_t *view);
