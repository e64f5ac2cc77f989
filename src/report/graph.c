/* Each table becomes a node, known by its place in the plan, so that names appear only in labels.
 * A solid arrow carries rows; a dotted one carries evidence for deletions. */
#include "report/graph.h"

#include "report/display.h"
#include "report/explain.h"

#include <string.h>

/* Mermaid reads HTML and Markdown in labels, so punctuation is written as entity codes. */
static void add_label(Text *text, const char *name) {
    const char *shown = display_string(text->arena, name);
    for (const char *c = shown; *c; c++) {
        const bool inner_underscore = *c == '_' && c > shown && !strchr("_ ", c[-1]) && c[1];
        if (strchr("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", *c) && !inner_underscore) {
            text_addf(text, "#%d;", *c);
        } else {
            text_add_bytes(text, c, 1);
        }
    }
}

static void add_node(Text *text, const PlanTable *table) {
    static const char *const shapes[][2] = {[TABLE_SOURCE] = {"[(", ")]"},
                                            [TABLE_TRACK_SET] = {"([", "])"},
                                            [TABLE_DATASET] = {"[", "]"}};
    text_addf(text, "  t%zu%s\"", table->index, shapes[table->kind][0]);
    add_label(text, table->name);
    text_addf(text, "<br>%s%s\"%s\n", explain_kind(text->arena, table),
              table->flag ? ", soft deletes" : "", shapes[table->kind][1]);
}

/* The arrows into one table. */
typedef struct Arrows {
    Text *text;
    const PlanTable *to;
    Names drawn;
} Arrows;

static void add_arrow(Arrows *arrows, const PlanTable *from, const char *arrow) {
    Arena *arena = arrows->text->arena;
    const char *line =
        arena_format(arena, "  t%zu %s t%zu\n", from->index, arrow, arrows->to->index);
    if (!names_have(arrows->drawn, line)) {
        LIST_ADD(arena, &arrows->drawn, line);
        text_add(arrows->text, line);
    }
}

static bool add_scope_arrow(const Expr *expr, void *context) {
    if (expr->kind == EXPR_DELIVERED || expr->kind == EXPR_EXISTS) {
        add_arrow(context, expr->table, "-.->|scope|");
    }
    return false;
}

static void add_inputs(Arrows *arrows, const Query *query, bool runs_again) {
    EACH(input, query->inputs) {
        add_arrow(arrows, input->table,
                  !runs_again                             ? "-->|full load|"
                  : explain_propagates(arrows->to, input) ? "-->"
                                                          : "-->|no deletions|");
    }
}

static void add_arrows(Text *text, const PlanTable *table) {
    Arrows arrows = {.text = text, .to = table};
    if (table->dataset) {
        add_inputs(&arrows, table->dataset->query, !table->dataset->phased);
        if (table->dataset->incremental) {
            add_inputs(&arrows, table->dataset->incremental, true);
        }
    } else if (table->import) {
        EACH(link, table->import->parents) {
            add_arrow(&arrows, link->table, "-.->|cascade|");
        }
        expr_any(table->import->scope, add_scope_arrow, &arrows);
    } else {
        add_arrow(&arrows, table->tracked, "-.->|absent keys|");
    }
    EACH(list, table->lists) {
        add_arrow(&arrows, list->table, "-.->|delete list|");
    }
}

void graph_draw(Text *text, const Plan *plan) {
    text_add(text, "flowchart LR\n");
    EACH(table, plan->tables) {
        add_node(text, *table);
    }
    EACH(table, plan->tables) {
        add_arrows(text, *table);
    }
}
