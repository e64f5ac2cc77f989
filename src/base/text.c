#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { EXCERPT_LENGTH = 80 };

void text_add_bytes(Text *text, const char *bytes, size_t length) {
    if (length == 0) {
        return;
    }
    if (text->capacity - text->length <= length) {
        const size_t capacity = (text->length + length + 16) * 2;
        char *larger = arena_alloc(text->arena, capacity, 1);
        if (!larger) {
            return;
        }
        memcpy(larger, text_string(text), text->length);
        text->bytes = larger;
        text->capacity = capacity;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_add_bytes(text, string, strlen(string));
}

void text_addf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_add(text, arena_vformat(text->arena, format, arguments));
    va_end(arguments);
}

void text_add_quoted(Text *text, const char *string, char quote) {
    text_add_bytes(text, &quote, 1);
    for (const char *inner; (inner = strchr(string, quote)); string = inner + 1) {
        text_add_bytes(text, string, (size_t)(inner - string) + 1);
        text_add_bytes(text, &quote, 1);
    }
    text_add(text, string);
    text_add_bytes(text, &quote, 1);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

const char *text_number(Arena *arena, int64_t number) {
    if (number > -1000 && number < 1000) {
        return arena_format(arena, "%" PRId64, number);
    }
    return arena_format(arena, "%s,%03" PRIdMAX, text_number(arena, number / 1000),
                        imaxabs(number % 1000));
}

const char *text_count(Arena *arena, int64_t count, const char *noun) {
    return arena_format(arena, "%s %s%s", text_number(arena, count), noun, count == 1 ? "" : "s");
}

const char *text_excerpt(Arena *arena, const char *bytes, size_t length) {
    Text text = {.arena = arena};
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        const bool starts_character = (byte & 0xC0) != 0x80;
        if (i >= EXCERPT_LENGTH && (starts_character || i >= EXCERPT_LENGTH + 4)) {
            text_add(&text, "...");
            break;
        }
        if (byte == '\n') {
            text_add(&text, "\\n");
        } else if (byte < 0x20 || byte == 0x7F) {
            text_addf(&text, "\\x%02x", byte);
        } else {
            text_add_bytes(&text, bytes + i, 1);
        }
    }
    return text_string(&text);
}
