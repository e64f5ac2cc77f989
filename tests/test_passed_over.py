"""A version that lost to a row stays out when that row is removed for good, and only while it must."""
from harness import EbbTest

PARENT = "IMPORT SOURCE P PRIMARYKEY[p] TRACKDELETES "
CHILD = "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES PARENT[P[p] MATCHING [p]] "
SYSTEMS = "DEFINE SOURCE T SYSTEMS[A, B]; END "


class PassedOver(EbbTest):
    def assert_repeat_changes_nothing(self, *flags):
        self.again(*flags)
        self.assert_rows("SELECT table_name, key, action FROM ebb.journal "
                         "WHERE run = (SELECT max(run) FROM ebb.runs) AND action <> 'ignored'", "")

    def outrank(self):
        """A holds row 1 under x, and is silent when x goes. B has it under y."""
        self.script(SYSTEMS + PARENT + CHILD)
        self.load(P="p | x | y", files={"A/T.csv": "id,p | 1,x", "B/T.csv": "id,p | 1,y"})
        self.load(P="p | y", files={"B/T.csv": "id,p | 1,y"})
        self.assert_journal("1,deleted,cascade", "T")
        self.assert_repeat_changes_nothing()

    def test_an_outranked_one_returns_with_the_parent(self):
        self.outrank()
        self.ebb("why", "T", "1", says="P x")
        self.load(P="p | x | y", files={"B/T.csv": "id,p | 1,y"})
        self.assert_rows("SELECT id, p FROM source.T", "1,y")

    def test_an_outranked_one_returns_when_the_other_system_lets_go(self):
        self.outrank()
        self.load(files={"A/T.csv": "id,p | 2,y", "B/T.csv": "id,p | 1,y"})
        self.assert_journal("1,inserted, | 2,inserted,")

    def test_a_rebuild_forgets_it(self):
        self.outrank()
        self.load("--rebuild", "T", files={"A/T.csv": "id,p | 2,y", "B/T.csv": "id,p | 3,y"})
        self.assertEqual([name for name in self.contents() if "passed_over" in name], [])
        self.load(files={"B/T.csv": "id,p | 1,y"})
        self.assert_journal("1,inserted, | 3,deleted,absent")

    def test_an_erasure_forgets_it(self):
        self.outrank()
        self.ebb("erase", "P", "x", "--yes")
        self.assertEqual([rows for name, rows in self.contents().items() if "passed_over" in name], [[]])

    def test_one_that_is_outdated_within_its_system_returns_when_the_list_lets_go(self):
        self.script(SYSTEMS + PARENT + "IMPORT SOURCE T PRIMARYKEY[id] LUD[n] THEN DELETE [P[p] MATCHING [p]]")
        self.load(P="p | z", files={"A/T.csv": "id,p,n | 1,x,5"})
        older = {"A/T.csv": "id,p,n | 1,y,3"}
        self.load(P="p | x", files=older)
        self.assert_journal("1,deleted,listed | 1,ignored,outdated", "T")
        self.assert_repeat_changes_nothing()
        self.load(P="p | z", files=older)
        self.assert_journal("1,inserted,", "T")

    def test_a_frozen_one_returns_with_a_later_lud(self):
        self.script(PARENT + CHILD + "LUD[n] STABILITYPERIOD[3, day]")
        self.load(P="p | x | y", T="id,p,n,day | 1,x,5,2020-01-01 | 2,x,5,2020-01-01")
        self.load(P="p | y", T="id,p,n,day | 1,y,5,2020-01-01 | 2,y,,2020-01-01")
        self.assert_journal("1,deleted,cascade | 2,deleted,cascade", "T")
        self.assert_repeat_changes_nothing()
        self.load(T="id,p,n,day | 1,y,6,2020-01-01 | 2,y,,2020-01-01")
        self.assert_journal("1,inserted,")

    def test_a_scope_judges_the_version_that_takes_a_dropped_ones_place(self):
        self.script(SYSTEMS + PARENT + "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES DELETEWHERE(p IN DELIVERED(P.p))")
        self.load(P="p | x", files={"A/T.csv": "id,p | 1,y | 2,x | 3,y", "B/T.csv": "id,p | 1,x | 2,y"})
        self.load(P="p | x", files={"A/T.csv": "id,p | 3,y", "B/T.csv": "id,p"})
        self.assert_journal("1,deleted,scope | 2,updated,", "T")
        self.assert_repeat_changes_nothing()

    def test_a_directive_from_another_system_does_not_bring_a_tracked_key_back(self):
        self.script(SYSTEMS + "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES IN [GONE] DELETETYPE[HARD] DELETEDAT[at]")
        self.load(files={"A/T.csv": "id,at | 1, | 2,", "B/T.csv": "id,at | 2,"})
        self.load(files={"A/T.csv": "id,at | 2,", "B/T.csv": "id,at | 1,2026-01-01 | 2,"})
        self.assert_repeat_changes_nothing()
        self.assert_rows("SELECT id FROM source.GONE", "1")
        self.load(files={"A/T.csv": "id,at | 1, | 2,"})
        self.assert_rows("SELECT id FROM source.GONE", "")

    def test_a_version_from_before_a_deletion_does_not_outrank_a_later_one(self):
        later = {"B/T.csv": "id,n,op | 1,10,u"}
        deleted = {"A/T.csv": "id,n,op | 1,9,d"}
        for number, (effect, nights) in enumerate([("", [{**deleted, **later}]),
                                                   ("DELETETYPE[SOFT]", [deleted, {"A/T.csv": "id,n,op | 1,9,u", **later}])]):
            with self.subTest(effect=effect):
                self.db = self.folder / f"{number}.duckdb"
                self.script(SYSTEMS + f"IMPORT SOURCE T PRIMARYKEY[id] LUD[n] DELETEDIF(op = 'd') {effect}")
                for files in [{"A/T.csv": "id,n,op | 1,9,u"}, *nights]:
                    self.load(files=files)
                self.assert_rows("SELECT id, n, _ebb_system FROM source.T", "1,10,B")
                self.assert_repeat_changes_nothing()

    def test_the_key_that_it_is_remembered_by_cannot_change(self):
        child = "IMPORT SOURCE T PRIMARYKEY[{}] LUD[n] PARENT[P[p] MATCHING [p]] STABILITYPERIOD[3, day]"
        self.script(PARENT + child.format("id"))
        self.load(P="p | x | y", T="id,n,p,day | 1,7,x,2020-01-01")
        self.load(P="p | y", T="id,n,p,day | 1,7,y,2020-01-01")
        self.script(PARENT + child.format("n"))
        self.again(status=1, says=["changes the key", "--rebuild"])

    def test_children_go_by_the_values_of_the_row_that_was_removed(self):
        self.script(SYSTEMS + PARENT + CHILD + "IMPORT SOURCE C PRIMARYKEY[c] PARENT[T[code] MATCHING [code]]")
        loser, children = {"B/T.csv": "id,p,code | 1,x,new"}, "c,code | c1,old | c2,new"
        self.load(P="p | x | y", C=children, files={"A/T.csv": "id,p,code | 1,x,old", **loser})
        self.load(P="p | y", C=children, files=loser)
        self.assert_journal("c1,deleted,cascade", "C")
        self.assert_repeat_changes_nothing()
