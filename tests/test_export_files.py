"""ebb export to one file: for people, and as a feed of changes."""
import csv
import io
import json
import random

from harness import EbbTest, for_seeds, numbered

SIMPLE = "IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES"
RISKY = 'id,=v,n\n1,=1+1,-5\n2,@SUM(A1),1\n3,-2+3,\n4,"+x,""y""",\n5,plain,\n'

EVERY_KIND = """
    IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[id, part] TRACKDELETES
    IMPORT SOURCE BAG
    DEFINE DATASET FILTERED ROWSOURCE T WHERE T.n > {least}; THIS = T[part, id, n]; END
    DEFINE DATASET HIDDEN ROWSOURCE T; THIS[id] = T.id -INTERNAL; THIS = T[part, n]; PRIMARYKEY[id, part]; END
    DEFINE DATASET TOTALS ROWSOURCE T; THIS = T[g]; THIS[total] = SUM(T.n); GROUPBY[g]; END
"""
FEEDS = {("T",): ("id", "part"), ("T", "--where", "n < 5"): ("id", "part"), ("FILTERED",): ("id", "part"),
         ("TOTALS",): ("g",), ("HIDDEN",): (), ("BAG",): ()}


@for_seeds(2)
class ExportFiles(EbbTest):
    def begin(self, rows):
        self.script(SIMPLE)
        self.load(T=rows)

    def lines(self, *words):
        return [json.loads(line) for line in self.ebb("export", *words, "--format", "jsonl").out.splitlines()]

    def check_a_feed_keeps_a_replica_equal(self, seed):
        generator = random.Random(seed)
        rows, least = {}, 3
        replicas, reached = {feed: [] for feed in FEEDS}, dict.fromkeys(FEEDS, 0)
        for step in range(7):
            for _ in range(generator.choice([0, 2, 5]) if step else 10):
                rows[generator.randrange(6), generator.choice(["=a", '"x,y"'])] = generator.choice([0, 1, 1, ""]), generator.randrange(9)
                if step and len(rows) > 2 and generator.random() < 0.5:
                    del rows[generator.choice(list(rows))]
            least = generator.choice([least] * 5 + [generator.randrange(7)])
            self.script(EVERY_KIND.format(least=least))
            self.load("--max-deletes", "100%", BAG=numbered([1, 1, step // 3], "n"),
                      T=numbered((",".join(map(str, key + values)) for key, values in rows.items()), "id,part,g,n"))
            for feed, key in FEEDS.items():
                if step < 6 and generator.random() < 0.4:
                    continue
                replica = replicas[feed]
                for change in self.lines(*feed, "--since", reached[feed]):
                    operation, reached[feed] = change.pop("ebb_op"), change.pop("ebb_run")
                    if operation == "reset":
                        replica.clear()
                    elif key:
                        replica[:] = [row for row in replica if any(row[part] != change[part] for part in key)]
                    if operation == "upsert":
                        replica.append(change)
                self.assertCountEqual(replica, self.lines(*feed), (step, feed))

    def test_a_feed_has_each_keys_net_change(self):
        self.begin("id,v | 1,a | 2,b | 3,c")
        self.load(T="id,v | 1,x | 3,c | 4,d")
        self.load(T="id,v | 1,=y | 3,c | 4,d")
        self.ebb("export", "T", "--since", "1", "--to", "feed.csv", says=["3 rows", "--since 3"])
        self.assertEqual((self.folder / "feed.csv").read_text(),
                         "ebb_op,ebb_run,id,v\nupsert,3,1,=y\ndelete,3,2,\nupsert,3,4,d\n")
        self.ebb("export", "T", "--since", "1", "--to", "feed.parquet", says="3 rows")
        self.assertEqual(self.ebb("export", "T", "--since", "3").out, "ebb_op,ebb_run,id,v\n")
        self.assertEqual(self.ebb("export", "T", "--since", "0").out.splitlines()[1:3], ["reset,3,,", "upsert,3,1,=y"])
        self.ebb("export", "T", "--since", "4", status=1, says="no run 4")

    def test_csv_for_people_holds_no_formula(self):
        self.begin(RISKY)
        self.ebb("export", "T", "--to", "t.csv", says=["5 values", "--exact"])
        for text in ((self.folder / "t.csv").read_text(), self.ebb("export", "T").out):
            self.assertEqual(list(csv.reader(io.StringIO(text))),
                             [["id", "'=v", "n"], ["1", "'=1+1", "-5"], ["2", "'@SUM(A1)", "1"], ["3", "'-2+3", ""],
                              ["4", "'+x,\"y\"", ""], ["5", "plain", ""]])
        self.assertEqual(self.ebb("export", "T", "--exact").out, RISKY)

    def test_every_exact_form_loads_back_unchanged(self):
        self.begin("id,v,n,day,at,ok\n1,=1+1,1234567890123456789012345.50,2026-02-01,2026-02-01T01:00:00.25,true\n"
                   '2,"é\t""\n\\",-0.05,,,\n3,007,,,,false\n')
        for number, (to, *flags) in enumerate([("a/T.csv", "--exact"), ("b/T.tsv", "--exact"), ("c/T.jsonl",), ("d/T.parquet",),
                                               ("e",), ("f", "--format", "jsonl"), ("g", "--format", "parquet")]):
            self.ebb("export", "T", "--to", to, *flags, says="3 rows")
            self.assertEqual([path.stat().st_mode & 0o777 for path in (self.folder / to[0]).iterdir()], [0o600])
            self.ebb("run", "main.hrf", "--data", to[0])
            self.assert_journal("")

    def test_a_deliverys_format_follows_its_pattern(self):
        self.begin("id | 1")
        self.ebb("export", "T", "--to", "in/t_1.parquet")
        self.script(f"DEFINE SOURCE T FILE['t_*.parquet']; END {SIMPLE}")
        self.ebb("run", "main.hrf", "--data", "in")
        self.ebb("export", "T", "--to", "out", says="t_export.parquet")
        self.ebb("run", "main.hrf", "--data", "out")
        self.assert_journal("")
        self.ebb("export", "T", "--to", "more", "--format", "csv", status=1, says="t_*.parquet")

    def test_a_file_is_replaced_whole_or_not_at_all(self):
        self.begin("id,v | 1,a | 2,b")
        for name in ("t.csv", "t.parquet"):
            old = self.write(f"out/{name}", "old")
            self.ebb("export", "T", "--to", old, "--where", "CAST(v AS NUMBER) > 0", status=1)
            self.assertEqual(old.read_text(), "old\n")
            self.ebb("export", "T", "--to", old, says="2 rows")
        self.assertEqual(sorted(path.name for path in old.parent.iterdir()), ["t.csv", "t.parquet"])
        self.db = self.db.rename(self.folder / "w.csv")
        self.ebb("export", "T", "--to", "w.csv", status=1, says="the warehouse itself")

    def test_wrong_requests(self):
        for words, says in ((["--to", "t.csv.gz"], "must end in"), (["--to", "t.csv", "--format", "jsonl"], "contradicts"),
                            (["--format", "parquet"], "needs a file"), (["--with-children"], "--to DIR"),
                            (["--since", "1", "--to", "out"], "one file"), (["--since", "2026-01-01"], "--since takes a run"),
                            (["--to", "postgresql://localhost/x"], "ebb publish")):
            self.ebb("export", "T", *words, status=2, says=says)
