/* The built-in functions, run on the engine. Expected values follow Spark SQL's definitions. */
#include "expr_fixture.h"

static void test_nulls(void **state) {
    static const Example examples[] = {
        {"NVL(N, 0.5)", "5.0,0.5"},
        {"NVL(N, '0') + 1", "6,1"},
        {"NVL(N, '000')", "5,000"},
        {"IFNULL(U, N)", "5,NULL"},
        {"NVL2(N, 'set', 'unset')", "set,unset"},
        {"COALESCE(U, N, K)", "5,2"},
        {"NULLIF(K, 1)", "NULL,2"},
        {"NULLIF(K, N)", "1,2"},
        {"GREATEST(K, N, 1.5)", "5.0,2.0"},
        {"LEAST(N, 3)", "3,3"},
        {"DECODE(N, NULL, 'none', 5, 'five')", "five,none"},
        {"DECODE(K, 1, 10, 99)", "10,99"},
        {"DECODE(N, U, 'same', 'other')", "other,same"},
    };
    fixture_check(
        fixture_table(
            state, "SELECT K::BIGINT AS K, N::BIGINT AS N FROM (VALUES (1, 5), (2, NULL)) v(K, N)"),
        examples, COUNT_OF(examples));
}

static void test_text(void **state) {
    static const Example examples[] = {
        {"CHAR(321)", "A"},
        {"CHR(-1)", ""},
        {"ASCII('A') + ASCII('')", "65"},
        {"CONCAT('a', 1, 2.50, DATE '2024-01-02')", "a12.502024-01-02"},
        {"CONCAT('a', NULL)", "NULL"},
        {"CONCAT_WS('-', 'a', NULL, U, 2)", "a-2"},
        {"CONCAT(LOWER('ÉA'), UPPER('éa'))", "éaÉA"},
        {"INITCAP('aNN  o-lee')", "Ann  O-lee"},
        {"CONCAT('<', TRIM('  a\\t '), LTRIM(' b '), RTRIM(' c '), '>')", "<a\tb  c>"},
        {"SUBSTR('héllo', 2)", "éllo"},
        {"SUBSTRING(12345, 0, 2)", "12"},
        {"INSTR('héllo', 'l')", "3"},
        {"LENGTH('héllo')", "5"},
        {"CONCAT(LEFT('abc', 2), RIGHT('abc', 1), LEFT('abc', -1), RIGHT('abc', -1))", "abc"},
        {"LPAD(7, 3, '0')", "007"},
        {"CONCAT(LPAD('abc', 2), RPAD('a', 2), RPAD('a', 4, 'xy'), LPAD('z', 5, ''))", "aba axyxz"},
        {"CONCAT(REPLACE('abab', 'a'), REPLACE('abab', 'b', 'x'))", "bbaxax"},
        {"CONCAT('<', INITCAP(''), '>')", "<>"},
        {"REVERSE('abc')", "cba"},
        {"TRANSLATE('a-b.c', '-.', '_')", "a_bc"},
        {"SPLIT_PART('a,b,c', ',', -1)", "c"},
        {"SPLIT_PART(U, ',', 1)", "NULL"},
        {"REGEXP_EXTRACT('100-200', '(\\\\d+)-(\\\\d+)', 2)", "200"},
        {"REGEXP_EXTRACT('none', '(\\\\d+)')", ""},
        {"REGEXP_REPLACE('a1 b2', '(.)(\\\\d)', '$2\\\\$$1')", "1$a 2$b"},
        {"REGEXP_LIKE('abc', 'b')", "true"},
        {"REGEXP_LIKE('A](x*', '(?i)^(?:a|b)+?[]][[:punct:])]\\\\Qx*\\\\E\\\\(?$')", "true"},
        {"REGEXP_LIKE('a', '(a')", "problem: ( that is never closed"},
        {"REGEXP_LIKE('a', 'a)')", "problem: closes nothing"},
        {"REGEXP_LIKE('a', '[]a')", "problem: [ that is never closed"},
        {"REGEXP_LIKE('a', '*.csv')", "problem: nothing to repeat"},
        {"REGEXP_LIKE('a', 'a++')", "problem: nothing to repeat"},
        {"REGEXP_LIKE('a', 'a\\\\')", "problem: ends in a backslash"},
        {"REGEXP_EXTRACT('a', '(?<=a)b')", "problem: looks ahead or behind"},
        {"REGEXP_REPLACE('a', '(a)\\\\1', '')", "problem: backreference"},
    };
    fixture_check(fixture_table(state, "SELECT 1 AS K"), examples, COUNT_OF(examples));
}

