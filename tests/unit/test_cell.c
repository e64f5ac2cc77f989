/* The readers of plain fields must agree with those that know every spelling. */
#include "intake/value/cell_read.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { TRIALS = 200000 };

static uint32_t draw(uint64_t *seed, uint32_t choices) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % choices;
}

/* One of the models, with other digits and now and then a stray byte. */
static size_t invent(uint64_t *seed, const char *const *models, uint32_t count, char *field) {
    static const char strays[] = "-+.,:/ Tt0e\xB0\xFF";
    const char *model = models[draw(seed, count)];
    const size_t length = strlen(model);
    for (size_t i = 0; i < length; i++) {
        const bool digit = cell_is_digit(model[i]);
        field[i] = (char)(digit ? '0' + (int)draw(seed, (uint32_t)(model[i] - '0' + 1)) : model[i]);
        if (draw(seed, 60) == 0) {
            field[i] = strays[draw(seed, sizeof strays - 1)];
        }
    }
    return length;
}

static void test_plain_numbers(void **state) {
    (void)state;
    static const char *const models[] = {"9",         "-99",      "99.11",    "-1.111",
                                         "999,9",     "9999999.", "11.9111",  "999999999999999999",
                                         "-19999999", "11111.11", "1.111111", ".1"};
    uint64_t seed = 1;
    int plain = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char field[32] = {0};
        const size_t length = invent(&seed, models, COUNT_OF(models), field);
        const Style style = {.decimal = draw(&seed, 2) ? '.' : ','};
        Number quick, slow;
        const bool is_short = number_read_short(field, length, style.decimal, &quick);
        plain += is_short;
        if (is_short || number_read(field, length, style, &quick)) {
            assert_true(number_read_spelled(field, length, style, &slow));
            assert_true(quick.digits == slow.digits);
            assert_int_equal(quick.whole, slow.whole);
            assert_int_equal(quick.scale, slow.scale);
            assert_int_equal(quick.written_scale, slow.written_scale);
            assert_int_equal(quick.shows, slow.shows);
        }
    }
    assert_true(plain > TRIALS / 4);
}

static void test_doubles_are_those_of_strtod(void **state) {
    (void)state;
    static const char *const models[] = {
        "9.9",      "-999.99",        "0.999999999999999", "9999999.99999999", "99999999.999999999",
        "9.99e-19", "999999999999999"};
    uint64_t seed = 3;
    int read = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char field[32] = {0};
        const size_t length = invent(&seed, models, COUNT_OF(models), field);
        double value = 0;
        if (number_read_double(field, length, (Style){.decimal = '.'}, &value)) {
            read++;
            assert_true(value == strtod(field, NULL));
        }
    }
    assert_true(read > TRIALS / 2);
}

static void test_plain_moments(void **state) {
    (void)state;
    static const char *const models[] = {"9999-19-39", "2999-19-39 29:69:69",
                                         "2999-02-29T19:59:59"};
    uint64_t seed = 2;
    int plain = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        char field[32] = {0};
        const size_t length = invent(&seed, models, COUNT_OF(models), field);
        PlainMoment quick;
        Moment slow;
        if (moment_read_plain(field, length, &quick)) {
            plain++;
            assert_true(moment_read(field, length, (Style){0}, &slow));
            assert_int_equal(quick.days * MICROSECONDS_A_DAY + quick.seconds * INT64_C(1000000),
                             slow.microseconds);
            assert_int_equal(quick.has_time, slow.has_time);
            assert_int_equal(slow.shows, 0);
        }
    }
    assert_true(plain > TRIALS / 8);
}

static void test_every_day_follows_the_one_before(void **state) {
    (void)state;
    int next = date_days((Date){1, 1, 1});
    for (int year = 1; year <= 9999; year++) {
        for (int month = 0; month <= 13; month++) {
            for (int day = 0; day <= 32; day++) {
                const Date date = {year, month, day};
                assert_true(!date_is_valid(date) || date_days(date) == next++);
            }
        }
    }
    assert_int_equal(date_days((Date){1970, 1, 1}), 0);
    assert_int_equal(next, 2932897);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_plain_numbers),
                                       cmocka_unit_test(test_doubles_are_those_of_strtod),
                                       cmocka_unit_test(test_plain_moments),
                                       cmocka_unit_test(test_every_day_follows_the_one_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
