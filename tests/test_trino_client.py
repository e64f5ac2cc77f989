"""Trino's protocol, against a mock on loopback, and what is refused without asking Trino. The tests that
need a real one are in trino/."""
import base64
import json
import re
import signal
import socket
import ssl
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness import EbbTest

ASKED = "SELECT 'the test''s own'"


def result(types, *rows):
    return {"columns": [{"name": f"c{at}", "type": name} for at, name in enumerate(types)], "data": list(rows)}


class Mock(ThreadingHTTPServer):
    """An empty warehouse. The query ASKED gets `pages` in turn, each of which is a page's members, an HTTP
    status with headers, bytes for a body, "hang up", or "wait", which is repeated for ever."""

    def __init__(self, pages, certificate=None):
        super().__init__(("127.0.0.1", 0), Answer)
        self.pages, self.requests = list(pages), []
        self.waiting, self.cancelled = threading.Event(), threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Answer(BaseHTTPRequestHandler):
    def send(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {**(headers or {}), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def answer(self):
        mock = self.server
        sql = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        mock.requests.append((self.command, self.path, self.headers, sql))
        if self.command == "DELETE":
            mock.cancelled.set()
            return self.send(204)
        if self.command == "POST" and sql != ASKED:
            known = (result(["varchar"] * 3, ["s_ebb", "format", "BASE TABLE"], ["s_ebb", "runs", "BASE TABLE"],
                            ["s_ebb", "catalog", "BASE TABLE"]) if "information_schema" in sql
                     else result(["bigint"] * 2) if '"catalog"' in sql else result(["bigint"] * 2, [1, 1]))
            return self.send(200, json.dumps({"id": "other", **known}).encode())
        page = mock.pages.pop(0) if mock.pages[0] != "wait" else mock.waiting.set() or time.sleep(0.01) or {}
        if isinstance(page, dict):
            # As behind a port forward, the server does not know the address by which it was reached.
            more = {"nextUri": f"http://127.0.0.1:{mock.inner_port}/v1/statement/q7/{len(mock.pages)}"} if mock.pages else {}
            self.send(200, json.dumps({"id": "q7", **more, **page}).encode())
        elif isinstance(page, bytes):
            self.send(200, page)
        elif page != "hang up":
            self.send(page[0], b"try later", page[1])

    do_GET = do_POST = do_DELETE = answer

    def log_message(self, *_):
        pass


class TrinoClient(EbbTest):
    def closed_port(self):
        """One that is this test's own, and takes no connections."""
        reserved = socket.socket()
        self.addCleanup(reserved.close)
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]

    def serve(self, *pages, certificate=None):
        self.mock = Mock(pages, certificate)
        self.mock.inner_port = self.closed_port()
        self.addCleanup(self.mock.server_close)
        self.addCleanup(self.mock.shutdown)

    def ask(self, user="ann@", **env):
        return self.start("query", ASKED, "--db", f"trino://{user}127.0.0.1:{self.mock.server_port}/Lake/s",
                          env={"no_proxy": "127.0.0.1", **env})

    def certificate(self, name):
        path = self.folder / f"{name}.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                        "-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path],
                       check=True, capture_output=True)
        return str(path)

    def test_pages_are_followed_and_values_read(self):
        types = ["bigint", "double", "varchar", "timestamp(6)", "boolean", "array(integer)"]
        self.serve({}, {}, result(types, [-9223372036854775808, 0.1, "é,", "2026-01-01 10:00:00.000000", True, [1, 2]]), {},
                   result(types, [None, 1e22, "", "2026-01-01 10:00:00.500000", False, None], [1, 100.0, None, None, None, []]), {})
        self.assertEqual(self.finish(self.ask()).out.splitlines(), [
            "c0,c1,c2,c3,c4,c5", '-9223372036854775808,0.1,"é,",2026-01-01 10:00:00,true,"[1,2]"',
            ',1e+22,"",2026-01-01 10:00:00.5,false,', "1,100.0,,,,[]"])
        headers = next(headers for _, _, headers, sql in self.mock.requests if sql == ASKED)
        self.assertEqual([headers[f"X-Trino-{name}"] for name in ("User", "Catalog", "Schema", "Time-Zone")],
                         ["ann", "lake", "s", "UTC"])
        self.assertFalse(self.mock.cancelled.is_set())

    def test_a_query_has_its_tables_located_and_nothing_else(self):
        # <schema.name> is a table, and the same words without brackets are not.
        marked = ("SELECT ebb.runs, <ebb.runs>.run, 'FROM ebb.runs', extract(year FROM ebb.runs), a IS DISTINCT FROM ebb.runs "
                  "FROM (SELECT 1, ebb.runs FROM <ebb.runs>) ebb, <source.none>, (<ebb.runs> JOIN <ebb.catalog> "
                  "ON ARRAY[1, ebb.runs] = f(1, ebb.runs)), <ebb.runs>, ebb.runs.other, temp.t "
                  "WHERE x IN (TABLE <ebb.runs>) ORDER BY 1, ebb.runs")
        self.serve()
        self.ebb("query", re.sub("[<>]", "", marked), "--db", f"trino://127.0.0.1:{self.mock.server_port}/c/s",
                 env={"no_proxy": "127.0.0.1"})
        self.assertEqual(self.mock.requests[-1][3], re.sub(r"<(\w+)\.(\w+)>", r'"c"."s_\1"."\2"', marked))

    def test_passing_trouble_is_retried_at_the_same_address(self):
        self.serve("hang up", (503, {}), {}, (502, {}), "hang up", (504, {}), result(["bigint"], [1]), (429, {"Retry-After": 1}),
                   result(["bigint"], [2]))
        self.assertEqual(self.finish(self.ask()).out, "c0\n1\n2\n")
        self.assertEqual([path.rpartition("/")[2] for method, path, _, _ in self.mock.requests if method == "GET"],
                         ["6"] * 4 + ["2"] * 2)

    def test_lasting_trouble_fails_and_cancels(self):
        for page, says in (((500, {}), "HTTP status 500: try later"), ((429, {"Retry-After": 3600}), "HTTP status 429"),
                           ((401, {}), "EBB_TRINO_PASSWORD"), ((307, {"Location": "/elsewhere"}), "HTTP status 307"),
                           (b"<html>", "does not answer as Trino does"), (b'{"id": "q7", "data": [[1]]}', "does not answer")):
            with self.subTest(page=page):
                self.serve({}, page)
                self.finish(self.ask(), status=1, says=says)
                self.assertTrue(self.mock.cancelled.is_set())

    def test_a_failure_after_some_rows_is_a_failure(self):
        self.serve(result(["bigint"], [1]), {"error": {"message": "Division by zero"}})
        self.finish(self.ask(), status=1, says="Division by zero (Trino's query q7)")

    def test_a_signal_cancels_the_statement(self):
        self.serve({}, "wait")
        process = self.ask()
        self.assertTrue(self.mock.waiting.wait(60))
        process.terminate()
        self.finish(process, status=-signal.SIGTERM)
        self.assertTrue(self.mock.cancelled.is_set())

    def test_credentials_go_over_tls_with_every_request(self):
        authority = self.certificate("server")
        for user, env, expected in (("ann@", {"EBB_TRINO_PASSWORD": "p:é"}, "Basic " + base64.b64encode("ann:p:é".encode()).decode()),
                                    ("", {"EBB_TRINO_TOKEN": "abc.def"}, "Bearer abc.def")):
            self.serve({}, result(["bigint"], [1]), certificate=authority)
            self.assertEqual(self.finish(self.ask(user, EBB_TRINO_CA=authority, **env)).out, "c0\n1\n")
            self.assertEqual({(headers["Authorization"], headers["X-Trino-User"]) for _, _, headers, _ in self.mock.requests},
                             {(expected, user[:-1] or None)})

    def test_credentials_never_go_in_clear_or_to_a_stranger(self):
        self.serve()
        self.finish(self.ask(EBB_TRINO_PASSWORD="p"), status=1, says="cannot reach Trino at https://")
        self.assertEqual(self.mock.requests, [])
        self.serve(certificate=self.certificate("stranger"))
        self.finish(self.ask(EBB_TRINO_PASSWORD="p", EBB_TRINO_CA=self.certificate("ours")), status=1, says="EBB_TRINO_CA")
        self.assertEqual(self.mock.requests, [])

    def test_bad_addresses(self):
        host = f"127.0.0.1:{self.closed_port()}"
        for db, status, says in ((f"ann:hunter2@{host}/c/s", 2, "EBB_TRINO_PASSWORD"), (f"{host}/c", 2, "a catalog and a schema"),
                                 (f"{host}/c/s/t", 2, "a catalog and a schema"), (f"{host}/c/s?ssl=1", 2, "nothing after"),
                                 (f"{host}/c/a-b", 2, "letters, digits and _"), ("/c/s", 2, "not of the form"),
                                 (f"a%C3%A9@{host}/c/s", 2, "printable"), (f"{host}/c/s", 1, f"cannot reach Trino at http://{host}")):
            with self.subTest(db=db):
                done = self.ebb("runs", "--db", f"trino://{db}", env={"no_proxy": "127.0.0.1"}, status=status, says=says)
                self.assertNotIn("hunter2", done.text)

    def test_what_cannot_work_there_is_refused_without_asking(self):
        self.serve()
        db = ("--db", f"trino://127.0.0.1:{self.mock.server_port}/c/s")
        self.deliver(T="id,at | 1,2026-01-01 00:00:00")
        for command in (("hmis", "import", self.data), ("export", "T"), ("publish",), ("user", "remove", "ann")):
            self.ebb(*command, *db, status=1, says=[f"ebb {command[0]}", "does not work on Trino"])
        dataset = "IMPORT SOURCE T WITH PRIMARYKEY[id] DEFINE DATASET D ROWSOURCE T; THIS = T[id]; THIS[x] = {}; END"
        for script, says in (("IMPORT SOURCE T AS `my table`", "only the letters A to Z"),
                             ("IMPORT SOURCE T WITH PRIMARYKEY[id] DELETEDAT[at] PROTECTEDIF(id = 1)", "PROTECTEDIF"),
                             ("DEFINE SOURCE T POSTGRES['t']; END IMPORT SOURCE T", "uses POSTGRES"),
                             (dataset.format("COUNT(DISTINCT at) OVER ()"), "COUNT cannot take both DISTINCT and OVER"),
                             (dataset.format("LAST_VALUE(at) OVER (ORDER BY id)"), "LAST_VALUE needs a frame of ROWS"),
                             (dataset.format("DATE_FORMAT(at, 'ss.SSS')"), '"SSS" is not a field of a date pattern on Trino')):
            with self.subTest(script=script):
                self.script(script)
                # A run learns the types that a function is given only once it has the warehouse.
                for command in ("check",) if "DATASET" in script else ("check", "run"):
                    self.ebb(command, "main.hrf", "--data", self.data, *db, env={"no_proxy": "127.0.0.1"}, status=1, says=says)
        self.assertEqual(self.mock.requests, [])

    def test_a_table_needs_a_warehouse_in_trino(self):
        self.script("DEFINE SOURCE T TABLE['c.s.t']; END IMPORT SOURCE T")
        self.ebb("run", "main.hrf", status=1, says="T is a TABLE in Trino")
        self.assertFalse(self.db.exists())
        self.script("DEFINE SOURCE T TABLE['c.s.t']; SYSTEMS[A, B]; END IMPORT SOURCE T")
        self.ebb("check", "main.hrf", status=1, says="cannot have FILE, POSTGRES or SYSTEMS")
