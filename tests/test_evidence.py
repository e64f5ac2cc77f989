"""Each kind of evidence and each gate, by example. test_model.py mixes them at random."""
from harness import EbbTest

KEYED = "IMPORT SOURCE T PRIMARYKEY[id]"
SOFT = "DELETETYPE[SOFT]"


class Lists(EbbTest):
    def test_a_list_matches_any_column_but_never_null(self):
        self.script(f"IMPORT SOURCE L {KEYED} THEN DELETE [L[code] MATCHING [batch]]")
        self.load(L="code,why | none,x", T="id,batch | 1,b1 | 2,b1 | 3,b2 | 4,")
        self.load(L="code,why | b1,recalled | ,blank")
        self.assert_journal("1,deleted,listed | 2,deleted,listed")

    def test_a_row_returns_once_it_is_unlisted_and_delivered(self):
        self.script(f"IMPORT SOURCE L {KEYED} {SOFT} THEN DELETE [L[id] MATCHING [id]]")
        self.load(L="id | 1", T="id | 1 | 2")
        self.assert_journal("1,deleted,listed | 2,inserted,")
        self.load(L="id | 9")
        self.assert_journal("")
        self.load(T="id | 1")
        self.assert_journal("1,restored,returned")

    def test_a_list_of_text_matches_numbers_exactly(self):
        self.script(f"IMPORT SOURCE L {KEYED} THEN DELETE [L[id] MATCHING [id]]")
        self.load(L="id | x | 007 | 8 | 8.6", T="id | 7 | 8 | 9")
        self.assert_rows("SELECT id FROM source.T ORDER BY id", "7 | 9")

    def test_a_track_set_records_and_forgets(self):
        self.script(f"{KEYED} TRACKDELETES IN [GONE]")
        self.load(T="id | 1 | 2")
        self.load(T="id | 1")
        self.assert_rows("SELECT (SELECT count(*) FROM source.T), id FROM source.GONE", "2,2")
        self.load(T="id | 1 | 2")
        self.assert_journal("2,deleted,propagated", "GONE")


class Window(EbbTest):
    def test_the_boundary_day_is_inside(self):
        self.script(f"{KEYED} TRACKDELETES STABILITYPERIOD[7, made]")
        self.load("--now", "2026-03-09", T="id,made | 1,2026-03-02 23:59:59 | 2,2026-03-03 00:00:00 | 3,2026-03-09 00:00:00")
        summary = self.load("--now", "2026-03-10T23:59:59", "--json", T="id,made | 3,2026-03-09 00:00:00").json
        self.assert_journal("2,deleted,absent")
        self.assertEqual(summary["tables"]["T"]["spared"], 1)

    def test_a_later_lud_passes_but_absence_does_not(self):
        self.script(f"{KEYED} LUD[seq] TRACKDELETES STABILITYPERIOD[7, made]")
        self.load("--now", "2026-03-09", T="id,v,seq,made | 1,a,1,2020-01-01 | 2,a,1,2020-01-01 | 3,a,1,2020-01-01")
        self.load("--now", "2026-03-10", T="id,v,seq,made | 1,x,2,2020-01-01 | 2,x,1,2020-01-01 | 4,x,1,2020-01-01")
        self.assert_journal("1,updated, | 4,inserted,")

    def test_since_leaves_out_older_rows_for_good(self):
        self.script(f"{KEYED} IED[made] TRACKDELETES")
        self.load("--since", "2026-01-01", T="id,made | 1,2025-12-31 | 2,2026-01-01")
        self.again()
        self.assert_rows("SELECT id FROM source.T", "2")


