/* What imports and datasets have in common: a draft, the search for a table by name, and the
 * clauses that both may have. */
#include "script/parser.h"

#include <string.h>

Draft *parser_add_draft(Parser *parser, TableKind kind, Name name) {
    if (!parser_has_room(parser, parser->drafts.count, MAX_DEFINITIONS, "tables")) {
        return NULL;
    }
    Draft *draft = ARENA_NEW(parser->arena, Draft);
    if (draft) {
        draft->table = (PlanTable){.kind = kind,
                                   .index = parser->drafts.count,
                                   .name = name.text,
                                   .place = name.place,
                                   .import = kind == TABLE_SOURCE ? &draft->import : NULL,
                                   .dataset = kind == TABLE_DATASET ? &draft->dataset : NULL};
        LIST_ADD(parser->arena, &parser->drafts, draft);
    }
    return draft;
}

Draft *draft_of(const PlanTable *table) {
    return (Draft *)table;
}

Origin parse_origin(Parser *parser) {
    static const char *const after_table[] = {"AS", "END", "EXCLUDE", NULL};
    const Token *after = parser_peek(parser, 1);
    if (!token_is_name(after) || token_among(after, after_table)) {
        return ORIGIN_ANY;
    }
    if (parser_sees(parser, "FACTORY")) {
        parser_unsupported(parser, "FACTORY, a table of one of Oracle's modules,",
                           "deliver the table as a file and use IMPORT SOURCE");
    }
    return parser_accept(parser, "LOCAL")      ? ORIGIN_LOCAL
           : parser_accept(parser, "EXTERNAL") ? ORIGIN_EXTERNAL
                                               : ORIGIN_ANY;
}

static const char *advice_for_unknown(Parser *parser, Origin origin, const char *name) {
    Arena *arena = parser->arena;
    Names known = {0};
    EACH(item, parser->drafts) {
        const PlanTable *table = &(*item)->table;
        if (table->import && name_equal(table->import->source.name, name)) {
            return arena_format(arena, " That source is imported as %s.", table->name);
        }
        const bool is_dataset = table->kind == TABLE_DATASET;
        if ((origin == ORIGIN_ANY || (origin == ORIGIN_LOCAL) == is_dataset) &&
            !(is_dataset && name_equal(table->name, parser->defining))) {
            LIST_ADD(arena, &known, table->name);
        }
    }
    EACH(alias, parser->aliases.names) {
        LIST_ADD(arena, &known, *alias);
    }
    const char *suggestion = names_suggest(arena, known, name);
    if (*suggestion && !names_have(parser->metadata.names, name)) {
        return suggestion;
    }
    return origin == ORIGIN_LOCAL
               ? " Define it before this point."
               : arena_format(arena, " Add IMPORT SOURCE %s before this point%s.", name,
                              origin == ORIGIN_ANY ? ", or define it there" : "");
}

const PlanTable *parser_find_table(Parser *parser, Origin origin, Name name) {
    static const char *const kinds[] = {"table", "dataset", "source"};
    const Draft *alias = registry_find(&parser->aliases, name.text);
    const Draft *dataset = registry_find(&parser->datasets, name.text);
    const Draft *source = registry_find(&parser->sources, name.text);
    if (alias && alias->table.kind == TABLE_DATASET) {
        dataset = alias;
    } else if (alias) {
        source = alias;
    }
    const Draft *found = origin == ORIGIN_EXTERNAL           ? source
                         : origin == ORIGIN_LOCAL || dataset ? dataset
                                                             : source;
    if (found || parser->lost || parser->problems->errors >= PROBLEMS_KEPT) {
        return found ? &found->table : NULL;
    }
    if (dataset || source) {
        problems_add(parser->problems, name.place, "%s is a %s, but a %s is needed here", name.text,
                     dataset ? "dataset" : "source", kinds[origin]);
    } else if (name_equal(name.text, parser->defining)) {
        problems_add(parser->problems, name.place,
                     "%s cannot read itself. To read a source of that name, import it first",
                     name.text);
    } else {
        problems_add(parser->problems, name.place, "there is no %s named %s.%s", kinds[origin],
                     name.text, advice_for_unknown(parser, origin, name.text));
    }
    return NULL;
}

