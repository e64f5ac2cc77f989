#!/usr/bin/env python3
"""Times ebb beside hand-written SQL on the same DuckDB library, and prints a Markdown table.

Each figure is the best wall time of a whole process, which starts from a fresh, synced copy of its
warehouse with its input in the page cache. Every peer runs once; then ebb and the peers within a
quarter of the fastest take turns for the remaining rounds. All must leave the same rows. Data and
starting warehouses are kept in bench/data/ beside the binary ($EBB, or else build/ebb).
"""
import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from documents import DOCUMENTS, document_scenarios, write_document
from formats import format_scenarios, write_gzip
from hmis import hmis_scenarios
from outlets import outlet_scenarios
from scenarios import Contender, Scenario, all_scenarios
from serving import serving_scenarios

EBB = Path(os.environ.get("EBB") or Path(__file__).resolve().parent.parent / "build" / "ebb").resolve()
BUILD = EBB.parent
SQL = BUILD / "bench" / "bench_sql"
WORK = "work.duckdb"


@dataclass(order=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class Bench:
    """One scenario's folder, and the commands that run in it."""

    def __init__(self, scenario: Scenario, ebb_version: str) -> None:
        self.scenario, self.ebb_version = scenario, ebb_version
        self.folder = BUILD / "bench" / "data" / str(scenario.rows)
        self.work = self.folder / WORK
        (self.folder / "stamps").mkdir(parents=True, exist_ok=True)

    def query(self, database: str, sql: str) -> str:
        return subprocess.run([SQL, database, sql], cwd=self.folder, stdout=subprocess.PIPE, text=True,
                              check=True).stdout

    def stamp(self, name: str) -> Path:
        """The file that says what `name` was made from."""
        return self.folder / "stamps" / digest(name)

    def is_current(self, name: str, recipe: str) -> bool:
        return (self.folder / name).exists() and self.stamp(name).exists() and self.stamp(name).read_text() == recipe

    def make_files(self) -> None:
        for name, recipe in self.scenario.files.items():
            path = self.folder / name
            if not self.is_current(name, str(recipe)):
                say(f"  making {name}")
                self.stamp(name).unlink(missing_ok=True)
                path.parent.mkdir(parents=True, exist_ok=True)
                if callable(recipe):
                    recipe(path)
                elif path.suffix == ".gz":
                    write_gzip(path, recipe, lambda sql: self.query(":memory:", sql))
                elif {".csv", ".jsonl", ".parquet"} & set(path.suffixes):
                    self.query(":memory:", f"COPY ({recipe}) TO '{name}'")
                elif path.suffix in DOCUMENTS:
                    write_document(path, recipe, lambda sql: self.query(":memory:", sql))
                else:
                    path.write_text(recipe)
                self.stamp(name).write_text(str(recipe))

    def warm_files(self) -> None:
        for path in (self.folder / name for name in self.scenario.files):
            for part in path.iterdir() if path.is_dir() else [path]:
                with part.open("rb") as file:
                    while file.read(1 << 20):
                        pass

    def execute(self, contender: Contender, step: str) -> Timing:
        if step.startswith("$ "):
            command = ["sh", "-c", step[2:]]
        elif contender is self.scenario.ebb:
            command = [str(EBB), *step.split()]
        else:
            command = [str(SQL), WORK, f"SET preserve_insertion_order = false; BEGIN; {step} COMMIT;"]
        with (self.folder / "output.txt").open("wb") as output, (self.folder / "errors.txt").open("w+") as errors:
            started = time.perf_counter()
            process = subprocess.Popen(command, cwd=self.folder, stdout=output, stderr=errors,
                                       env={**os.environ, "EBB_DB": WORK, "EBB": str(EBB), "SQL": str(SQL),
                                            **self.scenario.environment()})
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                raise RuntimeError(f"{contender.name} ended with {process.returncode}: {errors.read()}")
        return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def saved(self, contender: Contender, steps: tuple[str, ...]) -> tuple[str, str]:
        """The name under which the warehouse is kept after `steps`, and what it depends on."""
        inputs = [str(recipe) for name, recipe in self.scenario.files.items() if "day1/" in name or name.endswith(".hrf")]
        return f"{digest(*steps)}.duckdb", digest(*inputs, self.ebb_version if contender is self.scenario.ebb else "")

    def save(self, contender: Contender, steps: tuple[str, ...]) -> None:
        name, recipe = self.saved(contender, steps)
        self.query(WORK, "CHECKPOINT")
        self.work.replace(self.folder / name)
        self.stamp(name).write_text(recipe)

    def start_from(self, contender: Contender, steps: tuple[str, ...]) -> None:
        """Makes the working warehouse what `steps` leave."""
        name, recipe = self.saved(contender, steps)
        if steps and not self.is_current(name, recipe):
            self.start_from(contender, steps[:-1])
            self.execute(contender, steps[-1])
            self.save(contender, steps)
        for path in self.folder.glob(f"{WORK}*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if steps:
            shutil.copyfile(self.folder / name, self.work)

    def measure(self, contender: Contender) -> Timing:
        self.start_from(contender, contender.setup)
        if contender.prepare:
            self.execute(contender, contender.prepare)
        os.sync()
        self.warm_files()
        timing = self.execute(contender, contender.step)
        say(f"  {contender.name}: {timing.seconds:.3f} s, {timing.cpu_seconds:.2f} s of CPU, {timing.megabytes:.0f} MB")
        return timing

    def result(self, contender: Contender) -> str:
        if not contender.check.startswith("$ "):
            return self.query(WORK, contender.check)
        self.execute(contender, contender.check)
        return (self.folder / "output.txt").read_text()

    def race(self, contenders: list[Contender], rounds: int) -> dict[Contender, Timing]:
        """Each contender's best time, with the most memory that it ever took."""
        self.make_files()
        timings: dict[Contender, list[Timing]] = {}
        results = {}
        for contender in contenders:
            timings[contender] = [self.measure(contender)]
            results[contender.name] = sorted(self.result(contender).splitlines())
            if not contender.setup and self.scenario.name.startswith("first-load"):
                self.save(contender, (contender.step,))
        if any(result != results[contenders[0].name] for result in results.values()):
            raise RuntimeError(f"the results differ: {results}")
        fastest = min((timings[peer][0].seconds for peer in contenders[1:]), default=0)
        close = contenders[:1] + [peer for peer in contenders[1:] if timings[peer][0].seconds <= fastest * 1.25]
        for contender in close * (rounds - 1):
            timings[contender].append(self.measure(contender))
        return {contender: Timing(min(all_).seconds, min(all_).cpu_seconds, max(one.megabytes for one in all_))
                for contender, all_ in timings.items()}


def table_row(scenario: Scenario, timings: dict[Contender, Timing]) -> str:
    ours = timings[scenario.ebb]
    cells = [scenario.name, f"{scenario.rows:,}", f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}"]
    peers = sorted((timings[peer], peer.name) for peer in scenario.peers if peer in timings)
    if peers:
        best, name = peers[0]
        cells += [name, f"{best.seconds:.3f}", f"{best.megabytes:.0f}", f"{best.seconds / ours.seconds:.2f}x"]
    else:
        cells += [""] * 4
    cells += [scenario.goal, "; ".join(f"{name} {timing.seconds:.2f}" for timing, name in peers[1:])]
    return f"| {' | '.join(cells)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("filters", nargs="*", help="run only the scenarios whose names contain one of these")
    parser.add_argument("--rows", type=int, default=10_000_000, help="default: 10,000,000")
    parser.add_argument("--rounds", type=int, default=2, help="default: 2")
    parser.add_argument("--no-peers", action="store_true", help="time ebb alone, unchecked")
    parser.add_argument("--reuse", action="store_true", help="start from warehouses that an earlier build loaded")
    parser.add_argument("--list", action="store_true", help="name the scenarios")
    args = parser.parse_args()

    chosen = [scenario for scenario in [*all_scenarios(args.rows), *format_scenarios(args.rows), *document_scenarios(args.rows), *outlet_scenarios(args.rows),
                                        *hmis_scenarios(args.rows, str(EBB)), *serving_scenarios(args.rows)]
              if not args.filters or any(text in scenario.name for text in args.filters)]
    if not chosen or args.rows < 1000:
        parser.error("name a scenario from --list, and at least 1,000 rows")
    if args.list:
        print("\n".join(scenario.name for scenario in chosen))
        return 0
    subprocess.run(["cmake", "--build", BUILD, "--target", "bench_sql"], stdout=subprocess.DEVNULL, check=True)
    version_file = BUILD / "bench" / "ebb_version"
    if not args.reuse or not version_file.exists():
        version_file.write_text(str(max(path.stat().st_mtime_ns for path in [EBB, *BUILD.glob("libebb.so*")])))

    lines = ["| Scenario | Rows | ebb, s | ebb, MB | Fastest peer | Peer, s | Peer, MB | ebb's speed | Goal | Other peers, s |",
             "|---|--:|--:|--:|---|--:|--:|--:|--:|---|"]
    failed = False
    for scenario in chosen:
        say(scenario.name)
        try:
            contenders = [scenario.ebb, *([] if args.no_peers else scenario.peers)]
            lines.append(table_row(scenario, Bench(scenario, version_file.read_text()).race(contenders, args.rounds)))
        except (RuntimeError, subprocess.CalledProcessError) as error:
            say(f"  FAILED: {error}")
            lines.append(f"| {scenario.name} | {scenario.rows:,} | failed |{' |' * 7}")
            failed = True
    print("\n".join(lines))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
