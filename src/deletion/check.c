/* The part of sources.h that checks imports against columns, each other's included. */
#include "deletion/sources.h"

#include "change/check.h"
#include "change/lookup.h"
#include "deletion/scope.h"

static void check_names(const PlanTable *table, NameList names, const Columns *columns,
                        Problems *problems) {
    EACH(name, names) {
        if (columns[table->index].count) {
            problems_find_column(problems, *name, table->name, columns[table->index]);
        }
    }
}

static void check_matches(const PlanTable *table, Matches matches, const Columns *columns,
                          Problems *problems) {
    EACH(match, matches) {
        if (match->table) {
            check_names(match->table, match->theirs, columns, problems);
        }
        check_names(table, match->ours, columns, problems);
    }
}

void sources_check(const Plan *plan, const Columns *columns, Problems *problems) {
    EACH(item, plan->tables) {
        const PlanTable *table = *item;
        if (table->kind != TABLE_SOURCE) {
            continue;
        }
        if (columns[table->index].count) {
            check_import(table, columns[table->index], problems);
        }
        check_matches(table, table->lists, columns, problems);
        check_matches(table, table->import->parents, columns, problems);
        check_matches(table, table->import->erased_with, columns, problems);
        lookup_check(table, table->import->protected_if, columns, problems);
        lookup_check(table, table->import->outdated_if, columns, problems);
        if (table->import->scope) {
            scope_check(table, columns, problems);
        }
    }
}