void parser_note_clause(Parser *parser, NameList *clauses, const char *keyword, bool repeats) {
    if (!name_list_find(*clauses, keyword)) {
        LIST_ADD(parser->arena, clauses, (Name){keyword, parser->last});
    } else if (!repeats) {
        problems_add(parser->problems, parser->last, "%s is given twice", keyword);
    }
}

void parse_delete_type(Parser *parser, PlanTable *table) {
    parser_expect(parser, "[");
    if (parser_accept(parser, "SOFT")) {
        table->flag = "ISDELETED";
        if (parser_sees(parser, "[")) {
            const Name flag = parse_bracketed_name(parser, "the flag's name");
            table->flag = flag.text;
            if (strncasecmp(flag.text, "_ebb_", strlen("_ebb_")) == 0) {
                problems_add(parser->problems, flag.place,
                             "names that start with _ebb_ are kept for bookkeeping");
            }
        }
    } else if (!parser_accept(parser, "HARD")) {
        parser_expected(parser, "SOFT or HARD");
    }
    parser_expect(parser, "]");
}

/* Unlike strtod, this does not depend on the caller's locale. */
static double plain_number(const char *text) {
    double value = 0, divisor = 1;
    for (bool fraction = false; *text; text++) {
        if (*text == '.') {
            fraction = true;
        } else {
            value = value * 10 + (*text - '0');
            divisor *= fraction ? 10 : 1;
        }
    }
    return value / divisor;
}

void parse_max_deletes(Parser *parser, PlanTable *table) {
    enum { MOST_DIGITS = 15 };
    parser_expect(parser, "[");
    const Token *number = parser_peek(parser, 0);
    if (number->kind != TOKEN_NUMBER) {
        parser_expected(parser, "a number of rows, or a number and PERCENT");
        return;
    }
    parser_next(parser);
    const bool percent = parser_accept(parser, "PERCENT") || parser_accept(parser, "%");
    parser_expect(parser, "]");
    const double value = plain_number(number->text);
    if (strpbrk(number->text, percent ? "eE" : ".eE") || strlen(number->text) > MOST_DIGITS ||
        (percent && value > 100)) {
        parser_fail(parser, number->place,
                    "MAXDELETES takes a whole number of rows, or 0 to 100 PERCENT");
    }
    table->max_deletes = (DeleteLimit){percent ? LIMIT_PERCENT : LIMIT_ROWS, value};
}

static void parse_match(Parser *parser, Matches *matches, NameList *names) {
    const Name table = parse_name(parser, "a table's name");
    Match match = {.theirs = parse_names(parser, "a column's name")};
    parser_expect(parser, "MATCHING");
    match.ours = parse_names(parser, "a column's name");
    match.place = parser_span(parser, table.place);
    if (parser->lost ||
        !parser_has_room(parser, matches->count, MAX_INPUTS, "parents or lists for a table")) {
        return;
    }
    if (match.theirs.count != match.ours.count) {
        problems_add(parser->problems, match.place,
                     "MATCHING pairs columns by position, but has %zu on its left and %zu on its "
                     "right",
                     match.theirs.count, match.ours.count);
    }
    LIST_ADD(parser->arena, matches, match);
    LIST_ADD(parser->arena, names, table);
}

void parse_matches(Parser *parser, Matches *matches, NameList *names) {
    const bool bracketed = parser_accept(parser, "[");
    do {
        parse_match(parser, matches, names);
    } while (parser_accept(parser, ",") ||
             (bracketed && token_is_name(parser_peek(parser, 0)) &&
              token_is(parser_peek(parser, 1), "[") && !parser_sees(parser, "PRIMARYKEY")));
    if (bracketed) {
        parser_expect(parser, "]");
    }
}
