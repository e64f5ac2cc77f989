"""Scripts that change between runs, and warehouses that are shared with other scripts and programs."""
from harness import EbbTest

PLAIN = "IMPORT SOURCE T PRIMARYKEY[id]"
TRACKED = f"{PLAIN} TRACKDELETES"
SOFT = f"{TRACKED} DELETETYPE[SOFT]"
ROWS = "id,v | 1,a | 2,b | 3,c"


class Edits(EbbTest):
    def start_with(self, script, *deliveries):
        self.script(script)
        for content in deliveries:
            self.load(T=content)

    def test_layout_and_comments_are_no_edit(self):
        self.start_with(SOFT, ROWS, "id,v | 1,a")
        self.script("// nightly\nimport source t\n  deletetype[soft] with trackdeletes primarykey[ID]")
        self.again()
        self.assert_journal("")

    def test_adding_trackdeletes(self):
        self.start_with(PLAIN, ROWS, "id,v | 1,a | 2,b")
        self.script(TRACKED)
        self.again()
        self.assert_journal("3,deleted,absent")

    def test_a_new_filter_reaches_unchanged_records(self):
        self.start_with(f"{TRACKED} FILTEREDBY(v <> 'a')", ROWS, ROWS)
        self.script(f"{TRACKED} FILTEREDBY(v <> 'b')")
        self.again()
        self.assert_journal("1,inserted, | 2,deleted,absent")

    def test_a_new_directive_reaches_unchanged_records(self):
        self.start_with(PLAIN, ROWS)
        self.script(f"{PLAIN} DELETEDIF(v = 'b')")
        self.again()
        self.assert_journal("2,deleted,directive")

    def test_a_new_list_reaches_stored_rows(self):
        self.script(f"IMPORT SOURCE L {PLAIN}")
        self.load(L="id | 2", T=ROWS)
        self.script(f"IMPORT SOURCE L {PLAIN} THEN DELETE [L[id] MATCHING [id]]")
        self.load(L="id | 2")
        self.assert_journal("2,deleted,listed")

    def test_a_new_parent_link_reaches_children_of_deleted_rows(self):
        self.script(f"{SOFT} IMPORT SOURCE C PRIMARYKEY[id]")
        self.load(T=ROWS, C="id,t | c1,1 | c3,3")
        self.load(T="id,v | 1,a | 2,b")
        self.script(f"{SOFT} IMPORT SOURCE C PRIMARYKEY[id] PARENT[T[id] MATCHING [t]]")
        self.again()
        self.assert_journal("c3,deleted,cascade")

    def test_hard_to_soft(self):
        self.start_with(TRACKED, ROWS)
        self.start_with(SOFT, "id,v | 1,a | 2,b")
        self.assert_rows("SELECT id, ISDELETED FROM source.T ORDER BY id", "1,false | 2,false | 3,true")

    def test_renaming_the_flag_keeps_deleted_rows(self):
        self.start_with(SOFT, ROWS, "id,v | 1,a | 2,b")
        self.script(f"{TRACKED} DELETETYPE[SOFT[VOID]]")
        self.again()
        self.assert_rows("SELECT id FROM source.T WHERE VOID", "3")

    def test_soft_to_hard_needs_rebuild_once_rows_are_flagged(self):
        self.start_with(SOFT, ROWS, "id,v | 1,a | 2,b")
        self.script(TRACKED)
        with self.unchanged():
            self.again(status=1, says="--rebuild T")
        self.again("--rebuild", "T")
        self.assert_rows("SELECT id, v FROM source.T ORDER BY id", "1,a | 2,b")

    def test_soft_to_hard_is_free_while_none_is(self):
        self.start_with(SOFT, ROWS)
        self.start_with(TRACKED, "id,v | 1,a | 2,b")
        self.assert_rows("SELECT id FROM source.T ORDER BY id", "1 | 2")

    def test_a_new_key_loses_no_retained_row(self):
        self.start_with(PLAIN, ROWS, "id,v | 4,a")
        self.script("IMPORT SOURCE T PRIMARYKEY[v]")
        with self.unchanged():
            self.again(status=1, says="--rebuild T")
        self.again("--rebuild", "T")
        self.assert_rows("SELECT id, v FROM source.T", "4,a")

    def test_removing_an_import_loses_no_row(self):
        self.script(f"{SOFT} IMPORT SOURCE U PRIMARYKEY[id]")
        self.load(T=ROWS, U="id | 1")
        self.load(T="id,v | 1,a")
        self.script("IMPORT SOURCE U PRIMARYKEY[id]")
        self.assertIn(self.load(U="id | 1", status=None).status, (0, 1))
        self.assert_rows("SELECT count(*) FROM source.T", "3")

    def test_adding_history_starts_with_the_stored_rows(self):
        self.start_with(TRACKED, ROWS)
        self.start_with(f"{TRACKED} HISTORY", "id,v | 1,a | 2,x | 3,c")
        self.assert_rows("SELECT id, v FROM history.T WHERE valid_to IS NULL ORDER BY id", "1,a | 2,x | 3,c")

    def test_declaring_text_cures_a_misfit(self):
        self.start_with(TRACKED, "id,zip | 1,12345")
        self.load(T="id,zip | 1,12345 | 2,AB1", status=1)
        self.script(f"DEFINE SOURCE T COLUMNS[zip VARCHAR2(8)]; END {TRACKED}")
        self.again()
        self.assert_journal("2,inserted,")

    def test_rebuild_needs_a_delivery_and_a_known_table(self):
        self.script(f"{PLAIN} IMPORT SOURCE U PRIMARYKEY[id]")
        self.load(T=ROWS, U="id | 1")
        with self.unchanged():
            self.load("--rebuild", "T", U="id | 1", status=1)
            self.assertNotEqual(self.again("--rebuild", "NOPE", status=None, says="NOPE").status, 0)


