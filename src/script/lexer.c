/* Walks a file once, dropping space and comments. What cannot be read becomes an error token, and
 * the walk goes on after it, so that one mistake does not hide the next. */
#include "script/lexer.h"

#include "base/text.h"
#include "script/bounds.h"
#include "script/problems.h"

#include <string.h>

#define DIGITS "0123456789"

typedef struct Lexer {
    Arena *arena;
    const ScriptFile *file;
    const char *at;
    Tokens tokens;
    size_t errors;
} Lexer;

/* The character at `text` and its length in bytes, which is 0 if it is malformed. */
static size_t decode(const char *text, uint32_t *character) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) {
        return 0;
    }
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0xFFU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    *character = value;
    const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
    return value < smallest[length] || value > 0x10FFFF || surrogate ? 0 : length;
}

size_t lexer_utf8_length(const char *text) {
    size_t length = 0, step = 0;
    uint32_t character;
    while (text[length] && (step = decode(text + length, &character))) {
        length += step;
    }
    return length;
}

static bool is_space(uint32_t c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || (c >= 0x2000 && c <= 0x200B) ||
           c == 0x202F || c == 0x3000 || c == 0xFEFF;
}

static bool is_typographic_quote(uint32_t c) {
    return (c >= 0x2018 && c <= 0x201F) || c == 0xAB || c == 0xBB || c == 0xB4;
}

/* Beyond ASCII, anything outside the blocks of punctuation and signs passes for a letter. */
static bool is_letter(uint32_t c) {
    if (c < 0x80) {
        return c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
    }
    return (c >= 0xC0 || c == 0xAA || c == 0xB5 || c == 0xBA) && c != 0xD7 && c != 0xF7 &&
           !(c >= 0x2000 && c <= 0x2BFF) && !is_space(c);
}

static size_t word_length(const char *text) {
    size_t length = 0, step = 0;
    uint32_t c;
    while ((step = decode(text + length, &c)) && (is_letter(c) || (c >= '0' && c <= '9'))) {
        length += step;
    }
    return length;
}

size_t lexer_number_length(const char *text) {
    size_t length = strspn(text, DIGITS);
    if (text[length] == '.' && strspn(text + length + 1, DIGITS)) {
        length += 1 + strspn(text + length + 1, DIGITS);
    }
    if (length && (text[length] == 'e' || text[length] == 'E')) {
        const size_t start = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        const size_t digits = strspn(text + start, DIGITS);
        length = digits ? start + digits : length;
    }
    return length;
}

/* Takes the next `length` bytes as a token. A NULL `text` stands for those bytes. */
static void take(Lexer *lexer, TokenKind kind, size_t length, const char *text) {
    text = text ? text : arena_copy(lexer->arena, lexer->at, length);
    if ((kind == TOKEN_WORD || kind == TOKEN_QUOTED) && strlen(text) > MAX_NAME_BYTES) {
        kind = TOKEN_ERROR;
        text = arena_format(lexer->arena, "a name may be at most %d bytes long", MAX_NAME_BYTES);
    }
    const Place place = {lexer->file, (size_t)(lexer->at - lexer->file->text), length};
    LIST_ADD(lexer->arena, &lexer->tokens, (Token){kind, text, place});
    lexer->at += length;
    lexer->errors += kind == TOKEN_ERROR;
}

/* Strings end on their line, so that a missing quote is reported where it is missing. Novulo's
 * expressions are long enough to need several lines. */
static bool may_span_lines(const Lexer *lexer) {
    const Tokens tokens = lexer->tokens;
    return *lexer->at == '`' || (tokens.count > 1 && name_equal(tokens.items[tokens.count - 2].text,
                                                                "DELETEEXPRESSION"));
}

static void read_quoted(Lexer *lexer) {
    static const char escapes[] = "ntrbfv'\"\\", meanings[] = "\n\t\r\b\f\v'\"\\";
    const char quote = *lexer->at;
    const bool name = quote == '`', spans = may_span_lines(lexer);
    Text text = {.arena = lexer->arena};
    const char *c = lexer->at + 1;
    for (; *c != quote || c[1] == quote; c++) {
        if (!*c || (!spans && (*c == '\n' || *c == '\r'))) {
            take(lexer, TOKEN_ERROR, strcspn(lexer->at, "\r\n"),
                 arena_format(lexer->arena, "this %s has no closing %c", name ? "name" : "string",
                              quote));
            return;
        }
        const char *escape = !name && *c == '\\' && c[1] ? strchr(escapes, c[1]) : NULL;
        text_add_bytes(&text, escape ? meanings + (escape - escapes) : c, 1);
        c += escape || *c == quote;
    }
    const size_t length = (size_t)(c + 1 - lexer->at);
    if (name && !text.length) {
        take(lexer, TOKEN_ERROR, length, "a name cannot be empty");
    } else {
        take(lexer, name ? TOKEN_QUOTED : TOKEN_STRING, length, text_string(&text));
    }
}

