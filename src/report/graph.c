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
    Arena *arena;
    const PlanTable *to;
    GraphArrows list;
} Arrows;

static void add_arrow(Arrows *arrows, GraphArrow arrow) {
    EACH(known, arrows->list) {
        if (known->from == arrow.from && name_equal(known->label, arrow.label)) {
            return;
        }
    }
    LIST_ADD(arrows->arena, &arrows->list, arrow);
}

static bool add_scope_arrow(const Expr *expr, void *context) {
    if (expr->kind == EXPR_DELIVERED || expr->kind == EXPR_EXISTS) {
        add_arrow(context, (GraphArrow){expr->table, true, "scope", "scope"});
    }
    return false;
}

static void add_inputs(Arrows *arrows, const Query *query, bool runs_again) {
    EACH(input, query->inputs) {
        const bool propagates = runs_again && explain_propagates(arrows->to, input);
        const char *label = !runs_again ? "full load" : propagates ? NULL : "no deletions";
        add_arrow(arrows,
                  (GraphArrow){input->table, false, label, propagates ? "propagated" : NULL});
    }
}

GraphArrows graph_arrows(Arena *arena, const PlanTable *table) {
    Arrows arrows = {.arena = arena, .to = table};
    if (table->dataset) {
        add_inputs(&arrows, table->dataset->query, !table->dataset->phased);
        if (table->dataset->incremental) {
            add_inputs(&arrows, table->dataset->incremental, true);
        }
    } else if (table->import) {
        EACH(link, table->import->parents) {
            add_arrow(&arrows, (GraphArrow){link->table, true, "cascade", "cascade"});
        }
        expr_any(table->import->scope, add_scope_arrow, &arrows);
    } else {
        add_arrow(&arrows, (GraphArrow){table->tracked, true, "absent keys", NULL});
    }
    EACH(list, table->lists) {
        add_arrow(&arrows, (GraphArrow){list->table, true, "delete list", "listed"});
    }
    return arrows.list;
}

static void add_arrows(Text *text, const PlanTable *table) {
    const GraphArrows arrows = graph_arrows(text->arena, table);
    EACH(arrow, arrows) {
        text_addf(text, "  t%zu %s%s t%zu\n", arrow->from->index, arrow->evidence ? "-.->" : "-->",
                  arrow->label ? arena_format(text->arena, "|%s|", arrow->label) : "",
                  table->index);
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
