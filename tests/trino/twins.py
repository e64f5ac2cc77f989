"""The base of the tests on Trino. Each has a schema of its own, and most run every command on a DuckDB
warehouse too, whose behaviour the other tests have settled, and compare the two."""
import os
import re
import subprocess
import uuid

from cluster import USER, query
from harness import EbbTest

NOW = "2026-03-01 12:00:00"
BOOKKEEPING = {"journal": None, "runs": ["run", "started_at", "status", "user_name", "command"],
               "verdicts": None, "directives": None, "graves": None}


def text_of(value):
    """Trino's JSON or DuckDB's text for a value, in a form that does not tell which it was."""
    if isinstance(value, bool):
        return str(value).lower()
    if value is not None and re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d+", str(value)):
        return value.rstrip("0").rstrip(".")
    return value if value is None else re.sub(r"^(-?)\.(?=\d+$)", r"\g<1>0.", str(value))


def in_order(rows):
    return sorted((tuple(map(text_of, row)) for row in rows), key=repr)


def without(value, names):
    """JSON without the members of these names."""
    if isinstance(value, dict):
        return {name: without(member, names) for name, member in value.items() if name not in names}
    return [without(item, names) for item in value] if isinstance(value, list) else value


class TrinoTest(EbbTest):
    address = None  # host:port, set by run.py
    cluster = None  # unless the tests were given a running one
    alone = False  # whether it disturbs the cluster

    def setUp(self):
        super().setUp()
        self.schema = f"w{uuid.uuid4().hex[:8]}"

    def url(self, address=None):
        return f"trino://{USER}@{address or self.address}/lake/{self.schema}"

    def start_on_trino(self, *args, address=None):
        return self.start(*args, "--db", self.url(address), env={"no_proxy": "127.0.0.1"})

    def wait_for(self, process, status=0, says=()):
        """As finish, with the patience that a busy cluster needs."""
        try:
            out, err = process.communicate(timeout=900)
        except subprocess.TimeoutExpired:
            process.kill()
            raise
        if os.environ.get("EBB_TRACE"):
            print(err.decode())
        process.communicate = lambda timeout: (out, err)
        return self.finish(process, status, says)

    def on_trino(self, *args, status=0, says=()):
        return self.wait_for(self.start_on_trino(*args), status, says)

    def trino(self, sql):
        """Runs a statement there. $ stands for the test's schema, so that $_source.t is a source."""
        return query(self.address, re.sub(r"(?<![\w$])\$", f"lake.{self.schema}", sql))

    def objects(self):
        """The names of the warehouse's tables and views there, as "$_source.t"."""
        schemas = ", ".join(f"'{self.schema}{ending}'" for ending in ("", "_source", "_history", "_ebb", "_ebb_data", "_ebb_work"))
        found = self.trino(f"SELECT table_schema, table_name FROM lake.information_schema.tables WHERE table_schema IN ({schemas})")
        return sorted(f"${schema[len(self.schema):]}.{name}" for schema, name in found)

    def both(self, *args, status=0, says=(), now=NOW):
        """Runs a command that changes rows on both engines, and checks that they tell the same."""
        results = [run(*args, "--json", "--now", now, status=status, says=says) for run in (self.ebb, self.on_trino)]
        if status != 1:
            self.assertEqual(*(without(result.json, {"token", "parsed"}) for result in reversed(results)))
        return results

    def load_both(self, *flags, files=None, now=NOW, status=0, says=(), **sources):
        self.deliver(files, **sources)
        return self.both("run", "main.hrf", "--data", self.data, *flags, status=status, says=says, now=now)

    def assert_same_output(self, *args):
        self.assertEqual(self.on_trino(*args).out, self.ebb(*args).out)

    def assert_same_tables(self, unlike=()):
        """Every table that a user reads, and what is remembered of deletions, but for the columns `unlike`."""
        with self.client() as db:
            tables = {}
            for schema, name, column in db.rows("SELECT table_schema, table_name, column_name FROM information_schema.columns "
                                                "WHERE table_schema <> 'ebb_data' ORDER BY ordinal_position"):
                if schema != "ebb" or (name in BOOKKEEPING and column in (BOOKKEEPING[name] or [column])):
                    if column not in ("_ebb_print", "_ebb_digest", "_ebb_first", *unlike):
                        tables.setdefault((schema, name), []).append(f'"{column}"')
            for (schema, name), columns in tables.items():
                theirs = "$" if schema == "main" else f"$_{schema}"
                with self.subTest(table=f"{schema}.{name}"):
                    self.assertEqual(in_order(self.trino(f'SELECT {", ".join(columns)} FROM {theirs}."{name}"')),
                                     in_order(db.rows(f'SELECT {", ".join(columns)} FROM {schema}."{name}"')))
        self.assertEqual([name for name in self.objects() if name.startswith("$_ebb_work") or "_ebb_new_" in name], [])
