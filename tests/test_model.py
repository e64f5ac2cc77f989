"""Random scripts under random deliveries: the fast path, the general path and the model must agree.

Each seed keeps two warehouses, one of them loaded with --no-fast-path. After every step both must
hold the same rows and the same journal, and those must be the model's. Steps are deliveries,
repeats (which must change nothing), dry runs, approvals of held runs, edits and restores. A failure prints
a shell script that replays it.
"""
import datetime
import json
import random
import shlex
from collections import Counter
from decimal import Decimal

from harness import EbbTest, for_seeds
from model import Model
from model_deliveries import World, clock, key_text
from model_guard import is_held
from model_scripts import edit, random_imports, script_text

ACTIONS = ("inserted", "updated", "deleted", "restored", "ignored")
BASE = {"soft": 0.5, "lud": 0.4, "composite": 0.25, "filter": 0.25, "snapshot": 0.7, "history": 0.25, "totals": 0.3}
EVERYTHING = {**BASE, "tables": (2, 4), "snapshot": 0.5, "keyless": 0.1, "versioned": 0.2, "track_set": 0.25,
              "list": 0.3, "window": 0.25, "systems": 0.25, "scope": 0.5, "directive": 0.35, "parent": 0.4,
              "self_parent": 0.2, "cycle": 0.3, "limit": 0.15}


def parse(column, text, source):
    """A stored value as the model keeps it."""
    kind = source.lud or "int" if column == "seen" else column
    if text is None or kind in ("note", "part", "tag", "op"):
        return text
    if kind in ("date", "made"):
        return datetime.date.fromisoformat(text)
    return datetime.datetime.fromisoformat(text) if kind in ("time", "gone") else Decimal(text)


def foretold(result):
    tables = {name: {**table, "parsed": None} for name, table in result.json["tables"].items()}
    return result.status, result.json.get("token"), tables


def shell_bytes(content):
    return "$'" + "".join({10: "\\n", 13: "\\r", 9: "\\t"}.get(byte) or
                          (chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}")
                          for byte in content) + "'"


class Replayable(EbbTest):
    """Records files and commands as a shell script."""

    def setUp(self):
        super().setUp()
        self.replay = []

    def write(self, name, content):
        path = super().write(name, content)
        relative = path.relative_to(self.folder)
        self.replay.append(f"put {relative} {shell_bytes(path.read_bytes())}")
        return path

    def ebb(self, *args, **options):
        self.replay.append("ebb " + shlex.join(map(str, args)))
        return super().ebb(*args, **options)

    def explained(self, seed, story):
        try:
            story()
        except Exception as error:
            steps = "\n".join(self.replay)
            raise AssertionError(f"{error}\n\nRun it again with EBB_SEEDS={seed}:{seed + 1}, or in bash:\n"
                                 'put() { mkdir -p "$(dirname "$1")"; printf %s "$2" > "$1"; }\n'
                                 f"{steps}").with_traceback(error.__traceback__) from None

    def same(self, what, got, expected):
        got, expected = Counter(got), Counter(expected)
        if got != expected:
            lines = [f"  {label} {item}" for label, extra in (("surplus", got - expected), ("missing", expected - got))
                     for item in sorted(extra.elements(), key=repr)[:8]]
            self.fail("\n".join([what, *lines]))


