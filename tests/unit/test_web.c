/* The console's parts that depend on the time, with a clock that the test sets; and its templates.
 */
#include "report/template.h"
#include "web/sessions.h"
#include "web/throttle.h"

#include <setjmp.h>
#include <stdlib.h>

#include <cmocka.h>

static Account kim = {.user = {"kim", "O1", "north", {0}}, .password = "a hash"};
static Accounts accounts = {.mutex = PTHREAD_MUTEX_INITIALIZER, .list = {&kim, 1, 1}};

static bool is_signed_in(Sessions *sessions, const char *cookie, double now) {
    Arena arena = {0};
    const bool found = sessions_resume(sessions, &accounts, &arena, cookie, now) != NULL;
    arena_free(&arena);
    return found;
}

static void sessions_end_when_idle_and_when_old(void **state) {
    (void)state;
    Sessions sessions = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    char idle[SECRET_SIZE], busy[SECRET_SIZE];
    assert_true(sessions_begin(&sessions, &kim, 0, idle));
    assert_true(sessions_begin(&sessions, &kim, 0, busy));
    assert_true(is_signed_in(&sessions, busy, SESSION_IDLE_SECONDS - 1));
    assert_false(is_signed_in(&sessions, idle, SESSION_IDLE_SECONDS));
    for (int now = SESSION_IDLE_SECONDS; now < SESSION_SECONDS; now += SESSION_IDLE_SECONDS - 1) {
        assert_true(is_signed_in(&sessions, busy, now));
    }
    assert_false(is_signed_in(&sessions, busy, SESSION_SECONDS));
    sessions_free(&sessions);
}

static void one_session_too_many_ends_the_oldest(void **state) {
    (void)state;
    Sessions sessions = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    char cookies[SESSIONS_PER_USER + 1][SECRET_SIZE];
    for (size_t i = 0; i < COUNT_OF(cookies); i++) {
        assert_true(sessions_begin(&sessions, &kim, 0, cookies[i]));
    }
    for (size_t i = 0; i < COUNT_OF(cookies); i++) {
        assert_int_equal(is_signed_in(&sessions, cookies[i], 1), i > 0);
    }
    sessions_free(&sessions);
}

static void a_name_is_blocked_for_a_while_whatever_else_is_tried(void **state) {
    (void)state;
    static Throttle throttle;
    Arena arena = {0};
    for (int i = 0; i < FAILURES_PER_NAME; i++) {
        assert_int_equal(throttle_wait(&throttle, "kim", "here", 100), 0);
        throttle_record(&throttle, "KIM", arena_format(&arena, "place %d", i), false, 100);
    }
    for (int i = 0; i < THROTTLE_TALLIES; i++) {
        const char *other = arena_format(&arena, "other %d", i);
        throttle_record(&throttle, other, other, false, 101);
    }
    assert_int_equal(throttle_wait(&throttle, "kim", "here", 110), THROTTLE_SECONDS - 10);
    assert_int_equal(throttle_wait(&throttle, "lee", "here", 110), 0);
    assert_int_equal(throttle_wait(&throttle, "kim", "here", 100 + THROTTLE_SECONDS), 0);
    arena_free(&arena);
}

static void an_address_is_blocked_though_it_also_succeeds(void **state) {
    (void)state;
    static Throttle throttle;
    for (int i = 0; i < FAILURES_PER_ADDRESS; i++) {
        assert_int_equal(throttle_wait(&throttle, "kim", "here", 1), 0);
        throttle_record(&throttle, "kim", "here", false, 1);
        throttle_record(&throttle, "kim", "here", true, 1);
    }
    assert_int_equal(throttle_wait(&throttle, "lee", "here", 1), THROTTLE_SECONDS);
    assert_int_equal(throttle_wait(&throttle, "kim", "elsewhere", 1), 0);
}

static void values_stay_text(void **state) {
    (void)state;
    Arena arena = {0};
    json_t *values = json_pack("{ss sb}", "word", "\"><{{word}}&'\n\xE2\x80\xAE", "chosen", false);
    assert_string_equal(template_render(&arena, "option.html", values),
                        "<option value=\"&#34;&#62;&#60;{{word}}&#38;&#39;\\n\\u202e\">"
                        "&#34;&#62;&#60;{{word}}&#38;&#39;\\n\\u202e</option>\n");
    assert_string_equal(template_url(&arena, "a-Z/ é&[`{"), "a-Z%2F%20%C3%A9%26%5B%60%7B");
    assert_false(arena.failed);
    template_render(&arena, "missing.html", values);
    assert_true(arena.failed);
    json_decref(values);
    arena_free(&arena);
}

int main(void) {
    EbbError error;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sessions_end_when_idle_and_when_old),
        cmocka_unit_test(one_session_too_many_ends_the_oldest),
        cmocka_unit_test(a_name_is_blocked_for_a_while_whatever_else_is_tried),
        cmocka_unit_test(an_address_is_blocked_though_it_also_succeeds),
        cmocka_unit_test(values_stay_text),
    };
    return credentials_start(&error) == EBB_OK ? cmocka_run_group_tests(tests, NULL, NULL)
                                               : EXIT_FAILURE;
}
