"""The base of the end-to-end tests: a fresh folder, a script, deliveries and the ebb binary.

    class Example(EbbTest):
        def test_an_absent_row_goes(self):
            self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")
            self.load(T="id,v | 1,a | 2,b")
            self.load(T="id,v | 1,a")
            self.load(T="id,v | ,a", status=1, says="T.csv")
            self.assert_rows("SELECT id, v FROM source.T", "1,a")

The binary is $EBB, or else build/ebb. $EBB_SEEDS widens the property tests: see seeds().
"""
import contextlib
import csv
import io
import json
import os
import shutil
import signal
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

from client import Client

ROOT = Path(__file__).resolve().parent.parent
EBB = str(Path(os.environ.get("EBB") or ROOT / "build" / "ebb").resolve())
SANITIZER_EXIT = 99  # the sanitizers' default, 1, would pass for one of ebb's own failures

csv.field_size_limit(1 << 30)

# A shell's background job ignores SIGINT, and so would every ebb that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


def seeds(count):
    """The first `count` seeds. EBB_SEEDS=500 gives the first 500, and EBB_SEEDS=7:9 gives 7 and 8."""
    start, _, stop = os.environ.get("EBB_SEEDS", str(count)).rpartition(":")
    return range(int(start or 0), int(stop))


def for_seeds(count):
    """Class decorator: each method check_NAME(self, seed) becomes the tests test_NAME_seed_N.
    Under an odd seed, ebb takes the short cuts that are meant for large runs."""
    def decorate(cls):
        for name in [name for name in dir(cls) if name.startswith("check_")]:
            for seed in seeds(count):
                def test(self, name=name, seed=seed):
                    self.eager = seed % 2 == 1
                    getattr(self, name)(seed)
                setattr(cls, f"test_{name[len('check_'):]}_seed_{seed}", test)
        return cls
    return decorate


def environment(**changes):
    """ebb's environment. The zone is far from UTC, so that any use of local time shows."""
    env = {name: value for name, value in os.environ.items() if name != "EBB_DB"}
    for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
        env[name] = f"{env.get(name, '')}:exitcode={SANITIZER_EXIT}".lstrip(":")
    return {**env, "TZ": "Pacific/Auckland", **changes}


def file_bytes(content):
    """Bytes, and text with a line break, stay as they are. In other text ' | ' separates lines."""
    if isinstance(content, bytes):
        return content
    return (content if "\n" in content else content.replace(" | ", "\n") + "\n").encode()


def numbered(ids, header="id", row="{}"):
    """A file with a row for each number: numbered(range(3), "id,v", "{},a")."""
    return "".join(f"{line}\n" for line in [header, *(row.format(number) for number in ids)])


class Result:
    """A finished command: status, out, err, text (both streams) and json (parsed from out)."""

    def __init__(self, done):
        self.status = done.returncode
        self.out = done.stdout.decode(errors="replace")
        self.err = done.stderr.decode(errors="replace")
        self.text = self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


class EbbTest(unittest.TestCase):
    maxDiff = None
    eager = False

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ebb-test-"))
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)
        self.db = self.folder / "warehouse.duckdb"
        self.data = None  # the latest delivery's folder
        self._deliveries = 0

    # Files

    def write(self, name, content):
        """Writes a file (see file_bytes) below the test's folder, and returns its path."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file_bytes(content))
        return path

    def script(self, text, name="main.hrf"):
        return self.write(name, textwrap.dedent(text).lstrip("\n") + "\n")

    def deliver(self, files=None, **sources):
        """Makes a new delivery from {"A/T.csv": content} or T=content, and returns its folder."""
        self._deliveries += 1
        self.data = self.folder / f"delivery{self._deliveries}"
        self.data.mkdir()
        named = {f"{name}.csv": content for name, content in sources.items()}
        for name, content in {**(files or {}), **named}.items():
            self.write(self.data / name, content)
        return self.data

    # Commands

    def start(self, *args, env=None, **options):
        """Starts ebb without waiting. `options` go to Popen."""
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "cwd": self.folder, **options}
        eager = {"EBB_EAGER": "1"} if self.eager else {}
        return subprocess.Popen([EBB, *map(str, args)],
                                env=environment(**{"EBB_DB": str(self.db), **eager, **(env or {})}), **options)

    def finish(self, process, status=0, says=()):
        """Waits for a started command. `says` is text, or a list of texts, that its output must
        hold in any letter case. With status=None any exit code will do."""
        with process:
            try:
                out, err = process.communicate(timeout=120)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
        result = Result(subprocess.CompletedProcess(process.args, process.returncode, out or b"", err or b""))
        context = f"ebb {' '.join(process.args[1:])[:2000]}\n{result.text[-4000:]}"
        if status is not None and result.status != status:
            self.fail(f"exit code {result.status}, expected {status}: {context}")
        for text in [says] if isinstance(says, str) else says:
            if text.lower() not in result.text.lower():
                self.fail(f"the output lacks {text!r}: {context}")
        return result

    def ebb(self, *args, status=0, says=(), **options):
        """Runs any command, and checks its exit code and output."""
        return self.finish(self.start(*args, **options), status, says)

    def load(self, *flags, files=None, status=0, says=(), script="main.hrf", **sources):
        """Runs the script on a new delivery (see deliver)."""
        self.deliver(files, **sources)
        return self.again(*flags, status=status, says=says, script=script)

    def again(self, *flags, status=0, says=(), script="main.hrf"):
        """Runs the script on the latest delivery."""
        return self.ebb("run", script, "--data", self.data, *flags, status=status, says=says)

    # The warehouse

    def rows(self, sql):
        """The rows that `ebb query` prints, as tuples of text; NULL is ''."""
        out = self.ebb("query", sql, "--format", "csv").out
        return [tuple(row or [""]) for row in csv.reader(io.StringIO(out, newline=""))][1:]

    def records(self, sql):
        """What `ebb query --format json` prints, parsed."""
        return self.ebb("query", sql, "--format", "json").json

    def client(self, write=False):
        """The warehouse opened in this process, as any DuckDB client would. It is the quick way to
        ask many things: `with self.client() as db: db.rows(sql)`."""
        return Client(EBB, self.db, write)

    def assert_rows(self, sql, expected):
        """`expected` is written "1,a | 2,b", with nothing for NULL."""
        with self.client() as db:
            rows = db.rows(sql)
        self.assertEqual(" | ".join(",".join(value or "" for value in row) for row in rows), expected, sql)

    def contents(self):
        """Every row of every table and view, bookkeeping included: {"schema.name": sorted rows}."""
        if not self.db.exists():
            return {}
        with self.client() as db:
            return db.contents()

    def assert_journal(self, expected, table=None):
        """The latest run's entries as "KEY,ACTION,REASON | ...", of one table or of all."""
        only = f"AND table_name = '{table}'" if table else ""
        self.assert_rows("SELECT key, action, reason FROM ebb.journal WHERE run = (SELECT max(run) FROM ebb.runs) "
                         f"{only} ORDER BY ALL", expected)

    @contextlib.contextmanager
    def unchanged(self):
        """Checks that what runs inside leaves every table as it was, the list of runs included."""
        before = self.contents()
        yield
        self.assertEqual(self.contents(), before)
