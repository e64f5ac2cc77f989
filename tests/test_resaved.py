"""CSV as people save it gives the table of the clean file, or a message that names the cause."""
import random

from harness import EbbTest, for_seeds, numbered

CLEAN = 'id,name,price,day\n1,"Roe, Zoë",1234.50,2026-01-02\n2,Bo,-0.25,2026-03-14\n3,,,\n'
TABLE = "1,Roe, Zoë,1234.50,2026-01-02 | 2,Bo,-0.25,2026-03-14 | 3,,,"


def with_days(first, second):
    return CLEAN.replace("2026-01-02", first).replace("2026-03-14", second)


RESAVED = {
    "a byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR alone, and no last line break": CLEAN.replace("\n", "\r")[:-1],
    "semicolons and decimal commas": "sep=;\nid;name;price;day\n1;Roe, Zoë;1.234,50;02.01.2026\n2;Bo;-0,25;14.03.2026\n3;;;\n",
    "bars": "id|name|price|day\n1|Roe, Zoë|1234.50|2026-01-02\n2|Bo|-0.25|2026-03-14\n3|||\n",
    "titles and empty rows": "Prices, June\nPrinted,2026-06-30\n\n" + CLEAN.replace("\n2", "\n,,,\n \n2") + "\n\n",
    "padded and re-cased names": CLEAN.replace("id,name,price,day", " ID ,Name, PRICE ,Day "),
    "a separator at each line's end": CLEAN.replace("\n", ",\n"),
    "a space after each separator": 'id, name, price, day\n1, "Roe, Zoë", 1234.50, 2026-01-02\n2, Bo, -0.25, 2026-03-14\n3, , ,\n',
    "no space before a quote": 'id, name, price, day\n1,"Roe, Zoë", 1234.50, 2026-01-02\n2, Bo, -0.25, 2026-03-14\n3, , ,\n',
    "aligned columns": 'id | name     |   price | day\n 1 | Roe, Zoë | 1234.50 | 2026-01-02\n 2 | Bo       |   -0.25 | 2026-03-14\n 3 |  |  |\n',
    "spaces that nobody sees": CLEAN.replace("id,name,", "id\u00a0,\u200b name,"),
    "a title as wide as the header": "Prices, June, all shops, final\n" + CLEAN,
    "padded numbers and dates": 'id,name,price,day\n 1,"Roe, Zoë",1234.50 , 2026-01-02\n 2,Bo,  -0.25,2026-03-14 \n 3,, , \n',
    "exponents": CLEAN.replace("1234.50", "1.23450E+03").replace("-0.25", "-2.5e-01"),
    "the day first": with_days("02/01/2026", "14/03/2026"),
    "the month first": with_days("1/2/2026", "3/14/2026"),
    "names of months": with_days("2-Jan-2026", '"March 14, 2026"'),
}


