/* Expressions by recursive descent, from OR down to single operands. Values and conditions share
 * one grammar, so that a bracket need not be guessed at. */
#include "script/parser.h"

static const char *const COMPARISONS[] = {"=", "<>", "<", "<=", ">", ">=", NULL};

/* TABLE.column or TABLE[column], from the dot or bracket on. */
static const char *parse_column_of(Parser *parser) {
    if (parser_accept(parser, ".")) {
        return parse_name(parser, "a column's name").text;
    }
    return parse_bracketed_name(parser, "a column's name").text;
}

static const Expr *parse_column(Parser *parser) {
    const bool this = parser_sees(parser, "THIS");
    const Name first = parse_name(parser, "a value");
    Expr expr = {.kind = EXPR_COLUMN, .text = first.text};
    if (parser_sees(parser, ".") || parser_sees(parser, "[")) {
        expr.kind = this ? EXPR_THIS : EXPR_COLUMN;
        expr.qualifier = this ? NULL : first.text;
        expr.text = parse_column_of(parser);
    }
    expr.place = parser_span(parser, first.place);
    return node_new(parser, expr);
}

static const Expr *parse_parameter_use(Parser *parser) {
    const Token *start = parser_next(parser);
    const bool dollars = token_is(start, "$");
    const Name name = dollars ? parse_name(parser, "a parameter's name")
                              : parse_bracketed_name(parser, "a parameter's name");
    if (dollars) {
        parser_expect(parser, "$");
    }
    const Expr *value = registry_find(&parser->parameters, name.text);
    if (!value) {
        const char *hint = names_suggest(parser->arena, parser->parameters.names, name.text);
        parser_fail(parser, name.place, "there is no parameter named %s.%s", name.text,
                    *hint ? hint : " Declare it before this point with DEFINE PARAMETER.");
        return &parser->null.expr;
    }
    Expr copy = *value;
    copy.place = parser_span(parser, start->place);
    return node_new(parser, copy);
}

static const Expr *parse_case(Parser *parser) {
    Expr expr = {.kind = EXPR_CASE, .place = parser_next(parser)->place};
    const bool compares = !parser_sees(parser, "WHEN");
    const Expr *subject = compares ? parse_operand(parser) : NULL;
    parser_expect(parser, "WHEN");
    do {
        const Expr *test = parse_operand(parser);
        test = compares ? node_operator(parser, test->place, "=", subject, test) : test;
        parser_expect(parser, "THEN");
        const Expr *value = parse_operand(parser);
        LIST_ADD(parser->arena, &expr.arguments, test);
        LIST_ADD(parser->arena, &expr.arguments, value);
    } while (parser_accept(parser, "WHEN"));
    if (parser_accept(parser, "ELSE")) {
        const Expr *value = parse_operand(parser);
        LIST_ADD(parser->arena, &expr.arguments, value);
    }
    parser_expect(parser, "END");
    expr.place = parser_span(parser, expr.place);
    return node_new(parser, expr);
}

static const Expr *parse_exists(Parser *parser) {
    Expr expr = {.kind = EXPR_EXISTS, .place = parser_next(parser)->place};
    parser_expect(parser, "(");
    expr.delivered = parser_accept(parser, "DELIVERED");
    if (!expr.delivered && !parser_accept(parser, "STORED")) {
        parser_expected(parser, "STORED or DELIVERED, as in EXISTS(STORED T AS X WHERE ...)");
    }
    expr.text = parse_name(parser, "a source's name").text;
    parser_expect(parser, "AS");
    expr.qualifier = parse_name(parser, "a name for its row").text;
    parser_expect(parser, "WHERE");
    const Expr *condition = parse_operand(parser);
    LIST_ADD(parser->arena, &expr.arguments, condition);
    parser_expect(parser, ")");
    expr.place = parser_span(parser, expr.place);
    return node_new(parser, expr);
}

