"""The language of datasets, one example for each rule."""
from harness import EbbTest, numbered

T = "IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES\n"
U = "IMPORT SOURCE U WITH PRIMARYKEY[uid] TRACKDELETES\n"
SOFT = "IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[id] TRACKDELETES\n"


class DatasetTest(EbbTest):
    def assert_columns(self, table, expected):
        self.assert_rows(f"SELECT string_agg(column_name, ' ') FROM (DESCRIBE {table})", expected)

    def assert_all(self, table, expected):
        self.assert_rows(f"FROM {table} ORDER BY ALL", expected)


class Mappings(DatasetTest):
    def test_every_form(self):
        self.script(T + """
            DEFINE FUNCTION loud(s) UPPER(s) END
            DEFINE DATASET D ROWSOURCE T;
                THIS = T EXCLUDE [id, a, b];
                THIS[no, first] = T[id, a];
                THIS = loud(c) FOR c IN T[a, b];
                THIS[x, y] = 0;
                THIS[twice] = T.n * 2 -VARIABLE;
                THIS[more] = THIS.twice + 1 -DATATYPE NUMBER(5,1);
                THIS[debug] = THIS[twice] -INTERNAL;
            END""")
        self.load(T="id,a,b,n | 1,p,q,4")
        self.assert_columns("D", "n no first a b x y more")
        self.assert_all("D", "4,1,p,P,Q,0,0,9.0")
        self.assert_rows("SELECT debug FROM ebb_data.D", "8")
        self.assert_journal("1,inserted,", "D")

    def test_a_schema_gives_types_and_the_key(self):
        self.script(T + """
            DEFINE SCHEMA S [code VARCHAR2(4) PRIMARYKEY, n NUMBER(4,2), unmapped DATE] END
            DEFINE DATASET D SCHEMA S; ROWSOURCE T; THIS = T[code, n]; END""")
        self.load(T="id,code,n | 1,a,4")
        self.assert_all("D", "a,4.00")
        self.assert_journal("a,inserted,", "D")

    def test_not_null_in_a_schema_holds_for_tables_and_views_but_not_the_default_row(self):
        for number, (kind, rest) in enumerate([("", ""), ("PRIVATE", ""), ("", "DEFAULTROW [THIS[id] = 0;]")]):
            self.db = self.folder / f"{number}.duckdb"
            self.script(T + f"""DEFINE {kind} DATASET D SCHEMA [id NUMBER NOT NULL, v NUMBER NOT NULL, z DATE NOT NULL]
                                ROWSOURCE T; THIS = T; {rest} END""")
            for _ in "first", "later":
                self.load(T="id,v | 1,5 | 2,", status=1, says=["main.hrf:3", "v is NULL in a row of D with the key id = 2"])
                self.load(T="id,v | 1,5")

    def test_mistakes_are_shown_together(self):
        self.script(T + U + """
            DEFINE DATASET A ROWSOURCE T; THIS = T[id, naem]; END
            DEFINE DATASET B ROWSOURCE T INNER JOIN U ON T.id = U.uid; THIS = T; THIS = U; END
            DEFINE DATASET C ROWSOURCE T; THIS = T[id, name]; THIS[n] = COUNT(*); GROUPBY[id]; END""")
        says = ["Did you mean name", "second column named name", "Add PRIMARYKEY", "differ between the rows"]
        self.load(T="id,name | 1,a", U="uid,name | 1,b", status=1, says=says)
        self.ebb("check", "main.hrf", "--data", self.data, status=1, says=says)

    def test_mistakes_in_grouping_get_a_caret(self):
        self.deliver(T="id,g,v | 1,a,1.5")
        for body, says in [
                ("; THIS = T[g]; THIS[r] = RANK() OVER (ORDER BY T.id);", "r may differ"),
                ("; THIS = T[g]; THIS[r] = COUNT(*) OVER (PARTITION BY T.id);", "r may differ"),
                ("; THIS[g] = T.v -DATATYPE LARGEINT; THIS[r] = T.v + 1;", "r may differ"),
                ("; THIS[g] = CAST(T.v AS LARGEINT); THIS[r] = CAST(T.v AS DOUBLE);", "r may differ"),
                (" WHERE THIS.n > 1; THIS = T[g]; THIS[n] = COUNT(*);", "WHERE cannot test it")]:
            self.script(T + f"DEFINE DATASET G ROWSOURCE T{body} GROUPBY[g]; END")
            self.again(status=1, says=["main.hrf:2:", says])

    def test_a_value_that_the_filter_cannot_read_fails_the_run_and_not_the_reader(self):
        self.script(T + "DEFINE DATASET D ROWSOURCE T WHERE INT(T.v) > 0; THIS = T; END")
        self.load(T="id,v | 1,01")
        self.load(T="id,v | 1,01 | 2,oops", status=1, says=["main.hrf:2", "oops"])
        self.assert_all("D", "1,01")

    def test_a_declared_length_is_checked_in_the_run_and_only_on_the_datasets_rows(self):
        self.script(T + U + """
            DEFINE DATASET D ROWSOURCE T; THIS = T[id]; THIS[v] = T.v -DATATYPE VARCHAR2(3); END
            DEFINE DATASET J ROWSOURCE T LEFT JOIN U ON T.v = U.uid WHERE T.id <> 'longer';
              THIS[id] = T.id -DATATYPE VARCHAR2(3); THIS = U[n]; END
            DEFINE DATASET G ROWSOURCE T; THIS[v] = T.v -DATATYPE VARCHAR2(3); THIS[big] = UPPER(T.v);
              THIS[n] = COUNT(*); GROUPBY[v]; END""")
        self.load(T="id,v | a,x | longer,x", U="uid,n | x,1")
        self.load(U="uid,n | x,2")
        self.assert_all("J", "a,2")
        self.assert_all("G", "x,X,2")
        self.load(T="id,v | a,four", status=1, says=["main.hrf:4", "longer than VARCHAR2(3)"])

    def test_a_computed_key_is_not_computed_for_rows_that_a_join_leaves_out(self):
        self.script(T + U + """DEFINE DATASET G ROWSOURCE T INNER JOIN U ON T.u = U.uid;
                               THIS[c] = INT(T.c); THIS[n] = COUNT(DISTINCT T.id); GROUPBY[c]; END""")
        self.load(T="id,c,u | 1,abc,-1 | 2,5,1 | 3,5,1", U=numbered(range(5000), "uid"))
        self.load(T="id,c,u | 1,abc,-1 | 2,5,1 | 3,6,1")
        self.assert_all("G", "5,1 | 6,1")

    def test_mappings_that_double_at_each_step_are_refused(self):
        steps = "".join(f"THIS[c{n + 1}] = THIS.c{n} + THIS.c{n};" for n in range(40))
        self.script(T + f"DEFINE DATASET D ROWSOURCE T; THIS[c0] = T.id; {steps} END")
        self.load(T="id | 1", status=1, says="too large")

    def test_awkward_column_names(self):
        self.script(T + "DEFINE DATASET D FROM T END DISABLE DELETEPROPAGATION FOR ALL DATASETS")
        head = 'id,rowid,"a""b",{key},@,key,t,d,q | '
        self.load(T=head + "1,5,a,b,c,d,e,f,g | 2,5,a,b,c,d,e,f,g")
        self.load(T=head + "1,6,x,b,c,d,e,f,g")
        self.assert_all("D", "1,6,x,b,c,d,e,f,g | 2,5,a,b,c,d,e,f,g")


