/* What must hold for every expression: the claimed type is the engine's, NULL works anywhere, SQL
 * grows linearly, and results agree with simple models and ignore the order of rows. */
#include "expr_fixture.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define ALL_TYPES                                                                                  \
    "SELECT 1 AS K, 2::BIGINT AS I, 2.5::DECIMAL(9,2) AS M, 3::DECIMAL(38,6) AS W, "               \
    "0.5::DOUBLE AS F, '2024-01-02' AS S, DATE '2024-01-02' AS D, "                                \
    "TIMESTAMP '2024-01-02 03:04:05' AS TS, TRUE AS B"

static const char *const operands[] = {"I", "M", "W", "F", "S",    "D",     "TS",
                                       "B", "U", "1", "0", "NULL", "'yyyy'"};

static unsigned pick(uint64_t *seed, size_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)((*seed >> 33) % count);
}

/* Whether it compiled. If so, the engine must accept the SQL and agree on its type. */
static bool check_sound(Fixture *fixture, const char *text) {
    const Expr *expr = fixture_try_parse(fixture, text);
    if (!expr) {
        return false;
    }
    (void)expr_value(&fixture->scope, expr);
    if (fixture->problems.errors) {
        return false;
    }
    const char *outcome = fixture_run(fixture, text);
    if (strncmp(outcome, "invalid SQL", 11) == 0 || strncmp(outcome, "claimed", 7) == 0) {
        fail_msg("%s: %s", text, outcome);
    }
    return true;
}

static void test_every_function_has_the_type_it_claims(void **state) {
    enum { TRIES = 600, ENOUGH = 14 };
    Fixture *fixture = fixture_table(state, ALL_TYPES);
    uint64_t seed = 1;
    const Names functions = expr_function_names(&fixture->arena);
    EACH(name, functions) {
        int compiled = 0;
        for (int i = 0; i < TRIES && compiled < ENOUGH; i++) {
            Names arguments = {0};
            for (unsigned n = pick(&seed, 4); n > 0; n--) {
                const bool weekday = n == 1 && strcmp(*name, "NEXT_DAY") == 0;
                LIST_ADD(&fixture->arena, &arguments,
                         weekday ? "S" : operands[pick(&seed, COUNT_OF(operands))]);
            }
            compiled +=
                check_sound(fixture, arena_format(&fixture->arena, "%s(%s)%s", *name,
                                                  names_join(&fixture->arena, arguments, ", "),
                                                  pick(&seed, 4) ? "" : " OVER (ORDER BY M)"));
        }
        if (!compiled) {
            fail_msg("no call of %s compiled", *name);
        }
    }
}

static void test_every_operator_has_the_type_it_claims(void **state) {
    static const char *const symbols[] = {"+", "*", "/", "=", "<"};
    static const char *const types[] = {"VARCHAR2(30)", "NUMBER", "NUMBER(5,1)", "LARGEINT",
                                        "DOUBLE",       "DATE",   "TIMESTAMP",   "BOOLEAN"};
    Fixture *fixture = fixture_table(state, ALL_TYPES);
    Arena *arena = &fixture->arena;
    int compiled = 0;
    for (size_t a = 0; a < COUNT_OF(operands); a++) {
        for (size_t i = 0; i < COUNT_OF(operands) * COUNT_OF(symbols); i++) {
            const char *symbol = symbols[i % COUNT_OF(symbols)];
            const char *text = arena_format(arena, "%s %s %s", operands[a], symbol,
                                            operands[i / COUNT_OF(symbols)]);
            const bool test = strchr("=<", *symbol);
            text = test ? arena_format(arena, "CASE WHEN %s THEN 1 END", text) : text;
            if (check_sound(fixture, text)) {
                compiled++;
                assert_false(test && strstr(fixture_run(fixture, text), "failed"));
            }
        }
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            compiled +=
                check_sound(fixture, arena_format(arena, "CAST(%s AS %s)", operands[a], types[i]));
        }
    }
    assert_true(compiled > 500);
}

static const char *decimal_text(Arena *arena, int64_t units, int scale) {
    int64_t power = 1;
    for (int i = 0; i < scale; i++) {
        power *= 10;
    }
    return arena_format(arena, "%s%" PRId64 ".%0*" PRId64, units < 0 ? "-" : "",
                        imaxabs(units) / power, scale, imaxabs(units) % power);
}

static int64_t divide_half_up(int64_t a, int64_t b) {
    const int64_t size = (2 * imaxabs(a) + imaxabs(b)) / (2 * imaxabs(b));
    return (a < 0) == (b < 0) ? size : -size;
}

static void test_decimals_agree_with_integer_arithmetic(void **state) {
    Arena *arena = &((Fixture *)*state)->arena;
    Names rows = {0};
    Names results[4] = {0};
    uint64_t seed = 2;
    for (int k = 0; k < 500; k++) {
        const int64_t a = (int64_t)pick(&seed, 2000001) - 1000000;
        const int64_t b = (1 + (int64_t)pick(&seed, k % 2 ? 16 : 99999)) * (k % 3 ? 1 : -1);
        LIST_ADD(arena, &rows,
                 arena_format(arena, "(%d, %s, %s)", k, decimal_text(arena, a, 2),
                              decimal_text(arena, b, 2)));
        LIST_ADD(arena, &results[0], decimal_text(arena, a - b, 2));
        LIST_ADD(arena, &results[1], decimal_text(arena, divide_half_up(a * b, 100), 2));
        LIST_ADD(arena, &results[2], decimal_text(arena, divide_half_up(a * 1000000000000, b), 12));
        LIST_ADD(arena, &results[3], decimal_text(arena, a % b, 2));
    }
    for (int size = 9; size <= 38; size += size == 9 ? 9 : 20) {
        Fixture *fixture = fixture_table(
            state, arena_format(arena,
                                "SELECT K, A::DECIMAL(%d,2) AS A, B::DECIMAL(%d,2) AS B "
                                "FROM (VALUES %s) v(K, A, B)",
                                size, size, names_join(arena, rows, ", ")));
        CHECK(fixture, {"A - B", names_join(arena, results[0], ",")},
              {"ROUND(A * B, 2)", names_join(arena, results[1], ",")},
              {"CAST(ROUND(CAST(A * B AS DOUBLE), 2) AS NUMBER(20,2))",
               names_join(arena, results[1], ",")},
              {"A / B", names_join(arena, results[2], ",")},
              {"MOD(A, B)", names_join(arena, results[3], ",")});
    }
}

