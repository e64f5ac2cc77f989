/* DEFINE DATASET: its schema, its query or phases, and the clauses after them, in any order. */
#include "script/parser.h"

static const char *const KEYWORDS[] = {
    "SCHEMA",  "FROM",       "ROWSOURCE",  "ON",           "DEFAULTROW", "GROUPBY",  "PRIMARYKEY",
    "REFRESH", "DELETETYPE", "MAXDELETES", "DELETESOURCE", "THIS",       "ENTITYID", "INCREMENTAL",
    "ENDLOAD", "END",        NULL};

typedef enum Keyword {
    SCHEMA,
    FROM,
    ROWSOURCE,
    ON,
    DEFAULTROW,
    GROUPBY,
    PRIMARYKEY,
    REFRESH,
    DELETETYPE,
    MAXDELETES,
    DELETESOURCE,
    THIS,
    ENTITYID,
    INCREMENTAL,
    ENDLOAD,
    END
} Keyword;

/* ON is left out: after an error it is more often a join's than a phase's. */
const char *const *dataset_keywords(void) {
    static const char *const words[] = {"SCHEMA",       "ROWSOURCE", "DEFAULTROW", "GROUPBY",
                                        "PRIMARYKEY",   "REFRESH",   "DELETETYPE", "MAXDELETES",
                                        "DELETESOURCE", "THIS",      "ENTITYID",   "INCREMENTAL",
                                        "ENDLOAD",      "END",       NULL};
    return words;
}

void parser_refuse_reshaping(Parser *parser) {
    static const char *const raw[] = {"RAWVIEW", "GETSQL", NULL};
    const Token *token = parser_peek(parser, 0);
    if (token_is(token, "PIVOT")) {
        parser_unsupported(parser, "PIVOT", "use GROUPBY, with a SUM(CASE ...) for each column");
    } else if (token_is(token, "UNPIVOT")) {
        parser_unsupported(parser, "UNPIVOT", "use UNION-ALL of one dataset for each column");
    } else if (token_among(token, raw)) {
        parser_unsupported(parser, "RAWVIEW",
                           "use a VIEW dataset, or create the view in the warehouse with SQL");
    }
}

static void parse_schema_use(Parser *parser, Draft *draft) {
    Schema schema;
    if (parser_sees(parser, "[")) {
        schema = parse_columns(parser, true, NULL);
    } else {
        const Name name = parse_name(parser, "a schema's name, or its columns in brackets");
        const Schema *named = registry_find(&parser->schemas, name.text);
        if (!named) {
            parser_fail(parser, name.place, "there is no schema named %s.%s", name.text,
                        names_suggest(parser->arena, parser->schemas.names, name.text));
            return;
        }
        schema = *named;
    }
    draft->dataset.schema = schema.columns;
    draft->dataset.not_null = schema.not_null;
    if (!draft->table.key.count) {
        draft->table.key = schema.key;
    }
}

static void parse_delete_sources(Parser *parser, PlanTable *table) {
    NameList names = {0};
    const size_t first = table->lists.count;
    parse_matches(parser, &table->lists, &names);
    for (size_t i = 0; i < names.count && first + i < table->lists.count; i++) {
        table->lists.items[first + i].table = parser_find_table(parser, ORIGIN_ANY, names.items[i]);
    }
}

static void parse_phases(Parser *parser, Dataset *dataset) {
    dataset->phased = true;
    parser_expect(parser, "FULL");
    parser_expect(parser, "LOAD");
    dataset->query = parse_query(parser);
    if (parser_accept(parser, "INCREMENTAL")) {
        parser_expect(parser, "LOAD");
        dataset->incremental = parse_query(parser);
    }
    parser_expect(parser, "ENDLOAD");
}

static void parse_default_row(Parser *parser, Dataset *dataset) {
    NameList set = {0};
    parser_expect(parser, "[");
    do {
        parser_expect(parser, "THIS");
        const NameList columns = parse_names(parser, "a column's name");
        parser_expect(parser, "=");
        const Expr *value = parse_constant(parser);
        EACH(column, columns) {
            parser_add_name(parser, &set, *column);
            LIST_ADD(parser->arena, &dataset->default_row,
                     (DefaultValue){*column, node_finish(parser, value)});
        }
        while (parser_accept(parser, ";") || parser_accept(parser, ",")) {
        }
    } while (parser_sees(parser, "THIS"));
    parser_expect(parser, "]");
}