class Keys(DatasetTest):
    def test_a_clash_with_an_untouched_row_fails_the_run(self):
        self.script(T + "DEFINE DATASET D ROWSOURCE T; THIS = T; PRIMARYKEY[code]; END")
        self.load(T="id,code | 1,a | 2,b")
        with self.unchanged():
            self.load(T="id,code | 1,a | 2,b | 3,a", status=1, says=["Dataset D", "2 rows", "code = a"])
            self.load(T="id,code | 1,a | 2,", status=1, says="code = NULL")

    def test_a_group_may_be_null_unless_it_is_declared_the_key(self):
        self.script(T + "DEFINE DATASET G ROWSOURCE T; THIS = T[g]; THIS[n] = COUNT(*); GROUPBY[g]; END")
        self.load(T="id,g | 1,a | 2,")
        self.load(T="id,g | 1,a | 2, | 3,")
        self.assert_all("G", "a,1 | ,2")

    def test_groups_with_a_null_part_are_told_apart(self):
        script = T + "DEFINE DATASET G ROWSOURCE T; THIS = T[a, b]; GROUPBY[a, b]; {} END"
        self.script(script.format("DELETETYPE[SOFT]"))
        self.load(T="id,a,b | 1,x, | 2,,7")
        self.load(T="id,a,b | 1,x,")
        self.assert_journal('[null,"7"],deleted,propagated', "G")
        self.script(script.format(""))
        self.again(status=1, says="1 soft-deleted or retained row")

    def test_a_key_may_be_part_of_the_groups(self):
        self.script(T + """DEFINE DATASET G ROWSOURCE T; THIS = T[g, label]; THIS[n] = COUNT(*);
                           GROUPBY[g, label]; PRIMARYKEY[g]; END""")
        self.load(T="id,g,label | 1,a,x | 2,a,x")
        self.load(T="id,g,label | 1,a,y | 2,a,y")
        self.assert_journal("a,updated,", "G")
        self.load(T="id,g,label | 1,a,y | 2,a,z", status=1, says="g = a")

    def test_without_a_key_rows_are_compared_by_value(self):
        self.script(T + """DEFINE DATASET D ROWSOURCE T; THIS = T[v]; END
                           DEFINE DATASET G ROWSOURCE D; THIS = D[v]; THIS[n] = COUNT(*); GROUPBY[v]; END""")
        self.load(T="id,v | 1,a | 2,a | 3,b")
        counts = self.load("--json", T="id,v | 1,a | 3,b | 4,b").json["tables"]["D"]
        self.assertEqual((counts["inserted"], counts["deleted"]), (1, 1))
        self.assert_all("G", "a,1 | b,2")

    def test_keeping_rows_needs_a_key(self):
        self.script("IMPORT SOURCE T DEFINE DATASET D FROM T END DISABLE DELETEPROPAGATION FOR ALL DATASETS")
        self.load(T="v | a", status=1, says="D has no key")


