/* Finishes the drafts once the whole script is read. Each import takes in its source's metadata and
 * prefix, and its parents and qualifiers find their tables. Then every table is checked, those that
 * are broken or read a broken one are set aside, and the rest become the plan. */
#include "script/parser.h"

const char *link_prefixed(Parser *parser, const Draft *draft, const char *name) {
    const char *prefix = draft->import.source.column_prefix;
    return prefix && name ? arena_format(parser->arena, "%s%s", prefix, name) : name;
}

static NameList all_prefixed(Parser *parser, const Draft *draft, NameList names) {
    NameList result = {0};
    EACH(name, names) {
        LIST_ADD(parser->arena, &result,
                 (Name){link_prefixed(parser, draft, name->text), name->place});
    }
    return result;
}

/* To delete the keys in a source's own track set is to delete its absent rows. */
static void check_own_lists(Parser *parser, const Draft *draft) {
    const Names key = name_list_texts(parser->arena, draft->table.key);
    EACH(list, draft->own_lists) {
        const Names ours = name_list_texts(parser->arena, list->ours);
        if (!names_equal(name_list_texts(parser->arena, list->theirs), ours) ||
            names_without(parser->arena, key, ours).count || ours.count != key.count) {
            problems_add(
                parser->problems, list->place,
                "a source can match its own track set only by its whole key, on both sides");
        }
    }
}

static void take_metadata(Parser *parser, Draft *draft) {
    Import *import = &draft->import;
    const Metadata *metadata = registry_find(&parser->metadata, import->source.name);
    if (metadata) {
        const Source own = import->source;
        import->source = metadata->source;
        import->source.name = own.name;
        link_nesting(parser, metadata, &import->source);
        import->source.column_prefix = own.column_prefix;
        draft->broken = draft->broken || metadata->broken;
        if (!draft->table.key.count) {
            draft->table.key = metadata->key;
        }
        if (!name_list_find(draft->clauses, "LUD")) {
            import->lud = metadata->incremental_key;
        }
    }
    import->source.key = name_list_texts(parser->arena, draft->table.key);
    if (draft->versioned) {
        import->lud = (Name){0};
        import->snapshot = true;
    }
    check_own_lists(parser, draft);
    import->deletes_absent =
        import->snapshot && (draft->versioned || !import->track_set || draft->own_lists.count ||
                             name_list_find(draft->clauses, "DELETETYPE"));
}

/* The lists are copied, since other imports of the source share them. */
static void prefix_marks(Parser *parser, Draft *draft) {
    Source *source = &draft->import.source;
    const Source plain = *source;
    source->incidental = source->not_null = (Names){0};
    source->renamed = (Source){0}.renamed;
    EACH(name, plain.incidental) {
        LIST_ADD(parser->arena, &source->incidental, link_prefixed(parser, draft, *name));
    }
    EACH(name, plain.not_null) {
        LIST_ADD(parser->arena, &source->not_null, link_prefixed(parser, draft, *name));
    }
    EACH(rename, plain.renamed) {
        LIST_ADD(parser->arena, &source->renamed,
                 (Rename){link_prefixed(parser, draft, rename->old),
                          link_prefixed(parser, draft, rename->name)});
    }
}

static void prefix_links(Parser *parser, const Draft *draft, Matches links) {
    EACH(link, links) {
        link->ours = all_prefixed(parser, draft, link->ours);
        if (link->table == &draft->table) {
            link->theirs = all_prefixed(parser, draft, link->theirs);
        }
    }
}

/* An import's clauses name its columns as its files do; the plan names them as the table does. */
static void apply_prefix(Parser *parser, Draft *draft) {
    Import *import = &draft->import;
    if (!import->source.column_prefix) {
        return;
    }
    import->source.declared = columns_copy(parser->arena, import->source.declared);
    EACH(column, import->source.declared) {
        column->name = link_prefixed(parser, draft, column->name);
    }
    prefix_marks(parser, draft);
    Name *const names[] = {&import->lud, &import->ied, &import->deleted_at,
                           &import->stability_column, &import->agency};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i]->text = link_prefixed(parser, draft, names[i]->text);
    }
    draft->table.key = all_prefixed(parser, draft, draft->table.key);
    EACH(list, draft->table.lists) {
        list->ours = all_prefixed(parser, draft, list->ours);
    }
    prefix_links(parser, draft, import->parents);
    prefix_links(parser, draft, import->erased_with);
}

const PlanTable *link_find_import(Parser *parser, Name name) {
    const PlanTable *table = parser_find_table(parser, ORIGIN_EXTERNAL, name);
    if (table && table->kind != TABLE_SOURCE) {
        problems_add(parser->problems, name.place,
                     "%s is a track set, but an imported source is needed here", name.text);
        return NULL;
    }
    return table;
}

static void add_sender(Parser *parser, Draft *draft) {
    Import *import = &draft->import;
    if (!import->sender.text || !draft->table.key.count) {
        return;
    }
    NameList key = {0};
    EACH(part, draft->table.key) {
        LIST_ADD(parser->arena, &key, *part);
    }
    if (name_list_find(key, import->sender.text) ||
        columns_find(import->source.declared, import->sender.text)) {
        problems_add(parser->problems, import->sender.place,
                     "SENDER adds the column %s to the table and its key, but it is there already",
                     import->sender.text);
        draft->broken = true;
    }
    LIST_ADD(parser->arena, &key, import->sender);
    draft->table.key = key;
    import->source.declared = columns_copy(parser->arena, import->source.declared);
    LIST_ADD(parser->arena, &import->source.declared,
             (Column){.name = import->sender.text, .type.kind = TYPE_TEXT});
}

/* Later parents are not settled yet, and so lend no agency. */
static void inherit_agency(Import *import) {
    import->has_agency = import->agency.text != NULL;
    EACH(link, import->parents) {
        import->has_agency |= link->table && link->table->import->has_agency;
    }
}

static void find_linked(Parser *parser, Draft *draft, Matches links, NameList names) {
    for (size_t i = 0; i < names.count; i++) {
        links.items[i].table = link_find_import(parser, names.items[i]);
        draft->broken = draft->broken || !links.items[i].table;
    }
}

static void settle_import(Parser *parser, Draft *draft) {
    take_metadata(parser, draft);
    find_linked(parser, draft, draft->import.parents, draft->parent_names);
    find_linked(parser, draft, draft->import.erased_with, draft->erased_with_names);
    apply_prefix(parser, draft);
    add_sender(parser, draft);
    inherit_agency(&draft->import);
    if (draft->import.track_set) {
        draft_of(draft->import.track_set)->table.key = draft->table.key;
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
           any_broken(draft->import.erased_with) ||
           (draft->table.tracked && is_broken(draft->table.tracked)) ||
           (draft->import.track_set && is_broken(draft->import.track_set)) ||
           expr_any(draft->import.scope, names_broken, NULL) ||
           expr_any(draft->import.protected_if, names_broken, NULL) ||
           expr_any(draft->import.outdated_if, names_broken, NULL) ||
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
