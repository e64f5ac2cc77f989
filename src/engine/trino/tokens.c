#include "engine/trino/tokens.h"

#include "base/text.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>
#include <wctype.h>

static bool is_word_character(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           (character >= '0' && character <= '9') || character == '_';
}

static size_t length_of(Phrase phrase) {
    return (size_t)(phrase.end - phrase.start);
}

Phrase phrase_of(const char *sql) {
    return (Phrase){sql, sql + strlen(sql)};
}

const char *phrase_text(Arena *arena, Phrase phrase) {
    return arena_copy(arena, phrase.start, length_of(phrase));
}

static bool starts_with(Phrase phrase, const char *text) {
    return length_of(phrase) >= strlen(text) && memcmp(phrase.start, text, strlen(text)) == 0;
}

/* Moves past the first `closer` that comes after `skipped` bytes, or to the end. */
static void skip_past(Phrase *rest, size_t skipped, const char *closer) {
    const char *found =
        memmem(rest->start + skipped, length_of(*rest) - skipped, closer, strlen(closer));
    rest->start = found ? found + strlen(closer) : rest->end;
}

static void skip_blanks(Phrase *rest) {
    while (rest->start < rest->end) {
        if ((unsigned char)*rest->start <= ' ' && strchr(" \t\r\n\f", *rest->start)) {
            rest->start++;
        } else if (starts_with(*rest, "--")) {
            skip_past(rest, 2, "\n");
        } else if (starts_with(*rest, "/*")) {
            skip_past(rest, 2, "*/");
        } else {
            return;
        }
    }
}

Phrase phrase_take(Phrase *rest) {
    skip_blanks(rest);
    const char *start = rest->start;
    if (start < rest->end && (*start == '\'' || *start == '"')) {
        const char quote[] = {*start, '\0'};
        while (starts_with(*rest, quote)) {
            skip_past(rest, 1, quote);
        }
    } else if (start < rest->end) {
        do {
            rest->start++;
        } while (is_word_character(*start) && rest->start < rest->end &&
                 is_word_character(*rest->start));
    }
    return (Phrase){start, rest->start};
}

Phrase phrase_peek(Phrase rest) {
    return phrase_take(&rest);
}

bool phrase_is_empty(Phrase phrase) {
    return length_of(phrase_peek(phrase)) == 0;
}

static bool same_token(Phrase a, Phrase b) {
    return length_of(a) == length_of(b) && strncasecmp(a.start, b.start, length_of(a)) == 0;
}

bool phrase_is(Phrase token, const char *word) {
    return same_token(token, phrase_of(word));
}

bool phrase_accept(Phrase *rest, const char *words) {
    Phrase ahead = *rest;
    for (Phrase wanted = phrase_of(words); !phrase_is_empty(wanted);) {
        if (!same_token(phrase_take(&ahead), phrase_take(&wanted))) {
            return false;
        }
    }
    *rest = ahead;
    return true;
}

Phrase phrase_take_until(Phrase *rest, const char *words) {
    Phrase taken = {rest->start, rest->start};
    for (int depth = 0; !phrase_is_empty(*rest) && (depth || !phrase_accept(rest, words));) {
        const Phrase token = phrase_take(rest);
        depth += phrase_is(token, "(") || phrase_is(token, "[") || phrase_is(token, "CASE");
        depth -= phrase_is(token, ")") || phrase_is(token, "]") || phrase_is(token, "END");
        taken.end = token.end;
    }
    return taken;
}

const char *phrase_name(Arena *arena, Phrase token) {
    if (length_of(token) < 2 || *token.start != '"') {
        const bool word = length_of(token) && is_word_character(*token.start);
        return word ? trino_fold(arena, phrase_text(arena, token)) : NULL;
    }
    Text name = {.arena = arena};
    for (const char *at = token.start + 1; at < token.end - 1; at += 1 + (*at == '"')) {
        text_add_bytes(&name, at, 1);
    }
    return trino_fold(arena, text_string(&name));
}

