"""Faults at chosen moments, by inject_fault.c. Whatever happens, the warehouse is as it was or as
it should be, the exit code says which, and the same command then works.

Each seed tries a few of a command's calls, and always the last ones. EBB_SEEDS tries more.
"""
import gzip
import os
import random
import shutil
import signal
import subprocess

from harness import EBB, ROOT, EbbTest, for_seeds, numbered

SCRIPT = """IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES HISTORY
    IMPORT SOURCE C PRIMARYKEY[id] DELETETYPE[SOFT] PARENT[T[id] MATCHING [t]]
    DEFINE DATASET G ROWSOURCE C; THIS = C[t]; THIS[n] = COUNT(*); GROUPBY[t]; END"""
STATE = ["SELECT id, v FROM source.T", "SELECT id, t, ISDELETED FROM source.C", "FROM G", "FROM history.T",
         "SELECT run, command FROM ebb.runs", "SELECT run, table_name, key, action, reason FROM ebb.journal"]
RUN = ("run", "main.hrf", "--data", "delivery2", "--now", "2026-01-02")
FIRST = ("run", "main.hrf", "--data", "delivery1", "--now", "2026-01-01")
ERASE = ("erase", "T", "5", "--yes", "--now", "2026-01-02")
FULL = "^ebb: cannot write .*w.duckdb.*: No space left on device. Nothing was changed"
APPLIED_UNSAID = r"\Aebb: out of memory\nThe run was applied; .*\n\Z"
NEVER = 1 << 40


