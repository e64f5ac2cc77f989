"""ebb erase: what goes, what stays out, and the rewritten file."""
import os
import pty
import random
import subprocess

from harness import EbbTest, for_seeds
from hmis_support import PROJECTS, HmisTest
from test_hmis_xml import document, record

PEOPLE = "IMPORT SOURCE P PRIMARYKEY[pid] TRACKDELETES "
ORDERS = "IMPORT SOURCE O PRIMARYKEY[oid] TRACKDELETES PARENT[P[pid] MATCHING [who]] "
LINES = "IMPORT SOURCE L PRIMARYKEY[lid] TRACKDELETES PARENT[O[oid] MATCHING [ord]] "
SOFT = "DELETETYPE[SOFT] "
# Everything about the person to be erased has QZ in it.
P = "pid,name | QZ1,QZ-Ada | p2,Bo"
O = "oid,who,total | QZo1,QZ1,5 | o2,p2,7"
L = "lid,ord,item | QZl1,QZo1,QZ-tea | l2,o2,jam"


class EraseTest(EbbTest):
    def erase(self, *words, **expected):
        return self.ebb("erase", *(words or ("P", "QZ1")), "--yes", **expected)

    def mentions(self):
        return {name: [row for row in rows if "QZ" in str(row)] for name, rows in self.contents().items()
                if "QZ" in str(rows)}

    def assert_erases(self, *words):
        self.assertTrue(self.mentions())
        self.erase(*words)
        self.assertEqual(self.mentions(), {})


