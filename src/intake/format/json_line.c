/* A strict reader of JSON that builds nothing: it checks the syntax, and points at names and values
 * where they lie. Escapes are undone in place, which never needs more room. */
#include "intake/format/json_line.h"

#include "intake/value/cell.h"

#include <string.h>

enum { DEEPEST_NESTING = 100 };

static bool fail(JsonLine *line, const char *fault) {
    if (!line->fault) {
        line->fault = line->at < line->end ? fault : "the line ends too soon, so it may be cut off";
    }
    return false;
}

static inline void skip_spaces(JsonLine *line) {
    while (line->at < line->end && json_is_space(*line->at)) {
        line->at++;
    }
}

static inline bool take_byte(JsonLine *line, char byte) {
    const bool found = line->at < line->end && *line->at == byte;
    line->at += found;
    return found;
}

static inline bool take(JsonLine *line, char byte) {
    if (take_byte(line, byte)) {
        return true;
    }
    skip_spaces(line);
    return take_byte(line, byte);
}

static bool take_code_unit(JsonLine *line, unsigned *unit) {
    *unit = 0;
    for (int i = 0; i < 4; i++, line->at++) {
        const int byte = line->at < line->end ? *line->at : 0;
        const int letter = byte | 0x20;
        if (!cell_is_digit((char)byte) && (letter < 'a' || letter > 'f')) {
            return false;
        }
        *unit = *unit * 16 + (unsigned)(byte <= '9' ? byte - '0' : letter - 'a' + 10);
    }
    return true;
}

/* After the backslash. */
static bool take_escape(JsonLine *line, unsigned *code) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter =
        line->at < line->end ? memchr(letters, *line->at, sizeof letters - 1) : NULL;
    if (letter) {
        line->at++;
        *code = (unsigned)meanings[letter - letters];
        return true;
    }
    unsigned low = 0;
    if (!take_byte(line, 'u') || !take_code_unit(line, code)) {
        return false;
    }
    if ((*code & 0xFC00) == 0xD800 && take_byte(line, '\\') && take_byte(line, 'u') &&
        take_code_unit(line, &low) && (low & 0xFC00) == 0xDC00) {
        *code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
        return true;
    }
    return *code != 0 && (*code & 0xF800) != 0xD800;
}

char *json_put_character(char *out, unsigned code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    for (int i = more - 1; i >= 0; i--) {
        *out++ = (char)(0x80 | (code >> 6 * i & 0x3F));
    }
    return out;
}

/* Moves to the next quote, backslash or control character, eight bytes at a time. The line break
 * after the line is one. */
