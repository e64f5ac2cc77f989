/* The rules for an import that hold whatever columns its files turn out to have. */
#include "script/parser.h"

static const Name *clause(const Draft *draft, const char *keyword) {
    return name_list_find(draft->clauses, keyword);
}

static void check_keyless(Parser *parser, Draft *draft) {
    static const char *const keyed[] = {
        "TRACKDELETES", "DELETEWHERE",     "DELETEEXPRESSION", "DELETEDAT", "DELETEDIF", "PARENT",
        "HISTORY",      "STABILITYPERIOD", "REPLACEWHERE",     "STAMP",     "SENDER",    "ASOF",
        "OUTDATEDIF",   "PROTECTEDIF",     "RIGHTS",           "AGENCY"};
    const char *name = draft->table.name;
    const char *advice = "Add PRIMARYKEY[...] to the import, or to its DEFINE SOURCE";
    for (size_t i = 0; i < COUNT_OF(keyed); i++) {
        const Name *used = clause(draft, keyed[i]);
        if (used) {
            problems_add(parser->problems, used->place, "%s needs a key, and %s has none. %s",
                         used->text, name, advice);
            return;
        }
    }
    if (draft->table.flag) {
        problems_add(parser->problems, clause(draft, "DELETETYPE")->place,
                     "soft deletes need a key, and %s has none. %s", name, advice);
    } else if (draft->import.source.systems.count || draft->import.source.lenient ||
               draft->import.source.fixed || draft->import.source.incidental.count) {
        const Source *source = &draft->import.source;
        problems_add(parser->problems, draft->table.place, "%s needs a key, and %s has none. %s",
                     source->systems.count ? "SYSTEMS"
                     : source->lenient     ? "LENIENT"
                     : source->fixed       ? "FIXED"
                                           : "INCIDENTAL",
                     name, advice);
    } else if (draft->import.lud.text) {
        problems_warn(parser->problems, draft->import.lud.place,
                      "%s has no key, so each delivery replaces it and its LUD has no effect. %s",
                      name, advice);
    }
    draft->import.lud = (Name){0};
}

static void check_exclusive(Parser *parser, const Draft *draft, const char *one,
                            const char *other) {
    if (clause(draft, one) && clause(draft, other)) {
        problems_add(parser->problems, clause(draft, other)->place,
                     "an import takes %s or %s, not both", one, other);
    }
}

static void check_special_columns(Parser *parser, const Draft *draft) {
    const PlanTable *table = &draft->table;
    const Import *import = &draft->import;
    if (table->flag && (name_list_find(table->key, table->flag) ||
                        columns_find(import->source.declared, table->flag))) {
        problems_add(parser->problems, clause(draft, "DELETETYPE")->place,
                     "%s already has a column %s; name the flag with DELETETYPE[SOFT[name]]",
                     table->name, table->flag);
    }
    const Name at = import->deleted_at;
    if (at.text && (name_list_find(table->key, at.text) || name_equal(at.text, import->lud.text))) {
        problems_add(parser->problems, at.place,
                     "%s is empty in a live row, so it cannot also be the LUD or part of the key",
                     at.text);
    }
}

static void check_links(Parser *parser, const Draft *draft, Matches links) {
    EACH(link, links) {
        if (!link->table->key.count && !draft_of(link->table)->broken &&
            link->table != &draft->table) {
            problems_add(parser->problems, link->place,
                         "a parent needs a key, and %s has none. Add PRIMARYKEY[...] to its import",
                         link->table->name);
        }
    }
}

static bool is_column(const Expr *expr, void *context) {
    (void)context;
    return expr->kind == EXPR_COLUMN;
}

/* Whether every row that meets the condition is tied to a value in this delivery. */
static bool is_bounded(const Expr *expr) {
    if (expr->kind == EXPR_DELIVERED || (expr->kind == EXPR_EXISTS && expr->delivered)) {
        return expr_any(expr, is_column, NULL);
    }
    if (expr->kind == EXPR_CONSTANT) {
        return expr->type.kind == TYPE_BOOLEAN && name_equal(expr->text, "false");
    }
    if (expr->kind != EXPR_OPERATOR) {
        return false;
    }
    const Expr *const *sides = expr->arguments.items;
    if (name_equal(expr->text, "AND")) {
        return is_bounded(sides[0]) || is_bounded(sides[1]);
    }
    return name_equal(expr->text, "OR") && is_bounded(sides[0]) && is_bounded(sides[1]);
}

static bool is_root(const PlanTable *table) {
    EACH(link, table->import->parents) {
        if (link->table != table) {
            return false;
        }
    }
    return true;
}

static void check_scope(Parser *parser, const Draft *draft) {
    const Import *import = &draft->import;
    const Name *keyword = clause(draft, "DELETEWHERE");
    keyword = keyword ? keyword : clause(draft, "DELETEEXPRESSION");
    keyword = keyword ? keyword : clause(draft, "REPLACEWHERE");
    if (!expr_any(import->scope, is_column, NULL)) {
        problems_add(parser->problems, keyword->place,
                     "this scope names no column, so it takes in every row or none. To delete "
                     "whatever a delivery lacks, use TRACKDELETES");
    } else if (import->deletes_absent) {
        problems_warn(parser->problems, keyword->place,
                      "this scope limits nothing: %s already deletes every row of %s that a "
                      "delivery lacks",
                      draft->versioned ? "VERSIONED" : "TRACKDELETES", draft->table.name);
    } else if (!import->replaces && is_root(&draft->table) && !is_bounded(import->scope)) {
        problems_object(parser->problems, keyword->place,
                        "%s is a root table (it has no PARENT) and no DELIVERED list bounds this "
                        "scope, so a partial delivery would delete rows that it says nothing "
                        "about. Add: AND column IN DELIVERED(SOURCE.column)",
                        draft->table.name);
    }
}

