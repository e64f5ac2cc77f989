/* Script text to tokens. Keywords are contextual, so the lexer knows none: they are words. */
#pragma once

#include "script/plan.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED, /* a name in backticks, which is never a keyword */
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SYMBOL,
    TOKEN_ERROR /* `text` says what is wrong here */
} TokenKind;

typedef struct Token {
    TokenKind kind;
    const char *text; /* with quotes and escapes removed */
    Place place;
} Token;

typedef LIST(Token) Tokens;

/* The last token is TOKEN_END, unless the arena fails. */
Tokens lexer_read(Arena *arena, const ScriptFile *file);

/* The length of the number, without a sign, that `text` starts with; 0 if there is none. */
size_t lexer_number_length(const char *text);
/* How many bytes at the start of `text` are well-formed UTF-8. */
size_t lexer_utf8_length(const char *text);
