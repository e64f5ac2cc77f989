/* Constants, operators, CASE and CAST, run on the engine. */
#include "expr_fixture.h"

static void test_constants(void **state) {
    static const Example examples[] = {
        {"2.50", "2.50"},
        {"-9223372036854775808", "-9223372036854775808"},
        {"1234567890123456789012345", "1234567890123456789012345"},
        {"123456789012345678901234567890123456789", "problem: at most 38 digits"},
        {"NULL", "NULL"},
        {"TRUE", "true"},
        {"DATE '2024-02-29'", "2024-02-29"},
        {"TIMESTAMP '2024-02-29 10:00:00.25'", "2024-02-29 10:00:00.25"},
        {"\"it's $1 #2 {x} -- '); DROP\"", "it's $1 #2 {x} -- '); DROP"},
        {"SUBSTR('$2 #1 $*', 1)", "$2 #1 $*"},
    };
    fixture_check(fixture_table(state, "SELECT 1 AS K"), examples, COUNT_OF(examples));
}

static void test_arithmetic(void **state) {
    static const Example examples[] = {
        {"0.1 + 0.2", "0.3"},
        {"M * M", "99999999999800000000.0001"},
        {"M * I - M", "59999999999.94"},
        {"999999999999999999 + 0.5", "999999999999999999.5"},
        {"I / 2", "3.5"},
        {"I / 3", "2.3333333333333335"},
        {"M / 100", "99999999.9999"},
        {"2.00 / 3", "0.666666666667"},
        {"-2.00 / 3", "-0.666666666667"},
        {"ROUND(2.01 / 2.0, 2)", "1.01"},
        {"(M / 3) * (1.0 / 4.0) * (6.0 / 1) * (2.0 / 1)", "9999999999.990000000000"},
        {"I / Z", "NULL"},
        {"M / Z", "NULL"},
        {"F / 0", "NULL"},
        {"Z / Z", "NULL"},
        {"- I + +2", "-5"},
        {"I + '1.5'", "8.5"},
        {"U + 1", "NULL"},
        {"9223372036854775807 + I", "failed: verflow"},
        {"99999999999999999999999999999999999999 * 10.0", "failed: verflow"},
        {"F * 10 - 1", "failed: too large for a DOUBLE"},
        {"S + 1", "problem: + needs a number here, but this is text"},
        {"I + 'x'", "problem: \"x\" is not a number"},
    };
    fixture_check(fixture_table(state,
                                "SELECT 1 AS K, 7::BIGINT AS I, 9999999999.99::DECIMAL(12,2) AS M, "
                                "1e308::DOUBLE AS F, 'x' AS S, 0::BIGINT AS Z"),
                  examples, COUNT_OF(examples));
}

static void test_date_arithmetic(void **state) {
    static const Example examples[] = {
        {"D + 2", "2024-03-01"},
        {"2 + D", "2024-03-01"},
        {"TS - 28", "2024-01-31 10:00:00"},
        {"D - DATE '2024-01-01'", "58"},
        {"'2024-03-01' - D", "2"},
        {"D + 0.5", "problem: whole days"},
        {"1 - D", "problem: whole days"},
        {"TS - TS", "problem: DATEDIFF"},
        {"D * 2", "problem: needs a number"},
    };
    fixture_check(
        fixture_table(
            state, "SELECT 1 AS K, DATE '2024-02-28' AS D, TIMESTAMP '2024-02-28 10:00:00' AS TS"),
        examples, COUNT_OF(examples));
}

