/* A snapshot as SQL sees it: typed rows, digests, claims and recalls. */
#include "intake/find.h"
#include "intake/snapshot.h"

#include "base/text.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

typedef struct Bench {
    Arena arena;
    EbbError error;
    EbbOptions *options;
    Sql sql;
    char path[32];
    Delivery *delivery;
    Snapshot *snapshot;
    Columns columns;
} Bench;

#define OK(call) assert_string_equal((call) == EBB_OK ? "" : bench->error.message, "")

static int set_up(void **state) {
    Bench *bench = *state = calloc(1, sizeof *bench);
    *bench = (Bench){.options = ebb_options_new(), .path = "/tmp/ebb-test-XXXXXX"};
    bench->sql = (Sql){.arena = &bench->arena, .error = &bench->error};
    close(mkstemp(bench->path));
    OK(ebb_options_set(bench->options, "threads", "3", &bench->error));
    OK(engine_open(bench->options, ENGINE_SCRATCH, &bench->sql.engine, &bench->error));
    OK(engine_begin(bench->sql.engine, &bench->error));
    OK(delivery_open_file(bench->options, bench->path, &bench->delivery, &bench->error));
    bench->delivery->segment_bytes = 1000;
    return 0;
}

static int tear_down(void **state) {
    Bench *bench = *state;
    engine_close(bench->sql.engine);
    snapshot_close(bench->snapshot);
    delivery_close(bench->delivery);
    unlink(bench->path);
    ebb_options_free(bench->options);
    arena_free(&bench->arena);
    free(bench);
    return 0;
}

