/* Names and the small bracketed forms that hold them, and the registries that they go into. */
#include "script/parser.h"

#include <stdlib.h>

static Name take_if(Parser *parser, bool fits, const char *what) {
    if (!fits) {
        parser_expected(parser, what);
        return (Name){"", parser->last};
    }
    const Token *token = parser_next(parser);
    return (Name){token->text, token->place};
}

Name parse_name(Parser *parser, const char *what) {
    const Token *token = parser_peek(parser, 0);
    if (token->kind == TOKEN_STRING) {
        parser_fail(parser, token->place,
                    "expected %s, but quotes make a string. Write a name bare, or between "
                    "backticks: `%s`",
                    what, token->text);
    }
    return take_if(parser, token_is_name(token), what);
}

Name parse_string(Parser *parser, const char *what) {
    return take_if(parser, parser_peek(parser, 0)->kind == TOKEN_STRING, what);
}

int parse_integer(Parser *parser, const char *what, int least, int most) {
    const Name number = take_if(parser, parser_peek(parser, 0)->kind == TOKEN_NUMBER, what);
    char *end;
    const long value = strtol(number.text, &end, 10);
    if (*end || value < least || value > most) {
        parser_fail(parser, number.place, "%s must be a whole number from %d to %d", what, least,
                    most);
        return least;
    }
    return (int)value;
}

Name parse_bracketed_name(Parser *parser, const char *what) {
    parser_expect(parser, "[");
    const Name name = parse_name(parser, what);
    parser_expect(parser, "]");
    return name;
}

Name parse_bracketed_string(Parser *parser, const char *what) {
    parser_expect(parser, "[");
    const Name string = parse_string(parser, what);
    parser_expect(parser, "]");
    return string;
}

const Name *name_list_find(NameList names, const char *text) {
    EACH(name, names) {
        if (name_equal(name->text, text)) {
            return name;
        }
    }
    return NULL;
}

void parser_add_name(Parser *parser, NameList *names, Name name) {
    if (parser->lost || !parser_has_room(parser, names->count, MAX_LIST_NAMES, "names in a list")) {
        return;
    }
    if (name_list_find(*names, name.text)) {
        problems_add(parser->problems, name.place, "%s is named twice", name.text);
    }
    LIST_ADD(parser->arena, names, name);
}

NameList parse_names(Parser *parser, const char *what) {
    NameList names = {0};
    parser_expect(parser, "[");
    do {
        parser_add_name(parser, &names, parse_name(parser, what));
    } while (parser_accept(parser, ","));
    if (!parser_accept(parser, "]")) {
        parser_expected(parser, token_is_name(parser_peek(parser, 0))
                                    ? "a comma or ] (a name with spaces goes between backticks)"
                                    : "a comma or ]");
    }
    return names;
}

const void *registry_find(const Registry *registry, const char *name) {
    const ptrdiff_t position = names_find(registry->names, name);
    return position >= 0 && (size_t)position < registry->things.count
               ? registry->things.items[position]
               : NULL;
}

void parser_register(Parser *parser, Registry *registry, const char *kind, Name name,
                     const void *thing) {
    if (!*name.text || !thing) {
        return;
    }
    if (names_have(registry->names, name.text)) {
        problems_add(parser->problems, name.place, "there is already %s named %s%s", kind,
                     name.text,
                     registry == &parser->sources ? "; give one of them another name (AS renames "
                                                    "an import)"
                                                  : "");
    } else if (parser_has_room(parser, registry->names.count, MAX_DEFINITIONS,
                               "definitions of one kind")) {
        LIST_ADD(parser->arena, &registry->names, name.text);
        LIST_ADD(parser->arena, &registry->things, thing);
    }
}