static void read_typographic(Lexer *lexer, size_t length) {
    size_t end = length, step = 0;
    uint32_t c;
    while ((step = decode(lexer->at + end, &c)) && c && c != '\n') {
        end += step;
        if (is_typographic_quote(c) || c == '\'' || c == '"') {
            break;
        }
    }
    take(lexer, TOKEN_ERROR, end,
         "this is a typographic quote, as word processors make. Write strings between straight "
         "quotes: ' or \"");
}

static void read_block_comment(Lexer *lexer) {
    const char *end = strstr(lexer->at + 2, "*/");
    if (end) {
        lexer->at = end + 2;
    } else {
        take(lexer, TOKEN_ERROR, strlen(lexer->at), "this comment is never closed; end it with */");
    }
}

static void read_number(Lexer *lexer, size_t length) {
    const size_t rest = word_length(lexer->at + length);
    if (rest) {
        take(lexer, TOKEN_ERROR, length + rest,
             "a name that starts with a digit goes between backticks, as in `2nd`");
    } else {
        take(lexer, TOKEN_NUMBER, length, NULL);
    }
}

static void read_symbol(Lexer *lexer, uint32_t character, size_t length) {
    static const char *const symbols[] = {"<>", "<=", ">=", "(", ")", "[", "]", ",", ";", ".",
                                          ":",  "=",  "<",  ">", "+", "-", "*", "/", "%", "$"};
    if (strncmp(lexer->at, "--", 2) == 0) {
        take(lexer, TOKEN_ERROR, strcspn(lexer->at, "\r\n"), "comments start with //, not --");
        return;
    }
    if (strncmp(lexer->at, "||", 2) == 0) {
        take(lexer, TOKEN_ERROR, 2, "there is no || operator; join text with CONCAT(a, b)");
        return;
    }
    if (strncmp(lexer->at, "!=", 2) == 0) {
        take(lexer, TOKEN_SYMBOL, 2, "<>");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        if (strncmp(lexer->at, symbols[i], strlen(symbols[i])) == 0) {
            take(lexer, TOKEN_SYMBOL, strlen(symbols[i]), symbols[i]);
            return;
        }
    }
    const char *shown = character > ' ' && character < 0x7F
                            ? arena_format(lexer->arena, "%c", (char)character)
                            : arena_format(lexer->arena, "U+%04X", character);
    take(lexer, TOKEN_ERROR, length,
         arena_format(lexer->arena,
                      "the character %s means nothing here. A name that holds it goes between "
                      "backticks",
                      shown));
}

static void read_token(Lexer *lexer) {
    uint32_t c;
    const size_t length = decode(lexer->at, &c);
    const size_t number = lexer_number_length(lexer->at);
    if (is_space(c)) {
        lexer->at += length;
    } else if (c == '/' && lexer->at[1] == '/') {
        lexer->at += strcspn(lexer->at, "\r\n");
    } else if (c == '/' && lexer->at[1] == '*') {
        read_block_comment(lexer);
    } else if (c == '\'' || c == '"' || c == '`') {
        read_quoted(lexer);
    } else if (is_typographic_quote(c)) {
        read_typographic(lexer, length);
    } else if (number) {
        read_number(lexer, number);
    } else if (is_letter(c)) {
        take(lexer, TOKEN_WORD, word_length(lexer->at), NULL);
    } else {
        read_symbol(lexer, c, length);
    }
}

Tokens lexer_read(Arena *arena, const ScriptFile *file) {
    Lexer lexer = {.arena = arena, .file = file, .at = file->text};
    const size_t valid = lexer_utf8_length(file->text);
    if (file->text[valid]) {
        lexer.at += valid;
        take(&lexer, TOKEN_ERROR, 1, "this is not UTF-8 text; save the script as UTF-8");
    } else {
        while (*lexer.at && lexer.errors < PROBLEMS_KEPT && !arena->failed) {
            read_token(&lexer);
        }
    }
    take(&lexer, TOKEN_END, 0, "");
    return lexer.tokens;
}
