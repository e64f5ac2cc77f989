/* The views of runs. Counts come from each run's stored summary, so only a list of records has to
 * read the journal. */
#include "report/view.h"

#include "deletion/guard.h"
#include "report/results.h"
#include "report/view.sql.h"
#include "report/words.h"

#include <string.h>

enum { CHARTED_RUNS = 30, IGNORED_SHOWN = 1000 };

bool view_shows(const Reading *reading, const Table *table) {
    return !reading->options->source || (table && table->sender);
}

const char *view_table_name(const Reading *reading, const char *name, TableKind kind) {
    const bool twin = kind == TABLE_DATASET && warehouse_find(&reading->warehouse, name, false);
    return twin ? arena_format(reading->warehouse.sql.arena, "main.%s", name) : name;
}

static bool shows_named(const Reading *reading, const char *name) {
    return view_shows(reading, warehouse_find(&reading->warehouse, name, false));
}

EbbStatus view_read_runs(const Reading *reading, int64_t before, int64_t count, RunLog *log) {
    Sql sql = reading->warehouse.sql;
    sql_bind_number(&sql, "before", before);
    sql_bind_number(&sql, "count", count);
    sql_bind_text(&sql, "source", reading->options->source);
    return run_log_read(&sql, SQL_LATEST_RUNS, log);
}

EbbStatus view_find_run(const Reading *reading, int64_t number, const LoggedRun **run) {
    RunLog log;
    TRY(view_read_runs(reading, number && number < INT64_MAX ? number + 1 : INT64_MAX, 1, &log));
    *run = log.count > 0 && (!number || log.items[0].run == number) ? log.items : NULL;
    return EBB_OK;
}

static json_t *counts_json(Arena *arena, const int64_t counts[ACTION_COUNT]) {
    json_t *object = json_object();
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        json_put(arena, object, summary_action_name(action), json_integer(counts[action]));
    }
    return object;
}

void view_heading(const Reading *reading, const LoggedRun *run, json_t *view) {
    Arena *arena = reading->warehouse.sql.arena;
    int64_t totals[ACTION_COUNT] = {0};
    EACH(table, run->tables) {
        for (size_t i = 0; i < ACTION_COUNT && shows_named(reading, table->name); i++) {
            totals[i] += table->counts[i];
        }
    }
    json_put(arena, view, "run", json_integer(run->run));
    json_put_text(arena, view, "started_at", run->at);
    json_put_text(arena, view, "status", run->token ? "held" : "applied");
    json_put(arena, view, "held", json_boolean(run->token));
    json_put_text(arena, view, "token", reading->options->source ? NULL : run->token);
    json_put_text(arena, view, "user", run->user);
    json_put_text(arena, view, "source", run->source);
    json_put_text(arena, view, "command", run->command);
    json_put_text(arena, view, "script", run->script);
    json_put(arena, view, "totals", counts_json(arena, totals));
}

/* A summary counts reasons under names such as "deleted absent". */
static json_t *reasons_json(Arena *arena, const json_t *table) {
    json_t *reasons = json_array(), *count = NULL;
    const char *name = NULL;
    for (EbbAction each = EBB_DELETED; each <= EBB_IGNORED; each++) {
        const char *action = summary_action_name(each);
        json_object_foreach(json_object_get(table, "reasons"), name, count) {
            if (strncmp(name, action, strlen(action)) == 0 && name[strlen(action)]) {
                const char *reason = name + strlen(action) + 1;
                json_add(arena, reasons,
                         json_pack("{ss ss sO ss}", "action", action, "reason", reason, "count",
                                   count, "explanation", words_reason(action, reason)));
            }
        }
    }
    return reasons;
}

/* What the counts do not say, as sentences. */
static json_t *notes_json(Arena *arena, const json_t *table) {
    Names notes = {0};
    for (const char *const *kind = WORDS_ASIDES; *kind; kind++) {
        const char *aside = words_aside(arena, *kind, json_get_number(table, *kind));
        if (aside) {
            LIST_ADD(arena, &notes, aside);
        }
    }
    return json_names(arena, names_union(arena, notes, json_get_names(arena, table, "notes")));
}

static json_t *table_json(Arena *arena, const char *name, const json_t *table,
                          int64_t totals[ACTION_COUNT]) {
    int64_t counts[ACTION_COUNT];
    bool touched = false;
    for (EbbAction action = 0; action <= EBB_IGNORED; action++) {
        counts[action] = json_get_number(table, summary_action_name(action));
        totals[action] += counts[action];
        touched = touched || counts[action] > 0;
    }
    json_t *object = counts_json(arena, counts);
    json_put_text(arena, object, "table", name);
    json_put(arena, object, "touched", json_boolean(touched));
    json_put(arena, object, "reasons", reasons_json(arena, table));
    json_put(arena, object, "notes", notes_json(arena, table));
    return object;
}

