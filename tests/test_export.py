"""ebb export: what it writes, `ebb run` reads back."""
import csv
import io
import random
import resource

from harness import EbbTest, for_seeds


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerows(rows)
    return out.getvalue()


@for_seeds(4)
class Export(EbbTest):
    def exported(self, folder="out"):
        root = self.folder / folder
        return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}

    def assert_round_trip(self, *queries):
        self.ebb("run", "main.hrf", "--data", "out", "--db", "copy.duckdb")
        for sql in queries:
            self.assertEqual(self.ebb("query", sql, "--db", "copy.duckdb", "--format", "json").out,
                             self.ebb("query", sql, "--format", "json").out)

    def check_values_come_back(self, seed):
        generator = random.Random(seed)
        pieces = ["a", "é", " ", ",", ";", "|", "\t", '"', "\n", "\r\n", "=", "#", "007", "NULL"]
        makers = {"text": lambda: "".join(generator.choices(pieces, k=generator.randrange(5))),
                  "a,b": lambda: f"{generator.uniform(-2, 2):.3f}",
                  "big": lambda: str(generator.randrange(10**25)),
                  "day": lambda: f"2026-01-{generator.randrange(1, 29):02}",
                  "at": lambda: f"2026-01-01T{generator.randrange(24):02}:00:00.25+02:00",
                  "none": lambda: ""}
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id]")
        self.load(T=as_csv([["id", *makers]] + [[n, *(make() if generator.random() < 0.9 else "" for make in makers.values())]
                                                for n in range(100)]))
        self.ebb("export", "T", "--to", "out", says="out/T.csv: 100 rows")
        self.assert_round_trip("SELECT COLUMNS(c -> c NOT LIKE '\\_ebb%' ESCAPE '\\') FROM source.T ORDER BY id")
        counts = self.ebb("run", "main.hrf", "--data", "out", "--json").json["tables"]["T"]
        self.assertEqual((counts["inserted"], counts["updated"]), (0, 0))

    def check_descendants_match_a_model(self, seed):
        generator = random.Random(seed)
        nodes = {n: generator.randrange(30) for n in range(30)}  # some are their own ancestors
        leaves = {n: (generator.randrange(40), generator.randrange(40)) for n in range(40)}
        roots = generator.sample(range(30), 3)
        self.script("""
            IMPORT SOURCE NODE WITH PRIMARYKEY[id] PARENT[NODE[id] MATCHING [up]]
            IMPORT SOURCE LEAF WITH PRIMARYKEY[id] PARENT[NODE[id] MATCHING [a]] PARENT[NODE[id] MATCHING [b]]
        """)
        self.load(NODE=as_csv([("id", "up"), *nodes.items()]),
                  LEAF=as_csv([("id", "a", "b"), *((n, *parents) for n, parents in leaves.items())]))
        self.ebb("export", "NODE", "--where", f"id IN {tuple(roots)}", "--with-children", "--to", "out")
        chosen = set(roots)
        for _ in nodes:
            chosen |= {n for n, up in nodes.items() if up in chosen}
        written = {name: [int(line.split(b",")[0]) for line in content.splitlines()[1:]]
                   for name, content in self.exported().items()}
        self.assertEqual(written, {"NODE.csv": sorted(chosen),
                                   "LEAF.csv": [n for n, parents in leaves.items() if chosen & set(parents)]})

    def test_tables_that_are_each_other_s_parents(self):
        self.script("""
            IMPORT SOURCE A WITH PRIMARYKEY[id] PARENT[B[id] MATCHING [b]]
            IMPORT SOURCE B WITH PRIMARYKEY[id] PARENT[A[id] MATCHING [a]]
        """)
        self.load(A="id,b | 1,20 | 2,10 | 3,30", B="id,a | 10,1 | 20,2 | 30,3")
        self.ebb("export", "A", "--where", "id = 1", "--with-children", "--to", "out")
        self.assertEqual(self.exported(), {"A.csv": b"id,b\n1,20\n2,10\n", "B.csv": b"id,a\n10,1\n20,2\n"})

    def test_only_live_rows_and_a_header_where_there_is_no_child(self):
        self.script("""
            IMPORT SOURCE A DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES
            IMPORT SOURCE B DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES PARENT[A[id] MATCHING [a]]
        """)
        self.load(A="id | 1 | 2 | 3", B="id,a | x,1 | y,3")
        self.load(A="id | 1 | 3", B="id,a | y,3")
        self.ebb("export", "A", "--where", "id < 3", "--with-children", "--to", "out", says="reads A as a full snapshot")
        self.assertEqual(self.exported(), {"A.csv": b"id\n1\n", "B.csv": b"id,a\n"})
        self.ebb("export", "A", "--to", "alone")
        self.assertEqual(self.exported("alone"), {"A.csv": b"id\n1\n3\n"})

    def test_names_and_formats_are_the_source_s(self):
        self.script("""
            DEFINE SOURCE RAW FILE['in/raw_*.txt']; ENCODING['windows-1252']; DELIMITER[';']; DECIMAL['comma']; END
            IMPORT SOURCE RAW WITH PRIMARYKEY[id] AS T COLPREFIX['x_']
        """)
        content = 'id;price;name\n1;"1,250";Café\n'.encode("cp1252")
        self.load(files={"in/raw_1.txt": content})
        self.ebb("export", "T", "--to", "out")
        self.assertEqual(self.exported(), {"in/raw_export.txt": content})
        self.assert_round_trip("SELECT x_id, x_price, x_name FROM source.T")

    def test_decimals_between_semicolons_are_not_read_as_thousands(self):
        self.script("DEFINE SOURCE T DELIMITER[';'] END IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(T="id;v | 1;1,234")
        self.ebb("export", "T", "--to", "out")
        self.ebb("run", "main.hrf", "--data", "out")
        self.assert_rows("SELECT v FROM source.T", "1.234")

    def test_a_nested_source_is_not_written_flat(self):
        self.script("DEFINE SOURCE T FILE['t.json'] ROWS['lines'] END IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(files={"t.json": '{"lines": [{"id": 1}]}'})
        self.ebb("export", "T", "--to", "out", status=1, says="nested document")

    def test_each_system_gets_its_own_rows(self):
        self.script("""
            DEFINE SOURCE P PRIMARYKEY[id]; SYSTEMS[X, Y, Z]; END
            IMPORT SOURCE P WITH TRACKDELETES
        """)
        self.load(files={"X/P.csv": "id,v | 1,x | 2,x", "Y/P.csv": "id,v | 1,y | 2,y | 3,y", "Z/P.csv": "id,v | 1,z"})
        self.ebb("export", "P", "--where", "id > 1", "--to", "out")
        self.assertEqual(self.exported(), {"X/P.csv": b"id,v\n2,x\n", "Y/P.csv": b"id,v\n2,y\n3,y\n", "Z/P.csv": b"id,v\n"})
        self.assert_round_trip("SELECT id, v FROM source.P WHERE id > 1 ORDER BY id")

    def test_a_dataset(self):
        self.script("""
            IMPORT SOURCE T WITH PRIMARYKEY[id]
            DEFINE DATASET D FROM T END
        """)
        self.load(T="id,v | 1,a | 2,b")
        self.ebb("export", "D", "--where", "v = 'b'", "--to", "out")
        self.assertEqual(self.exported(), {"D.csv": b"id,v\n2,b\n"})
        self.ebb("export", "D", "--with-children", "--to", "more", status=1, says="PARENT")

    def test_a_live_row_is_never_exported_as_a_deletion(self):
        self.script("IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[id] DELETEDIF(op = 'd')")
        self.load(T="id,op | 1,u | 2,u")
        self.load(T="id,op | 1,d")
        self.ebb("restore", "T", "1")
        self.ebb("export", "T", "--to", "out", status=1, says="1 live row of T that DELETEDIF")
        self.ebb("export", "T", "--to", "out", "--where", "op <> 'd'", says="1 row")

    def test_the_folder_is_private_and_never_mixed(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id]")
        self.load(T="id | 1")
        (self.folder / "out").mkdir()
        self.ebb("export", "T", "--to", ".", cwd=self.folder / "out", status=1, says="a new folder inside it")
        for folder in ("out/", "new/deep/out"):
            self.ebb("export", "T", "--to", folder)
            self.assertEqual([(self.folder / folder / name).stat().st_mode & 0o777 for name in (".", "T.csv")], [0o700, 0o600])
        self.load(T="id | 2")
        self.ebb("export", "T", "--to", "out", status=1, says="not empty")
        self.ebb("export", "T", "--to", "main.hrf", status=1, says="main.hrf")
        self.assertEqual(self.exported(), {"T.csv": b"id\n1\n"})

    def test_a_failure_leaves_nothing(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id]")
        self.load(T="id\n" + "".join(f"{n}\n" for n in range(5000)))
        before = set(self.folder.iterdir())
        self.ebb("export", "T", "--to", "out", "--where", "idd = 1", status=1, says="Did you mean id")
        self.ebb("export", "T", "--to", "out", "--where", "1 = 1; DROP TABLE T", status=1)
        self.ebb("export", "T", "--to", "out", status=1, says=["out/T.csv", "too large"],
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000)))
        self.assertEqual(set(self.folder.iterdir()), before)
