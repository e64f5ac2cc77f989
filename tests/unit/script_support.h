/* For the tests of the script language: parses texts in memory, and asserts on what comes out. */
#pragma once

#include "base/text.h"
#include "script/script.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define SCRIPT_TEST(test) cmocka_unit_test_setup_teardown(test, arena_open, arena_close)

typedef struct Parsed {
    EbbStatus status;
    Problems problems;
    Plan plan;
    const char *messages; /* every problem, rendered */
} Parsed;

static inline int arena_open(void **state) {
    *state = test_calloc(1, sizeof(Arena));
    return 0;
}

static inline int arena_close(void **state) {
    arena_free(*state);
    test_free(*state);
    return 0;
}

/* `texts` holds a name and a text for each file, the main one first, and then NULL. */
static inline Parsed parse_files(Arena *arena, const char *const *texts, const char *param) {
    ScriptFiles files = {0};
    for (; *texts; texts += 2) {
        ScriptFile *file = ARENA_NEW(arena, ScriptFile);
        *file = (ScriptFile){texts[0], texts[0], texts[1]};
        LIST_ADD(arena, &files, file);
    }
    Parsed parsed = {.problems = {.arena = arena}};
    EbbError error;
    parsed.status =
        script_parse(files, names_of(arena, param), &parsed.problems, &parsed.plan, &error);
    Text messages = {.arena = arena};
    EACH(problem, parsed.problems.list) {
        text_addf(&messages, "%s\n", problem_render(arena, problem));
    }
    parsed.messages = text_string(&messages);
    return parsed;
}

static inline Parsed parse(Arena *arena, const char *text) {
    return parse_files(arena, (const char *[]){"main.hrf", text, NULL}, NULL);
}

static inline const PlanTable *last_table(Parsed parsed) {
    if (parsed.status != EBB_OK) {
        fail_msg("%s", parsed.messages);
    }
    return parsed.plan.tables.items[parsed.plan.tables.count - 1];
}

static inline void assert_says(Parsed parsed, EbbStatus status, size_t count, const char *words) {
    if (parsed.status != status || parsed.problems.list.count != count ||
        !strstr(parsed.messages, words)) {
        fail_msg("expected %zu problems and \"%s\", but got:\n%s", count, words, parsed.messages);
    }
}