static bool defines_alias(Phrase group, const char *alias) {
    bool qualified = false;
    while (!phrase_is_empty(group)) {
        const Phrase token = phrase_take(&group);
        if (phrase_is(token, "(")) {
            phrase_take_until(&group, ")");
        } else if (phrase_is(token, alias) && !qualified && !phrase_is(phrase_peek(group), ".")) {
            return true;
        }
        qualified = phrase_is(token, ".");
    }
    return false;
}

const char *phrase_requalify(Arena *arena, Phrase sql, const char *from, const char *to) {
    Text text = {.arena = arena};
    const char *copied = sql.start;
    for (Phrase rest = sql; !phrase_is_empty(rest);) {
        const Phrase token = phrase_take(&rest);
        Phrase after = rest;
        if (phrase_is(token, "(") && phrase_is(phrase_peek(rest), "SELECT") &&
            defines_alias(phrase_take_until(&after, ")"), from)) {
            rest = after;
        } else if (phrase_is(token, from) && phrase_is(phrase_peek(rest), ".")) {
            text_add_bytes(&text, copied, (size_t)(token.start - copied));
            text_add(&text, to);
            copied = token.end;
        }
    }
    text_add_bytes(&text, copied, (size_t)(sql.end - copied));
    return text_string(&text);
}

static bool is_any(Phrase token, const char *words) {
    for (Phrase rest = phrase_of(words); !phrase_is_empty(rest);) {
        if (same_token(token, phrase_take(&rest))) {
            return true;
        }
    }
    return false;
}

void clauses_pass(Clauses *clauses, Phrase token) {
    const bool from = phrase_is(token, "FROM") && (clauses->selecting & 1) && !clauses->comparing;
    if (is_any(token, "( [")) {
        clauses->selecting <<= 1;
        clauses->listing = clauses->listing << 1 | clauses->table_next;
    } else if (is_any(token, ") ]")) {
        clauses->selecting >>= 1;
        clauses->listing >>= 1;
    } else if (is_any(token, "SELECT VALUES GROUP ORDER")) {
        clauses->listing &= ~UINT64_C(1);
    }
    clauses->selecting |= phrase_is(token, "SELECT");
    clauses->listing |= from;
    clauses->comparing = phrase_is(token, "DISTINCT");
    clauses->table_next =
        from || is_any(token, "JOIN TABLE") || (is_any(token, ", (") && (clauses->listing & 1));
}

static void fold_unicode(Text *folded, const char *name) {
    const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    if (!unicode) {
        text_add(folded, name);
        return;
    }
    const locale_t previous = uselocale(unicode);
    for (const char *end = name + strlen(name); name < end;) {
        wchar_t character;
        char bytes[16];
        const size_t read = mbrtowc(&character, name, (size_t)(end - name), &(mbstate_t){0});
        if (read > sizeof bytes) {
            text_add_bytes(folded, name++, 1);
            continue;
        }
        const wchar_t lower = (wchar_t)towlower((wint_t)character);
        text_add_bytes(folded, bytes, wcrtomb(bytes, lower, &(mbstate_t){0}));
        name += read;
    }
    uselocale(previous);
    freelocale(unicode);
}

const char *trino_fold(Arena *arena, const char *name) {
    Text folded = {.arena = arena};
    for (; *name && (unsigned char)*name < 0x80; name++) {
        const char lower = (char)(*name >= 'A' && *name <= 'Z' ? *name - 'A' + 'a' : *name);
        text_add_bytes(&folded, &lower, 1);
    }
    if (*name) {
        fold_unicode(&folded, name);
    }
    return text_string(&folded);
}

bool trino_has_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool trino_is_plain_name(const char *name) {
    const char *at = name;
    while (is_word_character(*at)) {
        at++;
    }
    return at > name && !*at;
}