static void test_numbers_and_text(void **state) {
    static const Example examples[] = {
        {"? N = '7'", "true,false,false,true,NULL"},
        {"? N > '9'", "false,true,false,false,NULL"},
        {"? '7.4' > N", "true,false,true,true,NULL"},
        {"? N = 'abc'", "false,false,false,false,NULL"},
        {"? N <> ''", "true,true,true,true,NULL"},
        {"? N IN ('7', 'x', 2)", "true,false,true,true,NULL"},
        {"? N NOT IN (7, NULL)", "false,NULL,NULL,false,NULL"},
        {"? N BETWEEN '3' AND 9.5", "true,false,false,true,NULL"},
        {"? S = 7", "true,true,false,false,NULL"},
        {"? S <> 7", "false,false,true,true,NULL"},
        {"? S > 7", "false,false,NULL,true,NULL"},
        {"? S IN (7.40, 8)", "false,false,false,true,NULL"},
        {"? S BETWEEN 7.1 AND 10", "false,false,NULL,true,NULL"},
        {"? S = N", "true,false,false,false,NULL"},
        {"? S < N", "false,true,NULL,false,NULL"},
        {"? U = 1 OR U < DATE '2020-01-01' OR U LIKE 'a' OR U IN (1, 'a')",
         "NULL,NULL,NULL,NULL,NULL"},
        {"? U IS NULL AND NOT ISNULL(N)", "true,true,true,true,false"},
        {"? N = DATE '2020-01-01'", "problem: Cannot compare a number with a date"},
    };
    fixture_check(fixture_table(state,
                                "SELECT K, S, N::BIGINT AS N FROM (VALUES (1, '7', 7), (2, '007', "
                                "10), (3, 'n/a', 2), (4, '7.4', 7), (5, NULL, NULL)) v(K, S, N)"),
                  examples, COUNT_OF(examples));
}

static void test_long_numbers(void **state) {
    static const Example examples[] = {
        {"? B > H", "true"},
        {"? B = H", "false"},
        {"? B IN (0.5, 1)", "false"},
        {"? H = 0.5", "true"},
        {"? S = 1234567890123456789012345", "true"},
        {"? S = 1234567890123456789012346", "false"},
        {"? S < 1234567890123456789012346", "true"},
    };
    fixture_check(
        fixture_table(state, "SELECT 1 AS K, 99999999999999999999999999999999999999::DECIMAL(38,0) "
                             "AS B, 0.5::DECIMAL(38,20) AS H, '1234567890123456789012345' AS S"),
        examples, COUNT_OF(examples));
}

static void test_times_and_text(void **state) {
    static const Example examples[] = {
        {"? D = '2024-03-02'", "true,false,false"},
        {"? D > '2024-3-2 10:00'", "false,true,true"},
        {"? D >= '2024-03-03T01:00:00+02:00'", "false,true,true"},
        {"? D >= '2024' AND D <> ''", "true,true,true"},
        {"? D IN ('2024-03-03', '2024-03-04')", "false,true,true"},
        {"? S < DATE '2024-03-04'", "true,NULL,true"},
        {"? S <> DATE '2024-03-02'", "false,true,true"},
        {"? B = 'N'", "false,true,true"},
        {"? B = 1", "true,false,false"},
        {"? D = '2023-02-29'", "problem: \"2023-02-29\" is not a date"},
        {"? D < '03/02/2024'", "problem: Write it like 2026-01-31"},
        {"? B = 'maybe'", "problem: is not true or false"},
    };
    fixture_check(
        fixture_table(state, "SELECT K, S, DATE '2024-03-01' + K AS D, K = 1 AS B FROM (VALUES (1, "
                             "'2024-03-02'), (2, 'soon'), (3, '2024-03-04T01:00+02:00')) v(K, S)"),
        examples, COUNT_OF(examples));
}

static void test_like(void **state) {
    static const Example examples[] = {
        {"? S LIKE 'a_'", "true,false,false,false,NULL"},
        {"? S LIKE '[a-c]%'", "true,false,false,false,NULL"},
        {"? S NOT LIKE '[^a-zA-Z]_'", "true,true,false,false,NULL"},
        {"? S LIKE '_[_%]'", "false,true,true,false,NULL"},
        {"? S LIKE '_\\\\%'", "false,false,true,false,NULL"},
        {"? S LIKE '[[].'", "false,false,false,true,NULL"},
        {"? S LIKE '[.'", "false,false,false,true,NULL"},
        {"? 'B5' LIKE S", "false,true,false,false,NULL"},
        {"? '' LIKE SUBSTR(S, 9)", "true,true,true,true,NULL"},
        {"? K LIKE '[1-2]'", "true,true,false,false,false"},
        {"? S LIKE '[z-a]'", "problem: runs backwards"},
    };
    fixture_check(
        fixture_table(
            state,
            "SELECT * FROM (VALUES (1, 'a1'), (2, 'B_'), (3, '5%'), (4, '[.'), (5, NULL)) v(K, S)"),
        examples, COUNT_OF(examples));
}