static void parse_refresh(Parser *parser, Draft *draft) {
    static const char *const kinds[] = {"CHANGES", "UPSERTS", "DELETES", NULL};
    enum { CHANGES, UPSERTS, DELETES };
    parser_expect(parser, "ON");
    const int kind = parser_choose(parser, kinds);
    if (kind < 0) {
        parser_expected(parser, "CHANGES, UPSERTS or DELETES");
    }
    parser_expect(parser, "IN");
    const NameList inputs = parse_names(parser, "an input's name");
    EACH(input, inputs) {
        if (!name_list_find(draft->refreshed, input->text)) {
            parser_add_name(parser, &draft->refreshed, *input);
            LIST_ADD(parser->arena, &draft->dataset.refresh, (Refresh){.input = input->text});
        }
        EACH(refresh, draft->dataset.refresh) {
            if (name_equal(refresh->input, input->text)) {
                refresh->upserts = refresh->upserts || kind != DELETES;
                refresh->deletes = refresh->deletes || kind != UPSERTS;
            }
        }
    }
}

static void parse_body(Parser *parser, Dataset *dataset) {
    if (dataset->query) {
        problems_add(parser->problems, parser->at->place,
                     "a dataset has one FROM or ROWSOURCE; to combine tables, join or unite them");
    }
    if (parser_accept(parser, "FROM")) {
        dataset->query = parse_short_query(parser);
    } else if (parser_accept(parser, "ON")) {
        parse_phases(parser, dataset);
    } else {
        dataset->query = parse_query(parser);
    }
}

/* Oracle's grammar lets each DELETESOURCE have a DELETETYPE, but a table has one effect. */
static void parse_dataset_delete_type(Parser *parser, Draft *draft) {
    const Place start = parser->last;
    const Name *first = name_list_find(draft->clauses, "DELETETYPE");
    PlanTable said = {0};
    parse_delete_type(parser, &said);
    if (first && first->place.offset != start.offset && !name_equal(said.flag, draft->table.flag)) {
        parser_fail(parser, parser_span(parser, start),
                    "this differs from the dataset's earlier DELETETYPE; keep one of them");
    }
    draft->table.flag = said.flag;
}

/* A part of a query outside one. After an error that is no news, and it is read for its syntax. */
static void parse_stray(Parser *parser, const Draft *draft, Keyword keyword) {
    if (!draft->broken) {
        parser_fail(parser, parser->last, "%s",
                    keyword == THIS ? "mappings come straight after ROWSOURCE"
                                    : "this belongs to a body that starts with ON FULL LOAD");
    } else if (keyword == THIS) {
        parse_mapping(parser, &(Query){0});
    } else if (keyword == INCREMENTAL) {
        parser_expect(parser, "LOAD");
        parse_query(parser);
    }
}

static void parse_clause(Parser *parser, Draft *draft) {
    static const char *const bodies[] = {"FROM", "ROWSOURCE", "ON", NULL};
    Dataset *dataset = &draft->dataset;
    if (token_among(parser->at, bodies)) {
        parse_body(parser, dataset);
        return;
    }
    parser_refuse_reshaping(parser);
    if (parser_sees(parser, "ENTITYID")) {
        parser_unsupported(parser, "ENTITYID", "declare a PRIMARYKEY");
    }
    const int keyword = parser_choose(parser, KEYWORDS);
    if (keyword < 0) {
        parser_expected(parser,
                        dataset->query ? "a clause of the dataset, or END" : "FROM or ROWSOURCE");
        return;
    }
    parser_note_clause(parser, &draft->clauses, KEYWORDS[keyword],
                       keyword == REFRESH || keyword == DELETESOURCE || keyword == DELETETYPE ||
                           keyword >= THIS);
    // clang-format off
    switch (keyword) {
    case SCHEMA: parse_schema_use(parser, draft); break;
    case DEFAULTROW: parse_default_row(parser, dataset); break;
    case GROUPBY: dataset->group_by = parse_names(parser, "a column's name"); break;
    case PRIMARYKEY: draft->table.key = parse_names(parser, "a column's name"); break;
    case REFRESH: parse_refresh(parser, draft); break;
    case DELETETYPE: parse_dataset_delete_type(parser, draft); break;
    case MAXDELETES: parse_max_deletes(parser, &draft->table); break;
    case DELETESOURCE: parse_delete_sources(parser, &draft->table); break;
    default: parse_stray(parser, draft, (Keyword)keyword);
    }
    // clang-format on
}

void parse_dataset(Parser *parser, Dataset heading) {
    const size_t errors = parser->problems->errors;
    const Name name = parse_name(parser, "the dataset's name");
    Draft *draft = parser->lost ? NULL : parser_add_draft(parser, TABLE_DATASET, name);
    if (!draft) {
        return;
    }
    draft->dataset = heading;
    parser->defining = name.text;
    while (!parser_accept(parser, "END")) {
        const Token *start = parser->at;
        if (parser_at_statement(parser)) {
            if (!draft->broken) {
                parser_expected(parser, "END to close the dataset");
            }
            break;
        }
        if (!parser_accept(parser, ";")) {
            parse_clause(parser, draft);
        }
        parser_recover(parser, start, dataset_keywords());
        draft->broken = parser->problems->errors > errors;
    }
    parser->defining = NULL;
    parser_register(parser, &parser->datasets, "a dataset", name, draft);
    draft->broken = parser->problems->errors > errors;
}
