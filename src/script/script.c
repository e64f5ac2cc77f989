/* The ways into the parser: from a path, from kept texts, from the options of `ebb sync`, or for a
 * lone condition. Each sets up a parser, feeds it text and turns its problems into a status. */
#include "script/script.h"

#include "base/text.h"
#include "script/parser.h"

#include <string.h>

/* The parser lives in the arena, because expressions may point at its `null`. */
static Parser *parser_new(Problems *problems, Names params, Plan *plan) {
    *plan = (Plan){0};
    Parser *parser = ARENA_NEW(problems->arena, Parser);
    if (parser) {
        *parser = (Parser){.arena = problems->arena,
                           .problems = problems,
                           .plan = plan,
                           .null = {{.kind = EXPR_CONSTANT, .text = "NULL"}, .terms = 1}};
        EACH(param, params) {
            LIST_ADD(parser->arena, &plan->params, arena_string(parser->arena, *param));
        }
    }
    return parser;
}

static void check_params(Parser *parser) {
    Arena *arena = parser->arena;
    const Names known = parser->parameters.names;
    EACH(param, parser->plan->params) {
        const size_t length = strcspn(*param, "=");
        const char *name = arena_copy(arena, *param, length);
        if (!(*param)[length]) {
            problems_add(parser->problems, (Place){0}, "--param %s has no value; write NAME=VALUE",
                         name);
        } else if (!names_have(known, name)) {
            problems_add(parser->problems, (Place){0},
                         "--param %s: the script defines no such parameter.%s", name,
                         names_suggest(arena, known, name));
        }
    }
}

static EbbStatus parse_script(Parser *parser, const ScriptFile *main, EbbError *error) {
    if (main) {
        parser_include_metadata(parser);
        parse_file(parser, main);
    }
    if (main && !parser->halted && !parser->arena->failed) {
        check_params(parser);
        link_plan(parser);
        if (!parser->drafts.count && !parser->problems->errors) {
            problems_add(parser->problems, (Place){0},
                         "%s defines no table; start it with IMPORT SOURCE", main->path);
        }
    }
    return problems_check(parser->problems, error);
}

EbbStatus script_load(const char *path, Names params, Problems *problems, Plan *plan,
                      EbbError *error) {
    return script_load_over(NULL, path, params, problems, plan, error);
}

EbbStatus script_load_over(const ScriptFile *base, const char *path, Names params,
                           Problems *problems, Plan *plan, EbbError *error) {
    Parser *parser = parser_new(problems, params, plan);
    if (!parser) {
        return FAIL_MEMORY(error);
    }
    if (base) {
        LIST_ADD(parser->arena, &parser->given, base);
    }
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    parser->folder = arena_copy(parser->arena, path, (size_t)(name - path));
    return parse_script(
        parser, parser_read_file(parser, (Place){0}, arena_string(parser->arena, name), path),
        error);
}

EbbStatus script_parse(ScriptFiles files, Names params, Problems *problems, Plan *plan,
                       EbbError *error) {
    Parser *parser = parser_new(problems, params, plan);
    if (!parser) {
        return FAIL_MEMORY(error);
    }
    if (!files.count) {
        return FAIL(error, "there is no script to read");
    }
    parser->given = files;
    return parse_script(parser, parser_admit_file(parser, (Place){0}, files.items[0]), error);
}

/* "NAME TYPE", where the name may have spaces: the type is the last word and its brackets. */
static void add_declaration(Text *text, const char *declaration) {
    size_t end = strlen(declaration);
    const char *bracket = strrchr(declaration, '(');
    if (bracket && !strpbrk(bracket + strcspn(bracket, ")"), "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                             "abcdefghijklmnopqrstuvwxyz")) {
        end = (size_t)(bracket - declaration);
    }
    size_t type;
    do {
        while (end > 0 && declaration[end - 1] == ' ') {
            end--;
        }
        while (end > 0 && declaration[end - 1] != ' ') {
            end--;
        }
        type = end;
    } while (end > 0 && name_equal(declaration + type, "PRECISION"));
    while (end > 0 && declaration[end - 1] == ' ') {
        end--;
    }
    if (*declaration == '`' || end == 0) {
        text_add(text, declaration);
        return;
    }
    text_add_quoted(text, arena_copy(text->arena, declaration, end), '`');
    text_addf(text, " %s", declaration + type);
}

static const char *sync_text(Arena *arena, const char *table, const EbbOptions *options) {
    Text name = {.arena = arena}, text = {.arena = arena};
    text_add_quoted(&name, table, '`');
    if (options->columns.count) {
        text_addf(&text, "DEFINE SOURCE %s COLUMNS[", text_string(&name));
        EACH(column, options->columns) {
            text_add(&text, column == options->columns.items ? "" : ", ");
            add_declaration(&text, *column);
        }
        text_add(&text, "] END\n");
    }
    text_addf(&text, "IMPORT SOURCE %s PRIMARYKEY[", text_string(&name));
    EACH(column, options->key) {
        text_add(&text, column == options->key.items ? "" : ", ");
        text_add_quoted(&text, *column, '`');
    }
    text_addf(&text, "] TRACKDELETES REQUIRED%s\nDEFINE DATASET %s FROM %s END\n",
              options->soft ? " DELETETYPE[SOFT]" : "", text_string(&name), text_string(&name));
    return text_string(&text);
}

EbbStatus script_for_sync(const char *table, const EbbOptions *options, Problems *problems,
                          Plan *plan, EbbError *error) {
    if (!options->key.count) {
        return FAIL_USAGE(error, "name the columns that identify a row with --key");
    }
    ScriptFile *file = ARENA_NEW(problems->arena, ScriptFile);
    if (!file) {
        return FAIL_MEMORY(error);
    }
    *file =
        (ScriptFile){"sync", "(the script for sync)", sync_text(problems->arena, table, options)};
    const ScriptFile *files[] = {file};
    return script_parse((ScriptFiles){files, 1, 0}, (Names){0}, problems, plan, error);
}

static void refuse_other_tables(Expr *expr, void *context) {
    if (expr->kind == EXPR_THIS || expr->kind == EXPR_DELIVERED || expr->qualifier || expr->over) {
        problems_add(context, expr->place,
                     "this condition can use only the row's own columns, by their bare names");
    }
}

EbbStatus script_parse_condition(const char *text, Problems *problems, const Expr **condition,
                                 EbbError *error) {
    *condition = NULL;
    Plan *plan = ARENA_NEW(problems->arena, Plan);
    Parser *parser = plan ? parser_new(problems, (Names){0}, plan) : NULL;
    ScriptFile *file = ARENA_NEW(problems->arena, ScriptFile);
    if (!parser || !file) {
        return FAIL_MEMORY(error);
    }
    *file = (ScriptFile){"condition", "(the condition)", arena_string(parser->arena, text)};
    if (parser_admit_file(parser, (Place){0}, file)) {
        parser->at = lexer_read(parser->arena, file).items;
        TRY(arena_check(parser->arena, error));
        *condition = parse_expression(parser);
        if (parser_peek(parser, 0)->kind != TOKEN_END) {
            parser_expected(parser, "the end of the condition");
        }
        node_visit(*condition, refuse_other_tables, problems);
    }
    return problems_check(problems, error);
}
