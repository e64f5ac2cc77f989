#!/usr/bin/env python3
"""Times a refresh on Trino beside hand-written SQL for the same job, and prints a Markdown table.

It starts a coordinator and a worker on loopback. The source is an Iceberg table of 11 columns, in
which each day 0.5% of the rows change, 0.25% go and 0.25% come. Each figure is the best of the days,
and all contenders must end with the source's rows. A tenth of the size is run first: that warms the
JVMs, and shows whether ebb's memory grows with the rows.

The hand-written job keeps the differences in a table, checks them, journals them, and applies them with
a DELETE and an INSERT. Trino does that faster than a MERGE, and than writing the table anew. The last
columns are for one MERGE, which has neither journal nor guard.
"""
import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests" / "trino"))

from cluster import USER, Cluster, query  # noqa: E402

EBB = Path(os.environ.get("EBB") or ROOT / "build" / "ebb").resolve()
# ebb does not count distinct values as it writes, so neither do its peers.
SESSION = "lake.collect_extended_statistics_on_write=false"


def draw(salt: int, limit: int) -> str:
    return f"mod(bitwise_right_shift(from_big_endian_64(xxhash64(to_big_endian_64(i * 16 + {salt}))), 1), {limit})"


VALUES = {
    "customer": draw(1, 1_000_000),
    "product": draw(2, 50_000),
    "quantity": f"{draw(3, 20)} + edits",
    "amount": f"CAST({draw(4, 1_000_000)} * 0.01 AS DECIMAL(12,2))",
    "status": f"element_at(ARRAY[VARCHAR 'open', 'paid', 'sent', 'returned'], 1 + {draw(5, 4)})",
    "city": f"'city ' || CAST({draw(6, 2_000)} AS VARCHAR)",
    "email": f"lower(to_base({draw(7, 10 ** 12)}, 36)) || '@example.org'",
    "note": f"'note ' || to_base({draw(8, 10 ** 15)}, 36)",
    "ordered": f"date_add('day', {draw(9, 2_000)}, DATE '2020-01-01')",
    "changed": f"date_add('second', {draw(10, 10 ** 8)}, TIMESTAMP '2020-01-01 00:00:00.000000')",
}
COLUMNS = ["id", *VALUES]


def source_rows(rows: int, day: int) -> str:
    count = rows + day * rows // 400
    return f"""
        SELECT i AS id, {", ".join(f"{value} AS {name}" for name, value in VALUES.items())}
        FROM (SELECT i, IF({draw(11, 200)} < {day}, 1, 0) AS edits
              FROM (SELECT high * 10000 + low AS i
                    FROM UNNEST(sequence(0, {count // 10000})) a (high), UNNEST(sequence(0, 9999)) b (low))
              WHERE i < {count} AND {draw(12, 400)} >= {day})"""


def differences(source: str, table: str) -> str:
    differs = " OR ".join(f"s.{name} IS DISTINCT FROM t.{name}" for name in VALUES)
    return f"""SELECT coalesce(s.id, t.id) AS id, {", ".join(f"s.{name}" for name in VALUES)},
                      CASE WHEN s.id IS NULL THEN 'deleted' WHEN t.id IS NULL THEN 'inserted' ELSE 'updated' END AS action
               FROM {source} s FULL JOIN {table} t ON s.id = t.id WHERE s.id IS NULL OR t.id IS NULL OR {differs}"""


def merge(changes: str, table: str) -> str:
    return f"""MERGE INTO {table} t USING {changes} c ON t.id = c.id
               WHEN MATCHED AND c.action = 'deleted' THEN DELETE
               WHEN MATCHED THEN UPDATE SET {", ".join(f"{name} = c.{name}" for name in VALUES)}
               WHEN NOT MATCHED THEN INSERT VALUES ({", ".join(f"c.{name}" for name in COLUMNS)})"""