static json_t *holds_json(const Reading *reading, const json_t *summary) {
    Arena *arena = reading->warehouse.sql.arena;
    json_t *holds = json_deep_copy(json_object_get(summary, "holds"));
    for (size_t i = 0; i < json_array_size(holds); i++) {
        json_t *hold = json_array_get(holds, i);
        if (!shows_named(reading, json_get_text(arena, hold, "table"))) {
            json_put_text(arena, hold, "table", NULL);
            json_put_text(arena, hold, "why", "A table that all sources share would lose rows.");
            json_put(arena, hold, "sample", json_array());
        }
    }
    return holds;
}

static json_t *run_notes_json(const Reading *reading, const json_t *summary) {
    Arena *arena = reading->warehouse.sql.arena;
    const Names notes = json_get_names(arena, summary, "notes");
    EACH(note, notes) {
        if (reading->options->source &&
            strncmp(*note, GUARD_APPROVED, strlen(GUARD_APPROVED)) == 0) {
            *note = GUARD_APPROVED ".";
        }
    }
    return json_names(arena, notes);
}

void view_outcome(const Reading *reading, const char *summary, json_t *view) {
    Arena *arena = reading->warehouse.sql.arena;
    json_t *parsed = json_loads(summary, 0, NULL), *tables = json_array(), *table = NULL;
    int64_t totals[ACTION_COUNT] = {0};
    const char *name = NULL;
    json_object_foreach(json_object_get(parsed, "tables"), name, table) {
        if (!json_get_bool(table, "view") && shows_named(reading, name)) {
            json_add(arena, tables, table_json(arena, name, table, totals));
        }
    }
    json_int_t touched = 0;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        touched += json_get_bool(json_array_get(tables, i), "touched");
    }
    json_put(arena, view, "totals", counts_json(arena, totals));
    json_put(arena, view, "touched_tables", json_integer(touched));
    json_put(arena, view, "untouched_tables",
             json_integer((json_int_t)json_array_size(tables) - touched));
    json_put(arena, view, "tables", tables);
    json_put(arena, view, "holds", holds_json(reading, parsed));
    json_put(arena, view, "notes", run_notes_json(reading, parsed));
    json_decref(parsed);
}

EbbStatus view_records(const Reading *reading, const LoggedRun *run, json_t *view) {
    static const char *const members[] = {"table",  "system",      "key",   "action",
                                          "reason", "explanation", "cause", "effective_at"};
    Sql sql = reading->warehouse.sql;
    Rows rows;
    results_bind(reading, run, &sql);
    TRY(sql_rows(&sql, "{results}", &rows));
    int64_t total = reading->options->offset + (int64_t)rows.count;
    if ((int64_t)rows.count == reading->options->limit || (rows.count == 0 && total > 0)) {
        TRY(sql_number(&sql, "{results_count}", &total));
    }
    json_t *records = json_array();
    for (size_t row = 0; row < rows.count; row++) {
        json_t *record = json_object();
        for (size_t column = 0; column < COUNT_OF(members); column++) {
            json_put_text(sql.arena, record, members[column], rows_text(rows, row, column));
        }
        json_add(sql.arena, records, record);
    }
    json_put(sql.arena, view, "total", json_integer(total));
    json_put(sql.arena, view, "more",
             json_integer(rows.count ? total - reading->options->offset - (int64_t)rows.count : 0));
    json_put(sql.arena, view, "records", records);
    return EBB_OK;
}

static EbbStatus view_ignored(const Reading *reading, const LoggedRun *run, json_t *view) {
    Arena *arena = reading->warehouse.sql.arena;
    EbbOptions options = *reading->options;
    options.actions = names_of(arena, "ignored");
    options.limit = options.limit ? options.limit : IGNORED_SHOWN;
    Reading narrowed = *reading;
    narrowed.options = &options;
    json_put(arena, view, "ignored_records", json_object());
    return view_records(&narrowed, run, json_object_get(view, "ignored_records"));
}

EbbStatus view_run_page(const Reading *reading, const LoggedRun *run, json_t *view) {
    RunLog recent;
    view_heading(reading, run, view);
    view_outcome(reading, run->summary, view);
    TRY(view_read_runs(reading, run->run + 1, CHARTED_RUNS, &recent));
    view_chart(reading, recent, run->run, view);
    TRY(view_lineage(reading, run, view));
    const bool any = json_get_number(json_object_get(view, "totals"), "ignored") > 0;
    return any && !run->token ? view_ignored(reading, run, view) : EBB_OK;
}
