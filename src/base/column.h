/* Columns and their types, apart from any engine's spelling of them. */
#pragma once

#include "base/names.h"

typedef enum TypeKind {
    TYPE_UNKNOWN, /* no value has been seen yet; stored as text, always NULL */
    TYPE_TEXT,
    TYPE_BOOLEAN,
    TYPE_INTEGER, /* 64 bits */
    TYPE_DECIMAL,
    TYPE_DOUBLE,
    TYPE_DATE,
    TYPE_TIMESTAMP, /* UTC, in microseconds */
    TYPE_NUMBER     /* only in declarations: a number of whatever width the values need */
} TypeKind;

enum { DECIMAL_MAX_DIGITS = 38 };

typedef struct Type {
    TypeKind kind;
    int size;  /* a decimal's digits; declared text's greatest length in characters, 0 for any */
    int scale; /* a decimal's digits after the point */
} Type;

typedef struct Column {
    const char *name;
    Type type;
    const char *spelling; /* intake's note of how the files write this column's values, or NULL */
} Column;

typedef LIST(Column) Columns;

bool type_equal(Type a, Type b);
bool type_is_number(Type type);
bool type_is_time(Type type);
/* As a script would declare it. */
const char *type_name(Arena *arena, Type type);

Column *columns_find(Columns columns, const char *name);
Names columns_names(Arena *arena, Columns columns);
Columns columns_copy(Arena *arena, Columns columns);
/* The columns with these names, in the order of the names. Unknown names are passed over. */
Columns columns_pick(Arena *arena, Columns columns, Names names);
bool columns_are_one_integer(Columns columns);
