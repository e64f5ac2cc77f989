"""Whom the server refuses. The routes are read from its own table, so a new one is tested too."""
import os
import pty
import re
import ssl
import subprocess

from console import PASSWORD, ConsoleTest, Visitor, hmis_files, multipart, zipped
from harness import ROOT, numbered

ROUTES = re.findall(r'\{"(GET|POST)", "(\S+)", \w+, (\w+), (\S+)\}', (ROOT / "src/web/routes.c").read_text())
GUARDED = [(method, path) for method, path, flags, _ in ROUTES if flags != "OPEN_PAGE"]
API = [(method, path) for method, path, flags, _ in ROUTES if "PAGE" not in flags]


def clients(numbers):
    return {"Client.csv": numbered(numbers, "id", "C{}")}


class Routes(ConsoleTest):
    """In the source north, run 2 deleted the client C1, and kim's upload is held as run 3."""

    def setUp(self):
        super().setUp()
        self.script("IMPORT SOURCE Client SENDER[site] DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES")
        self.user("kim", password=True)
        for first in (1, 2):
            self.load("--source", "north", files=clients(range(first, 30)))
        self.serve("main.hrf")
        self.job = self.api("kim").upload(clients(range(20, 30)), status=409)

    def call(self, visitor, method, path, **options):
        address = path.replace("/runs/*", "/runs/2").replace("*", self.job["id"]) + "?table=Client&key=C1&source=north"
        if method == "GET":
            return visitor.get(address, None)
        if path != "/uploads":
            return visitor.post(address, preview=self.job["preview"], **options)
        headers, body = multipart({"csrf": options.get("csrf", visitor.csrf)}, [("a.zip", zipped(clients([77])))])
        return visitor.send("POST", address, body, {**headers, **options.get("headers", {})})

    def assert_nothing_happened(self):
        self.assertEqual([job["state"] for job in self.api("kim").get("/jobs").json["jobs"]], ["held"])
        self.assert_rows("SELECT max(run) FROM ebb.runs", "3")

    def test_every_route_refuses_the_signed_out(self):
        self.assertEqual([path for _, path, flags, _ in ROUTES if flags == "OPEN_PAGE"],
                         ["/console.css", "/console.js", "/icon.svg", "/sign-in", "/sign-in"])
        self.assertEqual(len(ROUTES), (ROOT / "src/web/routes.c").read_text().count('T", "/'))
        stranger, left, kim = Visitor(self.port), self.signed_in("kim"), self.signed_in("kim")
        stranger.csrf = stranger.get("/sign-in").field("csrf")
        old_cookie = left.cookie
        left.post("/sign-out", 303)
        left.cookie = old_cookie
        bearer = {"Authorization": f"Bearer {self.tokens['kim']}"}
        for method, path in GUARDED:
            for visitor in (Visitor(self.port), stranger, left):
                answer = self.call(visitor, method, path)
                self.assertEqual((answer.status, answer.headers["Location"][:8], answer.text), (303, "/sign-in", ""), path)
            Visitor(self.port).send(method, path, headers=bearer, status=303)
        for method, path in API:
            self.assertEqual(self.call(Visitor(self.port, "ebb_" + "0" * 64), method, path).status, 401, path)
            kim.send(method, f"/api{path}", status=401)  # a cookie is no token
        self.assert_nothing_happened()

    def test_every_route_refuses_another_source(self):
        self.user("sam", "restore,approve", source="south", password=True)
        for visitor in (self.api("sam"), self.signed_in("sam")):
            for method, path in API:
                if path == "/uploads":
                    continue
                answer = self.call(visitor, method, path)
                self.assertEqual(answer.status, 200 if path in ("/runs", "/jobs") else 404, path)
                self.assertNotRegex(answer.text, "kim|north|C1\\b|/runs/2", path)
        sam = self.api("sam")
        self.assertEqual(sam.get("/records?table=Client&key=C1").json["history"], [])
        sam.post("/records/restore?table=Client&key=C1", 422, wait=90)
        self.assert_nothing_happened()
        sam.upload(clients([1]), "source=north&user=kim")
        self.assert_rows("SELECT user_name, source FROM ebb.runs WHERE run = 4", "sam,south")
        self.assertNotRegex(sam.get("/records?table=Client&key=C1").text, r"(?i)run\W+[123]\b|north")

    def test_every_change_needs_its_right(self):
        self.user("lee", password=True)
        self.user("auditor", "see-all,restore", source="office", password=True)
        for name in ("lee", "auditor"):
            for visitor in (self.api(name), self.signed_in(name)):
                for method, path in API:
                    if path != "/uploads":
                        self.assertEqual(self.call(visitor, method, path).status, 200 if method == "GET" else 403, (name, path))
        self.assert_nothing_happened()

    def test_every_change_needs_the_csrf_token_and_this_origin(self):
        self.ebb("user", "change", "kim", "--rights", "restore,approve")
        kim, other = self.signed_in("kim"), self.signed_in("kim")
        for path in [path for method, path, *_ in ROUTES if method == "POST"]:
            for options in ({"csrf": ""}, {"csrf": other.csrf}, {"headers": {"Origin": "http://127.0.0.1:1"}},
                            {"headers": {"Origin": "null"}}):
                self.assertEqual(self.call(kim, "POST", path, **options).status, 403, (path, options))
        Visitor(self.port).post("/sign-in", 403, name="kim", password=PASSWORD)
        self.assert_nothing_happened()


