/* Finishes the drafts once the whole script is read. Each import takes in its source's metadata and
 * prefix, and its parents and qualifiers find their tables. Then every table is checked, those that
 * are broken or read a broken one are set aside, and the rest become the plan. */
#include "script/parser.h"

static const char *prefixed(Parser *parser, const Draft *draft, const char *name) {
    const char *prefix = draft->import.source.column_prefix;
    return prefix && name ? arena_format(parser->arena, "%s%s", prefix, name) : name;
}

static NameList all_prefixed(Parser *parser, const Draft *draft, NameList names) {
    NameList result = {0};
    EACH(name, names) {
        LIST_ADD(parser->arena, &result, (Name){prefixed(parser, draft, name->text), name->place});
    }
    return result;
}

static void take_metadata(Parser *parser, Draft *draft) {
    Import *import = &draft->import;
    const Metadata *metadata = registry_find(&parser->metadata, import->source.name);
    if (metadata) {
        const Source own = import->source;
        import->source = metadata->source;
        import->source.name = own.name;
        import->source.column_prefix = own.column_prefix;
        draft->broken = draft->broken || metadata->broken;
        if (!draft->table.key.count) {
            draft->table.key = metadata->key;
        }
        if (!name_list_find(draft->clauses, "LUD")) {
            import->lud = metadata->incremental_key;
        }
    }
    if (draft->versioned) {
        import->lud = (Name){0};
        import->snapshot = true;
    }
    import->deletes_absent = import->snapshot && (draft->versioned || !import->track_set ||
                                                  name_list_find(draft->clauses, "DELETETYPE"));
}

/* An import's clauses name its columns as its files do; the plan names them as the table does. */
static void apply_prefix(Parser *parser, Draft *draft) {
    Import *import = &draft->import;
    if (!import->source.column_prefix) {
        return;
    }
    import->source.declared = columns_copy(parser->arena, import->source.declared);
    EACH(column, import->source.declared) {
        column->name = prefixed(parser, draft, column->name);
    }
    Name *const names[] = {&import->lud, &import->ied, &import->deleted_at,
                           &import->stability_column};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i]->text = prefixed(parser, draft, names[i]->text);
    }
    draft->table.key = all_prefixed(parser, draft, draft->table.key);
    EACH(list, draft->table.lists) {
        list->ours = all_prefixed(parser, draft, list->ours);
    }
    EACH(link, import->parents) {
        link->ours = all_prefixed(parser, draft, link->ours);
        if (link->table == &draft->table) {
            link->theirs = all_prefixed(parser, draft, link->theirs);
        }
    }
}

static const PlanTable *find_import(Parser *parser, Name name) {
    const PlanTable *table = parser_find_table(parser, ORIGIN_EXTERNAL, name);
    if (table && table->kind != TABLE_SOURCE) {
        problems_add(parser->problems, name.place,
                     "%s is a track set, but an imported source is needed here", name.text);
        return NULL;
    }
    return table;
}

static void settle_import(Parser *parser, Draft *draft) {
    take_metadata(parser, draft);
    for (size_t i = 0; i < draft->parent_names.count; i++) {
        draft->import.parents.items[i].table = find_import(parser, draft->parent_names.items[i]);
        draft->broken = draft->broken || !draft->import.parents.items[i].table;
    }
    apply_prefix(parser, draft);
    if (draft->import.track_set) {
        draft_of(draft->import.track_set)->table.key = draft->table.key;
    }
}

typedef struct Binding {
    Parser *parser;
    Draft *draft;
    bool scope; /* parents' columns and DELIVERED lists may be used */
} Binding;