static void test_substr_agrees_with_a_model(void **state) {
    Fixture *fixture = fixture_table(state, "SELECT P * 100 + L AS K, P, L "
                                            "FROM range(-8, 8) a(P), range(-1, 9) b(L)");
    Names parts = {0};
    for (int position = -8; position < 8; position++) {
        for (int length = -1; length < 9; length++) {
            const int start = position > 0 ? position - 1 : position < 0 ? 5 + position : 0;
            Text part = {.arena = &fixture->arena};
            for (int i = 0; i < 5; i++) {
                text_add_bytes(&part, &"hello"[i], i >= start && i < start + length);
            }
            LIST_ADD(&fixture->arena, &parts, text_string(&part));
        }
    }
    CHECK(fixture, {"SUBSTR('hello', P, L)", names_join(&fixture->arena, parts, ",")});
}

static void test_aggregates_ignore_the_order_of_rows(void **state) {
    static const char *const text =
        "CONCAT_WS(' ', SUM(F), AVG(F), AVG(M), AVG(K), FIRST(F), LAST(M, IGNORE NULLS))";
    const char *first = NULL;
    for (int i = 0; i < 3; i++) {
        Fixture *fixture = fixture_table(
            state, arena_format(&((Fixture *)*state)->arena,
                                "SELECT K, exp(K %% 37) / 7 AS F, (K / 3)::DECIMAL(12,2) AS M "
                                "FROM range(5000) r(K) ORDER BY hash(K + %d)",
                                i));
        const char *result = fixture_run(fixture, text);
        first = first ? first : result;
        assert_string_equal(result, first);
    }
    assert_non_null(strstr(first, " 833.166666000000 2499.5 0.14285714285714285 1666.33"));
}

static const char *nest(Arena *arena, const Example *wrapper, int depth) {
    const char *text = "I";
    for (int i = 0; i < depth; i++) {
        text = arena_format(arena, "%s%s%s", wrapper->text, text, wrapper->expected);
    }
    return text;
}

static void test_nesting_grows_linearly(void **state) {
    static const Example wrappers[] = {
        {"SUBSTR(", ", 1, 5)"},   {"NULLIF(", ", 0)"},       {"LPAD(", ", 1)"},
        {"ROUND(SQRT(", "), 3)"}, {"INT(CONCAT(", ", ''))"}, {"(1.0 / ", ")"},
    };
    static const char *const results[] = {"1", "1", "1", "1.0", "1", "1.000000000000"};
    Fixture *fixture = fixture_table(state, "SELECT 1 AS K, 1::BIGINT AS I");
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        const char *text = nest(&fixture->arena, &wrappers[i], 24);
        assert_in_range(strlen(expr_value(&fixture->scope, fixture_parse(fixture, text)).sql), 1,
                        40000);
        CHECK(fixture, {text, results[i]});
    }
    const Example between = {"CASE WHEN ", " BETWEEN 0 AND 2 THEN 1 END"};
    CHECK(fixture, {nest(&fixture->arena, &between, 24), "1"},
          {nest(&fixture->arena, &wrappers[0], 190), "problem: too large"});
    const Example decode = {"DECODE(", ", 1, 1, 2, 2, 3, 3)"};
    CHECK(fixture, {nest(&fixture->arena, &decode, 30), "problem: too large"});
}

static void test_scopes_say_where_aggregates_belong(void **state) {
    Fixture *fixture = fixture_table(state, "SELECT 1 AS K");
    const Expr *both = fixture_parse(fixture, "RANK() OVER (ORDER BY SUM(K))");
    assert_true(expr_has_aggregate(both) && expr_has_window(both) && !expr_is_aggregate(both));
    assert_false(expr_has_aggregate(fixture_parse(fixture, "SUM(K) OVER ()")));
    assert_false(expr_has_window(fixture_parse(fixture, "SUM(K) + 1")));

    fixture->scope.aggregates = fixture->scope.windows = false;
    fixture->scope.clause = "WHERE";
    CHECK(fixture, {"SUM(K)", "problem: SUM works on many rows, so it cannot be used in WHERE"},
          {"SUM(K) OVER ()", "problem: cannot be used in WHERE"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_function_has_the_type_it_claims),
        cmocka_unit_test(test_every_operator_has_the_type_it_claims),
        cmocka_unit_test(test_decimals_agree_with_integer_arithmetic),
        cmocka_unit_test(test_substr_agrees_with_a_model),
        cmocka_unit_test(test_aggregates_ignore_the_order_of_rows),
        cmocka_unit_test(test_nesting_grows_linearly),
        cmocka_unit_test(test_scopes_say_where_aggregates_belong),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
