"""ebb query: the three formats, and what a query may not do."""
import csv
import io
import json
import os
import pty
import random
from decimal import Decimal

from harness import EbbTest, for_seeds

ALPHABET = ["a", "é", "漢", "😀", " ", ",", ";", '"', "'", "\\", "\n", "\r", "\t", "\x01", "\x1b", "\x9b", "\u202e", "=", "{", "–"]


class QueryTest(EbbTest):
    def setUp(self):
        super().setUp()
        self.write("t.csv", "id,v | 1,a | 2,")
        self.ebb("sync", "t.csv", "--key", "id")

    def query(self, sql, form):
        return self.ebb("query", sql, "--format", form).out

    def on_terminal(self, *args):
        screen, terminal = pty.openpty()
        self.ebb(*args, stdout=terminal)
        os.write(terminal, b"END")
        shown = b""
        while not shown.endswith(b"END"):
            shown += os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)
        return shown[:-3].decode().replace("\r\n", "\n")


@for_seeds(3)
class Formats(QueryTest):
    def test_the_default_is_a_table_on_a_terminal_and_csv_elsewhere(self):
        self.assertEqual(self.ebb("query", "FROM t ORDER BY id").out, "id,v\n1,a\n2,\n")
        self.assertEqual(self.on_terminal("query", "FROM t ORDER BY id"), "id  v\n--  ----\n 1  a\n 2  NULL\n(2 rows)\n")

    def test_no_rows(self):
        self.assertEqual(self.query("FROM t WHERE false", "csv"), "id,v\n")
        self.assertEqual(self.query("FROM t WHERE false", "json"), "[]\n")
        self.assertEqual(self.query("FROM t WHERE false", "table"), "id  v\n--  -\n(0 rows)\n")

    def test_numbers_are_exact(self):
        sql = """SELECT 1234567890123456789012345.50 AS a, 9223372036854775807 AS b, -0.5::DECIMAL(2,2) AS c,
                 0.1::DOUBLE AS d, 'nan'::DOUBLE AS e, '-inf'::DOUBLE AS f, true AS g, '007' AS h, '' AS i, NULL AS j"""
        self.assertEqual(self.query(sql, "csv").splitlines()[1],
                         '1234567890123456789012345.50,9223372036854775807,-0.50,0.1,nan,-inf,true,007,"",')
        self.assertEqual(list(json.loads(self.query(sql, "json"), parse_float=Decimal)[0].values()),
                         [Decimal("1234567890123456789012345.50"), 2**63 - 1, Decimal("-0.5"), Decimal("0.1"),
                          "nan", "-inf", True, "007", "", None])

    def test_repeated_names_lose_no_value(self):
        sql = "SELECT 1 AS a, 2 AS a, 3 AS a_2"
        self.assertEqual(self.query(sql, "csv"), "a,a,a_2\n1,2,3\n")
        self.assertEqual(self.records(sql), [{"a": 1, "a_3": 2, "a_2": 3}])

    def test_a_terminal_gets_no_control_characters(self):
        sql = "SELECT 'a' || chr(27) || '[2J' || chr(155) || chr(8238) || chr(0) AS v"
        for form in ("table", "csv"):
            self.assertIn(r"a\x1b[2J\u009b\u202e\x00", self.on_terminal("query", sql, "--format", form))
        self.assertIn(r"a\u001b[2J\u009b\u202e\u0000", self.on_terminal("query", sql, "--format", "json"))

    def test_a_table_is_aligned_by_width_on_screen(self):
        self.assertEqual(self.query("FROM (VALUES ('漢字', 1), ('é', 20)) v(a, b)", "table"),
                         "a      b\n----  --\n漢字   1\né     20\n(2 rows)\n")

    def test_a_long_result_keeps_its_order(self):
        sql, expected = "SELECT range AS n FROM range(200000) ORDER BY n DESC", list(range(199999, -1, -1))
        self.assertEqual([int(n) for n, in self.rows(sql)], expected)
        self.assertEqual([row["n"] for row in self.records(sql)], expected)
        self.assertEqual([int(n) for n in self.query(sql, "table").splitlines()[2:-1]], expected)

    def check_any_text_survives(self, seed):
        generator = random.Random(seed)
        texts = ["".join(generator.choices(ALPHABET, k=generator.randrange(20))) for _ in range(200)]
        values = ", ".join("({}, '{}')".format(n, text.replace("'", "''")) for n, text in enumerate(texts))
        sql = f"FROM (VALUES {values}) v(n, text) ORDER BY n"
        self.assertEqual([row["text"] for row in self.records(sql)], texts)
        self.assertEqual([row[1] for row in csv.reader(io.StringIO(self.query(sql, "csv"), newline=""))][1:], texts)


