"""Bad input names its place and its cause, and changes nothing, on either path."""
from harness import EbbTest, numbered

GOOD = "id,qty,due\n1,5,2026-01-01\n2,6,2026-01-02\n"


class BadDelivery(EbbTest):
    def setUp(self):
        super().setUp()
        self.script("IMPORT SOURCE FIRST PRIMARYKEY[id] TRACKDELETES IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES")
        self.load(FIRST="id | 1", T=GOOD)

    def refuse(self, content, *says):
        self.deliver(FIRST="id | 2", T=content)
        with self.unchanged():
            fast = self.again(status=1, says=["T.csv", *says])
            self.assertEqual(self.again("--no-fast-path", status=1).text, fast.text)
        return fast

    def refuse_line(self, line, *says):
        """Adds a fourth line, and a good fifth, to the good file."""
        result = self.refuse(GOOD.encode() + line + b"\n9,9,2026-01-09\n", *says)
        self.assertRegex(result.err, r"(line |\.csv:)4\b")

    def test_open_quote(self):
        self.refuse_line(b'3,"7,2026-01-03', "quote")

    def test_short_row(self):
        self.refuse_line(b"3,7", "field")

    def test_long_row(self):
        self.refuse_line(b"3,7,2026-01-03,extra", "field")

    def test_cut_off_last_row(self):
        self.refuse(GOOD + "3,7", "field")

    def test_null_key(self):
        self.refuse_line(b",7,2026-01-03", "id", "key")

    def test_duplicate_of_an_unchanged_row(self):
        self.refuse_line(b"2,7,2026-01-03", "key", "2")

    def test_duplicate_among_new_rows(self):
        self.refuse(GOOD + "314,7,\n314,8,\n", "key", "314")

    def test_text_in_a_number(self):
        self.refuse_line(b"3,seven,2026-01-03", "qty", "seven", "COLUMNS")

    def test_a_leading_zero_in_a_number_is_not_dropped(self):
        self.refuse_line(b"3,007,2026-01-03", "qty", "007")

    def test_impossible_date(self):
        self.refuse_line(b"3,7,2026-02-30", "due", "2026-02-30")

    def test_bytes_that_are_not_utf8(self):
        self.refuse(b"id,qty,due,note\n1,5,2026-01-01,caf\xe9\n", "UTF-8", "encoding")

    def test_key_column_missing(self):
        self.refuse("qty,due | 5,2026-01-01", "id")

    def test_a_column_named_twice(self):
        self.refuse("id,qty,due,QTY | 1,5,2026-01-01,6", "qty")

    def test_an_error_page_is_no_snapshot(self):
        self.refuse("<html> | <body>502 Bad Gateway</body> | </html>")

    def test_a_value_cannot_drive_the_terminal(self):
        self.assertNotIn("\x1b", self.refuse(GOOD + "3,\x1b[2J,\n", "qty").text)


class BadStart(EbbTest):
    def test_lines_count_quoted_breaks(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id]")
        result = self.load(T=numbered(range(1000), "id,v", '{},"a\nb"') + "7\n", status=1, says="T.csv")
        self.assertRegex(result.err, r"\b2,?002\b")

    def test_a_failed_first_load_leaves_no_table(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id]")
        with self.unchanged():
            self.load(T="id,v | k1,a | k1,b", status=1, says=["T.csv", "k1"])
        self.assertEqual(self.load("--json", T="id,v | 1,a").json["run"], 1)

    def test_a_declared_type_rounds_nothing(self):
        self.script("DEFINE SOURCE T COLUMNS[n NUMBER(4,1)]; END IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(T="id,n | 1,1.25", status=1, says=["T.csv", "1.25"])

    def test_an_unknown_source_must_be_delivered(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] IMPORT SOURCE LATER PRIMARYKEY[id]")
        self.load(T="id | 1", status=1, says="LATER")

    def test_a_clause_that_names_no_column_points_at_the_script(self):
        for clause in ["LUD[nope]", "FILTEREDBY(nope = 1)", "DELETEDAT[nope]", "DELETEDIF(nope = 1)",
                       "STABILITYPERIOD[3, nope]", "PARENT[T[id] MATCHING [nope]]", "PARENT[T[nope] MATCHING [id]]"]:
            with self.subTest(clause):
                self.script(f"IMPORT SOURCE T PRIMARYKEY[id] {clause}")
                self.load(T="id,v | 1,a", status=1, says=["main.hrf", "nope", "^"])

    def test_a_lud_of_text_is_refused(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] LUD[v]")
        self.load(T="id,v | 1,yesterday", status=1, says="LUD")

    def test_a_delivered_column_may_not_take_the_flags_name(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES DELETETYPE[SOFT]")
        self.load(T="id,isdeleted | 1,no", status=1, says="isdeleted")

    def test_a_delivered_column_may_not_pass_for_bookkeeping(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(T="id,_ebb_print | 1,x", status=1, says="_ebb_")
