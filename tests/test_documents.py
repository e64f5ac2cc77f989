"""JSON documents, XML, XSLT and workbooks."""
import csv
import datetime
import gzip
import io
import json
import random
from decimal import Decimal
from xml.sax.saxutils import escape, quoteattr

from harness import EbbTest, for_seeds
from workbooks import Raw, workbook

NAMES = ["id", "note", "amount", "day", "seen", "open"]


def random_rows(rng, count):
    pieces = ["a", "é", "😀", '"', ",", "\n", "\r\n", "<&>", "\\", "_x0041_", " b", "]]>", "'"]
    rows = [[number, "n" + "".join(rng.choices(pieces, k=rng.randrange(8))), Decimal(rng.randrange(-10**7, 10**7)) / 100,
             datetime.date(1950, 1, 1) + datetime.timedelta(rng.randrange(40000)),
             datetime.datetime(2020, 1, 1) + datetime.timedelta(seconds=rng.randrange(10**8)), rng.random() < 0.5]
            for number in range(count)]
    return rows[:1] + [[row[0], *(value if rng.random() < 0.8 else None for value in row[1:])] for row in rows[1:]]


def spelt(value):
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows([NAMES, *([spelt(value) for value in row] for row in rows)])
    return out.getvalue().encode()


def members(rng, row):
    """In any order, and with or without the empty ones."""
    return [pair for pair in rng.sample(list(zip(NAMES, row)), len(row)) if pair[1] is not None or rng.random() < 0.5]


def as_json(rng, rows):
    def value(of):
        if isinstance(of, (str, datetime.date)):
            return json.dumps(str(of), ensure_ascii=rng.random() < 0.5)
        return spelt(of) or "null"
    gap = rng.choice(["", "\r\n\t "])
    items = ("{" + ",".join(f'{gap}"{name}"{gap}:{gap}{value(of)}{gap}' for name, of in members(rng, row)) + "}"
             for row in rows)
    return (rng.choice(["[%s]", '\ufeff{"page": {"of": [1]}, "data": [%s], "errors": []}']) % f",{gap}".join(items)).encode()


def as_xml(rng, rows):
    def element(row):
        attributes = children = ""
        for name, value in members(rng, row):
            if rng.random() < 0.3:
                attributes += f" {name}={quoteattr(spelt(value))}"
            else:
                children += f"\n <x:{name}>{escape(spelt(value), {chr(13): '&#13;'})}</x:{name}>"
        return f"<row{attributes}>{children}</row>"
    encoding = rng.choice(["utf-8", "utf-16"])
    return f'<?xml version="1.0" encoding="{encoding}"?><rows xmlns:x="urn:x">{"".join(map(element, rows))}</rows>'.encode(encoding)


class DocumentTest(EbbTest):
    def sync(self, name, content, *flags, **expected):
        return self.ebb("sync", self.write(name, content), "--key", "id", "--table", "T", *flags, **expected)

    def refused(self, name, content, says, *flags):
        self.sync(name, content, *flags, status=1, says=says)


@for_seeds(2)
class SameRows(DocumentTest):
    def check_every_format_gives_the_table_of_the_csv(self, seed):
        rng = random.Random(seed)
        rows = random_rows(rng, 4000 if seed % 2 else 30)  # the larger spans several windows
        self.sync("T.csv", as_csv(rows))
        select = f"SELECT {', '.join(NAMES)} FROM T ORDER BY id"
        expected = self.records(select)
        files = {"T.json": as_json(rng, rows), "T.xml": as_xml(rng, rows), "T.json.gz": gzip.compress(as_json(rng, rows)),
                 "T.xlsx": workbook([["Orders, all regions"], [], NAMES, *rows], from_1904=seed % 2)}
        for name, content in files.items():
            with self.subTest(name):
                self.sync(name, content)
                self.assertEqual(self.rows("SELECT count(*) FROM ebb.journal WHERE run > 1"), [("0",)])
                self.sync(name, content, "--db", f"{name}.duckdb")
                self.assertEqual(self.ebb("query", select, "--format", "json", "--db", f"{name}.duckdb").json, expected)
                self.assertEqual(len(self.ebb("diff", "T.csv", name, "--key", "id").out.splitlines()), 1)

    def check_a_cut_off_file_fails(self, seed):
        rng = random.Random(seed)
        rows = random_rows(rng, 20)
        self.sync("T.csv", as_csv(rows))
        with self.unchanged():
            for name, whole in {"T.json": as_json(rng, rows), "T.xml": as_xml(rng, rows), "T.xlsx": workbook([NAMES, *rows])}.items():
                for length in [len(whole) - 1, *rng.sample(range(50, len(whole)), 3)]:
                    self.refused(name, whole[:length], [name, "cut off"])


