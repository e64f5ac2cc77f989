/* The condition becomes SQL about the stored row `t`. Each ancestor that it reads is joined along
 * the PARENT links, and each DELIVERED list becomes a work table. */
#include "deletion/scope.h"

#include "base/clock.h"
#include "base/text.h"
#include "change/lookup.h"
#include "deletion/candidates.h"
#include "deletion/gates.h"
#include "deletion/rights.h"
#include "deletion/scope.sql.h"

typedef struct Resolver {
    Lookups lookups;

    /* Only in a run: */
    Text joins;
    Names aliases;
    EbbStatus status;
    const char *closed_by; /* the first list that is missing or empty */
} Resolver;

static ExprTable expr_table(const Resolver *resolver, const PlanTable *table, const char *alias) {
    return (ExprTable){table->name, alias, resolver->lookups.columns[table->index]};
}

/* Gives the alias under which the ancestor is joined. */
static const char *join_ancestor(const ExprScope *scope, const PlanTable *ancestor) {
    Resolver *resolver = scope->context;
    Arena *arena = scope->problems->arena;
    const Matches path = plan_path_to_ancestor(arena, resolver->lookups.table, ancestor);
    ExprTable child = expr_table(resolver, resolver->lookups.table, "t");
    EACH(link, path) {
        const char *alias = arena_format(arena, "%s_%zu", child.alias, link->table->index);
        const ExprTable parent = expr_table(resolver, link->table, alias);
        if (resolver->lookups.loads.count && !names_have(resolver->aliases, alias)) {
            LIST_ADD(arena, &resolver->aliases, alias);
            text_addf(&resolver->joins, "\nLEFT JOIN %s %s ON %s",
                      candidates_everyone(loads_find(resolver->lookups.loads, link->table)), alias,
                      expr_match(scope->problems, link, &parent, &child));
        }
        child = parent;
    }
    return child.alias;
}

static const char *keep_list(Resolver *resolver, const Expr *expr, Value value) {
    const Load *owner = loads_find(resolver->lookups.loads, expr->table);
    Sql sql = owner->sql;
    int64_t count = 0;
    sql_bind(&sql, "value", value.sql);
    if (resolver->status == EBB_OK && load_voices(owner, VOICE_ROWS)) {
        resolver->status = sql_keep(&sql, "list", SQL_LIST, &count);
    }
    if (count == 0 && !resolver->closed_by) {
        resolver->closed_by = arena_format(sql.arena, "%s.%s", expr->table->name, expr->text);
    }
    return count ? sql_fill(&sql, "{list}") : "";
}

static Value resolve_delivered(const ExprScope *scope, const Expr *expr) {
    Resolver *resolver = scope->context;
    Arena *arena = scope->problems->arena;
    const Value sought = expr_value(scope, expr->arguments.items[0]);
    const Value listed = lookup_column(scope, expr, expr->table, "d");
    const char *list = resolver->lookups.loads.count ? keep_list(resolver, expr, listed) : "";
    const char *equal = expr_equal(arena, sought, (Value){.sql = "l.value", .type = listed.type});
    return (Value){.sql = arena_format(arena,
                                       "(CASE WHEN %s IS NOT NULL THEN EXISTS (SELECT 1 FROM %s l "
                                       "WHERE %s) END)",
                                       sought.sql, list, equal),
                   .type = {.kind = TYPE_BOOLEAN}};
}

static Value resolve(const ExprScope *scope, const Expr *expr) {
    const Resolver *resolver = scope->context;
    if (expr->kind == EXPR_DELIVERED) {
        return resolve_delivered(scope, expr);
    }
    if (expr->kind == EXPR_EXISTS || expr->aliased || !expr->table ||
        expr->table == resolver->lookups.table) {
        return lookup_resolve(scope, expr);
    }
    return lookup_column(scope, expr, expr->table, join_ancestor(scope, expr->table));
}

static const char *condition(Resolver *resolver, Problems *problems, const char *now) {
    const ExprScope scope = {.problems = problems,
                             .now = now,
                             .resolve = resolve,
                             .context = resolver,
                             .clause = "DELETEWHERE"};
    return expr_condition(&scope, resolver->lookups.table->import->scope);
}

