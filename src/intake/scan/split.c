/* The splitter steps from one quote, delimiter or line break to the next, by the bits of their
 * masks, and never looks at the bytes between them. */
#include "intake/scan/split.h"

#include <string.h>

typedef struct Stops {
    Splitter splitter;
    const char *bytes;
    size_t next_block;
    uint64_t bits, unusual;
} Stops;

static inline size_t next_stop(Stops *stops) {
    while (!stops->bits) {
        Masks masks;
        stops->splitter.find(stops->bytes + stops->next_block, 1, stops->splitter.delimiter,
                             &masks);
        stops->next_block += MASK_BYTES;
        stops->bits = masks.quote | masks.delimiter | masks.line_feed | masks.carriage_return;
        stops->unusual |= masks.unusual;
    }
    const size_t at = stops->next_block - MASK_BYTES + (size_t)__builtin_ctzll(stops->bits);
    stops->bits &= stops->bits - 1;
    return at;
}

/* The next delimiter or line break, from the stop `at` on. Quotes on the way are data. */
static inline size_t field_end(Stops *stops, size_t at, size_t limit) {
    while (at < limit && stops->bytes[at] == '"') {
        at = next_stop(stops);
    }
    return at < limit ? at : limit;
}

static inline size_t closing_quote(Stops *stops, size_t limit, bool *escaped) {
    for (size_t at; (at = next_stop(stops)) < limit;) {
        if (stops->bytes[at] != '"') {
            continue;
        }
        if (at + 1 == limit || stops->bytes[at + 1] != '"') {
            return at;
        }
        next_stop(stops);
        *escaped = true;
    }
    return limit;
}

static bool only_spaces(const char *bytes, size_t from, size_t to) {
    while (from < to && bytes[from] == ' ') {
        from++;
    }
    return from >= to;
}

Split split_record(Splitter splitter, char *bytes, size_t limit, Field *fields, size_t capacity) {
    Stops stops = {.splitter = splitter, .bytes = bytes};
    Split split = {0};
    for (size_t start = 0;;) {
        size_t end = next_stop(&stops);
        Field field = {0};
        while (splitter.spaced && start < limit && bytes[start] == ' ') {
            start++;
        }
        if (start < limit && bytes[start] == '"') {
            const size_t close = closing_quote(&stops, limit, &field.escaped);
            end = close == limit ? limit : field_end(&stops, next_stop(&stops), limit);
            field.bytes = bytes + start + 1;
            field.length = (uint32_t)(close - start - 1);
            split.escaped |= field.escaped;
            if (splitter.lenient && close == start + 1 && end > close + 3 &&
                memcmp(bytes + end - 2, "\"\"", 2) == 0) {
                field.bytes++;
                field.length = (uint32_t)(end - close - 3);
            } else if (!split.fault && (close == limit || !only_spaces(bytes, close + 1, end))) {
                split.fault = close == limit ? SPLIT_OPEN_QUOTE : SPLIT_AFTER_QUOTE;
                split.fault_field = split.count;
                split.fault_at = start;
            }
        } else {
            end = field_end(&stops, end, limit);
            field.bytes = bytes + start;
            field.length = (uint32_t)(end - start);
            while (splitter.spaced && field.length && field.bytes[field.length - 1] == ' ') {
                field.length--;
            }
        }
        if (split.count < capacity) {
            fields[split.count] = field;
        }
        split.count++;
        if (end == limit || bytes[end] != splitter.delimiter) {
            split.length = end;
            split.unusual = stops.unusual != 0;
            return split;
        }
        start = end + 1;
    }
}

void split_unescape(Field *field) {
    if (!field->escaped) {
        return;
    }
    const char *end = field->bytes + field->length;
    char *out = memchr(field->bytes, '"', field->length);
    for (const char *at = out; at && at < end; at += 1 + (*at == '"')) {
        *out++ = *at;
    }
    field->length = out ? (uint32_t)(out - field->bytes) : field->length;
    field->escaped = false;
}

bool split_is_blank(const char *bytes, size_t length, char delimiter) {
    for (size_t i = 0; i < length; i++) {
        const bool starts_field = i == 0 || bytes[i - 1] == delimiter;
        if (bytes[i] == '"' && starts_field && i + 1 < length && bytes[i + 1] == '"') {
            i++;
        } else if (bytes[i] != delimiter && bytes[i] != ' ' && bytes[i] != '\t') {
            return false;
        }
    }
    return true;
}

size_t split_line_length(const char *bytes, size_t length) {
    for (const char *ending = "\n\r"; *ending; ending++) {
        const char *found = memchr(bytes, *ending, length);
        length = found ? (size_t)(found - bytes) : length;
    }
    return length;
}

int64_t split_count_lines(const char *bytes, size_t length) {
    int64_t lines = 0;
    for (size_t i = 0; i < length; i++) {
        lines += bytes[i] == '\r' || (bytes[i] == '\n' && (i == 0 || bytes[i - 1] != '\r'));
    }
    return lines;
}

/* 0 for anything but the shortest form of a Unicode scalar value beyond ASCII. */
static size_t character_length(const unsigned char *bytes, size_t left) {
    const unsigned lead = bytes[0];
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    const unsigned lowest = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const unsigned highest = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (lead < 0xC2 || lead > 0xF4 || length > left || bytes[1] < lowest || bytes[1] > highest) {
        return 0;
    }
    for (size_t i = 2; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
    }
    return length;
}

size_t split_valid_text(const char *bytes, size_t length) {
    const uint64_t ones = 0x0101010101010101;
    size_t at = 0;
    while (at < length) {
        uint64_t word = 0;
        if (at + sizeof word <= length) {
            memcpy(&word, bytes + at, sizeof word);
        }
        if (!((word | (word - ones)) & ones * 0x80)) {
            at += sizeof word;
            continue;
        }
        if ((signed char)bytes[at] > 0) {
            at++;
            continue;
        }
        const size_t step = character_length((const unsigned char *)bytes + at, length - at);
        if (step == 0) {
            break;
        }
        at += step;
    }
    return at;
}
