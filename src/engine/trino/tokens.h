/* Just enough reading of SQL to find the tables that a statement names, and its clauses. */
#pragma once

#include "base/names.h"

#include <stdint.h>

/* A stretch of SQL. */
typedef struct Phrase {
    const char *start, *end;
} Phrase;

Phrase phrase_of(const char *sql);
const char *phrase_text(Arena *arena, Phrase phrase);
/* Whether only spaces and comments are left. */
bool phrase_is_empty(Phrase phrase);

/* Takes a word, a quoted name or text, or one other character. Empty at the end. */
Phrase phrase_take(Phrase *rest);
Phrase phrase_peek(Phrase rest);
/* Takes `words`, such as "IF NOT EXISTS" or "(", if they come next. */
bool phrase_accept(Phrase *rest, const char *words);
/* Takes all that comes before `words` outside brackets and CASE ... END, and the words. */
Phrase phrase_take_until(Phrase *rest, const char *words);

bool phrase_is(Phrase token, const char *word);
/* What a word or a quoted name means to Trino; NULL for any other token. */
const char *phrase_name(Arena *arena, Phrase token);

/* `sql` with `to` in place of each `from` that qualifies a column. Subqueries that have a `from` of
 * their own stay as they are. */
const char *phrase_requalify(Arena *arena, Phrase sql, const char *from, const char *to);

/* Follows a query's clauses. Each mask has a bit for each open bracket, the innermost lowest. */
typedef struct Clauses {
    uint64_t selecting; /* a FROM here starts a clause, unlike that of EXTRACT */
    uint64_t listing;   /* a comma here comes between tables */
    bool comparing;     /* the latest token was DISTINCT */
    bool table_next;    /* a name that comes next is a table's */
} Clauses;

void clauses_pass(Clauses *clauses, Phrase token);

/* Trino knows every name in lower case. */
const char *trino_fold(Arena *arena, const char *name);
bool trino_has_prefix(const char *text, const char *prefix);
/* Whether every metastore takes this name for a schema or a table. */
bool trino_is_plain_name(const char *name);