void scope_check(const PlanTable *table, const Columns *columns, Problems *problems) {
    Resolver resolver = {.lookups = {.table = table, .columns = columns}};
    condition(&resolver, problems, CLOCK_ANY_MOMENT);
}

/* Such as a condition that a parameter switches off. */
static bool is_never(const Expr *expr) {
    if (expr->kind == EXPR_OPERATOR && name_equal(expr->text, "AND")) {
        return is_never(expr->arguments.items[0]) || is_never(expr->arguments.items[1]);
    }
    return expr->kind == EXPR_CONSTANT && expr->type.kind == TYPE_BOOLEAN &&
           name_equal(expr->text, "false");
}

static EbbStatus may_find(const Load *load, bool *possible) {
    const Import *import = load->import;
    *possible =
        import->scope && !load->fresh && !load->malformed && !load_voices(load, VOICE_MISSING);
    if (!*possible || !import->replaces) {
        return EBB_OK;
    }
    /* A full delivery mostly lacks nothing, which is found sooner than a condition is planned.
     * One too small to be claimed mostly does lack something. */
    int64_t lacking = load->claiming ? load->unseen : 1;
    *possible = load_speaks(load) && !is_never(import->scope);
    if (*possible && lacking && (load->claiming || load->batch->options->no_fast_path)) {
        TRY(sql_number(&load->sql, "SELECT 1 FROM {undelivered} u LIMIT 1", &lacking));
    }
    *possible = *possible && lacking;
    return EBB_OK;
}

static EbbStatus count_missing(Load *load) {
    Sql *sql = &load->sql;
    TRY(problems_check(load->batch->problems, sql->error));
    sql_bind_query(sql, "missing", SQL_IN_SCOPE);
    TRY(sql_number(sql, "SELECT count(*) FROM {missing} t WHERE _ebb_was = 'live'",
                   &load->summary->missing));
    return EBB_OK;
}

static EbbStatus add_missing(Load *load) {
    Sql *sql = &load->sql;
    const char *bar = rights_bar(load), *gate = gates_window(load);
    int64_t added;
    if (bar) {
        sql_bind(sql, "bar", bar);
        gate = arena_format(sql->arena, "coalesce(%s, {bar})", gate ? gate : "NULL");
    }
    TRY(candidates_add(load, (Evidence){.reason = "scope", .query = SQL_IN_SCOPE, .gate = gate},
                       &added));
    load->barred = bar && added;
    return EBB_OK;
}

EbbStatus scope_find(Loads loads, Load *load) {
    Sql *sql = &load->sql;
    bool possible;
    TRY(may_find(load, &possible));
    if (!possible) {
        return EBB_OK;
    }
    TRY(lookup_prepare_scope(load));
    Resolver resolver = {.lookups = {load->plan, batch_columns(load->batch), loads},
                         .joins = {.arena = sql->arena}};
    TRY(arena_check(sql->arena, sql->error));
    sql_bind(sql, "in_scope", condition(&resolver, load->batch->problems, load->batch->now));
    TRY(resolver.status);
    const bool counting = load->import->replaces && !load->batch->options->replace;
    if (resolver.closed_by && counting) {
        return EBB_OK;
    }
    if (resolver.closed_by) {
        summary_note(sql->arena, load->summary,
                     "Nothing is deleted by scope, since the delivery has no values of %s.",
                     resolver.closed_by);
        return EBB_OK;
    }
    const bool plain = !load_has_systems(load) && load_speaks(load);
    sql_bind_query(sql, "versions",
                   load->merged ? SQL_STANDING_VERSIONS : "SELECT * FROM {rows} t");
    sql_bind_query(sql, "lacking", plain ? "SELECT * FROM {undelivered} u" : SQL_LACKING);
    sql_bind(sql, "ancestors", text_string(&resolver.joins));
    sql_bind(sql, "distinct",
             resolver.aliases.count ? "DISTINCT" : ""); /* a join may repeat a row */
    candidates_cause(load, "{delivery}");
    return counting ? count_missing(load) : add_missing(load);
}