class Sources(EraseTest):
    def test_descendants_go_live_or_deleted(self):
        self.script(PEOPLE + "HISTORY " + ORDERS + SOFT + LINES + "HISTORY")
        self.load(P=P, O=O + " | QZo3,QZ1,9", L=L + " | QZl3,QZo3,QZ-oil")
        self.load(P=P.replace("Ada", "Eve"), O=O, L=L)
        self.assert_erases()
        self.assert_rows("SELECT pid, oid, lid FROM source.P, source.O, source.L", "p2,o2,l2")
        self.assert_rows("SELECT table_name, key FROM ebb.journal ORDER BY ALL", "L,l2 | O,o2 | P,p2")
        self.assert_rows("SELECT command, status FROM ebb.runs WHERE run = 3", "erase,applied")

    def test_a_row_that_only_the_journal_knows(self):
        self.script(PEOPLE + ORDERS + LINES + SOFT)
        self.load(P=P, O=O, L=L)
        self.load(P="pid,name | p2,Bo", O=O + " | QZo4,QZ1,1", L=L)
        self.assert_erases()

    def test_a_gone_child_whose_key_holds_its_parents(self):
        self.script(PEOPLE + "IMPORT SOURCE V PRIMARYKEY[day, who] TRACKDELETES PARENT[P[pid] MATCHING [who]]")
        self.load(P=P, V="day,who | 1,QZ1 | 1,p2")
        self.load(V="day,who | 1,p2")
        self.assert_erases()

    def test_a_child_that_has_moved_loses_only_its_old_version(self):
        self.script(PEOPLE + ORDERS + SOFT + "HISTORY")
        self.load(P=P, O="oid,who | o1,QZ1")
        self.load(P="pid,name | p2,Bo")
        self.load(O="oid,who | o1,p2")
        self.assert_erases()
        self.assert_rows("SELECT oid, who FROM history.O", "o1,p2")
        self.assertEqual(self.again("--no-fast-path", "--json").json["tables"]["O"]["ignored"], 0)

    def test_track_sets_lists_directives_and_outranked_systems(self):
        self.script("""DEFINE SOURCE P SYSTEMS[A, B]; END
            IMPORT SOURCE GONE
            IMPORT SOURCE P PRIMARYKEY[pid] TRACKDELETES
            IMPORT SOURCE O PRIMARYKEY[oid] TRACKDELETES IN [MISSING] PARENT[P[pid] MATCHING [who]]
            IMPORT SOURCE L PRIMARYKEY[lid] DELETEDAT[at] PARENT[O[oid] MATCHING [ord]] THEN DELETE [GONE[x] MATCHING [lid]]
            IMPORT SOURCE N PRIMARYKEY[nid] ERASEWITH[P[pid] MATCHING [about]]""")
        self.load(files={"A/P.csv": P, "B/P.csv": P.replace("Ada", "Eve")}, O=O, GONE="x | l9", N="nid,about | n1,QZ1",
                  L="lid,ord,at | QZl1,QZo1, | QZl2,QZo1,")
        self.load(O="oid,who,total | o2,p2,7")
        self.assertIn("source.MISSING", self.mentions())
        self.assert_erases()
        self.load(L="lid,ord,at | QZl7,o2, | QZl8,o2,2026-01-01", GONE="x | l9 | QZl7")
        self.erase("L", "QZl7")
        self.assert_erases("L", "QZl8")
        self.again(says="erased")
        self.assertEqual(self.mentions(), {})

    def test_samples_and_notes_of_earlier_runs(self):
        self.script(PEOPLE + SOFT)
        self.load(P=P)
        self.load("--max-deletes", "0", P="pid,name | p2,Bo", status=3)
        self.ebb("restore", "P", "QZ1", says="live already")
        self.assertEqual(len(self.mentions()["ebb.runs"]), 2)
        self.assert_erases()

    def test_a_table_may_be_its_own_parent_and_text_may_match_a_number(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] PARENT[T[id] MATCHING [up]]")
        self.load(T="id,up,v | 1,003,QZ | 2,001,QZ | 3,002,QZ | 4,003,QZ | 5,,x")
        self.assert_erases("T", "2")
        self.load(T="id,up,v | 8,07,QZ | 7,06,QZ | 6,04,QZ | 9,05,x")
        self.assert_rows("SELECT id FROM source.T ORDER BY id", "5 | 9")

    def test_a_child_that_another_parent_shares_stays(self):
        self.script(PEOPLE + "IMPORT SOURCE H PRIMARYKEY[hid] PARENT[P[home] MATCHING [home]]")
        self.load(P="pid,home | p1,h | p2,h", H="hid,home | 1,h")
        self.erase("P", "p1")
        self.assert_rows("SELECT count(*) FROM source.H", "1")
        self.erase("P", "p2")
        self.assert_rows("SELECT count(*) FROM source.H", "0")

    def test_an_unlinked_table_is_pointed_out(self):
        self.script(PEOPLE + "IMPORT SOURCE N PRIMARYKEY[nid]")
        self.load(P=P, N="nid,pid | 1,QZ1")
        self.erase(says="N keeps 1 row with the same pid")

    def test_a_link_may_not_cross_from_senders_to_none(self):
        self.script(PEOPLE + "IMPORT SOURCE N PRIMARYKEY[nid] SENDER[s] ERASEWITH[P[pid] MATCHING [about]]")
        self.ebb("check", "main.hrf", status=1, says="both have a SENDER")

    def test_a_synced_table(self):
        self.write("t.csv", "a,b,v | 1,2.50,QZ | 1,3,x")
        self.ebb("sync", "t.csv", "--key", "a,b")
        self.assert_erases("t", "1", "2.5")
        self.ebb("sync", "t.csv", "--key", "a,b", says="1 ignored: erased earlier")
        self.assert_rows("SELECT v FROM t", "x")


