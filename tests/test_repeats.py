"""A file that comes again is known by its checksum, but only while its table still mirrors it."""
from harness import EbbTest, numbered

SOFT = "IMPORT SOURCE T DELETETYPE[SOFT] PRIMARYKEY[id] TRACKDELETES"


class Repeats(EbbTest):
    def test_a_change_beyond_the_first_block_is_found(self):
        self.script(SOFT)
        rows = [f"{i},{'a' * 40}" for i in range(10000)]
        self.load(T=" | ".join(["id,v", *rows]))
        self.load(T=" | ".join(["id,v", *rows[:-1], f"9999,{'b' * 40}"]))
        self.assert_journal("9999,updated,")
        self.again()
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run = 3", "0")
        self.assert_rows("SELECT DISTINCT files->>'$[0].records' FROM ebb.runs", "10000")
        self.assert_rows("SELECT count(DISTINCT files->>'$[0].checksum') FROM ebb.runs WHERE run > 1", "1")

    def test_a_restored_row_goes_again(self):
        self.script(SOFT)
        self.load(T="id | 1 | 2")
        self.load(T="id | 1")
        self.ebb("restore", "T", "2")
        self.again()
        self.assert_journal("2,deleted,absent")

    def test_a_row_removed_by_hand_comes_back(self):
        self.script(SOFT)
        self.load(T=numbered(range(3)))
        with self.client(write=True) as client:
            client.execute("DELETE FROM source.T WHERE id = 1")
        self.again()
        self.assert_rows("SELECT id FROM source.T ORDER BY id", "0 | 1 | 2")

    def test_an_outdated_row_is_ignored_each_time(self):
        self.script(f"{SOFT} LUD[n]")
        self.load(T="id,n | 1,5")
        self.load(T="id,n | 1,4")
        self.again()
        self.assert_journal("1,ignored,outdated")

    def test_a_spared_row_does_not_stand_in_for_one_kept_out(self):
        self.script(f"{SOFT} STABILITYPERIOD[10, day]")
        self.load("--now", "2026-01-01", T="id,day | 1,2025-01-01")
        self.load("--now", "2026-01-01", T="id,day | 2,2025-01-01")
        self.again("--now", "2025-01-02")
        self.assert_journal("1,deleted,absent | 2,inserted,")

    def test_a_child_that_follows_its_parent_back_does_not_stand_in_for_a_delivered_one(self):
        self.script("""
            IMPORT SOURCE P DELETETYPE[SOFT] PRIMARYKEY[p] TRACKDELETES
            IMPORT SOURCE T DELETETYPE[SOFT] PRIMARYKEY[id] TRACKDELETES STABILITYPERIOD[10, day] PARENT[P[p] MATCHING [p]]
        """)
        now, recent = ("--now", "2026-01-01"), "id,p,day | 1,a,2026-01-01"
        self.load(*now, P="p | a | b", T=f"{recent} | 2,b,2025-01-01")
        self.load(*now, P="p | a")
        self.load(*now, P="p | b", T=recent)
        self.assert_journal("1,deleted,cascade | 2,restored,cascade", "T")
        self.load(*now, P="p | a | b", T=recent)
        self.assert_journal("1,restored,returned", "T")

    def test_many_runs_keep_few_row_groups(self):
        self.script(SOFT)
        for last in range(1, 17):
            self.load(T=numbered(range(last)))
        self.assert_rows("SELECT count(DISTINCT row_group_id) FROM pragma_storage_info('source.T')", "1")
