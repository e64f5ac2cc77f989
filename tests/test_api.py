"""What the server does for those who may use it: uploads, previews, results, stories and restores."""
import csv
import io
import re
import resource
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from console import DELETE_RIGHTS, PASSWORD, ConsoleTest, hmis_files, multipart, until, zipped
from harness import numbered

SCRIPT = "IMPORT SOURCE T SENDER[site] DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES"


def rows(ids):
    return {"T.csv": numbered(ids, "id,v", "{},a")}


def outcomes(view):
    return [(record["table"], record["key"], record["action"], record["reason"]) for record in view["records"]]


class Hmis(ConsoleTest):
    def test_upload_preview_apply_results_story_and_restore(self):
        self.user("kim", f"{DELETE_RIGHTS},restore")
        self.serve()
        kim = self.api("kim")
        self.assertEqual(kim.get("/runs").json, {"runs": [], "before": None})
        first = kim.upload(hmis_files(range(3)), "dry_run=true")
        self.assertIn(("Client", "C2", "inserted", None), outcomes(first["outcome"]))
        self.assertEqual(kim.decide(first, "apply")["run"], 1)
        self.assertEqual(outcomes(kim.get("/runs/1/results").json), outcomes(first["outcome"]))

        job = kim.upload(hmis_files(range(3), deleted=[1]), "dry_run=true")
        gone = [("Client", "C1", "deleted", "directive"), ("Enrollment", "E1", "deleted", "cascade")]
        self.assertEqual((job["state"], job["run"], outcomes(job["outcome"])[:2]), ("previewed", None, gone))
        self.assertIn("Enrollment,north,E1,deleted,cascade", kim.get(f"/jobs/{job['id']}/preview.csv").text)
        self.assert_rows("SELECT count(*) FROM main.Client", "3")
        self.assertEqual(kim.decide(job, "apply")["run"], 2)
        kim.decide(job, "apply", 409)
        self.assertEqual(self.spooled(), [])
        self.assertEqual(outcomes(kim.get("/runs/2/results").json), outcomes(job["outcome"]))
        run = kim.get("/runs/2").json
        self.assertEqual((run["user"], run["source"], run["totals"]), ("kim", "north", job["outcome"]["totals"]))

        story = kim.get("/records?table=client&key=C1").json
        self.assertEqual((story["state"], story["restorable"]), ("deleted", True))
        self.assertEqual([event["action"] for event in story["history"]], ["inserted", "deleted"])
        self.assertIn("Enrollment E1 was deleted", story["below"][-1]["sentence"])
        self.assertIn("its parent", kim.post("/records/restore?table=Enrollment&key=E1", 422, wait=90).json["error"])
        self.assertEqual(kim.post("/records/restore?table=Client&key=C1", 200, wait=90).json["outcome"]["totals"]["restored"], 2)
        self.assert_rows("SELECT run, user_name, command FROM ebb.runs WHERE run = 3", "3,kim,restore")

    def test_an_upload_has_its_users_rights(self):
        self.user("lee")
        self.import_export(hmis_files(range(3)), "--source", "north")
        self.serve()
        job = self.api("lee").upload(hmis_files(range(3), deleted=[1]))
        self.assertEqual(outcomes(self.api("lee").get(f"/runs/{job['run']}/results?table=Client").json),
                         [("Client", "C1", "ignored", "denied")])
        self.assert_rows("SELECT count(*) FROM main.Client", "3")

    def test_an_xml_export(self):
        self.user("kim")
        self.serve()
        document = b"""<Sources><Source><Export><ExportID>X</ExportID><ExportDate>2025-06-01T09:00:00</ExportDate>
            <Client dateUpdated="2025-03-01T09:00:00"><PersonalID>C7</PersonalID></Client></Export></Source></Sources>"""
        self.api("kim").send("POST", "/uploads?name=June.XML&wait=90", document, status=200)
        self.assert_rows("SELECT PersonalID, SourceSystem FROM main.Client", "C7,north")

    def test_loose_files_and_replace(self):
        self.user("kim", DELETE_RIGHTS)
        self.import_export(hmis_files(range(3)), "--source", "north")
        self.serve()
        headers, body = multipart({"replace": "true", "wait": 90}, hmis_files(range(2)).items())
        job = self.api("kim").send("POST", "/uploads", body, headers, 200).json
        self.assertEqual(job["title"], "Export.csv and 3 more files")
        self.assert_journal("E2,deleted,scope", "Enrollment")