class FormerChildren(EraseTest):
    """Rows that were removed for good, for a reason of their own, before the erasure."""

    def assert_journalled(self, expected):
        self.assert_rows("SELECT DISTINCT key FROM ebb.journal WHERE table_name <> 'P' ORDER BY 1", expected)

    def test_at_any_depth(self):
        self.script(PEOPLE + ORDERS + LINES)
        self.load(P=P, O=O + " | o3,p2,1 | QZo4,QZ1,1", L=L + " | QZl3,QZo1,oil | l4,o3,oil")
        self.load(L=L)
        self.load(O="oid,who,total | o2,p2,7 | QZo4,QZ1,1")
        self.assert_erases()
        self.assert_journalled("l2 | l4 | o2 | o3")
        self.assert_rows("SELECT key FROM ebb.former_2 UNION ALL SELECT key FROM ebb.former_3 ORDER BY 1", "l4 | o3")

    def test_the_last_parent_counts(self):
        self.script(PEOPLE + ORDERS)
        self.load(P=P, O="oid,who | o1,QZ1 | o2,QZ1 | QZo3,p2 | o4,p2")
        self.load(O="oid,who | o4,p2")
        self.load(O="oid,who | o1,p2 | o2,p2 | QZo3,QZ1 | o4,p2")
        self.load(O="oid,who | o1,p2 | o4,p2")
        self.assert_erases()
        self.assert_journalled("o1 | o2 | o4")
        self.assert_rows("SELECT key, run FROM ebb.former_2", "o2,4")

    def test_one_that_went_with_its_other_parent_or_was_kept_out(self):
        self.script(PEOPLE + "IMPORT SOURCE S PRIMARYKEY[sid] TRACKDELETES IMPORT SOURCE BAD "
                    "IMPORT SOURCE O PRIMARYKEY[oid] PARENT[S[sid] MATCHING [shop]] ERASEWITH[P[pid] MATCHING [who]] "
                    "THEN DELETE [BAD[shop] MATCHING [shop]]")
        self.load(P=P, S="sid | a | b", BAD="shop | c", O="oid,who,shop | QZo1,QZ1,a | o2,p2,a | QZo3,QZ1,c")
        self.again()
        self.load(S="sid | b")
        self.assert_erases()
        self.assert_journalled("a | b | o2")

    def test_a_directive_and_a_number_for_text(self):
        self.script(PEOPLE + ORDERS + "DELETEDAT[at]")
        self.load(P="pid | 7 | 8", O="oid,who,at | QZo1,007, | o2,008,")
        self.load(O="oid,who,at | QZo1,,2026-01-01 | o2,008,")
        self.assert_erases("P", "7")

    def test_the_key_of_one_that_left_before_the_link_is_erased_by_itself(self):
        self.script(PEOPLE + "IMPORT SOURCE O PRIMARYKEY[oid] TRACKDELETES")
        self.load(P=P, O=O)
        self.load(O="oid,who,total | o2,p2,7")
        self.script(PEOPLE + ORDERS)
        self.again()
        self.erase()
        self.assert_erases("O", "QZo1")


class DatasetLists(EraseTest):
    LIST = "IMPORT SOURCE X "

    def test_a_list_of_keys_through_another_dataset(self):
        self.script(PEOPLE + self.LIST + """
            DEFINE DATASET A ROWSOURCE P; THIS[person, name] = P[pid, name]; END
            DEFINE DATASET D ROWSOURCE A; THIS[id, name] = A[person, name]; DELETESOURCE X[x] MATCHING [id]; END""")
        self.load(P=P + " | p3,Cy", X="x,why | QZ1,QZ-asked | p3,asked")
        self.assert_erases()
        self.again(says="erased")
        self.assertEqual(self.mentions(), {})
        self.assert_rows("SELECT x, id FROM source.X, D", "p3,p2")

    def test_lists_of_descendants_and_of_links(self):
        self.script(PEOPLE + ORDERS + self.LIST + """PRIMARYKEY[n] TRACKDELETES IMPORT SOURCE Y
            DEFINE DATASET D ROWSOURCE O; THIS = O; DELETESOURCE X[x] MATCHING [who]; DELETESOURCE Y[y] MATCHING [oid]; END""")
        self.load(P=P, O=O, X="n,x | QZn1,QZ1 | QZn2,QZ1 | n3,p9", Y="y | QZo1 | o2")
        self.load(X="n,x | QZn1,QZ1 | n3,p9")
        self.assert_erases()
        self.assert_rows("SELECT x, y FROM source.X, source.Y", "p9,o2")

    def test_a_list_that_also_names_other_things_stays(self):
        for other in ("DEFINE DATASET E ROWSOURCE S; THIS = S; DELETESOURCE X[x] MATCHING [sid]; END",
                      "IMPORT SOURCE T PRIMARYKEY[sid] THEN DELETE [X[x] MATCHING [n]]"):
            self.db.unlink(missing_ok=True)
            self.script(PEOPLE + self.LIST + "IMPORT SOURCE S PRIMARYKEY[sid] "
                        "DEFINE DATASET D ROWSOURCE P; THIS = P; DELETESOURCE X[x] MATCHING [pid]; END " + other)
            self.load(P="pid | 1 | 2", S="sid | 1", T="sid,n | 5,1", X="x | 1")
            self.erase("P", "1")
            self.assert_rows("SELECT x FROM source.X", "1")