class Systems(EbbTest):
    def define(self, clauses=""):
        self.script(f"DEFINE SOURCE T SYSTEMS[A, B]; END {KEYED} TRACKDELETES {clauses}")

    def send(self, *flags, **systems):
        self.load(*flags, files={f"{system}/T.csv": content for system, content in systems.items()})

    def test_the_first_system_that_holds_a_row_wins_even_when_silent(self):
        self.define()
        self.send(A="id,v | 1,from a | 2,x", B="id,v | 1,from b")
        self.send(B="id,v | 1,newer b")
        self.assert_rows("SELECT v FROM source.T WHERE id = 1", "from a")
        self.send(A="id,v | 2,x")
        self.assert_rows("SELECT v FROM source.T WHERE id = 1", "newer b")

    def test_a_row_goes_with_the_last_system_that_held_it(self):
        self.define()
        self.send(A="id | 1 | 2", B="id | 1 | 3")
        self.send(A="id | 2", B="id")
        self.assert_journal("")
        self.send(B="id | 3")
        self.assert_rows("SELECT key, action, system FROM ebb.journal WHERE run = 3", "1,deleted,B")

    def test_a_retired_system_no_longer_blocks_allsystems(self):
        self.define("DETECTION[ALLSYSTEMS]")
        self.send(A="id | 1 | 2", B="id | 3")
        self.send("--empty", "T:B", A="id | 1 | 2", B="id")
        self.assert_journal("3,deleted,absent")
        self.send(A="id | 1")
        self.assert_journal("2,deleted,absent")

    def test_turning_on_source_aware_detection_acts_on_the_same_delivery(self):
        self.define("DETECTION[ALLSYSTEMS]")
        self.send(A="id | 1 | 2", B="id | 3")
        self.send(A="id | 1")
        self.define()
        self.again()
        self.assert_journal("2,deleted,absent")

    def test_rows_older_than_the_systems_wait_until_each_has_spoken(self):
        self.script(f"{KEYED} TRACKDELETES")
        self.load(T="id | 1 | 2 | 3")
        self.define()
        self.send(A="id | 1")
        self.assert_journal("")
        self.send(B="id | 2")
        self.assert_journal("3,deleted,absent")
        self.script(f"{KEYED} TRACKDELETES")
        self.load(T="id | 2")
        self.assert_journal("1,deleted,absent")

    def test_a_system_keeps_its_rows_when_its_name_changes_case(self):
        self.define()
        self.send(A="id,v | 1,a | 2,a | 3,a", B="id,v | 1,b | 3,b")
        self.script(f"DEFINE SOURCE T SYSTEMS[a, b]; END {KEYED} TRACKDELETES")
        self.send(A="id,v | 1,a")
        self.assert_rows("SELECT id, v FROM source.T ORDER BY id", "1,a | 3,b")

    def test_a_hard_delete_leaves_no_systems_values(self):
        self.script(f"IMPORT SOURCE L DEFINE SOURCE T SYSTEMS[A, B]; END {KEYED} TRACKDELETES "
                    "THEN DELETE [L[id] MATCHING [id]]")
        self.load(L="id | 9", files={"A/T.csv": "id,v | 1,private a", "B/T.csv": "id,v | 1,private b"})
        self.load(L="id | 1")
        self.assertNotIn("private", repr(self.contents()))


class Scopes(EbbTest):
    def start_with(self, condition):
        self.script(f"""IMPORT SOURCE SHOP PRIMARYKEY[id]
            IMPORT SOURCE BOX PRIMARYKEY[id] PARENT[SHOP[id] MATCHING [shop]]
            {KEYED} PARENT[BOX[id] MATCHING [box]] {condition}""")
        self.load(SHOP="id | s1 | s2", BOX="id,shop | b1,s1 | b2,s2", T="id,box | 1,b1 | 2,b1 | 3,b2")

    def test_a_missing_or_empty_list_fails_closed_even_under_not(self):
        self.start_with("DELETEWHERE(NOT (box IN DELIVERED(BOX.id)) OR id > 0)")
        self.load(T="id,box | 1,b1")
        self.load(T="id,box | 1,b1", BOX="id,shop")
        self.assert_rows("SELECT count(*) FROM source.T", "3")

    def test_a_file_with_no_bytes_is_not_a_file_with_no_rows(self):
        self.start_with("DELETEWHERE(box IN DELIVERED(BOX.id))")
        self.load(BOX="id,shop | b2,s2", T=b"")
        self.assert_journal("")
        self.load(BOX="id,shop | b2,s2", T="id,box")
        self.assert_journal("3,deleted,scope")

    def test_a_condition_follows_parents_upward(self):
        self.start_with("DELETEWHERE(SHOP.id IN DELIVERED(SHOP.id))")
        self.load(SHOP="id | s1", T="id,box | 1,b1")
        self.assert_journal("2,deleted,scope")

    def test_a_list_may_be_any_delivered_column(self):
        self.start_with("DELETEWHERE(box IN DELIVERED(T.box))")
        self.load(T="id,box | 2,b1")
        self.assert_journal("1,deleted,scope")

    def test_with_no_list_false_is_false(self):
        self.start_with("""DELETEEXPRESSION['boolean:and([this.box.equals("b1"), false])']""")
        self.load(BOX="id,shop | b1,s1", T="id,box | 1,b1")
        self.assert_journal("")


