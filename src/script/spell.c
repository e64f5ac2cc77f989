/* An expression back to script text, with functions and parameters as they were expanded, and
 * brackets only where the meaning needs them. */
#include "script/plan.h"

#include "base/text.h"

typedef enum Rank { OR, AND, NOT, TEST, SUM, PRODUCT, SIGN, ATOM } Rank;

static void add_expr(Text *text, const Expr *expr, Rank least);

static Rank rank_of(const Expr *expr) {
    static const struct {
        const char *name;
        Rank rank;
    } ranks[] = {{"OR", OR}, {"AND", AND},   {"NOT", NOT},   {"+", SUM},
                 {"-", SUM}, {"*", PRODUCT}, {"/", PRODUCT}, {"NEGATE", SIGN}};
    if (expr->kind != EXPR_OPERATOR) {
        return expr->kind == EXPR_DELIVERED ? TEST : ATOM;
    }
    for (size_t i = 0; i < COUNT_OF(ranks); i++) {
        if (name_equal(expr->text, ranks[i].name)) {
            return ranks[i].rank;
        }
    }
    return TEST;
}

static void add_list(Text *text, Exprs exprs, size_t first) {
    for (size_t i = first; i < exprs.count; i++) {
        text_add(text, i > first ? ", " : "");
        add_expr(text, exprs.items[i], OR);
    }
}

static void add_constant(Text *text, const Expr *expr) {
    if (type_is_time(expr->type)) {
        text_addf(text, "%s '%s'", type_name(text->arena, expr->type), expr->text);
    } else if (expr->type.kind == TYPE_TEXT) {
        text_add_quoted(text, expr->text, '\'');
    } else {
        text_add(text, expr->text);
    }
}

static void add_operator(Text *text, const Expr *expr) {
    const Expr *const *arguments = expr->arguments.items;
    const Rank rank = rank_of(expr);
    if (rank == NOT || rank == SIGN) {
        text_add(text, rank == NOT ? "NOT " : "-");
        add_expr(text, arguments[0], ATOM);
        return;
    }
    add_expr(text, arguments[0], rank == TEST ? SUM : rank);
    if (name_equal(expr->text, "ISNULL")) {
        text_add(text, " IS NULL");
    } else if (name_equal(expr->text, "IN")) {
        text_add(text, " IN (");
        add_list(text, expr->arguments, 1);
        text_add(text, ")");
    } else {
        for (size_t i = 1; i < expr->arguments.count; i++) {
            text_addf(text, " %s ", i == 1 ? expr->text : "AND");
            add_expr(text, arguments[i], rank <= AND ? rank : (Rank)(rank + 1));
        }
    }
}

static void add_window(Text *text, const Window *window) {
    text_add(text, window->partition.count ? " OVER (PARTITION BY " : " OVER (");
    add_list(text, window->partition, 0);
    EACH(sort, window->order) {
        text_add(text, sort != window->order.items ? ", "
                       : window->partition.count   ? " ORDER BY "
                                                   : "ORDER BY ");
        add_expr(text, sort->value, OR);
        text_add(text, sort->descending ? " DESC" : "");
        if (sort->nulls_first == sort->descending) {
            text_add(text, sort->nulls_first ? " NULLS FIRST" : " NULLS LAST");
        }
    }
    text_addf(text, "%s%s)", window->frame ? " " : "", window->frame ? window->frame : "");
}

static void add_call(Text *text, const Expr *expr) {
    const bool star = name_equal(expr->text, "COUNT") && !expr->arguments.count;
    text_addf(text, "%s(%s", expr->text, star ? "*" : expr->distinct ? "DISTINCT " : "");
    add_list(text, expr->arguments, 0);
    text_add(text, expr->ignore_nulls ? " IGNORE NULLS)" : ")");
    if (expr->over) {
        add_window(text, expr->over);
    }
}

static void add_case(Text *text, Exprs parts) {
    text_add(text, "CASE");
    for (size_t i = 0; i < parts.count; i++) {
        text_add(text, i % 2 ? " THEN " : i + 1 < parts.count ? " WHEN " : " ELSE ");
        add_expr(text, parts.items[i], OR);
    }
    text_add(text, " END");
}

static void add_expr(Text *text, const Expr *expr, Rank least) {
    const bool bracketed = rank_of(expr) < least;
    text_add(text, bracketed ? "(" : "");
    switch (expr->kind) {
    case EXPR_CONSTANT:
        add_constant(text, expr);
        break;
    case EXPR_COLUMN:
        text_addf(text, "%s%s%s", expr->qualifier ? expr->qualifier : "",
                  expr->qualifier ? "." : "", expr->text);
        break;
    case EXPR_THIS:
        text_addf(text, "THIS.%s", expr->text);
        break;
    case EXPR_OPERATOR:
        add_operator(text, expr);
        break;
    case EXPR_CALL:
        add_call(text, expr);
        break;
    case EXPR_CAST:
        text_add(text, "CAST(");
        add_list(text, expr->arguments, 0);
        text_addf(text, " AS %s)", type_name(text->arena, expr->type));
        break;
    case EXPR_CASE:
        add_case(text, expr->arguments);
        break;
    case EXPR_EXISTS:
        text_addf(text, "EXISTS(%s %s AS %s WHERE ", expr->delivered ? "DELIVERED" : "STORED",
                  expr->text, expr->qualifier);
        add_list(text, expr->arguments, 0);
        text_add(text, ")");
        break;
    case EXPR_DELIVERED:
        add_expr(text, expr->arguments.items[0], SUM);
        text_addf(text, " IN DELIVERED(%s.%s)", expr->table->name, expr->text);
    }
    text_add(text, bracketed ? ")" : "");
}

const char *expr_spell(Arena *arena, const Expr *expr) {
    Text text = {.arena = arena};
    add_expr(&text, expr, OR);
    return text_string(&text);
}