class KeepingOut(EraseTest):
    def setUp(self):
        super().setUp()
        self.script(LINES + ORDERS + PEOPLE)
        self.load(P=P, O=O, L=L)
        self.erase()

    def test_on_either_path_and_after_a_rebuild(self):
        for flags in [], ["--no-fast-path"], ["--rebuild", "P", "--rebuild", "L"]:
            self.load(*flags, P=P, O=O + " | QZo5,QZ1,1", L=L + " | QZl5,QZo5,QZ")
            self.assert_rows("SELECT table_name, key, count(*) FROM ebb.journal WHERE reason = 'erased' AND action = 'ignored' "
                             "AND run = (SELECT max(run) FROM ebb.runs) GROUP BY ALL ORDER BY 1", "L,,2 | O,,2 | P,,1")
            self.assertEqual(self.mentions(), {})

    def test_a_late_grandchild_stays_out_until_its_parent_belongs_to_another(self):
        self.load(O=O + " | o5,QZ1,1")
        self.load(L=L + " | l5,o5,tea")
        self.assert_rows("SELECT lid FROM source.L", "l2")
        self.load(O=O + " | o5,p2,1", L=L + " | l5,o5,tea")
        self.assert_rows("SELECT lid FROM source.L ORDER BY 1", "l2 | l5")

    def test_erasing_again_is_harmless(self):
        self.erase(says="erased before")

    def test_the_hash_depends_on_the_warehouse(self):
        hashes = set(self.rows("SELECT hash FROM ebb.erased"))
        self.db.unlink()
        self.load(P=P, O=O, L=L)
        self.erase()
        self.assertEqual((len(hashes), hashes & set(self.rows("SELECT hash FROM ebb.erased"))), (3, set()))


