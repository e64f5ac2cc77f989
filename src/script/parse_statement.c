/* A file, statement by statement. The short statements are read here; imports, sources and datasets
 * have files of their own. */
#include "script/parser.h"

#include "base/text.h"

#include <string.h>

/* The value that the caller gave for a parameter, or NULL. The last one counts. */
static const char *given_value(const Parser *parser, const char *name) {
    const char *value = NULL;
    EACH(param, parser->plan->params) {
        const size_t length = strcspn(*param, "=");
        if ((*param)[length] && length == strlen(name) && strncasecmp(*param, name, length) == 0) {
            value = *param + length + 1;
        }
    }
    return value;
}

static const Expr *typed_value(Parser *parser, Place place, const char *text, Type type,
                               const char *origin) {
    const Expr *value = text ? constant_of_type(parser, place, text, type) : &parser->null.expr;
    if (!value) {
        problems_add(parser->problems, place, "%s, '%s', does not fit the type %s%s", origin,
                     text_excerpt(parser->arena, text, strlen(text)),
                     type_name(parser->arena, type),
                     type_is_time(type) ? "; write it as in 2026-01-31" : "");
        value = &parser->null.expr;
    }
    if (value->type.kind != TYPE_UNKNOWN && type.kind != TYPE_DOUBLE) {
        return value;
    }
    Expr cast = {.kind = EXPR_CAST, .place = place, .type = type};
    LIST_ADD(parser->arena, &cast.arguments, value);
    return node_new(parser, cast);
}

static void parse_parameter(Parser *parser) {
    const Name name = parse_name(parser, "the parameter's name");
    parser_expect(parser, ",");
    const Type type = parse_type(parser);
    if (!parser_accept(parser, ",")) {
        parser_expected(parser, "a comma and the parameter's default value");
    }
    const Expr *value = parse_literal(parser);
    if (!value) {
        parser_expected(parser, "the default value: a number, a string, a date or NULL");
        value = &parser->null.expr;
    }
    if (!parser->lost) {
        const char *text = value->type.kind == TYPE_UNKNOWN ? NULL : value->text;
        value = typed_value(parser, value->place, text, type, "the default");
        if ((text = given_value(parser, name.text))) {
            value = typed_value(parser, name.place, text, type,
                                arena_format(parser->arena, "the value of --param %s", name.text));
        }
    }
    parser_register(parser, &parser->parameters, "a parameter", name, value);
    parser_accept(parser, ";");
    parser_expect(parser, "END");
}

static void parse_function(Parser *parser) {
    const Name name = parse_name(parser, "the function's name");
    Function *function = ARENA_NEW(parser->arena, Function);
    if (!function) {
        return;
    }
    parser_expect(parser, "(");
    if (!parser_accept(parser, ")")) {
        do {
            parser_add_name(parser, &function->parameters,
                            parse_name(parser, "a parameter's name"));
        } while (parser_accept(parser, ",") &&
                 parser_has_room(parser, function->parameters.count, MAX_INPUTS,
                                 "parameters for a function"));
        parser_expect(parser, ")");
    }
    parser->defining_function = name.text;
    function->body = parse_expression(parser);
    parser->defining_function = NULL;
    parser_register(parser, &parser->functions, "a function", name, function);
    parser_accept(parser, ";");
    parser_expect(parser, "END");
}

static void parse_schema(Parser *parser) {
    const Name name = parse_name(parser, "the schema's name");
    Schema *schema = ARENA_NEW(parser->arena, Schema);
    if (schema) {
        *schema = parse_columns(parser, true, NULL);
        parser_register(parser, &parser->schemas, "a schema", name, schema);
        parser_accept(parser, ";");
        parser_accept(parser, "END");
    }
}

