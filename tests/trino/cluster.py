#!/usr/bin/env python3
"""A Trino cluster on loopback: a coordinator and one worker, each a process of its own.

It has the Iceberg catalog `lake`, and `memory` for sources that have no snapshots. Run as a program,
it serves until it is interrupted, and the tests use it instead of their own if $EBB_TEST_TRINO is its
address.
"""
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
USER = "tester"

# Short queries spend their time in the JVM's compilers unless those are kept modest. The code cache
# would then be too small for Trino, and once it is full nothing more is compiled.
QUICK_JVM = ("-Xmx2G", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512M", "-XX:+UseSerialGC", "-Xmn400M")
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class TrinoError(Exception):
    pass


def query(address, sql, session=""):
    """The rows of one statement. `session` has properties, as name=value."""
    request = urllib.request.Request(f"http://{address}/v1/statement", sql.encode(), {
        "X-Trino-User": USER, "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME", "X-Trino-Session": session})
    rows = []
    while request:
        with OPENER.open(request) as reply:
            page = json.load(reply)
        if "error" in page:
            raise TrinoError(f"{page['error']['message']}\n{sql}")
        rows += page.get("data", [])
        request = page.get("nextUri") and urllib.request.Request(page["nextUri"], headers={"X-Trino-User": USER})
    return rows


class Cluster:
    """`with Cluster() as cluster:` starts it, and stops it afterwards."""

    def __init__(self, jvm=QUICK_JVM):
        self.jvm = jvm
        self.home = ROOT / subprocess.run([ROOT / "scripts" / "install-trino"], stdout=subprocess.PIPE, text=True,
                                          check=True).stdout.strip()
        self.folder = Path(tempfile.mkdtemp(prefix="ebb-trino-"))
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.nodes = {}

    def __enter__(self):
        try:
            # Loading the other plugins would take most of the time that a start does.
            (self.folder / "plugin").mkdir()
            for name in ("iceberg", "memory"):
                (self.folder / "plugin" / name).symlink_to(self.home / "plugin" / name)
            self.start("coordinator", self.port)
            self.start_worker()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in list(self.nodes):
            self.kill(name)
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, name, port):
        node = self.folder / name
        config = {"coordinator": str(name == "coordinator").lower(), "http-server.http.port": port,
                  "discovery.uri": f"http://{self.address}", "plugin.dir": self.folder / "plugin",
                  "node.environment": "test", "node.id": name, "node.bind-ip": "127.0.0.1",
                  "node.internal-address": "127.0.0.1", "http-server.log.enabled": "false",
                  "node-scheduler.include-coordinator": "false", "query.remote-task.max-error-duration": "10s",
                  "exchange.max-error-duration": "10s", "query.max-history": 20, "query.min-expire-age": "30s",
                  "task.info.max-age": "30s"}
        files = {"etc/config.properties": config,
                 "etc/catalog/memory.properties": {"connector.name": "memory"},
                 "etc/catalog/lake.properties": {
                     "connector.name": "iceberg", "iceberg.catalog.type": "TESTING_FILE_METASTORE",
                     "hive.metastore.catalog.dir": (self.folder / "lake").as_uri()}}
        for path, properties in files.items():
            (node / path).parent.mkdir(parents=True, exist_ok=True)
            (node / path).write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        bundled = self.home.parent.parent / "bin" / "java"
        with (node / "server.log").open("wb") as log:
            self.nodes[name] = subprocess.Popen(
                [bundled if bundled.exists() else "java", *self.jvm, "-Djdk.attach.allowAttachSelf=true",
                 "-Dfile.encoding=UTF-8", "-Dconfig=etc/config.properties", "-cp", self.home / "lib" / "*",
                 "io.trino.server.TrinoServer"],
                cwd=node, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT)

    def start_worker(self):
        """Starts a new worker, and waits until it is the only one that the coordinator knows."""
        self.worker = f"worker{time.monotonic_ns()}"
        self.start(self.worker, free_port())
        deadline = time.monotonic() + 600
        while not self.is_ready():
            for name, process in self.nodes.items():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise TrinoError(f"{name} did not start:\n{(self.folder / name / 'server.log').read_text()[-4000:]}")
            time.sleep(1)

    def is_ready(self):
        try:
            workers = query(self.address,
                            "SELECT node_id FROM system.runtime.nodes WHERE state = 'active' AND NOT coordinator")
            return workers == [[self.worker]]
        except (TrinoError, urllib.error.URLError, ConnectionError):
            return False

    def cpu_seconds(self):
        """What its processes have used so far."""
        stats = [Path(f"/proc/{process.pid}/stat").read_text().split() for process in self.nodes.values()]
        return sum(int(stat[13]) + int(stat[14]) for stat in stats) / os.sysconf("SC_CLK_TCK")

    def kill(self, name):
        process = self.nodes.pop(name)
        process.kill()
        process.wait()


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Cluster() as cluster:
        print(f"EBB_TEST_TRINO={cluster.address}  # process {os.getpid()}", flush=True)
        try:
            signal.pause()
        except KeyboardInterrupt:
            pass
