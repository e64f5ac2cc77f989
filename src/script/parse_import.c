/* IMPORT SOURCE: its clauses, in any order, go into a draft as they are written. Metadata, prefixes
 * and parents are settled later, by link.c. */
#include "script/parser.h"

typedef struct Importer {
    Parser *parser;
    Draft *draft;
    Name new_name, track_set;
    const char *table_prefix;
    Matches lists; /* THEN DELETE, with the tables that they name in `list_names` */
    NameList list_names;
} Importer;

static const char *const CLAUSES[] = {"PRIMARYKEY",
                                      "LUD",
                                      "IED",
                                      "STABILITYPERIOD",
                                      "TRACKDELETES",
                                      "DELETETYPE",
                                      "THEN",
                                      "FILTEREDBY",
                                      "AS",
                                      "TABLEPREFIX",
                                      "COLPREFIX",
                                      "REQUIRED",
                                      "MAXDELETES",
                                      "HISTORY",
                                      "DETECTION",
                                      "DELETEEXPRESSION",
                                      "DELETEWHERE",
                                      "DELETEDAT",
                                      "DELETEDIF",
                                      "PARENT",
                                      "REPLACEWHERE",
                                      "STAMP",
                                      "SENDER",
                                      "ASOF",
                                      "MAXFUTURE",
                                      "OUTDATEDIF",
                                      "PROTECTEDIF",
                                      "SUPERSEDABLE",
                                      "RIGHTS",
                                      "AGENCY",
                                      "ERASEWITH",
                                      "WITH",
                                      NULL};

typedef enum Clause {
    PRIMARYKEY,
    LUD,
    IED,
    STABILITYPERIOD,
    TRACKDELETES,
    DELETETYPE,
    THEN,
    FILTEREDBY,
    AS,
    TABLEPREFIX,
    COLPREFIX,
    REQUIRED,
    MAXDELETES,
    HISTORY,
    DETECTION,
    DELETEEXPRESSION,
    DELETEWHERE,
    DELETEDAT,
    DELETEDIF,
    PARENT,
    REPLACEWHERE,
    STAMP,
    SENDER,
    ASOF,
    MAXFUTURE,
    OUTDATEDIF,
    PROTECTEDIF,
    SUPERSEDABLE,
    RIGHTS,
    AGENCY,
    ERASEWITH,
    WITH
} Clause;

static const char *parse_prefix(Parser *parser) {
    const Name prefix = parse_bracketed_string(parser, "the prefix, between quotes");
    const unsigned first = (unsigned char)*prefix.text;
    if (first < 0x80 && ((first | 0x20) < 'a' || (first | 0x20) > 'z')) {
        parser_fail(parser, prefix.place, "a prefix starts with a letter");
    }
    return prefix.text;
}

static const Expr *parse_condition(Parser *parser) {
    parser_expect(parser, "(");
    const Expr *condition = parse_operand(parser);
    parser_expect(parser, ")");
    return node_finish(parser, condition);
}

static Name parse_lud(Parser *parser) {
    const bool none = token_is(parser_peek(parser, 1), "NULL");
    const Name column = parse_bracketed_name(parser, "a column's name, or NULL");
    return none ? (Name){0} : column;
}

enum { MOST_DAYS = 100000 };

static void parse_future(Parser *parser, Import *import) {
    parser_expect(parser, "[");
    import->limits_future = true;
    import->future_days = parse_integer(parser, "the number of days", 0, MOST_DAYS);
    parser_expect(parser, "]");
}

static void parse_rights(Parser *parser, Import *import) {
    static const char what[] = "a right's name, between quotes";
    parser_expect(parser, "[");
    import->own_right = parse_string(parser, what).text;
    import->other_right =
        parser_accept(parser, ",") ? parse_string(parser, what).text : import->own_right;
    parser_expect(parser, "]");
}

static const Expr *parse_time(Parser *parser) {
    parser_expect(parser, "(");
    const Expr *time = parse_constant(parser);
    parser_expect(parser, ")");
    return time;
}

static void parse_stability(Parser *parser, Import *import) {
    parser_expect(parser, "[");
    import->stability_days = parse_integer(parser, "the number of days", 0, MOST_DAYS);
    parser_expect(parser, ",");
    import->stability_column = parse_name(parser, "a column's name");
    parser_expect(parser, "]");
}

