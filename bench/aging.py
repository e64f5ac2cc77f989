#!/usr/bin/env python3
"""Refreshes one warehouse night after night, and prints how its time and size develop.

Each night a third of 1% of the rows is deleted, as many are updated, and as many are new.
"""
import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from run import BUILD, EBB, SQL
from tables import NARROW, TEXT, WIDE, Table, draw

SHAPES = {"narrow": NARROW, "wide": WIDE, "text": TEXT}
LIFE = 300  # nights
PERIOD = 10  # nights a line


def night_rows(rows: int, night: int) -> str:
    born = rows // LIFE
    birth = f"CASE WHEN i < {rows} THEN 0 ELSE (i - {rows}) // {born} + 1 END"
    return f"""SELECT i, (({night} + {draw(99, LIFE)}) // {LIFE})::INTEGER AS v
               FROM range({rows + born * night}) numbers(i) WHERE {birth} + {draw(90, LIFE)} >= {night}"""


def refresh(folder: Path, table: Table, rows: int, night: int) -> tuple[float, float]:
    """The seconds that one night takes, and the warehouse's megabytes afterwards."""
    snapshot, warehouse = folder / f"{table.name}.csv", folder / "aging.duckdb"
    subprocess.run([SQL, ":memory:", f"COPY ({table.rows(night_rows(rows, night))}) TO '{snapshot}'"],
                   stdout=subprocess.DEVNULL, check=True)
    started = time.perf_counter()
    subprocess.run([EBB, "sync", snapshot, "--key", "id", "--db", warehouse], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started, warehouse.stat().st_size / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--rows", type=int, default=10_000_000, help="default: 10,000,000")
    parser.add_argument("--nights", type=int, default=100, help="default: 100")
    parser.add_argument("--folder", default=BUILD, help="where the files go for the while")
    args = parser.parse_args()
    subprocess.run(["cmake", "--build", BUILD, "--target", "bench_sql"], stdout=subprocess.DEVNULL, check=True)
    print("| Nights | Median, s | Mean, s | Slowest, s | File after the first, MB | After the last, MB |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        refresh(Path(folder), SHAPES[args.shape], args.rows, 0)
        for first in range(1, args.nights + 1, PERIOD):
            nights = range(first, min(first + PERIOD, args.nights + 1))
            seconds, sizes = zip(*(refresh(Path(folder), SHAPES[args.shape], args.rows, night) for night in nights))
            print(f"| {nights[0]} to {nights[-1]} | {statistics.median(seconds):.2f} | {statistics.mean(seconds):.2f} "
                  f"| {max(seconds):.2f} | {sizes[0]:.0f} | {sizes[-1]:.0f} |", flush=True)


if __name__ == "__main__":
    main()