/* After a wrong word in the heading, the dataset is still read, so that its users find it. */
static void parse_dataset_heading(Parser *parser) {
    static const char *const visibilities[] = {"PUBLIC", "PROTECTED", "PRIVATE", NULL};
    static const char *const kinds[] = {"UPDATEABLE", "VERSIONED",       "INLINE",
                                        "VIEW",       "AGGREGATIONONLY", NULL};
    const int visibility = parser_choose(parser, visibilities);
    const int kind = parser_choose(parser, kinds);
    parser_refuse_reshaping(parser);
    if (parser_sees(parser, "ENTITYCHANGETRACKING")) {
        parser_unsupported(parser, "ENTITYCHANGETRACKING", "use UPDATEABLE or VERSIONED");
    }
    if (!parser_accept(parser, "DATASET")) {
        const bool skippable = token_is(parser_peek(parser, 1), "DATASET");
        parser_expected(parser, visibility < 0 && kind < 0
                                    ? "DATASET, SOURCE, PARAMETER, FUNCTION or SCHEMA"
                                    : "DATASET");
        if (!skippable) {
            return;
        }
        parser->lost = false;
        parser_next(parser);
        parser_next(parser);
    }
    parse_dataset(parser, (Dataset){.visibility = visibility < 0 ? 0U : (unsigned)visibility,
                                    .kind = kind < 0 ? 0U : (unsigned)kind});
}

static void parse_define(Parser *parser) {
    if (parser_accept(parser, "SOURCE")) {
        parse_metadata(parser);
    } else if (parser_accept(parser, "PARAMETER")) {
        parse_parameter(parser);
    } else if (parser_accept(parser, "FUNCTION")) {
        parse_function(parser);
    } else if (parser_accept(parser, "SCHEMA")) {
        parse_schema(parser);
    } else {
        parse_dataset_heading(parser);
    }
}

static void parse_alias(Parser *parser) {
    const Origin origin = parse_origin(parser);
    const PlanTable *table =
        parser_find_table(parser, origin, parse_name(parser, "a table's name"));
    parser_expect(parser, "AS");
    const Name alias = parse_name(parser, "the alias");
    parser_register(parser, &parser->aliases, "an alias", alias, table);
    LIST_ADD(parser->arena, &parser->alias_names, alias);
}

static void parse_disable(Parser *parser) {
    parser_expect(parser, "DELETEPROPAGATION");
    parser_expect(parser, "FOR");
    const bool all = parser_accept(parser, "ALL");
    parser_expect(parser, "DATASETS");
    if (all) {
        parser->no_propagation_at_all = true;
        return;
    }
    const NameList names = parse_names(parser, "a dataset's name");
    EACH(name, names) {
        if (!name_list_find(parser->no_propagation, name->text)) {
            parser_add_name(parser, &parser->no_propagation, *name);
        }
    }
}

static void parse_statement(Parser *parser) {
    static const char *const headers[] = {"MODULE", "SOURCETYPE", "NAMESPACE", NULL};
    if (parser_accept(parser, "IMPORT")) {
        parse_import(parser);
    } else if (parser_accept(parser, "DEFINE")) {
        parse_define(parser);
    } else if (parser_accept(parser, "INCLUDE")) {
        parse_include(parser);
    } else if (parser_accept(parser, "ALIAS")) {
        parse_alias(parser);
    } else if (parser_accept(parser, "DISABLE")) {
        parse_disable(parser);
    } else if (parser_accept(parser, "APPLICATION")) {
        parse_application(parser);
    } else if (token_among(parser->at, headers)) {
        parser_unsupported(parser, "a MODULE header", "leave it out, as tables keep their names");
    } else if (!parser_accept(parser, ";")) {
        parser_refuse_reshaping(parser);
        parser_expected(parser, "a statement (IMPORT, DEFINE, INCLUDE, ALIAS or DISABLE)");
    }
}

void parse_file(Parser *parser, const ScriptFile *file) {
    const Tokens tokens = lexer_read(parser->arena, file);
    LIST_ADD(parser->arena, &parser->open, file);
    if (parser->arena->failed) {
        return;
    }
    parser_report_bad_tokens(parser, tokens);
    const Token *resume = parser->at;
    const Place last = parser->last;
    parser->at = tokens.items;
    parser->last = (Place){.file = file};
    while (parser_peek(parser, 0)->kind != TOKEN_END) {
        const Token *start = parser->at;
        parse_statement(parser);
        parser_recover(parser, start, NULL);
    }
    parser->at = resume;
    parser->last = last;
    parser->open.count--;
}
