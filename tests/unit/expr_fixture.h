/* What the tests of src/expr share: an engine in memory with one table, T, and checks that compile
 * an expression from script text, run it, and hold the engine to the type that was claimed. */
#pragma once

#include "engine/sql.h"
#include "expr/expr.h"
#include "script/script.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

typedef struct Fixture {
    EbbOptions options;
    Engine *engine;
    Arena arena;
    EbbError error;
    Problems problems;
    ExprTable table;
    ExprScope scope;
} Fixture;

/* An expression, and what it gives for the rows of T, joined by commas. */
typedef struct Example {
    const char *text, *expected;
} Example;

static inline int fixture_open(void **state) {
    Fixture *fixture = test_calloc(1, sizeof *fixture);
    fixture->options = (EbbOptions){.db = "unused", .threads = 2};
    *state = fixture;
    return engine_open(&fixture->options, ENGINE_SCRATCH, &fixture->engine, &fixture->error) !=
           EBB_OK;
}

static inline int fixture_close(void **state) {
    Fixture *fixture = *state;
    engine_close(fixture->engine);
    arena_free(&fixture->arena);
    test_free(fixture);
    return 0;
}

/* Makes T from a query whose column K numbers its rows. T's column U has had no value yet. */
static inline Fixture *fixture_table(void **state, const char *query) {
    Fixture *fixture = *state;
    const char *create =
        arena_format(&fixture->arena,
                     "CREATE OR REPLACE TABLE t AS SELECT *, NULL::VARCHAR AS U FROM (%s)", query);
    fixture->table = (ExprTable){.name = "T", .alias = "t"};
    if (engine_execute(fixture->engine, create, NULL, &fixture->error) != EBB_OK ||
        engine_describe(fixture->engine, &fixture->arena, "SELECT * FROM t",
                        &fixture->table.columns, &fixture->error) != EBB_OK) {
        fail_msg("%s", fixture->error.message);
    }
    columns_find(fixture->table.columns, "U")->type = (Type){.kind = TYPE_UNKNOWN};
    fixture->scope = (ExprScope){.problems = &fixture->problems,
                                 .now = "2026-01-31 23:59:00.000000",
                                 .resolve = expr_resolve_in_table,
                                 .context = &fixture->table,
                                 .aggregates = true,
                                 .windows = true,
                                 .row_order = "t.K"};
    return fixture;
}

/* A mapping's value, or after "? " a condition. NULL if it does not parse. */
static inline const Expr *fixture_try_parse(Fixture *fixture, const char *text) {
    Arena *arena = &fixture->arena;
    const bool condition = *text == '?';
    ScriptFile *file = ARENA_NEW(arena, ScriptFile);
    assert_non_null(file);
    *file = (ScriptFile){
        "main.hrf", "main.hrf",
        arena_format(arena,
                     "IMPORT SOURCE T\nDEFINE PRIVATE VERSIONED DATASET D ROWSOURCE T%s%s;\n"
                     "THIS[X] = %s; END",
                     condition ? " WHERE" : "", condition ? text + 1 : "", condition ? "1" : text)};
    const ScriptFile *files[] = {file};
    Plan plan = {0};
    fixture->problems = (Problems){.arena = arena};
    if (script_parse((ScriptFiles){files, 1, 1}, (Names){0}, &fixture->problems, &plan,
                     &fixture->error) != EBB_OK) {
        return NULL;
    }
    const Query *query = plan.tables.items[1]->dataset->query;
    return condition ? query->where : query->mappings.items[0].value;
}

static inline const Expr *fixture_parse(Fixture *fixture, const char *text) {
    const Expr *expr = fixture_try_parse(fixture, text);
    if (!expr) {
        fail_msg("%s: %s", text, fixture->error.message);
    }
    return expr;
}

/* The values in the order of K; or "problem: ..." or "failed: ...". */
static inline const char *fixture_run(Fixture *fixture, const char *text) {
    Arena *arena = &fixture->arena;
    const Value value = expr_value(&fixture->scope, fixture_parse(fixture, text));
    if (fixture->problems.errors) {
        assert_int_equal(fixture->problems.errors, 1);
        return arena_format(arena, "problem: %s", fixture->problems.list.items[0].message);
    }
    const char *query =
        arena_format(arena, "SELECT %s FROM t%s", value.sql, value.aggregate ? "" : " ORDER BY K");
    Columns columns = {0};
    Rows rows = {0};
    if (engine_describe(fixture->engine, arena, query, &columns, &fixture->error) != EBB_OK) {
        return arena_format(arena, "invalid SQL: %s", fixture->error.message);
    }
    const Type claimed = value.type.kind == TYPE_UNKNOWN ? (Type){.kind = TYPE_TEXT} : value.type;
    if (!type_equal(columns.items[0].type, claimed)) {
        return arena_format(arena, "claimed %s but got %s", type_name(arena, claimed),
                            type_name(arena, columns.items[0].type));
    }
    if (engine_fetch(fixture->engine, arena, query, &rows, &fixture->error) != EBB_OK) {
        return arena_format(arena, "failed: %s", fixture->error.message);
    }
    Names cells = {0};
    for (size_t row = 0; row < rows.count; row++) {
        LIST_ADD(arena, &cells, rows_text(rows, row, 0) ? rows_text(rows, row, 0) : "NULL");
    }
    return names_join(arena, cells, ",");
}

/* "problem: words" and "failed: words" need only be found in the message. */
static inline bool fixture_matches(const char *actual, const char *expected) {
    const bool partial =
        strncmp(expected, "problem: ", 9) == 0 || strncmp(expected, "failed: ", 8) == 0;
    return partial ? strncmp(actual, expected, 7) == 0 && strstr(actual, strchr(expected, ' ') + 1)
                   : strcmp(actual, expected) == 0;
}

static inline void fixture_check(Fixture *fixture, const Example *examples, size_t count) {
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        const char *actual = fixture_run(fixture, examples[i].text);
        if (!fixture_matches(actual, examples[i].expected)) {
            print_error("%.200s\n  expected %.300s\n  but got  %.300s\n", examples[i].text,
                        examples[i].expected, actual);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

#define CHECK(fixture, ...)                                                                        \
    fixture_check(fixture, (const Example[]){__VA_ARGS__},                                         \
                  COUNT_OF(((const Example[]){__VA_ARGS__})))