class Unions(DatasetTest):
    def union(self, word="UNION-ALL"):
        self.script(f"IMPORT SOURCE T IMPORT SOURCE U DEFINE DATASET D ROWSOURCE {word}[T, U]; THIS = T;"
                    "PRIMARYKEY[id]; END")

    def test_the_same_names_line_up_by_name(self):
        self.union()
        self.load(T="id,v | 1,5", U="V,ID | 2.5,2")
        self.assert_all("D", "1,5.0 | 2,2.5")

    def test_other_names_line_up_by_position(self):
        self.union()
        self.load(T="id,v | 1,5", U="no,w | 2,x")
        self.assert_all("D", "1,5 | 2,x")

    def test_a_missing_column_is_an_error(self):
        self.union()
        self.load(T="id,v | 1,5", U="id | 2", status=1, says="U has no column v")

    def test_a_row_stays_while_one_member_has_it(self):
        self.union("UNION")
        self.load(T="id,v | 1,a | 2,b", U="id,v | 1,a")
        self.load(T="id,v | 2,b")
        self.assert_all("D", "1,a | 2,b")
        self.assert_journal("", "D")

    def test_rows_that_differ_only_in_unmapped_columns_are_one(self):
        self.script(T + U + "DEFINE DATASET D ROWSOURCE UNION[T, U]; THIS = T[id]; END")
        self.load(T="id,v | 1,a", U="uid,v | 1,b | 2,c")
        self.load(U="uid,v | 2,c")
        self.assert_all("D", "1 | 2")

    def test_each_member_brings_its_flag(self):
        self.script(SOFT + U + """IMPORT SOURCE V DELETETYPE[SOFT[gone]] WITH PRIMARYKEY[id] TRACKDELETES
                                  DEFINE DATASET D ROWSOURCE UNION-ALL[T, U, V]; THIS = T; END""")
        self.load(T="id | 1 | 2", U="uid | 3", V="id | 4 | 5")
        self.load(T="id | 1", V="id | 4")
        self.assert_all("D", "1,false | 2,true | 3,false | 4,false | 5,true")


