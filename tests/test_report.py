"""`ebb report`. Its looks are tested in a browser, in tests/browser."""
import html
import re

from harness import EbbTest, numbered

SCRIPT = """
    IMPORT SOURCE P SENDER[site] DELETETYPE[SOFT] WITH PRIMARYKEY[id] DELETEDAT[gone]
    IMPORT SOURCE C SENDER[site] WITH PRIMARYKEY[id] PARENT[P[id] MATCHING [p]]
    IMPORT SOURCE D SENDER[site] WITH PRIMARYKEY[id] PARENT[P[id] MATCHING [p], D[id] MATCHING [up]]
    DEFINE DATASET SIZES ROWSOURCE C; THIS = C[p]; THIS[n] = COUNT(C.id); GROUPBY[p]; PRIMARYKEY[p]; END"""


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split())


class Report(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(SCRIPT)
        self.load("--source", "north", P="id,gone | a, | b,", C="id,p | 1,a | 2,a | 3,b", D="id,p,up | 1,b,1")

    def test_counts_flow_ignored_records_and_chart(self):
        self.load("--source", "north", P="id,gone | a,2025-01-01 | <b>&'x,2025-01-01")
        page = self.ebb("report").out
        for text in ("Run 2 applied", "Inserted 0 Updated 0 Deleted 4 Restored 0 Ignored 1", "2 deleted : below a deleted parent",
                     "P <b>&'x ignored marked as deleted, but not in the table P.csv line 3", "Run 2 (applied): 4 deleted"):
            self.assertIn(text, words(page))
        self.assertEqual(re.findall(r"<title>Deletions from (.*?)</title>", page), ["P to C: cascade", "C to SIZES"])
        self.assertIn("<title>P to D: cascade</title>", page)
        self.assertNotRegex(page, r"<b>&|<script|href=|src=|url\(|\{\{")
        self.assertNotIn("Deletions from", self.ebb("report", "1").out)

    def test_one_source_alone_and_a_limit(self):
        self.load("--source", "south", P=numbered(range(5), "id,gone", "x{},2025-01-01"))
        self.assertIn("And 3 more: ebb results 2 --action ignored", words(self.ebb("report", "--limit", "2").out))
        page = self.ebb("report", "--source", "north").out
        self.assertIn("Run 1 applied", words(page))
        self.assertNotRegex(page, "south|SIZES|Run 2")
        self.ebb("report", "2", "--source", "north", status=1, says="no run 2 of the source north")

    def test_a_held_run(self):
        held = self.load("--source", "north", "--max-deletes", "0", "--json", P="id,gone | a,2025-01-01", status=3).json
        self.assertRegex(words(self.ebb("report").out), f"no row changed P would lose 1 of 2 .*--approve {held['token']}")

    def test_the_file_is_private_and_never_the_warehouse(self):
        self.write("out.html", "older")
        self.assertEqual(self.ebb("report", "-o", "out.html").out, "")
        self.assertEqual((self.folder / "out.html").read_text(), self.ebb("report").out)
        self.assertEqual((self.folder / "out.html").stat().st_mode & 0o777, 0o600)
        (self.folder / "link").symlink_to(self.db)
        with self.unchanged():
            for target, says in ((self.db, "is the warehouse"), ("link", "is the warehouse"), (".", "not a file"), ("no/a.html", "cannot write")):
                self.ebb("report", "-o", target, status=1, says=says)
        self.ebb("report", "7", status=1, says="no run 7")