static const PlanTable *find_ancestor(Parser *parser, Draft *draft, Name name) {
    const PlanTable *table = find_import(parser, name);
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
    } else if (expr->over) {
        problems_add(parser->problems, expr->place, "OVER belongs in a dataset's mappings");
    }
    if (expr->kind != EXPR_COLUMN) {
        return;
    }
    /* The source's name before AS means this import too, unless another import has that name. */
    const bool is_own = !expr->qualifier || name_equal(expr->qualifier, own->name) ||
                        (name_equal(expr->qualifier, own->import->source.name) &&
                         !(binding->scope && registry_find(&parser->sources, expr->qualifier)));
    if (is_own) {
        expr->qualifier = NULL;
        if (!name_equal(expr->text, own->flag)) {
            expr->text = prefixed(parser, binding->draft, expr->text);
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
    list->table = find_import(binding->parser, (Name){list->qualifier, list->place});
    if (list->table == &binding->draft->table) {
        list->text = prefixed(binding->parser, binding->draft, list->text);
    }
    return false;
}

static void bind_import(Parser *parser, Draft *draft) {
    Binding binding = {parser, draft, false};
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
        binding.scope = true;
        node_visit(draft->import.scope, bind_column, &binding);
        expr_any(draft->import.scope, bind_list, &binding);
    }
}

static void check_names(Parser *parser) {
    EACH(alias, parser->alias_names) {
        if (names_have(parser->sources.names, alias->text) ||
            names_have(parser->datasets.names, alias->text)) {
            problems_add(parser->problems, alias->place,
                         "%s is also the name of a table; choose another alias", alias->text);
        }
    }
    EACH(name, parser->no_propagation) {
        const PlanTable *table = parser_find_table(parser, ORIGIN_LOCAL, *name);
        if (table) {
            LIST_ADD(parser->arena, &draft_of(table)->clauses, (Name){"DISABLE", name->place});
        }
    }
}

static bool is_broken(const PlanTable *table) {
    return !table || draft_of(table)->broken;
}

static bool any_broken(Matches matches) {
    EACH(match, matches) {
        if (is_broken(match->table)) {
            return true;
        }
    }
    return false;
}

static bool names_broken(const Expr *expr, void *context) {
    (void)context;
    return expr->table && is_broken(expr->table);
}

static bool query_reads_broken(const Query *query) {
    for (size_t i = 0; query && i < query->inputs.count; i++) {
        if (is_broken(query->inputs.items[i].table)) {
            return true;
        }
    }
    return false;
}

static bool reads_broken(const Draft *draft) {
    return any_broken(draft->table.lists) || any_broken(draft->import.parents) ||
           (draft->table.tracked && is_broken(draft->table.tracked)) ||
           (draft->import.track_set && is_broken(draft->import.track_set)) ||
           expr_any(draft->import.scope, names_broken, NULL) ||
           query_reads_broken(draft->dataset.query) ||
           query_reads_broken(draft->dataset.incremental);
}

static void publish(Parser *parser) {
    for (bool spreading = parser->problems->errors > 0; spreading;) {
        spreading = false;
        EACH(draft, parser->drafts) {
            if (!(*draft)->broken && reads_broken(*draft)) {
                (*draft)->broken = spreading = true;
            }
        }
    }
    EACH(draft, parser->drafts) {
        if (!(*draft)->broken) {
            PlanTable *table = &(*draft)->table;
            table->index = parser->plan->tables.count;
            table->definition = definition_of(parser->arena, table);
            LIST_ADD(parser->arena, &parser->plan->tables, table);
        }
    }
}

void link_plan(Parser *parser) {
    check_names(parser);
    EACH(draft, parser->drafts) {
        if ((*draft)->table.kind == TABLE_SOURCE) {
            settle_import(parser, *draft);
        }
    }
    EACH(item, parser->drafts) {
        Draft *draft = *item;
        const size_t errors = parser->problems->errors;
        if (draft->broken || parser->arena->failed || errors >= PROBLEMS_KEPT) {
            draft->broken = true;
            continue;
        }
        if (draft->table.kind == TABLE_SOURCE) {
            bind_import(parser, draft);
            draft_check_import(parser, draft);
        } else if (draft->table.kind == TABLE_DATASET) {
            draft_check_dataset(parser, draft);
        }
        draft->broken = parser->problems->errors > errors;
    }
    publish(parser);
}
