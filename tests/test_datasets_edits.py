"""Datasets whose script is edited, or whose inputs change shape, between runs."""
from test_datasets import SOFT, T, DatasetTest

KEEP = "\nDISABLE DELETEPROPAGATION FOR DATASETS[D]\n"
COPY = "DEFINE DATASET D FROM T END"
BELOW = "\nDEFINE DATASET E ROWSOURCE D; THIS = D; THIS[one] = 1; END"


def dataset(body):
    return f"DEFINE DATASET D {body} END"


class InputShapes(DatasetTest):
    def change_shapes(self):
        self.load(T="id,n,later,old | 1,1,,a | 2,2,,b")
        self.load(T="id,n,later,old | 1,1,,a")
        self.load(T="id,n,later,old,new | 1,1.5,2026-01-02,a,x")
        self.load("--drop-column", "T.old", T="id,n,later,new | 1,1.5,2026-01-02,x | 3,3,,y")

    def test_views_and_tables_follow(self):
        self.script(T + COPY + BELOW)
        self.change_shapes()
        self.assert_all("D", "1,1.5,2026-01-02,x | 3,3.0,,y")
        self.assert_all("E", "1,1.5,2026-01-02,x,1 | 3,3.0,,y,1")
        self.assert_journal("3,inserted,", "E")

    def test_retained_rows_stay(self):
        self.script(T + COPY + KEEP + BELOW)
        self.change_shapes()
        self.assert_all("E", "1,1.5,2026-01-02,x,1 | 2,2.0,,,1 | 3,3.0,,y,1")

    def test_flagged_rows_stay(self):
        self.script(T + dataset("ROWSOURCE T; THIS = T; DELETETYPE[SOFT];"))
        self.change_shapes()
        self.assert_all("D", "1,1.5,2026-01-02,x,false | 2,2.0,,,true | 3,3.0,,y,false")

    def test_a_column_that_is_still_mapped_cannot_be_dropped(self):
        self.script(T + dataset("ROWSOURCE T; THIS = T[id, v];"))
        self.load(T="id,v | 1,a")
        with self.unchanged():
            self.load("--drop-column", "T.v", T="id | 1", status=1, says="main.hrf:2")

    def test_a_sum_widens_with_its_input(self):
        self.script(T + dataset("ROWSOURCE T; THIS = T[g]; THIS[s] = SUM(T.v); GROUPBY[g];"))
        self.load(T="id,g,v | 1,a,1 | 2,b,2")
        self.load(T="id,g,v | 1,a,1.25 | 2,b,2")
        self.assert_all("D", "a,1.25 | b,2.00")
        self.assert_journal("a,updated,", "D")


