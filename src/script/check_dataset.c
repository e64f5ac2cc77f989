/* The rules for a dataset that hold whatever columns its inputs turn out to have: what each kind
 * may read and say, and what may drive it. */
#include "script/parser.h"

static const char *const KINDS[] = {"UPDATEABLE", "VERSIONED", "INLINE", "VIEW", "AGGREGATIONONLY"};

static bool is_summary(const PlanTable *table) {
    return table->dataset && table->dataset->kind == DATASET_AGGREGATIONONLY;
}

/* The names that a mapping gives, if the script alone tells them. */
static NameList names_given(const Mapping *mapping) {
    return mapping->targets.count || mapping->exclude ? mapping->targets : mapping->columns;
}

/* Whether `names` then holds every name that the query gives. */
static bool check_mapped_names(Parser *parser, const Query *query, NameList *names) {
    bool complete = query->mappings.count > 0;
    EACH(mapping, query->mappings) {
        const NameList given = names_given(mapping);
        complete = complete && given.count;
        EACH(name, given) {
            if (name_list_find(*names, name->text)) {
                problems_add(parser->problems, name->place,
                             "%s is mapped twice; rename one with THIS[name] = ...", name->text);
            } else {
                parser->last = name->place;
                parser_add_name(parser, names, *name);
            }
        }
    }
    return complete;
}

static void drop_unmapped_schema_key(Parser *parser, Draft *draft, NameList mapped) {
    NameList key = {0};
    EACH(name, draft->table.key) {
        if (name_list_find(mapped, name->text)) {
            LIST_ADD(parser->arena, &key, *name);
        } else {
            problems_warn(parser->problems, draft->table.place,
                          "%s does not map %s, so that part of its schema's key is dropped",
                          draft->table.name, name->text);
        }
    }
    draft->table.key = key;
}

static void check_summary_input(Parser *parser, const Query *query, const Input *input) {
    const bool first = input == query->inputs.items;
    if (query->kind != QUERY_JOIN) {
        problems_add(parser->problems, input->place,
                     "%s is AGGREGATIONONLY, and cannot be a member of a union", input->name);
    } else if (query->inputs.count > 1 && input[first].join != JOIN_CROSS) {
        problems_add(parser->problems, input->place,
                     "%s is AGGREGATIONONLY, and can be joined only with CROSS JOIN", input->name);
    }
}

static bool is_this(const Expr *expr, void *context) {
    if (expr->kind == EXPR_THIS) {
        *(Place *)context = expr->place;
    }
    return expr->kind == EXPR_THIS;
}

static void check_query(Parser *parser, const Draft *draft, const Query *query) {
    const Dataset *dataset = &draft->dataset;
    size_t summaries = 0;
    EACH(input, query->inputs) {
        Place place;
        if (expr_any(input->on, is_this, &place)) {
            problems_add(parser->problems, place,
                         "a join comes before the mappings, so it cannot use THIS");
        }
        if (dataset->kind == DATASET_VIEW && input->table->kind != TABLE_DATASET) {
            problems_add(
                parser->problems, input->place,
                "a VIEW reads datasets, and %s is a source. Define a dataset FROM it first",
                input->name);
        }
        if (is_summary(input->table)) {
            summaries++;
            check_summary_input(parser, query, input);
        }
    }
    if (summaries && summaries == query->inputs.count && !is_summary(&draft->table)) {
        problems_add(parser->problems, draft->table.place,
                     "%s reads only AGGREGATIONONLY datasets, so it must be AGGREGATIONONLY too",
                     draft->table.name);
    }
}

