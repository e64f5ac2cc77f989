/* Maintains counts, exact sums, minimums and maximums without reading the unchanged input rows.
 *
 * The query over the removed rows and over the added ones gives two sets of totals, which adjust
 * the stored ones. That leaves a few groups in doubt: one that may be empty now, one whose sum may
 * have no terms left, and one that lost its minimum or maximum. Only those are computed again. */
#include "dataset/upkeep.h"

#include "dataset/totals.sql.h"
#include "engine/dialect.h"

typedef struct Rule {
    const char *function;
    const char *value, *certain, *alive;
    const char *beats;
} Rule;

static const Rule PLAIN = {.value = SQL_PLAIN};
static const Rule RULES[] = {{"COUNT", SQL_SUM, NULL, SQL_SUM_ALIVE, NULL},
                             {"SUM", SQL_SUM, SQL_SUM_CERTAIN, SQL_SUM_ALIVE, NULL},
                             {"MIN", SQL_EXTREME, SQL_EXTREME_CERTAIN, SQL_EXTREME_ALIVE, "<"},
                             {"MAX", SQL_EXTREME, SQL_EXTREME_CERTAIN, SQL_EXTREME_ALIVE, ">"}};

/* NULL if the output cannot be adjusted to exactly what computing it again would give. */
static const Rule *rule_for(const Output *output) {
    if (!output->value.aggregate) {
        return &PLAIN;
    }
    const Expr *expr = output->expr;
    if (!expr || !expr_is_aggregate(expr) || expr->distinct || output->converted) {
        return NULL;
    }
    const TypeKind kind = output->value.type.kind;
    for (const Rule *rule = RULES; rule < RULES + COUNT_OF(RULES); rule++) {
        if (name_equal(rule->function, expr->text)) {
            return rule->beats || kind == TYPE_INTEGER || kind == TYPE_DECIMAL ? rule : NULL;
        }
    }
    return NULL;
}

const Feed *totals_cause(const Upkeep *upkeep) {
    const Shape *shape = upkeep->shape;
    if (upkeep->view || upkeep->retains || !shape->groups.count || shape->default_row.count) {
        return NULL;
    }
    EACH(output, shape->outputs) {
        if (!rule_for(output) || output->grouped != names_have(shape->face.key, output->name)) {
            return NULL;
        }
    }
    const Feed *cause = query_sole_driver(shape);
    /* Each of its rows must add to the totals by itself, whatever other rows it has. */
    const bool additive = cause && !cause->optional && !cause->distinct;
    return additive && shape->plan->dataset->group_by.count == shape->face.key.count ? cause : NULL;
}

static void bind_rules(Sql *sql, const Shape *shape) {
    Arena *arena = sql->arena;
    Names values = {0}, certain = names_of(arena, "TRUE"), alive = names_of(arena, "a._ebb_here");
    EACH(output, shape->outputs) {
        const Rule *rule = rule_for(output);
        const char *name = sql_name(arena, output->name);
        Sql column = *sql;
        sql_bind(&column, "c", name);
        sql_bind(&column, "type", dialect_type(arena, output->value.type));
        sql_bind(&column, "beats", rule->beats ? rule->beats : "");
        LIST_ADD(arena, &values,
                 arena_format(arena, "%s AS %s", sql_fill(&column, rule->value), name));
        if (rule->certain) {
            LIST_ADD(arena, &certain, sql_fill(&column, rule->certain));
        }
        if (rule->alive) {
            LIST_ADD(arena, &alive, sql_fill(&column, rule->alive));
        }
    }
    sql_bind(sql, "values", names_join(arena, values, ", "));
    sql_bind(sql, "certain", names_join(arena, certain, " AND "));
    sql_bind(sql, "alive", names_join(arena, alive, " OR "));
}

EbbStatus totals_adjust(const Upkeep *upkeep, const Feed *cause, Comparison *comparison) {
    const Shape *shape = upkeep->shape;
    Sql sql = upkeep->sql;
    bind_rules(&sql, shape);
    sql_bind_template(&sql, "same_group",
                      arena_format(sql.arena, "{key|%s| AND }",
                                   dialect_same(sql.arena, "t.@", "COALESCE(a.@, r.@)")));
    sql_bind(&sql, "added",
             query_rows(&sql, shape, (Reading){VERSION_NOW, cause, VERSION_AFTER, NULL}));
    sql_bind(&sql, "removed",
             query_rows(&sql, shape, (Reading){VERSION_NOW, cause, VERSION_BEFORE, NULL}));
    TRY(sql_keep(&sql, "totals", SQL_TOTALS, NULL));
    int64_t doubtful;
    TRY(sql_keep(&sql, "doubtful", SQL_DOUBTFUL, &doubtful));
    const char *again = query_rows(&sql, shape, (Reading){.keys = sql_fill(&sql, "{doubtful}")});
    sql_bind(&sql, "recomputed", doubtful ? arena_format(sql.arena, "UNION ALL %s", again) : "");
    *comparison =
        (Comparison){.fresh = sql_fill(&sql, SQL_FRESH), .stored = sql_fill(&sql, SQL_STORED)};
    return EBB_OK;
}
