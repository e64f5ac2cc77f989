#include "base/clock.h"
#include "engine/sql.h"

#include <setjmp.h>

#include <cmocka.h>

static void templates_expand_lists_and_keep_values_as_text(void **state) {
    (void)state;
    Arena arena = {0};
    Sql sql = {.arena = &arena};
    const char *key[] = {"a", "b\"@{x}"};
    sql_bind_names(&sql, "key", (Names){key, 2, 0});
    sql_bind_names(&sql, "none", (Names){0});
    sql_bind_text(&sql, "x", "it's {key}");
    const char *const cases[][2] = {
        {"{x} {{", "'it''s {key}' {"},
        {"{key}", "\"a\", \"b\"\"@{x}\""},
        {"{key|s.@ > {x}| OR }", "s.\"a\" > 'it''s {key}' OR s.\"b\"\"@{x}\" > 'it''s {key}'"},
        {"{none|s.@||NULL}{none|, @}", "NULL"},
        {"{key=s,t}", "(s.\"a\" = t.\"a\" AND s.\"b\"\"@{x}\" = t.\"b\"\"@{x}\")"},
        {"{none~s,t}", "(TRUE)"},
        {"{none!x,x}", "(SELECT _l.* FROM 'it''s {key}' _l ANTI JOIN 'it''s {key}' _r ON (TRUE))"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(sql_fill(&sql, cases[i][0]), cases[i][1]);
    }
    arena_free(&arena);
}

static void statements_run_and_faults_do_not(void **state) {
    (void)state;
    Arena arena = {0};
    EbbError error;
    EbbOptions *options = ebb_options_new();
    Sql sql = {.arena = &arena, .error = &error};
    assert_int_equal(engine_open(options, ENGINE_SCRATCH, &sql.engine, &error), EBB_OK);

    int64_t count = 0;
    Columns columns = {0};
    Rows rows = {0};
    assert_int_equal(sql_keep(&sql, "t", "SELECT 2.50 AS n, 'a\"' AS s FROM range(3)", &count), 0);
    assert_int_equal(count, 3);
    assert_int_equal(sql_describe(&sql, "SELECT * FROM {t}", &columns), EBB_OK);
    sql_bind_columns(&sql, "key", columns);
    assert_int_equal(sql_rows(&sql, "SELECT {key#t}, NULL FROM {t} t", &rows), EBB_OK);
    assert_string_equal(rows_text(rows, 2, 0), "[\"2.5\",\"a\\\"\"]");
    assert_null(rows_text(rows, 2, 1));
    assert_int_equal(sql_write(&sql, "DELETE FROM {t}", &count), EBB_OK);
    assert_int_equal(count, 3);

    assert_int_equal(sql_run(&sql, "SELECT 1 {unbound}"), EBB_FAILED);
    arena.failed = true;
    assert_int_equal(sql_run(&sql, "SELECT 1"), EBB_FAILED);
    assert_string_equal(error.message, "out of memory");
    engine_close(sql.engine);
    ebb_options_free(options);
    arena_free(&arena);
}

static void moments_become_utc(void **state) {
    (void)state;
    Arena arena = {0};
    assert_string_equal(clock_parse(&arena, "2026-03-01"), "2026-03-01 00:00:00.000000");
    assert_string_equal(clock_parse(&arena, "2026-03-01 04:05Z"), "2026-03-01 04:05:00.000000");
    assert_string_equal(clock_parse(&arena, "2026-03-01T01:00:02.25+02:30"),
                        "2026-02-28 22:30:02.250000");
    assert_null(clock_parse(&arena, "2026-02-30"));
    assert_null(clock_parse(&arena, "01-02-03"));
    assert_null(clock_parse(&arena, "2026-03-01 noon"));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates_expand_lists_and_keep_values_as_text),
        cmocka_unit_test(statements_run_and_faults_do_not),
        cmocka_unit_test(moments_become_utc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
