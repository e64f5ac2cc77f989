/* Building expressions. Each node knows its depth and its size as if nothing in it were shared, so
 * an expression that would be too much for later stages is refused as it is built. */
#include "script/parser.h"

#include <string.h>

static void weigh(Node *node, const Expr *part) {
    const Node *child = (const Node *)part;
    node->terms += child->terms;
    node->depth = child->depth >= node->depth ? child->depth + 1 : node->depth;
}

static const Expr *refuse_depth(Parser *parser, Place place) {
    parser_fail(parser, place, "an expression may nest at most %d levels deep", MAX_EXPR_DEPTH);
    return &parser->null.expr;
}

const Expr *node_new(Parser *parser, Expr expr) {
    enum { BYTES_PER_TERM = 32 };
    if (parser->lost) {
        return &parser->null.expr;
    }
    /* A long string costs as much as the many terms that would fill its room. */
    const size_t bytes = expr.text ? strlen(expr.text) : 0;
    Node measured = {.expr = expr, .terms = 1 + bytes / BYTES_PER_TERM, .depth = 1};
    EACH(argument, expr.arguments) {
        weigh(&measured, *argument);
    }
    if (expr.over) {
        EACH(value, expr.over->partition) {
            weigh(&measured, *value);
        }
        EACH(sort, expr.over->order) {
            weigh(&measured, sort->value);
        }
    }
    if (measured.depth > MAX_EXPR_DEPTH) {
        return refuse_depth(parser, expr.place);
    }
    if (!parser_has_room(parser, measured.terms - 1, MAX_EXPR_TERMS,
                         "terms in an expression, with its functions expanded")) {
        return &parser->null.expr;
    }
    Node *node = ARENA_NEW(parser->arena, Node);
    if (!node) {
        return &parser->null.expr;
    }
    *node = measured;
    return &node->expr;
}

bool parser_descend(Parser *parser) {
    if (parser->nesting >= MAX_EXPR_DEPTH) {
        refuse_depth(parser, parser->last);
        return false;
    }
    parser->nesting++;
    return true;
}

const Expr *node_finish(Parser *parser, const Expr *expr) {
    parser->terms += ((const Node *)expr)->terms;
    return parser_has_room(parser, parser->terms - 1, MAX_SCRIPT_TERMS,
                           "terms in a script, with its functions expanded")
               ? expr
               : &parser->null.expr;
}

const Expr *node_constant(Parser *parser, Place place, TypeKind kind, const char *text) {
    return node_new(parser,
                    (Expr){.kind = EXPR_CONSTANT, .place = place, .text = text, .type.kind = kind});
}

const Expr *node_operator(Parser *parser, Place place, const char *name, const Expr *left,
                          const Expr *right) {
    Expr expr = {.kind = EXPR_OPERATOR, .place = place, .text = name};
    LIST_ADD(parser->arena, &expr.arguments, left);
    if (right) {
        LIST_ADD(parser->arena, &expr.arguments, right);
    }
    return node_new(parser, expr);
}

/* The tree is balanced, so that a long chain of conditions is not a deep one. */
const Expr *node_junction(Parser *parser, const char *name, Exprs conditions) {
    if (conditions.count < 2) {
        return conditions.count ? conditions.items[0] : &parser->null.expr;
    }
    const size_t half = (conditions.count + 1) / 2;
    const Expr *left = node_junction(parser, name, (Exprs){conditions.items, half, 0});
    const Expr *right =
        node_junction(parser, name, (Exprs){conditions.items + half, conditions.count - half, 0});
    Place place = left->place;
    if (place.file == right->place.file && right->place.offset > place.offset) {
        place.length = right->place.offset + right->place.length - place.offset;
    }
    return node_operator(parser, place, name, left, right);
}

typedef struct Expansion {
    Parser *parser;
    const Function *function;
    const Expr *call;
} Expansion;

static const Expr *expand(const Expansion *expansion, const Expr *expr);

static Exprs expand_all(const Expansion *expansion, Exprs exprs) {
    Exprs copies = {0};
    EACH(expr, exprs) {
        const Expr *copy = expand(expansion, *expr);
        LIST_ADD(expansion->parser->arena, &copies, copy);
    }
    return copies;
}

static const Window *expand_window(const Expansion *expansion, const Window *window) {
    Window *copy = ARENA_NEW(expansion->parser->arena, Window);
    if (copy) {
        copy->partition = expand_all(expansion, window->partition);
        copy->frame = window->frame;
        EACH(sort, window->order) {
            const Sort sorted = {expand(expansion, sort->value), sort->descending,
                                 sort->nulls_first};
            LIST_ADD(expansion->parser->arena, &copy->order, sorted);
        }
    }
    return copy;
}

/* The body is copied, since each use binds its columns afresh. The copy is placed at the call:
 * whether a column or a type fits depends on the use. */
static const Expr *expand(const Expansion *expansion, const Expr *expr) {
    const NameList parameters = expansion->function->parameters;
    const Name *parameter = expr->kind == EXPR_COLUMN && !expr->qualifier
                                ? name_list_find(parameters, expr->text)
                                : NULL;
    if (parameter) {
        return expansion->call->arguments.items[parameter - parameters.items];
    }
    Expr copy = *expr;
    copy.place = expansion->call->place;
    copy.arguments = expand_all(expansion, expr->arguments);
    copy.over = expr->over ? expand_window(expansion, expr->over) : NULL;
    return node_new(expansion->parser, copy);
}

const Expr *node_expand(Parser *parser, const Function *function, const Expr *call) {
    /* Copying is charged even if the copy is thrown away, as an unused argument is. */
    const Expr *body = node_finish(parser, function->body);
    return expand(&(Expansion){parser, function, call}, body);
}

typedef struct Visit {
    void (*visit)(Expr *expr, void *context);
    void *context;
} Visit;

static bool visit_once(const Expr *expr, void *context) {
    const Visit *visit = context;
    Node *node = (Node *)expr;
    if (!node->visited) {
        node->visited = true;
        visit->visit(&node->expr, visit->context);
    }
    return false;
}

void node_visit(const Expr *expr, void (*visit)(Expr *expr, void *context), void *context) {
    expr_any(expr, visit_once, &(Visit){visit, context});
}
