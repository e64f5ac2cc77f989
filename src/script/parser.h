/* What the files of the parser share. Nothing outside this folder includes it.
 *
 * Statements are read in one pass into drafts. A syntax error sets `lost`; from then on the parser
 * sees only the end of the text, so every rule returns by itself with something harmless, until a
 * caller finds a place to go on from. When all is read, link.c finishes and checks the drafts. */
#pragma once

#include "script/bounds.h"
#include "script/lexer.h"
#include "script/problems.h"

/* DEFINE SOURCE */
typedef struct Metadata {
    Source source;
    NameList key;
    Name incremental_key;
    bool broken;
} Metadata;

/* A PARENT link, or the table of a DELIVERED list, may name a later import, and DEFINE SOURCE may
 * follow its import. So an import keeps what it has written until the whole script is read. */
typedef struct Draft {
    PlanTable table; /* first, so that a PlanTable leads back to its draft */
    Import import;
    Dataset dataset;
    bool broken; /* it has an error, or reads a table that has; it stays out of the plan */

    NameList clauses;      /* the keywords that it uses, each with its place */
    NameList parent_names; /* one for each of import.parents */
    NameList erased_with_names;
    NameList hops;      /* the tables that a DELETEEXPRESSION passes through */
    NameList refreshed; /* one for each of dataset.refresh */
    Names ancestors;    /* those that its scope is known to reach */
    bool versioned;
    Matches own_lists; /* THEN DELETE from the import's own track set */
} Draft;

typedef struct Function {
    NameList parameters;
    const Expr *body;
} Function;

typedef struct Schema {
    Columns columns;
    NameList key, not_null;
} Schema;

/* Things of one kind, found by name. */
typedef struct Registry {
    Names names;
    LIST(const void *) things;
} Registry;

/* An expression, with what it would measure if nothing in it were shared. */
typedef struct Node {
    Expr expr;
    size_t terms, depth;
    bool visited;
} Node;

typedef struct Parser {
    Arena *arena;
    Problems *problems;
    Plan *plan;

    const Token *at; /* the next token */
    Place last;      /* of the token before it */
    bool lost;
    bool halted; /* a limit was passed: nothing more is read */
    Names tried; /* the keywords that were looked for at `at`, for suggestions */
    size_t nesting, terms;
    Node null; /* stands in for an expression that could not be read */

    LIST(Draft *) drafts;
    Registry sources, datasets, aliases; /* of Drafts; track sets are among the sources */
    Registry metadata, parameters, functions, schemas;
    const char *table_prefix, *column_prefix; /* APPLICATION SOURCE */
    NameList alias_names, no_propagation;
    bool no_propagation_at_all;
    const char *defining, *defining_function; /* the dataset or function that is being read */

    const char *folder; /* where included files are, or NULL if they are all in `given` */
    ScriptFiles given, open;
    size_t bytes;
} Parser;

/* Tokens (parser.c). `text` is a keyword or a symbol. --------------------------------------- */

bool token_is(const Token *token, const char *text);
bool token_is_name(const Token *token);
/* Whether it is one of `words`, which end with NULL. */
bool token_among(const Token *token, const char *const *words);

const Token *parser_peek(const Parser *parser, size_t ahead);
const Token *parser_next(Parser *parser);
bool parser_sees(const Parser *parser, const char *text);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
/* Accepts one of `words`, and gives its position; or -1. */
int parser_choose(Parser *parser, const char *const *words);
/* From `start` to the end of the last token. */
Place parser_span(const Parser *parser, Place start);

/* These report a syntax error, unless the parser is already lost. */
void parser_fail(Parser *parser, Place place, const char *format, ...) PRINTF(3, 4);
void parser_expected(Parser *parser, const char *what);
void parser_unsupported(Parser *parser, const char *what, const char *instead);
/* Whether `count` things leave room for one more. If not, reading ends with an error. */
bool parser_has_room(Parser *parser, size_t count, size_t most, const char *things);
void parser_report_bad_tokens(Parser *parser, Tokens tokens);

bool parser_at_statement(const Parser *parser);
/* Whether the next word looks like a misspelt start of a statement. */
bool parser_near_statement(const Parser *parser);
/* If lost, skips to the next statement or the next of `words`, but at least past `start`. */
void parser_recover(Parser *parser, const Token *start, const char *const *words);

/* Names (parse_names.c) ---------------------------------------------------------------------- */

Name parse_name(Parser *parser, const char *what);
Name parse_string(Parser *parser, const char *what);
int parse_integer(Parser *parser, const char *what, int least, int most);
/* [a] and ['a'] */
Name parse_bracketed_name(Parser *parser, const char *what);
Name parse_bracketed_string(Parser *parser, const char *what);
/* [a, b] */
NameList parse_names(Parser *parser, const char *what);
const Name *name_list_find(NameList names, const char *text);
/* Adds `name`, or an error if the list has it. */
void parser_add_name(Parser *parser, NameList *names, Name name);

const void *registry_find(const Registry *registry, const char *name);
/* Adds `thing`, or an error if the name is taken. */
void parser_register(Parser *parser, Registry *registry, const char *kind, Name name,
                     const void *thing);

/* Tables (tables.c) -------------------------------------------------------------------------- */

typedef enum Origin { ORIGIN_ANY, ORIGIN_LOCAL, ORIGIN_EXTERNAL } Origin;

