"""The console and the report in real Chromium: `make test-browser`.

Each page that a test comes to is checked at a wide and a narrow size. With EBB_SCREENSHOTS=DIR, its
pictures are kept there.
"""
import os
import subprocess
import sys
from pathlib import Path

from console import DELETE_RIGHTS, PASSWORD, ConsoleTest, hmis_files, until, zipped
from harness import EBB, ROOT
from webdriver import ENTER, TAB, Browser

UNNAMED_CONTROLS = """
    return [...document.querySelectorAll('input:not([type=hidden]), select, button, a')]
        .filter(it => !it.labels?.length && !it.textContent.trim()).map(it => it.outerHTML)"""
MARKUP = "<img src=x onerror=alert(1)>&amp;'"


class BrowserTest(ConsoleTest):
    def launch(self, **options):
        self.browser = Browser(self.folder, **options)
        self.addCleanup(self.browser.close)
        return self.browser

    def open(self, path):
        self.browser.open(f"http://127.0.0.1:{self.port}{path}")

    def see(self, name, *texts):
        """Waits for a page with these texts, checks it, and gives all its text."""
        browser = self.browser
        shown = browser.wait_for(texts[0])
        for text in texts:
            self.assertIn(text, shown)
        self.assertEqual(browser.run(UNNAMED_CONTROLS), [])
        for size, width in (("narrow", 360), ("wide", 1200)):
            browser.resize(width, 500)
            whole_width, height = browser.run("const it = document.documentElement; return [it.scrollWidth, it.scrollHeight]")
            if folder := os.environ.get("EBB_SCREENSHOTS"):
                browser.resize(width, min(height, 2400))
                browser.screenshot(Path(folder) / f"{name}-{size}.png")
            self.assertLessEqual(whole_width, width, f"{name} scrolls sideways")
        self.assertEqual(browser.complaints(), [])
        return shown

    def sign_in(self, name):
        self.browser.wait_for("Password")
        self.browser.fill("name", name)
        self.browser.fill("password", PASSWORD + ENTER)
        self.browser.wait_for("Sign out")

    def upload(self, *paths):
        self.open("/jobs")
        self.browser.fill("file", "\n".join(map(str, paths)))
        self.browser.click("Upload and preview")

    def generate(self, name, *flags):
        subprocess.run([sys.executable, ROOT / "examples/hmis/generate.py", name, "--records", "6000", "--ebb", EBB, *flags],
                       cwd=self.folder, check=True, capture_output=True)
        return self.folder / name


