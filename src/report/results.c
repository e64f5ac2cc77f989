/* `ebb results`: one run's part of the journal, filtered, with each reason put into words. A held
 * run has no entries, so its results are the guard's objections and their sample keys. */
#include "report/results.h"

#include "engine/dialect.h"
#include "report/display.h"
#include "report/results.sql.h"
#include "report/words.h"

#include <inttypes.h>

static const char *is_among(Arena *arena, const char *column, Names words) {
    Names literals = {0};
    EACH(word, words) {
        LIST_ADD(arena, &literals, sql_literal(arena, *word));
    }
    return words.count > 0
               ? arena_format(arena, " AND %s IN (%s)", column, names_join(arena, literals, ", "))
               : "";
}

/* The table may have left the script since the run, and so the catalog too. */
static EbbStatus check_table(const Reading *reading, const Sql *sql, const Table **table) {
    int64_t entries = 0;
    TRY(sql_number(sql, SQL_WAS_JOURNALLED, &entries));
    if (entries == 0) {
        Table *found = NULL;
        TRY(warehouse_lookup(&reading->warehouse, reading->options->table, &found));
        *table = found;
    }
    return EBB_OK;
}

/* Only in a table with a SENDER is `system` a source. Elsewhere a system may have a source's name.
 */
static const char *is_of_source(const Reading *reading, const Sql *sql) {
    Names tables = names_of(sql->arena, "");
    EACH(table, reading->warehouse.tables) {
        if ((*table)->sender) {
            LIST_ADD(sql->arena, &tables, (*table)->name);
        }
    }
    return arena_format(sql->arena, "AND system = %s%s",
                        sql_literal(sql->arena, reading->options->source),
                        is_among(sql->arena, "table_name", tables));
}

static void bind_filters(Sql *sql, const Reading *reading) {
    const EbbOptions *options = reading->options;
    Arena *arena = sql->arena;
    Table *table = NULL;
    const bool known =
        options->table && warehouse_lookup(&reading->warehouse, options->table, &table) == EBB_OK;
    sql_bind_text(sql, "wanted_table", known ? table->name : options->table);
    sql_bind_text(sql, "search", options->search);
    sql_bind_template(sql, "by_table", options->table ? SQL_BY_TABLE : "");
    sql_bind(sql, "by_source", options->source ? is_of_source(reading, sql) : "");
    sql_bind_template(sql, "by_key", options->search ? SQL_BY_KEY : "");
    sql_bind(sql, "by_action", is_among(arena, "action", options->actions));
    sql_bind(sql, "by_reason", is_among(arena, "reason", options->reasons));
    sql_bind_template(sql, "wanted",
                      "TRUE {by_table} {by_source} {by_key} {by_action} {by_reason}");
    sql_bind(sql, "limit",
             options->limit > 0 ? arena_format(arena, "OFFSET %" PRId64 " LIMIT %" PRId64,
                                               options->offset, options->limit)
                                : "");
}

static const char *samples_sql(const Reading *reading, const LoggedRun *run) {
    Arena *arena = reading->warehouse.sql.arena;
    Text values = {.arena = arena};
    text_add(&values, "(CAST(NULL AS VARCHAR), '', '', '')");
    EACH(hold, run->holds) {
        const Table *table = warehouse_find(&reading->warehouse, hold->table, false);
        for (size_t i = 0; i == 0 || i < hold->sample.count; i++) {
            text_addf(&values, ", (%s, %s, %s, %s)", sql_literal(arena, hold->table),
                      sql_literal(arena, table && table->sender ? run->source : NULL),
                      sql_literal(arena, i < hold->sample.count ? hold->sample.items[i] : NULL),
                      sql_literal(arena, hold->why));
        }
    }
    return text_string(&values);
}

void results_bind(const Reading *reading, const LoggedRun *run, Sql *sql) {
    bind_filters(sql, reading);
    sql_bind_number(sql, "run", run->run);
    sql_bind(sql, "explanation", words_reason_sql(sql->arena, "action", "reason"));
    sql_bind(sql, "samples", samples_sql(reading, run));
    sql_bind_query(sql, "matching", run->token ? SQL_HELD : SQL_JOURNALLED);
    sql_bind(sql, "order", run->token ? "" : SQL_ORDER);
    sql_bind(sql, "effective_text",
             dialect_text(sql->arena, "effective_at", (Type){.kind = TYPE_TIMESTAMP}));
    sql_bind_template(sql, "results",
                      run->token ? "SELECT * FROM {matching} m {limit}" : SQL_RESULTS);
    sql_bind_template(sql, "results_count", "SELECT count(*) FROM {matching} m");
}

EbbStatus results_write_csv(const Reading *reading, const LoggedRun *run, FILE *file) {
    Sql sql = reading->warehouse.sql;
    Output output = output_for(reading->options, file);
    output.format = FORMAT_CSV;
    output.report = true;
    results_bind(reading, run, &sql);
    return output_query(&sql, "{results}", output, NULL);
}

static const char *heading(Arena *arena, const LoggedRun *run, const Table *table) {
    Text text = {.arena = arena};
    text_addf(&text, "Run %" PRId64 ", %s, by %s: `ebb %s` was %s.\n", run->run, run->at,
              display_string(arena, run->user), display_string(arena, run->command),
              run->token ? "held by the guard" : "applied");
    if (run->token) {
        text_addf(&text,
                  "No row changed. Below is a sample of what would have gone.\n"
                  "To let exactly those deletions through, run it again with --approve %s\n",
                  display_string(arena, run->token));
    } else if (table && table->storage == STORAGE_VIEW) {
        text_addf(&text, "%s is a view, and has no journal of its own: see its inputs.\n",
                  display_string(arena, table->name));
    }
    text_add(&text, "\n");
    return text_string(&text);
}

static EbbStatus write_results(Reading *reading, const void *request) {
    const int64_t asked = *(const int64_t *)request, last = reading->warehouse.last_run;
    Sql sql = reading->warehouse.sql;
    RunLog log;
    sql_bind_number(&sql, "run", asked ? asked : last);
    TRY(run_log_read(&sql, "r.run = {run}", &log));
    if (log.count == 0) {
        return FAIL(sql.error, "there is no run %" PRId64 "; the latest is %" PRId64, asked, last);
    }
    const LoggedRun *run = &log.items[0];
    const Table *table = NULL;
    results_bind(reading, run, &sql);
    if (reading->options->table) {
        TRY(check_table(reading, &sql, &table));
    }
    reading->output.report = true;
    if (reading->output.format != FORMAT_TABLE) {
        return output_query(&sql, "{results}", reading->output, NULL);
    }
    TRY(output_text(reading->output, heading(sql.arena, run, table), sql.error));
    int64_t rows = 0;
    TRY(output_query(&sql, SQL_SHOWN, reading->output, &rows));
    return output_text(reading->output,
                       arena_format(sql.arena, "(%s)\n", text_count(sql.arena, rows, "record")),
                       sql.error);
}

EbbStatus ebb_results(const EbbOptions *options, int64_t run, FILE *out, EbbError *error) {
    return reading_do(options, out, write_results, &run, error);
}