class Sharing(EbbTest):
    def test_two_scripts_keep_to_their_own_tables(self):
        self.script(f"{TRACKED} DEFINE DATASET D FROM T END")
        self.script("IMPORT SOURCE U PRIMARYKEY[id] TRACKDELETES", "other.hrf")
        self.load(T=ROWS, U="id | 1")
        self.again(script="other.hrf")
        self.again()
        self.assert_rows("SELECT (SELECT count(*) FROM D), (SELECT count(*) FROM source.U)", "3,1")

    def test_one_script_may_not_take_anothers_table(self):
        self.script(TRACKED)
        self.load(T=ROWS)
        self.script("IMPORT SOURCE t PRIMARYKEY[id] TRACKDELETES", "other.hrf")
        with self.unchanged():
            self.load(T="id,v | 9,z", script="other.hrf", status=1, says=["main.hrf", "--adopt"])
            self.ebb("sync", self.data / "T.csv", "--key", "id", status=1, says="main.hrf")
        self.load("--adopt", T="id,v | 1,a", script="other.hrf")
        self.again(status=1, says="other.hrf")

    def test_a_moved_script_keeps_its_tables(self):
        path = self.script(TRACKED)
        self.load(T=ROWS)
        path.rename(self.folder / "nightly.hrf")
        self.load(T="id,v | 1,a | 2,b", script="nightly.hrf")
        self.assert_journal("3,deleted,absent")

    def test_a_script_is_the_same_from_any_folder(self):
        self.script(TRACKED)
        self.load(T=ROWS)
        self.ebb("run", "../main.hrf", "--data", ".", cwd=self.data)
        self.assert_journal("")

    def test_a_foreign_table_is_never_touched(self):
        self.script(f"{TRACKED} HISTORY DEFINE DATASET D FROM T END")
        self.deliver(T=ROWS)
        for name in ("main.d", "source.t", "history.t"):
            with self.subTest(name):
                self.db = self.folder / f"with_{name}.duckdb"
                with self.client(write=True) as db:
                    db.execute(f"CREATE SCHEMA IF NOT EXISTS {name[:-2]}; CREATE TABLE {name} AS SELECT 42 AS mine")
                with self.unchanged():
                    self.again(status=1, says=name)
                    self.again("--rebuild", name[-1], "--adopt", status=1)

    def test_ebb_moves_into_an_existing_database(self):
        with self.client(write=True) as db:
            db.execute("CREATE TABLE budget AS SELECT 42 AS mine")
        self.script(TRACKED)
        self.load(T=ROWS)
        self.assert_rows("SELECT mine, count(*) FROM budget, source.T GROUP BY mine", "42,3")