static void test_case(void **state) {
    static const Example examples[] = {
        {"CASE WHEN K = 1 THEN 1 ELSE 2.50 END", "1.00,2.50"},
        {"CASE K WHEN 2 THEN 'two' END", "NULL,two"},
        {"CASE WHEN K = 1 THEN K ELSE 'none' END", "1,none"},
        {"CASE WHEN K = 1 THEN D ELSE '9999-12-31' END + 0", "2024-01-01,9999-12-31"},
        {"CASE WHEN K = 1 THEN CAST(S AS LARGEINT) ELSE U END", "5,NULL"},
        {"CASE WHEN K = 1 THEN D ELSE 0 END", "problem: may be a date or a number"},
    };
    fixture_check(fixture_table(state, "SELECT K::BIGINT AS K, S, DATE '2024-01-01' AS D FROM "
                                       "(VALUES (1, '5'), (2, 'x')) v(K, S)"),
                  examples, COUNT_OF(examples));
}

static void test_cast(void **state) {
    static const Example examples[] = {
        {"CAST(S AS NUMBER(5,2))", "12.35"},
        {"CAST(S AS LARGEINT)", "12"},
        {"CAST(S AS NUMBER)", "12.345000000000"},
        {"CAST(S AS DOUBLE)", "12.345"},
        {"CAST(E AS NUMBER(5,2))", "0.00"},
        {"CAST(F AS NUMBER(5,2))", "1.01"},
        {"CAST(-2.7 AS LARGEINT)", "-2"},
        {"CAST(P AS VARCHAR2(3))", "0.5"},
        {"CAST(2.50 AS VARCHAR2(9))", "2.50"},
        {"CAST(T AS TIMESTAMP)", "2024-03-01 04:00:00"},
        {"CAST(T AS DATE)", "2024-03-01"},
        {"CAST(CAST(T AS TIMESTAMP) AS DATE)", "2024-03-01"},
        {"CAST(U AS DATE)", "NULL"},
        {"CAST(H AS LARGEINT)", "failed: the value \"0x1F\" cannot be read as LARGEINT"},
        {"CAST(L AS NUMBER)", "failed: 0.1234567890123"},
        {"CAST(S AS VARCHAR2(3))", "failed: is longer than VARCHAR2(3)"},
        {"CAST(9.995 AS NUMBER(3,2))", "failed: \"9.995\" does not fit NUMBER(3,2)"},
        {"CAST(S AS DATE)", "failed: TO_DATE"},
        {"CAST(K AS DATE)", "problem: Cannot convert a number to DATE"},
    };
    fixture_check(
        fixture_table(
            state,
            "SELECT 1 AS K, ' 12.345 ' AS S, '0x1F' AS H, '9e-9' AS E, '0.1234567890123' AS L, "
            "'2024-03-01 01:30:00-0230' AS T, 1.005::DOUBLE AS F, 0.5::DECIMAL(1,1) AS P"),
        examples, COUNT_OF(examples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_constants),
        cmocka_unit_test(test_arithmetic),
        cmocka_unit_test(test_date_arithmetic),
        cmocka_unit_test(test_numbers_and_text),
        cmocka_unit_test(test_long_numbers),
        cmocka_unit_test(test_times_and_text),
        cmocka_unit_test(test_like),
        cmocka_unit_test(test_case),
        cmocka_unit_test(test_cast),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
