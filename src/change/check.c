#include "change/check.h"

#include "base/clock.h"
#include "expr/expr.h"

static const Column *find(const PlanTable *table, Name name, Columns columns, Problems *problems) {
    const Column *column =
        name.text ? problems_find_column(problems, name, table->name, columns) : NULL;
    return column && column->type.kind != TYPE_UNKNOWN ? column : NULL;
}

static void require(bool suits, const Column *column, Name name, const char *what,
                    Problems *problems) {
    if (!suits) {
        problems_add(problems, name.place,
                     "%s holds %s values, but here it must be %s. Declare its type in DEFINE "
                     "SOURCE to find the values that are not",
                     column->name, type_name(problems->arena, column->type), what);
    }
}

static void check_times(const PlanTable *table, Columns columns, Problems *problems) {
    const Import *import = table->import;
    const Name times[] = {import->ied, import->stability_column, import->deleted_at};
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        const Column *column = find(table, times[i], columns, problems);
        require(!column || type_is_time(column->type), column, times[i], "a date or timestamp",
                problems);
    }
    const Column *lud = find(table, import->lud, columns, problems);
    if (lud && import->deleted_at.text) {
        require(type_is_time(lud->type), lud, import->lud,
                "a date or timestamp, to be compared with DELETEDAT", problems);
    } else if (lud) {
        require(type_is_time(lud->type) || type_is_number(lud->type), lud, import->lud,
                "a timestamp, date or number", problems);
    }
}

void check_clashes(const PlanTable *table, Columns columns, Problems *problems) {
    if (columns_find(columns, table->flag)) {
        problems_add(problems, table->place,
                     "%s has a column named %s, so its flag needs another name: write "
                     "DELETETYPE[SOFT[name]]",
                     table->name, table->flag);
    }
    if (table->import->history &&
        (columns_find(columns, "valid_from") || columns_find(columns, "valid_to"))) {
        problems_add(problems, table->place,
                     "HISTORY adds the columns valid_from and valid_to, and %s has one of them "
                     "already; rename its columns with COLPREFIX",
                     table->name);
    }
}

void check_import(const PlanTable *table, Columns columns, Problems *problems) {
    EACH(part, table->key) {
        problems_find_column(problems, *part, table->name, columns);
    }
    find(table, table->import->agency, columns, problems);
    check_times(table, columns, problems);
    check_clashes(table, columns, problems);
    ExprTable own = {.name = table->name, .alias = "t", .columns = columns};
    const ExprScope scope = {.problems = problems,
                             .now = CLOCK_ANY_MOMENT,
                             .resolve = expr_resolve_in_table,
                             .context = &own};
    const Expr *const conditions[] = {table->import->filter, table->import->deleted_if};
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        if (conditions[i]) {
            expr_condition(&scope, conditions[i]);
        }
    }
}
