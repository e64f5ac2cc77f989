"""`ebb publish`, a source in PostgreSQL and `ebb export`, each beside what one would script by hand.

PostgreSQL runs on loopback with its default settings, in a temporary folder, and is filled afresh
before each timing. Its own processor time and memory are in no figure but the wall time.
"""
import functools
import sys
from dataclasses import replace
from pathlib import Path

from formats import reader
from scenarios import Contender, Scenario, checks, snapshot_files
from tables import ACCOUNTS, WIDE, Column, Table, first_day, second_day

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
from postgres import Server, program  # noqa: E402

# Every row that changes is stamped later than all the others, so that a high-water mark finds it.
STAMPED = replace(ACCOUNTS, name="stamped", columns=(*ACCOUNTS.columns[:-1], Column(
    "changed_at", "TIMESTAMP", "TIMESTAMP '2025-01-01' + to_seconds(i + v * 1000000000)")))
SETTLE = ("VACUUM ANALYZE", "CHECKPOINT")


@functools.cache
def server_environment() -> dict[str, str]:
    return {**Server(settings=()).settings, "PGDATABASE": "postgres", "PSQL": program("psql"),
            "PGOPTIONS": "-c client_min_messages=error"}


def psql(*commands: str) -> str:
    return "$PSQL -XqAt -v ON_ERROR_STOP=1 " + " ".join(f'-c "{command}"' for command in commands)


def duckdb(sql: str) -> str:
    return f'$SQL work.duckdb "SET preserve_insertion_order = false; BEGIN; {sql} COMMIT;"'.replace("'\"'", "'\\\"'")


def shell(*commands: str) -> str:
    return "$ " + " && ".join(commands)


EMPTY_SERVER = psql("DROP SCHEMA public CASCADE", "CREATE SCHEMA public")


def fill(table: Table, path: str) -> str:
    return psql(f"CREATE TABLE {table.name} ({table.listed('{0} {1}')})", f"\\copy {table.name} FROM '{path}' CSV HEADER",
                f"ALTER TABLE {table.name} ADD PRIMARY KEY (id)")


def merge_on_server(table: Table, path: str) -> str:
    """MERGE has no NOT MATCHED BY SOURCE before PostgreSQL 17."""
    return psql("BEGIN", "SET work_mem = '64MB'", f"CREATE TEMP TABLE s (LIKE {table.name})", f"\\copy s FROM '{path}' CSV HEADER",
                "ANALYZE s (id)",
                f"""MERGE INTO {table.name} t USING s ON t.id = s.id
                    WHEN MATCHED AND ({table.differs('t', 's')}) THEN UPDATE SET {table.listed('{0} = s.{0}', skip=1)}
                    WHEN NOT MATCHED THEN INSERT VALUES ({table.listed('s.{0}')})""",
                f"DELETE FROM {table.name} t WHERE NOT EXISTS (SELECT 1 FROM s WHERE s.id = t.id)", "COMMIT")


def publish(shape: str, table: Table, rows: int) -> Scenario:
    old, new = f"day1/{table.name}.csv", f"day2/{table.name}.csv"
    send = "publish --to dbname=postgres"
    check = shell(psql(f"SELECT count(*), sum(hashtext(ROW({table.listed('{0}::{1}')})::text)) FROM {table.name}"))
    ours = Contender("ebb", (f"sync {old} --key id",), send, check,
                     shell(EMPTY_SERVER, f"$EBB {send}", f"$EBB sync {new} --key id", psql(*SETTLE)))
    peer = Contender("COPY and MERGE", (table.replace(new),),
                     shell(duckdb(f"COPY {table.name} TO 'whole.csv';"), merge_on_server(table, "whole.csv")), check,
                     shell(EMPTY_SERVER, fill(table, old), psql(*SETTLE)))
    return Scenario(f"publish-{shape}", rows, snapshot_files(table, rows, "day2"), ours, [peer], "10x", server_environment)


def source(rows: int) -> Scenario:
    table, name = STAMPED, STAMPED.name
    old, new, script = f"day1/{name}.csv", f"day2/{name}.csv", "postgres.hrf"
    files = {old: table.rows(first_day(rows)), new: table.rows(second_day(rows)),
             script: f"DEFINE SOURCE {name} POSTGRES['{name}']; END IMPORT SOURCE {name} PRIMARYKEY[id] LUD[changed_at] TRACKDELETES"}

    def prepare(*first_load: str) -> str:
        return shell(EMPTY_SERVER, fill(table, old), *first_load, merge_on_server(table, new), psql(*SETTLE))

    newest = f"$($SQL work.duckdb 'SELECT max(changed_at) FROM {name}')"
    by_mark = shell(
        psql("BEGIN ISOLATION LEVEL REPEATABLE READ", f"\\copy {name} (id) TO 'keys.csv' CSV",
             f"\\copy (SELECT * FROM {name} WHERE changed_at >= '{newest}') TO 'newer.csv' CSV HEADER"),
        duckdb(f"""{table.merge('newer.csv').replace('WHEN NOT MATCHED BY SOURCE THEN DELETE', '')}
                   DELETE FROM {name} WHERE id NOT IN (FROM read_csv('keys.csv', auto_detect=false, columns={{id: BIGINT}}));"""))
    whole = shell(psql(f"\\copy {name} TO 'whole.csv' CSV HEADER"), duckdb(table.merge("whole.csv")))
    check, loaded = checks([table], "main"), (table.replace(old),)
    return Scenario("postgres-source", rows, files,
                    Contender("ebb", (), f"run {script}", checks([table], "source"), prepare(f"$EBB run {script}")),
                    [Contender("high-water mark and keys", loaded, by_mark, check, prepare()),
                     Contender("COPY and MERGE", loaded, whole, check, prepare())], environment=server_environment)


def export(ending: str, table: Table, rows: int) -> Scenario:
    old, out = f"day1/{table.name}.csv", f"export.{ending}"
    check = table.checksum(reader(table, out))
    copy = f"SET preserve_insertion_order = true; COPY (FROM {table.name} ORDER BY id) TO '{out}';"
    return Scenario(f"export-{ending}", rows, {old: table.rows(first_day(rows))},
                    Contender("ebb", (f"sync {old} --key id",), f"export {table.name} --to {out}", check),
                    [Contender("COPY in key order", (table.replace(old),), copy, check)])


def outlet_scenarios(rows: int) -> list[Scenario]:
    return [publish("narrow", ACCOUNTS, rows // 2), publish("wide", WIDE, rows // 2), source(rows // 2),
            *(export(ending, WIDE, rows // 2) for ending in ("csv", "jsonl", "parquet"))]