class Kinds(DatasetTest):
    def test_inline_rows_and_a_default_row(self):
        self.script(T + """
            DEFINE INLINE DATASET RATES
                ROWSOURCE INTABLE([band:VARCHAR2(8), rate:NUMBER] VALUES (['a', 2], ['b', 0.25], ['c', NULL]));
                PRIMARYKEY[band];
            END
            DEFINE DATASET D ROWSOURCE T LEFT OUTER JOIN RATES ON T.band = RATES.band;
                THIS = T[id]; THIS = RATES[rate];
                DEFAULTROW [ THIS[id] = -1; THIS[rate] = 0; ]
            END""")
        self.load(T="id,band | 1,a | 2,b | 3,z")
        self.load(T="id,band | 2,b | 3,z")
        self.assert_all("D", "-1,0.00 | 2,0.25 | 3,")
        self.load(T="id,band | -1,a | 2,b | 3,z", status=1, says="id = -1")

    def test_a_default_word_makes_an_inferred_number_text(self):
        self.script(T + "DEFINE DATASET D ROWSOURCE T; THIS = T; DEFAULTROW [THIS[id] = 'none'; THIS[n] = '0';] END")
        self.load(T="id,n | 1,5")
        self.load(T="id,n | 2,6")
        self.assert_rows("SELECT id, n + 1 FROM D ORDER BY id", "2,7 | none,1")

    def test_a_summary_needs_an_aggregate(self):
        self.script(T + "DEFINE AGGREGATIONONLY DATASET A ROWSOURCE T; THIS = T[id]; END")
        self.load(T="id | 1 | 2", status=1, says=["main.hrf:2", "no column is an aggregate"])

    def test_a_summary_row_reaches_every_row_it_is_joined_to(self):
        self.script(T + """
            DEFINE AGGREGATIONONLY DATASET TOTAL ROWSOURCE T WHERE T.v > 0; THIS[s] = SUM(T.v); END
            DEFINE DATASET D ROWSOURCE T CROSS JOIN TOTAL; THIS = T[id]; THIS[rest] = TOTAL.s - T.v; END""")
        self.load(T="id,v | 1,1 | 2,2")
        self.load(T="id,v | 1,1 | 2,5")
        self.assert_all("D", "1,5 | 2,1")
        self.assert_journal("1,updated,", "D")
        self.load(T="id,v | 1,0")
        self.assert_rows("SELECT count(*), count(s) FROM TOTAL", "1,0")

    def test_only_public_datasets_are_in_main_and_private_ones_store_nothing(self):
        self.script(T + """
            DEFINE PRIVATE DATASET A ROWSOURCE T; THIS = T[id]; THIS[w] = T.v + 1; END
            DEFINE PROTECTED DATASET B ROWSOURCE A; THIS = A[id]; THIS[x] = A.w + 1; END
            DEFINE VIEW DATASET C ROWSOURCE B; THIS[top] = MAX(B.x); THIS = B[id]; GROUPBY[id]; END
            DEFINE DATASET S ROWSOURCE T WHERE T.v > 0; THIS[no] = T.id; END""")
        self.load(T="id,v | 1,1")
        self.assert_rows("SELECT table_name FROM information_schema.tables WHERE table_schema = 'main' ORDER BY 1",
                         "C | S")
        self.assert_rows("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'ebb_data'", "B")
        self.assert_all("C", "3,1")

    def test_views_open_in_a_file_called_ebb(self):
        self.db = self.folder / "ebb.duckdb"
        self.script(T + "DEFINE DATASET V FROM T END DEFINE DATASET D ROWSOURCE V; THIS = V; THIS[x] = 1; END")
        self.load(T="id | 1")
        self.load(T="id | 1 | 2")
        self.assert_all("V JOIN D USING (id)", "1,1 | 2,1")

    def test_a_full_load_alone_is_frozen(self):
        self.script(T + "DEFINE DATASET D ON FULL LOAD ROWSOURCE T; THIS = T; ENDLOAD END")
        self.load(T="id,v | 1,a | 2,b")
        self.load(T="id,v | 1,x | 3,c")
        self.assert_all("D", "1,a | 2,b")

    def test_later_changes_go_through_the_incremental_load(self):
        script = T + """DEFINE DATASET D
            ON FULL LOAD ROWSOURCE T; THIS = T; THIS[phase] = 'full';
            INCREMENTAL LOAD ROWSOURCE T WHERE T.v > 0; THIS[phase] = '{}'; THIS = T;
            ENDLOAD END"""
        self.script(script.format("later"))
        self.load(T="id,v | 1,1 | 2,2 | 3,0 | 4,0")
        self.load(T="id,v | 1,1 | 2,5 | 4,0 | 5,5 | 6,0")
        self.assert_all("D", "1,1,full | 2,5,later | 4,0,full | 5,5,later")
        self.script(script.format("latest"))
        self.load(T="id,v | 1,1 | 2,5 | 4,0 | 5,6 | 6,0")
        self.assert_all("D", "1,1,full | 2,5,later | 4,0,full | 5,6,latest")

    def test_ties_in_a_window_follow_the_key(self):
        self.script(T + "DEFINE DATASET D ROWSOURCE T; THIS = T[id]; THIS[n] = ROW_NUMBER() OVER (ORDER BY T.v); END")
        self.load(T="id,v | 3,a | 2,a | 1,a")
        self.load(T="id,v | 3,a | 1,a")
        self.assert_all("D", "1,1 | 3,2")
        self.assert_journal("2,deleted,propagated | 3,updated,", "D")

    def test_the_clock_moves_rows_through_views_and_tables(self):
        self.script(T + """
            DEFINE PRIVATE DATASET DUE ROWSOURCE T WHERE DATEDIFF(CURRENT_DATE(), T.due) BETWEEN 0 AND 2; THIS = T; END
            DEFINE DATASET NOW_DUE ROWSOURCE DUE; THIS[no] = DUE.id + 0; PRIMARYKEY[no]; END
            DEFINE DATASET EVER_DUE ROWSOURCE DUE; THIS = DUE[id]; REFRESH ON UPSERTS IN [DUE]; END
            DEFINE DATASET AGE ROWSOURCE T; THIS = T[id]; THIS[days] = DATEDIFF(CURRENT_DATE(), T.due); END""")
        self.load("--now", "2026-01-01", T="id,due | 1,2026-01-01 | 2,2026-01-05")
        self.again("--now", "2026-01-06")
        self.assert_all("NOW_DUE", "2")
        self.assert_all("EVER_DUE", "1 | 2")
        self.assert_all("AGE", "1,5 | 2,1")


