"""Sources from end to end: finding files, keys, types, columns, the journal and the summary."""
from harness import EbbTest, numbered

TRACKED = "IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES"


class Sync(EbbTest):
    def sync(self, content, *flags, **expect):
        return self.ebb("sync", self.write("stock.csv", content), "--key", "id", *flags, **expect)

    def test_the_table_follows_the_file(self):
        self.sync("id,item | 1,nail | 2,bolt | 3,nut")
        self.sync("id,item | 4,pin | 3,nuts | 1,nail")
        self.assert_rows("FROM main.stock ORDER BY id", "1,nail | 3,nuts | 4,pin")
        self.assert_rows("SELECT DISTINCT key, action, reason FROM ebb.journal WHERE run = 2 ORDER BY key",
                         "2,deleted,absent | 3,updated, | 4,inserted,")

    def test_soft_under_another_name(self):
        self.sync("id,item | 1,nail | 2,bolt", "--soft", "--table", "Parts")
        self.sync("id,item | 1,nail", "--soft", "--table", "parts")
        self.assert_rows("FROM main.Parts ORDER BY id", "1,nail,false | 2,bolt,true")
        self.sync("id,item | 1,nail", "--table", "parts", status=1, says="Add --soft")

    def test_a_dead_feed_fails(self):
        self.sync("id,item | 1,nail")
        with self.unchanged():
            self.sync("id,item", status=1, says="--empty")
            self.sync(b"", status=1, says="stock.csv")
        self.sync("id,item", "--empty", "stock")
        self.assert_rows("SELECT count(*) FROM stock", "0")

    def test_dated_files_feed_one_table(self):
        self.ebb("sync", self.write("mon/stock_1.csv", "id | 1 | 2"), "--key", "id", "--table", "stock")
        self.ebb("sync", self.write("tue/stock_2.csv", "id | 2 | 3"), "--key", "id", "--table", "stock")
        self.assert_rows("FROM stock ORDER BY id", "2 | 3")