class SharedTables(ConsoleTest):
    def test_tables_without_a_sender_are_for_those_who_see_all(self):
        self.script("IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[a, b] TRACKDELETES")
        self.user("kim", "restore", source="default")
        self.user("ada", "restore,see-all")
        self.load(T="a,b | 1,x | 2,y")
        self.serve("main.hrf")
        kim, ada = self.api("kim"), self.api("ada")
        kim.upload({"T.csv": "a,b | 1,x"}, status=403)
        ada.upload({"T.csv": "a,b | 1,x"})
        self.assertEqual(kim.get("/runs").json["runs"], [])
        for method, path in (("GET", "/runs/2"), ("GET", "/records"), ("POST", "/records/restore"), ("POST", "/runs/2/restore")):
            kim.send(method, f"{path}?table=T&key=2&key=y", status=404)
        ada.get("/records?table=T&key=2", 400)
        self.assertEqual(ada.get("/records?table=T&key=2&key=y").json["state"], "deleted")
        ada.post('/records/restore?table=T&key=["2","y"]', 200, wait=90)
        self.assert_rows("SELECT count(*) FROM source.T WHERE NOT ISDELETED", "2")

    def test_a_dataset_over_all_sources_stays_out_of_one_sources_run(self):
        self.script("""
            IMPORT SOURCE T SENDER[site] WITH PRIMARYKEY[id] TRACKDELETES
            DEFINE DATASET TOTALS ROWSOURCE T; THIS = T[town]; THIS[n] = COUNT(T.id); GROUPBY[town]; PRIMARYKEY[town]; END""")
        self.user("kim")
        self.load("--source", "south", T="id,town | 1,Ely")
        self.serve("main.hrf")
        kim = self.api("kim")
        job = kim.upload({"T.csv": "id,town | 1,Ely"}, "dry_run=true")
        texts = [str(job), kim.get(f"/jobs/{job['id']}/preview.csv").text, str(kim.decide(job, "apply"))]
        texts += [kim.get(f"/runs/2{page}").text for page in ("", "/results", "/results.csv", "/report.html")]
        self.assertNotRegex("".join(texts), "TOTALS|Ely")
        self.assertIn("TOTALS", self.ebb("results").out)
        kim.get("/records?table=TOTALS&key=Ely", 404)

    def test_the_guards_token_is_for_those_who_see_all(self):
        self.script("IMPORT SOURCE T SENDER[site] WITH PRIMARYKEY[id] TRACKDELETES MAXDELETES[0]")
        self.user("kim", password=True)
        self.user("ada", "see-all,approve")
        self.load("--source", "north", T="id | 1 | 2")
        self.serve("main.hrf")
        kim, ada = self.api("kim"), self.api("ada")
        job = kim.upload({"T.csv": "id | 1"}, status=409)
        token = ada.get("/runs/2").json["token"]
        self.assertIn(f"--approve {token}", ada.get("/runs/2/report.html").text)
        self.assertIn("the guard held it.", kim.get("/records?table=T&key=2").text)
        self.assertIn("The guard held this run", kim.get("/runs/2/report.html").text)
        texts = [str(job), kim.get("/records?table=T&key=2").text, self.ebb("report", "--source", "north").out]
        ada.decide(job, "approve")
        self.assertIn("The deletions were approved.", kim.get("/runs/3").json["notes"])
        texts += [kim.get(path).text for path in ("/runs", f"/jobs/{job['id']}")]
        paths = [f"/runs/{run}{page}" for run in (2, 3) for page in ("", "/results", "/report.html")]
        texts += [visitor.get(path).text for visitor in (kim, self.signed_in("kim")) for path in paths]
        self.assertNotIn(token, "".join(texts))

    def test_an_error_that_may_quote_other_sources_is_for_those_who_see_all(self):
        source = "IMPORT SOURCE T SENDER[site] WITH PRIMARYKEY[id] TRACKDELETES"
        self.script(source)
        self.user("kim")
        self.user("ada", "see-all")
        self.load("--source", "south", T="id,town | 1,Ely | 2,Ely")
        self.serve("main.hrf")
        kim, ada = self.api("kim"), self.api("ada")
        self.assertIn("duplicate key", kim.upload({"T.csv": "id,town | 3,Rye | 3,Looe"}, status=422)["error"])
        for script in (f"{source} DEFINE DATASET TOWNS ROWSOURCE T; THIS = T[town]; PRIMARYKEY[town]; END",
                       f"DEFINE SOURCE T COLUMNS[town NUMBER]; END {source}"):
            self.script(script)
            job = kim.upload({"T.csv": "id,town | 3,7"}, status=422)
            self.assertIn("`see-all`", job["error"])
            self.assertNotIn("Ely", str(job))
            self.assertIn("Ely", ada.get(f"/jobs/{job['id']}").json["error"])

    def test_a_sources_run_neither_shows_nor_restores_the_shared_tables_of_its_script(self):
        self.script("""
            IMPORT SOURCE T SENDER[site] DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES
            DEFINE SOURCE U SYSTEMS[north, south] END
            IMPORT SOURCE U DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES""")
        self.user("kim", "restore")
        for own, shared in (("id | 1 | 2", "id | Ely | Rye"), ("id | 1", "id | Ely | Looe")):
            self.load("--source", "north", files={"T.csv": own, "north/U.csv": shared, "south/U.csv": "id | Diss"})
        self.serve("main.hrf")
        kim = self.api("kim")
        self.assertEqual([record["key"] for record in kim.get("/runs/2/results").json["records"]], ["2"])
        kim.post("/runs/2/restore", 200, wait=90)
        self.assert_rows("SELECT table_name, key FROM ebb.journal WHERE run = 3", "T,2")

    def test_the_queue_counts_only_the_jobs_that_one_sees(self):
        self.user("kim")
        self.user("sam", source="south")
        self.serve()
        with self.client(write=True):
            jobs = [self.api(name).send("POST", "/uploads?name=a.zip", zipped(hmis_files([1])), status=202).json
                    for name in ("kim", "sam", "kim")]
        self.assertEqual([job["progress"]["ahead"] for job in jobs], [0, 0, 1])