class Flags(DatasetTest):
    def test_only_a_dataset_that_names_the_flag_sees_flagged_rows(self):
        self.script(SOFT + """
            DEFINE DATASET EVERY FROM T END
            DEFINE DATASET LIVE ROWSOURCE EVERY; THIS = EVERY EXCLUDE [ISDELETED]; END
            DEFINE DATASET DEAD ROWSOURCE EVERY WHERE EVERY.ISDELETED = TRUE; THIS = EVERY[id]; END
            DEFINE DATASET COPY ROWSOURCE T; THIS = T[id, v]; THIS[gone] = T.ISDELETED; THIS[x] = 1; END
            DEFINE AGGREGATIONONLY DATASET TOTAL ROWSOURCE COPY; THIS[s] = SUM(COPY.v); END""")
        self.load(T="id,v | 1,1 | 2,10")
        self.load(T="id,v | 1,1")
        self.assert_all("LIVE", "1,1")
        self.assert_all("DEAD", "2")
        self.assert_all("TOTAL", "1")
        self.assert_journal("2,deleted,propagated", "COPY")

    def test_the_facts_flag_stays_a_flag_whatever_the_key_of_their_join(self):
        facts = "THIS = T; THIS[retired] = U.gone;"
        for number, (kind, rows, key) in enumerate([
                ("", "T INNER JOIN U ON T.u = U.uid", "THIS[k] = CONCAT('t', T.id); PRIMARYKEY[k];"),
                ("", "U INNER JOIN T ON T.u = U.uid", "THIS = U[uid]; PRIMARYKEY[uid, id];"),
                ("PRIVATE VERSIONED", "U RIGHT JOIN T ON T.u = U.uid", "")]):
            self.db = self.folder / f"{number}.duckdb"
            self.script(SOFT + f"""IMPORT SOURCE U DELETETYPE[SOFT[gone]] PRIMARYKEY[uid] TRACKDELETES
                DEFINE {kind} DATASET J ROWSOURCE {rows}; {facts} {key} END
                DEFINE DATASET TOTAL ROWSOURCE J; THIS[s] = SUM(J.v); END""")
            self.load(T="id,u,v | 1,7,1 | 2,7,10 | 3,8,100", U="uid | 7 | 8")
            self.load(T="id,u,v | 1,7,1 | 3,8,100", U="uid | 7")
            self.assert_all("TOTAL", "101")

    def test_two_flags_both_hide_rows(self):
        self.script(SOFT + """
            DEFINE DATASET D ROWSOURCE T WHERE T.v > 0; THIS = T; DELETETYPE[SOFT[out]]; END
            DEFINE DATASET E ROWSOURCE D; THIS = D[id]; END""")
        self.load(T="id,v | 1,1 | 2,1 | 3,1")
        self.load(T="id,v | 1,1 | 2,0")
        self.assert_all("D", "1,1,false,false | 2,1,false,true | 3,1,true,false")
        self.assert_all("E", "1")


