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
            expr->delivered && owner->looked_up
                ? owner->looked_up
                : sql_fill(&owner->sql, expr->delivered
                                            ? "{delivered}"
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

static bool looks_at_stored(const Expr *expr, void *context) {
    const PlanTable *const *table = context;
    return expr->kind == EXPR_EXISTS && !expr->delivered && expr->table == *table;
}

bool lookup_reads_stored(const Load *owner) {
    const PlanTable *table = owner->plan;
    EACH(load, owner->all) {
        const Import *import = load->import;
        const Expr *conditions[] = {import->scope, import->protected_if, import->outdated_if};
        for (size_t i = 0; i < COUNT_OF(conditions); i++) {
            if (expr_any(conditions[i], looks_at_stored, (void *)&table)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct Wanted {
    const Load *owner;
    Names columns;
} Wanted;

static bool note_column(const Expr *expr, void *context) {
    Wanted *wanted = context;
    Arena *arena = wanted->owner->sql.arena;
    if (expr->kind == EXPR_COLUMN && expr->aliased && expr->table == wanted->owner->plan) {
        wanted->columns = names_union(arena, wanted->columns, names_of(arena, expr->text));
    }
    return false;
}

static bool looks_into(const Expr *expr, void *context) {
    const Load *owner = context;
    return expr->kind == EXPR_EXISTS && expr->delivered && expr->table == owner->plan;
}

static EbbStatus keep_looked_up(Load *owner) {
    Sql sql = owner->sql;
    Wanted wanted = {owner, {0}};
    EACH(load, owner->all) {
        expr_any(load->import->scope, note_column, &wanted);
        expr_any(load->import->protected_if, note_column, &wanted);
    }
    sql_bind_columns(&sql, "wanted",
                     columns_pick(sql.arena, owner->table->columns, wanted.columns));
    TRY(sql_keep(&sql, "looked_up", "SELECT {wanted|@||1 AS _ebb_any} FROM {delivered} d", NULL));
    owner->looked_up = sql_fill(&sql, "{looked_up}");
    return EBB_OK;
}

EbbStatus lookup_prepare_scope(const Load *load) {
    EACH(owner, load->all) {
        if (!owner->looked_up && load_voices(owner, VOICE_ROWS) &&
            expr_any(load->import->scope, looks_into, owner)) {
            TRY(keep_looked_up(owner));
        }
    }
    return EBB_OK;
}
