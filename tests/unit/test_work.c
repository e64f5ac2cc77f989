/* A work table gives the same answers whether it is held in memory or is a temporary table. */
#include "engine/feed.h"
#include "engine/frugal.h"
#include "engine/sql.h"
#include "engine/tally.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct Desk {
    Arena arena;
    EbbError error;
    EbbOptions *options;
    Sql sql;
} Desk;

#define SUCCEEDS(call) assert_string_equal((call) == EBB_OK ? "" : desk->error.message, "")

static int open_desk(void **state) {
    Desk *desk = *state = calloc(1, sizeof *desk);
    desk->options = ebb_options_new();
    desk->sql = (Sql){.arena = &desk->arena, .error = &desk->error};
    SUCCEEDS(ebb_options_set(desk->options, "threads", "2", &desk->error));
    SUCCEEDS(engine_open(desk->options, ENGINE_SCRATCH, &desk->sql.engine, &desk->error));
    SUCCEEDS(sql_run(&desk->sql, "SET preserve_insertion_order = false")); /* as in a run */
    return 0;
}

static int close_desk(void **state) {
    Desk *desk = *state;
    engine_close(desk->sql.engine);
    ebb_options_free(desk->options);
    arena_free(&desk->arena);
    free(desk);
    return 0;
}

static int64_t number(Desk *desk, const char *query) {
    int64_t answer = -1;
    SUCCEEDS(sql_number(&desk->sql, query, &answer));
    return answer;
}

static int64_t temporary_tables(Desk *desk) {
    return number(desk, "SELECT count(*) FROM duckdb_tables() WHERE temporary");
}

static void keep_texts(Desk *desk, int64_t rows) {
    int64_t count = 0;
    sql_bind_number(&desk->sql, "rows", rows);
    SUCCEEDS(sql_keep(&desk->sql, "w",
                      "SELECT n, CASE WHEN n % 2 = 0 THEN 'too long to be inlined ' || n END AS s "
                      "FROM range({rows}) r (n)",
                      &count));
    assert_int_equal(count, rows);
}

static void a_held_result_is_read_any_number_of_times(void **state) {
    Desk *desk = *state;
    keep_texts(desk, 30000);
    assert_int_equal(number(desk, "SELECT count(*) FROM {w}"), 30000);
    assert_int_equal(number(desk, "SELECT count(*) FROM {w} a JOIN {w} b ON a.s = b.s "
                                  "WHERE b.s = 'too long to be inlined ' || a.n"),
                     15000);
    assert_int_equal(temporary_tables(desk), 0);
}

static void every_kind_of_change_sees_the_rows_as_they_were(void **state) {
    Desk *desk = *state;
    static const struct {
        const char *statement;
        int64_t texts;
    } changes[] = {
        {"INSERT INTO {w} SELECT * FROM {w}", 5000},
        {"UPDATE {w} SET s = 'x' WHERE n IN (SELECT n + 1 FROM {w} WHERE s IS NOT NULL)", 5000},
        {"DELETE FROM {w} WHERE n < (SELECT max(n) / 5 FROM {w})", 2000},
        {"SELECT 1; MERGE INTO {w} a USING {w} b ON a.n = b.n + 4000 WHEN MATCHED THEN DELETE",
         2000}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        keep_texts(desk, 5000);
        SUCCEEDS(sql_run(&desk->sql, changes[i].statement));
        assert_int_equal(number(desk, "SELECT count(s) FROM {w}"), changes[i].texts);
    }
}

static void a_result_that_is_too_large_is_whole_in_a_table(void **state) {
    Desk *desk = *state;
    const char *unused = NULL;
    const FeedRelation long_rows = {.width = 2, .row_bytes = 1 << 22};
    SUCCEEDS(feed_relation(desk->sql.engine, &long_rows, &unused, &desk->error));
    keep_texts(desk, 50000);
    assert_int_equal(number(desk, "SELECT count(s) FROM {w}"), 25000);
    assert_int_equal(temporary_tables(desk), 1);
}