static void test_numbers(void **state) {
    static const Example examples[] = {
        {"ABS(-2.50)", "2.50"},
        {"CONCAT_WS(' ', ROUND(2.5), ROUND(-2.5), ROUND(1250, -2), ROUND(2.5, 3))",
         "3 -3 1300 2.5"},
        {"ROUND(M, 1)", "100.0"},
        {"ROUND(M, -2)", "100"},
        {"ROUND(F * 1250, -2)", "1300.0"},
        {"ROUND(F, 2)", "1.01"},
        {"ROUND(F / -1000000000, 2)", "0.0"},
        {"ROUND(F * 1e300, 2)", "1.005e+300"},
        {"ROUND(CAST(2.5 AS DOUBLE))", "3.0"},
        {"CONCAT_WS(' ', CEIL(M), FLOOR(-M), CEILING(F), FLOOR(3), SIGN(-M))", "100 -100 2 3 -1"},
        {"CONCAT_WS(' ', MOD(-7, 2), MOD(M, 10), MOD(CAST(7.5 AS DOUBLE), 2))", "-1 9.95 1.5"},
        {"COALESCE(MOD(K, 0), MOD(M, 0), MOD(F, 0))", "NULL"},
        {"CONCAT_WS(' ', EXP(0), LN(1), LOG(1), LOG(10, 1000), LOG(3, 9), LOG10(100))",
         "1.0 0.0 0.0 3.0 2.0 2.0"},
        {"CONCAT_WS(' ', SQRT(16), POWER(2, 10), POW(-2, 3))", "4.0 1024.0 -8.0"},
        {"CONCAT_WS(' ', SIN(0), COS(0), TAN(0), ASIN(0), ACOS(1), ATAN(0), ATAN2(0, 1))",
         "0.0 1.0 0.0 0.0 0.0 0.0 0.0"},
        {"COALESCE(LN(0), SQRT(-1), LOG(1, 2), POWER(0, -1), POWER(-1, 0.5), ACOS(2))", "NULL"},
        {"CONCAT_WS(' ', INT('12.9'), INT(-M), BIGINT('9007199254740993'))",
         "12 -99 9007199254740993"},
        {"EXP(1000)", "failed: too large"},
        {"ROUND(M, K)", "problem: whole constant"},
    };
    fixture_check(
        fixture_table(state, "SELECT 1 AS K, 1.005::DOUBLE AS F, 99.95::DECIMAL(4,2) AS M"),
        examples, COUNT_OF(examples));
}

static void test_dates(void **state) {
    static const Example examples[] = {
        {"ADD_MONTHS(D, 1)", "2024-02-29"},
        {"ADD_MONTHS('2024-02-29', -1)", "2024-01-29"},
        {"LAST_DAY(S)", "2024-02-29"},
        {"MONTHS_BETWEEN('1997-02-28 10:30:00', '1996-10-30')", "3.94959677"},
        {"MONTHS_BETWEEN('1997-02-28 10:30:00', '1996-10-30', FALSE)", "3.9495967741935485"},
        {"MONTHS_BETWEEN(D, '2024-02-29 12:00:00')", "-1.0"},
        {"CONCAT_WS(' ', NEXT_DAY(D, 'TH'), NEXT_DAY(D, 'wed'), NEXT_DAY(D, 'Monday'))",
         "2024-02-01 2024-02-07 2024-02-05"},
        {"NEXT_DAY(D, S)", "NULL"},
        {"CONCAT_WS(' ', TRUNC(TS, 'YY'), TRUNC(TS, 'mon'), TRUNC(TS, 'quarter'))",
         "2024-01-01 2024-08-01 2024-07-01"},
        {"DATE_TRUNC('week', TS)", "2024-08-05 00:00:00"},
        {"DATE_TRUNC('MINUTE', TS)", "2024-08-07 15:04:00"},
        {"CONCAT_WS(' ', DATE_ADD(TS, 1), DATE_SUB(D, 31), DATEDIFF(TS, D))",
         "2024-08-08 2023-12-31 189"},
        {"CONCAT_WS(' ', YEAR(TS), QUARTER(TS), MONTH(TS), DAY(TS), HOUR(TS), MINUTE(TS), "
         "SECOND(TS))",
         "2024 3 8 7 15 4 5"},
        {"CONCAT_WS(' ', DAYOFMONTH(D), DAYOFWEEK(D), DAYOFYEAR(D), WEEKOFYEAR(D))", "31 4 31 5"},
        {"MAKE_DATE(2024, 2, 29)", "2024-02-29"},
        {"CURRENT_DATE()", "2026-01-31"},
        {"CURRENT_TIMESTAMP()", "2026-01-31 23:59:00"},
        {"NEXT_DAY(D, 'Mond')", "problem: not a weekday"},
        {"TRUNC(D, 'century')", "problem: 'year'"},
        {"YEAR(K)", "problem: YEAR needs a date here, but this is a number"},
    };
    fixture_check(fixture_table(state, "SELECT 1 AS K, DATE '2024-01-31' AS D, TIMESTAMP "
                                       "'2024-08-07 15:04:05.678' AS TS, '2024-02-03' AS S"),
                  examples, COUNT_OF(examples));
}

