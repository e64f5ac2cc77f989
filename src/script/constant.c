/* Literals and parameters' values: checked against their type and brought to one spelling, so that
 * later stages can put them into SQL without looking at them again. */
#include "script/parser.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *spell_time(Arena *arena, const char *text, bool with_clock) {
    const size_t date_length = strlen("2026-01-31");
    const char *moment = clock_parse(arena, text);
    if (!moment || strlen(moment) < date_length || with_clock) {
        return moment;
    }
    return strpbrk(text, ":") ? NULL : arena_copy(arena, moment, date_length);
}

/* With exactly the type's digits after the point; NULL if that would round or overflow. */
static const char *spell_decimal(Arena *arena, bool negative, const char *digits, Type type) {
    digits += strspn(digits, "0");
    const size_t whole = strcspn(digits, "."), scale = (size_t)type.scale;
    const char *fraction = digits + whole + (digits[whole] == '.');
    size_t length = strlen(fraction);
    while (length > 0 && fraction[length - 1] == '0') {
        length--;
    }
    if (strpbrk(digits, "eE") || whole + scale > (size_t)type.size || length > scale) {
        return NULL;
    }
    Text text = {.arena = arena};
    text_addf(&text, "%s%s%.*s%s", negative ? "-" : "", whole ? "" : "0", (int)whole, digits,
              scale ? "." : "");
    for (size_t i = 0; i < scale; i++) {
        text_add_bytes(&text, i < length ? fraction + i : "0", 1);
    }
    return text_string(&text);
}

static const char *spell_number(Arena *arena, const char *text, Type type) {
    const bool negative = *text == '-';
    const char *digits = text + (negative || *text == '+');
    if (!*digits || digits[lexer_number_length(digits)]) {
        return NULL;
    }
    if (type.kind == TYPE_DECIMAL) {
        return spell_decimal(arena, negative, digits, type);
    }
    if (type.kind == TYPE_INTEGER) {
        char *end;
        errno = 0;
        const long long value = strtoll(text, &end, 10);
        return *end || errno ? NULL : arena_format(arena, "%lld", value);
    }
    return arena_format(arena, "%s%s%s", negative ? "-" : "", *digits == '.' ? "0" : "", digits);
}

static bool text_fits(const char *text, int most) {
    int64_t characters = 0;
    for (const char *c = text; *c; c++) {
        characters += ((unsigned char)*c & 0xC0) != 0x80;
    }
    return !text[lexer_utf8_length(text)] && (most == 0 || characters <= most);
}

static const char *spell(Arena *arena, const char *text, Type type) {
    if (type_is_number(type)) {
        return spell_number(arena, text, type);
    }
    if (type_is_time(type)) {
        return spell_time(arena, text, type.kind == TYPE_TIMESTAMP);
    }
    if (type.kind == TYPE_BOOLEAN) {
        return name_equal(text, "true") ? "true" : name_equal(text, "false") ? "false" : NULL;
    }
    return text_fits(text, type.size) ? text : NULL;
}

const Expr *constant_of_type(Parser *parser, Place place, const char *text, Type type) {
    text = spell(parser->arena, text, type);
    if (!text) {
        return NULL;
    }
    return node_constant(parser, place, type_is_number(type) ? TYPE_NUMBER : type.kind, text);
}

static const Expr *parse_time_literal(Parser *parser) {
    const Token *keyword = parser_next(parser), *string = parser_next(parser);
    const bool date = token_is(keyword, "DATE");
    const Expr *value = constant_of_type(parser, parser_span(parser, keyword->place), string->text,
                                         (Type){.kind = date ? TYPE_DATE : TYPE_TIMESTAMP});
    if (!value) {
        problems_add(parser->problems, string->place, "this is not a %s",
                     date ? "date of the form '2026-01-31'"
                          : "time of the form '2026-01-31 23:59:00'");
    }
    return value ? value : &parser->null.expr;
}

const Expr *parse_literal(Parser *parser) {
    const Token *token = parser_peek(parser, 0), *after = parser_peek(parser, 1);
    if ((token_is(token, "DATE") || token_is(token, "TIMESTAMP")) && after->kind == TOKEN_STRING) {
        return parse_time_literal(parser);
    }
    const bool negative = token_is(token, "-") && after->kind == TOKEN_NUMBER;
    if (negative || token->kind == TOKEN_NUMBER) {
        parser_accept(parser, "-");
        const char *text =
            arena_format(parser->arena, "%s%s", negative ? "-" : "", parser_next(parser)->text);
        return constant_of_type(parser, parser_span(parser, token->place), text,
                                (Type){.kind = TYPE_NUMBER});
    }
    if (token->kind == TOKEN_STRING) {
        return node_constant(parser, token->place, TYPE_TEXT, parser_next(parser)->text);
    }
    if (parser_accept(parser, "NULL")) {
        return node_constant(parser, token->place, TYPE_UNKNOWN, "NULL");
    }
    if (parser_accept(parser, "TRUE") || parser_accept(parser, "FALSE")) {
        return constant_of_type(parser, token->place, token->text, (Type){.kind = TYPE_BOOLEAN});
    }
    return NULL;
}