@for_seeds(1)
class Faults(EbbTest):
    def setUp(self):
        super().setUp()
        self.sanitized = "libasan" in subprocess.run(["ldd", EBB], capture_output=True, text=True).stdout
        subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", "-D_GNU_SOURCE", *["-DSANITIZED"] * self.sanitized,
                        ROOT / "tests/inject_fault.c", "-o", self.folder / "inject.so"], check=True)
        self.script(SCRIPT)
        self.db = self.folder / "home" / "w.duckdb"
        self.db.parent.mkdir()
        self.load(T=numbered(range(100), "id,v", "{},1"), C=numbered(range(100), "id,t", "c{0},{0}"))
        self.deliver(T=numbered(range(3, 103), "id,v", "{},2"))
        self.input = self.data / "T.csv"
        self.saved = {path: path.read_bytes() for path in (self.db, self.input)}

    def without_a_warehouse(self):
        del self.saved[self.db]
        self.db.unlink()

    def deliver_as(self, name, content):
        del self.saved[self.input]
        self.input.unlink()
        self.input = self.write(self.data / name, content)
        self.saved[self.input] = content

    def state(self):
        """None before the first run. A warehouse with no tables is as good as none."""
        if not self.contents():
            return None
        with self.client() as db:
            return [db.rows(f"{query} ORDER BY ALL") for query in STATE]

    def suffer(self, command, kind, call):
        shutil.rmtree(self.db.parent)
        self.db.parent.mkdir()
        for path, content in self.saved.items():
            self.write(path, content)
        env = {"LD_PRELOAD": str(self.folder / "inject.so"), "FAULT": f"{kind} {call}",
               "ASAN_OPTIONS": "verify_asan_link_order=0:exitcode=99",
               **({"FAULT_FILE": str(self.input)} if kind in ("truncate", "rewrite") else {})}
        return self.ebb(*command, status=None, env=env)

    def survive(self, seed, command, kind, says, tries=3, last=2):
        """Returns how many of the faults kept the command from taking effect."""
        old, unharmed = self.state(), self.suffer(command, kind, NEVER)
        new, calls = self.state(), range(1, int((self.folder / "calls").read_text()) + 1)
        self.assertEqual((unharmed.status, unharmed.err), (0, ""))
        self.assertNotEqual(old, new)
        failures = 0
        for call in sorted({calls[0], *random.Random(seed).choices(calls, k=tries), *calls[len(calls) - last:]}):
            result = self.suffer(command, kind, call)
            state, context = self.state(), f"call {call} of {len(calls)}: exit code {result.status}\n{result.err}"
            if kind == signal.SIGKILL.value and result.status:
                self.assertEqual(result.status, -kind, context)
                self.assertIn(state, (old, new), context)
            elif result.status:
                self.assertEqual((result.status, state), (-kind if isinstance(kind, int) else 1, old), context)
                self.assertRegex(result.err, says, context)
                self.assertEqual(os.listdir(self.db.parent), [self.db.name] * (self.db in self.saved), context)
            elif kind == "memory" and result.err:
                self.assertEqual(state, new, context)
                self.assertRegex(result.err, APPLIED_UNSAID, context)
            else:
                self.assertEqual((state, result.out, result.err), (new, unharmed.out, ""), context)
            if state == old:
                failures += 1
                self.write(self.input, self.saved[self.input])
                self.ebb(*command)
                self.assertEqual((self.state(), os.listdir(self.db.parent)), (new, [self.db.name]), context)
        return failures

    def check_a_full_disk_in_a_run(self, seed):
        self.assertTrue(self.survive(seed, RUN, "disk", FULL))

    def check_a_full_disk_in_an_erasure(self, seed):
        self.assertTrue(self.survive(seed, ERASE, "disk", "^ebb: cannot .*No space left on device"))

    def check_a_full_disk_in_a_first_load(self, seed):
        self.without_a_warehouse()
        self.assertTrue(self.survive(seed, FIRST, "disk", FULL, tries=2, last=1))

    def check_a_killed_first_load(self, seed):
        self.without_a_warehouse()
        self.assertTrue(self.survive(seed, FIRST, signal.SIGKILL.value, None, tries=2, last=1))

    def check_a_killed_run(self, seed):
        self.assertTrue(self.survive(seed, RUN, signal.SIGKILL.value, None))

    def check_a_killed_erasure(self, seed):
        self.assertTrue(self.survive(seed, ERASE, signal.SIGKILL.value, None))

    def check_a_signal_during_the_commit_lets_it_finish(self, seed):
        self.assertFalse(self.survive(seed, RUN, signal.SIGINT.value, "interrupted", tries=1, last=1))

    def check_a_terminated_erasure(self, seed):
        self.assertTrue(self.survive(seed, ERASE, signal.SIGTERM.value, "interrupted; nothing was changed", tries=1, last=1))

    def check_a_failed_allocation(self, seed):
        if self.sanitized:
            self.skipTest("the sanitizer has its own allocator")
        self.assertTrue(self.survive(seed, RUN, "memory", "memory", tries=8))

    def check_a_file_that_is_truncated_while_it_is_read(self, seed):
        self.assertTrue(self.survive(seed, RUN, "truncate", "T.csv changed while it was being read"))

    def check_a_file_that_is_rewritten_while_it_is_read(self, seed):
        self.assertTrue(self.survive(seed, RUN, "rewrite", "T.csv changed while it was being read"))

    def survive_a_changing(self, seed, name, content):
        self.deliver_as(name, content)
        for kind in "truncate", "rewrite":
            self.write(self.db, self.saved[self.db])
            self.assertTrue(self.survive(seed, RUN, kind, f"{name} changed while it was being read", tries=1, last=1))

    def check_a_changing_compressed_file(self, seed):
        self.survive_a_changing(seed, "T.csv.gz", gzip.compress(self.saved[self.input], mtime=0))

    def check_a_changing_document(self, seed):
        rows = numbered(range(3, 103), "<rows>", '<row id="{}" v="2"/>')
        self.survive_a_changing(seed, "T.xml", f"{rows}</rows>\n".encode())

    def check_a_changing_parquet_file(self, seed):
        self.ebb("sync", self.input, "--key", "id", "--db", "other.duckdb")
        self.ebb("export", "T", "--to", "T.parquet", "--db", "other.duckdb")
        self.survive_a_changing(seed, "T.parquet", (self.folder / "T.parquet").read_bytes())

    def test_too_low_a_memory_limit(self):
        with self.unchanged():
            self.ebb(*RUN, "--memory-limit", "1MB", status=1, says=["out of memory", "raise --memory-limit"])
