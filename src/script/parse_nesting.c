/* ROWS, FIELDS and OMIT: where a source lies in a nested document. */
#include "script/parser.h"

#include <string.h>

enum { MOST_PATHS = 200 };

/* Only a field's path may start with ../, and only it cannot start at the top. */
static const char *check_path(Parser *parser, Name path, bool is_field) {
    const char *rest = path.text;
    while (is_field && strncmp(rest, "../", 3) == 0) {
        rest += 3;
    }
    const char *closed = arena_format(parser->arena, "/%s/", rest);
    if (!*rest || strstr(closed, "/../") || strpbrk(rest, "*[") || (is_field && *rest == '/')) {
        parser_fail(parser, path.place, "expected names with slashes between them, such as %s",
                    is_field ? "'address/city' or '../id'" : "'orders/lines'");
    }
    return path.text;
}

void parse_row_path(Parser *parser, Nesting *nesting) {
    nesting->rows =
        check_path(parser, parse_bracketed_string(parser, "a path between quotes"), false);
}

void parse_fields(Parser *parser, Nesting *nesting) {
    NameList names = {0};
    parser_expect(parser, "[");
    do {
        const Name name = parse_name(parser, "a column's name");
        parser_expect(parser, "=");
        const Name path = parse_string(parser, "a path between quotes");
        if (name_list_find(names, name.text)) {
            parser_fail(parser, name.place, "FIELDS has %s twice", name.text);
        } else if (names.count == MOST_PATHS) {
            parser_fail(parser, name.place, "the limit is %d fields", MOST_PATHS);
        }
        LIST_ADD(parser->arena, &names, name);
        LIST_ADD(parser->arena, &nesting->fields,
                 (NestedField){name.text, check_path(parser, path, true)});
    } while (parser_accept(parser, ","));
    parser_expect(parser, "]");
}

void parse_omitted(Parser *parser, Nesting *nesting) {
    parser_expect(parser, "[");
    do {
        const Name path = parse_string(parser, "a path between quotes");
        if (nesting->omitted.count == MOST_PATHS) {
            parser_fail(parser, path.place, "the limit is %d paths", MOST_PATHS);
        }
        LIST_ADD(parser->arena, &nesting->omitted, check_path(parser, path, false));
    } while (parser_accept(parser, ","));
    parser_expect(parser, "]");
}

void link_nesting(Parser *parser, const Metadata *own, Source *source) {
    Names omitted = names_union(parser->arena, source->nesting.omitted, (Names){0});
    for (size_t i = 0; i < parser->metadata.things.count; i++) {
        const Metadata *other = parser->metadata.things.items[i];
        if (other != own && source->pattern && other->source.nesting.rows &&
            strcmp(other->source.nesting.rows, "/") != 0 &&
            name_equal(other->source.pattern, source->pattern) &&
            name_equal(other->source.stylesheet, source->stylesheet)) {
            LIST_ADD(parser->arena, &omitted, other->source.nesting.rows);
        }
    }
    source->nesting.omitted = omitted;
}
