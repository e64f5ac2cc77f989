/* Nearly all records are tidy: their quotes stand only round whole fields, or doubled within such.
 * Those are split here, within the caller's loop and with no step for what lies inside quotes. */
#pragma once

#include "intake/scan/split.h"

#include <string.h>

/* What the blocks so far show of a record's quotes. Starts as {.may_open = 1}. */
typedef struct Quoting {
    uint64_t inside;           /* all ones or all zeros, for the next byte */
    uint64_t may_open, closed; /* whether the last byte lets a quote open, or closed one */
    uint64_t any, doubled, untidy;
} Quoting;

/* Strikes the delimiters and line breaks that are inside quotes out of the masks. */
static inline void split_mask_quoted(Quoting *quoting, Masks *masks) {
    const uint64_t inside = masks_parity(masks->quote) ^ quoting->inside;
    masks->delimiter &= ~inside;
    masks->line_feed &= ~inside;
    masks->carriage_return &= ~inside;
    const uint64_t breaks = masks->line_feed | masks->carriage_return;
    const uint64_t own = breaks ^ (breaks - 1);
    const uint64_t opening = masks->quote & inside & own, closing = masks->quote & ~inside;
    const uint64_t after_closing = (closing << 1 | quoting->closed) & own;
    quoting->untidy |= opening & ~(after_closing | masks->delimiter << 1 | quoting->may_open);
    quoting->untidy |= after_closing & ~(opening | masks->delimiter | breaks);
    quoting->any |= opening;
    quoting->doubled |= opening & after_closing;
    quoting->inside = 0 - (inside >> 63);
    quoting->closed = closing >> 63;
}

static inline void split_strip_quotes(Field *fields, size_t count, bool doubled) {
    for (Field *field = fields; field < fields + count; field++) {
        const uint32_t quoted = *field->bytes == '"';
        field->bytes += quoted;
        field->length -= 2 * quoted;
        field->escaped = doubled && quoted && memchr(field->bytes, '"', field->length);
    }
}

/* As split_record. False only means that the record is not tidy, or has not `width` fields. */
static inline bool split_tidy(Splitter splitter, char *bytes, size_t limit, Field *fields,
                              size_t width, Split *split) {
    Quoting quoting = {.may_open = 1};
    Field *field = fields;
    char *start = bytes;
    uint64_t breaks = 0, unusual = 0;
    for (char *block = bytes; !breaks; block += MASK_BYTES) {
        if (splitter.spaced || block > bytes + limit) {
            return false;
        }
        Masks masks;
        splitter.find(block, 1, splitter.delimiter, &masks);
        if (masks.quote | quoting.any) {
            split_mask_quoted(&quoting, &masks);
        }
        breaks = masks.line_feed | masks.carriage_return;
        const uint64_t own = breaks ^ (breaks - 1);
        unusual |= masks.unusual & own;
        quoting.may_open = masks.delimiter >> 63;
        for (uint64_t stops = (masks.delimiter | breaks) & own; stops; stops &= stops - 1) {
            if (field == fields + width) {
                return false;
            }
            char *end = block + (unsigned)__builtin_ctzll(stops);
            *field++ = (Field){.bytes = start, .length = (uint32_t)(end - start)};
            start = end + 1;
        }
    }
    const size_t length = (size_t)(start - 1 - bytes);
    if (quoting.untidy || field != fields + width || length > limit) {
        return false;
    }
    if (quoting.any) {
        split_strip_quotes(fields, width, quoting.doubled);
    }
    *split =
        (Split){.length = length, .count = width, .escaped = quoting.doubled, .unusual = unusual};
    return true;
}