static void a_frugal_scan_has_room_for_all_its_columns(void **state) {
    Desk *desk = *state;
    enum { COLUMNS = 100 };
    Names names = {0};
    for (int i = 0; i < COLUMNS; i++) {
        LIST_ADD(&desk->arena, &names, arena_format(&desk->arena, "c%d", i));
    }
    sql_bind_names(&desk->sql, "columns", names);
    Frugal frugal = {0};
    SUCCEEDS(frugal_scan(desk->sql.engine, &desk->arena, COLUMNS, &frugal, &desk->error));
    SUCCEEDS(sql_run(&desk->sql,
                     "CREATE TEMP TABLE wide AS SELECT {columns|n AS @} FROM range(40000) r (n)"));
    SUCCEEDS(frugal_end(desk->sql.engine, &desk->arena, frugal, &desk->error));
    assert_int_equal(number(desk, "SELECT max(c99) FROM wide"), 39999);
}

static void frugal_work_spills_and_then_leaves_the_engine_as_it_was(void **state) {
    Desk *desk = *state;
    Engine *engine = desk->sql.engine;
    static const char limit[] = "SELECT parse_formatted_bytes(current_setting('memory_limit'))";
    const int64_t usual = number(desk, limit);
    Frugal frugal = {0};
    SUCCEEDS(frugal_spill(engine, &desk->arena, 0, &frugal, &desk->error));
    assert_true(number(desk, limit) < 400 << 20);
    keep_texts(desk, 1500000);
    assert_int_equal(temporary_tables(desk), 1);
    SUCCEEDS(frugal_end(engine, &desk->arena, frugal, &desk->error));
    assert_in_range(number(desk, limit), usual / 10 * 9, usual); /* the setting is shown rounded */
    assert_true(number(desk, "SELECT sum(size) FROM duckdb_temporary_files()") > 0);
    assert_int_equal(number(desk, "SELECT count(s) FROM {w}"), 750000);

    SUCCEEDS(frugal_drop(engine, sql_fill(&desk->sql, "{w}"), &desk->error));
    keep_texts(desk, 10);
    assert_int_equal(temporary_tables(desk), 0);
    SUCCEEDS(frugal_drop(engine, sql_fill(&desk->sql, "{w}"), &desk->error));
    assert_int_equal(sql_run(&desk->sql, "SELECT * FROM {w}"), EBB_FAILED);
}

static void a_tally_is_the_same_for_few_rows_as_for_many(void **state) {
    Desk *desk = *state;
    const char *columns[] = {"s", "even"};
    const char *const expected[][2] = {
        {"a", "false"}, {"too long to be inlined", "true"}, {NULL, "false"}, {NULL, NULL}};
    for (int64_t each = 1; each <= 1000000; each *= 100) {
        Rows rows;
        sql_bind_number(&desk->sql, "rows", each * 4);
        SUCCEEDS(sql_keep(&desk->sql, "w",
                          "SELECT nullif(n % 4, 0) % 2 = 0 AS even, n, "
                          "[NULL, NULL, 'too long to be inlined', 'a'][n % 4 + 1] AS s "
                          "FROM range({rows}) r (n)",
                          NULL));
        SUCCEEDS(tally_rows(&desk->sql, "{w}", (Names){.items = columns, .count = 2}, &rows));
        assert_int_equal(rows.count, COUNT_OF(expected));
        for (size_t i = 0; i < rows.count; i++) {
            for (size_t j = 0; j < 2; j++) {
                const char *value = rows_text(rows, i, j);
                assert_true(expected[i][j] ? name_equal(value, expected[i][j]) : !value);
            }
            assert_int_equal(rows_number(rows, i, 2), each);
        }
    }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_desk, close_desk)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_held_result_is_read_any_number_of_times),
        TEST(every_kind_of_change_sees_the_rows_as_they_were),

        TEST(a_result_that_is_too_large_is_whole_in_a_table),
        TEST(a_tally_is_the_same_for_few_rows_as_for_many),
        TEST(a_frugal_scan_has_room_for_all_its_columns),
        TEST(frugal_work_spills_and_then_leaves_the_engine_as_it_was)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
