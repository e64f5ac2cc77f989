"""Runs that are cut short, and runs that meet. A relay between ebb and Trino picks the moment."""
import signal
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cluster import OPENER
from twins import TrinoTest, in_order


class Relay(ThreadingHTTPServer):
    """Passes requests on. At the first statement that holds `text` it calls `act` first: before the
    statement is sent or, if `running`, once Trino has begun it. If `act` returns an HTTP status, that is the answer."""

    def __init__(self, target, text, act, running=False):
        super().__init__(("127.0.0.1", 0), Forward)
        self.target, self.text, self.act, self.running = target, text.encode(), act, running
        self.address = f"127.0.0.1:{self.server_port}"
        self.seen, self.acted, self.cancelled = False, threading.Event(), False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A killed client is no error."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Forward(BaseHTTPRequestHandler):
    def forward(self):
        relay = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.seen = relay.seen or relay.text in body
        if relay.seen and not relay.acted.is_set() and (not relay.running or "/executing/" in self.path):
            relay.acted.set()
            if status := relay.act():
                return self.send_error(status)
        relay.cancelled = relay.cancelled or self.command == "DELETE"
        headers = {name: value for name, value in self.headers.items() if name.startswith("X-Trino")}
        request = urllib.request.Request(f"http://{relay.target}{self.path}", body or None, headers, method=self.command)
        with OPENER.open(request) as reply:
            content = reply.read()
        self.send_response(reply.status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_DELETE = forward

    def log_message(self, *_):
        pass


class Faults(TrinoTest):
    SECOND = {"A": "id,v | 1,changed | 3,system.runtime.queries", "B": "id,v,more | 1,a,added"}

    def setUp(self):
        super().setUp()
        self.script("""
            IMPORT SOURCE A WITH PRIMARYKEY[id] TRACKDELETES
            IMPORT SOURCE B WITH PRIMARYKEY[id]
        """)

    def begin(self):
        self.load_both(A="id,v | 1,a | 2,b", B="id,v | 1,a")
        self.before = self.state()
        self.deliver(**self.SECOND)

    def state(self):
        tables = ("$_source.a", "$_source.b", "$_ebb.journal", "$_ebb.runs", "$_ebb.catalog")
        return [name for name in self.objects() if "_ebb_work" not in name], [in_order(self.trino(f"SELECT * FROM {name}")) for name in tables]

    def interrupt(self, text, act, *args, running=False, status=-signal.SIGKILL, says=()):
        started = []
        with Relay(self.address, text, lambda: act(started[0]), running) as relay:
            started.append(self.start_on_trino(*(args or ("run", "main.hrf", "--data", self.data)), address=relay.address))
            self.wait_for(started[0], status, says)
            self.assertTrue(relay.acted.is_set(), text)
            self.assertFalse(relay.cancelled, "a write that is cancelled may still commit, after the rollback")

    def finish_as_duckdb_does(self):
        self.both("run", "main.hrf", "--data", self.data)
        self.assert_same_tables()


class Interruptions(Faults):
    def test_ebb_killed_between_and_during_statements(self):
        self.begin()

        def kill(process):
            process.kill()

        # Rows are deleted, and this statement is left running.
        self.interrupt(f'INSERT INTO "lake"."{self.schema}_source"."a"', kill, running=True)
        self.assertIn(["a"], self.trino("SELECT table_name FROM $_ebb_work.undo WHERE snapshot_id IS NOT NULL"))
        self.assertEqual(self.on_trino("query", "SELECT id, v FROM source.A ORDER BY id").out, "id,v\n1,a\n2,b\n")
        self.assertEqual(self.state(), self.before)

        # All is written but for one view, and then the rolling back is cut short too.
        self.interrupt(f'CREATE VIEW "lake"."{self.schema}_ebb"."journal"', kill)
        self.assertEqual(self.trino("SELECT more FROM $_source.b"), [["added"]])
        self.interrupt(f'RENAME TO "lake"."{self.schema}_source"."b"', kill, "runs")
        self.on_trino("runs")
        self.assertEqual(self.state(), self.before)

        self.interrupt(f'INSERT INTO "lake"."{self.schema}_ebb"."runs"', lambda process: process.terminate(), status=-signal.SIGTERM)
        self.assertEqual(self.state(), self.before)
        self.finish_as_duckdb_does()

    def test_lost_answers_and_lost_locks(self):
        self.script("IMPORT SOURCE A WITH PRIMARYKEY[id]")
        self.deliver(A="id,v | 1,a")
        runs = f'INSERT INTO "lake"."{self.schema}_ebb"."runs"'
        rival = f"$_ebb_work.lock_{int(time.time()) + 3600}_00000001_1_00000001"

        def locks():
            return [name for name in self.objects() if ".lock_" in name]

        # The last statement takes effect and yet fails, just as the lock is renewed and a rival tries for it.
        def conclude_unheard(_):
            own, = locks()
            self.trino(f"ALTER VIEW {own} RENAME TO {own.replace('.lock_', '.lock_0')}")
            self.trino("DROP VIEW $_ebb_work.undo")
            self.trino(f"CREATE VIEW {rival} AS SELECT 1 held")

        self.interrupt(f'DROP VIEW "lake"."{self.schema}_ebb_work"."undo"', conclude_unheard, status=0)
        self.trino(f"DROP VIEW {rival}")

        self.interrupt(runs, lambda _: 500, running=True, status=1, says="HTTP status 500")
        self.assertEqual(self.trino("SELECT run FROM $_ebb.runs"), [[1]])

        # Without its lock, a run cannot tell whose undo record it sees, and leaves that alone.
        def take_lock(_):
            self.trino(f"DROP VIEW {locks()[0]}")
            return 500

        self.interrupt(runs, take_lock, status=1, says="rolled back by ebb's next command")
        self.assertIn("$_ebb_work.undo", self.objects())
        self.assertEqual(self.on_trino("query", "SELECT id, v FROM source.A").out, "id,v\n1,a\n")
        self.assertNotIn("$_ebb_work.undo", self.objects())

    def test_two_runs_at_once(self):
        self.deliver(**self.SECOND)
        run = ("run", "main.hrf", "--data", self.data, "--json")
        rivals = [self.start_on_trino(*run, "--wait", "600") for _ in range(2)]
        summaries = [self.wait_for(rival).json for rival in rivals]
        self.assertEqual(sorted((summary["run"], summary["tables"]["A"]["inserted"]) for summary in summaries), [(1, 2), (2, 0)])

        def meet(_):
            self.refusals = [self.wait_for(self.start_on_trino(*command, "--wait", "0"), None) for command in (run, ["runs"])]

        self.interrupt('INSERT INTO', meet, status=0)
        self.assertEqual([(result.status, "is locked by process" in result.err) for result in self.refusals], [(1, True)] * 2)

        # Another machine's lock holds until its lease has run out.
        lock = "$_ebb_work.lock_{}_00000001_1_00000001"
        now = int(time.time())
        self.trino(f"CREATE VIEW {lock.format(now)} AS SELECT 1 held")
        self.on_trino(*run, "--wait", "0", status=1, says="another machine")
        self.trino(f"ALTER VIEW {lock.format(now)} RENAME TO {lock.format(now - 301)}")
        self.on_trino(*run, "--wait", "0", "--dry-run")
        self.assertEqual([name for name in self.objects() if "lock" in name], [])


class LostWorker(Faults):
    alone = True

    def test_the_worker_killed_during_a_statement(self):
        if not self.cluster:
            self.skipTest("the cluster is not the tests' own")
        self.begin()

        def kill_worker(_):
            self.cluster.kill(self.cluster.worker)
            self.replacing = threading.Thread(target=self.cluster.start_worker)
            self.replacing.start()

        # A stopped worker takes the statement on and never finishes it.
        def stop_then_kill(_):
            self.cluster.nodes[self.cluster.worker].send_signal(signal.SIGSTOP)
            threading.Timer(3, kill_worker, [None]).start()

        self.interrupt(f'INSERT INTO "lake"."{self.schema}_source"."a"', stop_then_kill, status=1, says="Trino's query")
        self.replacing.join()
        self.on_trino("runs")
        self.assertEqual(self.state(), self.before)
        self.finish_as_duckdb_does()
