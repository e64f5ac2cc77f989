"""Sources that are tables in Trino. DuckDB is given the same rows as files."""
import json
import re

from twins import NOW, TrinoTest, without

IMPORTS = """
    IMPORT SOURCE ITEMS WITH PRIMARYKEY[id] TRACKDELETES
    IMPORT SOURCE FEED WITH PRIMARYKEY[id] LUD[seen] DELETEDIF(op = 'd')
"""


class InPlace(TrinoTest):
    def setUp(self):
        super().setUp()
        self.raw = f"lake.{self.schema}_raw"
        self.trino(f"CREATE SCHEMA {self.raw}")

    def refresh(self, **files):
        self.script(IMPORTS)
        ours = self.load("--json", "--now", NOW, **files)
        theirs = self.on_trino("run", "lake.hrf", "--json", "--now", NOW)
        self.assertEqual(*(without(result.json, {"parsed"}) for result in (theirs, ours)))
        return theirs.json["tables"]

    def test_an_iceberg_table_and_a_view(self):
        self.script(f"""
            DEFINE SOURCE ITEMS TABLE['{self.raw}.items']; END
            DEFINE SOURCE FEED TABLE['{self.raw}.feed']; END
            {IMPORTS}""", "lake.hrf")
        self.trino(f"CREATE TABLE {self.raw}.items AS SELECT * FROM (VALUES (1, 'a', 1.50), (2, 'secret', 2.25), "
                   "(2, 'secret', 2.25), (3, NULL, 3.00), (4, 'd', 4.00)) t (id, name, price)")
        feed = f"CREATE OR REPLACE VIEW {self.raw}.feed AS SELECT * FROM (VALUES {{}}) t (id, op, seen)"
        self.trino(feed.format("(1, 'i', TIMESTAMP '2026-01-01 01:00:00 +01:00'), (2, 'i', TIMESTAMP '2026-01-01 00:00:00 UTC')"))
        self.refresh(ITEMS="id,name,price | 1,a,1.50 | 2,secret,2.25 | 2,secret,2.25 | 3,,3.00 | 4,d,4.00",
                     FEED="id,op,seen | 1,i,2026-01-01 00:00:00 | 2,i,2026-01-01 00:00:00")

        self.trino(f"DELETE FROM {self.raw}.items WHERE id IN (1, 3)")
        self.trino(f"INSERT INTO {self.raw}.items VALUES (3, 'c', 3.00), (5, 'e', 5.00)")
        self.trino(feed.format("(1, 'd', TIMESTAMP '2026-02-01 00:00:00 UTC'), (2, 'u', TIMESTAMP '2025-01-01 00:00:00 UTC')"))
        self.refresh(ITEMS="id,name,price | 2,secret,2.25 | 2,secret,2.25 | 3,c,3.00 | 4,d,4.00 | 5,e,5.00",
                     FEED="id,op,seen | 1,d,2026-02-01 00:00:00 | 2,u,2025-01-01 00:00:00")
        self.assert_same_tables(unlike={"cause"})
        self.assertEqual(self.trino("SELECT key, action, cause FROM $_ebb.journal WHERE run = 2 AND table_name = 'ITEMS' ORDER BY 1"),
                         [[key, action, f"{self.raw}.items"] for key, action in (("1", "deleted"), ("3", "updated"), ("5", "inserted"))])
        (snapshot,), = self.trino(f"SELECT snapshot_id FROM {self.raw}.\"items$refs\"")
        (files,), = self.trino("SELECT files FROM $_ebb.runs WHERE run = 2")
        self.assertEqual(json.loads(files)[0]["checksum"], f"snapshot {snapshot}")

        # The unchanged row has to be found again to see that its key is there twice.
        self.trino(f"INSERT INTO {self.raw}.items VALUES (4, 'other', 4.00)")
        self.on_trino("run", "lake.hrf", status=1, says=f"{self.raw}.items: duplicate key id = 4")

    def test_the_least_change_is_seen(self):
        pairs = {"TIMESTAMP(6)": [("2026-01-01 00:00:00", "2026-01-01 00:00:00.000001"),
                                  ("2026-01-01 00:00:00.001", "2026-01-01 00:00:00.000999"),
                                  ("1969-12-31 23:59:59.999", "1969-12-31 23:59:59.998"),
                                  ("9999-12-31 23:59:59.999999", "9999-12-31 23:59:59.999998")],
                 "DECIMAL(18,0)": [("999999999999999999", "999999999999999998")],
                 "DECIMAL(18,18)": [("-0.999999999999999999", "-0.999999999999999998")],
                 "DECIMAL(19,2)": [("99999999999999999.99", "99999999999999999.98")]}
        cases = [(kind, pair) for kind in pairs for pair in pairs[kind]]
        self.script(f"DEFINE SOURCE T TABLE['{self.raw}.t']; END IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")
        for day in (0, 1):
            rows = [[number, *(f"CAST('{pair[day]}' AS {kind})" if kind == own else f"CAST(NULL AS {kind})" for kind in pairs)]
                    for number, (own, pair) in enumerate([*cases, (None, None)])]
            self.trino(f"DROP TABLE IF EXISTS {self.raw}.t")
            self.trino(f"CREATE TABLE {self.raw}.t AS SELECT * FROM (VALUES "
                       + ", ".join(f"({', '.join(map(str, row))})" for row in rows) + ") t (id, a, b, c, d)")
            counts = self.on_trino("run", "main.hrf", "--json").json["tables"]["T"]
        self.assertEqual((counts["parsed"], counts["updated"]), (len(cases), len(cases)))
        self.assertCountEqual(*(self.trino(f"SELECT id, a, b, c, d FROM {table}") for table in ("$_source.t", f"{self.raw}.t")))

    def test_a_refresh_costs_what_the_docs_say(self):
        def statements():
            run = self.start("run", "main.hrf", "--db", self.url(), env={"no_proxy": "127.0.0.1", "EBB_TRACE": "1"})
            traced = re.findall(r"(?s)(.*?)\n-- [\d.]+ ms\n\n", self.wait_for(run).err)
            # A slow run renews its lock, so that is counted as one statement to take it and one to drop it.
            return 2 + sum('"lock_' not in statement for statement in traced)

        self.script(f"DEFINE SOURCE T TABLE['{self.raw}.t']; END IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")
        self.trino(f"CREATE TABLE {self.raw}.t AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'c')) t (id, v)")
        statements()
        self.trino(f"DELETE FROM {self.raw}.t WHERE id < 3")
        self.trino(f"INSERT INTO {self.raw}.t VALUES (2, 'changed'), (4, 'new')")
        self.assertEqual([statements(), statements()], [15 + 25, 15 + 7])

    def test_what_cannot_be_read(self):
        self.trino(f"CREATE VIEW {self.raw}.nested AS SELECT 1 id, ARRAY[1] tags")
        self.trino(f"CREATE VIEW {self.raw}.prices AS SELECT 1 id, 1.255 price")
        source = "DEFINE SOURCE T TABLE['{}']; {} END IMPORT SOURCE T WITH PRIMARYKEY[{}]"
        for table, key, says in (("items", "id", "not a table's full name"), (f"{self.raw}.none", "id", "does not exist"),
                                 ("lake.case.a--b", "id", "Schema 'case' does not exist"),
                                 ('lake."a.b"c.d', "id", "not a table's full name"),
                                 (f"{self.raw}.nested", "id", "tags, of the type array(integer)"),
                                 (f"{self.raw}.prices", "idd", "Did you mean id?")):
            self.script(source.format(table, "", key))
            self.on_trino("check", "main.hrf", status=1, says=says)
        self.script(source.format(f"{self.raw}.prices", "COLUMNS[price NUMBER(5,2)];", "id"))
        self.on_trino("run", "main.hrf", status=1, says="column price: the value '1.255'")
        self.script(source.format(f"{self.raw}.prices", "", "id"))
        self.assertEqual(self.on_trino("run", "main.hrf", "--dry-run", "--json").json["tables"]["T"]["inserted"], 1)
        self.assertEqual(self.objects(), [])
        self.on_trino("runs", status=1, says="not an ebb warehouse")
        self.ebb("run", "main.hrf", "--db", self.url().replace("/lake/", "/memory/"), env={"no_proxy": "127.0.0.1"},
                 status=1, says="no Iceberg catalog named memory")
