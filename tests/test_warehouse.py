"""The warehouse file: runs are all or nothing, the lock, permissions, names and dry runs."""
import os
import random
import resource
import shutil
import signal
import subprocess
import time

from harness import EbbTest, for_seeds, numbered

TRACKED = "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES"


@for_seeds(2)
class AllOrNothing(EbbTest):
    ROWS = 8000

    def setUp(self):
        super().setUp()
        self.script(f"""{TRACKED} HISTORY
            IMPORT SOURCE C PRIMARYKEY[id] DELETETYPE[SOFT] PARENT[T[id] MATCHING [t]]
            DEFINE DATASET G ROWSOURCE C; THIS = C[t]; THIS[n] = COUNT(*); GROUPBY[t]; END""")
        self.db = self.folder / "home" / "w.duckdb"
        self.db.parent.mkdir()

    def next_day(self, day):
        ids = range(day * 500, day * 500 + self.ROWS)
        self.deliver(T=numbered(ids, "id,v", f"{{0}},day {day} of {{0}}"), C=numbered(ids, "id,t", "c{0},{0}"))
        return "run", "main.hrf", "--data", self.data, "--now", f"2026-01-0{day + 1}"

    def digest(self):
        """What a reader sees; None if there is no warehouse yet."""
        if not self.db.exists():
            return None
        with self.client() as db:
            if not db.rows("FROM information_schema.tables"):
                return None
            return [db.rows(f"SELECT count(*), sum(hash(r)) FROM ({query}) r") for query in [
                "SELECT id, v FROM source.T", "SELECT id, t, ISDELETED FROM source.C", "FROM G",
                "SELECT id, v, valid_from, valid_to FROM history.T", "SELECT run, status FROM ebb.runs",
                "SELECT run, table_name, key, action, reason FROM ebb.journal"]]

    def rehearse(self, command):
        """Returns the states before and after the command, and its seconds. rewind() undoes it."""
        shutil.copytree(self.db.parent, self.folder / "saved")
        old, started = self.digest(), time.monotonic()
        self.ebb(*command)
        seconds = time.monotonic() - started
        return old, self.digest(), seconds

    def rewind(self):
        shutil.rmtree(self.db.parent)
        shutil.copytree(self.folder / "saved", self.db.parent)

    def assert_recovers(self, command, old, new):
        state = self.digest()
        self.assertIn(state, (old, new))
        if state == old:
            self.ebb(*command)
            self.assertEqual(self.digest(), new)

    def kill_at_random(self, seed, command):
        old, new, seconds = self.rehearse(command)
        rng = random.Random(seed)
        for start, end in [(0, 0.6), (0.6, 0.8), (0.8, 0.9), (0.9, 1)]:  # the commit comes late
            self.rewind()
            process = self.start(*command)
            time.sleep(seconds * rng.uniform(start, end))
            process.send_signal(rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM]))
            self.finish(process, status=None)
            self.assert_recovers(command, old, new)

    def check_a_killed_first_load(self, seed):
        self.kill_at_random(seed, self.next_day(0))

    def check_a_killed_refresh(self, seed):
        self.ebb(*self.next_day(0))
        self.kill_at_random(seed, self.next_day(1))

    def fill_the_disk(self, command, limits):
        """A limit on the size of files stands in for a full disk. The exit code must tell the truth."""
        old, new, _ = self.rehearse(command)
        for limit in limits:
            def restrict():
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

            self.rewind()
            result = self.ebb(*command, status=None, preexec_fn=restrict)
            self.assertEqual((result.status, self.digest()), (1, old) if result.status else (0, new), result.text)
            self.assertTrue(result.status or limit != limits[0])
            self.assert_recovers(command, old, new)

    def test_a_full_disk_on_the_first_load(self):
        self.fill_the_disk(self.next_day(0), [6000, 200_000, 1_500_000])

    def test_a_full_disk_on_a_refresh(self):
        self.ebb(*self.next_day(0))
        self.fill_the_disk(self.next_day(1), [20_000, self.db.stat().st_size])


