/* The one SQL builder: templates with named parameters, kept in .sql files beside their callers.
 *
 *   {name}                     a bound value; a list of columns is quoted and joined by commas
 *   {key|s.@}                  a pattern for each column of a list, with @ standing for the column
 *   {key|s.@ IS NULL| OR }     the same, joined by something other than a comma
 *   {lud|s.@||NULL}            the same, with text for an empty list; so a list of one or none
 *                              serves as an optional column
 *   {key=s,t}                  (s.a = t.a AND s.b = t.b)
 *   {key~s,t}                  the same with IS NOT DISTINCT FROM; TRUE for an empty list
 *   {key^s,t}                  the same, in the form to join on
 *   {key#s}                    the columns of s as the text that the journal keeps for a key
 *   {key&a,b}                  a relation: the rows of the bound relation `a` whose key is in `b`
 *   {key!a,b}                  those whose key is not. On large tables, use these or IN rather than
 *                              EXISTS, which DuckDB may plan as a hash table of the outer side
 *   {{                         a brace
 *
 * A pattern may hold parameters itself. Values are never scanned again, so users' text stays text.
 * A mistake in a template, or a failed allocation, fails the next statement. */
#pragma once

#include "engine/engine.h"

typedef struct SqlBinding SqlBinding;

/* A set of bindings. A copy inherits them, and what is bound in the copy stays in the copy. */
typedef struct Sql {
    Engine *engine;
    Arena *arena;
    EbbError *error;
    const SqlBinding *bindings;
} Sql;

/* `fragment` is SQL, built by this module or by dialect.h. */
void sql_bind(Sql *sql, const char *name, const char *fragment);
/* A string literal, or NULL as text. */
void sql_bind_text(Sql *sql, const char *name, const char *text);
void sql_bind_number(Sql *sql, const char *name, int64_t number);
void sql_bind_bool(Sql *sql, const char *name, bool value);
void sql_bind_names(Sql *sql, const char *name, Names columns);
/* As sql_bind_names, and allows {name#s}. */
void sql_bind_columns(Sql *sql, const char *name, Columns columns);
/* Binds a template, filled in now. */
void sql_bind_template(Sql *sql, const char *name, const char *template);
/* Binds a query, filled in now, in parentheses. */
void sql_bind_query(Sql *sql, const char *name, const char *template);

const char *sql_fill(const Sql *sql, const char *template);
const char *sql_name(Arena *arena, const char *name);
const char *sql_literal(Arena *arena, const char *text);

EBB_CHECKED EbbStatus sql_run(const Sql *sql, const char *template);
/* As sql_run, and counts the rows written. */
EBB_CHECKED EbbStatus sql_write(const Sql *sql, const char *template, int64_t *affected);
EBB_CHECKED EbbStatus sql_rows(const Sql *sql, const char *template, Rows *rows);
/* The first value of the first row; 0 if it is NULL or there is none. */
EBB_CHECKED EbbStatus sql_number(const Sql *sql, const char *template, int64_t *number);
EBB_CHECKED EbbStatus sql_describe(const Sql *sql, const char *template, Columns *columns);
/* Keeps a query's result in a new work table and binds `name` to it. `count` may be NULL. */
EBB_CHECKED EbbStatus sql_keep(Sql *sql, const char *name, const char *template, int64_t *count);