static void check_needs(Parser *parser, const Draft *draft, const char *keyword, bool met,
                        const char *need) {
    if (clause(draft, keyword) && !met) {
        problems_add(parser->problems, clause(draft, keyword)->place, "%s needs %s", keyword, need);
    }
}

static bool comes_before(const Parser *parser, const PlanTable *table, const Draft *draft) {
    EACH(other, parser->drafts) {
        if (*other == draft || &(*other)->table == table) {
            return *other != draft;
        }
    }
    return false;
}

typedef struct Position {
    const Parser *parser;
    const Draft *draft;
} Position;

static bool reads_later_table(const Expr *expr, void *context) {
    const Position *position = context;
    return expr->table && !comes_before(position->parser, expr->table, position->draft);
}

/* Gates judge a table's rows as they arrive, when only the tables before it have had theirs. */
static void check_gates(Parser *parser, const Draft *draft) {
    static const char *const gates[] = {"PROTECTEDIF", "RIGHTS"};
    static const char earlier[] = "the tables that it reads to be imported before this one";
    const Import *import = &draft->import;
    Position position = {parser, draft};
    bool parents_first = true;
    EACH(link, import->parents) {
        parents_first = parents_first && comes_before(parser, link->table, draft);
    }
    for (size_t i = 0; i < COUNT_OF(gates); i++) {
        check_needs(
            parser, draft, gates[i], !import->snapshot && !draft->table.lists.count,
            "an import without TRACKDELETES or THEN DELETE: it gates directives and scopes");
    }
    check_needs(parser, draft, "RIGHTS", parents_first, "each PARENT to be imported before it");
    check_needs(parser, draft, "PROTECTEDIF",
                !expr_any(import->protected_if, reads_later_table, &position), earlier);
    check_needs(parser, draft, "OUTDATEDIF",
                !expr_any(import->outdated_if, reads_later_table, &position), earlier);
    check_needs(parser, draft, "SUPERSEDABLE", clause(draft, "DELETEDAT") && import->lud.text,
                "DELETEDAT and a LUD");
    check_needs(parser, draft, "MAXFUTURE", import->source.lenient, "a LENIENT source");
    check_needs(parser, draft, "STAMP", draft->table.flag, "DELETETYPE[SOFT]");
}

static void check_linked_senders(Parser *parser, const Import *import, Matches links) {
    EACH(link, links) {
        if (!link->table->import->sender.text != !import->sender.text) {
            problems_add(parser->problems, link->place,
                         "a parent and its child must both have a SENDER, or neither");
        }
    }
}

static void check_sender(Parser *parser, const Draft *draft) {
    const Import *import = &draft->import;
    const Source *source = &import->source;
    check_needs(parser, draft, "SENDER", !source->systems.count && !import->track_set,
                "a source without SYSTEMS or a track set");
    check_linked_senders(parser, import, import->parents);
    check_linked_senders(parser, import, import->erased_with);
    if (source->fixed && source->systems.count) {
        problems_add(parser->problems, draft->table.place, "a FIXED source cannot have SYSTEMS");
    } else if (source->fixed && source->declared.count <= (import->sender.text != NULL)) {
        problems_add(parser->problems, draft->table.place, "a FIXED source needs COLUMNS[...]");
    }
    EACH(column, source->incidental) {
        if (name_list_find(draft->table.key, *column) ||
            (name_equal(*column, import->deleted_at.text) && !import->stamp_only)) {
            problems_add(parser->problems, draft->table.place,
                         "%s decides what happens to a row, so it cannot be INCIDENTAL", *column);
        }
    }
}

void draft_check_import(Parser *parser, Draft *draft) {
    const Import *import = &draft->import;
    if (!draft->table.key.count) {
        check_keyless(parser, draft);
    }
    check_exclusive(parser, draft, "AS", "TABLEPREFIX");
    check_exclusive(parser, draft, "DELETEWHERE", "DELETEEXPRESSION");
    check_exclusive(parser, draft, "DELETEWHERE", "REPLACEWHERE");
    check_exclusive(parser, draft, "DELETEEXPRESSION", "REPLACEWHERE");
    check_exclusive(parser, draft, "DELETEDAT", "STAMP");
    check_gates(parser, draft);
    check_sender(parser, draft);
    check_special_columns(parser, draft);
    check_links(parser, draft, draft->import.parents);
    check_links(parser, draft, draft->import.erased_with);
    if (import->scope) {
        check_scope(parser, draft);
    }
    const Name *detection = clause(draft, "DETECTION");
    if (detection && !import->source.systems.count) {
        problems_add(parser->problems, detection->place,
                     "DETECTION needs several systems. Name them in DEFINE SOURCE %s SYSTEMS[A, B] "
                     "END",
                     import->source.name);
    } else if (detection && !import->snapshot) {
        problems_add(parser->problems, detection->place, "DETECTION needs TRACKDELETES");
    }
}
