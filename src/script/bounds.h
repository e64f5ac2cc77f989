/* The most that a script may hold. docs/language.md states the same figures. */
#pragma once

enum {
    MAX_SCRIPT_BYTES = 2 * 1024 * 1024, /* all files together */
    MAX_SCRIPT_FILES = 200,
    MAX_INCLUDE_DEPTH = 16,
    MAX_DEFINITIONS = 1000, /* tables; and as many of each other kind of definition */
    MAX_NAME_BYTES = 1000,
    MAX_LIST_NAMES = 2000, /* in one list of columns, and mappings in one query */
    MAX_INPUTS = 100, /* of one query; also a table's parents or lists, a function's parameters */
    MAX_EXPR_DEPTH = 200,
    MAX_EXPR_TERMS = 50000,    /* in one expression, with functions expanded */
    MAX_SCRIPT_TERMS = 1000000 /* in all of them */
};
