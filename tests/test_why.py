"""ebb runs, ebb results and ebb why."""
import csv
import io

from harness import EbbTest

FAMILY = """
    IMPORT SOURCE A DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES
    IMPORT SOURCE B DELETETYPE[SOFT] WITH PRIMARYKEY[id] PARENT[A[id] MATCHING [a]]
    IMPORT SOURCE C WITH PRIMARYKEY[id] PARENT[B[id] MATCHING [b]]
"""


def numbers(count):
    return "id\n" + "".join(f"{n}\n" for n in range(count))


class ReportTest(EbbTest):
    def lose_a_family(self):
        self.script(FAMILY)
        self.load("--now", "2026-01-01", A="id,v | a1,x | a2,x", B="id,a | b1,a1 | b2,a2", C="id,b | 9,b1 | 10,b1")
        self.load("--now", "2026-01-02", A="id,v | a2,y | a3,x")

    def hold(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")
        self.load(T=numbers(40))
        return self.load("--json", T=numbers(20), status=3).json["token"]


class Runs(ReportTest):
    def test_counts_and_limit(self):
        self.lose_a_family()
        runs = self.ebb("runs", "--format", "json").json
        self.assertEqual([(r["run"], r["started_at"], r["status"], r["inserted"], r["updated"], r["deleted"]) for r in runs],
                         [(1, "2026-01-01 00:00:00", "applied", 6, 0, 0), (2, "2026-01-02 00:00:00", "applied", 1, 1, 4)])
        self.assertEqual(self.ebb("runs", "--limit", "1", "--format", "json").json, runs[1:])

    def test_a_held_run_has_a_token_and_no_counts(self):
        token = self.hold()
        run = self.ebb("runs", "--format", "json").json[-1]
        self.assertEqual((run["status"], run["token"], run["deleted"]), ("held", token, None))


class Results(ReportTest):
    def results(self, *args):
        return " | ".join(f"{r['table_name']} {r['key']} {r['action']}"
                          for r in self.ebb("results", *args, "--format", "json").json)

    def test_order_and_filters(self):
        self.lose_a_family()
        self.assertEqual(self.results(),
                         "A a1 deleted | B b1 deleted | C 9 deleted | C 10 deleted | A a2 updated | A a3 inserted")
        self.assertEqual(self.results("1", "--table", "c"), "C 9 inserted | C 10 inserted")
        self.assertEqual(self.results("--table", "source.A", "--action", "inserted,updated"), "A a2 updated | A a3 inserted")
        self.assertEqual(self.results("--reason", "cascade", "--limit", "2"), "B b1 deleted | C 9 deleted")
        self.ebb("results", "--format", "table", says=["Run 2", "deleted: absent from the snapshot", "(6 records)"])

    def test_mistakes(self):
        self.lose_a_family()
        self.ebb("results", "3", status=1, says="the latest is 2")
        self.ebb("results", "--table", "nothing", status=1, says="no table named nothing")
        self.ebb("results", "--reason", "gone", status=2, says="absent")

    def test_a_held_run_shows_its_sample(self):
        token = self.hold()
        self.ebb("results", "--format", "table", says=f"--approve {token}")
        rows = self.ebb("results", "--format", "json").json
        self.assertEqual({row["action"] for row in rows}, {"held"})
        self.assertTrue(all(20 <= int(row["key"]) < 40 for row in rows))

    def test_a_key_is_no_formula_in_a_spreadsheet(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id]")
        self.load(T="id | =1+1 | @a | -5")
        keys = [row["key"] for row in csv.DictReader(io.StringIO(self.ebb("results").out))]
        self.assertEqual(keys, ["-5", "'=1+1", "'@a"])
        self.assertEqual(self.results(), "T -5 inserted | T =1+1 inserted | T @a inserted")


class WhyGone(ReportTest):
    def test_a_cascade_is_followed_to_its_start(self):
        self.lose_a_family()
        self.ebb("why", "C", "9", says=["C 9 is gone", "Run 1, 2026-01-01 00:00:00", "inserted", "(B b1)",
                                        "A a1 was deleted: absent from the snapshot"])

    def test_what_went_along_and_came_back(self):
        self.lose_a_family()
        self.ebb("why", "A", "a1", says=["A a1 is deleted: absent", "ISDELETED", "went 1 row of B: b1.",
                                         "went 2 rows of C: 9, 10.", "ebb restore A a1"])
        self.ebb("restore", "A", "a1")
        text = self.ebb("why", "A", "a1", says=["is live", "by hand", "came back 1 row of B: b1."]).out
        self.assertNotIn("still had it", text)

    def test_facts_as_rows_and_filters(self):
        self.lose_a_family()

        def history(*flags):
            facts = self.ebb("why", "B", "b1", "--format", "json", *flags).json
            return [(fact["run"], fact["action"], fact["reason"]) for fact in facts if fact["action"]]

        self.assertEqual(history(), [(1, "inserted", None), (2, "deleted", "cascade")])
        self.assertEqual(history("--limit", "1"), [(2, "deleted", "cascade")])
        self.assertEqual(history("--action", "inserted"), [(1, "inserted", None)])

    def test_a_remembered_directive_keeps_a_row_out(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] LUD[seen] DELETEDAT[gone]")
        self.load(T="id,seen,gone | 1,2026-01-01, | 2,2026-01-01,2026-02-01")
        for _ in range(3):
            self.load(T="id,seen,gone | 2,2026-01-15,")
        self.ebb("why", "T", "2", says=["is not in the table", "marked as deleted, but not in the table", "T.csv line 3",
                                        "2 more times, last in run 4", "deletion as of 2026-02-01"])

    def test_a_listed_row_is_kept_out(self):
        self.script("""
            IMPORT SOURCE L WITH PRIMARYKEY[id]
            IMPORT SOURCE T WITH PRIMARYKEY[id] THEN DELETE [L[id] MATCHING [id]]
        """)
        self.load(L="id | 2", T="id | 1 | 2")
        self.ebb("why", "T", "2", says=["is not in the table", "kept out: named in a delete list"])


class WhyStillHere(ReportTest):
    def test_no_delete_clause(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id]")
        self.load(T="id | 1 | 2")
        self.load(T="id | 1")
        text = self.ebb("why", "T", "2", says=["is live", "What could delete it", "nothing"]).out
        self.assertNotIn("still had it", text)

    def test_delivered_silent_or_missing(self):
        self.lose_a_family()
        self.ebb("why", "A", "a2", says=["updated", "A.csv line 2", "in run 2, still had it"])
        self.load(A="id,v")
        self.ebb("why", "A", "a2", says="run 3, A came with no rows")
        self.load(B="id,a | b2,a2")
        self.ebb("why", "A", "a2", says="run 4, A was not delivered")

    def test_the_guard(self):
        token = self.hold()
        self.ebb("why", "T", "39", says=["Run 2 would have deleted 20 rows of T", f"--approve {token}"])
        self.ebb("why", "T", "40", says=["not in the table", "The guard held run 2, so it changed no row"])
        self.again("--approve", token)
        self.assertNotIn("guard held", self.ebb("why", "T", "1").out)

    def test_the_stability_window(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES STABILITYPERIOD[5, day]")
        self.load("--now", "2026-03-01", T="id,day,v | 1,2026-01-01,a | 2,2026-01-01,a")
        for run in (2, 3):
            self.load("--now", "2026-03-02", T="id,day,v | 2,2026-01-01,b")
            text = self.ebb("why", "T", "1", says=[f"In run {run} it was absent", "outside the stability window"]).out
            self.assertNotIn("still had it", text)
        self.ebb("why", "T", "2", says="changes that were not applied")
        self.load("--now", "2026-03-02", T="id,day,v | 1,2026-01-01,a | 2,2026-01-01,a")
        self.ebb("why", "T", "1", says="in run 4, still had it")

    def test_systems(self):
        self.script("""
            DEFINE SOURCE P PRIMARYKEY[id]; SYSTEMS[X, Y]; END
            IMPORT SOURCE P WITH TRACKDELETES
        """)
        self.load(files={"X/P.csv": "id | 1 | 2", "Y/P.csv": "id | 2"})
        self.ebb("why", "P", "2", says="The systems X, Y hold it. It has the values of X.")
        self.load(files={"X/P.csv": "id | 1"})
        text = self.ebb("why", "P", "2", says=["System Y holds it", "system Y was not delivered"]).out
        self.assertNotIn("still had it", text)


class WhyKeys(ReportTest):
    def test_keys_match_by_value_and_are_never_rounded(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[n, price, day]")
        self.load(T="n,price,day | 2,2.50,2026-01-01")
        for key in (["2", "2.5", "2026-01-01"], ["2.0", "2.500", "2026-01-01"], ['["2","2.5","2026-01-01"]']):
            self.ebb("why", "T", *key, says='["2","2.5","2026-01-01"] is live')
        for key in (["1.5", "2.5", "2026-01-01"], ["2", "2.501", "2026-01-01"], ["x'", "y", "z"]):
            self.ebb("why", "T", *key, says="the journal has nothing on it")
        self.ebb("why", "T", "2", status=2, says="n, price, day")
        self.ebb("why", "U", "2", status=1, says="no table named U")

    def test_datasets(self):
        self.script("""
            IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES
            DEFINE DATASET V FROM T END
            DEFINE DATASET G ROWSOURCE T; THIS = T[g]; THIS[n] = COUNT(*); GROUPBY[g]; PRIMARYKEY[g]; END
        """)
        self.load(T="id,g | 1,x | it's,y")
        self.load(T="id,g | 1,x")
        self.ebb("why", "G", "x", says=["G x is live", "inserted"])
        self.ebb("why", "G", "y", says="G y is gone: no longer produced")
        self.ebb("why", "V", "it's", says=["is not in the table", r"ebb why source.T 'it'\''s'"])
