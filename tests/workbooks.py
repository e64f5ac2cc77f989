"""Writes xlsx workbooks, from rows of Python values or from the XML of their cells."""
import datetime
import decimal
import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
# A cell's s attribute is a position in this list. Numbers are built-in formats.
FORMATS = [0, 14, 22, "dd\\.mm\\.yyyy", 21, "[h]:mm", "00000", '0.0" days";[Red]0', "[$-409]mmm"]


def relations(*targets):
    return "<Relationships>" + "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)) + "</Relationships>"


def styles():
    codes = "".join(f'<numFmt numFmtId="{164 + at}" formatCode={quoteattr(code)}/>'
                    for at, code in enumerate(FORMATS) if isinstance(code, str))
    cells = "".join(f'<xf numFmtId="{164 + at if isinstance(code, str) else code}"/>' for at, code in enumerate(FORMATS))
    return (f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>'
            f"<cellXfs>{cells}</cellXfs></styleSheet>")


class Raw(str):
    """A cell's XML after `<c r="A1"`."""


def cell(value, strings, from_1904):
    if isinstance(value, Raw):
        return value
    if isinstance(value, bool):
        return f' t="b"><v>{int(value)}</v>'
    if isinstance(value, datetime.date):
        timed = isinstance(value, datetime.datetime)
        moment = value if timed else datetime.datetime.combine(value, datetime.time())
        epoch = datetime.datetime(1904, 1, 1) if from_1904 else datetime.datetime(1899, 12, 30)
        return f' s="{1 + timed}"><v>{(moment - epoch) / datetime.timedelta(days=1):.17g}</v>'
    if isinstance(value, (int, decimal.Decimal)):
        return f"><v>{value if isinstance(value, int) else format(float(value), '.17g')}</v>"
    text = escape(value).replace("_x", "_x005F_x").replace("\r", "_x000D_")
    if len(value) % 2:
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
    strings.append(f'<si><t xml:space="preserve">{text}</t></si>')
    return f' t="s"><v>{len(strings) - 1}</v>'


def workbook(sheets, from_1904=False, hidden=(), strings=(), change=lambda parts: None):
    """`sheets` is rows, or {name: rows}. None is a cell that is left out. `strings` come first among the shared."""
    sheets = sheets if isinstance(sheets, dict) else {"Sheet1": sheets}
    strings, parts = list(strings), {}
    for number, rows in enumerate(sheets.values()):
        data = "".join(f'<row r="{line}">' + "".join(
            f'<c r="{chr(65 + column)}{line}"{cell(value, strings, from_1904)}</c>'
            for column, value in enumerate(row) if value is not None) + "</row>"
            for line, row in enumerate(rows, 1) if row)
        parts[f"xl/worksheets/{number}.xml"] = f'<worksheet xmlns="{MAIN}"><sheetData>{data}</sheetData></worksheet>'
    tabs = "".join(f'<sheet name="{name}" r:id="r{number}" state="{"hidden" if name in hidden else "visible"}"/>'
                   for number, name in enumerate(sheets))
    parts.update({
        "_rels/.rels": relations(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": relations(
            *(("worksheet", f"worksheets/{number}.xml") for number in range(len(sheets))),
            ("styles", "/xl/styles.xml"), ("sharedStrings", "strings.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr date1904="{int(from_1904)}"/>'
                           f"<sheets>{tabs}</sheets></workbook>",
        "xl/styles.xml": styles(), "xl/strings.xml": f'<sst xmlns="{MAIN}">{"".join(strings)}</sst>'})
    change(parts)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()
