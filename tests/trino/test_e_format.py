"""A warehouse that an earlier ebb has left."""
from twins import TrinoTest, in_order

JOURNAL_OF_VERSION_1 = """
    CREATE OR REPLACE VIEW $_ebb.journal AS
    SELECT run, table_name, system, key, action, reason, effective_at,
           cause || coalesce(' line ' || CAST(line AS VARCHAR), '') AS cause
    FROM $_ebb.entries
    UNION ALL
    SELECT t._ebb_first, 'A', NULL, CAST(t.id AS VARCHAR), 'inserted', NULL, r.started_at, 'first load'
    FROM $_source.a t JOIN $_ebb.runs r ON r.run = t._ebb_first"""


class Format(TrinoTest):
    def version(self):
        return self.trino("SELECT version FROM $_ebb.format")

    def test_version_1_is_read_as_it_is_and_migrated_by_a_run(self):
        self.script("IMPORT SOURCE A WITH PRIMARYKEY[id] TRACKDELETES")
        self.load_both(A="id,v | 1,a | 2,b | 3,c")
        # On Trino, version 1 has the same tables.
        self.trino("UPDATE $_ebb.format SET version = 1")
        self.trino(JOURNAL_OF_VERSION_1)
        first_load = in_order(self.trino("SELECT * FROM $_ebb.journal"))

        self.assert_same_output("why", "A", "2")
        self.load_both("--max-deletes", "0", A="id,v | 1,changed | 3,c", status=3)
        self.assertEqual(self.version(), [[1]])

        self.load_both(A="id,v | 1,changed | 3,c")
        self.assertEqual(self.version(), [[2]])
        self.assertEqual(in_order(self.trino("SELECT * FROM $_ebb.journal WHERE run = 1")), first_load)
        self.assert_same_tables()
