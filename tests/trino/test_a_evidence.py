"""Every kind of evidence and every gate, on both engines. A statement takes Trino a good part of a
second, so each scenario packs much into few runs."""
from harness import numbered
from twins import TrinoTest, without


class Evidence(TrinoTest):
    def test_absence_scope_cascade_directives_and_restore(self):
        self.script("""
            IMPORT SOURCE ORDERS DELETETYPE[SOFT] WITH PRIMARYKEY[no] TRACKDELETES HISTORY
            IMPORT SOURCE LINES DELETETYPE[SOFT] WITH PRIMARYKEY[no, Position] PARENT[ORDERS[no] MATCHING [no]]
              DELETEWHERE(no IN DELIVERED(ORDERS.no))
            IMPORT SOURCE PEOPLE WITH PRIMARYKEY[id] LUD[seen] DELETEDAT[left_at] PARENT[PEOPLE[id] MATCHING [boss]]
        """)
        people = "id,boss,Été,seen,left_at | "
        self.load_both(
            ORDERS="no,total | 1,10.50 | 2,20.00 | 3,30.25 | 3,30.25 | 4,0.50",
            LINES='no,Position,what | 1,a,it\'s | 1,"b""\\😀",source.orders | 2,a,-- | 3,a,;',
            PEOPLE=people + "1,,é,2026-01-01 08:00:00.123456, | 2,1,b,2026-01-01, | 3,2,c,2026-01-01, | 4,,d,2026-01-10, | "
                            "9,,x,2026-01-01,2026-01-02 03:00:00")
        self.load_both(
            now="2026-03-02", ORDERS="no,total | 1,10.75 | 3,30.25 | 4,0.5 | 5,1.00",
            LINES="no,Position,what | 1,a,it's | 3,a,; | 2,late,x",
            PEOPLE=people + "1,,,2026-02-01,2026-02-01 09:30:00.5 | 4,,old,2026-01-05,2026-01-06 | 5,9,e,2026-02-01, | "
                            "8,,,2026-02-01,2026-02-01")
        self.assert_same_tables()
        self.assert_rows("SELECT DISTINCT reason FROM ebb.journal WHERE reason IS NOT NULL ORDER BY 1",
                         "absent | cascade | directive | outdated | scope | unmatched")
        self.assert_same_output("results", "--format", "table")
        self.assert_same_output("why", "PEOPLE", "1")

        self.both("restore", "ORDERS", "2", now="2026-03-03")
        self.assert_same_tables()
        self.assert_rows("SELECT count(*) FROM source.LINES WHERE no = 2 AND NOT ISDELETED", "2")
        self.assertEqual(*(without(run("runs", "--format", "json").json, {"script"}) for run in (self.on_trino, self.ebb)))
        self.assert_same_output("query", "SELECT no, total, total > 1 AS big, 1e0 / 3 AS third, NULL AS nothing "
                                         "FROM source.ORDERS ORDER BY no; -- all", "--format", "json")
        self.on_trino("query", "DELETE FROM source.ORDERS", status=1, says="read-only")

    def test_a_late_parent_outdated_versions_and_undoing_a_run(self):
        script = """
            IMPORT SOURCE P DELETETYPE[SOFT] WITH PRIMARYKEY[a, b] LUD[seen] DELETEDAT[gone] FILTEREDBY(kind = 'x')
            IMPORT SOURCE C DELETETYPE[SOFT] WITH PRIMARYKEY[id] LUD[seen] {}
        """
        self.script(script.format(""))
        parents, children = "a,b,kind,seen,gone | ", "id,a,b,seen | "
        self.load_both(P=parents + "1,p,x,2026-01-01, | 2,p,x,2026-01-01, | 3,p,x,2026-01-01,2026-01-02 | 4,p,x,2026-01-01,",
                       C=children + "1,1,p,2026-01-05 | 2,2,p,2026-01-05 | 3,3,p,2026-01-05")
        self.script(script.format("PARENT[P[a, b] MATCHING [a, b]]"))
        self.load_both(now="2026-03-02", P=parents + "2,p,,2026-02-01,2026-02-01",
                       C=children + "2,4,p,2026-01-03 | 4,3,p,2026-02-01 | 1,1,p,2026-02-01 | 1,1,p,2026-02-02")
        self.assert_rows("SELECT id FROM source.C WHERE NOT ISDELETED", "1")
        self.both("restore", "--run", "2", now="2026-03-03")
        self.assert_same_tables()

    def test_the_same_file_again_changes_nothing(self):
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")
        for _ in range(2):
            self.load_both(T="id,v | 1,a | 2,b")
        self.assertEqual(self.trino("SELECT count(*) FROM $_source.t"), [[2]])

    def test_a_version_that_was_passed_over(self):
        self.script("""
            DEFINE SOURCE T SYSTEMS[A, B]; END
            IMPORT SOURCE P PRIMARYKEY[p] TRACKDELETES
            IMPORT SOURCE L PRIMARYKEY[tag]
            IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES PARENT[P[p] MATCHING [p]] THEN DELETE [L[tag] MATCHING [tag]]
        """)
        outranked = {"B/T.csv": "id,p,tag | 1,y,a | 2,y,a"}
        self.load_both(P="p | x | y", L="tag | z", files={"A/T.csv": "id,p,tag | 1,x,a | 2,y,b", **outranked})
        self.load_both(P="p | y", L="tag | b", files=outranked)
        self.load_both(P="p | x | y", files=outranked)
        self.assert_same_tables()
        self.assert_rows("SELECT id, p FROM source.T", "1,y")

    def test_systems_lists_windows_and_the_guard(self):
        self.script("""
            DEFINE SOURCE STOCK PRIMARYKEY[id]; SYSTEMS[A, B]; END
            IMPORT SOURCE STOCK WITH TRACKDELETES
            IMPORT SOURCE BANNED
            IMPORT SOURCE VISITS WITH PRIMARYKEY[id] TRACKDELETES IN [GONE] STABILITYPERIOD[30, day]
              FILTEREDBY(who <> 'test') THEN DELETE [BANNED[who] MATCHING [who]]
        """)
        # Too many rows to be written into statements, so work tables are stored.
        self.load_both(files={"A/STOCK.csv": numbered(range(300), "id,v", "{},a"), "B/STOCK.csv": "id,v | 0,b | 1,b | 900,b"},
                       BANNED="who | zed | zed",
                       VISITS="id,who,day | 1,ann,2026-02-20 | 2,bob,2026-02-20 | 3,cy,2025-01-01 | 4,test,2026-02-20 | "
                              "5,di,2026-02-25 | 6,ed,2025-01-01")
        ours, theirs = self.load_both(
            files={"A/STOCK.csv": numbered(range(150, 301), "id,v", "{},a")}, BANNED="who | bob | zed", status=3,
            VISITS="id,who,day | 1,ann,2026-02-21 | 2,bob,2026-02-20 | 6,late,2025-01-01")
        self.assertEqual(self.trino("SELECT count(*) FROM $_source.stock"), [[301]])
        self.assertEqual(self.trino("SELECT count(*) FROM $_ebb.journal WHERE run = 2"), [[0]])

        again = ("run", "main.hrf", "--data", self.data, "--now", "2026-03-01", "--approve")
        self.ebb(*again, ours.json["token"])
        self.on_trino(*again, theirs.json["token"])
        self.assert_same_tables()
        self.assert_rows("SELECT (SELECT count(*) FROM source.STOCK), (SELECT list(id) FROM source.GONE), "
                         "(SELECT list(id ORDER BY id) FROM source.VISITS)", "154,[5],[1, 3, 5, 6]")
