/* A message may quote a file's name or contents, so it may hold any bytes. Those that are not
 * printable UTF-8 are written as escapes. */
#include "cli.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static void write_character(const char *bytes, size_t size, wchar_t character, bool json,
                            FILE *out) {
    if (json && (character == '"' || character == '\\')) {
        fprintf(out, "\\%c", bytes[0]);
    } else if (!iswcntrl((wint_t)character) ||
               (!json && (character == '\n' || character == '\t'))) {
        fwrite(bytes, 1, size, out);
    } else {
        fprintf(out, json || character > 0x7F ? "\\u%04x" : "\\x%02x", (unsigned)character);
    }
}

static void write_escaped(const char *message, bool json, FILE *out) {
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    const locale_t previous = uselocale(utf8);
    for (const char *end = message + strlen(message); message < end;) {
        wchar_t character = 0;
        mbstate_t state = {0};
        const size_t size = mbrtowc(&character, message, (size_t)(end - message), &state);
        if (size <= 4 && character <= 0x10FFFF) {
            write_character(message, size, character, json, out);
            message += size;
        } else {
            fprintf(out, json ? "\\\\x%02x" : "\\x%02x", (unsigned char)*message++);
        }
    }
    uselocale(previous);
    if (utf8) {
        freelocale(utf8);
    }
}

void message_write(const char *message, FILE *out) {
    write_escaped(message, false, out);
}

void message_write_json(const char *message, FILE *out) {
    fputs("{\"status\": \"failed\", \"error\": \"", out);
    write_escaped(message, true, out);
    fputs("\"}\n", out);
}