class Directives(EbbTest):
    HEADER = "id,v,seen,gone | "

    def setUp(self):
        super().setUp()
        self.script(f"{KEYED} {SOFT} LUD[seen] DELETEDAT[gone]")
        self.load(T=self.HEADER + "1,a,2026-01-10,")

    def send(self, rows):
        self.load(T=self.HEADER + rows)

    def test_it_is_effective_at_its_own_time_and_keeps_the_values(self):
        self.send("1,,,2026-02-01")
        self.assert_rows("SELECT v, gone::DATE, ISDELETED FROM source.T", "a,2026-02-01,true")
        self.assert_rows("SELECT reason, effective_at FROM ebb.journal WHERE run = 2", "directive,2026-02-01 00:00:00")

    def test_an_outdated_one_is_an_ordinary_update(self):
        self.send("1,b,2026-01-11,2026-01-05")
        self.assert_rows("SELECT v, gone, ISDELETED FROM source.T", "b,,false")
        self.assert_journal("1,ignored,outdated | 1,updated,")

    def test_only_a_later_row_returns(self):
        self.send("1,,,2026-02-01")
        self.send("1,b,2026-02-01,")
        self.assert_journal("1,ignored,outdated")
        self.send("1,c,2026-02-02,")
        self.assert_rows("SELECT v, gone, ISDELETED FROM source.T", "c,,false")

    def test_an_unmatched_one_is_remembered(self):
        self.send("2,b,2026-01-10,2026-02-01")
        self.assert_journal("2,ignored,unmatched")
        self.send("2,b,2026-01-10,")
        self.assert_journal("2,ignored,outdated")

    def test_a_restore_overrules_earlier_directives_only(self):
        self.send("1,,,2026-02-01")
        self.ebb("restore", "T", "1", "--now", "2026-03-01")
        self.again()
        self.assert_journal("1,ignored,outdated")
        self.send("1,,,2026-03-02")
        self.assert_journal("1,deleted,directive")

    def test_empty_fields_do_not_keep_it_out_of_a_filter(self):
        self.script(f"{KEYED} {SOFT} LUD[seen] DELETEDAT[gone] FILTEREDBY(v = 'a')")
        self.send("1,,,2026-02-01 | 2,b,,2026-02-01 | 3,,2026-02-01,")
        self.assert_journal("1,deleted,directive")

    def test_with_no_lud_the_last_line_wins(self):
        self.script("IMPORT SOURCE F PRIMARYKEY[id] DELETEDIF(op = 'd')", "feed.hrf")
        self.load(F="id,op | 1,u | 2,u", script="feed.hrf")
        self.load(F="id,op | 1,u | 1,d | 2,d | 2,u", script="feed.hrf")
        self.assert_rows("SELECT id FROM source.F", "2")
        self.load(F="id,op | 1,u", script="feed.hrf")
        self.assert_journal("1,inserted,")


class Feeds(EbbTest):
    def test_a_small_feed_tells_changes_from_repeats(self):
        self.script(f"{KEYED} {SOFT} LUD[seq] DELETEDIF(op = 'd')")
        self.load(T="id,v,seq,op | " + " | ".join(f"{number},a,5,u" for number in range(200)))
        self.load(T='id,v,seq,op | 1,a,6,u | 2,a,5,u | 3,"a",5,u | 4,b,5,u | 5,a,4,u | 6,a,,u | 7,,6,d | 200,a,1,u')
        self.assert_journal("1,updated, | 200,inserted, | 4,updated, | 5,ignored,outdated | 6,updated, | 7,deleted,directive")
        self.again()
        self.assert_journal("5,ignored,outdated")


