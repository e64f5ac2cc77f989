/* Calls: CAST, built-in functions with their windows, and the script's own functions, which are
 * expanded on the spot. Whether a built-in function exists is for src/expr to say. */
#include "script/parser.h"

#include "base/text.h"

#include <limits.h>

/* One end of a frame. `position` orders the ends: rows before the current one are negative. */
static const char *parse_bound(Parser *parser, int64_t *position) {
    if (parser_accept(parser, "CURRENT")) {
        parser_expect(parser, "ROW");
        *position = 0;
        return "CURRENT ROW";
    }
    const bool unbounded = parser_accept(parser, "UNBOUNDED");
    const int64_t distance =
        unbounded ? INT64_MAX : parse_integer(parser, "the frame's distance", 0, INT_MAX);
    const bool preceding = parser_accept(parser, "PRECEDING");
    if (!preceding && !parser_accept(parser, "FOLLOWING")) {
        parser_expected(parser, "PRECEDING or FOLLOWING");
    }
    *position = preceding ? -distance : distance;
    return arena_format(parser->arena, "%s %s",
                        unbounded ? "UNBOUNDED" : arena_format(parser->arena, "%d", (int)distance),
                        preceding ? "PRECEDING" : "FOLLOWING");
}

static const char *parse_frame(Parser *parser) {
    static const char *const units[] = {"ROWS", "RANGE", NULL};
    const int unit = parser_choose(parser, units);
    if (unit < 0) {
        return NULL;
    }
    const Place start = parser->last;
    const bool between = parser_accept(parser, "BETWEEN");
    int64_t first = 0, last = 0;
    const char *from = parse_bound(parser, &first), *to = "CURRENT ROW";
    if (between) {
        parser_expect(parser, "AND");
        to = parse_bound(parser, &last);
    }
    if (first > last || first == INT64_MAX || last == -INT64_MAX) {
        parser_fail(parser, parser_span(parser, start), "this frame ends before it starts");
    }
    return arena_format(parser->arena, "%s BETWEEN %s AND %s", units[unit], from, to);
}

static Sort parse_sort(Parser *parser) {
    Sort sort = {.value = parse_operand(parser)};
    sort.descending = !parser_accept(parser, "ASC") && parser_accept(parser, "DESC");
    sort.nulls_first = !sort.descending; /* as in Spark, NULL is the smallest value */
    if (parser_accept(parser, "NULLS")) {
        sort.nulls_first = parser_accept(parser, "FIRST");
        if (!sort.nulls_first && !parser_accept(parser, "LAST")) {
            parser_expected(parser, "FIRST or LAST");
        }
    }
    return sort;
}

static const Window *parse_window(Parser *parser) {
    Window *window = ARENA_NEW(parser->arena, Window);
    if (!window) {
        return NULL;
    }
    parser_expect(parser, "(");
    if (parser_accept(parser, "PARTITION")) {
        parser_expect(parser, "BY");
        window->partition = parse_operands(parser);
    }
    if (parser_accept(parser, "ORDER")) {
        parser_expect(parser, "BY");
        do {
            const Sort sort = parse_sort(parser);
            LIST_ADD(parser->arena, &window->order, sort);
        } while (parser_accept(parser, ","));
    }
    window->frame = parse_frame(parser);
    parser_expect(parser, ")");
    return window;
}

/* IGNORE NULLS or RESPECT NULLS. */
static bool accept_null_treatment(Parser *parser, Expr *call) {
    if (!token_is(parser_peek(parser, 1), "NULLS") ||
        !(parser_sees(parser, "IGNORE") || parser_sees(parser, "RESPECT"))) {
        return false;
    }
    call->ignore_nulls = token_is(parser_next(parser), "IGNORE");
    parser_next(parser);
    return true;
}

static void parse_arguments(Parser *parser, Expr *call) {
    static const char *const after_name[] = {")", ",", ".", "[", NULL};
    if (parser_sees(parser, ")")) {
        return;
    }
    if (name_equal(call->text, "COUNT") && parser_accept(parser, "*")) {
        return;
    }
    call->distinct =
        !token_among(parser_peek(parser, 1), after_name) && parser_accept(parser, "DISTINCT");
    do {
        const Expr *argument = parse_operand(parser);
        LIST_ADD(parser->arena, &call->arguments, argument);
    } while (!accept_null_treatment(parser, call) && parser_accept(parser, ",") &&
             !accept_null_treatment(parser, call));
}

static const char *upper_case(Arena *arena, const char *name) {
    Text text = {.arena = arena};
    for (; *name; name++) {
        const char letter = (char)(*name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name);
        text_add_bytes(&text, &letter, 1);
    }
    return text_string(&text);
}

static const Expr *parse_cast(Parser *parser, Place start) {
    Expr cast = {.kind = EXPR_CAST};
    const Expr *value = parse_operand(parser);
    LIST_ADD(parser->arena, &cast.arguments, value);
    parser_expect(parser, "AS");
    cast.type = parse_type(parser);
    parser_expect(parser, ")");
    cast.place = parser_span(parser, start);
    return node_new(parser, cast);
}

static const Expr *finish_call(Parser *parser, const Token *name, Expr call) {
    const Function *function = registry_find(&parser->functions, name->text);
    const bool is_null = !function && token_is(name, "ISNULL");
    if (!function && !is_null) {
        if (name_equal(name->text, parser->defining_function)) {
            parser_fail(parser, name->place, "the function %s cannot call itself", name->text);
        } else if (token_is(name, "DELIVERED")) {
            parser_fail(parser, call.place, "write this as: column IN DELIVERED(SOURCE.column)");
        }
        return node_new(parser, call);
    }
    const size_t wanted = function ? function->parameters.count : 1;
    if (call.arguments.count != wanted) {
        parser_fail(parser, call.place, "%s takes %s, not %zu", name->text,
                    text_count(parser->arena, (int64_t)wanted, "argument"), call.arguments.count);
    } else if (call.distinct || call.ignore_nulls || call.over) {
        parser_fail(parser, call.place, "%s takes no DISTINCT, IGNORE NULLS or OVER", name->text);
    } else if (function) {
        return node_expand(parser, function, &call);
    } else {
        return node_operator(parser, call.place, "ISNULL", call.arguments.items[0], NULL);
    }
    return &parser->null.expr;
}

const Expr *parse_call(Parser *parser) {
    const Token *name = parser_next(parser);
    Expr call = {.kind = EXPR_CALL,
                 .text = token_is(name, "SYSDATE") ? "CURRENT_TIMESTAMP"
                                                   : upper_case(parser->arena, name->text)};
    if (parser_accept(parser, "(")) {
        if (token_is(name, "CAST")) {
            return parse_cast(parser, name->place);
        }
        parse_arguments(parser, &call);
        if (!parser_accept(parser, ")")) {
            parser_expected(parser, "a comma or )");
        }
        accept_null_treatment(parser, &call);
        call.over = parser_accept(parser, "OVER") ? parse_window(parser) : NULL;
    }
    call.place = parser_span(parser, name->place);
    return finish_call(parser, name, call);
}