static void parse_tracking(Importer *importer) {
    Parser *parser = importer->parser;
    importer->draft->import.snapshot = true;
    const bool bracketed = parser_accept(parser, "[");
    if (bracketed || parser_sees(parser, "IN")) {
        parser_expect(parser, "IN");
        importer->track_set = parse_bracketed_name(parser, "the track set's name");
    }
    if (bracketed) {
        parser_expect(parser, "]");
    }
}

static void parse_detection(Parser *parser, Import *import) {
    parser_expect(parser, "[");
    import->all_systems = parser_accept(parser, "ALLSYSTEMS");
    if (!import->all_systems && !parser_accept(parser, "SOURCEAWARE")) {
        parser_expected(parser, "SOURCEAWARE or ALLSYSTEMS");
    }
    parser_expect(parser, "]");
}

static void parse_clause(Importer *importer, Clause clause) {
    Parser *parser = importer->parser;
    Draft *draft = importer->draft;
    Import *import = &draft->import;
    // clang-format off
    switch (clause) {
    case PRIMARYKEY: draft->table.key = parse_names(parser, "a column's name"); break;
    case LUD: import->lud = parse_lud(parser); break;
    case IED: import->ied = parse_bracketed_name(parser, "a column's name"); break;
    case STABILITYPERIOD: parse_stability(parser, import); break;
    case TRACKDELETES: parse_tracking(importer); break;
    case DELETETYPE: parse_delete_type(parser, &draft->table); break;
    case FILTEREDBY: import->filter = parse_condition(parser); break;
    case AS: importer->new_name = parse_name(parser, "the import's new name"); break;
    case TABLEPREFIX: importer->table_prefix = parse_prefix(parser); break;
    case COLPREFIX: import->source.column_prefix = parse_prefix(parser); break;
    case REQUIRED: import->required = true; break;
    case MAXDELETES: parse_max_deletes(parser, &draft->table); break;
    case HISTORY: import->history = true; break;
    case DETECTION: parse_detection(parser, import); break;
    case DELETEEXPRESSION: import->scope = parse_delete_expression(parser, draft); break;
    case DELETEWHERE:
    case REPLACEWHERE: import->scope = parse_condition(parser); break;
    case STAMP:
    case DELETEDAT: import->deleted_at = parse_bracketed_name(parser, "a column's name"); break;
    case DELETEDIF: import->deleted_if = parse_condition(parser); break;
    case PARENT: parse_matches(parser, &import->parents, &draft->parent_names); break;
    case ERASEWITH: parse_matches(parser, &import->erased_with, &draft->erased_with_names); break;
    case SENDER: import->sender = parse_bracketed_name(parser, "a column's name"); break;
    case ASOF: import->as_of = parse_time(parser); break;
    case MAXFUTURE: parse_future(parser, import); break;
    case OUTDATEDIF: import->outdated_if = parse_condition(parser); break;
    case PROTECTEDIF: import->protected_if = parse_condition(parser); break;
    case SUPERSEDABLE: import->supersedable = true; break;
    case RIGHTS: parse_rights(parser, import); break;
    case AGENCY: import->agency = parse_bracketed_name(parser, "a column's name"); break;
    case WITH: break;
    case THEN:
        parser_expect(parser, "DELETE");
        parse_matches(parser, &importer->lists, &importer->list_names);
    }
    // clang-format on
    import->replaces |= clause == REPLACEWHERE;
    import->stamp_only |= clause == STAMP;
}

static void parse_clauses(Importer *importer) {
    Parser *parser = importer->parser;
    while (!parser_at_statement(parser)) {
        const Token *start = parser->at;
        const int clause = parser_choose(parser, CLAUSES);
        if (clause >= 0) {
            parser_note_clause(parser, &importer->draft->clauses, CLAUSES[clause],
                               clause == THEN || clause == PARENT || clause == WITH);
            parse_clause(importer, (Clause)clause);
        } else if (!parser_accept(parser, ";")) {
            /* A misspelt statement is left to the caller, so that its words are not read here. */
            if (parser_near_statement(parser)) {
                return;
            }
            parser_expected(parser, "a clause of IMPORT SOURCE, or the next statement");
        }
        parser_recover(parser, start, CLAUSES);
    }
}