@for_seeds(3)
class Resaved(EbbTest):
    def sync(self, content, *flags, **expected):
        content = content.encode() if isinstance(content, str) and "\r" in content else content
        return self.ebb("sync", self.write("t.csv", content), "--key", "id", *flags, **expected)

    def test_a_first_load_gives_the_same_table(self):
        for name, content in RESAVED.items():
            with self.subTest(name):
                self.db.unlink(missing_ok=True)
                self.sync(content)
                self.assert_rows("SELECT id, name, price, day FROM t ORDER BY id", TABLE)

    def test_a_later_load_is_no_change(self):
        for name, content in RESAVED.items():
            with self.subTest(name):
                self.db.unlink(missing_ok=True)
                self.sync(CLEAN)
                self.sync(content)
                self.assert_journal("")

    def test_diff_finds_no_change(self):
        for name, content in RESAVED.items():
            with self.subTest(name):
                files = self.write("old.csv", CLEAN), self.write("new.csv", content.encode())
                self.assertEqual(self.ebb("diff", *files, "--key", "id").out, "change,id,name,price,day\n")

    def test_text_keeps_its_spaces(self):
        self.sync("id, v, w\n1,a, \n2, b , \n")
        self.assert_rows("SELECT '[' || v || w || ']' FROM t ORDER BY id", "[a ] | [ b  ]")

    def test_the_key_tells_the_header_from_titles(self):
        for content, table in {"Customers, June | id,v | 1,x": "1,x", "Customer list | ID | 1": "1",
                               "List,, | As of,2026-01-01, | id,v,w | A,x,y": "A,x,y", "Sales; north; all | id;v | 1;x": "1,x",
                               "Sales | id,2025,2026 | 1,5,6": "1,5,6", "Sorted by,id |  | v,id,w | x,1,y": "x,1,y"}.items():
            with self.subTest(content):
                self.db.unlink(missing_ok=True)
                self.sync(content)
                self.assert_rows("FROM t", table)

    def test_rows_above_a_sorted_header_are_no_titles(self):
        self.sync("id,v | a,x | z,y")
        self.sync("a,x | id,v | z,y", status=1, says="key column id")

    def test_joined_files_are_refused(self):
        for mark in ("", "\ufeff"):
            self.sync(f"{mark}id,v | 1,5 | {mark}id,v | 2,6", status=1, says=["line 3", "header is repeated"])

    def check_quotes_open_after_spaces(self, seed):
        chance = random.Random(seed)
        values = ["".join(chance.choices(["a", ",", " ", '"', "\n", ', "'], k=chance.randrange(9))) + "," for _ in range(30000)]
        self.sync("id, v, w\n" + "".join(
            '{},{}"{}", x\n'.format(number, " " * chance.choice([1, 1, 2, 70]), value.replace('"', '""'))
            for number, value in enumerate(values)))
        with self.client() as db:
            self.assertEqual([value for value, in db.rows("SELECT v FROM t WHERE w = 'x' ORDER BY id")], values)

    def test_a_stated_encoding_never_garbles_utf8(self):
        long = numbered(range(60000), "id,v", "{},Zoë ✓✓✓")
        for content in (CLEAN, "\ufeff" + CLEAN, long):
            self.sync(content, "--encoding", "latin1", status=1, says="is UTF-8")
        self.sync("id,v | 1,plain", "--encoding", "latin1")
        self.sync(b"id,v\n1,\xc3\xab\n2,Zo\xeb", "--encoding", "latin1")
        self.assert_rows("FROM t ORDER BY id", "1,Ã« | 2,Zoë")

    def test_a_code_is_no_number_with_an_exponent(self):
        self.sync("id,v | 1,12E4 | 2,7")
        self.assert_rows("SELECT v FROM t ORDER BY id", "12E4 | 7")

    def test_an_ambiguous_date_names_the_option(self):
        self.sync("id,day | 1,03/04/2026", status=1, says=["line 2", "03/04/2026", "--date-order"])
        self.sync("id,day | 1,03/04/2026", "--date-order", "mdy")
        self.assert_rows("FROM t", "1,2026-03-04")

    def test_a_column_remembers_its_order(self):
        self.sync("id,day | 1,13/04/2026")
        self.sync("id,day | 1,13/04/2026 | 2,03/04/2026")
        self.assert_rows("FROM t ORDER BY id", "1,2026-04-13 | 2,2026-04-03")
        self.sync("id,day | 1,04/13/2026", status=1, says="--date-order mdy")

    def test_an_ambiguous_point_names_the_option(self):
        self.sync("id;v | 1;1.234", status=1, says=["1.234", "--decimal"])
        self.sync("id;v | 1;1.234", "--decimal", "comma")
        self.assert_rows("FROM t", "1,1234")

    def test_unchanged_records_settle_the_dates_of_another_column(self):
        self.sync("id,opened,closed | 1,13/04/2026, | 2,01/04/2026,")
        self.sync("id,opened,closed | 1,13/04/2026, | 2,01/04/2026,03/04/2026")
        self.assert_rows("SELECT closed FROM t WHERE id = 2", "2026-04-03")

    def test_unchanged_records_keep_a_point_ambiguous(self):
        self.sync("id;v | 1;2.5")
        for flags in [], ["--no-fast-path"]:
            self.sync("id;v | 1;2.5 | 2;2,5 | 3;1.235", *flags, status=1, says=["1.235", "--decimal"])
        self.sync("id;v | 1;2.5 | 2;2,5")
        for flags in [], ["--no-fast-path"]:
            self.sync("id;v | 1;2.5 | 2;2,5 | 3;1.235", *flags, status=1, says=["1.235", "--decimal"])

    def test_what_a_spreadsheet_has_spoilt_is_refused(self):
        self.sync("id,day | 1234567890123456,2026-01-02")
        with self.unchanged():
            self.sync("id,day | 1.23457E+15,2026-01-02", status=1, says="spreadsheet has rounded")
            self.sync("id,day | 1234567890123456,46024", status=1, says="count of days")
            self.sync("id,day | 1234567890123456,1/2/26", status=1, says="four-digit year")

    def test_another_encoding_is_named(self):
        for encoding in ("windows-1252", "utf-16"):
            self.sync(CLEAN.encode(encoding), status=1, says="--encoding")
            self.sync(CLEAN.encode(encoding), "--encoding", encoding)
            self.assert_rows("FROM t ORDER BY id", TABLE)

    def test_the_limits_are_stated(self):
        self.sync(",".join(["id", *(f"c{number}" for number in range(4096))]), status=1, says="limit is 4096")
        self.sync(numbered(range(9), "id,v", "{},a") + "9," + "x" * (65 << 20), status=1, says=["line 11", "64 MiB"])
