/* The few pieces of SQL that engines spell differently. Arguments named `sql` are SQL already.
 *
 * SQL is built in an arena, and is in the dialect chosen for that: DuckDB's, unless another is. */
#pragma once

#include "base/column.h"
#include "base/options.h"

/* Makes SQL that is built in `arena` suit the warehouse `options->db`. */
void dialect_choose(Arena *arena, const EbbOptions *options);
/* For refusing what Trino cannot do. */
bool dialect_is_trino(const Arena *arena);

const char *dialect_type(Arena *arena, Type type);

/* The column that identifies a stored row until the transaction ends. Trino has none. */
const char *dialect_row_handle(void);

/* The type of a record's fingerprint, and of the digest of its values, in a column definition. */
const char *dialect_print_type(const Arena *arena);
const char *dialect_digest_type(const Arena *arena);
/* The same for text that has few different values, and for text that has many. */
const char *dialect_label_type(const Arena *arena);
const char *dialect_key_type(const Arena *arena);

/* IS NOT DISTINCT FROM, in a form that the engine can join on. */
const char *dialect_same(Arena *arena, const char *a_sql, const char *b_sql);

/* A value as text that is the same for equal values: 2.50 and 2.5 both give 2.5. */
const char *dialect_text(Arena *arena, const char *sql, Type type);
/* The columns of `alias` as the journal's text for a key: the value, or for several columns a JSON
 * array of strings, with null for a part that is NULL. */
const char *dialect_key_text(Arena *arena, const char *alias, Columns key);
/* The reverse: the value of one of the key's columns, from that text. */
const char *dialect_key_part(Arena *arena, const char *sql, Columns key, size_t part);

/* The statement that writes a query's result, in its order, over the file at `path`. */
const char *dialect_write_parquet(Arena *arena, const char *query_sql, const char *path);

/* A short one-way hash of a text, as text. */
const char *dialect_hash(Arena *arena, const char *sql);
/* A hash that cannot be recomputed without the secret, as text. Only DuckDB has these two. */
const char *dialect_keyed_hash(Arena *arena, const char *secret_sql, const char *sql);
/* A key's text without the zeros that its parts start with. */
const char *dialect_without_leading_zeros(Arena *arena, const char *sql);
/* An aggregate over texts that depends on which there are, but not on their order. Gives text. */
const char *dialect_set_hash(Arena *arena, const char *sql);

/* The statement that changes a column's type, converting its values with `using_sql`. */
const char *dialect_retype(Arena *arena, const char *table_sql, const Column *column,
                           const char *using_sql);

/* A relation to CROSS JOIN with, which repeats each row as many times as `count_sql` says. */
const char *dialect_repeat(Arena *arena, const char *count_sql);

/* A relation: the rows `_l` of `rows_sql` for which `condition_sql` holds with some row `_r` of
 * `others_sql` or, unless `matching`, with none. */
const char *dialect_select(Arena *arena, const char *rows_sql, bool matching,
                           const char *others_sql, const char *condition_sql);
