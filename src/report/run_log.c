/* Reads ebb.runs for the other reports, and lists it for `ebb runs`. The counts come from each
 * run's stored summary, so listing never has to read the journal. */
#include "report/run_log.h"

#include "base/text.h"
#include "report/reading.h"
#include "report/run_log.sql.h"
#include "warehouse/json.h"

#include <inttypes.h>

static void read_files(Arena *arena, const json_t *files, LoggedRun *run) {
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        LIST_ADD(arena, &run->files,
                 (Delivered){json_get_text(arena, file, "source"),
                             json_get_text(arena, file, "system"),
                             json_get_number(file, "records")});
    }
}

static void read_summary(Arena *arena, const json_t *summary, LoggedRun *run) {
    const char *name = NULL;
    json_t *entry = NULL;
    json_object_foreach(json_object_get(summary, "tables"), name, entry) {
        TableSummary table = {.name = arena_string(arena, name)};
        for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
            table.counts[action] = json_get_number(entry, summary_action_name(action));
        }
        LIST_ADD(arena, &run->tables, table);
    }
    const json_t *holds = json_object_get(summary, "holds");
    for (size_t i = 0; i < json_array_size(holds); i++) {
        const json_t *hold = json_array_get(holds, i);
        LIST_ADD(arena, &run->holds,
                 (Hold){json_get_text(arena, hold, "table"), json_get_text(arena, hold, "why"),
                        json_get_names(arena, hold, "sample")});
    }
}

EbbStatus run_log_read(const Sql *sql, const char *condition, RunLog *log) {
    Sql scope = *sql;
    Rows rows;
    sql_bind_template(&scope, "condition", condition);
    TRY(sql_rows(&scope, SQL_READ, &rows));
    *log = (RunLog){0};
    for (size_t i = 0; i < rows.count; i++) {
        LoggedRun run = {.run = rows_number(rows, i, 0),
                         .at = rows_text(rows, i, 1),
                         .user = rows_text(rows, i, 2),
                         .command = rows_text(rows, i, 3),
                         .script = rows_text(rows, i, 4),
                         .token = rows_text(rows, i, 5),
                         .summary = rows_text(rows, i, 7),
                         .source = rows_text(rows, i, 8)};
        json_t *files = json_loads(rows_text(rows, i, 6), 0, NULL);
        json_t *summary = json_loads(run.summary, 0, NULL);
        const bool readable = files && summary;
        read_files(sql->arena, files, &run);
        read_summary(sql->arena, summary, &run);
        json_decref(files);
        json_decref(summary);
        if (!readable) {
            return FAIL(sql->error, "run %" PRId64 " in ebb.runs is damaged", run.run);
        }
        LIST_ADD(sql->arena, log, run);
    }
    return arena_check(sql->arena, sql->error);
}

static const char *counts_sql(Arena *arena, RunLog log) {
    Text values = {.arena = arena};
    text_add(&values, "(0, 0, 0, 0, 0, 0)"); /* there may be no run */
    EACH(run, log) {
        text_addf(&values, ", (%" PRId64, run->run);
        for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
            int64_t total = 0;
            EACH(table, run->tables) {
                total += table->counts[action];
            }
            text_addf(&values, ", %" PRId64, total);
        }
        text_add(&values, ")");
    }
    return text_string(&values);
}

static EbbStatus list_runs(Reading *reading, const void *request) {
    (void)request;
    Sql sql = reading->warehouse.sql;
    const int64_t limit = reading->options->limit;
    RunLog log;
    sql_bind_number(&sql, "before", limit > 0 ? reading->warehouse.last_run - limit : 0);
    TRY(run_log_read(&sql, "r.run > {before}", &log));
    sql_bind(&sql, "counts", counts_sql(sql.arena, log));
    reading->output.report = true;
    return output_query(&sql, SQL_LIST, reading->output, NULL);
}

EbbStatus ebb_runs(const EbbOptions *options, FILE *out, EbbError *error) {
    return reading_do(options, out, list_runs, NULL, error);
}