class Deliveries(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(f"{TRACKED} IMPORT SOURCE U PRIMARYKEY[id] TRACKDELETES")
        self.load(T="id | 1 | 2", U="id | 7 | 8")

    def test_a_missing_empty_or_silent_file_is_no_evidence(self):
        for files, says in [({}, "not delivered"), ({"U.csv": b""}, "not delivered"), ({"U.csv": "id"}, "silent")]:
            self.load(T="id | 1 | 2", files=files, says=says)
            self.assert_rows("SELECT id FROM source.U ORDER BY id", "7 | 8")

    def test_nothing_delivered_fails(self):
        with self.unchanged():
            self.load(status=1)
            self.ebb("run", "main.hrf", "--data", "nowhere", status=1, says="nowhere")

    def test_empty_must_be_true_and_name_a_source(self):
        with self.unchanged():
            self.load("--empty", "U", T="id | 1 | 2", U="id | 7", status=1, says="U.csv has 1 row")
            self.assertNotEqual(self.again("--empty", "V", status=None, says="V").status, 0)

    def test_parts_are_one_snapshot_in_any_letter_case(self):
        self.load(files={"t/a.CSV": "id | 2", "t/b.csv": "ID | 3", "u.csv": "id | 7 | 8"})
        self.assert_journal("1,deleted,absent | 3,inserted,")

    def test_a_part_with_no_bytes_fails(self):
        with self.unchanged():
            self.load(files={"T/a.csv": "id | 1", "T/b.csv": b""}, status=1, says="b.csv")

    def test_required_notices_a_dead_feed(self):
        self.script(f"{TRACKED} IMPORT SOURCE U PRIMARYKEY[id] TRACKDELETES REQUIRED")
        with self.unchanged():
            self.load(T="id | 1", status=1, says="U.csv")
            self.load(T="id | 1", U="id", status=1, says="--empty")

    def test_the_delivery_defaults_to_data_beside_the_script(self):
        self.script("IMPORT SOURCE V PRIMARYKEY[id]", "job/v.hrf")
        self.write("job/data/V.csv", "id | 5")
        self.ebb("run", "job/v.hrf")
        self.assert_rows("SELECT id FROM source.V", "5")

    def test_runs_lists_the_files_read(self):
        self.load("--now", "2026-04-01T12:00:00+02:00", T="id | 1 | 2")
        self.assert_rows("SELECT started_at, status, files->>'$[0].file', files->>'$[0].size', "
                         "length(files->>'$[0].checksum') > 0, length(user_name) > 0 FROM ebb.runs WHERE run = 2",
                         "2026-04-01 10:00:00,applied,T.csv,7,true,true")


class Keys(EbbTest):
    def test_identical_duplicates_count_once(self):
        self.script(TRACKED)
        self.load(T='id,v | 1,2.5 | 1,2.5 | "1",2.50')
        self.again()
        self.assert_rows("SELECT run, key, action FROM ebb.journal", "1,1,inserted")

    def test_a_sorted_first_load_still_has_its_keys_checked(self):
        """Rows of 16 bytes, so that the second thread's share starts with row 16384."""
        self.script(TRACKED)
        for place, key in [(9, "100008"), (16384, "116383"), (16384, "100000"), (16384, "116383.0"), (16384, "")]:
            rows = [f"{100000 + number},abcdefgh" for number in range(20000)]
            rows[place] = f"{key},other"
            self.load(T=" | ".join(["id,v", *rows]), status=1, says=["key", f"line {place + 2}"])

    def test_the_newest_duplicate_wins_then_the_later_line(self):
        self.script(f"{TRACKED} LUD[seq]")
        self.load(T="id,v,seq | 1,new,5 | 1,old,4 | 2,first,5 | 2,second,5")
        self.assert_rows("SELECT v FROM source.T ORDER BY id", "new | second")
        self.load(T="id,v,seq | 1,new,5 | 1,old,4 | 2,second,5 | 2,first,5")
        self.assert_rows("SELECT v FROM source.T ORDER BY id", "new | first")

    def test_a_composite_key_is_journalled_as_json(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[a, b] TRACKDELETES")
        self.load(T='a,b | "x,y",1 | "q""",2.50')
        self.load(T='a,b | "x,y",1')
        self.assert_journal('["q\\"","2.5"],deleted,absent')

    def test_composite_keys_that_join_to_the_same_text_stay_apart(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[a, b] TRACKDELETES")
        self.load(T="a,b | x,yz | xy,z")
        self.load(T="a,b | xy,z")
        self.assert_rows("SELECT a, b FROM source.T", "xy,z")

    def test_no_key_replaces_and_keeps_duplicates(self):
        self.script("IMPORT SOURCE T")
        self.load(T="v | a | a | b")
        self.load(T="v | a | c | c | a | a")
        self.assert_rows("SELECT v FROM source.T ORDER BY v", "a | a | a | c | c")
        self.load(T="v | c | a")
        self.assert_rows("SELECT v FROM source.T ORDER BY v", "a | c")

    def test_a_row_that_fails_the_filter_is_absent(self):
        self.script(f"{TRACKED} FILTEREDBY(state = 'open')")
        self.load(T="id,state | 1,open | 2,open | 3,shut")
        self.load(T="id,state | 1,open | 2,shut | 3,open")
        self.assert_journal("2,deleted,absent | 3,inserted,")

    def test_one_file_imported_twice(self):
        self.script(f"{TRACKED} FILTEREDBY(n > 0) AS PLUS {TRACKED} FILTEREDBY(n < 0) AS MINUS")
        self.load(T="id,n | 1,5 | 2,-5")
        self.load(T="id,n | 1,-5 | 2,-5")
        self.assert_rows("SELECT (SELECT count(*) FROM source.PLUS), (SELECT count(*) FROM source.MINUS)", "0,2")

    def test_versioned_ignores_the_lud_and_deletes(self):
        self.script("DEFINE SOURCE T PRIMARYKEY[id]; INCREMENTALKEY[seq]; END IMPORT VERSIONED SOURCE T")
        self.load(T="id,seq | 1,5 | 2,5")
        self.load(T="id,seq | 1,4")
        self.assert_journal("1,updated, | 2,deleted,absent")


class Columns(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(f"{TRACKED} HISTORY DEFINE DATASET D FROM T END")

    def test_a_new_column_is_added_and_changes_only_rows_with_a_value(self):
        self.load(T="id,v | 1,a | 2,b")
        self.load(T="id,w,v | 1,,a | 2,x,b")
        self.assert_rows("FROM D ORDER BY id", "1,a, | 2,b,x")
        self.assert_journal("2,updated,", "T")

    def test_a_column_that_stops_coming_needs_consent(self):
        self.load(T="id,v,w | 1,a,x")
        with self.unchanged():
            self.load(T="id,v | 1,a", status=1, says="--drop-column T.w")
        self.again("--drop-column", "t.W")
        self.assert_rows("FROM D", "1,a")
        self.again()
        self.assert_journal("", "T")

    def test_a_key_column_cannot_be_dropped(self):
        self.load(T="id,v | 1,a")
        with self.unchanged():
            self.load("--drop-column", "T.id", T="v | a", status=1, says="id")

    def test_numbers_widen_without_a_change(self):
        self.load(T="id,n | 1,5 | 2,6")
        self.load(T="id,n | 1,5 | 2,6.125 | 1234567890123456789012345,7")
        self.assert_journal("1234567890123456789012345,inserted, | 2,updated,", "T")
        self.assert_rows("SELECT sum(n) = 18.125 FROM D", "true")

    def test_an_empty_column_takes_its_type_later(self):
        self.load(T="id,due | 1,")
        self.load(T="id,due | 1, | 2,2026-05-01")
        self.assert_rows("SELECT id, typeof(due) FROM D WHERE due IS NOT NULL", "2,DATE")

    def test_awkward_names_stay_names(self):
        header = 'id,select,"a ""b""",x\');--,Größe,rowid,key,reason,{table}'
        self.load(T=f"{header} | 1,a,b,c,d,e,f,g,h | 2,a,b,c,d,e,f,g,h")
        self.load(T=f"{header} | 1,a,b,c,d,e,f,g,z")
        self.assert_rows("FROM D", "1,a,b,c,d,e,f,g,z")
        self.assert_journal("1,updated, | 2,deleted,absent", "T")


class Effects(EbbTest):
    def test_a_hard_delete_leaves_the_values_in_no_table(self):
        self.script(f"{TRACKED} DEFINE DATASET D FROM T END")
        self.load(T="id,v | 1,stays | 2,confidential")
        self.load(T="id,v | 1,stays")
        self.assertNotIn("confidential", repr(self.contents()))
        self.assert_rows("SELECT run, action FROM ebb.journal WHERE table_name = 'T' AND key = '2' ORDER BY run",
                         "1,inserted | 2,deleted")

    def test_the_flag_takes_the_given_name(self):
        self.script(f"{TRACKED} DELETETYPE[SOFT[Retired]]")
        self.load(T="id | 1 | 2")
        self.load(T="id | 1")
        self.assert_rows("SELECT id, Retired, typeof(Retired) FROM source.T ORDER BY id",
                         "1,false,BOOLEAN | 2,true,BOOLEAN")

    def test_the_summary_counts_each_action(self):
        self.script(f"{TRACKED} LUD[seq] DELETETYPE[SOFT]")
        self.load(T="id,seq | 1,5 | 2,5 | 3,5 | 4,5")
        self.load(T="id,seq | 1,5 | 2,5 | 3,5")
        summary = self.load("--json", T="id,seq | 1,6 | 2,4 | 4,5 | 5,6 | 6,6").json
        expected = {"inserted": 2, "updated": 1, "deleted": 1, "restored": 1, "ignored": 1}
        self.assertEqual((summary["run"], summary["status"]), (3, "applied"))
        self.assertEqual({action: summary["tables"]["T"][action] for action in expected}, expected)

    def test_the_fast_path_parses_only_what_changed(self):
        self.script(TRACKED)
        self.load(T=numbered(range(5000), "id,v", '{},"a\nb"'))
        self.deliver(T=numbered(reversed(range(3, 5002)), "id,v", '{},"a\nb"'))
        for flags, parsed in [(["--no-fast-path"], 4999), ([], 2)]:
            table = self.again("--json", "--dry-run", *flags).json["tables"]["T"]
            self.assertEqual((table["inserted"], table["deleted"], table["parsed"]), (2, 3, parsed))
