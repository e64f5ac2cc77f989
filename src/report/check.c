/* `ebb check`: loads a script, learns its sources' columns from a delivery where there is one, has
 * the stages that will use those columns check them, and then explains the plan or draws it. */
#include "base/path.h"
#include "dataset/dataset.h"
#include "deletion/sources.h"
#include "engine/dialect.h"
#include "intake/in_place.h"
#include "report/display.h"
#include "report/explain.h"
#include "report/graph.h"
#include "report/output.h"
#include "run/portable.h"
#include "script/script.h"

#include <unistd.h>

typedef struct Check {
    const EbbOptions *options;
    Arena *arena;
    Problems problems;
    Plan plan;
    Columns *columns; /* for each table of the plan; none where they are not all known */
    Names unseen;     /* the sources that have no file to look at */
} Check;

static EbbStatus peek_source(const Check *check, Delivery *delivery, const Source *source,
                             Columns *columns, EbbError *error) {
    if (!source->table) {
        return delivery ? delivery_peek(delivery, check->arena, source, columns, error) : EBB_OK;
    }
    if (!engine_is_remote(check->options)) {
        return EBB_OK;
    }
    Sql sql = {.arena = check->arena, .error = error};
    TRY(engine_open(check->options, ENGINE_READ, &sql.engine, error));
    const EbbStatus status = in_place_peek(&sql, source, columns);
    engine_close(sql.engine);
    return status;
}

/* A file that cannot be read is one more problem, so that it does not hide the others. */
static EbbStatus peek(Check *check, const char *script, EbbError *error) {
    const char *folder = check->options->data;
    if (!folder) {
        folder = arena_format(check->arena, "%s/data", path_folder(check->arena, script));
    }
    Delivery *delivery = NULL;
    if (check->options->data || access(folder, F_OK) == 0) {
        TRY(delivery_open(check->options, folder, &delivery, error));
    }
    EACH(item, check->plan.tables) {
        const PlanTable *table = *item;
        Columns *columns = &check->columns[table->index];
        if (table->import &&
            peek_source(check, delivery, &table->import->source, columns, error) != EBB_OK) {
            problems_add(&check->problems, table->place, "%s", error->message);
            *columns = (Columns){0};
        }
        if (table->import && !columns->count) {
            LIST_ADD(check->arena, &check->unseen, table->name);
        }
    }
    delivery_close(delivery);
    return EBB_OK;
}

static void check_columns(Check *check, Problems *problems) {
    EACH(table, check->plan.tables) {
        if ((*table)->tracked) {
            const Columns key = columns_pick(check->arena, check->columns[(*table)->tracked->index],
                                             name_list_texts(check->arena, (*table)->key));
            check->columns[(*table)->index] = key.count == (*table)->key.count ? key : (Columns){0};
        }
    }
    sources_check(&check->plan, check->columns, problems);
    datasets_check(&check->plan, check->columns, problems);
}

static bool is_reported(const Problems *problems, Place place) {
    EACH(problem, problems->list) {
        if (problem->place.file == place.file && problem->place.offset == place.offset) {
            return true;
        }
    }
    return false;
}

/* COLUMNS may list only some of a source's columns, so what it alone shows is no proof. */
static void check_declared(Check *check) {
    bool any = false;
    EACH(table, check->plan.tables) {
        Columns *columns = &check->columns[(*table)->index];
        if ((*table)->import && !columns->count && (*table)->import->source.declared.count) {
            *columns = columns_copy(check->arena, (*table)->import->source.declared);
            EACH(column, *columns) {
                /* How wide a NUMBER is depends on its values; any width will do here. */
                column->type.kind =
                    column->type.kind == TYPE_NUMBER ? TYPE_INTEGER : column->type.kind;
            }
            any = true;
        }
    }
    Problems doubts = {.arena = check->arena};
    if (any) {
        check_columns(check, &doubts);
    }
    EACH(doubt, doubts.list) {
        if (!is_reported(&check->problems, doubt->place)) {
            problems_warn(&check->problems, doubt->place, "going by the declared columns alone: %s",
                          doubt->message);
        }
    }
}

static void add_problems(Text *text, const Problems *problems, bool errors_too) {
    EACH(problem, problems->list) {
        if (problem->warning || errors_too) {
            text_addf(text, "%s\n", problem_render(text->arena, problem));
        }
    }
}

/* An error holds only so much. If the mistakes do not all fit, they go to the output instead. */
static EbbStatus report_failure(Check *check, Output output, EbbError *error) {
    Text all = {.arena = check->arena}, shown = {.arena = check->arena};
    add_problems(&all, &check->problems, true);
    const bool fits = all.length < sizeof error->message - PROBLEMS_NOTE_ROOM;
    add_problems(&shown, &check->problems, !fits);
    TRY(output_text(output, text_string(&shown), error));
    if (fits) {
        return problems_check(&check->problems, error);
    }
    int64_t errors = 0;
    EACH(problem, check->problems.list) {
        errors += !problem->warning;
    }
    return FAIL(error, "the script has %s%s, listed on standard output",
                errors >= PROBLEMS_KEPT ? "at least " : "",
                text_count(check->arena, errors, "error"));
}

static void add_explanation(Text *text, const Check *check) {
    add_problems(text, &check->problems, false);
    EACH(table, check->plan.tables) {
        text_add(text, text->length ? "\n" : "");
        explain_table(text, &check->plan, *table);
    }
    text_addf(text, "\nNo errors in %s.\n",
              text_count(check->arena, (int64_t)check->plan.tables.count, "table"));
    if (check->unseen.count) {
        text_addf(text, "To check the columns of %s too, name a delivery with --data.\n",
                  display_string(check->arena, names_join(check->arena, check->unseen, ", ")));
    }
}

static EbbStatus check_script(Check *check, const char *script, Output output, EbbError *error) {
    const EbbStatus loaded =
        script_load(script, check->options->params, &check->problems, &check->plan, error);
    check->columns = arena_alloc(check->arena, check->plan.tables.count + 1, sizeof(Columns));
    TRY(arena_check(check->arena, error));
    if (loaded == EBB_OK || check->plan.tables.count) {
        TRY(peek(check, script, error));
        portable_check(&check->plan, check->options, &check->problems);
        check_columns(check, &check->problems);
        check_declared(check);
    }
    problems_uphold(&check->problems);
    if (check->problems.errors) {
        return report_failure(check, output, error);
    }
    Text text = {.arena = check->arena};
    if (check->options->graph) {
        graph_draw(&text, &check->plan);
    } else {
        add_explanation(&text, check);
    }
    TRY(arena_check(check->arena, error));
    return output_text(output, text_string(&text), error);
}

EbbStatus ebb_check(const EbbOptions *options, const char *script, FILE *out, EbbError *error) {
    Arena arena = {0};
    Check check = {.options = options, .arena = &arena, .problems = {.arena = &arena}};
    dialect_choose(&arena, options);
    const EbbStatus status = check_script(&check, script, output_for(options, out), error);
    arena_free(&arena);
    return status;
}