class Story(Replayable):
    def tell(self, seed, features, days=7, sizes=(3, 12, 24)):
        self.rng = random.Random(f"{self.id().rpartition('.')[2]}")
        self.imports = random_imports(self.rng, features)
        self.modelled, self.repeats = "unmodelled" not in features, features.get("repeat", 0.35)
        self.model, self.journal, self.state = Model(self.imports), [], None
        self.script(script_text(self.imports))
        world = World(self.rng, self.imports, self.rng.choice(sizes), "restless" in features)
        self.explained(seed, lambda: [self.live_a_day(world, day) for day in range(days)])

    def live_a_day(self, world, day):
        if day and self.rng.random() < 0.1:
            edit(self.rng, self.rng.choice(self.imports))
            self.script(script_text(self.imports))
        delivery, files, flags = world.deliver(day)
        command = ["run", "main.hrf", "--data", self.deliver(files).name, "--now", clock(day).isoformat(), *flags]
        if self.apply(command, delivery, clock(day)) and self.rng.random() < self.repeats:
            before = self.state
            self.apply(command, delivery, clock(day), repeated=True)
            self.assert_unchanged("the repeated run", before)
        if self.modelled and self.rng.random() < 0.35:
            self.restore(clock(day) + datetime.timedelta(hours=1))

    def both(self, command, status):
        """Runs a command on both warehouses. The fast one, too, takes the general path at times."""
        flags = ["--no-fast-path"] * (command[0] == "run")
        fast = self.ebb(*command, "--json", "--db", "fast.duckdb", *flags * (self.rng.random() < 0.1), status=status)
        self.ebb(*command, "--json", "--db", "general.duckdb", *flags, status=fast.status)
        return fast

    def apply(self, command, delivery, now, repeated=False):
        """Returns whether the delivery was applied."""
        run = self.model.run(delivery, now) if self.modelled else None
        held = False if repeated else is_held(run, delivery) if run else None
        dry = self.rng.random() < 0.12 and self.ebb(*command, "--json", "--db", "fast.duckdb", "--dry-run", status=None)
        result = self.both(command, {True: 3, False: 0, None: None}[held])
        self.assertIn(result.status, (0, 3), result.text)
        if dry:
            self.assertEqual(foretold(dry), foretold(result), "the dry run, against the real one")
        if result.status == 3:
            before = self.state
            self.read_both()
            self.assert_unchanged("the held run", before)
            if self.rng.random() < 0.25:
                return False
            result = self.both([*command, "--approve", result.json["token"]], 0)
        self.accept(run, result.json)
        return True

    def restore(self, now):
        dead = sorted((name, key) for name, table in self.model.tables.items()
                      for key in [key for key, row in table.rows.items() if row.reason] + list(table.graves)[:1])
        if dead:
            name, key = self.rng.choice(dead)
            run = self.model.restore(name, key, now)
            result = self.both(["restore", name, *key, "--now", now.isoformat()], 0 if run else 1)
            if run:
                self.accept(run, result.json)

    def accept(self, run, summary):
        self.read_both()
        self.assert_summary(summary)
        for name in [source.name for source in self.imports if source.totals]:
            self.same(f"SUM_{name}, against its query:", self.state[f"SUM_{name}"], self.state[f"sum of {name}"])
        if run:
            self.model = run.after
            self.journal += [(summary["run"], entry) for entry in run.journal]
            for source in self.imports:
                self.assert_table(source, self.model.tables[source.name])
            self.assert_journal()

    # What the warehouses hold

    def read(self, name):
        self.db = self.folder / name
        queries = {"journal": "SELECT run, table_name, key, action, reason, effective_at, system, cause "
                              "FROM ebb.journal"}
        for source in self.imports:
            columns = ", ".join(source.columns)
            queries[source.name] = f"SELECT {columns}, {'ISDELETED' if source.soft else 'false'} FROM source.{source.name}"
            if source.track_set:
                queries[source.track_set] = f"SELECT {', '.join(source.key)} FROM source.{source.track_set}"
            if source.totals:
                queries[f"SUM_{source.name}"] = f"SELECT g, n, total::DECIMAL(12,2) FROM SUM_{source.name}"
                queries[f"sum of {source.name}"] = (
                    "SELECT coalesce(tag, '-'), count(*), sum(price::DECIMAL(12,2)) "
                    f"FROM source.{source.name} {'WHERE NOT ISDELETED' * source.soft} GROUP BY 1")
            if source.history:
                queries[f"history.{source.name}"] = f"SELECT {columns}, valid_from, valid_to FROM history.{source.name}"
        with self.client() as db:
            return {name: db.rows(sql) for name, sql in queries.items()}

    def read_both(self):
        self.state, general = self.read("fast.duckdb"), self.read("general.duckdb")
        for name, rows in self.state.items():
            self.same(f"{name} on the fast path, against the general path:", rows, general[name])

    def assert_unchanged(self, what, before):
        for name, rows in before.items():
            kept = (lambda row: row[3] != "ignored") if name == "journal" else None
            self.same(f"{name} after {what}:", filter(kept, self.state[name]), filter(kept, rows))

    def assert_summary(self, summary):
        counts = Counter((row[1], row[3]) for row in self.state["journal"] if row[0] == str(summary["run"]))
        for name in [name for source in self.imports if source.key for name in (source.name, source.track_set) if name]:
            reported = summary["tables"].get(name, {})
            self.assertEqual([reported.get(action, 0) for action in ACTIONS],
                             [counts[name, action] for action in ACTIONS], f"the summary of {name}, against the journal")

    def assert_table(self, source, table):
        def stored(row):
            return tuple(parse(column, text, source) for column, text in zip(source.columns, row) if column != "gone")

        def modelled(values):
            return tuple(values[column] for column in source.columns if column != "gone")

        rows = self.state[source.name]
        self.same(f"{source.name} {source.columns}, against the model:",
                  [(*stored(row), row[-1]) for row in rows],
                  [(*modelled(values), "false") for values in table.bag] +
                  [(*modelled(row.values), "true" if row.reason else "false") for row in table.rows.values()])
        for row in rows if source.directive == "at" else []:
            gone = parse("gone", row[source.columns.index("gone")], source)
            self.assertIn(gone, table.rows[stored(row)[:len(source.key)]].times or [None], f"gone in {source.name} {row}")
        if source.track_set:
            self.same(f"{source.track_set}, against the model:", self.state[source.track_set], map(key_text, table.tracked))
        if source.history:
            self.same(f"history.{source.name}, against the model:",
                      [(*stored(row), *row[-2:]) for row in self.state[f"history.{source.name}"]],
                      [(*modelled(values), str(start), end and str(end)) for _, values, start, end in table.history])

    def assert_journal(self):
        got = [((int(run), table, tuple(json.loads(key)) if key.startswith("[") else (key,), action, reason), time)
               for run, table, key, action, reason, time, *_ in self.state["journal"]
               if not table.startswith("SUM_")]
        expected = [((run, entry.table, key_text(entry.key), entry.action, entry.reason), entry.times)
                    for run, entry in self.journal]
        self.same("the journal, against the model:", [entry for entry, _ in got], [entry for entry, _ in expected])
        effective = dict(got)
        for entry, times in expected:
            if times:
                self.assertIn(effective[entry], [str(time) for time in times], f"effective_at of {entry}")