static void check_kind(Parser *parser, Draft *draft) {
    Dataset *dataset = &draft->dataset;
    const Place place = draft->table.place;
    const bool written_out = dataset->query->kind == QUERY_INLINE;
    if (dataset->kind == DATASET_AGGREGATIONONLY && dataset->group_by.count) {
        dataset->kind = DATASET_UPDATEABLE;
    }
    if (dataset->kind == DATASET_INLINE && !written_out) {
        problems_add(parser->problems, place, "an INLINE dataset needs ROWSOURCE INTABLE(...)");
    } else if (written_out && !dataset->phased && dataset->kind == DATASET_UPDATEABLE) {
        dataset->kind = DATASET_INLINE;
    }
    if (dataset->phased && (dataset->kind == DATASET_INLINE || dataset->kind == DATASET_VIEW)) {
        problems_add(parser->problems, place, "%s datasets have no ON FULL LOAD",
                     KINDS[dataset->kind]);
    }
    if (dataset->kind == DATASET_VIEW && dataset->visibility != DATASET_PUBLIC) {
        problems_add(parser->problems, place, "a VIEW is always PUBLIC");
    }
}

/* Every kind but UPDATEABLE always equals its query. Where a clause would have kept rows, the query
 * wins with a warning; where it would have removed or flagged them, silence would be a leak. */
static void check_always_current(Parser *parser, Draft *draft) {
    EACH(clause, draft->clauses) {
        const bool narrows =
            name_equal(clause->text, "REFRESH") || name_equal(clause->text, "DISABLE");
        const bool deletes = name_equal(clause->text, "DELETESOURCE") ||
                             (name_equal(clause->text, "DELETETYPE") && draft->table.flag);
        if (narrows) {
            problems_warn(parser->problems, clause->place,
                          "this has no effect: %s is %s, and always equals its query",
                          draft->table.name, KINDS[draft->dataset.kind]);
        } else if (deletes) {
            problems_add(parser->problems, clause->place,
                         "%s needs an UPDATEABLE dataset: %s is %s, and always equals its query",
                         clause->text, draft->table.name, KINDS[draft->dataset.kind]);
        }
    }
    draft->dataset.refresh.count = 0;
}

static void check_refresh(Parser *parser, Draft *draft) {
    Dataset *dataset = &draft->dataset;
    for (size_t i = 0; i < dataset->refresh.count; i++) {
        Refresh *refresh = &dataset->refresh.items[i];
        const Name name = draft->refreshed.items[i];
        const bool later = dataset->incremental && query_has_input(dataset->incremental, name.text);
        const Input *input =
            query_find_input(parser, later ? dataset->incremental : dataset->query, name);
        if (!input) {
            continue;
        }
        refresh->input = input->name;
        if (is_summary(input->table)) {
            problems_add(parser->problems, name.place,
                         "%s is AGGREGATIONONLY, and cannot be named in REFRESH ON", name.text);
        } else if (!refresh->upserts && dataset->kind == DATASET_UPDATEABLE) {
            problems_warn(parser->problems, name.place,
                          "only deletions in %s drive %s, so new and changed rows of %s do not "
                          "reach it by themselves. If they should, write REFRESH ON CHANGES",
                          name.text, draft->table.name, name.text);
        }
    }
}

void draft_check_dataset(Parser *parser, Draft *draft) {
    Dataset *dataset = &draft->dataset;
    if (!dataset->query) {
        problems_add(parser->problems, draft->table.place,
                     "%s has no rows to read; give it a FROM or a ROWSOURCE", draft->table.name);
        return;
    }
    check_kind(parser, draft);
    check_query(parser, draft, dataset->query);
    NameList mapped = {0};
    if (check_mapped_names(parser, dataset->query, &mapped) &&
        !name_list_find(draft->clauses, "PRIMARYKEY")) {
        drop_unmapped_schema_key(parser, draft, mapped);
    }
    if (dataset->incremental) {
        check_query(parser, draft, dataset->incremental);
        check_mapped_names(parser, dataset->incremental, &(NameList){0});
    }
    check_refresh(parser, draft);
    const Name *limit = name_list_find(draft->clauses, "MAXDELETES");
    if (limit && !draft->table.lists.count) {
        problems_warn(parser->problems, limit->place,
                      "this has no effect: in a dataset the guard counts only what DELETESOURCE "
                      "deletes. Put the limit on the import");
    }
    if (dataset->kind == DATASET_UPDATEABLE) {
        dataset->no_propagation =
            parser->no_propagation_at_all || name_list_find(draft->clauses, "DISABLE");
    } else {
        check_always_current(parser, draft);
    }
}