static inline void skip_plain(JsonLine *line) {
    const uint64_t ones = 0x0101010101010101;
    for (;; line->at += sizeof ones) {
        uint64_t word;
        memcpy(&word, line->at, sizeof word);
        const uint64_t stops =
            (((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ')) &
            ~word & ones * 0x80;
        if (stops) {
            line->at += __builtin_ctzll(stops) / 8;
            return;
        }
    }
}

/* After the opening quote. Without `field`, the string is only checked. */
static inline bool take_string(JsonLine *line, Field *field) {
    char *start = line->at;
    skip_plain(line);
    char *out = line->at;
    while (!take_byte(line, '"')) {
        unsigned code = 0;
        if (!take_byte(line, '\\')) {
            return fail(line, "a string holds a control character");
        }
        if (!take_escape(line, &code)) {
            return fail(line, "an escape is not valid, or stands for NUL");
        }
        const char *plain = line->at;
        skip_plain(line);
        if (field) {
            out = json_put_character(out, code);
            memmove(out, plain, (size_t)(line->at - plain));
            out += line->at - plain;
        }
    }
    if (field) {
        *field = (Field){.bytes = start, .length = (uint32_t)(out - start)};
    }
    return true;
}

static inline bool take_digits(JsonLine *line) {
    const char *start = line->at;
    while (line->at < line->end && cell_is_digit(*line->at)) {
        line->at++;
    }
    return line->at > start;
}

static inline bool take_number(JsonLine *line, bool *has_exponent) {
    take_byte(line, '-');
    if ((!take_byte(line, '0') && !take_digits(line)) ||
        (take_byte(line, '.') && !take_digits(line))) {
        return false;
    }
    *has_exponent = take_byte(line, 'e') || take_byte(line, 'E');
    if (*has_exponent && !take_byte(line, '+')) {
        take_byte(line, '-');
    }
    return !*has_exponent || take_digits(line);
}

static inline bool take_word(JsonLine *line, const char *word) {
    const size_t length = strlen(word);
    const bool found =
        (size_t)(line->end - line->at) >= length && memcmp(line->at, word, length) == 0;
    line->at += found ? length : 0;
    return found;
}

bool json_take_name(JsonLine *line, Field *name) {
    return (take(line, '"') || fail(line, "a name in double quotes was expected")) &&
           take_string(line, name) && (take(line, ':') || fail(line, "a colon was expected"));
}

static bool take_nested(JsonLine *line, int depth, char closing) {
    if (depth >= DEEPEST_NESTING) {
        return fail(line, "it is nested deeper than the limit of 100");
    }
    if (take(line, closing)) {
        return true;
    }
    do {
        if ((closing == '}' && !json_take_name(line, NULL)) ||
            !json_take_value(line, depth + 1, NULL)) {
            return false;
        }
    } while (take(line, ','));
    return take(line, closing) || fail(line, "a comma or a closing bracket was expected");
}

static void spell_out(const JsonLine *line, Field *value) {
    char plain[NUMBER_ROOM];
    const size_t length = number_spell_out(value->bytes, value->length, plain);
    char *kept = length ? arena_alloc(line->arena, length + CELL_SLACK, 1) : NULL;
    if (kept) {
        *value = (Field){.bytes = memcpy(kept, plain, length), .length = (uint32_t)length};
    }
}

/* So that indenting a file changes no value. */
static void drop_spaces(Field *value) {
    char *out = value->bytes;
    bool quoted = false;
    for (const char *at = value->bytes; at < value->bytes + value->length; at++) {
        if (*at == '\\') {
            *out++ = *at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted && json_is_space(*at)) {
            continue;
        }
        *out++ = *at;
    }
    value->length = (uint32_t)(out - value->bytes);
}

bool json_take_value(JsonLine *line, int depth, Field *value) {
    if (take(line, '"')) {
        return take_string(line, value);
    }
    char *start = line->at;
    bool has_exponent = false;
    const bool is_null = take_word(line, "null");
    if (take_byte(line, '[') || take_byte(line, '{')) {
        if (is_null || !take_nested(line, depth, *start == '[' ? ']' : '}')) {
            return fail(line, "a comma was expected");
        }
    } else if (!is_null && !take_word(line, "true") && !take_word(line, "false") &&
               !take_number(line, &has_exponent)) {
        return fail(line, "a value was expected");
    }
    if (value) {
        *value = (Field){.bytes = start, .length = is_null ? 0 : (uint32_t)(line->at - start)};
        if (has_exponent) {
            spell_out(line, value);
        } else if (*start == '[' || *start == '{') {
            drop_spaces(value);
        }
    }
    return true;
}

bool json_line_next(JsonLine *line, Field *name, Field *value) {
    const bool first = !line->opened;
    line->opened = true;
    if (first && !take(line, '{')) {
        return fail(line, "each line must be one object");
    }
    if (!first && take(line, ',')) {
        return json_take_name(line, name) && json_take_value(line, 1, value);
    }
    if (take(line, '}')) {
        skip_spaces(line);
        return line->at < line->end && fail(line, "something follows the object");
    }
    if (first) {
        return json_take_name(line, name) && json_take_value(line, 1, value);
    }
    return fail(line, "a comma or a closing brace was expected");
}