static void write_file(const Bench *bench, const char *text) {
    FILE *file = fopen(bench->path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void deliver(Bench *bench, const char *text) {
    write_file(bench, text);
    snapshot_close(bench->snapshot);
    OK(snapshot_open(bench->delivery, &bench->arena, &(Source){.name = "T"}, "", &bench->snapshot,
                     &bench->error));
}

static void offer(Bench *bench) {
    OK(snapshot_profile(bench->snapshot, &bench->arena, &bench->columns, &bench->error));
    OK(snapshot_rows(bench->snapshot, &bench->sql, "rows", bench->columns));
}

static const char *ask(Bench *bench, const char *query) {
    Rows rows;
    OK(sql_rows(&bench->sql, query, &rows));
    Text text = {.arena = &bench->arena};
    for (size_t i = 0; i < rows.count * rows.width; i++) {
        text_addf(&text, "%s%s",
                  !i               ? ""
                  : i % rows.width ? ","
                                   : " | ",
                  rows.cells[i] ? rows.cells[i] : "NULL");
    }
    return text_string(&text);
}

static void test_rows_are_typed(void **state) {
    Bench *bench = *state;
    deliver(bench, "id,price,big,on,day,at,note,none\n"
                   "1,2.50,1234567890123456789012345,TRUE,2026-01-02,2026-01-02T03:04:05+01:00,"
                   "\"a long note, with \"\"quotes\"\"\nand a break\",\n"
                   "\n"
                   "-2,,-1,false,,2026-01-03,short,\"\"\n");
    offer(bench);
    assert_string_equal(
        ask(bench, "SELECT * EXCLUDE (_ebb_print, _ebb_digest) FROM {rows} ORDER BY _ebb_line"),
        "1,2.50,1234567890123456789012345,true,2026-01-02,2026-01-02 02:04:05,"
        "a long note, with \"quotes\"\nand a break,NULL,0,0,2 | "
        "-2,NULL,-1,false,NULL,2026-01-03 00:00:00,short,NULL,0,0,5");
    assert_string_equal(ask(bench, "SELECT count(*) FROM {rows}"), "2");
}

static void test_digests_follow_values(void **state) {
    Bench *bench = *state;
    const char *const query = "SELECT _ebb_digest FROM {rows} ORDER BY id";
    deliver(bench, "id,price,day,name\n1,2,2026-01-31,a\n");
    offer(bench);
    const char *first = ask(bench, query);
    deliver(bench, "NAME;new;day;price;id\n\"a\";;31.01.2026 00:00;2,000;1\nb;x;;0,125;2\n");
    offer(bench);
    assert_string_equal(ask(bench, "SELECT _ebb_digest FROM {rows} WHERE id = 1"), first);
    deliver(bench, "id,price,day,name\n2,1,2026-01-31,a\n");
    offer(bench);
    assert_string_not_equal(ask(bench, query), first);
}

static const char *numbered(Bench *bench, int count, int changed_every) {
    Text text = {.arena = &bench->arena};
    text_add(&text, "id,v\n");
    for (int i = 1; i <= count; i++) {
        text_addf(&text, "%d,%s number %d\n", i, i % changed_every ? "the same" : "another", i);
    }
    return text_string(&text);
}

static int64_t claim_stored(Bench *bench) {
    int64_t unclaimed = 0;
    const Claimants stored = {.query = "SELECT * FROM {stored} t", .unclaimed = "NOT {claimed}"};
    OK(snapshot_claim(bench->snapshot, &bench->sql, "unclaimed_rows", stored, &unclaimed));
    return unclaimed;
}

static void test_claims_in_any_order(void **state) {
    Bench *bench = *state;
    deliver(bench, numbered(bench, 40000, 99999));
    offer(bench);
    OK(sql_keep(&bench->sql, "ordered", "SELECT * FROM {rows} ORDER BY id", NULL));
    OK(sql_keep(&bench->sql, "shuffled", "SELECT * FROM {rows} ORDER BY hash(id)", NULL));
    assert_string_equal(
        ask(bench, "SELECT count(*) FROM {shuffled} WHERE v = 'the same number ' || id"), "40000");
    OK(sql_keep(&bench->sql, "strays", "SELECT * FROM {rows} ORDER BY id + id % 7 // 6 * 500",
                NULL));
    static const char *const orders[] = {"{ordered}", "{strays}", "{shuffled}"};
    for (size_t order = 0; order < COUNT_OF(orders); order++) {
        deliver(bench, numbered(bench, 40000, 100));
        sql_bind_template(&bench->sql, "stored", orders[order]);
        assert_int_equal(claim_stored(bench), 400);
        assert_string_equal(ask(bench, "SELECT count(*), max(id % 100) FROM {unclaimed_rows}"),
                            "400,0");
        assert_int_equal(snapshot_pending(bench->snapshot), 400);
        offer(bench);
        assert_string_equal(ask(bench, "SELECT count(*), max(id % 100), max(_ebb_line - id) "
                                       "FROM {rows}"),
                            "400,0,1");
    }
    assert_string_equal(ask(bench, "SELECT count(*) FROM {stored} WHERE {claim}(_ebb_print)"), "0");
    assert_string_equal(ask(bench, "SELECT {claim}(NULL)"), "false");
}

static void test_recall_brings_every_twin(void **state) {
    Bench *bench = *state;
    deliver(bench, "id\n1\n2\n1\n3\n1\n");
    offer(bench);
    OK(sql_keep(&bench->sql, "stored", "SELECT DISTINCT id, _ebb_print FROM {rows}", NULL));
    assert_int_equal(claim_stored(bench), 0);
    assert_string_equal(ask(bench, "SELECT id FROM {rows}"), "1 | 1");
    OK(snapshot_recall(bench->snapshot, &bench->sql,
                       "SELECT _ebb_print FROM {stored} WHERE id < 3"));
    assert_string_equal(ask(bench, "SELECT _ebb_line FROM {rows} ORDER BY 1"), "2 | 3 | 4 | 6");
    OK(snapshot_recall(bench->snapshot, &bench->sql,
                       "SELECT _ebb_print FROM {stored} WHERE id = 3"));
    assert_string_equal(ask(bench, "SELECT id FROM {rows}"), "3");
}

static void test_a_file_that_changes_fails(void **state) {
    Bench *bench = *state;
    Rows rows;
    deliver(bench, "id\n1\n2\n");
    offer(bench);
    write_file(bench, "id\n1\n3\n");
    assert_int_equal(sql_rows(&bench->sql, "SELECT id FROM {rows}", &rows), EBB_FAILED);
    assert_non_null(strstr(bench->error.message, "changed while"));
    write_file(bench, "id\n");
    assert_int_equal(
        snapshot_profile(bench->snapshot, &bench->arena, &bench->columns, &bench->error),
        EBB_FAILED);
    assert_non_null(strstr(bench->error.message, "changed while"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_rows_are_typed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_digests_follow_values, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_claims_in_any_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_recall_brings_every_twin, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_file_that_changes_fails, set_up, tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
