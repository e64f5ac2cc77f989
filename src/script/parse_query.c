/* A dataset's ROWSOURCE: its inputs and joins, a union, or rows written out; then its mappings.
 * Tables are found as they are named, and qualifiers are bound to the inputs named so far. */
#include "script/parser.h"

#include "base/text.h"

static const Input *input_named(const Query *query, const char *name) {
    EACH(input, query->inputs) {
        if (name_equal(input->name, name)) {
            return input;
        }
    }
    return NULL;
}

bool query_has_input(const Query *query, const char *name) {
    return input_named(query, name) != NULL;
}

const Input *query_find_input(Parser *parser, const Query *query, Name name) {
    const Input *found = input_named(query, name.text);
    if (found || parser->problems->errors >= PROBLEMS_KEPT) {
        return found;
    }
    Names known = {0};
    bool reported = parser->lost || query->inputs.count == 0;
    EACH(input, query->inputs) {
        LIST_ADD(parser->arena, &known, input->name);
        reported = reported || !input->table;
    }
    if (query->kind == QUERY_INLINE) {
        problems_add(parser->problems, name.place, "INTABLE has no input named %s", name.text);
    } else if (!reported) {
        const char *hint = names_suggest(parser->arena, known, name.text);
        problems_add(parser->problems, name.place, "%s is not an input of this dataset.%s",
                     name.text,
                     *hint ? hint
                           : arena_format(parser->arena, " Here it reads %s.",
                                          names_join(parser->arena, known, ", ")));
    }
    return NULL;
}

typedef struct Binding {
    Parser *parser;
    const Query *query;
} Binding;

static void bind(Expr *expr, void *context) {
    const Binding *binding = context;
    const Query *query = binding->query;
    Problems *problems = binding->parser->problems;
    if (expr->kind == EXPR_DELIVERED) {
        problems_add(problems, expr->place, "DELIVERED belongs in an import's DELETEWHERE");
    } else if (expr->kind == EXPR_EXISTS) {
        problems_add(problems, expr->place, "EXISTS belongs in an import; a dataset uses a join");
    } else if (expr->kind == EXPR_COLUMN && expr->qualifier) {
        const Input *input =
            query_find_input(binding->parser, query, (Name){expr->qualifier, expr->place});
        if (input) {
            expr->qualifier = input->name;
            expr->table = input->table;
        }
    }
}

const Expr *query_bind(Parser *parser, const Query *query, const Expr *expr) {
    node_visit(expr, bind, &(Binding){parser, query});
    return expr;
}

static void add_input(Parser *parser, Query *query, Origin origin, Name name, JoinKind join) {
    if (parser->lost ||
        !parser_has_room(parser, query->inputs.count, MAX_INPUTS, "inputs to a dataset")) {
        return;
    }
    if (query->kind == QUERY_JOIN && input_named(query, name.text)) {
        problems_add(parser->problems, name.place,
                     "%s is already an input. To join a table to itself, give it a second name "
                     "with ALIAS",
                     name.text);
    }
    const Input input = {.name = name.text,
                         .table = parser_find_table(parser, origin, name),
                         .place = name.place,
                         .join = join};
    LIST_ADD(parser->arena, &query->inputs, input);
}

static JoinKind parse_join_kind(Parser *parser) {
    static const char *const words[] = {"INNER", "LEFT", "RIGHT", "FULL", "CROSS", NULL};
    static const JoinKind kinds[] = {JOIN_INNER, JOIN_LEFT, JOIN_RIGHT, JOIN_FULL, JOIN_CROSS};
    if (parser_accept(parser, "JOIN")) {
        return JOIN_INNER;
    }
    const int word = parser_choose(parser, words);
    if (word < 0) {
        return JOIN_NONE;
    }
    if (kinds[word] != JOIN_INNER && kinds[word] != JOIN_CROSS) {
        parser_accept(parser, "OUTER");
    }
    if (parser_sees(parser, "-")) {
        parser_fail(parser, parser->at->place, "write %s JOIN, with a space", words[word]);
    }
    parser_expect(parser, "JOIN");
    return kinds[word];
}

static void parse_joins(Parser *parser, Query *query) {
    JoinKind join = JOIN_NONE;
    do {
        add_input(parser, query, ORIGIN_ANY, parse_name(parser, "a table's name"), join);
        if (parser_sees(parser, "AS")) {
            parser_fail(parser, parser->at->place,
                        "a table gets another name before the dataset: ALIAS table AS name");
        }
        if (join != JOIN_NONE && join != JOIN_CROSS) {
            parser_expect(parser, "ON");
            const Expr *on = query_bind(parser, query, parse_expression(parser));
            if (query->inputs.count) {
                query->inputs.items[query->inputs.count - 1].on = on;
            }
        }
    } while ((join = parse_join_kind(parser)) != JOIN_NONE);
    if (parser_accept(parser, "WHERE")) {
        query->where = query_bind(parser, query, parse_expression(parser));
    }
}

