/* Reading SQL for the Trino engine: quotes and comments hide everything, and brackets nest. */
#include "engine/trino/tokens.h"

#include <setjmp.h>
#include <stddef.h>

#include <cmocka.h>

static void clauses_end_outside_quotes_and_brackets(void **state) {
    (void)state;
    Arena arena = {0};
    Phrase rest = phrase_of("'it''s when' \"when\" (a WHEN b) CASE WHEN c THEN d END -- when\n"
                            "/* when */ whenever when MATCHED");
    assert_string_equal(phrase_text(&arena, phrase_take_until(&rest, "WHEN")),
                        "'it''s when' \"when\" (a WHEN b) CASE WHEN c THEN d END -- when\n"
                        "/* when */ whenever");
    assert_false(phrase_accept(&rest, "MATCHED THEN"));
    assert_true(phrase_accept(&rest, "matched"));
    assert_true(phrase_is_empty(rest));

    rest = phrase_of("a 'never closed; /*");
    assert_string_equal(phrase_text(&arena, phrase_take_until(&rest, ";")), "a 'never closed; /*");
    arena_free(&arena);
}

static void an_alias_is_renamed_only_in_its_own_scope(void **state) {
    (void)state;
    Arena arena = {0};
    const Phrase sql = phrase_of("t.a IN (SELECT t.a FROM x t) AND (t.b = 't.b') AND \"t\".c AND "
                                 "EXISTS (SELECT 1 FROM (SELECT t.a FROM y t) s WHERE s.t = t.a)");
    assert_string_equal(phrase_requalify(&arena, sql, "t", "z"),
                        "z.a IN (SELECT t.a FROM x t) AND (z.b = 't.b') AND \"t\".c AND "
                        "EXISTS (SELECT 1 FROM (SELECT t.a FROM y t) s WHERE s.t = z.a)");
    arena_free(&arena);
}

static void names_are_folded_as_trino_does(void **state) {
    (void)state;
    Arena arena = {0};
    assert_string_equal(phrase_name(&arena, phrase_of("\"Say \"\"ÉTÉ\"\"\"")), "say \"été\"");
    assert_string_equal(phrase_name(&arena, phrase_of("ORDERS")), "orders");
    assert_null(phrase_name(&arena, phrase_of("'text'")));
    assert_true(trino_is_plain_name("Order_2"));
    assert_false(trino_is_plain_name("a-b") || trino_is_plain_name(""));
    arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(clauses_end_outside_quotes_and_brackets),
                                       cmocka_unit_test(an_alias_is_renamed_only_in_its_own_scope),
                                       cmocka_unit_test(names_are_folded_as_trino_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