class Scripted(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.script(SCRIPT)
        self.user("kim", "restore")
        self.load("--source", "north", files=rows(range(40)))

    def assert_live(self, count):
        self.assert_rows("SELECT count(*) FROM source.T WHERE NOT ISDELETED AND site = 'north'", str(count))

    def test_apply_refuses_what_was_not_previewed(self):
        self.serve("main.hrf")
        kim = self.api("kim")
        job = kim.upload(rows(range(39)), "dry_run=true")
        self.load("--source", "north", files=rows([*range(39), 77]))  # the same counts, and another key
        again = kim.decide(job, "apply", 409)
        self.assertEqual((again["state"], again["changed"]), ("previewed", True))
        self.assertEqual([key for _, key, *_ in outcomes(again["outcome"])], ["77"])
        self.assert_live(40)
        self.assertIn("latest view", kim.decide(job, "apply", 409)["error"])
        self.load("--source", "south", files=rows(range(5)))  # another source's run changes nothing for this one
        self.assertEqual(kim.decide(again, "apply")["state"], "applied")
        self.assert_live(39)

    def test_a_held_upload_waits_for_someone_who_may_approve(self):
        self.user("boss", "approve,see-all", source="office")
        self.serve("main.hrf")
        kim, boss = self.api("kim"), self.api("boss")
        job = kim.upload(rows(range(10)), status=409)
        self.assertEqual((job["state"], job["run"], job["outcome"]["total"]), ("held", 2, 30))
        self.assertEqual(job["may"], {"apply": False, "approve": False, "discard": True})
        kim.decide(job, "approve", 403)
        kim.decide(job, "apply", 409)
        self.assertEqual(kim.get("/runs/2/results").json["records"][0]["action"], "held")
        self.load("--source", "north", files=rows(range(41)))
        job = boss.decide(job, "approve", 409)
        self.assertEqual((job["state"], job["changed"], job["outcome"]["total"]), ("held", True, 31))
        self.assert_live(41)
        self.assertIn("Approved by boss.", boss.decide(job, "approve")["outcome"]["notes"])
        self.assert_live(10)
        self.assert_rows("SELECT user_name, source FROM ebb.runs WHERE run = 4", "kim,north")
        self.assertEqual(kim.post("/runs/4/restore", 200, wait=90).json["outcome"]["totals"]["restored"], 31)

    def test_a_jobs_page_links_only_to_stories_and_says_whose_flags_are(self):
        self.set_password("kim", PASSWORD)
        self.serve("main.hrf")
        kim, browser = self.api("kim"), self.signed_in("kim")
        page = browser.get(f"/jobs/{kim.upload(rows([*range(39), 7654321]), 'dry_run=true')['id']}").text
        self.assertEqual((re.findall(r"key=(\d+)", page), page.count("7654321")), (["39"], 1))
        job = kim.upload({"T.csv": "id | 1"}, status=422)
        self.assertRegex(browser.get(f"/jobs/{job['id']}").text, "(?s)--drop-column.*for the command line")

    def test_an_erasure_reaches_the_jobs_of_its_source(self):
        self.user("sam", source="south")
        self.serve("main.hrf")
        kim, sam = self.api("kim"), self.api("sam")
        kim.upload(rows([*range(38), 7654321]))
        jobs = [kim.upload(rows(range(38)), "dry_run=true"), kim.upload(rows([7654321]), status=409),
                kim.upload({"T.csv": "id,v | 7654321,a | 7654321,b"}, status=422),
                kim.post("/records/restore?table=T&key=7654321", 200, wait=90).json]
        other = sam.upload(rows([1]), "dry_run=true")
        self.ebb("erase", "T", "7654321", "--source", "north", "--yes")
        jobs = [kim.get(f"/jobs/{job['id']}").json for job in jobs]
        self.assertEqual([job["state"] for job in jobs], ["discarded", "discarded", "failed", "applied"])
        self.assertNotIn("7654321", str(jobs))
        self.assertEqual([path.name for path in self.spool.iterdir()], [other["id"]])
        self.assertEqual(kim.decide(kim.upload(rows(range(39)), "dry_run=true"), "apply")["state"], "applied")

    def test_results_are_filtered_paged_and_downloaded(self):
        self.load("--source", "north", files={"T.csv": numbered(range(5, 250), "id,v", "{},b")})
        self.serve("main.hrf")
        kim = self.api("kim")
        whole = self.ebb("results", "2", "--format", "csv").out
        self.assertEqual(kim.get("/runs/2/results.csv").text, whole)
        pages = [kim.get(f"/runs/2/results?offset={offset}").json for offset in (0, 100, 200, 300)]
        self.assertEqual([record["key"] for page in pages for record in page["records"]],
                         [row["key"] for row in csv.DictReader(io.StringIO(whole))])
        self.assertEqual([(page["total"], page["more"]) for page in pages], [(250, 150), (250, 50), (250, 0), (250, 0)])
        for query, total in {"action=deleted": 5, "reason=absent&search=3": 1, "table=t&action=updated,deleted": 40,
                             "search=24": 13, "search=%25": 0, "search='": 0, "table=other": 0}.items():
            self.assertEqual(kim.get(f"/runs/2/results?limit=2&{query}").json["total"], total, query)
            self.assertEqual(kim.get(f"/runs/2/results.csv?{query}").text.count("\n"), total + 1, query)
        for query in ("action=gone", "limit=0", "limit=10001", "offset=-1", "offset=1e3", "search=%FF", "table=%C3"):
            kim.get(f"/runs/2/results?{query}", 400)
        kim.post("/records/restore?table=T&key=1%002", 400)
        kim.post("/records/restore?key=1", 400, table="T\0U")
        for run in ("0", "3", "x", "9" * 30):
            kim.get(f"/runs/{run}", 404)
        newest = kim.get("/runs?limit=1").json
        self.assertEqual(([run["run"] for run in newest["runs"]], newest["before"]), ([2], 2))
        self.assertEqual(kim.get("/runs?limit=1&before=2").json["before"], None)

    def test_bad_uploads_change_nothing_and_leave_nothing(self):
        self.serve("main.hrf", "--max-upload", "1MB")
        kim, large = self.api("kim"), b"id,v\n" + b"1,a\n" * 300_000
        with self.unchanged():
            error = kim.send("POST", "/uploads?name=T.csv&wait=90", b'id,v\n1,"open\n', status=422).json["error"]
            self.assertIn("T.csv", error)
            self.assertNotIn(str(self.folder), error)
            kim.send("POST", "/uploads?name=export.zip&wait=90", zipped(rows(range(40)))[:-30], status=422)
            kim.send("POST", "/uploads?name=T.csv", large, status=413)
            kim.send("POST", "/uploads?name=T.csv", iter([large]), status=413)  # chunked, with no length declared
            for query in ("", "name=../T.csv", "name=a/T.csv", "name=..", "name=T%0A.csv", "name=" + "x" * 300,
                          "name=T.csv&dry_run=yes", "name=T.csv&wait=soon"):
                kim.send("POST", f"/uploads?{query}", b"id,v\n1,a\n", status=400)
            for files in ([], [("T.csv", "id,v | 1,a")] * 2):
                headers, body = multipart({"wait": 90}, files)
                kim.send("POST", "/uploads", body, headers, 400)
            headers, body = multipart({}, rows(range(39)).items())
            kim.send("POST", "/uploads", body[:-20], headers, 400)  # whole as HTTP, but the form never ends
        self.assertEqual(self.spooled(), [])

    def test_an_upload_that_the_disk_cannot_take_is_never_applied(self):
        self.serve("main.hrf")
        resource.prlimit(self.server.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
        with self.unchanged():
            self.api("kim").send("POST", "/uploads?name=T.csv&wait=90", numbered(range(50_000), "id,v", "{},a"), status=507)
        self.assertEqual(self.spooled(), [])

    def test_an_upload_cut_off_half_way_is_never_applied(self):
        self.serve("main.hrf")
        half = numbered(range(38), "id,v", "{},a").encode()
        form, body = multipart({}, [("T.csv", half + b"38,a\n" * 40_000)])
        with self.unchanged():
            for framing, sent in ((f"Content-Length: {2 * len(half)}", half),
                                  ("Transfer-Encoding: chunked", b"%x\r\n%s\r\n" % (len(half), half)),
                                  (f"Content-Length: {len(body)}\r\nContent-Type: {form['Content-Type']}", body[:100_000])):
                with socket.create_connection(("127.0.0.1", self.port)) as line:
                    line.sendall(f"POST /api/uploads?name=T.csv HTTP/1.1\r\nHost: localhost\r\n{framing}\r\n"
                                 f"Authorization: Bearer {self.tokens['kim']}\r\n\r\n".encode() + sent)
                    part = until(lambda: [path for path in self.spool.rglob("T.csv") if path.stat().st_size], "bytes on disk")
                    self.assertEqual((part[0].stat().st_mode & 0o077, self.spool.stat().st_mode & 0o077), (0, 0))
                until(lambda: not any(self.spool.iterdir()), "the part to be removed")
        self.assertEqual(self.api("kim").get("/jobs").json, {"jobs": []})

    def test_a_reader_who_stalls_or_leaves_holds_nothing_up(self):
        self.load("--source", "north", files=rows([*range(40), *range(10**17, 10**17 + 80_000)]))
        self.serve("main.hrf")
        with socket.create_connection(("127.0.0.1", self.port)) as line:
            line.sendall(f"GET /api/runs/2/results.csv HTTP/1.1\r\nHost: localhost\r\n"
                         f"Authorization: Bearer {self.tokens['kim']}\r\n\r\n".encode())
            self.assertEqual(line.recv(12), b"HTTP/1.1 200")
            self.load("--source", "south", files=rows([1]))
        self.assertEqual(self.api("kim").get("/runs/2/results?limit=1").json["total"], 80_000)
        self.assertEqual(self.spooled(), [])

    def test_open_jobs_are_limited_and_do_not_outlive_the_server(self):
        self.serve("main.hrf")
        kim = self.api("kim")
        self.ebb("serve", "main.hrf", "--listen", "127.0.0.1:0", status=1, says="another `ebb serve`")
        jobs = [kim.upload(rows(range(39)), "dry_run=true") for _ in range(8)]
        self.assertIn("discard", kim.upload(rows(range(39)), status=429)["error"])
        self.assertEqual(kim.decide(jobs[0], "discard")["state"], "discarded")
        self.assertEqual(self.spooled().count("export.zip"), 7)
        self.server.kill()
        self.finish(self.server, status=None)
        self.serve("main.hrf")
        self.assertEqual(self.spooled(), [])
        self.api("kim").decide(jobs[1], "apply", 404)
        self.assert_live(40)

    def test_nothing_hangs_behind_a_long_run(self):
        self.set_password("kim", PASSWORD)
        self.serve("main.hrf")
        kim = self.api("kim")
        with self.client(write=True):
            browser = self.signed_in("kim")
            jobs = [kim.send("POST", "/uploads?name=export.zip", zipped(rows(range(size))), status=202).json
                    for size in (39, 20, 38)]
            self.assertEqual(jobs[2]["progress"]["ahead"], 2)
            busy = browser.get("/runs", 503)
            self.assertIn("The warehouse is busy", busy.text)
            self.assertTrue(busy.headers["Retry-After"])
            self.assertIn("Waiting for the warehouse", browser.get(f"/jobs/{jobs[0]['id']}").text)
            for job in jobs[:2]:
                self.assertEqual(kim.decide(job, "discard")["state"], "discarded")
        self.assertEqual(kim.get(f"/jobs/{jobs[2]['id']}?wait=90").json["run"], 2)
        self.assert_live(38)
        with self.client(write=True):
            kim.send("POST", "/uploads?name=export.zip", zipped(rows(range(37))), status=202)
            self.stop(self.server)
        self.assert_live(38)

    def test_a_job_cancelled_at_any_moment_lets_go_of_the_warehouse(self):
        self.serve("main.hrf")
        kim, body = self.api("kim"), numbered(range(100_000), "id,v", "{},b")
        pauses = [lambda seconds=step / 50: time.sleep(seconds) for step in range(6)]
        with self.unchanged():
            for pause in [*pauses, lambda: until(lambda: list(self.spool.glob("*/preview.csv")), "the preview to be begun")]:
                job = kim.send("POST", "/uploads?name=T.csv&dry_run=true", body).json
                pause()
                self.assertEqual(kim.decide(job, "discard")["state"], "discarded")
                self.ebb("runs", "--wait", "0")
        self.assertEqual(self.spooled(), [])

    def test_twenty_users_at_once_and_a_command_lose_nothing(self):
        names = [f"user{number}" for number in range(20)]
        for name in names:
            self.user(name, source=name)
        self.serve("main.hrf")

        def patiently(visitor, path):
            return until(lambda: (answer := visitor.get(path, None)).status != 503 and answer, path).json

        def work(number):
            visitor = self.api(names[number])
            run = visitor.upload(rows(range(number + 1)))["run"]
            self.assertEqual(patiently(visitor, f"/runs/{run}/results")["total"], number + 1)
            self.assertEqual([seen["run"] for seen in patiently(visitor, "/runs")["runs"]], [run])
            return run

        with ThreadPoolExecutor(20) as pool:
            runs = pool.map(work, range(20))
            self.load("--source", "north", "--wait", "100", files=rows(range(39)))
            self.assertEqual(len(set(runs)), 20)
        self.assertEqual(dict(self.rows("SELECT site, count(*) FROM source.T WHERE NOT ISDELETED GROUP BY 1")),
                         {"north": "39", **{name: str(number + 1) for number, name in enumerate(names)}})
        self.assertEqual(self.spooled(), [])