class Cascades(EbbTest):
    def test_each_table_has_its_own_effect_and_the_roots_time(self):
        self.script(f"""{KEYED} DELETEDAT[gone]
            IMPORT SOURCE C PRIMARYKEY[id] {SOFT} PARENT[T[id] MATCHING [t]]
            IMPORT SOURCE G PRIMARYKEY[id] PARENT[C[id] MATCHING [c]]""")
        self.load(T="id,gone | t1,", C="id,t | c1,t1", G="id,c | g1,c1")
        self.load(T="id,gone | t1,2026-02-01 08:00:00")
        self.assert_rows("SELECT count(*), list(DISTINCT effective_at::VARCHAR) = ['2026-02-01 08:00:00'] "
                         "FROM ebb.journal WHERE run = 2", "3,true")
        self.assert_rows("SELECT id, ISDELETED, (SELECT count(*) FROM source.G) FROM source.C", "c1,true,0")
        self.assert_rows("SELECT cause LIKE '%c1%' FROM ebb.journal WHERE run = 2 AND key = 'g1'", "true")

    def test_a_late_child_stays_out_but_an_orphan_is_loaded(self):
        self.script(f"{KEYED} TRACKDELETES IMPORT SOURCE C PRIMARYKEY[id] PARENT[T[id] MATCHING [t]]")
        self.load(T="id | 1 | 2", C="id,t | c1,1")
        self.load(T="id | 1")
        table = self.load("--json", C="id,t | late,2 | orphan,3").json["tables"]["C"]
        self.assert_journal("orphan,inserted,")
        self.assertEqual((table["kept_out"], table["orphans"]), (1, 1))

    def test_a_child_that_moves_in_the_same_run_survives(self):
        self.script(f"{KEYED} TRACKDELETES IMPORT SOURCE C PRIMARYKEY[id] PARENT[T[id] MATCHING [t]]")
        self.load(T="id | 1 | 2", C="id,t | c1,1")
        self.load(T="id | 2", C="id,t | c1,2")
        self.assert_journal("1,deleted,absent | c1,updated,")

    def test_a_later_link_finds_the_parents_that_left_no_row(self):
        parents = f"{KEYED} LUD[seq] DELETEDIF(op = 'd') IMPORT SOURCE C PRIMARYKEY[id]"
        self.script(parents)
        self.load(T="id,seq,op | 1,1,u | 2,1,u | 3,1,u", C="id,t | gone,1 | back,2 | unmatched,4 | orphan,5")
        self.load(T="id,seq,op | 1,2,d | 2,2,d | 4,2,d")
        self.load(T="id,seq,op | 2,3,u")
        self.script(f"{parents} PARENT[T[id] MATCHING [t]] IMPORT SOURCE NEW PRIMARYKEY[id] PARENT[T[id] MATCHING [t]]")
        self.load(NEW="id,t | late,1 | fine,3")
        self.assert_journal("fine,inserted, | gone,deleted,cascade | unmatched,deleted,cascade")

    def test_a_child_waits_for_all_its_parents(self):
        self.script(f"""{KEYED} {SOFT} TRACKDELETES
            IMPORT SOURCE C PRIMARYKEY[id] {SOFT} PARENT[T[id] MATCHING [x]] PARENT[T[id] MATCHING [y]]""")
        self.load(T="id | 1 | 2 | 3", C="id,x,y | c1,1,2")
        self.load(T="id | 2 | 3")
        self.load(T="id | 1 | 3")
        self.ebb("why", "C", "c1", says="Another of its parents, T 2, is deleted.")
        self.ebb("restore", "T", "2")
        self.assert_journal("c1,restored,cascade", "C")

    def test_children_return_with_a_rebuilt_parent(self):
        self.script(f"{KEYED} TRACKDELETES IMPORT SOURCE C PRIMARYKEY[id] {SOFT} PARENT[T[id] MATCHING [t]]")
        self.load(T="id | 1 | 2", C="id,t | c1,1")
        self.load(T="id | 2")
        self.load("--rebuild", "T", T="id | 1 | 2")
        self.assert_journal("c1,restored,cascade", "C")

    def test_an_outdated_version_stays_out_when_the_newer_one_goes(self):
        self.script(f"{KEYED} TRACKDELETES IMPORT SOURCE C PRIMARYKEY[id] LUD[seq] PARENT[T[id] MATCHING [t]]")
        self.load(T="id | 1 | 2", C="id,t,seq | moved,1,5 | same,1,5")
        self.load(T="id | 2", C="id,t,seq | moved,2,3 | same,1,3")
        self.again()
        self.assert_journal("moved,ignored,outdated")
        self.load(T="id | 1 | 2", C="id,t,seq | moved,2,4 | same,1,3")
        self.assert_journal("moved,inserted, | same,inserted,", "C")

    def test_a_long_chain_goes_and_returns(self):
        self.script(f"{KEYED} {SOFT} TRACKDELETES PARENT[T[id] MATCHING [boss]]")
        chain = " | ".join(f"{number},{number - 1}" for number in range(1, 61))
        self.load(T=f"id,boss | 0, | {chain}")
        self.load(T=f"id,boss | {chain}")
        self.assert_rows("SELECT count(*) FROM source.T WHERE ISDELETED", "61")
        self.load(T=f"id,boss | 0, | {chain}")
        self.assert_rows("SELECT count(*) FROM source.T WHERE ISDELETED", "0")

    def test_a_ring_goes_and_returns(self):
        self.script(f"{KEYED} {SOFT} TRACKDELETES PARENT[T[id] MATCHING [next]]")
        self.load(T="id,next | 1,2 | 2,3 | 3,1")
        self.load(T="id,next | 2,3 | 3,1")
        self.assert_journal("1,deleted,absent | 2,deleted,cascade | 3,deleted,cascade")
        self.load(T="id,next | 1,2 | 2,3 | 3,1")
        self.assert_rows("SELECT count(*) FROM source.T WHERE ISDELETED", "0")


