"""The guard: each of its rules at its boundary, and the token that lets a held run through."""
from harness import EbbTest, numbered

TRACKED = "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES"


class GuardTest(EbbTest):
    def hold(self, *flags, **delivery):
        """Checks that the delivery is held and changes no row. Returns the token."""
        before = self.contents()
        summary = self.load("--json", *flags, status=3, **delivery).json
        self.assertEqual({**self.contents(), "ebb.runs": None}, {**before, "ebb.runs": None})
        self.assertEqual(summary["status"], "held")
        return summary["token"]

    def assert_boundary(self, rows, most, *flags):
        """Of `rows` rows in T, deleting `most` passes and one more is held."""
        self.load(T=numbered(range(rows)))
        self.hold(*flags, T=numbered(range(most + 1, rows)))
        self.load(*flags, T=numbered(range(most, rows)))
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE action = 'deleted'", str(most))


class Limits(GuardTest):
    def test_ten_rows_always_pass(self):
        self.script(TRACKED)
        self.assert_boundary(12, 10)

    def test_a_quarter_always_passes(self):
        self.script(TRACKED)
        self.assert_boundary(100, 25)

    def test_maxdeletes_in_rows(self):
        self.script(f"{TRACKED} MAXDELETES[60]")
        self.assert_boundary(100, 60)

    def test_maxdeletes_in_percent_replaces_both_limits(self):
        self.script(f"{TRACKED} MAXDELETES[10 PERCENT]")
        self.assert_boundary(20, 2)

    def test_a_share_with_decimals_is_exact(self):
        self.script(TRACKED)
        self.assert_boundary(375, 69, "--max-deletes", "18.4%")

    def test_the_flag_beats_the_script(self):
        self.script(f"{TRACKED} MAXDELETES[1]")
        self.assert_boundary(100, 40, "--max-deletes", "40%")

    def test_zero_holds_every_deletion(self):
        self.script(TRACKED)
        self.assert_boundary(5, 0, "--max-deletes", "0")

    def test_only_rows_that_were_live_count(self):
        self.script(f"{TRACKED} DELETETYPE[SOFT]")
        self.load(T=numbered(range(200)))
        self.load("--max-deletes", "100%", T=numbered(range(40)))
        self.hold(T=numbered([*range(29), *range(500, 900)]))

    def test_fewer_files_make_it_one_percent(self):
        self.script(TRACKED)
        self.load(files={"T/a.csv": numbered(range(21, 2000)), "T/b.csv": numbered(range(21))})
        self.hold(files={"T/a.csv": numbered(range(21, 2000))})
        self.load(files={"T/a.csv": numbered(range(20, 2000))})
        self.load(files={"T/a.csv": numbered(range(200, 2000))})

    def test_a_sender_has_fewer_files_only_than_itself(self):
        self.script("IMPORT SOURCE T SENDER[site] WITH PRIMARYKEY[id] TRACKDELETES")
        self.load("--source", "north", T=numbered(range(200)))
        self.load("--source", "south", files={"T/a.csv": numbered(range(20, 200)), "T/b.csv": numbered(range(20))})
        self.load("--source", "north", T=numbered(range(20, 200)))
        self.hold("--source", "south", files={"T/a.csv": numbered(range(20, 200))})

    def test_a_systems_share_is_weighed_alone(self):
        self.script(f"DEFINE SOURCE T SYSTEMS[BIG, SMALL]; END {TRACKED}")
        big = {"BIG/T.csv": numbered(range(100, 1100))}
        self.load(files={**big, "SMALL/T.csv": numbered(range(20))})
        self.hold(files={**big, "SMALL/T.csv": numbered(range(9))})
        self.load("--empty", "T:SMALL", files={**big, "SMALL/T.csv": "id"})

    def test_empty_exempts_only_what_it_names(self):
        self.script(f"{TRACKED} IMPORT SOURCE U PRIMARYKEY[id] TRACKDELETES")
        self.load(T=numbered(range(50)), U=numbered(range(50)))
        self.hold("--empty", "T", T="id", U="id | 1")
        self.load("--empty", "T", T="id", U=numbered(range(50)))
        self.assert_rows("SELECT count(*) FROM source.T", "0")


