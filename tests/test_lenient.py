"""Sources whose columns are FIXED and whose faulty records are skipped."""
from harness import EbbTest, numbered

HEADER = "id,name,born,export"


class Lenient(EbbTest):
    def setUp(self):
        super().setUp()
        self.script("""
            DEFINE SOURCE T FIXED LENIENT DATEORDER[MDY] COLUMNS[
              id TEXT(8) PRIMARYKEY, name TEXT(5) NOT NULL FORMERLY called, born DATE, export TEXT(8) INCIDENTAL]
            END
            IMPORT SOURCE T""")

    def assert_people(self, expected):
        self.assert_rows("SELECT id, name, born FROM source.T ORDER BY id", expected)

    def test_faulty_records_are_listed_and_the_rest_is_loaded(self):
        self.load(T=f'{HEADER}\n1,Al,,x\n2,Bo,soon,x\n3,Cy\n4,"Di,,x\n5,Ed,,x\n6,\xe9,,x\n7,Gus,,x,more\n8,Hal,,x,\n'
                  .encode("latin-1"))
        self.assert_people("1,Al, | 5,Ed, | 8,Hal,")
        self.assert_rows("SELECT key FROM ebb.journal WHERE reason = 'invalid' ORDER BY key", "2 | 3 | 4 | 6 | 7")
        self.ebb("results", says=["line 3", "born is not a date"])

    def test_strings_may_be_quoted_twice(self):
        self.load(T=f'{HEADER} | 1,"""Al""",,x | ""2"",""Bo"","",""x"" | 3,"",,x')
        self.assert_people("1,Al, | 2,Bo, | 3,,")

    def test_names_may_be_quoted_twice(self):
        self.load(T=",".join(f'"""{name}"""' for name in HEADER.split(",")) + " | 1,Al,,x")
        self.assert_people("1,Al,")

    def test_dates_have_the_month_first_and_perhaps_a_short_year(self):
        self.load("--now", "2026-06-01", T=f"{HEADER} | 1,Al,3/4/2026,x | 2,Bo,3/4/61,x | 3,Cy,3/4/19 0:00,x | 4,Di, ,x")
        self.assert_people("1,Al,2026-03-04 | 2,Bo,1961-03-04 | 3,Cy,2019-03-04 | 4,Di,")

    def test_renamed_unknown_and_lacking_columns(self):
        self.load(T=f"{HEADER} | 1,Al,2000-01-02,x")
        self.load(T="ID,shoe,Called | 1,44,Alf | 2,38,Bo", says="shoe")
        self.assert_people("1,Alf,2000-01-02 | 2,Bo,")

    def test_untidy_values_are_only_counted(self):
        self.load(T=f"{HEADER} | 1,,,x | 2,Bartholomew,,x", says=["1 blank required field", "1 over-long value"])
        self.assert_people("1,, | 2,Bartholomew,")

    def test_a_new_export_is_not_even_parsed(self):
        self.load(T=numbered(range(50), HEADER, "{},Al,,first"))
        summary = self.load("--json", T=numbered(range(51), HEADER, '{},Al,,"second"')).json["tables"]["T"]
        self.assertEqual((summary["parsed"], summary["inserted"], summary["updated"]), (1, 1, 0))