/* A new draft, last in the plan's order; or NULL. */
Draft *parser_add_draft(Parser *parser, TableKind kind, Name name);
Draft *draft_of(const PlanTable *table);
Origin parse_origin(Parser *parser);
/* The table that `name` means so far, or NULL and an error. */
const PlanTable *parser_find_table(Parser *parser, Origin origin, Name name);
/* Notes the keyword just read. Unless it `repeats`, a second use is an error. */
void parser_note_clause(Parser *parser, NameList *clauses, const char *keyword, bool repeats);

/* The clauses that imports and datasets share, each after its keyword. */
void parse_delete_type(Parser *parser, PlanTable *table);
void parse_max_deletes(Parser *parser, PlanTable *table);
/* One match or several, perhaps in brackets. Their tables' names are added to `names`. */
void parse_matches(Parser *parser, Matches *matches, NameList *names);

/* Types and constants (parse_type.c, constant.c) --------------------------------------------- */

Type parse_type(Parser *parser);
/* [name TYPE, ...]. If `marked`, a column may be part of the key or NOT NULL; with `source`, it may
 * have the marks of a source's column too. */
Schema parse_columns(Parser *parser, bool marked, Source *source);

/* The literal that comes next, or NULL. */
const Expr *parse_literal(Parser *parser);
/* `text` as a constant of `type`, or NULL if it is not one. */
const Expr *constant_of_type(Parser *parser, Place place, const char *text, Type type);

/* Expressions (node.c, parse_expr.c, parse_call.c, novulo.c) --------------------------------- */

/* These never give NULL. */
const Expr *node_new(Parser *parser, Expr expr);
const Expr *node_constant(Parser *parser, Place place, TypeKind kind, const char *text);
/* `right` is NULL for an operator of one argument. */
const Expr *node_operator(Parser *parser, Place place, const char *name, const Expr *left,
                          const Expr *right);
/* AND or OR of one or more conditions. */
const Expr *node_junction(Parser *parser, const char *name, Exprs conditions);
/* The function's body with the arguments put in. */
const Expr *node_expand(Parser *parser, const Function *function, const Expr *call);
/* Counts a finished expression against the script's limit. */
const Expr *node_finish(Parser *parser, const Expr *expr);
/* Lets `visit` complete each part of an expression, once. Accepts NULL. */
void node_visit(const Expr *expr, void (*visit)(Expr *expr, void *context), void *context);
/* Whether there is room for one more level. If so, the caller lowers `nesting` afterwards. */
bool parser_descend(Parser *parser);

/* A value or a condition. Which it must be is checked with its types, later. */
const Expr *parse_expression(Parser *parser);
/* The same inside another expression. */
const Expr *parse_operand(Parser *parser);
Exprs parse_operands(Parser *parser);
/* An expression without columns. */
const Expr *parse_constant(Parser *parser);
const Expr *parse_call(Parser *parser);
const Expr *parse_delete_expression(Parser *parser, Draft *draft);

/* Statements, each after its opening keywords ------------------------------------------------ */

void parse_file(Parser *parser, const ScriptFile *file);
void parse_include(Parser *parser);
void parse_metadata(Parser *parser);
void parse_row_path(Parser *parser, Nesting *nesting);
void parse_fields(Parser *parser, Nesting *nesting);
void parse_omitted(Parser *parser, Nesting *nesting);
/* What other sources take from the same file is left out of this one. */
void link_nesting(Parser *parser, const Metadata *own, Source *source);
void parse_import(Parser *parser);
void parse_application(Parser *parser);
void parse_dataset(Parser *parser, Dataset heading);
/* From ROWSOURCE to the last mapping. */
Query *parse_query(Parser *parser);
/* What follows FROM. */
Query *parse_short_query(Parser *parser);
void parse_mapping(Parser *parser, Query *query);
/* Points the expression's qualifiers at the query's inputs. */
const Expr *query_bind(Parser *parser, const Query *query, const Expr *expr);
/* The input called `name`, or NULL and an error. */
const Input *query_find_input(Parser *parser, const Query *query, Name name);
bool query_has_input(const Query *query, const char *name);
/* Fails if PIVOT, UNPIVOT or a raw view comes next. */
void parser_refuse_reshaping(Parser *parser);
/* The keywords that start a dataset's clauses. */
const char *const *dataset_keywords(void);

/* The file that holds `path`'s text, added to the plan; or NULL and an error at `place`. */
const ScriptFile *parser_read_file(Parser *parser, Place place, const char *name, const char *path);
/* Adds a file that is already in memory to the plan, and gives it back; or NULL and an error. */
const ScriptFile *parser_admit_file(Parser *parser, Place place, const ScriptFile *file);
/* Parses sources.hrf, if there is one. */
void parser_include_metadata(Parser *parser);

/* Finishing (link.c, bind.c, check_import.c, check_dataset.c, definition.c)
 * -------------------------- */

void link_plan(Parser *parser);
/* The imported source that `name` means, or NULL and an error. */
const PlanTable *link_find_import(Parser *parser, Name name);
/* A column of the import as its table names it. Accepts NULL. */
const char *link_prefixed(Parser *parser, const Draft *draft, const char *name);
/* Points the columns and lists in an import's conditions at their tables. */
void bind_import(Parser *parser, Draft *draft);
void draft_check_import(Parser *parser, Draft *draft);
void draft_check_dataset(Parser *parser, Draft *draft);
const char *definition_of(Arena *arena, const PlanTable *table);