class WhatCounts(GuardTest):
    def family(self, effect):
        self.script(f"{TRACKED} IMPORT SOURCE C PRIMARYKEY[id] PARENT[T[id] MATCHING [t]] {effect}")
        self.load(T="id | 1 | 2", C=numbered(range(50), "id,t", "{},1"))

    def test_a_hard_cascade_counts(self):
        self.family("")
        self.hold(T="id | 2")

    def test_a_soft_cascade_does_not(self):
        self.family("DELETETYPE[SOFT]")
        self.load(T="id | 2")
        self.assert_rows("SELECT count(*) FROM source.C WHERE ISDELETED", "50")

    def test_a_propagated_deletion_does_not(self):
        self.script(f"""{TRACKED} IMPORT SOURCE C PRIMARYKEY[cid]
            DEFINE DATASET D ROWSOURCE C INNER JOIN T ON C.t = T.id; THIS = C; PRIMARYKEY[cid]; END""")
        self.load(T="id | 1 | 2", C=numbered(range(50), "cid,t", "{},1"))
        self.load(T="id | 2")
        self.assert_rows("SELECT count(*) FROM D", "0")

    def test_keys_entering_a_track_set_count(self):
        self.script(f"{TRACKED} IN [GONE]")
        self.load(T=numbered(range(40)))
        self.hold(T=numbered(range(29)))

    def test_lists_count(self):
        self.script("IMPORT SOURCE L IMPORT SOURCE T PRIMARYKEY[id] THEN DELETE [L[id] MATCHING [id]]")
        self.load(L="id | 99", T=numbered(range(40)))
        self.hold(L=numbered(range(11)))

    def test_directives_count(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] DELETEDIF(op = 'd')")
        self.load(T=numbered(range(40), "id,op", "{},u"))
        self.hold(T=numbered(range(11), "id,op", "{},d"))

    def test_a_source_with_no_key_may_change_but_not_shrink(self):
        self.script("IMPORT SOURCE T")
        self.load(T=numbered(range(40)))
        self.load(T=numbered(range(100, 140)))
        token = self.hold(T=numbered(range(100, 129)))
        self.again("--approve", token)


class Replays(GuardTest):
    MONDAY = "id,seq | 1,1 | 2,1"

    def test_a_replay_may_not_delete(self):
        self.script(f"{TRACKED} LUD[seq]")
        self.load(T="id,seq | 1,2 | 2,1 | 3,2")
        self.hold(T=self.MONDAY)

    def test_a_replay_may_not_revive(self):
        for effect in ("SOFT", "HARD"):
            with self.subTest(effect):
                self.db = self.folder / f"{effect}.duckdb"
                self.script(f"{TRACKED} LUD[seq] DELETETYPE[{effect}]")
                self.load(T=self.MONDAY)
                self.load(T="id,seq | 1,2")
                self.again("--approve", self.hold(T=self.MONDAY))

    def test_a_harmless_replay_passes(self):
        self.script(f"{TRACKED} LUD[seq]")
        self.load(T="id,seq | 1,2 | 2,1")
        self.load(T=self.MONDAY)
        self.assert_journal("1,ignored,outdated")

    def test_deleting_the_newest_row_is_no_replay(self):
        self.script(f"{TRACKED} LUD[seq]")
        self.load(T="id,seq | 1,1 | 2,1 | 3,2")
        self.load(T=self.MONDAY)
        self.assert_journal("3,deleted,absent")

    def test_an_unchanged_newest_row_shows_that_it_is_no_replay(self):
        self.script(f"{TRACKED} LUD[seq]")
        self.load(T="id,seq | 1,2 | 2,1 | 3,9")
        self.load(T="id,seq | 1,1 | 3,9")
        self.assert_journal("1,ignored,outdated | 2,deleted,absent")


class Token(GuardTest):
    def setUp(self):
        super().setUp()
        self.script(f"{TRACKED} MAXDELETES[1] IMPORT SOURCE U PRIMARYKEY[id] TRACKDELETES MAXDELETES[1]")
        self.load(T="id | k1 | k2 | k3 | k4", U="id | k1 | k2 | k3 | k4")
        self.token = self.hold(T="id | k1 | k2")

    def test_a_held_run_is_listed_and_shows_a_sample(self):
        self.assert_rows("SELECT run, status FROM ebb.runs ORDER BY run", "1,applied | 2,held")
        self.again(status=3, says=["k3", "k4", f"--approve {self.token}"])

    def test_it_stands_for_the_keys_and_not_the_file(self):
        self.hold(T="id | k3 | k4")
        self.load("--approve", self.token, "--no-fast-path", T='id | k9 | "k2" | k1')
        self.assert_journal("k3,deleted,absent | k4,deleted,absent | k9,inserted,")

    def test_any_other_set_is_held_again(self):
        for other in [{"T": "id | k1 | k3"}, {"T": "id | k1"}, {"U": "id | k1 | k2"},
                      {"T": "id | k1 | k2", "U": "id | k1 | k2 | k3"}]:
            self.assertNotEqual(self.hold("--approve", self.token, **other), self.token)

    def test_a_dry_run_gives_the_same_token_and_exit_code(self):
        with self.unchanged():
            self.assertEqual(self.again("--dry-run", "--json", status=3).json["token"], self.token)
            self.again("--dry-run", "--approve", self.token)

    def test_an_approved_command_can_be_repeated(self):
        self.again("--approve", self.token)
        self.again("--approve", self.token)
        self.assert_journal("")
