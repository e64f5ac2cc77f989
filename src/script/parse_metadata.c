/* DEFINE SOURCE: what is known of a source apart from any import of it. link.c merges it into each
 * import that names the source. */
#include "script/parser.h"

#include "base/secret.h"

#include <string.h>

static const char *const CLAUSES[] = {
    "COLUMNS", "PRIMARYKEY", "INCREMENTALKEY", "FILE",    "SYSTEMS",  "ENCODING", "DELIMITER",
    "DECIMAL", "DATEORDER",  "FIXED",          "LENIENT", "POSTGRES", "TABLE",    "ROWS",
    "FIELDS",  "OMIT",       "XSLT",           "SHEET",   "END",      NULL};
enum {
    COLUMNS,
    KEY,
    INCREMENTAL,
    PATTERN,
    SYSTEMS,
    ENCODING,
    DELIMITER,
    DECIMAL,
    DATEORDER,
    FIXED,
    LENIENT,
    POSTGRES,
    TABLE,
    ROWS,
    FIELDS,
    OMIT,
    XSLT,
    SHEET,
    END
};

/* [WORD] or ['text'], not empty. */
static Name parse_setting(Parser *parser, const char *what) {
    const Name setting = token_is_name(parser_peek(parser, 1))
                             ? parse_bracketed_name(parser, what)
                             : parse_bracketed_string(parser, what);
    if (!*setting.text) {
        parser_fail(parser, setting.place, "expected %s, but this is empty", what);
    }
    return setting;
}

static const char *parse_choice(Parser *parser, const char *what, const char *const *choices) {
    const Name setting = parse_setting(parser, what);
    while (*choices && !name_equal(*choices, setting.text)) {
        choices++;
    }
    if (!*choices) {
        parser_fail(parser, setting.place, "expected %s, but found %s", what, setting.text);
    }
    return *choices;
}

static const char *parse_delimiter(Parser *parser) {
    const Name setting = parse_setting(parser, "one character between quotes, or TAB");
    if (name_equal(setting.text, "TAB")) {
        return "\t";
    }
    if (strlen(setting.text) != 1 || strpbrk(setting.text, "\"\r\n")) {
        parser_fail(parser, setting.place,
                    "a delimiter is one ASCII character other than a quote or a line break");
    }
    return setting.text;
}

static const char *parse_without_password(Parser *parser, const char *what) {
    const Name string = parse_string(parser, what);
    if (strcmp(string.text, secret_hidden(parser->arena, string.text)) != 0) {
        parser_fail(parser, string.place,
                    "a script is kept in the warehouse, so it must not hold a password; put that "
                    "in ~/.pgpass or PGPASSWORD");
    }
    return string.text;
}

/* ['connection', 'table'], or either alone. */
static void parse_postgres(Parser *parser, Source *source) {
    parser_expect(parser, "[");
    const char *first = parse_without_password(parser, "a connection or a table, between quotes");
    const bool connects = !*first || secret_is_connection(first);
    source->connection = connects ? first : "";
    source->relation = connects ? NULL : first;
    if (connects && parser_accept(parser, ",")) {
        source->relation = parse_without_password(parser, "a table's name, between quotes");
    }
    parser_expect(parser, "]");
}

/* It lies beside the script, not in the delivery. */
static const char *parse_stylesheet(Parser *parser) {
    const char *name = parse_setting(parser, "a stylesheet's name, between quotes").text;
    return *name == '/' || !parser->folder
               ? name
               : arena_format(parser->arena, "%s%s", parser->folder, name);
}

static void parse_clause(Parser *parser, Metadata *metadata, int clause) {
    static const char *const marks[] = {"comma", "point", NULL};
    static const char *const orders[] = {"dmy", "mdy", "ymd", NULL};
    Source *source = &metadata->source;
    Schema declared;
    switch (clause) {
    case COLUMNS:
        declared = parse_columns(parser, true, source);
        source->declared = declared.columns;
        metadata->key = metadata->key.count ? metadata->key : declared.key;
        break;
    case KEY:
        metadata->key = parse_names(parser, "a column's name");
        break;
    case INCREMENTAL:
        metadata->incremental_key = parse_bracketed_name(parser, "a column's name");
        break;
    case PATTERN:
        source->pattern = parse_setting(parser, "a file's name or pattern, between quotes").text;
        break;
    case SYSTEMS:
        source->systems = name_list_texts(parser->arena, parse_names(parser, "a system's name"));
        break;
    case ENCODING:
        source->encoding = parse_setting(parser, "an encoding's name, between quotes").text;
        break;
    case DELIMITER:
        source->delimiter = parse_delimiter(parser);
        break;
    case DECIMAL:
        source->decimal = parse_choice(parser, "COMMA or POINT", marks);
        break;
    case POSTGRES:
        parse_postgres(parser, source);
        break;
    case TABLE:
        source->table = parse_bracketed_string(parser, "'catalog.schema.table'").text;
        break;
    case ROWS:
        parse_row_path(parser, &source->nesting);
        break;
    case FIELDS:
        parse_fields(parser, &source->nesting);
        break;
    case OMIT:
        parse_omitted(parser, &source->nesting);
        break;
    case XSLT:
        source->stylesheet = parse_stylesheet(parser);
        break;
    case SHEET:
        source->sheet = parse_setting(parser, "a sheet's name, between quotes").text;
        break;
    case FIXED:
        source->fixed = true;
        break;
    case LENIENT:
        source->lenient = true;
        break;
    default:
        source->date_order = parse_choice(parser, "DMY, MDY or YMD", orders);
    }
}

void parse_metadata(Parser *parser) {
    const size_t errors = parser->problems->errors;
    const Name name = parse_name(parser, "the source's name");
    Metadata *metadata = ARENA_NEW(parser->arena, Metadata);
    if (!metadata || parser->lost) {
        return;
    }
    parser_register(parser, &parser->metadata, "a DEFINE SOURCE", name, metadata);
    NameList clauses = {0};
    while (!parser_accept(parser, "END")) {
        const Token *start = parser->at;
        if (parser_at_statement(parser)) {
            parser_expected(parser, "END to close DEFINE SOURCE");
            break;
        }
        const int clause = parser_choose(parser, CLAUSES);
        if (clause >= 0) {
            parser_note_clause(parser, &clauses, CLAUSES[clause], false);
            parse_clause(parser, metadata, clause);
        } else if (!parser_accept(parser, ";")) {
            parser_expected(parser, "a clause of DEFINE SOURCE, or END");
        }
        parser_recover(parser, start, CLAUSES);
    }
    const Source *source = &metadata->source;
    if (source->connection && (source->pattern || source->systems.count > 0)) {
        problems_add(parser->problems, name.place,
                     "%s is one table in PostgreSQL, so it cannot have FILE or SYSTEMS", name.text);
    }
    if (source->table && (source->connection || source->pattern || source->systems.count > 0)) {
        problems_add(parser->problems, name.place,
                     "%s is one TABLE in Trino, so it cannot have FILE, POSTGRES or SYSTEMS",
                     name.text);
    }
    metadata->broken = parser->problems->errors > errors;
}