@for_seeds(3)
class Agreement(Story):
    def check_snapshots(self, seed):
        self.tell(seed, {**BASE, "tables": (1, 2), "keyless": 0.1, "versioned": 0.3})

    def check_guard(self, seed):
        self.tell(seed, {**BASE, "tables": (1, 2), "snapshot": 0.9, "limit": 0.3, "parent": 0.5, "systems": 0.25,
                         "track_set": 0.2, "keyless": 0.1}, sizes=[60])

    def check_lists_and_windows(self, seed):
        self.tell(seed, {**BASE, "tables": (2, 2), "keyless": 0.2, "track_set": 0.4, "list": 0.9, "window": 0.5})

    def check_systems(self, seed):
        self.tell(seed, {**BASE, "tables": (1, 1), "systems": 1, "track_set": 0.2})

    def check_directives(self, seed):
        self.tell(seed, {**BASE, "tables": (1, 1), "snapshot": 0.2, "directive": 1})

    def check_families(self, seed):
        self.tell(seed, {**BASE, "tables": (2, 3), "soft": 0.7, "snapshot": 0.6, "scope": 0.7, "parent": 0.7,
                         "self_parent": 0.3, "cycle": 0.3})

    def check_versions_that_lose(self, seed):
        """Lists and cascades remove rows for good while other versions of them are delivered."""
        self.tell(seed, {"tables": (2, 2), "snapshot": 0.9, "lud": 0.9, "systems": 0.7, "window": 1, "list": 0.5, "parent": 1, "self_parent": 0.1,
                         "composite": 0.2, "repeat": 0.8, "restless": 1}, days=5, sizes=[60])

    def check_everything(self, seed):
        self.tell(seed, EVERYTHING)

    def check_beyond_the_model(self, seed):
        """Systems with windows, scopes and directives: the two paths must still agree, and a repeat must change nothing."""
        self.tell(seed, {**EVERYTHING, "tables": (1, 2), "systems": 0.8, "window": 0.5, "unmodelled": 1})


@for_seeds(3)
class ChangeFeed(Replayable):
    def check_any_order_and_batching(self, seed):
        self.explained(seed, lambda: self.shuffle_a_feed(random.Random(seed), seed))

    def shuffle_a_feed(self, rng, seed):
        soft, dated = seed % 2, seed % 3 == 2
        self.script(f"IMPORT SOURCE T PRIMARYKEY[id] LUD[at] {'DELETETYPE[SOFT]' * soft} MAXDELETES[100 PERCENT] "
                    + ("DELETEDAT[op]" if dated else "DELETEDIF(op = 'd')"))
        events, expected = [], {}
        for number in range(80):
            key, at = str(rng.randint(1, 20)), str(clock(number)) if dated else str(number)
            if rng.random() < 0.4:
                events.append(f"{key},{rng.choice(['', 'last words'])},{at},{at if dated else 'd'}")
                expected.pop(key, None)
            else:
                expected[key] = (key, rng.choice([None, f"v{number}"]), at)
                events.append(f"{key},{expected[key][1] or ''},{at},{'' if dated else 'u'}")
        for batches in (1, 3, 6):
            self.db = self.folder / f"in{batches}.duckdb"
            arriving = events + rng.sample(events, 10)  # a feed may deliver an event twice
            rng.shuffle(arriving)
            for batch in range(batches):
                self.deliver(T="\n".join(["id,v,at,op", *arriving[batch::batches], ""]))
                self.ebb("run", "main.hrf", "--data", self.data.name, "--db", self.db.name)
            with self.client() as db:
                rows = db.rows(f'SELECT id, v, "at" FROM source.T {"WHERE NOT ISDELETED" * soft}')
            self.same(f"the live rows after {batches} batches:", rows, expected.values())
