/* DELETEEXPRESSION: the string's text is split into tokens of its own, read by Novulo's grammar,
 * and built into the expression that DELETEWHERE would have given.
 *
 * "TEMPLATEGUIDLIST" becomes a DELIVERED list with no table yet. link.c fills that in from the
 * column that it is compared with, once the PARENT links are known. */
#include "script/parser.h"

#include <string.h>

typedef struct Reader {
    Parser *parser;
    Draft *draft;
    size_t templates; /* how many lists have been met */
} Reader;

static const Expr *read_term(Reader *reader);

static bool is_template(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type.kind == TYPE_TEXT &&
           name_equal(expr->text, "TEMPLATEGUIDLIST");
}

/* (a), (a, b) or ([a, b]) */
static Exprs read_arguments(Reader *reader) {
    Parser *parser = reader->parser;
    Exprs terms = {0};
    parser_expect(parser, "(");
    const bool listed = parser_accept(parser, "[");
    do {
        const Expr *term = read_term(reader);
        LIST_ADD(parser->arena, &terms, term);
    } while (parser_accept(parser, ","));
    if (listed) {
        parser_expect(parser, "]");
    }
    parser_expect(parser, ")");
    return terms;
}

/* this.column, or this.table.column through any number of parents. */
static const Expr *read_column(Reader *reader) {
    Parser *parser = reader->parser;
    Expr column = {.kind = EXPR_COLUMN, .place = parser->last};
    parser_expect(parser, ".");
    Name name = parse_name(parser, "a column's name");
    while (parser_sees(parser, ".") && !token_is(parser_peek(parser, 2), "(")) {
        parser_next(parser);
        if (!name_list_find(reader->draft->hops, name.text)) {
            parser_add_name(parser, &reader->draft->hops, name);
        }
        column.qualifier = name.text;
        name = parse_name(parser, "a column's name");
    }
    column.text = name.text;
    column.place = parser_span(parser, column.place);
    return node_new(parser, column);
}

static const Expr *read_method(Reader *reader, const Expr *subject) {
    Parser *parser = reader->parser;
    const bool equals = parser_accept(parser, "EQUALS");
    if (!equals && !parser_accept(parser, "IN")) {
        parser_expected(parser, "in([...]) or equals(...)");
    }
    const Exprs values = read_arguments(reader);
    const Place place = parser_span(parser, subject->place);
    if (equals && values.count != 1) {
        parser_fail(parser, place, "equals takes one value; for several, use in([...])");
    }
    Expr test = {.kind = EXPR_OPERATOR, .place = place, .text = equals ? "=" : "IN"};
    LIST_ADD(parser->arena, &test.arguments, subject);
    Exprs choices = {0};
    EACH(value, values) {
        if (is_template(*value)) {
            Expr list = {.kind = EXPR_DELIVERED, .place = place, .text = ""};
            LIST_ADD(parser->arena, &list.arguments, subject);
            LIST_ADD(parser->arena, &choices, node_new(parser, list));
            reader->templates++;
        } else if (equals && (*value)->kind == EXPR_CONSTANT &&
                   (*value)->type.kind == TYPE_UNKNOWN) {
            return node_operator(parser, place, "ISNULL", subject, NULL);
        } else {
            LIST_ADD(parser->arena, &test.arguments, *value);
        }
    }
    if (test.arguments.count > 1) {
        LIST_ADD(parser->arena, &choices, node_new(parser, test));
    }
    return node_junction(parser, "OR", choices);
}

static bool is_false(const Expr *expr) {
    return expr->kind == EXPR_CONSTANT && expr->type.kind == TYPE_BOOLEAN &&
           name_equal(expr->text, "false");
}

static const Expr *read_logic(Reader *reader) {
    static const char *const names[] = {"AND", "OR", "NOT", NULL};
    enum { AND, OR, NOT };
    Parser *parser = reader->parser;
    const Place start = parser->at->place;
    if (parser_accept(parser, "BOOLEAN")) {
        parser_expect(parser, ":");
    }
    const int name = parser_choose(parser, names);
    if (name < 0) {
        parser_expected(parser, "boolean:and, boolean:or, boolean:not, this.column or a value");
        return &parser->null.expr;
    }
    Exprs terms = read_arguments(reader);
    if (name == NOT) {
        if (terms.count != 1) {
            parser_fail(parser, parser_span(parser, start), "not takes one condition");
            return &parser->null.expr;
        }
        return node_operator(parser, parser_span(parser, start), "NOT", terms.items[0], NULL);
    }
    /* The safety catch. A DELIVERED list that is not filled stops the whole scope, which is all
     * that the closing false is there to do. */
    const bool outermost = parser->nesting == 1 && parser_peek(parser, 0)->kind == TOKEN_END;
    if (name == AND && outermost && reader->templates && terms.count > 1 &&
        is_false(terms.items[terms.count - 1])) {
        terms.count--;
    }
    return node_junction(parser, names[name], terms);
}

static const Expr *read_term(Reader *reader) {
    Parser *parser = reader->parser;
    if (!parser_descend(parser)) {
        return &parser->null.expr;
    }
    const Expr *term = parser_accept(parser, "THIS") ? read_column(reader) : parse_literal(parser);
    term = term ? term : read_logic(reader);
    while (parser_accept(parser, ".")) {
        term = read_method(reader, term);
    }
    parser->nesting--;
    return term;
}

/* The string's tokens, placed in the script: exactly, unless escapes have shifted them. */
static Tokens tokens_of(Parser *parser, Name string) {
    const ScriptFile inner = {.text = string.text};
    const Tokens tokens = lexer_read(parser->arena, &inner);
    const bool exact = strlen(string.text) + 2 == string.place.length;
    EACH(token, tokens) {
        token->place =
            exact ? (Place){string.place.file, string.place.offset + 1 + token->place.offset,
                            token->place.length}
                  : string.place;
    }
    return tokens;
}

const Expr *parse_delete_expression(Parser *parser, Draft *draft) {
    const Name string = parse_bracketed_string(parser, "the expression, between quotes");
    const Tokens tokens = parser->lost ? (Tokens){0} : tokens_of(parser, string);
    if (!tokens.items || parser->arena->failed) {
        return &parser->null.expr;
    }
    const Token *resume = parser->at;
    parser->at = tokens.items;
    const Expr *scope = read_term(&(Reader){.parser = parser, .draft = draft});
    if (parser_peek(parser, 0)->kind != TOKEN_END) {
        parser_expected(parser, "the end of the expression");
    }
    parser->at = resume;
    parser->tried.count = 0;
    return node_finish(parser, scope);
}