class History(EbbTest):
    def test_no_period_ends_before_it_began(self):
        self.script(f"{KEYED} HISTORY")
        self.load("--now", "2026-02-01", T="id,v | 1,a")
        self.load("--now", "2026-01-01", T="id,v | 1,b")
        self.assert_rows("SELECT valid_from::DATE, valid_to::DATE FROM history.T WHERE v = 'a'", "2026-02-01,2026-02-01")


class Restore(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(f"""{KEYED} {SOFT} TRACKDELETES
            IMPORT SOURCE C PRIMARYKEY[id] {SOFT} TRACKDELETES PARENT[T[id] MATCHING [t]]
            IMPORT SOURCE H PRIMARYKEY[id] PARENT[T[id] MATCHING [t]]
            DEFINE DATASET N ROWSOURCE C; THIS = C[t]; THIS[n] = COUNT(*); GROUPBY[t]; END""")
        self.load(T="id | t1 | t2 | t3", C="id,t | c1,t1 | own,t1 | c2,t2", H="id,t | h1,t1")
        self.load(C="id,t | c1,t1 | c2,t2")
        self.load(T="id | t3")

    def test_it_brings_back_what_went_along_and_reaches_datasets(self):
        self.ebb("restore", "T", "t1")
        self.assert_journal("t1,restored,manual", "T")
        self.assert_journal("c1,restored,cascade", "C")
        self.assert_rows("FROM N", "t1,1")

    def test_a_whole_run(self):
        self.ebb("restore", "--run", "3")
        self.assert_rows("FROM N ORDER BY t", "t1,1 | t2,1")

    def test_what_it_refuses(self):
        with self.unchanged():
            self.ebb("restore", "C", "c1", status=1, says="t1")
            self.ebb("restore", "H", "h1", status=1, says="h1")
            self.ebb("restore", "T", "t1", "never", status=1, says="never")
            self.ebb("restore", "NOPE", "t1", status=1, says="NOPE")
            self.ebb("restore", "--run", "44", status=1, says="44")

    def test_a_run_that_only_cascaded_has_nothing_to_restore(self):
        self.load(C="id,t | c1,t1 | c2,t2 | late,t1")
        self.ebb("restore", "--run", "4", status=1, says="nothing to restore")

    def test_a_composite_key_may_be_given_as_the_journal_shows_it(self):
        self.script(f"IMPORT SOURCE P PRIMARYKEY[a, b] {SOFT} TRACKDELETES", "pairs.hrf")
        self.load(P="a,b | 1,x | 1,y", script="pairs.hrf")
        self.load(P="a,b | 1,x", script="pairs.hrf")
        self.ebb("restore", "P", '["1","y"]')
        self.assert_rows("SELECT count(*) FROM source.P WHERE ISDELETED", "0")

    def test_absence_deletes_it_again(self):
        self.ebb("restore", "T", "t2")
        self.again()
        self.assert_journal("t2,deleted,absent", "T")

    def test_it_needs_no_script_on_disk(self):
        (self.folder / "main.hrf").unlink()
        self.ebb("restore", "T", "t2")
        self.assert_rows("FROM N", "t2,1")
