/* How one engine spells SQL. Nothing outside this folder includes it.
 *
 * In a template, $1 is a value, $* is all of them, and #1 is an argument that must be written out
 * where it stands, such as a type or a constant pattern. */
#pragma once

#include "base/arena.h"

typedef struct Spelling {
    const char *name, *sql;
} Spelling;

typedef struct Spellings {
    const Spelling *items;
    size_t count;
} Spellings;

struct Dialect {
    Spellings functions; /* those that it does not list are spelled as in DuckDB */
    Spellings date_fields;
    const char *print_type, *digest_type, *label_type, *key_type;
};

extern const Dialect DUCKDB_DIALECT, TRINO_DIALECT;

static inline const Dialect *dialect_of(const Arena *arena) {
    return arena->dialect ? arena->dialect : &DUCKDB_DIALECT;
}

/* Regular expressions for text that can be read as a number or a time. */
#define NUMBER_SHAPE "'\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*'"
#define DAY_SHAPE "\\d{4}-\\d\\d?-\\d\\d?"
#define TIME_SHAPE "[ T]\\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?"
#define LOCAL_SHAPE "'\\s*" DAY_SHAPE "(?:" TIME_SHAPE ")?\\s*'"
#define ZONED_SHAPE                                                                                \
    "'\\s*(" DAY_SHAPE TIME_SHAPE ") ?(?:Z|UTC|([+-])([01]\\d)(?::?([0-5]\\d))?)\\s*'"