class Lock(EbbTest):
    def setUp(self):
        super().setUp()
        self.script("IMPORT SOURCE T PRIMARYKEY[id]")

    def test_a_run_gives_up_and_names_the_holder(self):
        self.load(T="id | 1")
        with self.client(write=True):
            started = time.monotonic()
            self.load("--wait", "1", T="id | 2", status=1, says=[str(os.getpid()), "--wait"])
            self.assertGreaterEqual(time.monotonic() - started, 1)
        self.assert_rows("SELECT id FROM source.T", "1")

    def test_a_run_waits_for_a_reader(self):
        self.load(T="id | 1")
        with self.client():
            process = self.start("run", "main.hrf", "--data", self.deliver(T="id | 2"))
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.7)
        self.finish(process)
        self.assert_rows("SELECT id FROM source.T ORDER BY id", "1 | 2")

    def test_runs_that_race_for_a_new_warehouse_take_turns(self):
        deliveries = [self.deliver(T=f"id | {number}") for number in range(4)]
        for process in [self.start("run", "main.hrf", "--data", data, "--wait", "100") for data in deliveries]:
            self.finish(process)
        self.assert_rows("SELECT (SELECT count(*) FROM source.T), list(run ORDER BY run) FROM ebb.runs", "4,[1, 2, 3, 4]")


class File(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(f"{TRACKED} HISTORY DEFINE DATASET D FROM T END")

    def test_it_is_private_whatever_the_umask(self):
        self.ebb("run", "main.hrf", "--data", self.deliver(T="id | 1"), umask=0)
        self.assertEqual({path.name: path.stat().st_mode & 0o777 for path in self.folder.glob("warehouse*")},
                         {"warehouse.duckdb": 0o600})

    def test_any_name_works(self):
        self.deliver(T="id | 1")
        for name in ["ebb.duckdb", "source.db", "main", "history.duckdb", "temp.duckdb", "system.duckdb", "w.csv",
                     "it's \"a\" [b]*?.duckdb", ":memory:", "notes:2026", "größe", ".hidden"]:
            with self.subTest(name):
                self.again("--db", name)
                self.assertTrue((self.folder / name).is_file())
                result = self.ebb("query", "--db", name, "--format", "csv",
                                  "SELECT count(*) AS n FROM D, source.T, history.T h, ebb.runs, "
                                  "(FROM ebb.journal WHERE table_name = 'T')")
                self.assertEqual(result.out.split(), ["n", "1"])

    def test_it_can_be_renamed(self):
        self.load(T="id | 1 | 2")
        self.db = self.db.rename(self.folder / "renamed.duckdb")
        self.assert_rows("SELECT count(*) FROM D", "2")
        self.load(T="id | 1")
        self.assert_journal("2,deleted,absent", "T")

    def test_a_file_that_is_no_warehouse_is_left_alone(self):
        path = self.write("notes.csv", numbered(range(5000)))
        self.load("--db", path, T="id | 1", status=1, says="notes.csv")
        self.assertEqual(path.read_text(), numbered(range(5000)))

    def test_reading_creates_no_warehouse(self):
        self.ebb("query", "SELECT 1", status=1, says="warehouse.duckdb")
        self.assertFalse(self.db.exists())

    def test_a_newer_format_is_refused(self):
        self.load(T="id | 1")
        with self.client(write=True) as db:
            db.execute("UPDATE ebb.format SET version = 999")
        with self.unchanged():
            self.again(status=1, says=["999", "newer"])
            self.ebb("runs", status=1, says="999")


class DryRun(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(f"{TRACKED} DELETETYPE[SOFT] HISTORY DEFINE DATASET D FROM T END")

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_foretells(self, *command):
        before = self.files()
        dry = self.ebb(*command, "--json", "--dry-run").json
        self.assertTrue(self.files() == before, "the dry run wrote something")
        self.assertEqual(dry["status"], "dry-run")
        self.assertEqual(dry["tables"], self.ebb(*command, "--json").json["tables"])

    def test_a_first_load_a_refresh_and_a_restore(self):
        self.assert_foretells("run", "main.hrf", "--data", self.deliver(T="id,v | 1,a | 2,b"))
        self.assert_foretells("run", "main.hrf", "--data", self.deliver(T="id,v,w | 1,x,y | 3,c,z"))
        self.assert_foretells("restore", "T", "2")

    def test_it_fails_as_the_run_would(self):
        self.load("--dry-run", T="id,v | 1,a | 1,b", status=1, says="T.csv")
        self.assertFalse(self.db.exists())