class Edits(DatasetTest):
    def retain_row_2(self, script):
        self.script(T + script)
        self.load(T="id,v | 1,1 | 2,2 | 3,3")
        self.load(T="id,v | 1,1 | 3,3")

    def test_an_edit_reaches_the_datasets_below_and_journals_only_differences(self):
        self.script(T + dataset("ROWSOURCE T WHERE T.v < 3; THIS = T;") + BELOW)
        self.load(T="id,v | 1,1 | 2,2 | 3,3")
        self.script(T + dataset("ROWSOURCE T WHERE T.v > 1; THIS = T;") + BELOW)
        self.again(says="definition changed")
        self.assert_journal("1,deleted,propagated | 3,inserted,", "E")

    def test_a_view_that_starts_to_retain_keeps_what_that_run_deletes(self):
        self.script(T + COPY)
        self.load(T="id,v | 1,1 | 2,2")
        self.script(T + COPY + KEEP)
        self.load(T="id,v,w | 1,1.5,x")
        self.assert_all("D", "1,1.5,x | 2,2.0,")

    def test_a_view_that_becomes_soft_flags_what_that_run_deletes(self):
        self.script(T + COPY)
        self.load(T="id | 1 | 2")
        self.script(T + dataset("ROWSOURCE T; THIS = T; DELETETYPE[SOFT];"))
        self.load(T="id | 1")
        self.assert_all("D", "1,false | 2,true")

    def test_a_new_column_and_filter_spare_retained_rows(self):
        self.retain_row_2(COPY + KEEP)
        self.script(T + dataset("ROWSOURCE T WHERE T.v > 2; THIS = T; THIS[w] = T.v * 10;") + KEEP)
        self.again(says="Column w was added")
        self.assert_all("D", "2,2, | 3,3,30")

    def test_a_renamed_column_keeps_its_retained_values(self):
        self.retain_row_2(COPY + KEEP)
        self.script(T + dataset("ROWSOURCE T; THIS = T[id]; THIS[w, x] = T.v;") + KEEP)
        self.again(says="Column v was renamed to w")
        self.assert_all("D", "1,1,1 | 2,2, | 3,3,3")

    def test_retained_values_are_converted_as_by_cast_or_stop_the_edit(self):
        script = T + dataset("ROWSOURCE T; THIS = T[id]; THIS[a] = {}; THIS[b] = {};") + KEEP
        self.script(script.format("T.a", "T.b"))
        self.load(T="id,a,b | 1,1.75,one | 2,2.75,two")
        self.load(T="id,a,b | 1,1.75,one")
        self.script(script.format("INT(T.a)", "T.b"))
        self.again()
        self.assert_all("D", "1,1,one | 2,2,two")
        self.script(script.format("INT(T.a)", "LENGTH(T.b)"))
        with self.unchanged():
            self.again(status=1, says=["main.hrf:", "D keeps 1 row whose b cannot be converted", "--rebuild D"])
        self.load(T="id,a,b | 1,1.75,one | 2,2.75,four")
        self.assert_all("D", "1,1,3 | 2,2,4")

    def test_a_dataset_that_was_out_of_the_script_catches_up(self):
        for number, (script, rows) in enumerate([
                (COPY + KEEP, "1,9 | 2,2 | 3,3 | 4,4"),
                (dataset("ROWSOURCE T; THIS = T; DELETETYPE[SOFT];"), "1,9,false | 2,2,true | 3,3,true | 4,4,false")]):
            self.db = self.folder / f"{number}.duckdb"
            self.retain_row_2(script)
            self.script(T)
            self.load(T="id,v | 1,9 | 4,4", says="they stay")
            self.script(T + script)
            self.again()
            self.assert_all("D", rows)

    def test_a_view_may_start_to_retain_as_its_input_is_replaced(self):
        self.script(T + "DEFINE DATASET V FROM T END " + dataset("FROM V"))
        self.load(T="id | 1 | 2")
        self.script(T + COPY + KEEP)
        self.load(T="id | 1")
        self.assert_all("D", "1 | 2")

    def test_retained_rows_go_only_with_rebuild(self):
        self.retain_row_2(COPY + KEEP)
        for edit in [COPY, dataset("ROWSOURCE T; THIS = T; PRIMARYKEY[v];") + KEEP]:
            self.script(T + edit)
            with self.unchanged():
                self.again(status=1, says=["1 soft-deleted or retained row", "--rebuild D"])
        self.again("--rebuild", "D")
        self.assert_all("D", "1,1 | 3,3")

    def test_rebuild_journals_the_rows_that_it_drops(self):
        self.retain_row_2(COPY + KEEP + BELOW)
        self.again("--rebuild", "D")
        self.assert_journal("2,deleted,propagated", "D")
        self.assert_all("E", "1,1,1 | 3,3,1")

    def test_with_nothing_retained_it_may_stop_retaining(self):
        self.script(T + COPY + KEEP)
        self.load(T="id | 1 | 2")
        self.script(T + COPY)
        self.load(T="id | 1")
        self.assert_all("D", "1")
        self.assert_rows("SELECT key FROM ebb.journal WHERE table_name = 'D' AND run = 1 ORDER BY 1", "1 | 2")

    def test_a_flag_may_be_renamed_but_not_removed(self):
        self.retain_row_2(dataset("ROWSOURCE T; THIS = T; DELETETYPE[SOFT];"))
        self.script(T + dataset("ROWSOURCE T; THIS = T; DELETETYPE[SOFT[gone]];"))
        self.again()
        self.assert_rows("SELECT id FROM D WHERE gone", "2")
        self.script(T + COPY + KEEP)
        self.again(status=1, says="--rebuild D")

    def test_a_table_may_gain_a_flag_and_lose_a_column_at_once(self):
        self.retain_row_2(COPY + KEEP)
        self.script(T + dataset("ROWSOURCE T; THIS = T[id]; DELETETYPE[SOFT];"))
        self.again()
        self.assert_all("D", "1,false | 2,true | 3,false")

    def test_a_list_may_come_and_go(self):
        lists = T + "IMPORT SOURCE L\n"
        self.script(lists + COPY)
        self.load(T="id | 1 | 2", L="id | 2")
        self.script(lists + dataset("ROWSOURCE T; THIS = T; DELETESOURCE L[id] MATCHING [id];"))
        self.again()
        self.assert_journal("2,deleted,listed", "D")
        self.script(lists + COPY + KEEP)
        self.again()
        self.assert_all("D", "1 | 2")

    def test_types_and_keys_of_a_default_dataset_change_freely(self):
        for body, expected in [("THIS[x] = 'a';", "1,a"), ("THIS[x] = 2;", "1,2"),
                               ("THIS[x] = 2; PRIMARYKEY[x];", "1,2"), ("", "1"), ("THIS[x] = 3;", "1,3")]:
            self.script(T + dataset("ROWSOURCE T; THIS = T; " + body))
            self.load(T="id | 1")
            self.assert_all("D", expected)

    def test_visibility_changes_keep_rows(self):
        self.retain_row_2(COPY + KEEP)
        self.script(T + COPY.replace("DATASET", "PRIVATE DATASET") + KEEP)
        self.load(T="id,v | 1,5 | 3,3")
        self.assert_rows("SELECT count(*) FROM information_schema.tables WHERE table_name = 'D'", "0")
        self.script(T + COPY + KEEP)
        self.load(T="id,v | 1,6 | 3,3")
        self.assert_all("D", "1,6 | 2,2 | 3,3")

    def test_a_removed_dataset_goes_unless_it_retains_rows(self):
        self.retain_row_2(COPY + KEEP + BELOW)
        self.script(T)
        self.again(says="--rebuild D")
        self.assert_rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'main'", "D")
        self.assert_all("D", "1,1 | 2,2 | 3,3")
        self.again("--rebuild", "D")
        self.assert_rows("SELECT count(*) FROM information_schema.tables WHERE table_name = 'D'", "0")

    def test_a_source_that_becomes_soft_brings_its_flag(self):
        self.script(T + COPY + BELOW)
        self.load(T="id | 1 | 2")
        self.script(SOFT + COPY + BELOW)
        self.load(T="id | 1")
        self.assert_all("E", "1,false,1 | 2,true,1")
