/* Sound scripts, and the plans that they give. */
#include "script_support.h"

#define KEYED "IMPORT SOURCE P PRIMARYKEY[id] IMPORT SOURCE T PRIMARYKEY[id] "

static void expressions_keep_their_meaning(void **state) {
    const char *const cases[][2] = {
        {"1+2*3-(4-5)", "1 + 2 * 3 - (4 - 5)"},
        {"(a or b) and not c = 1 or d", "(a OR b) AND NOT (c = 1) OR d"},
        {"a -1 - -.5 * -b", "a - 1 - -0.5 * -b"},
        {"a not between 1 and 2 and b is not null", "NOT (a BETWEEN 1 AND 2) AND NOT (b IS NULL)"},
        {"a not in (1,\"x\") or isnull(b) or c != 1", "NOT (a IN (1, 'x')) OR b IS NULL OR c <> 1"},
        {"case a when 1 then 'x' else null end", "CASE WHEN a = 1 THEN 'x' ELSE NULL END"},
        {"'it''s \\'\\d\\\\\\t'", "'it''s ''\\d\\\t'"},
        {"cast(T[a] as decimal(5))+THIS[b]", "CAST(T.a AS NUMBER(5,0)) + THIS.b"},
        {"count(*)+count(distinct a,b)+first(a, ignore nulls)",
         "COUNT(*) + COUNT(DISTINCT a, b) + FIRST(a IGNORE NULLS)"},
        {"sum(a) over (partition by b order by c desc, d nulls last rows 2 preceding)",
         "SUM(a) OVER (PARTITION BY b ORDER BY c DESC, d NULLS LAST ROWS BETWEEN 2 PRECEDING AND "
         "CURRENT ROW)"},
        {"timestamp '2026-03-01T00:30:00+01:00'", "TIMESTAMP '2026-02-28 23:30:00.000000'"},
        {"date > date '2024-02-29'", "date > DATE '2024-02-29'"},
        {"`Order ``No` + größe + end + case * not", "Order `No + größe + end + case * not"},
        {"a - variable -DATATYPE INT", "a - variable"},
        {"twice(twice(x + 1))", "(x + 1) * 2 * 2"},
        {"PARAMETER[rate] + $RATE$", "1.50 + 1.50"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(*state,
                                        KEYED "DEFINE PARAMETER RATE, NUMBER(4,2), 1.5 END "
                                              "DEFINE FUNCTION twice(x) x * 2 END "
                                              "DEFINE DATASET D ROWSOURCE T; THIS[v] = %s; END",
                                        cases[i][0]);
        const Query *query = last_table(parse(*state, text))->dataset->query;
        assert_string_equal(expr_spell(*state, query->mappings.items[0].value), cases[i][1]);
    }
}

static void compare_definitions(Arena *arena, const char *const pair[2], bool same) {
    const char *one = last_table(parse(arena, pair[0]))->definition;
    const char *other = last_table(parse(arena, pair[1]))->definition;
    if ((strcmp(one, other) == 0) != same) {
        fail_msg("%s\n%s", one, other);
    }
}

static void spellings_of_one_thing_have_one_definition(void **state) {
    const char *const cases[][2] = {
        {KEYED "TRACKDELETES LUD[at]",
         "\xEF\xBB\xBFimport updateable source t // why\r\n with lud [AT] /* */ primarykey[ID]\r\n"
         "trackdeletes deletetype[hard] required maxdeletes[5 percent];;"},
        {KEYED "LUD[at]", "IMPORT SOURCE T DEFINE SOURCE T PRIMARYKEY[id]; INCREMENTALKEY[at] END"},
        {"DEFINE SOURCE T COLUMNS[a INT PRIMARYKEY] PRIMARYKEY[b] END IMPORT SOURCE T",
         "DEFINE SOURCE T PRIMARYKEY[b] COLUMNS[a INT PRIMARYKEY] END IMPORT SOURCE T"},
        {KEYED, "DEFINE SOURCE T INCREMENTALKEY[at] END " KEYED "LUD[null]"},
        {KEYED "TRACKDELETES", "IMPORT VERSIONED SOURCE T PRIMARYKEY[id] LUD[at]"},
        {KEYED "TRACKDELETES IN [S]", KEYED "TRACKDELETES[ IN [S] ]"},
        {KEYED "THEN DELETE [P[a] MATCHING [b]]", KEYED "THEN DELETE P [a] MATCHING [b]"},
        {KEYED "PARENT[P[id] MATCHING [p], T[id] MATCHING [up]]",
         KEYED "PARENT[P[id] MATCHING [p]] PARENT[T[id] MATCHING [up]]"},
        {KEYED "DEFINE DATASET T FROM T END",
         KEYED "DEFINE PUBLIC UPDATEABLE DATASET T ROWSOURCE T THIS = T END"},
        {KEYED "DEFINE DATASET D FROM EXTERNAL T[a] END",
         KEYED "DEFINE DATASET D ROWSOURCE T; THIS = t.a; END"},
        {KEYED "DEFINE DATASET D FROM T REFRESH ON CHANGES IN [T] END",
         KEYED "DEFINE DATASET D FROM T REFRESH ON UPSERTS IN [T] REFRESH ON DELETES IN [t] END"},
        {KEYED "DEFINE DATASET D FROM T END DISABLE DELETEPROPAGATION FOR DATASETS[d]",
         "DISABLE DELETEPROPAGATION FOR ALL DATASETS " KEYED "DEFINE DATASET D FROM T END"},
        {KEYED "DEFINE SCHEMA S [a DATE PRIMARYKEY] END DEFINE DATASET D SCHEMA S; FROM T END",
         KEYED "DEFINE DATASET D SCHEMA [a DATE]; FROM T PRIMARYKEY[a] END"},
        {"APPLICATION SOURCE TABLEPREFIX['X'] COLPREFIX['C'] IMPORT SOURCE _T",
         "APPLICATION SOURCE TABLEPREFIX['Y'] IMPORT SOURCE _T COLPREFIX['C'] AS X_T"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        compare_definitions(*state, cases[i], true);
    }
}

static void changes_of_meaning_show_in_the_definition(void **state) {
    const char *const cases[][2] = {
        {KEYED "FILTEREDBY(a = 'x')", KEYED "FILTEREDBY(a = 'X')"},
        {KEYED "FILTEREDBY(a = '1')", KEYED "FILTEREDBY(a = 1)"},
        {KEYED, KEYED "DEFINE SOURCE T COLUMNS[id VARCHAR2(5)] END"},
        {KEYED "STABILITYPERIOD[1, a]", KEYED "STABILITYPERIOD[2, a]"},
        {KEYED "DEFINE DATASET D FROM T[a] END", KEYED "DEFINE DATASET D FROM T EXCLUDE [a] END"},
        {KEYED "DEFINE DATASET D FROM T END",
         KEYED "DEFINE DATASET T FROM T END DEFINE DATASET D FROM T END"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        compare_definitions(*state, cases[i], false);
    }
}

static void a_track_set_deletes_only_with_a_delete_type(void **state) {
    const PlanTable *set = last_table(parse(*state, KEYED "TRACKDELETES IN [S] AS U"));
    assert_string_equal(set->tracked->name, "U");
    assert_string_equal(set->key.items[0].text, "id");
    assert_true(set->tracked->import->snapshot && !set->tracked->import->deletes_absent);
    set = last_table(parse(*state, KEYED "TRACKDELETES IN [S] DELETETYPE[HARD]"));
    assert_true(set->tracked->import->deletes_absent);
}

static void novulo_lowers_to_a_scope(void **state) {
    const char *const cases[][2] = {
        {"boolean:and([this.p.id.in([\"TEMPLATEGUIDLIST\"]), false])", "P.id IN DELIVERED(P.id)"},
        {"boolean:and([this.owner.in([\"TEMPLATEGUIDLIST\"]),\n this.a.equals(2), false])",
         "owner IN DELIVERED(P.id) AND a = 2"},
        {"boolean:and([this.a.in([1, 2]), false])", "a IN (1, 2) AND false"},
        {"boolean:and([false, this.owner.in([\"TEMPLATEGUIDLIST\"])])",
         "false AND owner IN DELIVERED(P.id)"},
        {"or([boolean:and([this.owner.in([\"TEMPLATEGUIDLIST\"]), false]), "
         "not(this.a.equals(null))])",
         "owner IN DELIVERED(P.id) AND false OR NOT (a IS NULL)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(
            *state, KEYED "DELETEEXPRESSION['%s'] PARENT[P[id] MATCHING [owner]]", cases[i][0]);
        assert_string_equal(expr_spell(*state, last_table(parse(*state, text))->import->scope),
                            cases[i][1]);
    }
}

static void parents_may_come_later_and_form_cycles(void **state) {
    const Parsed parsed = parse(
        *state, "IMPORT SOURCE A PRIMARYKEY[id] PARENT[B[id] MATCHING [b]] DELETEWHERE(C.x=1)"
                "IMPORT SOURCE B PRIMARYKEY[id] PARENT[A[id] MATCHING [a], C[id] MATCHING [c]]"
                "IMPORT SOURCE C PRIMARYKEY[id]");
    const PlanTable *c = last_table(parsed), *a = parsed.plan.tables.items[0];
    const Matches path = plan_path_to_ancestor(*state, a, c);
    assert_int_equal(path.count, 2);
    assert_string_equal(path.items[0].ours.items[0].text, "b");
    assert_string_equal(path.items[1].ours.items[0].text, "c");
    assert_int_equal(plan_path_to_ancestor(*state, c, a).count, 0);
}

static void a_column_prefix_reaches_every_clause_once(void **state) {
    const PlanTable *table = last_table(
        parse(*state, "DEFINE SOURCE T COLUMNS[_id INT] PRIMARYKEY[_id] END IMPORT SOURCE T AS U "
                      "DEFINE FUNCTION sq(x) x * x END "
                      "IMPORT SOURCE T COLPREFIX['C'] LUD[_at] FILTEREDBY(sq(_n) > 1)"));
    assert_string_equal(table->key.items[0].text, "C_id");
    assert_string_equal(table->import->source.declared.items[0].name, "C_id");
    assert_string_equal(table->import->lud.text, "C_at");
    assert_string_equal(expr_spell(*state, table->import->filter), "C_n * C_n > 1");
}

static void parameters_are_checked_against_their_type(void **state) {
    const char *const cases[][3] = {
        {"VARCHAR2(3)", "p=é'x", "'é''x'"},
        {"VARCHAR2(3)", "p=four", NULL},
        {"NUMBER(3,1)", "P=-07", "-7.0"},
        {"NUMBER(3,1)", "p=1.25", NULL},
        {"NUMBER(3,1)", "p=100", NULL},
        {"NUMBER", "p=1 OR 1", NULL},
        {"LARGEINT", "p=+5", "5"},
        {"LARGEINT", "p=9223372036854775808", NULL},
        {"BOOLEAN", "p=TRUE", "true"},
        {"DATE", "p=2026-01-31", "DATE '2026-01-31'"},
        {"DATE", "p=2026-02-30", NULL},
        {"DATE", "p=2026-01-31 10:00", NULL},
        {"DATE", NULL, "CAST(NULL AS DATE)"},
        {"DOUBLE", "p=1e3", "CAST(1e3 AS DOUBLE)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = arena_format(
            *state, "DEFINE PARAMETER p, %s, NULL END IMPORT SOURCE T FILTEREDBY(PARAMETER[p])",
            cases[i][0]);
        const Parsed parsed = parse_files(*state, (const char *[]){"m", text, NULL}, cases[i][1]);
        if (cases[i][2]) {
            assert_string_equal(expr_spell(*state, last_table(parsed)->import->filter),
                                cases[i][2]);
        } else {
            assert_says(parsed, EBB_FAILED, 1, "does not fit");
        }
    }
    const char *const files[] = {"m", "DEFINE PARAMETER region, TEXT, '' END " KEYED, NULL};
    assert_says(parse_files(*state, files, "regoin=x"), EBB_FAILED, 1, "Did you mean region?");
}

static void a_file_is_included_once_and_never_by_itself(void **state) {
    const char *const diamond[] = {"m",           "INCLUDE HRF 'a' INCLUDE HRF 'b.hrf'",
                                   "a.hrf",       "INCLUDE HRF 'b.hrf' INCLUDE HRF 'sources.hrf'",
                                   "b.hrf",       "IMPORT SOURCE T TRACKDELETES",
                                   "sources.hrf", "DEFINE SOURCE T PRIMARYKEY[id] END",
                                   NULL};
    const Parsed parsed = parse_files(*state, diamond, NULL);
    assert_int_equal(last_table(parsed)->index, 0);
    assert_int_equal(parsed.plan.files.count, 4);
    const char *const first = KEYED "INCLUDE HRF 'a'";
    const char *const cycle[] = {"m", first, "a", "INCLUDE HRF 'm'", NULL};
    assert_says(parse_files(*state, cycle, NULL), EBB_FAILED, 1, "a:1:13: m is already being read");
}

static void sync_takes_any_names(void **state) {
    const char *key[] = {"a`] \"b", "END"};
    const char *columns[] = {"Unit (net) price NUMBER (9, 2)", "x (y) DOUBLE PRECISION",
                             "`a b` DATE"};
    const EbbOptions options = {.key = {key, 2, 0}, .columns = {columns, 3, 0}, .soft = true};
    Parsed parsed = {.problems = {.arena = *state}, .messages = ""};
    EbbError error;
    parsed.status = script_for_sync("2 `é", &options, &parsed.problems, &parsed.plan, &error);
    assert_string_equal(last_table(parsed)->name, "2 `é");
    const PlanTable *source = parsed.plan.tables.items[0];
    assert_true(source->import->required && source->import->deletes_absent);
    assert_string_equal(source->flag, "ISDELETED");
    assert_string_equal(source->key.items[0].text, key[0]);
    assert_string_equal(
        names_join(*state, columns_names(*state, source->import->source.declared), "|"),
        "Unit (net) price|x (y)|a b");
    assert_int_equal(source->import->source.declared.items[0].type.scale, 2);
}

static void a_lone_condition_is_read_to_its_end(void **state) {
    const char *const texts[] = {"at < SYSDATE", "a = 1) OR (1 = 1", "T.a = 1", "", "a = 'x"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Problems problems = {.arena = *state};
        const Expr *condition;
        EbbError error;
        assert_int_equal(script_parse_condition(texts[i], &problems, &condition, &error),
                         i == 0 ? EBB_OK : EBB_FAILED);
        assert_int_equal(expr_reads_clock(condition), i == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(expressions_keep_their_meaning),
        SCRIPT_TEST(spellings_of_one_thing_have_one_definition),
        SCRIPT_TEST(changes_of_meaning_show_in_the_definition),
        SCRIPT_TEST(a_track_set_deletes_only_with_a_delete_type),
        SCRIPT_TEST(novulo_lowers_to_a_scope),
        SCRIPT_TEST(parents_may_come_later_and_form_cycles),
        SCRIPT_TEST(a_column_prefix_reaches_every_clause_once),
        SCRIPT_TEST(parameters_are_checked_against_their_type),
        SCRIPT_TEST(a_file_is_included_once_and_never_by_itself),
        SCRIPT_TEST(sync_takes_any_names),
        SCRIPT_TEST(a_lone_condition_is_read_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