class Datasets(EraseTest):
    KEEP = " DISABLE DELETEPROPAGATION FOR ALL DATASETS"
    JOIN = "DEFINE DATASET D ROWSOURCE O INNER JOIN P ON O.who = P.pid; "

    def retain(self, datasets):
        """Loads the person, and then deletes everybody's first order."""
        self.script(PEOPLE + ORDERS + datasets)
        self.load(P=P, O=O + " | QZo3,QZ1,1 | o4,p2,2")
        self.load(O="oid,who,total | QZo3,QZ1,1 | o4,p2,2")

    def test_a_retained_row_is_traced_by_its_link(self):
        self.retain(self.JOIN + "THIS = O; THIS = P[name]; END DEFINE DATASET E ROWSOURCE D; THIS = D[oid, who]; END" + self.KEEP)
        self.assert_erases()
        self.assert_rows("SELECT oid FROM D JOIN E USING (oid) ORDER BY 1", "o2 | o4")

    def test_a_flagged_row(self):
        self.script(PEOPLE + "DEFINE DATASET D ROWSOURCE P; THIS[who, name] = P[pid, name]; DELETETYPE[SOFT]; END")
        self.load(P=P + " | p3,Cy")
        self.load(P="pid,name | p2,Bo")
        self.assert_erases()
        self.assert_rows("SELECT who, ISDELETED FROM D ORDER BY 1", "p2,false | p3,true")

    def test_it_refuses_what_it_cannot_trace_until_that_is_rebuilt(self):
        self.retain(self.JOIN + "THIS = O[oid]; THIS = P[name]; END" + self.KEEP)
        with self.unchanged():
            self.erase(status=1, says=["dataset D retains 1 row", "--rebuild main.D"])
            self.erase("P", "QZ1", "--rebuild", "O", status=2, says="only datasets")
        self.erase("P", "QZ1", "--rebuild", "main.D")
        self.assert_rows("SELECT oid, name FROM D", "o4,Bo")

    def test_totals_and_keys_made_of_values(self):
        self.script(PEOPLE + ORDERS + """
            DEFINE DATASET NAMES ROWSOURCE P; THIS[name] = UPPER(P.name); THIS[n] = COUNT(*); GROUPBY[name]; END
            DEFINE DATASET SUMS ROWSOURCE O; THIS[kind] = 'all'; THIS[total] = SUM(O.total); GROUPBY[kind]; END""" + self.KEEP.replace("ALL DATASETS", "DATASETS[SUMS]"))
        self.load(P=P, O=O)
        self.load(P=P.replace("Ada", "Eve"))
        self.assert_erases()
        self.assert_rows("SELECT name, total FROM NAMES, SUMS", "BO,7")

    def test_a_dataset_that_has_left_the_script(self):
        self.script(PEOPLE + "DEFINE DATASET D FROM P END DEFINE VERSIONED DATASET V ROWSOURCE P; THIS = P; THIS[x] = 1 + 1; END" + self.KEEP)
        self.load(P=P)
        self.script(PEOPLE)
        self.again()
        self.erase(status=1, says="dataset D is no longer in the script")
        self.assert_erases("P", "QZ1", "--rebuild", "D")


@for_seeds(3)
class AsIfNeverDelivered(EraseTest):
    """One warehouse gets everything and erases a person. Another never gets that person's rows."""

    def day(self, rng):
        some = lambda count: [n for n in range(count) if rng.random() < 0.8]
        return {"P": ["pid,name", "p,x"] + [f"p{n},{n}:{rng.randrange(2)}" for n in some(5)],
                "O": ["oid,who,total", "o,p,1"] + [f"o{n},p{n % 5},{rng.randrange(3)}" for n in some(15)],
                "L": ["lid,ord,who", "l,o,p"] + [f"l{n},o{n % 15},p{n % 5}" for n in some(30)]}

    def seen(self):
        with self.client() as db:
            return [db.rows(f"{query} ORDER BY ALL") for query in [
                "FROM D", "FROM F", "FROM G", "SELECT lid FROM source.L", "FROM history.P", "FROM history.O",
                "SELECT table_name, key, action, reason, effective_at FROM ebb.journal "
                "WHERE table_name IN ('P', 'O', 'L') AND key IS NOT NULL"]]

    def check_random_days(self, seed):
        rng = random.Random(seed)
        effect = lambda: rng.choice(["", SOFT]) + "HISTORY "
        self.script(PEOPLE + effect() + ORDERS + effect() + LINES + effect() + """ERASEWITH[P[pid] MATCHING [who]]
            DEFINE DATASET D ROWSOURCE O INNER JOIN P ON O.who = P.pid; THIS = O[oid, who, total]; THIS = P[name]; END
            DEFINE DATASET F ROWSOURCE P; THIS = P[pid, name]; DELETETYPE[SOFT[gone]]; END
            DEFINE DATASET G ROWSOURCE O; THIS = O[total]; THIS[n] = COUNT(*); GROUPBY[total]; END
            DISABLE DELETEPROPAGATION FOR DATASETS[D]""")
        full, spared, person = self.db, self.folder / "spared.duckdb", f"p{rng.randrange(5)}"
        for number in range(1, 7):
            day = self.day(rng)
            flags = ["--now", f"2026-01-0{number}", "--max-deletes", "100%"] + rng.choice([[], ["--no-fast-path"]])
            self.db = spared
            self.load(*flags, **{name: " | ".join(line for line in lines if person not in line.split(","))
                                 for name, lines in day.items()})
            expected = self.seen()
            self.db = full
            self.load(*flags, **{name: " | ".join(lines) for name, lines in day.items()})
            if number == 4:
                self.erase("P", person)
            if number >= 4:
                self.assertEqual(self.seen(), expected)


