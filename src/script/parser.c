/* Moving through tokens: looking, accepting, complaining, and finding the way again. */
#include "script/parser.h"

#include "base/secret.h"
#include "base/text.h"

#include <string.h>

bool token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_SYMBOL) &&
           name_equal(token->text, text);
}

bool token_is_name(const Token *token) {
    return token->kind == TOKEN_WORD || token->kind == TOKEN_QUOTED;
}

bool token_among(const Token *token, const char *const *words) {
    while (*words && !token_is(token, *words)) {
        words++;
    }
    return *words != NULL;
}

const Token *parser_peek(const Parser *parser, size_t ahead) {
    static const Token end = {.kind = TOKEN_END, .text = ""};
    if (parser->lost || parser->halted || parser->arena->failed) {
        return &end;
    }
    const Token *token = parser->at;
    for (; ahead > 0 && token->kind != TOKEN_END; ahead--) {
        token++;
    }
    return token;
}

const Token *parser_next(Parser *parser) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind != TOKEN_END) {
        parser->last = token->place;
        parser->at++;
        parser->tried.count = 0;
    }
    return token;
}

bool parser_sees(const Parser *parser, const char *text) {
    return token_is(parser_peek(parser, 0), text);
}

bool parser_accept(Parser *parser, const char *text) {
    if (parser_sees(parser, text)) {
        parser_next(parser);
        return true;
    }
    if (*text >= 'A' && *text <= 'Z' && parser_peek(parser, 0)->kind == TOKEN_WORD) {
        LIST_ADD(parser->arena, &parser->tried, text);
    }
    return false;
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text)) {
        parser_expected(parser, text);
    }
}

int parser_choose(Parser *parser, const char *const *words) {
    for (int i = 0; words[i]; i++) {
        if (parser_accept(parser, words[i])) {
            return i;
        }
    }
    return -1;
}

Place parser_span(const Parser *parser, Place start) {
    const size_t end = parser->last.offset + parser->last.length;
    if (start.file == parser->last.file && end > start.offset) {
        start.length = end - start.offset;
    }
    return start;
}

void parser_fail(Parser *parser, Place place, const char *format, ...) {
    if (!parser->lost && !parser->halted) {
        va_list arguments;
        va_start(arguments, format);
        problems_add(parser->problems, place, "%s",
                     arena_vformat(parser->arena, format, arguments));
        va_end(arguments);
    }
    parser->lost = true;
}

void parser_expected(Parser *parser, const char *what) {
    if (parser->lost || parser->halted) {
        parser->lost = true;
        return;
    }
    const Token *found = parser->at;
    if (found->kind == TOKEN_ERROR) {
        /* The list has this already and keeps it once, but it now counts against the statement. */
        parser_fail(parser, found->place, "%s", found->text);
    } else if (found->kind == TOKEN_END) {
        const Place end = {found->place.file, parser->last.offset + parser->last.length, 0};
        parser_fail(parser, end, "expected %s, but the text ends here", what);
    } else {
        const char *hint = found->kind == TOKEN_WORD
                               ? names_suggest(parser->arena, parser->tried, found->text)
                               : "";
        const char *written = secret_hidden(
            parser->arena, arena_copy(parser->arena, found->place.file->text + found->place.offset,
                                      found->place.length));
        parser_fail(parser, found->place, "expected %s, but found %s%s%s", what,
                    text_excerpt(parser->arena, written, strlen(written)), *hint ? "." : "", hint);
    }
}

void parser_unsupported(Parser *parser, const char *what, const char *instead) {
    parser_fail(parser, parser->at->place, "%s is not supported; %s", what, instead);
}

bool parser_has_room(Parser *parser, size_t count, size_t most, const char *things) {
    if (count < most) {
        return true;
    }
    if (!parser->halted) {
        problems_add(parser->problems, parser->last, "the limit is %s %s",
                     text_number(parser->arena, (int64_t)most), things);
    }
    parser->halted = parser->lost = true;
    return false;
}

void parser_report_bad_tokens(Parser *parser, Tokens tokens) {
    EACH(token, tokens) {
        if (token->kind == TOKEN_ERROR && parser->problems->errors < PROBLEMS_KEPT) {
            problems_add(parser->problems, token->place, "%s", token->text);
        }
    }
}

static const char *const OPENERS[] = {"IMPORT",  "DEFINE",      "INCLUDE", "ALIAS",
                                      "DISABLE", "APPLICATION", NULL};

bool parser_near_statement(const Parser *parser) {
    const Names openers = {(const char **)OPENERS, COUNT_OF(OPENERS) - 1, 0};
    const Token *token = parser_peek(parser, 0);
    return token->kind == TOKEN_WORD && *names_suggest(parser->arena, openers, token->text);
}

bool parser_at_statement(const Parser *parser) {
    const Token *token = parser_peek(parser, 0), *after = parser_peek(parser, 1);
    return token->kind == TOKEN_END ||
           (token_among(token, OPENERS) && (token_is_name(after) || after->kind == TOKEN_END));
}

void parser_recover(Parser *parser, const Token *start, const char *const *words) {
    if (!parser->lost) {
        return;
    }
    parser->lost = false;
    parser->halted = parser->halted || parser->problems->errors >= PROBLEMS_KEPT;
    if (parser->at == start) {
        parser_next(parser);
    }
    size_t open_cases = 0;
    for (const Token *token = start; token < parser->at; token++) {
        open_cases += token_is(token, "CASE");
        open_cases -= open_cases && token_is(token, "END");
    }
    while (!parser_at_statement(parser)) {
        const Token *token = parser->at;
        if (open_cases && token_is(token, "END")) {
            open_cases--;
        } else if (words && token_among(token, words)) {
            /* THIS starts a mapping only where it is not an operand. */
            const bool operand = token[-1].kind == TOKEN_SYMBOL && !token_is(token - 1, ";") &&
                                 !token_is(token - 1, "]") && !token_is(token - 1, ")");
            if (!token_is(token, "THIS") || !(operand || token_is(token + 1, "."))) {
                return;
            }
        }
        open_cases = token_is(token, ";") ? 0 : open_cases + token_is(token, "CASE");
        parser_next(parser);
    }
}