@for_seeds(2)
class Nested(DocumentTest):
    SCRIPT = """
        DEFINE SOURCE ORDERS FILE['shop.*'] ROWS['order'] FIELDS[region = '../region'] END
        DEFINE SOURCE LINES FILE['shop.*'] ROWS['order/line'] FIELDS[order_no = '../no', region = '../../region'] END
        IMPORT SOURCE ORDERS PRIMARYKEY[no]
        IMPORT SOURCE LINES PRIMARYKEY[order_no, at] DELETEWHERE(order_no IN DELIVERED(ORDERS.no))"""

    def check_children_take_keys_from_anywhere_in_their_ancestors(self, seed):
        rng = random.Random(seed)

        def shuffled(**pairs):
            return dict(rng.sample(list(pairs.items()), len(pairs)))

        def xml(name, value):
            if isinstance(value, list):
                return "".join(xml(name, item) for item in value)
            return f"<{name}>{''.join(xml(*pair) for pair in value.items()) if isinstance(value, dict) else value}</{name}>"

        self.script(self.SCRIPT)
        model = {}
        for day in range(4):
            orders = {no: rng.sample(range(3), rng.randrange(day == 0, 3)) for no in rng.sample(range(5), 3)}
            model.update(orders)
            document = shuffled(region="north", order=[
                shuffled(no=no, line=[{"at": at} for at in lines]) for no, lines in orders.items()])
            self.load(files={"shop.json": json.dumps(document)} if rng.random() < 0.5 else {"shop.xml": xml("shop", document)})
            self.assert_rows("SELECT order_no, \"at\", region FROM source.LINES ORDER BY ALL",
                             " | ".join(f"{no},{at},north" for no in sorted(model) for at in sorted(model[no])))
            self.assert_rows("SELECT COLUMNS(c -> c NOT LIKE '_ebb%') FROM source.ORDERS ORDER BY no",
                             " | ".join(f"north,{no}" for no in sorted(model)))

    def test_a_document_with_no_children_deletes_a_parent_s_last(self):
        self.script(self.SCRIPT)
        self.load(files={"shop.json": '{"order": [{"no": 1, "line": [{"at": 1, "v": 2}]}, {"no": 2, "line": [{"at": 1}]}]}'})
        self.load(files={"shop.xml": '<shop><order no="1"/></shop>'})
        self.assert_rows("SELECT order_no FROM source.LINES", "2")

    def test_rows_inside_rows_know_their_parent(self):
        self.script("""DEFINE SOURCE T ROWS['node'] FIELDS[parent = '../@id', town = 'at/city'] END
                       IMPORT SOURCE T PRIMARYKEY[id]""")
        self.load(files={"T.xml": '<t><node id="1"><node id="2"><node id="3"/></node><at zip="7"><city>Ely</city></at></node></t>'})
        self.assert_rows("SELECT id, parent, town, at_zip FROM source.T ORDER BY id", "1,,Ely,7 | 2,1,, | 3,2,,")

    def test_json_lines_and_lists_of_values_feed_children(self):
        self.script("""DEFINE SOURCE T END DEFINE SOURCE TAGS FILE['T.jsonl'] ROWS['tags'] FIELDS[id = '../id'] END
                       IMPORT SOURCE TAGS PRIMARYKEY[id, tags]""")
        self.load(files={"T.jsonl": '{"tags": ["a", "b"], "id": 1} | {"id": 2, "tags": null}'})
        self.assert_rows("SELECT id, tags FROM source.TAGS ORDER BY ALL", "1,a | 1,b")

    def test_only_a_declared_column_may_be_left_out_by_every_row(self):
        self.script("DEFINE SOURCE T COLUMNS[a VARCHAR2] END IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(files={"T.json": '[{"id": 1, "a": "x", "b": "y"}]'})
        self.load(files={"T.json": '[{"id": 1, "b": "y"}]'})
        self.assert_rows("SELECT a, b FROM source.T", ",y")
        self.load(files={"T.json": '[{"id": 1}]'}, status=1, says="--drop-column")

    def test_paths_are_checked_with_the_script(self):
        for clause in ["ROWS['../a']", "FIELDS[a = '/a']", "FIELDS[a = 'a/../b']", "OMIT['a/*']"]:
            self.script(f"DEFINE SOURCE T {clause} END IMPORT SOURCE T")
            self.ebb("check", "main.hrf", status=1, says="names with slashes")


class Json(DocumentTest):
    def test_numbers_keep_every_digit(self):
        self.sync("T.json", '[{"id": 1234567890123456789012345, "v": 0.1000000000000000000001}, {"id": 2, "v": 25E-1}]')
        self.assert_rows("SELECT id, v FROM T ORDER BY id",
                         "2,2.5000000000000000000000 | 1234567890123456789012345,0.1000000000000000000001")

    def test_a_nested_value_is_json_text_however_it_is_laid_out(self):
        rows = [{"id": 1, "v": {"a": [1, 'x \\" y']}}, {"id": 2, "v": "z" * 600_000}]
        self.sync("T.json", json.dumps(rows, indent=2))
        self.assertEqual(self.rows("SELECT v FROM T WHERE id = 1"), [(json.dumps(rows[0]["v"], separators=",:"),)])
        self.sync("T.json", "".join(json.dumps(row) + "\n" for row in rows))
        self.assert_journal("")

    def test_an_empty_array_deletes_nothing_unless_declared(self):
        self.sync("T.json", '[{"id": 1}]')
        self.refused("T.json", "[]", "no rows")
        self.sync("T.json", '{"data": []}', "--empty", "T")
        self.assert_rows("FROM T", "")

    def test_unclear_rows_are_named(self):
        two = '{"a": [{"id": 1}], "b": [{"id": 2}]}'
        self.refused("T.json", two, ["both a and b", "--rows"])
        self.refused("T.json", '{"error": "try later"}', "no array of objects")
        self.sync("T.json", two, "--rows", "b")
        self.assert_rows("FROM T", "2")

    def test_faults_have_their_place(self):
        self.refused("T.json", '[{"id": 1},\n {"id": 2 "v": 3}]', ["line 2, byte 11", "comma"])
        self.refused("T.json", '[{"id": 1},]', "a value was expected")
        self.refused("T.json", '[{"id": 1}] x', "not valid JSON")
        self.refused("T.json", '[{"id": 1, "ID": 2}]', "two values")
        self.refused("T.json", b'[{"id": 1, "v": "\xe9"}]', "not UTF-8")

    def test_limits(self):
        self.refused("T.json", "[" * 100_000, "limit of 100")
        self.refused("T.json", '[{"v":' + "[" * 100_000, "limit of 100")
        self.refused("T.json", json.dumps({str(name): 1 for name in range(20_000)}), "limit of 10,000")

    def test_the_content_tells_the_format_on_standard_input(self):
        for content in ['[\n {"id": 1}]', '<?xml version="1.0"?><t><r id="1"/></t>', workbook([["id"], [1]])]:
            with self.write("piped", content).open("rb") as piped:
                self.ebb("sync", "-", "--key", "id", "--table", "T", stdin=piped)
            self.assert_rows("FROM T", "1")


class Xml(DocumentTest):
    def test_nested_elements_are_flattened(self):
        self.sync("T.xml", '<t xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><r id="1"><at/><price i:nil="true"/></r>'
                           '<r id="2"><at><city><![CDATA[<Ely>]]></city></at><price in="a&amp;b">3</price></r></t>')
        self.assertEqual(self.records("FROM T WHERE id = 2"), [{"id": 2, "price": 3, "at_city": "<Ely>", "price_in": "a&b"}])

    def test_what_repeats_or_is_unclear_is_named(self):
        document = "<t><made>today</made>\n<r><id>1</id><tag>a</tag><tag>b</tag></r></t>"
        self.refused("T.xml", document, ["<made> and <r>", "--rows"])
        self.refused("T.xml", document, ["line 2", "tag has two values", "--omit"], "--rows", "r")
        self.sync("T.xml", document, "--rows", "r", "--omit", "tag")
        self.assert_rows("FROM T", "1")

    def test_entities_are_neither_expanded_nor_fetched(self):
        self.write("other.txt", "text")
        self.write("other.dtd", '<!ENTITY e "text">')
        for doctype, says in [('[<!ENTITY e SYSTEM "other.txt">]', "declares an entity"), ('[<!ENTITY e "a">]', "declares an entity"),
                              ('[<!ENTITY % p SYSTEM "other.dtd">%p;]', "declares an entity"), ('SYSTEM "other.dtd"', "not defined")]:
            self.refused("T.xml", f'<!DOCTYPE t {doctype}><t><r id="1"><v>&e;</v></r></t>', says)
        self.sync("T.xml", '<!DOCTYPE t SYSTEM "missing.dtd"><t><r id="1"/></t>')

    def test_faults_and_limits(self):
        self.refused("T.xml", "<t>\n<r></t>", ["line 2", "mismatch"])
        self.refused("T.xml", b"<t><r>\xe9 and more</r></t>", "UTF-8")
        self.refused("T.xml", "<a>" * 100_000, "limit of 100")
        self.refused("T.xml", "<t><r " + " ".join(f'a{name}=""' for name in range(200_000)) + "/></t>", "limit of 512 KiB")


class Xslt(DocumentTest):
    def transform(self, body, top="", **expected):
        self.write("rules/shape.xsl", f"""<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
            xmlns:exsl="http://exslt.org/common" extension-element-prefixes="exsl">{top}
            <xsl:template match="/"><t>{body}</t></xsl:template></xsl:stylesheet>""")
        self.script("DEFINE SOURCE T XSLT['shape.xsl'] END IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES", "rules/main.hrf")
        return self.load(files={"T.xml": "<in><n>1</n><n>2</n></in>"}, script="rules/main.hrf", **expected)

    def test_the_result_is_read(self):
        body = '<xsl:for-each select="in/n"><r id="{. * 2}" v="é&amp;"><br>x</br></r></xsl:for-each>'
        for method in ["xml", "html"]:
            self.transform(body, f'<xsl:output method="{method}" encoding="ascii" indent="yes"/>')
            self.assert_rows("SELECT id, v, br FROM source.T ORDER BY id", "2,é&,x | 4,é&,x")
        self.ebb("sync", self.data / "T.xml", "--key", "id", "--table", "U", "--xslt", "rules/shape.xsl")
        self.assert_rows("SELECT id FROM U ORDER BY id", "2 | 4")

    def test_a_failed_transform_changes_nothing(self):
        self.transform('<r id="1"/><r id="2"/>')
        other = self.write("other.xml", "<a/>")
        with self.unchanged():
            for body, top, says in [
                    ('<xsl:message terminate="yes">no total</xsl:message>', "", "no total"),
                    ('<xsl:value-of select="1 +"/>', "", "not valid XSLT"),
                    ('<xsl:value-of select="$unknown"/>', "", "unknown"),
                    ('<xsl:apply-templates select="/"/>', "", "recursion"),
                    (f"""<xsl:copy-of select="document('{other}')"/>""", "", "denied"),
                    ('<exsl:document href="written.xml"><a/></exsl:document>', "", "denied"),
                    ("", f'<xsl:include href="{other}"/>', "may not read other files")]:
                result = self.transform('<r id="1"/>' + body, top, status=1, says=["shape.xsl", says])
                self.assertEqual(len(result.err.strip().splitlines()), 1, result.err)
            self.load(files={"T.csv": "id | 1"}, script="rules/main.hrf", status=1, says="not XML")
        self.assertEqual(list(self.folder.rglob("written.xml")), [])


class Workbooks(DocumentTest):
    def test_cells_are_read_as_they_are_shown(self):
        cells = {' s="1"><v>59</v>': "1900-02-28", ' s="3"><v>61</v>': "1900-03-01", ' s="8"><v>46023</v>': "2026-01-01",
                 ' s="1"><v>46023.5</v>': "2026-01-01 12:00:00", ' s="4"><v>0.52083333333333337</v>': "12:30:00",
                 ' s="5"><v>1.5</v>': "36:00:00", ' s="6"><v>501</v>': "00501", ' s="7"><v>3</v>': "3",
                 "><v>2.5499999999999998</v>": "2.55", "><v>0.30000000000000004</v>": "0.30000000000000004",
                 "><v>1.1E-5</v>": "0.000011", "><v>12345678901234567</v>": "12345678901234567",
                 "><f>1+1</f><v>2</v>": "2", ' t="str"><f>""</f><v></v>': "", ' t="d"><v>2026-01-02</v>': "2026-01-02",
                 ' t="s"><v>0</v>': "bold plain", ' s="1">': ""}
        rich = "<si><r><t>bold</t></r><r><t> plain</t></r><rPh><t>sound</t></rPh></si>"
        self.sync("T.xlsx", workbook([["id", "v"], *([at, Raw(xml)] for at, xml in enumerate(cells))], strings=[rich]))
        self.assert_rows("SELECT v FROM T ORDER BY id", " | ".join(cells.values()))

    def test_a_cell_with_no_sound_value_is_named(self):
        for xml, says in [(' t="e"><v>#N/A</v>', "#N/A"), ("><f>1+1</f><v/>", "never been calculated"),
                          (' s="1"><v>60</v>', "format"), (' s="1"><v>1e300</v>', "format"), (' t="s"><v>99</v>', "strings")]:
            self.refused("T.xlsx", workbook([["id", "v"], [], [1, Raw(xml)]]), ["sheet Sheet1, cell B3", says])

    def test_a_table_need_not_start_in_the_corner(self):
        self.sync("T.xlsx", workbook([[], ["Stock list"], [None, "id", "a", "b"], [None, 1], [], [None, 2, None, "x"]]))
        self.assert_rows("FROM T ORDER BY id", "1,, | 2,,x")

    def test_sheet_choice(self):
        one, two = [["id"], [1]], [["id"], [2]]
        self.sync("T.xlsx", workbook({"Blank": [], "Lists": two, "Data": one}, hidden=["Lists"]))
        self.assert_rows("FROM T", "1")
        self.refused("T.xlsx", workbook({"A": one, "B": two}), ["A, B", "--sheet"])
        self.refused("T.xlsx", workbook({"A": one, "B": two}), "no sheet 'C'", "--sheet", "C")
        self.sync("T.xlsx", workbook({"A": one, "B": two}), "--sheet", "b")
        self.assert_rows("FROM T", "2")
        self.script("""DEFINE SOURCE A FILE['all.xlsx'] END DEFINE SOURCE C FILE['all.xlsx'] SHEET['B'] END
                       IMPORT SOURCE A IMPORT SOURCE C""")
        self.load(files={"all.xlsx": workbook({"A": one, "B": two})})
        self.assert_rows("SELECT A.id, C.id FROM source.A, source.C", "1,2")

    def test_what_is_not_a_whole_workbook_is_refused(self):
        rows = [["id"], [1]]
        for part, says in [("xl/worksheets/0.xml", "lacks one of its sheets"), ("xl/styles.xml", "styles"), ("_rels/.rels", "not an xlsx")]:
            self.refused("T.xlsx", workbook(rows, change=lambda parts: parts.pop(part)), says)
        self.refused("T.xlsx", b"\xd0\xcf\x11\xe0" + bytes(600), "password")
