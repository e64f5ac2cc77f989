/* An import's conditions, once every table is known. Each qualifier finds what it names: the import
 * itself, the row of an EXISTS round it, or an ancestor. */
#include "script/parser.h"

typedef struct Binding {
    Parser *parser;
    Draft *draft;
    bool scope;   /* parents' columns and DELIVERED lists may be used */
    bool lookups; /* EXISTS may be used */
} Binding;

static const PlanTable *find_ancestor(Parser *parser, Draft *draft, Name name) {
    const PlanTable *table = link_find_import(parser, name);
    if (!table || names_have(draft->ancestors, table->name)) {
        return table;
    }
    if (parser->problems->errors >= PROBLEMS_KEPT) {
        return NULL;
    }
    Arena scratch = {0};
    const bool linked = plan_path_to_ancestor(&scratch, &draft->table, table).count > 0;
    parser->arena->failed = parser->arena->failed || scratch.failed;
    arena_free(&scratch);
    if (linked) {
        LIST_ADD(parser->arena, &draft->ancestors, table->name);
    } else {
        problems_add(parser->problems, name.place,
                     "no PARENT link leads from %s to %s. Add PARENT[%s[key] MATCHING [column]]",
                     draft->table.name, name.text, name.text);
    }
    return linked ? table : NULL;
}

static void bind_column(Expr *expr, void *context) {
    const Binding *binding = context;
    const PlanTable *own = &binding->draft->table;
    Parser *parser = binding->parser;
    if (expr->kind == EXPR_THIS) {
        expr->kind = EXPR_COLUMN;
    } else if (expr->kind == EXPR_DELIVERED && !binding->scope) {
        problems_add(parser->problems, expr->place, "DELIVERED belongs in DELETEWHERE");
    } else if (expr->kind == EXPR_EXISTS && !binding->lookups) {
        problems_add(parser->problems, expr->place,
                     "EXISTS belongs in DELETEWHERE, REPLACEWHERE, PROTECTEDIF or OUTDATEDIF");
    } else if (expr->over) {
        problems_add(parser->problems, expr->place, "OVER belongs in a dataset's mappings");
    }
    if (expr->kind != EXPR_COLUMN || expr->aliased) {
        return;
    }
    /* The source's name before AS means this import too, unless another import has that name. */
    const bool is_own = !expr->qualifier || name_equal(expr->qualifier, own->name) ||
                        (name_equal(expr->qualifier, own->import->source.name) &&
                         !(binding->scope && registry_find(&parser->sources, expr->qualifier)));
    if (is_own) {
        expr->qualifier = NULL;
        if (!name_equal(expr->text, own->flag)) {
            expr->text = link_prefixed(parser, binding->draft, expr->text);
        }
    } else if (binding->scope) {
        expr->table = find_ancestor(parser, binding->draft, (Name){expr->qualifier, expr->place});
        expr->qualifier = expr->table ? expr->table->name : expr->qualifier;
    } else {
        problems_add(parser->problems, expr->place, "only the columns of %s can be used here",
                     own->name);
    }
}

/* TEMPLATEGUIDLIST is the delivered values of the parent's column that it is compared with, whether
 * that is named directly or through the column that refers to it. */
static void fill_template(const Binding *binding, Expr *list) {
    const Expr *column = list->arguments.items[0];
    if (column->kind == EXPR_COLUMN && column->qualifier) {
        list->table = column->table;
        list->text = column->text;
        return;
    }
    size_t links = 0;
    EACH(link, binding->draft->import.parents) {
        const Name *ours =
            column->kind == EXPR_COLUMN ? name_list_find(link->ours, column->text) : NULL;
        if (ours) {
            list->table = link->table;
            list->text = link->theirs.items[ours - link->ours.items].text;
            links++;
        }
    }
    if (links != 1) {
        problems_add(binding->parser->problems, list->place,
                     "TEMPLATEGUIDLIST must be compared with the column of one parent: declare "
                     "the PARENT, and write this.parent_table.column");
    }
}

static bool bind_list(const Expr *expr, void *context) {
    const Binding *binding = context;
    if (expr->kind != EXPR_DELIVERED || expr->table) {
        return false;
    }
    Expr *list = (Expr *)expr;
    if (!list->qualifier) {
        fill_template(binding, list);
        return false;
    }
    list->table = link_find_import(binding->parser, (Name){list->qualifier, list->place});
    if (list->table == &binding->draft->table) {
        list->text = link_prefixed(binding->parser, binding->draft, list->text);
    }
    return false;
}

static bool bind_alias(const Expr *expr, void *context) {
    const Expr *exists = context;
    if (expr->kind == EXPR_COLUMN && name_equal(expr->qualifier, exists->qualifier)) {
        ((Expr *)expr)->aliased = true;
        ((Expr *)expr)->table = exists->table;
    }
    return false;
}

/* Outer ones come first, so an inner alias of the same name has the last word. */
static bool bind_exists(const Expr *expr, void *context) {
    if (expr->kind == EXPR_EXISTS) {
        Expr *exists = (Expr *)expr;
        exists->table = link_find_import(context, (Name){expr->text, expr->place});
        expr_any(expr->arguments.items[0], bind_alias, exists);
    }
    return false;
}

static void bind_reaching(Binding *binding, const Expr *condition) {
    expr_any(condition, bind_exists, binding->parser);
    node_visit(condition, bind_column, binding);
    expr_any(condition, bind_list, binding);
}

void bind_import(Parser *parser, Draft *draft) {
    Binding binding = {.parser = parser, .draft = draft};
    node_visit(draft->import.filter, bind_column, &binding);
    node_visit(draft->import.deleted_if, bind_column, &binding);
    const size_t errors = parser->problems->errors;
    EACH(hop, draft->hops) {
        if (name_equal(hop->text, draft->table.name)) {
            problems_add(parser->problems, hop->place,
                         "a path cannot pass through %s itself; write this.column", hop->text);
        } else {
            find_ancestor(parser, draft, *hop);
        }
    }
    if (parser->problems->errors == errors) {
        binding.lookups = true;
        bind_reaching(&binding, draft->import.protected_if);
        bind_reaching(&binding, draft->import.outdated_if);
        binding.scope = true;
        bind_reaching(&binding, draft->import.scope);
    }
}