/* Whether `word` comes next as a keyword before an operand, and not as a name. */
static bool sees_prefix(const Parser *parser, const char *word) {
    static const char *const starts[] = {"(", "-", "+", "$", NULL};
    const Token *after = parser_peek(parser, 1);
    return parser_sees(parser, word) && (after->kind != TOKEN_SYMBOL || token_among(after, starts));
}

static const Expr *parse_atom(Parser *parser) {
    static const char *const clocks[] = {"CURRENT_DATE", "CURRENT_TIMESTAMP", "SYSDATE", NULL};
    const Token *token = parser_peek(parser, 0), *after = parser_peek(parser, 1);
    if (parser_accept(parser, "(")) {
        const Expr *inner = parse_operand(parser);
        parser_expect(parser, ")");
        return inner;
    }
    if (token_is(token, "$") || (token_is(token, "PARAMETER") && token_is(after, "["))) {
        return parse_parameter_use(parser);
    }
    if (sees_prefix(parser, "CASE")) {
        return parse_case(parser);
    }
    if (token_is(token, "EXISTS") && token_is(after, "(")) {
        return parse_exists(parser);
    }
    if ((token_is_name(token) && token_is(after, "(")) || token_among(token, clocks)) {
        return parse_call(parser);
    }
    const Expr *literal = parse_literal(parser);
    return literal ? literal : parse_column(parser);
}

static const Expr *parse_signed(Parser *parser) {
    const Token *sign = parser_peek(parser, 0);
    const bool negate = token_is(sign, "-") && parser_peek(parser, 1)->kind != TOKEN_NUMBER;
    if (negate || token_is(sign, "+")) {
        parser_next(parser);
    }
    const Expr *atom = parse_atom(parser);
    return negate ? node_operator(parser, parser_span(parser, sign->place), "NEGATE", atom, NULL)
                  : atom;
}

static const Expr *parse_product(Parser *parser) {
    const Place start = parser->at->place;
    const Expr *left = parse_signed(parser);
    while (parser_sees(parser, "*") || parser_sees(parser, "/")) {
        const char *name = parser_next(parser)->text;
        const Expr *right = parse_signed(parser);
        left = node_operator(parser, parser_span(parser, start), name, left, right);
    }
    if (parser_sees(parser, "%")) {
        parser_fail(parser, parser->at->place, "there is no %% operator; use MOD(a, b)");
    }
    return left;
}

/* -DATATYPE, -INTERNAL and -VARIABLE end a mapping's value. With a space after the minus, the last
 * two are columns. */
static bool sees_modifier(const Parser *parser) {
    static const char *const operand_follows[] = {".", "[", "(", NULL};
    const Token *minus = parser_peek(parser, 0), *word = parser_peek(parser, 1),
                *after = parser_peek(parser, 2);
    if (parser->nesting > 1 || token_among(after, operand_follows)) {
        return false;
    }
    if (token_is(word, "DATATYPE")) {
        return after->kind == TOKEN_WORD;
    }
    return (token_is(word, "INTERNAL") || token_is(word, "VARIABLE")) &&
           word->place.offset == minus->place.offset + 1;
}

static const Expr *parse_sum(Parser *parser) {
    const Place start = parser->at->place;
    const Expr *left = parse_product(parser);
    while (parser_sees(parser, "+") || (parser_sees(parser, "-") && !sees_modifier(parser))) {
        const char *name = parser_next(parser)->text;
        const Expr *right = parse_product(parser);
        left = node_operator(parser, parser_span(parser, start), name, left, right);
    }
    return left;
}

static void parse_in(Parser *parser, Expr *test) {
    if (parser_accept(parser, "DELIVERED")) {
        test->kind = EXPR_DELIVERED;
        parser_expect(parser, "(");
        test->qualifier = parse_name(parser, "a source's name").text;
        if (!parser_sees(parser, ".") && !parser_sees(parser, "[")) {
            parser_expected(parser, "a dot and a column, as in DELIVERED(ORDERS.ORDER_NO)");
        }
        test->text = parse_column_of(parser);
    } else {
        parser_expect(parser, "(");
        const Exprs values = parse_operands(parser);
        EACH(value, values) {
            LIST_ADD(parser->arena, &test->arguments, *value);
        }
    }
    parser_expect(parser, ")");
}

