"""A refresh from each file format beside MERGE from the same file, and `ebb diff` beside SQL."""
import gzip
import shutil
from pathlib import Path
from typing import Callable

from scenarios import Contender, Scenario, checks, snapshot_files
from tables import KEEP_JOIN_SIDES, NARROW, TEXT, WIDE, Table, first_day, second_day

GOALS = {"csv.gz": "2x", "csv.zst": "2x", "jsonl": "2x", "jsonl.gz": "2x", "parquet": "1x"}


def write_gzip(path: Path, recipe: str, run: Callable[[str], str]) -> None:
    """DuckDB's own compressor takes several times as long."""
    plain = path.with_name(f"unpacked-{path.stem}")
    run(f"COPY ({recipe}) TO '{plain}'")
    with plain.open("rb") as rows, gzip.open(path, "wb", compresslevel=4) as packed:
        shutil.copyfileobj(rows, packed)
    plain.unlink()


def reader(table: Table, path: str) -> str:
    if ".jsonl" in path:
        types = table.listed("'{0}': '{1}'")
        return f"read_json('{path}', format='newline_delimited', columns={{{types}}})"
    return f"read_parquet('{path}')" if path.endswith(".parquet") else table.csv(path)


def refresh_from(ending: str, shape: str, table: Table, rows: int) -> Scenario:
    old, new, check = f"day1/{table.name}.{ending}", f"day2/{table.name}.{ending}", checks([table], "main")
    load = table.replace(old).replace(table.csv(old), reader(table, old))
    merge = table.merge(new).replace(table.csv(new), reader(table, new))
    return Scenario(f"format-{ending}-{shape}", rows, {old: table.rows(first_day(rows)), new: table.rows(second_day(rows))},
                    Contender("ebb", (f"sync {old} --key id",), f"sync {new} --key id", check),
                    [Contender("MERGE", (load,), merge, check)], GOALS[ending])


def diff(shape: str, table: Table, rows: int) -> Scenario:
    old, new = f"day1/{table.name}.csv", f"day2/{table.name}.csv"
    change = "CASE WHEN o.id IS NULL THEN 'added' WHEN n.id IS NULL THEN 'removed' ELSE 'changed' END AS change"
    values = table.listed("CASE WHEN n.id IS NULL THEN o.{0} ELSE n.{0} END AS {0}")
    joined = f"""{KEEP_JOIN_SIDES} COPY (
        SELECT {change}, {values} FROM {table.csv(new)} n FULL JOIN {table.csv(old)} o ON n.id = o.id
        WHERE n.id IS NULL OR o.id IS NULL OR {table.differs('n', 'o')}) TO 'diff.csv';"""
    hashed = f"""{KEEP_JOIN_SIDES} CREATE TEMP TABLE delta AS
        SELECT {change}, n.*, o.id AS old_id FROM {table.hashed(new)} n
        FULL JOIN (SELECT id, h FROM {table.hashed(old)}) o ON n.id = o.id WHERE n.h IS DISTINCT FROM o.h;
        COPY (SELECT change, {table.listed()} FROM delta WHERE change <> 'removed' UNION ALL
              SELECT 'removed', * FROM {table.csv(old)}
              WHERE id IN (SELECT old_id FROM delta WHERE change = 'removed')) TO 'diff.csv';"""
    check = table.checksum("'diff.csv'")
    return Scenario(f"diff-{shape}", rows, snapshot_files(table, rows, "day2"),
                    Contender("ebb", (), f"diff {old} {new} --key id", table.checksum("read_csv('output.txt')")),
                    [Contender("full join", (), joined, check), Contender("join of hashes", (), hashed, check)], "5x")


def format_scenarios(rows: int) -> list[Scenario]:
    shapes = {"narrow": NARROW, "wide": WIDE, "text": TEXT}
    return [*(refresh_from(ending, shape, shapes[shape], rows) for ending in GOALS for shape in ("narrow", "wide")),
            *(diff(shape, table, rows) for shape, table in shapes.items())]