class Asking(EraseTest):
    def setUp(self):
        super().setUp()
        self.script(PEOPLE + "DEFINE DATASET D FROM P END")
        self.load(P=P)

    def answer(self, text, **expected):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        os.write(keyboard, text)
        self.ebb("erase", "P", "QZ1", stdin=terminal, **expected)

    def test_a_terminal_is_shown_what_would_go(self):
        with self.unchanged():
            self.answer(b"\n", status=1, says=["1 deleted: erased", "type yes", "nothing was erased"])
        self.answer(b"yes\n", says="Run 2 applied")
        self.assertEqual(self.mentions(), {})

    def test_refusals_and_dry_runs_leave_the_file_alone(self):
        before, files = self.db.read_bytes(), set(self.folder.iterdir())
        self.ebb("erase", "P", "QZ1", status=2, says="--yes")
        self.assertEqual(self.ebb("erase", "P", "QZ1", "--dry-run", "--json").json["tables"]["P"]["deleted"], 1)
        self.erase("P", "nobody", status=1, says="no trace")
        self.erase("D", "QZ1", status=1, says="is a dataset")
        self.erase("P", "QZ1", "more", status=2, says="one value for each column")
        self.assertEqual((self.db.read_bytes(), set(self.folder.iterdir())), (before, files))


class File(EraseTest):
    def setUp(self):
        super().setUp()
        self.script(PEOPLE + "HISTORY " + ORDERS + SOFT + "DEFINE DATASET D ROWSOURCE P; THIS = P; DELETETYPE[SOFT]; END")

    def test_the_bytes_are_gone(self):
        """DuckDB may compress text beyond recognition, so each value is first shown to be visible."""
        secrets = [b"key-7c1e9a04", b"old-name-52d8f3b6", b"new-name-e90b417d", b"order-a3f65c28"]
        key, old, new, order = (secret.decode() for secret in secrets)
        self.load(P=f"pid,name | {key},{old} | p2,kept-6b0d92e1", O=f"oid,who | {order},{key} | o2,p2")
        self.load(P=f"pid,name | {key},{new} | p2,kept-6b0d92e1")
        self.load(P="pid,name | p2,kept-6b0d92e1")
        stored = lambda: b"".join(path.read_bytes() for path in self.folder.glob("warehouse*"))
        self.assertEqual([secret for secret in secrets if secret in stored()], secrets)
        self.erase("P", key)
        self.load(P=f"pid,name | {key},{new} | p2,kept-6b0d92e1", O=f"oid,who | {order},{key} | o2,p2")
        self.assertEqual([secret for secret in secrets if secret in stored()], [])
        self.assertIn(b"kept-6b0d92e1", stored())

    def test_the_users_own_objects_and_the_permissions_survive(self):
        self.load(P=P, O=O)
        with self.client(write=True) as db:
            db.execute("""CREATE SCHEMA mine; CREATE TYPE mood AS ENUM ('up', 'down'); CREATE SEQUENCE serial;
                CREATE TABLE mine.z (id INT PRIMARY KEY DEFAULT nextval('serial'), m mood, twice AS (id * 2));
                CREATE TABLE mine.a (z INT REFERENCES mine.z (id)); CREATE INDEX by_z ON mine.a (z);
                INSERT INTO mine.z (m) VALUES ('up'); INSERT INTO mine.a VALUES (1); COMMENT ON TABLE mine.a IS 'mine';
                CREATE MACRO plus(n) AS n + 1; CREATE VIEW v AS SELECT plus(twice) AS n FROM mine.z;
                CREATE TABLE was (x INT); CREATE VIEW broken AS FROM was; DROP TABLE was""")
        self.db.chmod(0o640)
        self.db = self.folder / "link.duckdb"
        self.db.symlink_to("warehouse.duckdb")
        self.erase()
        self.assertEqual((self.db.is_symlink(), self.db.stat().st_mode & 0o777), (True, 0o640))
        with self.client(write=True) as db:
            db.execute("INSERT INTO mine.z (m) VALUES ('down')")
            self.assertEqual(db.rows("FROM v ORDER BY n"), [("3",), ("5",)])
            self.assertEqual(db.rows("SELECT z, comment, index_count FROM mine.a, duckdb_tables WHERE table_name = 'a'"),
                             [("1", "mine", "2")])

    def test_runs_that_wait_meanwhile_write_to_the_new_file(self):
        self.script("IMPORT SOURCE P PRIMARYKEY[pid]")
        self.load(P="pid | a0 | a1 | a2")
        with self.client():
            waiting = [self.start(*command, "--wait", "100") for n in range(3) for command in (
                ("erase", "P", f"a{n}", "--yes"), ("run", "main.hrf", "--data", self.deliver(P=f"pid | b{n}")))]
            self.assertRaises(subprocess.TimeoutExpired, waiting[0].wait, 0.3)
        for process in waiting:
            self.finish(process)
        self.assert_rows("SELECT string_agg(pid, ' ' ORDER BY pid), (SELECT count(*) FROM ebb.runs) FROM source.P", "b0 b1 b2,7")

    def test_what_a_killed_process_left_goes_with_the_next_run(self):
        self.load(P=P, O=O)
        for ending in ".ebb-copy", ".ebb-new", ".ebb-new.wal", ".tmp/duckdb_temp_storage_S32K-0.tmp":
            self.write(f"{self.db}{ending}", "QZ1")
        self.again()
        self.assertEqual(list(self.folder.glob("warehouse*")), [self.db])