static void add_sum(Parser *parser, Expr *test) {
    const Expr *value = parse_sum(parser);
    LIST_ADD(parser->arena, &test->arguments, value);
}

static const Expr *parse_test(Parser *parser) {
    static const char *const worded[] = {"BETWEEN", "LIKE", "IN", "IS", NULL};
    enum { BETWEEN, LIKE, IN, IS };
    const Place start = parser->at->place;
    const Expr *left = parse_sum(parser);
    const int comparison = parser_choose(parser, COMPARISONS);
    if (comparison >= 0) {
        const Expr *right = parse_sum(parser);
        return node_operator(parser, parser_span(parser, start), COMPARISONS[comparison], left,
                             right);
    }
    bool negated = parser_accept(parser, "NOT");
    const int word = parser_choose(parser, worded);
    if (negated && (word < 0 || word == IS)) {
        parser_expected(parser, "BETWEEN, LIKE or IN after NOT");
    }
    if (word < 0) {
        return left;
    }
    Expr test = {.kind = EXPR_OPERATOR, .text = word == IS ? "ISNULL" : worded[word]};
    LIST_ADD(parser->arena, &test.arguments, left);
    if (word == IS) {
        negated = parser_accept(parser, "NOT");
        parser_expect(parser, "NULL");
    } else if (word == IN) {
        parse_in(parser, &test);
    } else {
        add_sum(parser, &test);
    }
    if (word == BETWEEN) {
        parser_expect(parser, "AND");
        add_sum(parser, &test);
    }
    test.place = parser_span(parser, start);
    const Expr *plain = node_new(parser, test);
    return negated ? node_operator(parser, test.place, "NOT", plain, NULL) : plain;
}

static const Expr *parse_negation(Parser *parser) {
    const Place start = parser->at->place;
    size_t negations = 0;
    for (; sees_prefix(parser, "NOT"); negations++) {
        parser_next(parser);
    }
    const Expr *test = parse_test(parser);
    for (; negations > 0; negations--) {
        test = node_operator(parser, parser_span(parser, start), "NOT", test, NULL);
    }
    return test;
}

static const Expr *parse_chain(Parser *parser, const char *name, const Expr *(*part)(Parser *)) {
    const Expr *next = part(parser);
    if (!parser_accept(parser, name)) {
        return next;
    }
    Exprs parts = {0};
    LIST_ADD(parser->arena, &parts, next);
    do {
        next = part(parser);
        LIST_ADD(parser->arena, &parts, next);
    } while (parser_accept(parser, name));
    return node_junction(parser, name, parts);
}

static const Expr *parse_conjunction(Parser *parser) {
    return parse_chain(parser, "AND", parse_negation);
}

const Expr *parse_operand(Parser *parser) {
    if (!parser_descend(parser)) {
        return &parser->null.expr;
    }
    const Expr *expr = parse_chain(parser, "OR", parse_conjunction);
    parser->nesting--;
    return expr;
}

Exprs parse_operands(Parser *parser) {
    Exprs values = {0};
    do {
        const Expr *value = parse_operand(parser);
        LIST_ADD(parser->arena, &values, value);
    } while (parser_accept(parser, ",") &&
             parser_has_room(parser, values.count, MAX_EXPR_TERMS, "terms in an expression"));
    return values;
}

const Expr *parse_expression(Parser *parser) {
    return node_finish(parser, parse_operand(parser));
}

static void refuse_column(Expr *expr, void *context) {
    if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_THIS || expr->kind == EXPR_DELIVERED ||
        expr->kind == EXPR_EXISTS) {
        problems_add(context, expr->place,
                     "a constant is needed here, and %s is a name. Text goes between quotes",
                     expr->text);
    }
}

const Expr *parse_constant(Parser *parser) {
    const Expr *value = parse_expression(parser);
    node_visit(value, refuse_column, parser->problems);
    return value;
}