static void test_patterns(void **state) {
    static const Example examples[] = {
        {"DATE_FORMAT(TS, 'yyyy-MM-dd HH:mm:ss.SSS')", "2024-08-07 15:04:05.678"},
        {"DATE_FORMAT(TS, \"EEE d MMM ''yy 'at' h a, 100%d\")", "Wed 7 Aug '24 at 3 PM, 100%7"},
        {"TO_CHAR(TS, \"EEEE MMMM D'T'XXX\")", "Wednesday August 220TZ"},
        {"TO_DATE(N, 'yyyyMMdd')", "2024-02-29"},
        {"TO_DATE('31-JAN-99', 'dd-MMM-yy')", "2099-01-31"},
        {"TO_DATE(TS, 'dd.MM.yyyy')", "2024-08-07"},
        {"TO_DATE('2024-02-03')", "2024-02-03"},
        {"TO_TIMESTAMP('3/2/2024 1:05 PM', 'M/d/yyyy h:mm a')", "2024-03-02 13:05:00"},
        {"TO_TIMESTAMP('2024-01-01T01:00+02:00', \"yyyy-MM-dd'T'HH:mmXXX\")",
         "2023-12-31 23:00:00"},
        {"TO_TIMESTAMP('2024-01-01T01:00Z', \"yyyy-MM-dd'T'HH:mmXXX\")", "2024-01-01 01:00:00"},
        {"TRY_TO_DATE('1.2.24', 'd.M.yyyy')", "NULL"},
        {"TRY_TO_TIMESTAMP('epoch')", "NULL"},
        {"TO_DATE('30.02.2024', 'dd.MM.yyyy')",
         "failed: \"30.02.2024\" is not a date of the form dd.MM.yyyy"},
        {"DATE_FORMAT(TS, 'yyyy-QQQ Q/QQ')", "2024-Q3 3/03"},
        {"DATE_FORMAT(DATE '2026-01-05', \"w 'W'ww\")", "2 W02"},
        {"TO_DATE('2026-1', 'yyyy-Q')", "problem: that can be read"},
        {"DATE_FORMAT(TS, 'YYYY-MM')", "problem: \"YYYY\" is not a field"},
        {"DATE_FORMAT(TS, \"'yyyy\")", "problem: not closed"},
    };
    fixture_check(
        fixture_table(state,
                      "SELECT 1 AS K, TIMESTAMP '2024-08-07 15:04:05.678' AS TS, 20240229 AS N"),
        examples, COUNT_OF(examples));
}

static void test_aggregates(void **state) {
    static const Example examples[] = {
        {"CONCAT_WS(' ', COUNT(*), COUNT(N), COUNT(DISTINCT M), COUNT(N, M), COUNT(DISTINCT M, F))",
         "4 2 2 2 3"},
        {"CONCAT_WS(' ', SUM(N), SUM(M), SUM(F), AVG(N), AVG(M), AVG(F))",
         "3 0.50 4.0 1.5 0.166666666667 1.0"},
        {"CONCAT_WS(' ', MIN(M), MAX(N))", "0.10 2"},
        {"FIRST(N)", "NULL"},
        {"FIRST(N, IGNORE NULLS)", "2"},
        {"LAST(M)", "NULL"},
        {"LAST(N, IGNORE NULLS)", "1"},
        {"CASE WHEN SUM(N) > 2 THEN 'many' END", "many"},
        {"COUNT(U)", "0"},
        {"SUM(U)", "NULL"},
        {"SUM(N) + U", "NULL"},
        {"NVL(MAX(U), 0)", "0"},
        {"SUM(9223372036854775807)", "failed: does not fit LARGEINT"},
        {"SUM(MAX(N))", "problem: An aggregate cannot be used inside SUM"},
        {"SUM(RANK() OVER (ORDER BY N))", "problem: A window function cannot be used inside SUM"},
    };
    fixture_check(fixture_table(state, "SELECT K, N::BIGINT AS N, M::DECIMAL(3,2) AS M, F::DOUBLE "
                                       "AS F FROM (VALUES (3, 1, 0.20, -1e16), (1, NULL, 0.10, "
                                       "1e16), (4, NULL, NULL, 2), (2, 2, 0.20, 2)) v(K, N, M, F)"),
                  examples, COUNT_OF(examples));
}