class Console(BrowserTest):
    def test_from_signing_in_to_restoring(self):
        self.user("kim", f"{DELETE_RIGHTS},delete-any-agency-programs,delete-any-agency-services,restore", password=True)
        self.serve()
        browser = self.launch()
        self.open("/")
        self.see("sign-in", "Sign in")
        browser.press(f"kim{TAB}not the password{ENTER}")
        self.see("sign-in-refused", "The name or the password is wrong.")
        browser.press(PASSWORD + ENTER)
        self.see("runs-empty", "No runs yet.")
        browser.click("Audit log")
        self.see("audit-empty", "Nothing has been loaded yet")
        browser.click("Upload")
        self.see("upload-empty", "None in the last day.")

        self.upload(self.write("broken.zip", b"PK, and no more"))
        self.see("failed", "It failed, and nothing changed", "broken.zip")
        self.upload(self.generate("january.zip"))
        self.see("preview-first", "This is a preview", "Enrollment")
        browser.click("Apply")
        self.see("run-first", "Run 1 applied")
        self.upload(self.generate("february.zip", "--later", "12"))
        self.see("preview", "This is a preview", "marked as deleted by the source")
        self.assert_rows("SELECT max(run) FROM ebb.runs", "1")
        browser.click("Apply")
        self.see("run", "Run 2 applied", "How deletions flowed")
        gone = [key for key, in self.rows("SELECT key FROM ebb.journal WHERE table_name = 'Client' AND action = 'deleted' ORDER BY key::INT")]

        browser.click("Results")
        self.see("results", "1 to 100 of")
        browser.click("Next")
        browser.wait_for("101 to 200 of")
        browser.click("restored")
        browser.click("Filter")
        self.see("results-empty", "No record matches.")
        for words in ("Client", "deleted", "Filter"):
            browser.click(words)
        browser.wait_for(f"1 to {len(gone)} of {len(gone)}")
        browser.click("Download CSV")
        download = until(lambda: list(browser.downloads.glob("run-2.csv")), "the download")[0]
        self.assertEqual([line.split(",")[2] for line in download.read_text().splitlines()[1:]], gone)

        browser.click(gone[0])
        self.see("audit", f"Client {gone[0]} deleted", "Records under it")
        browser.click("Restore…")
        self.see("preview-restore", "This is a preview", "brought back by hand")
        browser.click("Apply")
        browser.wait_for("Run 3 applied")
        self.assert_rows(f"SELECT count(*) FROM main.Client WHERE PersonalID = '{gone[0]}'", "1")
        browser.click("Audit log")
        browser.wait_for("Look up a record")
        browser.fill("key", gone[0] + ENTER)
        self.see("audit-live", f"Client {gone[0]} live", "brought back by hand")
        browser.click("Runs")
        self.see("runs", "Run 3 applied")
        browser.click("Upload")
        self.see("upload", "february.zip applied")
        self.open("/runs/9")
        self.see("not-found", "There is no such run")
        browser.click("Sign out")
        browser.wait_for("Password")
        self.open("/runs/2")
        browser.wait_for("Password")

    def test_a_held_run_is_approved_by_keyboard(self):
        self.user("kim", DELETE_RIGHTS, password=True)
        self.user("ada", "approve,see-all", source="office", password=True)
        self.import_export(hmis_files(range(30)), "--source", "north")
        self.serve()
        browser = self.launch()

        def choose(words):
            browser.tab_to(words)
            browser.press(ENTER)

        self.open("/")
        self.sign_in("kim")
        self.upload(self.write("march.zip", zipped(hmis_files(range(30), deleted=range(12), more=["C99,,,2025-05-01,X"]))))
        self.assertNotIn("Approve and apply", self.see("preview-held", "it needs approval", "Client would lose 12 of 30"))
        choose("Send for approval")
        browser.wait_for("holding this for approval")
        choose("Sign out")
        self.sign_in("ada")
        self.see("runs-held", "march.zip, from kim, is held")
        choose("Run 2")
        self.see("run-held", "The guard held this run", "marked as deleted, but not in the table")
        choose("See what would go")
        self.see("approve", "Approve it only if", "Client C11 deleted")
        self.import_export(hmis_files([31]), "--source", "north")
        self.import_export(hmis_files([0], deleted=[0]), "--source", "north")
        choose("Approve and apply")
        self.see("changed", "things have changed since the preview", "Client would lose 11 of 30")
        choose("Approve and apply")
        self.see("run-approved", "Run 5 applied", "Approved by ada.", "Ignored records")
        self.assert_rows("SELECT count(*) FROM main.Client", "19")
        choose("C99")  # in the run's source, which is not this user's
        browser.wait_for("It was ignored")

    def test_progress_behind_a_run_and_a_file_over_the_limit(self):
        self.user("kim", password=True)
        self.serve("--max-upload", "1MB")
        browser = self.launch()
        self.open("/")
        self.sign_in("kim")
        self.upload(self.write("large.zip", bytes(1_000_001)))
        self.see("upload-refused", "more than the 1 MB")
        self.upload(self.write(".hidden", "a"))
        browser.wait_for("is not a plain file name")
        with self.client(write=True):
            self.open("/runs")
            self.assertIn("The warehouse is busy", browser.text())
            self.upload(*self.deliver(hmis_files([1])).iterdir())
            self.see("progress", "Waiting for the warehouse")
        browser.wait_for("This is a preview")
        browser.click("Discard")
        self.see("discarded", "It was discarded")

    def test_without_scripts_and_with_markup_for_names(self):
        self.script("IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES")
        self.user(MARKUP, "see-all,restore", source=MARKUP, password=True)
        self.load(T=f"id | {MARKUP} | {'long' * 80} | kept")
        self.serve("main.hrf")
        browser = self.launch(scripts=False)
        self.open("/runs/1/results?search=img")
        self.sign_in(MARKUP)
        browser.wait_for("1 to 1 of 1")
        self.upload(self.write("T.csv", "id | kept"), self.write(MARKUP, "a"))
        self.see("markup", "This is a preview", f"T {MARKUP} deleted", f"by {MARKUP}")
        browser.click("Apply")
        browser.wait_for("Run 2 applied")
        browser.click("Restore its deletions…")
        browser.wait_for(f"T {MARKUP} restored")
        self.assertEqual(browser.run("return document.images.length"), 0)
        browser.command("POST", browser.element("//th/a[contains(., 'img')]") + "/click")
        browser.wait_for(f"T {MARKUP} is deleted")


class Report(BrowserTest):
    def test_the_report_stands_alone(self):
        shop = ROOT / "examples/shop"
        for day in ("monday", "tuesday"):
            self.ebb("run", shop / "shop.hrf", "--data", shop / day)
        self.ebb("report", "-o", "report.html")
        browser = self.launch()
        browser.open((self.folder / "report.html").as_uri())
        self.see("report", "Run 2 applied", "absent from the snapshot")
        self.assertEqual(browser.run("return performance.getEntriesByType('resource').length"), 0)
        colours = browser.run("return [...document.querySelectorAll('.box rect')].map(it => getComputedStyle(it).stroke)")
        self.assertIn("rgb(185, 43, 43)", colours)
        browser.emulate("setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}])
        self.see("report-dark", "Run 2 applied")