static void parse_union(Parser *parser, Query *query) {
    const bool hyphen = parser_accept(parser, "-");
    query->kind = hyphen || parser_sees(parser, "ALL") ? QUERY_UNION_ALL : QUERY_UNION;
    if (query->kind == QUERY_UNION_ALL) {
        parser_expect(parser, "ALL");
    }
    const NameList members = parse_names(parser, "a table's name");
    EACH(member, members) {
        add_input(parser, query, ORIGIN_ANY, *member, JOIN_NONE);
    }
    if (parser_sees(parser, "WHERE")) {
        parser_fail(parser, parser->at->place,
                    "a union takes no WHERE; filter it in a dataset that reads this one");
    }
}

static void parse_inline_row(Parser *parser, Query *query) {
    Exprs row = {0};
    parser_expect(parser, "[");
    const Place start = parser->last;
    do {
        const Expr *value = parse_constant(parser);
        LIST_ADD(parser->arena, &row, value);
    } while (parser_accept(parser, ","));
    parser_expect(parser, "]");
    if (!parser->lost && row.count != query->inline_columns.count) {
        problems_add(parser->problems, parser_span(parser, start), "this row has %s for %s",
                     text_count(parser->arena, (int64_t)row.count, "value"),
                     text_count(parser->arena, (int64_t)query->inline_columns.count, "column"));
    }
    LIST_ADD(parser->arena, &query->inline_rows, row);
}

static void parse_inline(Parser *parser, Query *query) {
    query->kind = QUERY_INLINE;
    parser_expect(parser, "(");
    query->inline_columns = parse_columns(parser, false, NULL).columns;
    parser_accept(parser, ",");
    parser_expect(parser, "VALUES");
    parser_expect(parser, "(");
    do {
        parse_inline_row(parser, query);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    parser_expect(parser, ")");
}

static void parse_rows(Parser *parser, Query *query) {
    parser_expect(parser, "ROWSOURCE");
    if (parser_accept(parser, "UNION")) {
        parse_union(parser, query);
    } else if (parser_accept(parser, "INTABLE")) {
        parse_inline(parser, query);
    } else {
        parse_joins(parser, query);
    }
    if (!parser_sees(parser, ";") && !token_among(parser_peek(parser, 0), dataset_keywords())) {
        parser_refuse_reshaping(parser);
        parser_expected(parser, "a semicolon to end ROWSOURCE");
    }
}

static void map_first_input(Parser *parser, Query *query, NameList columns, bool exclude) {
    if (query->inputs.count) {
        const Input *first = &query->inputs.items[0];
        LIST_ADD(parser->arena, &query->mappings,
                 (Mapping){.place = first->place,
                           .input = first->name,
                           .columns = columns,
                           .exclude = exclude});
    }
}

/* Past a broken ROWSOURCE the inputs are in doubt, so the mappings are read for their syntax. */
static void forget_inputs_if_lost(const Parser *parser, Query *query) {
    if (parser->lost) {
        *query = (Query){0};
    }
}

Query *parse_query(Parser *parser) {
    Query *query = ARENA_NEW(parser->arena, Query);
    if (!query) {
        return NULL;
    }
    const Token *start = parser->at;
    parse_rows(parser, query);
    forget_inputs_if_lost(parser, query);
    parser_recover(parser, start, dataset_keywords());
    bool mapped = false;
    for (;;) {
        start = parser->at;
        if (parser_accept(parser, "THIS")) {
            mapped = true;
            parse_mapping(parser, query);
            parser_recover(parser, start, dataset_keywords());
        } else if (!parser_accept(parser, ";")) {
            break;
        }
    }
    if (!mapped && query->kind == QUERY_JOIN && query->inputs.count > 1) {
        problems_add(parser->problems, query->inputs.items[1].place,
                     "a join must say which columns it keeps, as in THIS = %s;",
                     query->inputs.items[0].name);
    } else if (!mapped) {
        map_first_input(parser, query, (NameList){0}, false);
    }
    return query;
}

Query *parse_short_query(Parser *parser) {
    Query *query = ARENA_NEW(parser->arena, Query);
    if (query) {
        const Origin origin = parse_origin(parser);
        add_input(parser, query, origin, parse_name(parser, "a table's name"), JOIN_NONE);
        const bool exclude = parser_accept(parser, "EXCLUDE");
        const bool listed = exclude || parser_sees(parser, "[");
        map_first_input(parser, query,
                        listed ? parse_names(parser, "a column's name") : (NameList){0}, exclude);
    }
    return query;
}