/* This waits for all clauses, since a list may be the track set that a later one names. */
static void find_lists(const Importer *importer) {
    Parser *parser = importer->parser;
    for (size_t i = 0; i < importer->lists.count && i < importer->list_names.count; i++) {
        const Name name = importer->list_names.items[i];
        Match list = importer->lists.items[i];
        if (name_equal(name.text, importer->track_set.text)) {
            LIST_ADD(parser->arena, &importer->draft->own_lists, list);
        } else {
            list.table = parser_find_table(parser, ORIGIN_EXTERNAL, name);
            LIST_ADD(parser->arena, &importer->draft->table.lists, list);
        }
    }
}

static void register_import(const Importer *importer) {
    Parser *parser = importer->parser;
    PlanTable *table = &importer->draft->table;
    if (importer->new_name.text && *importer->new_name.text) {
        table->name = importer->new_name.text;
        table->place = importer->new_name.place;
    } else if (importer->table_prefix) {
        table->name = arena_format(parser->arena, "%s%s", importer->table_prefix, table->name);
    }
    parser_register(parser, &parser->sources, "a source", (Name){table->name, table->place},
                    importer->draft);
    Draft *set = importer->track_set.text
                     ? parser_add_draft(parser, TABLE_TRACK_SET, importer->track_set)
                     : NULL;
    if (set) {
        set->table.tracked = table;
        importer->draft->import.track_set = &set->table;
        parser_register(parser, &parser->sources, "a source", importer->track_set, set);
    }
}

static void import_source(Parser *parser, Name name, bool versioned, bool with_clauses) {
    const size_t errors = parser->problems->errors;
    Draft *draft = parser->lost ? NULL : parser_add_draft(parser, TABLE_SOURCE, name);
    if (!draft) {
        return;
    }
    draft->versioned = versioned;
    draft->import.source = (Source){.name = name.text, .column_prefix = parser->column_prefix};
    Importer importer = {.parser = parser, .draft = draft, .table_prefix = parser->table_prefix};
    if (with_clauses) {
        parse_clauses(&importer);
        find_lists(&importer);
    }
    register_import(&importer);
    draft->broken = parser->problems->errors > errors;
}

static void refuse_oracle_imports(Parser *parser) {
    if (parser_sees(parser, "MODULE") || parser_sees(parser, "ENTITY")) {
        parser_unsupported(parser,
                           parser_sees(parser, "MODULE") ? "IMPORT MODULE" : "IMPORT ENTITY",
                           "deliver its tables as files and use IMPORT SOURCE");
    } else if (parser_sees(parser, "ENTITYCHANGETRACKING")) {
        parser_unsupported(parser, "ENTITYCHANGETRACKING", "use UPDATEABLE or VERSIONED");
    }
}

void parse_import(Parser *parser) {
    static const char *const leading[] = {"WITH", "THEN", NULL};
    refuse_oracle_imports(parser);
    const bool versioned =
        !parser_accept(parser, "UPDATEABLE") && parser_accept(parser, "VERSIONED");
    parser_expect(parser, "SOURCE");
    if (parser_sees(parser, "[")) {
        const NameList names = parse_names(parser, "a source's name");
        EACH(name, names) {
            import_source(parser, *name, versioned, false);
        }
        if (token_among(parser_peek(parser, 0), CLAUSES)) {
            parser_fail(parser, parser->at->place,
                        "a list of sources takes no clauses; give each its own IMPORT SOURCE");
        }
        return;
    }
    const Token *token = parser_peek(parser, 0);
    if (token_among(token, leading) ||
        (token_among(token, CLAUSES) && token_is(parser_peek(parser, 1), "[")) ||
        (parser_at_statement(parser) && !token_among(parser_peek(parser, 1), CLAUSES))) {
        parser_expected(parser, "the source's name");
    }
    import_source(parser, parse_name(parser, "the source's name"), versioned, true);
}

void parse_application(Parser *parser) {
    if (parser->sources.names.count) {
        problems_add(parser->problems, parser->last,
                     "APPLICATION SOURCE must come before the first import");
    }
    parser_expect(parser, "SOURCE");
    NameList clauses = {0};
    for (;;) {
        if (parser_accept(parser, "TABLEPREFIX")) {
            parser_note_clause(parser, &clauses, "TABLEPREFIX", false);
            parser->table_prefix = parse_prefix(parser);
        } else if (parser_accept(parser, "COLPREFIX")) {
            parser_note_clause(parser, &clauses, "COLPREFIX", false);
            parser->column_prefix = parse_prefix(parser);
        } else {
            break;
        }
    }
    if (!clauses.count) {
        parser_expected(parser, "TABLEPREFIX or COLPREFIX");
    }
}