class Retaining(DatasetTest):
    def test_a_retained_fact_outlives_a_change_to_its_dimension(self):
        self.script(T + U + """
            DEFINE DATASET F ROWSOURCE T INNER JOIN U ON T.u = U.uid; THIS = T[id]; THIS = U[name]; END
            DISABLE DELETEPROPAGATION FOR DATASETS[F]""")
        self.load(T="id,u | 1,7 | 2,7", U="uid,name | 7,old")
        self.load(T="id,u | 1,7", U="uid,name | 7,new")
        self.assert_all("F", "1,new | 2,old")

    def test_the_clock_lets_in_no_deletion(self):
        self.script(SOFT + """
            DEFINE DATASET G ROWSOURCE T; THIS = T[g]; THIS[n] = COUNT(*); THIS[at] = DAY(CURRENT_DATE); GROUPBY[g]; END
            DEFINE DATASET F ROWSOURCE T; THIS = T; THIS[at] = DAY(CURRENT_DATE); END
            DEFINE DATASET L ROWSOURCE T; THIS = T[id]; THIS[at] = DAY(CURRENT_DATE); END
            DISABLE DELETEPROPAGATION FOR ALL DATASETS""")
        self.load("--now", "2026-01-01", T="id,g | 1,a | 2,a")
        self.load("--now", "2026-01-02", T="id,g | 1,a")
        self.assert_all("G", "a,2,1")
        self.assert_all("F", "1,a,false,1 | 2,a,false,1")
        self.assert_all("L", "1,2 | 2,1")

    def test_a_driving_deletion_finds_a_row_whose_partner_went_earlier(self):
        self.script(T + U + """DEFINE DATASET F ROWSOURCE T INNER JOIN U ON T.u = U.uid; THIS = T;
                               REFRESH ON CHANGES IN [T]; END""")
        self.load(T="id,u | 1,7 | 2,8", U="uid | 7 | 8")
        self.load(U="uid | 7")
        self.assert_all("F", "1,7 | 2,8")
        self.load(T="id,u | 1,7")
        self.assert_all("F", "1,7")

    def test_the_guard_weighs_listed_rows_but_not_propagated_ones(self):
        self.script(T + U + """
            DEFINE DATASET D ROWSOURCE T; THIS = T; DELETESOURCE U[uid] MATCHING [id]; END
            DEFINE DATASET F ROWSOURCE T INNER JOIN U ON U.uid = 99; THIS = T; END""")
        self.load(T=numbered(range(30)), U="uid | 98 | 99")
        self.load(U="uid | 98")
        self.assert_all("F", "")
        token = self.load("--json", U=numbered(range(20), "uid"), status=3).json["token"]
        self.assert_rows("SELECT count(*) FROM D", "30")
        self.again("--approve", token)
        self.assert_rows("SELECT count(*) FROM D", "10")

    def test_keys_in_an_inputs_track_set_are_weighed_once(self):
        script = """IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES IN [S]
                    DEFINE DATASET D ROWSOURCE T; THIS = T; DELETESOURCE S[id] MATCHING [id]; {} END"""
        self.script(script.format("MAXDELETES[5];"))
        self.load(T=numbered(range(30)))
        self.load("--empty", "T", T="id", status=3, says="D would lose 30")
        self.script(script.format(""))
        self.again("--empty", "T")
        self.assert_all("D", "")


class Cost(DatasetTest):
    def statements(self, **sources):
        return self.ebb("run", "main.hrf", "--data", self.deliver(**sources), env={"EBB_TRACE": "1"}).err

    def test_an_unchanged_input_or_an_unread_view_costs_no_statement(self):
        self.script(T + U + """DEFINE DATASET V FROM T END
                               DEFINE DATASET G ROWSOURCE U; THIS = U[g]; THIS[n] = COUNT(*); GROUPBY[g]; END""")
        self.assertIn("ebb_data", self.statements(T="id | 1", U="uid,g | 1,a"))
        trace = self.statements(T="id | 1 | 2", U="uid,g | 1,a")
        self.assertNotRegex(trace, r'(INSERT INTO|DELETE FROM|VIEW) "?ebb_data|GROUP BY "?i0|_ebb_here')
