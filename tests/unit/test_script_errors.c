/* Faulty scripts: each mistake is reported once, in its place, and none goes unnoticed. */
#include "script_support.h"

#include "script/bounds.h"

#define T "IMPORT SOURCE T PRIMARYKEY[id] "
#define PT "IMPORT SOURCE P PRIMARYKEY[id] " T
#define D PT "DEFINE DATASET D "
#define TOTAL PT "DEFINE AGGREGATIONONLY DATASET A ROWSOURCE T; THIS[n] = COUNT(*); END "

static void each_mistake_gives_one_error(void **state) {
    const char *const cases[][2] = {
        {"// nothing", "defines no table"},
        {T "FILTEREDBY(a = \xE2\x80\x98x\xE2\x80\x99)", "typographic quote"},
        {T "FILTEREDBY(a = 'x)\nIMPORT SOURCE U", "no closing '"},
        {T "/* on", "never closed"},
        {T "-- note", "comments start with //"},
        {T "// caf\xE9", "not UTF-8"},
        {T "TRACKDELETE", "Did you mean TRACKDELETES?"},
        {"IMPORT UPDATABLE SOURCE T", "Did you mean UPDATEABLE?"},
        {T "DEFNE DATASET D FROM T END", "Did you mean DEFINE?"},
        {T "DEFINE UPDATABLE DATASET D FROM T END DEFINE DATASET E FROM D END", "UPDATEABLE?"},
        {"IMPORT SOURCE WITH PRIMARYKEY[id]", "expected the source's name"},
        {"IMPORT SOURCE T PRIMARYKEY[\"Order No\"]", "`Order No`"},
        {"IMPORT SOURCE [A, B] WITH TRACKDELETES", "takes no clauses"},
        {T "IMPORT SOURCE t", "already a source named t"},
        {T "TRACKDELETES IN [T]", "already a source named T"},
        {T "LUD[a] LUD[b]", "LUD is given twice"},
        {T "AS U TABLEPREFIX['x']", "not both"},
        {T "MAXDELETES[101 PERCENT]", "0 to 100"},
        {T "DELETETYPE[SOFT[id]]", "already has a column id"},
        {T "DETECTION[ALLSYSTEMS] TRACKDELETES", "needs several systems"},
        {"IMPORT SOURCE T TRACKDELETES DEFINE DATASET D FROM T END", "TRACKDELETES needs a key"},
        {"IMPORT SOURCE T DELETEDIF(op = 'd')", "DELETEDIF needs a key"},
        {"IMPORT SOURCE T DELETETYPE[SOFT]", "soft deletes need a key"},
        {"IMPORT SOURCE P " T "PARENT[P[id] MATCHING [p]]", "a parent needs a key"},
        {PT "PARENT[P[a, b] MATCHING [p]]", "2 on its left and 1"},
        {T "THEN DELETE [L[a] MATCHING [b]] IMPORT SOURCE L", "before this point"},
        {T "DELETEWHERE(1 = 1)", "names no column"},
        {PT "DELETEWHERE(P.a = 1 AND a IN DELIVERED(P.id))", "no PARENT link"},
        {PT "FILTEREDBY(a IN DELIVERED(P.id))", "belongs in DELETEWHERE"},
        {T "TRACKDELETES IN [S] IMPORT SOURCE U PRIMARYKEY[id] DELETEWHERE(a IN DELIVERED(S.id))",
         "S is a track set"},
        {D "FROM T END IMPORT SOURCE U PRIMARYKEY[id] DELETEWHERE(a IN DELIVERED(D.id))",
         "D is a dataset"},
        {PT "PARENT[P[id] MATCHING [p]] DELETEEXPRESSION['this.id.in([\"TEMPLATEGUIDLIST\"])']",
         "column of one parent"},
        {T "DELETEEXPRESSION['this.a.equal(1)']", ":1:57: expected in([...]) or equals"},
        {"IMPORT SOURCE ORDERS DEFINE DATASET D FROM ODRERS END", "Did you mean ORDERS?"},
        {T "AS U DEFINE DATASET D FROM T END", "imported as U"},
        {"DEFINE DATASET MEMBERS_D FROM MEMBERS END", "Add IMPORT SOURCE MEMBERS"},
        {D "FROM D END", "cannot read itself"},
        {D "FROM T", "expected END"},
        {D "END", "no rows to read"},
        {D "FROM T END DEFINE DATASET d FROM T END", "already a dataset named d"},
        {D "ROWSOURCE T CROSS-JOIN P; THIS = T; END", "write CROSS JOIN"},
        {D "ROWSOURCE T CROSS JOIN T; THIS = T; END", "ALIAS"},
        {D "ROWSOURCE T CROSS JOIN P; END", "which columns it keeps"},
        {D "ROWSOURCE T; THIS[a] = P.a + 1; END", "P is not an input"},
        {D "ROWSOURCE T; THIS = T.a + 1; END", "needs a name"},
        {D "ROWSOURCE T; THIS[a] = T[a, b]; END", "1 name to 2 columns"},
        {D "ROWSOURCE T; THIS = T[a]; THIS[A] = 1; END", "A is mapped twice"},
        {D "ROWSOURCE T; THIS[a] = CASE WHEN * THEN THIS.b END; THIS[b] = 1; END", "a value"},
        {D "ROWSOURCE T; THIS[a] = DATE '2026-02-29'; END", "not a date"},
        {D "ROWSOURCE T; THIS[a] = 1 -DATATYPE NUMBR; END", "Did you mean NUMBER?"},
        {D "ROWSOURCE T; THIS[a] = 1 -DATATYPE NUMBER(39); END", "from 1 to 38"},
        {D "ROWSOURCE UNION[T, P] WHERE a = 1; END", "takes no WHERE"},
        {D "ROWSOURCE UNION-ALL[T, P]; THIS = P; END", "first member"},
        {D "ROWSOURCE INTABLE([a:INT] VALUES ([1, 2])); END", "2 values for 1 column"},
        {D "FROM T REFRESH ON CHANGES IN [P] END", "P is not an input"},
        {D "FROM T DEFAULTROW [THIS[a] = none] END", "a constant is needed"},
        {D "FROM T END DISABLE DELETEPROPAGATION FOR DATASETS[T]", "T is a source"},
        {PT "ALIAS T AS P", "choose another alias"},
        {PT "DEFINE VIEW DATASET V FROM T END", "a VIEW reads datasets"},
        {D "FROM T END DEFINE PRIVATE VIEW DATASET V FROM D END", "always PUBLIC"},
        {PT "DEFINE INLINE DATASET D FROM T END", "needs ROWSOURCE INTABLE"},
        {PT "DEFINE VERSIONED DATASET D FROM T DELETESOURCE P[a] MATCHING [a] END", "UPDATEABLE"},
        {TOTAL "DEFINE DATASET D FROM A END", "AGGREGATIONONLY too"},
        {TOTAL "DEFINE DATASET D ROWSOURCE T INNER JOIN A ON a = n; THIS = T; END", "CROSS JOIN"},
        {T "DEFINE FUNCTION f(x) f(x) END", "cannot call itself"},
        {"DEFINE FUNCTION f(x) x END " T "FILTEREDBY(f(1, 2))", "takes 1 argument, not 2"},
        {T "FILTEREDBY(a = PARAMETER[x])", "no parameter named x"},
        {T "INCLUDE HRF 'gone.hrf'", "no file gone.hrf"},
        {"IMPORT MODULE SYSTEM", "IMPORT MODULE is not supported"},
        {"IMPORT ENTITY [A, B]", "IMPORT ENTITY is not supported"},
        {"DEFINE RAWVIEW DATASET R END", "RAWVIEW is not supported"},
        {D "ROWSOURCE T; PIVOT (SUM(a) FOR b IN (1)); END", "PIVOT is not supported"},
        {D "ROWSOURCE T UNPIVOT (a FOR b IN (c)); END", "UNPIVOT is not supported"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_says(parse(*state, cases[i][0]), EBB_FAILED, 1, cases[i][1]);
    }
}

static void all_errors_come_in_order_and_sound_tables_remain(void **state) {
    const Parsed parsed = parse(*state, "IMPORT SOURCE Größe TRACKDELETES\r\n"
                                        "IMPORT SOURCE U\r\n"
                                        "DEFINE DATASET D ROWSOURCE U;\r\n"
                                        "\tTHIS[a] = 1 +; THIS[b] = ?\r\n"
                                        "END DEFINE DATASET E FROM D END");
    assert_says(parsed, EBB_FAILED, 3,
                "DEFINE SOURCE\n"
                "    IMPORT SOURCE Größe TRACKDELETES\n"
                "                        ^~~~~~~~~~~~\n"
                "main.hrf:4:15: expected a value, but found ;\n"
                "     THIS[a] = 1 +; THIS[b] = ?\n"
                "                  ^\n"
                "main.hrf:4:27: the character ?");
    assert_int_equal(parsed.plan.tables.count, 1);
    assert_string_equal(parsed.plan.tables.items[0]->name, "U");
}

static void a_root_scope_must_be_bounded_in_every_branch(void **state) {
    const struct {
        const char *clauses;
        size_t objections;
    } cases[] = {
        {"DELETEWHERE(a = 1)", 1},
        {"DELETEWHERE(a = 1) PARENT[P[id] MATCHING [p]]", 0},
        {"DELETEWHERE(a = 1) PARENT[T[id] MATCHING [p]]", 1},
        {"DELETEWHERE(a = 1 AND p IN DELIVERED(P.id))", 0},
        {"DELETEWHERE(a = 1 OR p IN DELIVERED(P.id))", 1},
        {"DELETEWHERE(a IN DELIVERED(T.a) OR p IN DELIVERED(P.id))", 0},
        {"DELETEWHERE(p NOT IN DELIVERED(P.id))", 1},
        {"DELETEWHERE(a = 1 AND 2 IN DELIVERED(P.id))", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Parsed parsed = parse(*state, arena_format(*state, PT "%s", cases[i].clauses));
        assert_says(parsed, EBB_OK, cases[i].objections, "");
        problems_uphold(&parsed.problems);
        assert_int_equal(parsed.problems.errors, cases[i].objections);
    }
}

static void doubtful_scripts_get_a_warning(void **state) {
    const char *const cases[][2] = {
        {D "FROM T REFRESH ON DELETES IN [T] END", "new and changed rows of T do not reach"},
        {PT "DEFINE VERSIONED DATASET D FROM T REFRESH ON UPSERTS IN [T] END", "no effect"},
        {D "FROM T MAXDELETES[5] END", "Put the limit on the import"},
        {PT "TRACKDELETES DELETEWHERE(p IN DELIVERED(P.id))", "limits nothing"},
        {D "SCHEMA [a INT PRIMARYKEY, b INT PRIMARYKEY] FROM T[a] END", "does not map b"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_says(parse(*state, cases[i][0]), EBB_OK, 1, cases[i][1]);
    }
}

static const char *repeated(Arena *arena, const char *before, const char *part, size_t count,
                            const char *after) {
    Text text = {.arena = arena};
    text_add(&text, before);
    for (size_t i = 0; i < count; i++) {
        text_add(&text, part);
    }
    text_add(&text, after);
    return text_string(&text);
}

static void limits_are_enforced(void **state) {
    const char *const deep[] = {"(", "NOT ", "a + ", "f(", "CASE WHEN "};
    for (size_t i = 0; i < COUNT_OF(deep); i++) {
        assert_says(parse(*state, repeated(*state, T "FILTEREDBY(", deep[i], 20000, "a)")),
                    EBB_FAILED, 1, "200 levels");
    }
    assert_says(parse(*state, repeated(*state, T "DELETEEXPRESSION['", "not(", 20000, "']")),
                EBB_FAILED, 1, "200 levels");
    assert_says(parse(*state, repeated(*state, T "FILTEREDBY(", "a = 1 OR ", 5000, "a)")), EBB_OK,
                0, "");
    assert_says(parse(*state, repeated(*state, T, " ", MAX_SCRIPT_BYTES, "")), EBB_FAILED, 1,
                "2 MiB");
    assert_says(parse(*state, repeated(*state, T, "? ", 5000, "")), EBB_FAILED, PROBLEMS_KEPT, "?");
    const char *doubling =
        repeated(*state, "DEFINE FUNCTION f(x) x + x END " T "FILTEREDBY(", "f(", 60, "a");
    assert_says(parse(*state, repeated(*state, doubling, ")", 61, "")), EBB_FAILED, 1,
                "50,000 terms");
}

/* Seeded edits to a script that uses most of the language: any outcome must be a coherent one. */
static void damaged_scripts_fail_cleanly(void **state) {
    Names words = {0};
    const char *script =
        "DEFINE PARAMETER p , DATE , '2026-01-01' END DEFINE FUNCTION f ( x ) x + 1 END "
        "DEFINE SCHEMA H [ a INT PRIMARYKEY ] END DEFINE SOURCE P COLUMNS [ id NUMBER ( 5 , 2 ) ] "
        "PRIMARYKEY [ id ] SYSTEMS [ A ] END IMPORT SOURCE P TRACKDELETES IN [ S ] COLPREFIX [ 'c' "
        "] "
        "IMPORT SOURCE T PRIMARYKEY [ id ] PARENT [ P [ id ] MATCHING [ p ] ] THEN DELETE S [ id ] "
        "MATCHING [ p ] DELETEEXPRESSION [ 'and([this.p.in([\"TEMPLATEGUIDLIST\"]),false])' ] "
        "IMPORT SOURCE U PRIMARYKEY [ id ] DELETEWHERE ( a IN DELIVERED ( T . id ) ) ALIAS T AS B "
        "DEFINE DATASET D SCHEMA H ; ON FULL LOAD ROWSOURCE T LEFT OUTER JOIN B ON T . a = B . a "
        "WHERE a < PARAMETER [ p ] ; THIS = f ( c ) FOR c IN T [ a , b ] ; THIS [ n ] = CASE WHEN "
        "SUM ( a ) OVER ( ORDER BY b ) > 1 THEN 2 END -DATATYPE INT ; INCREMENTAL LOAD ROWSOURCE "
        "UNION [ T , U ] ; ENDLOAD DEFAULTROW [ THIS [ a ] = 1 ] REFRESH ON CHANGES IN [ T ] "
        "DELETETYPE [ SOFT ] DELETESOURCE S [ id ] MATCHING [ a ] END DEFINE INLINE DATASET I "
        "ROWSOURCE INTABLE ( [ a : INT ] VALUES ( [ 1 ] ) ) END ";
    assert_says(parse(*state, script), EBB_OK, 0, "");
    for (; *script; script += strcspn(script, " ") + 1) {
        LIST_ADD(*state, &words, arena_copy(*state, script, strcspn(script, " ")));
    }
    uint64_t random = 1;
    for (int round = 0; round < 3000; round++) {
        Arena arena = {0};
        Text text = {.arena = &arena};
        EACH(word, words) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            const uint64_t roll = (random >> 33) % 300;
            text_add(&text, roll < 2 ? words.items[(random >> 45) % words.count] : "");
            text_add(&text, " ");
            text_add(&text, roll == 1 || roll == 2 ? "" : *word);
            text_add(&text, " ");
        }
        const Parsed parsed = parse(&arena, text_string(&text));
        assert_int_equal(parsed.status == EBB_OK, parsed.problems.errors == 0);
        EACH(table, parsed.plan.tables) {
            assert_ptr_equal(parsed.plan.tables.items[(*table)->index], *table);
            EACH(list, (*table)->lists) {
                assert_ptr_equal(parsed.plan.tables.items[list->table->index], list->table);
            }
        }
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRIPT_TEST(each_mistake_gives_one_error),
        SCRIPT_TEST(all_errors_come_in_order_and_sound_tables_remain),
        SCRIPT_TEST(a_root_scope_must_be_bounded_in_every_branch),
        SCRIPT_TEST(doubtful_scripts_get_a_warning),
        SCRIPT_TEST(limits_are_enforced),
        SCRIPT_TEST(damaged_scripts_fail_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
