/* Finds the usual mistakes in a constant regular expression, and what Java has but RE2 lacks, so
 * that they get a caret before anything runs. Rarer faults are left to the engine. */
#include "expr/compile.h"

#include <string.h>

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The last character of the escape at `at`: for \Q, that of its \E. */
static const char *escape_end(const char *at) {
    if (at[1] != 'Q') {
        return at + (at[1] != '\0');
    }
    const char *end = strstr(at, "\\E");
    return end ? end + 1 : at + strlen(at) - 1;
}

/* The ] that closes the set at `at`, or NULL. One that comes first is a member. */
static const char *set_end(const char *at) {
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']'; at++) {
        const char *class_end = starts_with(at, "[:") ? strstr(at + 2, ":]") : NULL;
        at = class_end ? class_end + 1 : at + (*at == '\\' && at[1]);
    }
    return *at ? at : NULL;
}

static const char *escape_fault(const char *at) {
    if (!at[1]) {
        return "ends in a backslash. Double it to match one";
    }
    const bool octal = at[2] >= '0' && at[2] <= '7';
    return at[1] >= '1' && at[1] <= '9' && !octal
               ? "has a backreference, which RE2 lacks. Compare two REGEXP_EXTRACT values instead"
               : NULL;
}

static bool looks_around(const char *at) {
    return starts_with(at, "(?=") || starts_with(at, "(?!") || starts_with(at, "(?<=") ||
           starts_with(at, "(?<!");
}

const char *regex_fault(const char *regex) {
    int depth = 0;
    bool repeatable = false;
    for (const char *at = regex; *at; at++) {
        const char character = *at;
        if (character == '\\') {
            if (escape_fault(at)) {
                return escape_fault(at);
            }
            at = escape_end(at);
        } else if (character == '[') {
            at = set_end(at);
            if (!at) {
                return "has a [ that is never closed. Close it, or put a backslash before it";
            }
        } else if (looks_around(at)) {
            return "looks ahead or behind, which RE2 cannot. Match that text too, and pick a group";
        } else if (character == '(') {
            depth++;
            at += at[1] == '?';
        } else if (character == ')' && --depth < 0) {
            return "has a ) that closes nothing. Remove it, or put a backslash before it";
        } else if (strchr("*+?", character)) {
            if (!repeatable) {
                return "has a *, + or ? with nothing to repeat. To match one, put a backslash "
                       "before it";
            }
            at += at[1] == '?';
        }
        repeatable = !strchr("(|*+?", character);
    }
    return depth ? "has a ( that is never closed. Close it, or put a backslash before it" : NULL;
}
