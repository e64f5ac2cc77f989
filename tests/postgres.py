"""A real PostgreSQL for the tests and benchmarks: on loopback, in a temporary folder, with a password.

One server serves all the tests of a process, each of which gets a database of its own. A shell
watches over it, and stops it and removes its folder when this process ends, however that happens.
"""
import functools
import glob
import itertools
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from harness import EbbTest

PASSWORD = "tide-and-time"
WATCH = 'folder=$1; shift; "$@" >"$folder/log" 2>&1 & read -r _; kill -QUIT $!; wait; rm -rf "$folder"'
QUICK = ("fsync=off", "shared_buffers=16MB", "autovacuum=off")


def program(name):
    found = sorted(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))[-1:] or [shutil.which(name)]
    if not found[0]:
        raise RuntimeError(f"PostgreSQL's {name} is missing; `scripts/setup test` installs it")
    return found[0]


class Server:
    def __init__(self, settings=QUICK):
        folder = Path(tempfile.mkdtemp(prefix="ebb-postgres-"))
        (folder / "password").write_text(PASSWORD)
        clean = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        account = {"cwd": folder, "env": clean}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            account.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
            for path in (folder, folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        subprocess.run([program("initdb"), "--no-sync", "-U", "ebb", "-A", "password", "--pwfile", "password",
                        "-E", "UTF8", "--locale", "C", "data"], check=True, stdout=subprocess.DEVNULL, **account)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        settings = ("listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", *settings)
        self.watcher = subprocess.Popen(["sh", "-c", WATCH, "sh", folder, program("postgres"), "-D", "data",
                                         *(f"--{setting}" for setting in settings)], stdin=subprocess.PIPE,
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True,
                                        **account)
        self.settings = {"PGHOST": "127.0.0.1", "PGPORT": str(self.port), "PGUSER": "ebb", "PGPASSWORD": PASSWORD}
        self.environment = {**clean, **self.settings}
        self.numbers = itertools.count(1)
        deadline = time.monotonic() + 60
        while subprocess.run([program("pg_isready"), "-q"], env=self.environment).returncode:
            if time.monotonic() > deadline:
                raise RuntimeError(f"PostgreSQL did not start: {(folder / 'log').read_text()}")
            time.sleep(0.05)

    def stop(self):
        self.watcher.communicate()

    def uri(self, database, user="ebb"):
        return f"postgresql://{user}@127.0.0.1:{self.port}/{database}"


class Session:
    """One connection, which stays open so that it can hold a transaction."""

    def __init__(self, server, database):
        self.process = subprocess.Popen([program("psql"), "-XqAt", "-v", "ON_ERROR_STOP=1", server.uri(database)],
                                        env={**server.environment, "PGOPTIONS": "-c client_min_messages=error"},
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        encoding="utf-8")

    def __call__(self, sql):
        """Runs statements, and returns the lines that they print."""
        self.process.stdin.write(f"{sql};\n\\echo :end:\n")
        self.process.stdin.flush()
        lines = []
        while (line := self.process.stdout.readline()) != ":end:\n":
            if not line:
                raise RuntimeError(f"{sql[:500]}: {lines}")
            lines.append(line[:-1])
        return lines

    def records(self, sql):
        return [json.loads(line) for line in self(f"SELECT row_to_json(q) FROM ({sql}) q")]

    def close(self):
        self.process.communicate()


shared_server = functools.cache(Server)


class PostgresTest(EbbTest):
    """self.sql runs statements in the test's own database, which self.uri and ebb's environment name."""

    def setUp(self):
        super().setUp()
        self.server = shared_server()
        self.database = f"test{next(self.server.numbers)}"
        self.session("postgres")(f"CREATE DATABASE {self.database}")
        self.uri = self.server.uri(self.database)
        self.sql = self.session()

    def session(self, database=None):
        session = Session(self.server, database or self.database)
        self.addCleanup(session.close)
        return session

    def start(self, *args, env=None, **options):
        return super().start(*args, env={**self.server.settings, "PGDATABASE": self.database, **(env or {})}, **options)

    def assert_there(self, sql, expected):
        """As assert_rows, in PostgreSQL."""
        self.assertEqual(" | ".join(line.replace("|", ",") for line in self.sql(sql)), expected, sql)

    def await_blocked(self, count=1):
        """Waits until so many of ebb's connections are waiting for a lock."""
        watcher, deadline = self.session(), time.monotonic() + 60
        while watcher("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
                      "AND application_name = 'ebb' AND wait_event_type = 'Lock'") != [str(count)]:
            self.assertLess(time.monotonic(), deadline, "ebb never waited for the lock")
            time.sleep(0.01)
