/* Type names, Oracle's and SQL's usual ones, to ebb's types; and lists of typed columns. */
#include "script/parser.h"

#include <limits.h>

static const struct {
    const char *name;
    TypeKind kind;
} TYPES[] = {
    {"VARCHAR2", TYPE_TEXT},      {"VARCHAR", TYPE_TEXT},     {"NVARCHAR2", TYPE_TEXT},
    {"NVARCHAR", TYPE_TEXT},      {"CHAR", TYPE_TEXT},        {"TEXT", TYPE_TEXT},
    {"STRING", TYPE_TEXT},        {"CLOB", TYPE_TEXT},        {"NUMBER", TYPE_NUMBER},
    {"BIGDECIMAL", TYPE_NUMBER},  {"DECIMAL", TYPE_NUMBER},   {"NUMERIC", TYPE_NUMBER},
    {"LARGEINT", TYPE_INTEGER},   {"BIGINT", TYPE_INTEGER},   {"INTEGER", TYPE_INTEGER},
    {"INT", TYPE_INTEGER},        {"SMALLINT", TYPE_INTEGER}, {"DOUBLE", TYPE_DOUBLE},
    {"FLOAT", TYPE_DOUBLE},       {"REAL", TYPE_DOUBLE},      {"BOOLEAN", TYPE_BOOLEAN},
    {"BOOL", TYPE_BOOLEAN},       {"DATE", TYPE_DATE},        {"TIMESTAMP", TYPE_TIMESTAMP},
    {"DATETIME", TYPE_TIMESTAMP},
};

static Type parse_size(Parser *parser, Type type) {
    if (type.kind == TYPE_TEXT) {
        type.size = parse_integer(parser, "the length", 1, INT_MAX);
        parser_accept(parser, "CHAR");
    } else {
        type.kind = TYPE_DECIMAL;
        type.size = parse_integer(parser, "the number of digits", 1, DECIMAL_MAX_DIGITS);
        if (parser_accept(parser, ",")) {
            type.scale = parse_integer(parser, "the digits after the point", 0, type.size);
        }
    }
    parser_expect(parser, ")");
    return type;
}

Type parse_type(Parser *parser) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (parser_accept(parser, TYPES[i].name)) {
            const Type type = {.kind = TYPES[i].kind};
            if (type.kind == TYPE_DOUBLE) {
                parser_accept(parser, "PRECISION");
            }
            const bool sized = type.kind == TYPE_TEXT || type.kind == TYPE_NUMBER;
            return sized && parser_accept(parser, "(") ? parse_size(parser, type) : type;
        }
    }
    parser_expected(parser, "a type, such as VARCHAR2(20), NUMBER(9,2), LARGEINT or DATE");
    return (Type){.kind = TYPE_TEXT};
}

static bool accept_source_mark(Parser *parser, Name column, Source *source) {
    if (parser_accept(parser, "INCIDENTAL")) {
        LIST_ADD(parser->arena, &source->incidental, column.text);
    } else if (parser_accept(parser, "FORMERLY")) {
        const Name old = parse_name(parser, "the column's former name");
        LIST_ADD(parser->arena, &source->renamed, (Rename){old.text, column.text});
    } else if (source->lenient && parser_accept(parser, "NOT")) {
        parser_expect(parser, "NULL");
        LIST_ADD(parser->arena, &source->not_null, column.text);
    } else {
        return false;
    }
    return true;
}

static void parse_marks(Parser *parser, Name column, Schema *schema, Source *source) {
    for (;;) {
        if (source && accept_source_mark(parser, column, source)) {
            continue;
        }
        if (parser_accept(parser, "PRIMARYKEY")) {
            parser_add_name(parser, &schema->key, column);
        } else if (parser_accept(parser, "NOT")) {
            const Place start = parser->last;
            parser_expect(parser, "NULL");
            LIST_ADD(parser->arena, &schema->not_null, column);
            if (source) {
                problems_warn(parser->problems, parser_span(parser, start),
                              "in a source, NOT NULL is enforced only for the columns of a key");
            }
        } else if (!parser_accept(parser, "NULL") && !parser_accept(parser, "NULLABLE")) {
            return;
        }
    }
}

Schema parse_columns(Parser *parser, bool marked, Source *source) {
    Schema schema = {0};
    NameList names = {0};
    parser_expect(parser, "[");
    do {
        const Name name = parse_name(parser, "a column's name");
        parser_add_name(parser, &names, name);
        parser_accept(parser, ":");
        const Column column = {.name = name.text, .type = parse_type(parser)};
        LIST_ADD(parser->arena, &schema.columns, column);
        if (marked) {
            parse_marks(parser, name, &schema, source);
        }
    } while (parser_accept(parser, ","));
    if (!parser_accept(parser, "]")) {
        parser_expected(parser, "a comma or ]");
    }
    return schema;
}