class Race:
    """One size's tables, and its contenders."""

    def __init__(self, cluster: Cluster, rows: int, folder: Path) -> None:
        self.cluster, self.address, self.rows, self.schema = cluster, cluster.address, rows, f"bench_{rows}"
        self.raw, self.script = f"lake.{self.schema}_raw", folder / "main.hrf"
        self.source, self.megabytes = f"{self.raw}.sales", 0.0
        self.script.write_text(f"DEFINE SOURCE sales TABLE['{self.source}']; END\n"
                               "IMPORT SOURCE sales PRIMARYKEY[id] TRACKDELETES\n")

    def sql(self, *statements: str) -> list:
        return [query(self.address, statement, SESSION) for statement in statements][-1]

    def ebb(self) -> None:
        with subprocess.Popen([EBB, "run", self.script, "--db", f"trino://{USER}@{self.address}/lake/{self.schema}"],
                              stdout=sys.stderr, env={**os.environ, "no_proxy": "127.0.0.1"}) as process:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"ebb ended with {process.returncode}")
        self.megabytes = max(self.megabytes, usage.ru_maxrss / 1024)

    def one_merge(self) -> None:
        table = f"{self.raw}.merged"
        self.sql(merge(f"({differences(self.source, table)})", table))

    def by_hand(self) -> None:
        """Refuses repeated keys and a mass deletion, and journals each change."""
        table, changes = f"{self.raw}.guarded", f"{self.raw}.changes"
        (repeated, inserted, deleted, delivered, stored), = self.sql(
            f"CREATE TABLE {changes} AS {differences(self.source, table)}",
            f"""SELECT count(*) - count(DISTINCT id), count_if(action = 'inserted'), count_if(action = 'deleted'),
                       (SELECT count(*) FROM {self.source}), (SELECT count(*) FROM {table}) FROM {changes}""")
        # The counts betray a repeated key of an unchanged row, without another scan.
        if repeated or delivered != stored + inserted - deleted or deleted * 4 > stored:
            raise RuntimeError("the hand-written guard objects")
        self.sql(f"INSERT INTO {self.raw}.journal SELECT CAST(id AS VARCHAR), action, localtimestamp(6) FROM {changes}",
                 f"DELETE FROM {table} WHERE id IN (SELECT id FROM {changes} WHERE action <> 'inserted')",
                 f"INSERT INTO {table} SELECT {', '.join(COLUMNS)} FROM {changes} WHERE action <> 'deleted'",
                 f"DROP TABLE {changes}")

    def deliver(self, day: int) -> None:
        self.sql(f"DROP TABLE IF EXISTS {self.source}", f"CREATE TABLE {self.source} AS {source_rows(self.rows, day)}")

    def check(self) -> None:
        tables = [self.source, f"lake.{self.schema}_source.sales", f"{self.raw}.merged", f"{self.raw}.guarded"]
        sums = [self.sql(f"SELECT count(*), checksum(ROW({', '.join(COLUMNS)})) FROM {table}") for table in tables]
        if any(found != sums[0] for found in sums):
            raise RuntimeError(f"the results differ: {dict(zip(tables, sums))}")

    def timed(self, step: Callable[[], None]) -> float:
        started, cpu_before = time.perf_counter(), self.cluster.cpu_seconds()
        step()
        seconds = time.perf_counter() - started
        print(f"  {step.__name__}: {seconds:.1f} s, and {self.cluster.cpu_seconds() - cpu_before:.1f} s of Trino's CPU",
              file=sys.stderr, flush=True)
        return seconds

    def run(self, days: int) -> str:
        self.sql(f"CREATE SCHEMA {self.raw}",
                 f"CREATE TABLE {self.raw}.journal (key VARCHAR, action VARCHAR, at TIMESTAMP(6))")
        self.deliver(0)
        self.sql(*(f"CREATE TABLE {self.raw}.{name} AS SELECT * FROM {self.source}" for name in ("merged", "guarded")))
        first = self.timed(self.ebb)
        times = []
        for day in range(1, days + 1):
            self.deliver(day)
            times.append([self.timed(step) for step in (self.ebb, self.by_hand, self.one_merge)])
        self.check()
        ours, guarded, bare = map(min, zip(*times))
        return (f"| {self.rows:,} | {first:.1f} | {ours:.1f} | {self.megabytes:.0f} | {guarded:.1f} | {ours / guarded:.2f}x "
                f"| {bare:.1f} | {ours / bare:.2f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=5_000_000, help="default: 5,000,000")
    parser.add_argument("--rounds", type=int, default=5, help="how many days; default: 5")
    parser.add_argument("--heap", default="6G", help="the most for each JVM; default: 6G")
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    lines = ["| Rows | ebb's first load, s | ebb, s | ebb, MB | By hand, with journal and guard, s | ebb's time "
             "| MERGE alone, s | ebb's time |", "|--:" * 8 + "|"]
    jvm = (f"-Xmx{args.heap}", "-XX:ReservedCodeCacheSize=512M", "-XX:+UseParallelGC")
    with Cluster(jvm) as cluster, tempfile.TemporaryDirectory() as folder:
        lines += [Race(cluster, rows, Path(folder)).run(args.rounds) for rows in (args.rows // 10, args.rows)]
    print("\n".join(lines))


if __name__ == "__main__":
    main()