class SigningIn(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.user("kim", password=True)

    def test_only_hashes_are_kept_or_logged(self):
        self.serve()
        self.signed_in("kim")
        self.api("kim").get("/runs")
        self.assertRegex(self.rows("SELECT hash FROM ebb.credentials WHERE kind = 'password'")[0][0], r"^\$argon2id\$")
        self.assertRegex(self.log.read_text(), r"127\.0\.0\.1 kim GET /api/runs 200\n")
        for secret in (PASSWORD, self.tokens["kim"][4:]):
            self.assertNotIn(secret, str(self.contents()) + self.log.read_text())
        self.set_password("kim", "too short", status=1, says="at least 12")
        self.set_password("nobody", PASSWORD, status=1, says="no user named nobody")
        self.ebb("user", "password", "kim", status=1, says="no password")

    def test_a_terminal_is_asked_twice_and_shows_nothing(self):
        for second, status in ((b"another long one\n", 1), (b"\x03", 1), (b"a password unseen\n", 0)):
            ours, theirs = pty.openpty()
            process, shown = self.start("user", "password", "kim", stdin=theirs, stderr=theirs), b""
            for prompt, line in ((b"New password: ", b"a password unseen\n"), (b"Again: ", second)):
                while not shown.endswith(prompt):
                    shown += os.read(ours, 100)
                os.write(ours, line)
            self.finish(process, status)
            self.assertNotIn(b"unseen", shown + os.read(ours, 1000))
            os.close(ours), os.close(theirs)
        self.serve()
        Visitor(self.port).sign_in("kim", "a password unseen")

    def test_the_cookie_and_the_headers(self):
        self.serve()
        visitor = Visitor(self.port)
        page, before = visitor.get("/sign-in"), visitor.cookie
        self.assertRegex(page.headers["Content-Security-Policy"], "^default-src 'none';(?!.*unsafe).*frame-ancestors 'none'")
        self.assertEqual((page.headers["Cache-Control"], page.headers["X-Content-Type-Options"]), ("no-store", "nosniff"))
        self.assertRegex(visitor.sign_in("KIM").headers["Set-Cookie"], r"^ebb=\w{64}; Path=/; Max-Age=28800; HttpOnly; SameSite=Lax$")
        self.assertNotEqual(visitor.cookie, before)
        self.assertEqual(visitor.send("DELETE", "/runs", status=405).headers["Allow"], "GET")
        visitor.get("/nothing", 404)
        visitor.post("/sign-in", 413, name="x" * 20_000)

    def test_signing_in_leads_back_only_to_this_server(self):
        self.serve()
        asked = Visitor(self.port).get("/records?table=Client&key=a%20b", 303).headers["Location"]
        self.assertEqual(Visitor(self.port).get(asked).field("next"), "/records?table=Client&#38;key=a%20b")
        for wanted, given in (("/jobs", "/jobs"), ("//other.test", "/runs"), ("/\\other.test", "/runs"), ("/\r\nA: b", "/runs")):
            self.assertEqual(Visitor(self.port).sign_in("kim", next=wanted).headers["Location"], given)

    def test_failed_attempts_are_limited_whether_or_not_the_name_exists(self):
        self.user("lee", password=True)
        self.serve()
        for name in ("kim", "nobody"):
            for _ in range(5):
                self.assertIn("The name or the password is wrong.", Visitor(self.port).sign_in(name, "wrong", 403).text)
            self.assertTrue(Visitor(self.port).sign_in(name.upper(), PASSWORD, 429).headers["Retry-After"])
        self.signed_in("lee")

    def test_edits_to_a_user_take_effect_at_once(self):
        self.import_export(hmis_files([1]), "--source", "south")
        self.serve()
        browser, api = self.signed_in("kim"), self.api("kim")
        browser.get("/runs/1", 404)
        self.ebb("user", "change", "kim", "--rights", "see-all")
        browser.get("/runs/1")
        self.set_password("kim", PASSWORD)
        browser.get("/jobs", 303)
        self.tokens["kim"] = self.ebb("user", "token", "kim").out.strip()
        api.get("/jobs", 401)
        self.api("kim").get("/jobs")
        browser = self.signed_in("kim")
        self.ebb("user", "password", "kim", "--revoke")
        browser.get("/jobs", 303)
        Visitor(self.port).sign_in("kim", "", 403)
        self.ebb("user", "remove", "kim")
        self.ebb("user", "add", "kim", "--agency", "O1")
        self.api("kim").get("/jobs", 401)


class Listening(ConsoleTest):
    def test_unsafe_or_wrong_set_ups_never_start(self):
        self.ebb("serve", "--listen", "127.0.0.1:0", status=1, says="no default account")
        self.user("kim")
        self.write("junk.pem", "not a key")
        for flags, status, says in (
                ("--listen 0.0.0.0:0", 2, "in the clear"), ("--listen [::]:0", 2, "in the clear"),
                ("--listen 8080", 2, "HOST:PORT"), ("--listen 127.0.0.1:70000", 2, "HOST:PORT"),
                ("--behind-proxy", 2, "--host"), ("--tls-cert junk.pem", 2, "go together"),
                ("--tls-cert junk.pem --tls-key junk.pem", 1, "as PEM"), ("--tls-cert no.pem --tls-key no.pem", 1, "no.pem"),
                ("--max-upload 5", 2, "500MB"), ("missing.hrf", 1, "missing.hrf")):
            self.ebb("serve", "--listen", "127.0.0.1:0", *flags.split(), status=status, says=says)
        self.assertFalse(self.spool.exists())
        self.serve()
        self.ebb("serve", "--listen", f"127.0.0.1:{self.port}", status=1, says="already in use")

    def test_the_host_header_is_checked(self):
        self.user("kim")
        self.serve("--host", "hmis.test")
        for host, status in (("localhost", 200), ("HMIS.test:443", 200), ("other.test", 421), ("hmis.test.other.test", 421), ("", 421)):
            self.api("kim").get("/jobs", status, {"Host": host})
            Visitor(self.port).get("/sign-in", status, {"Host": host})

    def test_behind_a_proxy(self):
        self.user("kim", password=True)
        self.serve("--behind-proxy", "--host", "hmis.test")
        answer = Visitor(self.port).sign_in("kim", headers={"Origin": "https://hmis.test", "X-Forwarded-For": "hearsay, client-7"})
        self.assertRegex(answer.headers["Set-Cookie"], "^__Host-ebb=.*; Secure$")
        self.assertIn(" client-7 kim POST /sign-in 303", self.log.read_text())
        Visitor(self.port).sign_in("kim", status=403, headers={"Origin": "http://hmis.test"})
        Visitor(self.port).get("/sign-in", headers={"X-Forwarded-For": "hearsay", "x-forwarded-for": "client-8"})
        self.assertIn(" client-8 - GET /sign-in 200", self.log.read_text())

    def test_tls(self):
        self.user("kim", password=True)
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
                       "-subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(), cwd=self.folder, check=True, capture_output=True)
        self.serve("--tls-cert", "cert.pem", "--tls-key", "key.pem")
        tls = ssl.create_default_context(cafile=self.folder / "cert.pem")
        answer = Visitor(self.port, tls=tls).sign_in("kim")
        self.assertRegex(answer.headers["Set-Cookie"], "; Secure$")
        self.assertTrue(answer.headers["Strict-Transport-Security"])
        kim = Visitor(self.port, self.tokens["kim"], tls)
        kim.upload(hmis_files([1]))
        self.assertIn("Client,north,C1,inserted", kim.get("/runs/1/results.csv").text)
