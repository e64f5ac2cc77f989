/* Text from files and scripts may hold escape sequences, which a terminal would obey. Everything
 * that is shown to a person passes through here first, and is then padded by its width on screen.
 */
#include "report/display.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>

size_t display_control(const char *bytes, size_t length, unsigned *code) {
    const unsigned char *at = (const unsigned char *)bytes;
    if (at[0] < 0x20 || at[0] == 0x7F) {
        *code = at[0];
        return 1;
    }
    if (at[0] == 0xC2 && length >= 2 && at[1] >= 0x80 && at[1] < 0xA0) {
        *code = at[1];
        return 2;
    }
    if (at[0] == 0xE2 && length >= 3) {
        *code = 0x2000U | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU);
        const bool reorders =
            (*code >= 0x2028 && *code <= 0x202E) || (*code >= 0x2066 && *code <= 0x2069);
        return reorders ? 3 : 0;
    }
    return 0;
}

static void add_escape(Text *text, unsigned code) {
    if (code == '\n') {
        text_add(text, "\\n");
    } else if (code == '\r') {
        text_add(text, "\\r");
    } else if (code == '\t') {
        text_add(text, "\\t");
    } else {
        text_addf(text, code < 0x80 ? "\\x%02x" : "\\u%04x", code);
    }
}

const char *display_text(Arena *arena, const char *bytes, size_t length) {
    Text text = {.arena = arena};
    size_t plain = 0;
    for (size_t i = 0; i < length; i++) {
        unsigned code = 0;
        const size_t size = display_control(bytes + i, length - i, &code);
        if (size > 0) {
            text_add_bytes(&text, bytes + plain, i - plain);
            add_escape(&text, code);
            plain = i + size;
            i = plain - 1;
        }
    }
    text_add_bytes(&text, bytes + plain, length - plain);
    return text_string(&text);
}

const char *display_string(Arena *arena, const char *string) {
    return display_text(arena, string, strlen(string));
}

/* The process's locale is the caller's, so wcwidth gets one of its own. */
static size_t unicode_width(const char *text) {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t previous = uselocale(utf8);
    size_t width = 0;
    for (size_t left = strlen(text); left > 0;) {
        wchar_t character = 0;
        mbstate_t state = {0};
        const size_t size = mbrtowc(&character, text, left, &state);
        const bool valid = size <= left;
        const int columns = valid ? wcwidth(character) : 1;
        width += columns < 0 ? 1 : (size_t)columns;
        text += valid ? size : 1;
        left -= valid ? size : 1;
    }
    uselocale(previous);
    if (utf8) {
        freelocale(utf8);
    }
    return width;
}

size_t display_width(const char *text) {
    size_t ascii = 0;
    while (text[ascii] && (unsigned char)text[ascii] < 0x80) {
        ascii++;
    }
    return text[ascii] ? ascii + unicode_width(text + ascii) : ascii;
}

void display_pad(Text *text, const char *string, size_t width, bool right) {
    if (!right) {
        text_add(text, string);
    }
    for (size_t used = display_width(string); used < width; used++) {
        text_add_bytes(text, " ", 1);
    }
    if (right) {
        text_add(text, string);
    }
}
