/* Questions that several stages ask of a finished plan. */
#include "script/plan.h"

#include "script/bounds.h"

Names name_list_texts(Arena *arena, NameList names) {
    Names texts = {0};
    EACH(name, names) {
        LIST_ADD(arena, &texts, name->text);
    }
    return texts;
}

static bool any_of(Exprs exprs, bool (*test)(const Expr *expr, void *context), void *context) {
    EACH(expr, exprs) {
        if (expr_any(*expr, test, context)) {
            return true;
        }
    }
    return false;
}

bool expr_any(const Expr *expr, bool (*test)(const Expr *expr, void *context), void *context) {
    if (!expr) {
        return false;
    }
    if (test(expr, context) || any_of(expr->arguments, test, context)) {
        return true;
    }
    if (!expr->over) {
        return false;
    }
    EACH(sort, expr->over->order) {
        if (expr_any(sort->value, test, context)) {
            return true;
        }
    }
    return any_of(expr->over->partition, test, context);
}

static bool is_clock(const Expr *expr, void *context) {
    (void)context;
    static const char *const clocks[] = {"CURRENT_DATE", "CURRENT_TIMESTAMP", "NOW", "SYSDATE"};
    for (size_t i = 0; expr->kind == EXPR_CALL && i < COUNT_OF(clocks); i++) {
        if (name_equal(expr->text, clocks[i])) {
            return true;
        }
    }
    return false;
}

bool expr_reads_clock(const Expr *expr) {
    return expr_any(expr, is_clock, NULL);
}

bool plan_uses_as_list(const Plan *plan, const PlanTable *table) {
    EACH(user, plan->tables) {
        EACH(list, (*user)->lists) {
            if (list->table == table) {
                return true;
            }
        }
    }
    return false;
}

/* The keys in the track set of a dataset's input were weighed as they entered it, under the input's
 * limits. Only a limit of the dataset's own has them weighed again. */
bool plan_weighs_list(const PlanTable *table, const Match *list) {
    if (!table->dataset || table->max_deletes.kind != LIMIT_DEFAULT) {
        return true;
    }
    EACH(input, table->dataset->query->inputs) {
        if (input->table == list->table->tracked) {
            return false;
        }
    }
    return true;
}

/* A link that the search has followed, and the position of the step that led to it. */
typedef struct Step {
    const Match *link;
    const PlanTable *table;
    size_t previous;
} Step;

static void add_path(Arena *arena, Matches *path, const Step *steps, size_t last) {
    if (last > 0) {
        add_path(arena, path, steps, steps[last].previous);
        LIST_ADD(arena, path, *steps[last].link);
    }
}

Matches plan_path_to_ancestor(Arena *arena, const PlanTable *table, const PlanTable *ancestor) {
    Matches path = {0};
    LIST(Step) steps = {0};
    bool seen[MAX_DEFINITIONS] = {0};
    seen[table->index] = true;
    LIST_ADD(arena, &steps, (Step){.table = table});
    for (size_t i = 0; i < steps.count && steps.items[i].table->import; i++) {
        const Matches parents = steps.items[i].table->import->parents;
        EACH(link, parents) {
            if (link->table == ancestor) {
                add_path(arena, &path, steps.items, i);
                LIST_ADD(arena, &path, *link);
                return path;
            }
            if (link->table && !seen[link->table->index]) {
                seen[link->table->index] = true;
                LIST_ADD(arena, &steps, (Step){link, link->table, i});
            }
        }
    }
    return path;
}

const Match *plan_agency_link(const PlanTable *table) {
    EACH(link, table->import->parents) {
        if (link->table->index < table->index && link->table->import->has_agency) {
            return link;
        }
    }
    return NULL;
}

bool plan_has_sender(const Plan *plan) {
    EACH(table, plan->tables) {
        if ((*table)->import && (*table)->import->sender.text) {
            return true;
        }
    }
    return false;
}
