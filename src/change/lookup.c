#include "change/lookup.h"

#include "base/clock.h"

Value lookup_column(const ExprScope *scope, const Expr *expr, const PlanTable *table,
                    const char *alias) {
    const Lookups *lookups = scope->context;
    const Columns columns = lookups->columns[table->index];
    const Column *column =
        columns.count ? problems_find_column(scope->problems, (Name){expr->text, expr->place},
                                             table->name, columns)
                      : NULL;
    return column ? expr_column(scope->problems->arena, alias, column) : (Value){.sql = "NULL"};
}

/* The space keeps it apart from the aliases in templates. */
static const char *alias_of(Arena *arena, const Expr *expr) {
    return sql_name(arena, arena_format(arena, "row %s", expr->qualifier));
}

/* Nothing is known of the delivered rows of a source that delivered none, so that NOT EXISTS is no
 * evidence either. */
static Value resolve_exists(const ExprScope *scope, const Expr *expr) {
    const Lookups *lookups = scope->context;
    Arena *arena = scope->problems->arena;
    const char *condition = expr_condition(scope, expr->arguments.items[0]);
    const Load *owner = loads_find(lookups->loads, expr->table);
    Value value = {.sql = "CAST(NULL AS BOOLEAN)", .type = {.kind = TYPE_BOOLEAN}};
    if (owner && !expr->delivered && (owner->fresh || !owner->memory.loaded)) {
        value.sql = "FALSE";
    } else if (owner && (!expr->delivered || load_voices(owner, VOICE_ROWS))) {
        const char *rows =
            sql_fill(&owner->sql, expr->delivered ? "{delivered}"
                                                  : "(SELECT * FROM {rows} t WHERE NOT _ebb_dead)");
        value.sql = arena_format(arena, "(EXISTS (SELECT 1 FROM %s %s WHERE %s))", rows,
                                 alias_of(arena, expr), condition);
    }
    return value;
}

Value lookup_resolve(const ExprScope *scope, const Expr *expr) {
    const Lookups *lookups = scope->context;
    if (expr->kind == EXPR_EXISTS) {
        return resolve_exists(scope, expr);
    }
    return expr->aliased
               ? lookup_column(scope, expr, expr->table, alias_of(scope->problems->arena, expr))
               : lookup_column(scope, expr, lookups->table, "t");
}

static const char *compile(Lookups lookups, const Expr *condition, Problems *problems,
                           const char *now) {
    const ExprScope scope = {
        .problems = problems, .now = now, .resolve = lookup_resolve, .context = &lookups};
    return condition && lookups.columns ? arena_format(problems->arena, "coalesce(%s, FALSE)",
                                                       expr_condition(&scope, condition))
                                        : "FALSE";
}

const char *lookup_condition(const Load *load, const Expr *condition) {
    return compile((Lookups){load->plan, batch_columns(load->batch), load->all}, condition,
                   load->batch->problems, load->batch->now);
}

void lookup_check(const PlanTable *table, const Expr *condition, const Columns *columns,
                  Problems *problems) {
    compile((Lookups){.table = table, .columns = columns}, condition, problems, CLOCK_ANY_MOMENT);
}
