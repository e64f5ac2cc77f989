#include "base/secret.h"

#include <string.h>

bool secret_is_connection(const char *text) {
    return strstr(text, "://") || strchr(text, '=');
}

/* A password may hold a slash or an @ that should have been escaped, so this errs on the long side.
 */
static void hide_in_uris(char *text) {
    for (char *at = text; (at = strstr(at, "://"));) {
        at += strlen("://");
        char *colon = at + strcspn(at, ":/\n");
        char *last = *colon == ':' ? memrchr(colon, '@', strcspn(colon, "\n")) : NULL;
        if (last) {
            memset(colon + 1, '*', (size_t)(last - colon - 1));
        }
    }
}

/* A value may be quoted in several ways, so the rest of its line goes with it. */
static void hide_in_settings(char *text) {
    for (char *at = text; (at = strcasestr(at, "password"));) {
        at += strlen("password");
        at += strspn(at, " \t");
        if (*at == '=') {
            at++;
            memset(at, '*', strcspn(at, "\r\n"));
        }
    }
}

void secret_hide(char *text) {
    hide_in_uris(text);
    hide_in_settings(text);
}

const char *secret_hidden(Arena *arena, const char *text) {
    char *copy = (char *)arena_string(arena, text);
    secret_hide(copy);
    return copy;
}
