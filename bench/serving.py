"""The console: a page of Results from a large run, and an upload through the API beside the command.

A server is started on loopback before each timing, and curl is what is timed. So the server's
processor time and memory are in no figure but the wall time.
"""
import atexit
import functools
import os
import signal
import tempfile
from dataclasses import replace
from pathlib import Path

from scenarios import Contender, Scenario, checks, snapshot_files
from tables import NARROW, first_day

PASSWORD = "only-for-this-benchmark"
CURL = "curl -sSf --noproxy '*' -b $STATE/cookies -c $STATE/cookies"
URL = "$(cat $STATE/url)"
SERVE = f"""$ set -e
    if [ -f $STATE/pid ]; then kill $(cat $STATE/pid); rm $STATE/pid; sleep 1; fi
    $EBB user add kim --agency A --rights see-all
    echo {PASSWORD} | $EBB user password kim
    echo "Authorization: Bearer $($EBB user token kim)" > $STATE/token
    : > $STATE/log
    $EBB serve web/main.hrf --listen 127.0.0.1:0 > $STATE/log 2>&1 &
    echo $! > $STATE/pid
    until [ -s $STATE/log ]; do sleep 0.1; done
    sed -n 's/^Listening on //p' $STATE/log > $STATE/url
    csrf=$({CURL} {URL}sign-in | sed -n 's/.*name="csrf" value="\\([^"]*\\)".*/\\1/p')
    {CURL} -d csrf=$csrf -d name=kim -d password={PASSWORD} {URL}sign-in"""


@functools.cache
def server_environment() -> dict[str, str]:
    state = tempfile.TemporaryDirectory(prefix="ebb-bench-")

    @atexit.register
    def stop() -> None:
        for pid in Path(state.name).glob("pid"):
            os.kill(int(pid.read_text()), signal.SIGTERM)
        state.cleanup()

    return {"STATE": state.name}


def serving_scenarios(rows: int) -> list[Scenario]:
    """At the default size, runs of a million records."""
    rows //= 10
    table = NARROW
    every_row_changed = table.rows(f"SELECT * REPLACE (v + 1 AS v) FROM ({first_day(rows)})")
    files = {f"web/{name}": recipe for name, recipe in snapshot_files(table, rows, "day2").items()}
    files |= {f"web/changed/{table.name}.csv": every_row_changed,
              "web/main.hrf": f"IMPORT SOURCE {table.name} PRIMARYKEY[id] TRACKDELETES\n"}
    first, refresh, change = (f"run web/main.hrf --data web/{day}" for day in ("day1", "day2", "changed"))

    def page(name: str, setup: tuple[str, ...], offset: int = 0) -> Scenario:
        step = f"$ {CURL} -o page.html {URL}'runs/{len(setup)}/results?offset={offset}'"
        check = f"$ grep -c '{offset + 1:,} to {offset + 100:,} of {rows:,}' page.html"
        return Scenario(name, rows, files, Contender("ebb", setup, step, check, SERVE), goal="0.5 s", environment=server_environment)

    def upload(name: str, setup: tuple[str, ...], day: str, step: str) -> Scenario:
        send = f"$ {CURL} -H @$STATE/token -X POST -T web/{day}/{table.name}.csv {URL}'api/uploads?name={table.name}.csv&wait=600'"
        ours = Contender("ebb", setup, send, checks([table], "source"), SERVE)
        command = replace(ours, name="the command", setup=tuple(f"$ $EBB {done}" for done in setup), step=f"$ $EBB {step}", prepare="")
        return Scenario(name, rows, files, ours, [command], environment=server_environment)

    return [page("web-results-first-load", (first,)), page("web-results-refresh", (first, change)),
            page("web-results-last-page", (first, change), rows - 100),
            upload("web-upload-first-load", (), "day1", first), upload("web-upload-refresh", (first,), "day2", refresh)]