class Hmis(HmisTest):
    def test_a_client_of_one_source_with_records_whose_enrollment_never_came(self):
        self.export(Project=PROJECTS, Client="PersonalID,FirstName | C1,Ada | C2,Bo",
                    Enrollment="EnrollmentID,PersonalID,ProjectID | E1,C1,P1 | E2,C2,P1",
                    Services="ServicesID,EnrollmentID,PersonalID | S1,E1,C1 | S2,E2,C2 | S3,E9,C1")
        for source in "north", "south":
            self.send("--source", source)
        self.ebb("erase", "Client", "C1", "--yes", status=1, says="--source")
        self.ebb("erase", "Client", "C1", "--source", "north", "--yes")
        for source, flags in ("north", []), ("north", ["--no-fast-path"]), ("south", ["--no-fast-path"]):
            self.send("--source", source, *flags)
            self.assert_rows("SELECT SourceSystem, ServicesID FROM Services ORDER BY ALL", "north,S2 | south,S1 | south,S2 | south,S3")
        self.assert_rows("SELECT DISTINCT system FROM ebb.journal WHERE key IN ('C1', 'E1', 'S1', 'S3')", "south")
        self.assert_rows("SELECT system, count(*) FROM ebb.journal WHERE reason = 'erased' GROUP BY 1", "north,8")

    def test_the_memory_of_xml_records_goes_and_stays_away(self):
        records = [line for n in (1, 2) for line in (
            record("Client", f"C{n}"), record("Enrollment", f"E{n}", PersonalID=f"C{n}"),
            record("HealthStatus", f"H{n}", on=1, EnrollmentID=f"E{n}", HealthCategory=27, HealthStatus=1))]
        path = self.write("export.xml", document(records))
        self.send(path=path)
        [(before,)] = self.rows("SELECT count(*) FROM ebb.xml_parts")
        self.assertNotEqual(before, "0")
        self.ebb("erase", "Client", "C1", "--yes")
        for _ in "erased", "sent again":
            self.assert_rows("SELECT count(*) * 2 FROM ebb.xml_parts", before)
            self.assertNotRegex(str(self.contents()), r"'(C1|E1|H1)'")
            self.send(path=path)
