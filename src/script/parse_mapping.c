/* THIS = ...: each form of mapping is brought to one of the two that the plan knows, columns of an
 * input or one value. A plain column counts as the first, so that a key can follow its renaming. */
#include "script/parser.h"

#include "base/text.h"

static void take_input(Parser *parser, const Query *query, Mapping *mapping, Name name) {
    const Input *input = query_find_input(parser, query, name);
    mapping->input = input ? input->name : name.text;
    if (input && input != query->inputs.items && query->kind != QUERY_JOIN) {
        problems_add(parser->problems, name.place,
                     "the mappings of a union name its first member, %s",
                     query->inputs.items[0].name);
    }
}

/* T, T[a, b] or T EXCLUDE [a, b] */
static void parse_input_columns(Parser *parser, const Query *query, Mapping *mapping) {
    take_input(parser, query, mapping, parse_name(parser, "an input's name"));
    mapping->exclude = parser_accept(parser, "EXCLUDE");
    if (mapping->exclude || parser_sees(parser, "[")) {
        mapping->columns = parse_names(parser, "a column's name");
    }
}

static bool sees_column_list(const Parser *parser) {
    return token_is(parser_peek(parser, 1), "[") && token_is(parser_peek(parser, 3), ",");
}

static bool sees_input_columns(const Parser *parser, const Query *query, const Mapping *mapping) {
    static const char *const value_follows[] = {".", "[", "(", "+", "*", "/", "FOR", NULL};
    const Token *name = parser_peek(parser, 0), *after = parser_peek(parser, 1);
    if (!token_is_name(name)) {
        return false;
    }
    if (token_is(after, "EXCLUDE") || sees_column_list(parser)) {
        return true;
    }
    /* A lone name is a whole input, except that one target takes a column, named like it or not. */
    if (token_among(after, value_follows) || mapping->targets.count == 1) {
        return false;
    }
    return mapping->targets.count == 0 || query_has_input(query, name->text);
}

static void parse_value(Parser *parser, const Query *query, Mapping *mapping) {
    const Expr *value = parse_expression(parser);
    if (parser_accept(parser, "FOR")) {
        mapping->value = query_bind(parser, query, value);
        mapping->variable = parse_name(parser, "a name to stand for each column").text;
        parser_expect(parser, "IN");
        parse_input_columns(parser, query, mapping);
    } else if (value->kind == EXPR_COLUMN && value->qualifier && mapping->targets.count < 2) {
        take_input(parser, query, mapping, (Name){value->qualifier, value->place});
        LIST_ADD(parser->arena, &mapping->columns, (Name){value->text, value->place});
    } else {
        mapping->value = query_bind(parser, query, value);
        if (!mapping->targets.count) {
            parser_fail(parser, value->place,
                        "a computed column needs a name, as in THIS[NAME] = ...");
        }
    }
}

static void parse_modifiers(Parser *parser, Mapping *mapping) {
    NameList given = {0};
    while (parser_accept(parser, "-")) {
        if (parser_accept(parser, "DATATYPE")) {
            parser_note_clause(parser, &given, "-DATATYPE", false);
            mapping->type = parse_type(parser);
        } else if (parser_accept(parser, "INTERNAL")) {
            mapping->internal = true;
        } else if (parser_accept(parser, "VARIABLE")) {
            mapping->scratch = true;
        } else {
            parser_expected(parser, "DATATYPE, INTERNAL or VARIABLE");
        }
    }
    if (mapping->internal && mapping->scratch) {
        parser_fail(parser, parser->last, "a column is either -INTERNAL or -VARIABLE, not both");
    }
}

static bool counts_agree(Parser *parser, const Mapping *mapping, size_t columns) {
    if (mapping->targets.count != columns) {
        parser_fail(parser, mapping->place, "this mapping gives %s to %s",
                    text_count(parser->arena, (int64_t)mapping->targets.count, "name"),
                    text_count(parser->arena, (int64_t)columns, "column"));
    }
    return !parser->lost;
}

/* THIS[x, y] = THIS[a, b] is a mapping for each pair. */
static void add_copies(Parser *parser, Query *query, Mapping mapping, NameList earlier) {
    const NameList targets = mapping.targets;
    for (size_t i = 0; i < earlier.count && i < targets.count; i++) {
        const Name name = earlier.items[i];
        mapping.targets = (NameList){targets.items + i, 1, 0};
        mapping.value =
            node_new(parser, (Expr){.kind = EXPR_THIS, .place = name.place, .text = name.text});
        LIST_ADD(parser->arena, &query->mappings, mapping);
    }
}

void parse_mapping(Parser *parser, Query *query) {
    Mapping mapping = {.place = parser->last};
    NameList earlier = {0};
    if (parser_sees(parser, "[")) {
        mapping.targets = parse_names(parser, "a column's name");
    } else if (parser_accept(parser, ".")) {
        parser_add_name(parser, &mapping.targets, parse_name(parser, "a column's name"));
    }
    parser_expect(parser, "=");
    if (sees_column_list(parser) && parser_accept(parser, "THIS")) {
        earlier = parse_names(parser, "a column's name");
    } else if (sees_input_columns(parser, query, &mapping)) {
        parse_input_columns(parser, query, &mapping);
    } else {
        parse_value(parser, query, &mapping);
    }
    parse_modifiers(parser, &mapping);
    mapping.place = parser_span(parser, mapping.place);
    if (!parser_sees(parser, ";") && !token_among(parser_peek(parser, 0), dataset_keywords()) &&
        !parser_at_statement(parser)) {
        parser_expected(parser, "a semicolon to end the mapping");
    }
    if (!parser_has_room(parser, query->mappings.count, MAX_LIST_NAMES, "mappings in a dataset")) {
        return;
    }
    if (earlier.count) {
        if (counts_agree(parser, &mapping, earlier.count)) {
            add_copies(parser, query, mapping, earlier);
        }
        return;
    }
    if (mapping.targets.count && mapping.columns.count && !mapping.exclude) {
        counts_agree(parser, &mapping, mapping.columns.count);
    }
    LIST_ADD(parser->arena, &query->mappings, mapping);
}