class Limits(QueryTest):
    def test_any_spelling_of_one_select(self):
        for sql in ("SELECT 1 AS n;", "SELECT 1 AS n -- a comment", "WITH w AS (SELECT 1 AS n) FROM w ; -- done"):
            self.assertEqual(self.rows(sql), [("1",)])
        self.assertEqual([row[0] for row in self.rows("DESCRIBE t")], ["id", "v"])

    def test_a_pivot_finds_its_own_columns(self):
        sales = "(VALUES (1, 'b', 2.5), (2, 'a', 3), (1, 'b', 1)) s(id, kind, n)"
        with self.unchanged():
            for sql in (f"PIVOT {sales} ON kind USING sum(n) ORDER BY id DESC; -- done",
                        f"WITH p AS (PIVOT {sales} ON kind USING sum(n)) FROM p ORDER BY id DESC",
                        f"PIVOT {sales} ON kind IN ('a', 'b') USING sum(n) ORDER BY id DESC"):
                self.assertEqual(self.query(sql, "csv"), "id,a,b\n2,3.0,\n1,,3.5\n")
        self.ebb("query", "PIVOT t ON vv", status=1, says='"vv" not found')
        self.ebb("query", "PIVOT 't.csv' ON v", status=1, says="disabled")

    def test_nothing_else_runs(self):
        before = self.db.read_bytes()
        for sql in ("DELETE FROM source.t", "DELETE FROM t", "PRAGMA version", "SELECT 1; SELECT 2", "COPY t TO 'out.csv'", "ATTACH 'out.duckdb'",
                    "CREATE TEMP TABLE u AS SELECT 1", "SET threads = 1", "EXPLAIN ANALYZE DELETE FROM source.t", ";",
                    "PIVOT t ON v; SELECT 1", "SELECT 1; PIVOT t ON v", "PIVOT t ON v; CREATE TEMP TABLE u AS SELECT 1",
                    "CREATE TEMP TABLE u AS PIVOT t ON v", "COPY (PIVOT t ON v) TO 'out.csv'",
                    "WITH p AS (PIVOT t ON v) DELETE FROM source.t"):
            self.assertEqual(self.ebb("query", sql, status=1, says="exactly one SELECT").out, "")
        self.assertEqual(self.db.read_bytes(), before)
        self.assertEqual(list(self.folder.glob("out*")), [])

    def test_no_other_file_is_readable(self):
        for sql in ("FROM 't.csv'", "FROM read_text('t.csv')", "FROM glob('*')", f"FROM read_blob('{self.db}')"):
            self.assertEqual(self.ebb("query", sql, status=1).out, "")

    def test_mistakes(self):
        self.ebb("query", "SELECT vv FROM t", status=1, says=["vv", "^"])
        self.ebb("query", "SELECT ?", status=1, says="has a parameter")
        self.ebb("query", "SELECT 1", "--db", "none.duckdb", status=1, says="none.duckdb")
        self.assertFalse((self.folder / "none.duckdb").exists())

    def test_an_error_after_the_first_rows_still_fails(self):
        self.ebb("query", "SELECT CASE WHEN range < 900000 THEN range ELSE error('late') END FROM range(1000000)",
                 status=1, says="late")