static void test_windows(void **state) {
    static const Example examples[] = {
        {"ROW_NUMBER() OVER (ORDER BY G)", "1,2,3,4"},
        {"RANK() OVER (ORDER BY N DESC)", "1,1,4,3"},
        {"DENSE_RANK() OVER (ORDER BY N)", "3,3,1,2"},
        {"PERCENT_RANK() OVER (ORDER BY G)", "0.0,0.0,0.0,1.0"},
        {"CUME_DIST() OVER (ORDER BY G)", "0.75,0.75,0.75,1.0"},
        {"NTILE(2) OVER (ORDER BY G)", "1,1,2,2"},
        {"LAG(N) OVER (PARTITION BY G ORDER BY G)", "NULL,10,10,NULL"},
        {"LEAD(N, 2, 0.5) OVER (ORDER BY K)", "NULL,5.0,0.5,0.5"},
        {"SUM(N) OVER (ORDER BY G)", "20,20,20,25"},
        {"SUM(N) OVER (ORDER BY G ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)", "10,20,10,5"},
        {"AVG(N) OVER (PARTITION BY G)", "10.0,10.0,10.0,5.0"},
        {"SUM(N / 3) OVER (PARTITION BY N)",
         "6.666666666666667,6.666666666666667,NULL,1.6666666666666667"},
        {"COUNT(*) OVER (ORDER BY N RANGE BETWEEN 5 PRECEDING AND CURRENT ROW)", "3,3,1,1"},
        {"COUNT(*) OVER (ORDER BY U RANGE BETWEEN 5 PRECEDING AND CURRENT ROW)", "4,4,4,4"},
        {"COUNT(*) OVER (ORDER BY G RANGE BETWEEN 5 PRECEDING AND CURRENT ROW)",
         "problem: ordered by one number"},
        {"COUNT(*) OVER ()", "4,4,4,4"},
        {"FIRST(K) OVER (PARTITION BY G)", "1,1,1,4"},
        {"LAST(K) OVER (ORDER BY G)", "3,3,3,4"},
        {"LAST(N, IGNORE NULLS) OVER (ORDER BY K)", "10,10,10,5"},
        {"FIRST_VALUE(K) OVER (ORDER BY N) + LAST_VALUE(K) OVER ()", "7,7,7,7"},
        {"RANK()", "problem: needs an OVER clause"},
        {"RANK() OVER ()", "problem: needs ORDER BY"},
        {"ABS(N) OVER ()", "problem: not a window function"},
        {"LAG(RANK() OVER (ORDER BY N)) OVER (ORDER BY N)", "problem: cannot be used inside LAG"},
    };
    fixture_check(fixture_table(state, "SELECT K, G, N::BIGINT AS N FROM (VALUES (4, 'b', 5), (3, "
                                       "'a', NULL), (2, 'a', 10), (1, 'a', 10)) v(K, G, N)"),
                  examples, COUNT_OF(examples));
}

static void test_mistakes(void **state) {
    static const Example examples[] = {
        {"SUBSRT(NAME, 1)", "problem: There is no function SUBSRT. Did you mean SUBSTR?"},
        {"SUBSTR(NAME)", "problem: SUBSTR takes 2 to 3 arguments, not 1."},
        {"UPPER(NAME, 1)", "problem: UPPER takes 1 argument, not 2."},
        {"DECODE(K, 1)", "problem: DECODE takes at least 3 arguments, not 2."},
        {"SUM(NAME)", "problem: SUM needs a number here, but this is text"},
        {"YEAR(ABS(NAEM) + 1)", "problem: Did you mean NAME?"},
    };
    fixture_check(fixture_table(state, "SELECT 1 AS K, 'x' AS NAME"), examples, COUNT_OF(examples));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nulls),    cmocka_unit_test(test_text),
        cmocka_unit_test(test_numbers),  cmocka_unit_test(test_dates),
        cmocka_unit_test(test_patterns), cmocka_unit_test(test_aggregates),
        cmocka_unit_test(test_windows),  cmocka_unit_test(test_mistakes),
    };
    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
