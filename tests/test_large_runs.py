"""Runs that change thousands of rows take short cuts: packed journal entries, bitmaps of keys, and
rows written in bulk. They must leave what the general path leaves, and what a plain model expects."""
import random

from harness import EbbTest, for_seeds

ROWS = 24000

KEYS = {"dense": lambda n: str(n), "signed": lambda n: str((n - ROWS // 2) * 3),
        "sparse": lambda n: str((n - ROWS // 2) * 300_000_000_000_007), "text": lambda n: f"k{n}"}

SCRIPT = """
    IMPORT SOURCE HEADS PRIMARYKEY[head] TRACKDELETES MAXDELETES[100 PERCENT]
    IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES MAXDELETES[100 PERCENT] {clauses}
    DEFINE DATASET D ROWSOURCE T INNER JOIN HEADS ON T.head = HEADS.head; THIS = T[id, v]; THIS = HEADS[name];
        PRIMARYKEY[id]; END"""
PARENT = "PARENT[HEADS[head] MATCHING [head]]"


def lines(header, rows):
    return "".join(f"{','.join(map(str, row))}\n" for row in [[header], *rows])


class Large(EbbTest):
    def night(self, day, **sources):
        """Runs the script on two warehouses, with and without the fast path."""
        run = ("run", "main.hrf", "--data", self.deliver(**sources).name, "--now", f"2026-01-0{day}", "--json")
        fast, plain = self.ebb(*run).json, self.ebb(*run, "--no-fast-path", "--db", "plain.duckdb").json
        for table in [*fast["tables"].values(), *plain["tables"].values()]:
            table.pop("parsed", None)
        self.assertEqual(fast["tables"], plain["tables"])

    def same(self, *args):
        answer = self.ebb(*args).out
        self.assertEqual(answer.splitlines(), self.ebb(*args, "--db", "plain.duckdb").out.splitlines())
        return answer

    def same_rows(self, *tables):
        for table in tables:
            self.same("query", f"SELECT COLUMNS(c -> c NOT LIKE '\\_ebb\\_%' ESCAPE '\\') FROM {table} ORDER BY ALL")


@for_seeds(4)
class RandomNights(Large):
    def check_paths_and_model_agree(self, seed):
        rng = random.Random(seed)
        key = list(KEYS.values())[seed % len(KEYS)]
        soft = rng.random() < 0.3
        self.script(SCRIPT.format(clauses="DELETETYPE[SOFT]" * soft + " HISTORY" * (rng.random() < 0.3)))
        heads = lines("head,name", [(n, f"h{n}") for n in range(10)])
        live, dead, expected = {}, set(), []
        for day, (gone, changed) in enumerate([(0.1, 0), *rng.sample([(0.2, 0.15), (0.1, 1), (0.02, 0.9)], 2)], 1):
            rows = {key(n): live.get(key(n), 0) + (rng.random() < changed) for n in range(ROWS) if rng.random() > gone}
            order = rng.sample(list(rows), len(rows)) if rng.random() < 0.5 else list(rows)
            self.night(day, HEADS=heads, T=lines("id,head,v", [(id, len(id) % 10, rows[id]) for id in order]))
            expected += [(str(day), id, "deleted") for id in live.keys() - rows.keys()]
            expected += [(str(day), id, "restored" if id in dead else "inserted") for id in rows.keys() - live.keys()]
            expected += [(str(day), id, "updated") for id in rows.keys() & live.keys() if rows[id] != live[id]]
            dead = (dead | live.keys()) - rows.keys() if soft else dead
            live = rows
        self.assertEqual(dict(self.rows("SELECT id, v FROM main.D")), {id: str(v) for id, v in live.items()})
        self.assertEqual(sorted(self.rows("SELECT run, key, action FROM ebb.journal WHERE table_name = 'T'")),
                         sorted(expected))
        self.same_rows("source.T", "main.D", "ebb.journal")


class SmallFeed(Large):
    def test_rows_of_a_large_table_are_compared_by_value_where_their_versions_tie(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] LUD[version]")
        self.night(1, T=lines("id,version,v", [(n, 1, "a") for n in range(100000)]))
        self.night(2, T="id,version,v | 1,1,a | 2,1,b | 3,2,a | 4,0,b | -1,1,a")
        self.assert_journal("-1,inserted, | 2,updated, | 3,updated, | 4,ignored,outdated")


class PackedJournal(Large):
    def cascade(self, clauses=""):
        self.script(SCRIPT.format(clauses=f"{PARENT} {clauses}"))
        self.night(1, HEADS="head,name | 0,a | 1,b | 2,c", T=lines("id,head,v", [(n, n % 3, 0) for n in range(18000)]))
        self.night(2, HEADS="head,name | 1,b | 2,c")
        self.assert_rows("SELECT count(*) FROM ebb.packed", "12000")

    def test_reports_read_packed_entries(self):
        self.cascade()
        self.same_rows("ebb.journal")
        self.assertRegex(self.same("why", "T", "3"), r"(?s)first load.*HEADS 0")
        self.assertIn("6,000", self.same("why", "HEADS", "0"))
        self.assertEqual(self.same("results", "--table", "T", "--format", "csv").count("cascade"), 6000)

    def test_a_change_feed_has_packed_deletions(self):
        self.cascade()
        self.ebb("export", "D", "--since", "1", "--to", "feed.csv")
        self.assertEqual(len((self.folder / "feed.csv").read_text().splitlines()), 6001)

    def test_a_run_is_restored_from_packed_entries(self):
        self.script(SCRIPT.format(clauses="DELETETYPE[SOFT]"))
        self.night(1, HEADS="head,name | 0,a", T=lines("id,head,v", [(n, 0, 0) for n in range(6001)]))
        self.night(2, T="id,head,v | 0,0,0")
        for db in (self.db, "plain.duckdb"):
            self.ebb("restore", "--run", "2", "--now", "2026-01-03", "--db", db)
        self.assert_rows("SELECT count(*) FROM main.D", "6001")
        self.same_rows("ebb.journal")

    def test_erasure_reaches_packed_entries(self):
        self.cascade()
        for db in (self.db, "plain.duckdb"):
            self.ebb("erase", "T", "3", "--yes", "--now", "2026-01-03", "--db", db)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE key = '3'", "0")
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE key = '6'", "4")
        self.same_rows("ebb.journal")


class ReadByOthers(Large):
    """Other sources decide by a table's rows as they were before the run, and by its changes."""
    eager = True

    def test_a_condition_sees_the_rows_that_were_stored(self):
        held = "EXISTS(STORED HOLDS AS h WHERE h.item = id)"
        for clause, second, entries in (
                (f"DELETEDIF(v = 'gone') PROTECTEDIF({held})", "gone",
                 "1,ignored,protected | 1,updated, | 2,deleted,directive | 3,deleted,directive"),
                (f"OUTDATEDIF({held})", "b", "1,ignored,outdated | 2,updated, | 3,updated,"),
                (f"DELETEWHERE({held})", None, "1,deleted,scope")):
            with self.subTest(clause):
                self.setUp()
                self.script(f"IMPORT SOURCE HOLDS PRIMARYKEY[hold]\nIMPORT SOURCE T PRIMARYKEY[id] {clause}")
                self.night(1, HOLDS="hold,item | 7,1", T="id,v | 1,a | 2,a | 3,a | 4,a")
                self.night(2, HOLDS="hold,item | 7,2 | 8,3",
                           T=lines("id,v", [(n, second) for n in (1, 2, 3)] if second else [(4, "a")]))
                self.assert_journal(entries, "T")

    def test_children_return_under_a_new_or_changed_parent(self):
        self.script("""IMPORT SOURCE P PRIMARYKEY[id] TRACKDELETES DELETETYPE[SOFT]
                       IMPORT SOURCE C PRIMARYKEY[id] DELETETYPE[SOFT] PARENT[P[code] MATCHING [code]]""")
        self.night(1, P="id,code | 1,a | 2,b | 3,c", C="id,code | 10,a | 20,b")
        self.night(2, P="id,code | 3,c")
        self.night(3, P="id,code | 3,a | 4,b")
        self.assert_journal("10,restored,cascade | 20,restored,cascade", "C")

    def test_rights_go_by_the_agency_that_was_stored(self):
        self.script("""IMPORT SOURCE P PRIMARYKEY[id] AGENCY[agency]
                       IMPORT SOURCE C PRIMARYKEY[id] DELETEDIF(v = 'gone') PARENT[P[id] MATCHING [p]]
                           RIGHTS['own', 'any']""")
        self.load(P="id,agency | 1,theirs", C="id,p,v | 10,1,a")
        self.ebb("user", "add", "kim", "--agency", "ours", "--rights", "own")
        self.load("--user", "kim", P="id,agency | 1,ours", C="id,p,v | 10,1,gone")
        self.assert_journal("10,ignored,denied | 10,updated,", "C")
