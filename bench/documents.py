"""A refresh from a JSON array, XML and a workbook. DuckDB reads only the first by itself; for the
others, MERGE from the same rows as CSV checks the result and gives a scale."""
import zipfile
from pathlib import Path
from typing import Callable

from scenarios import Contender, Scenario, checks
from tables import NARROW, WIDE, Column, Table, first_day, second_day

DOCUMENTS = (".json", ".xml", ".xlsx")
SHEET_ROWS = 1_000_000
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
WORKBOOK = {
    "_rels/.rels": f'<Relationships><Relationship Id="a" Type="{RELATIONS}/officeDocument" Target="book.xml"/></Relationships>',
    "_rels/book.xml.rels": f'<Relationships><Relationship Id="a" Type="{RELATIONS}/worksheet" Target="sheet.xml"/>'
                           f'<Relationship Id="b" Type="{RELATIONS}/styles" Target="styles.xml"/></Relationships>',
    "book.xml": f'<workbook xmlns:r="{RELATIONS}"><sheets><sheet name="Rows" r:id="a"/></sheets></workbook>',
    "styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>'}


def write_document(path: Path, recipe: str, run: Callable[[str], str]) -> None:
    """`recipe` gives the rows of a JSON array, or else the lines of an XML text."""
    options = "FORMAT json, ARRAY true" if path.suffix == ".json" else "FORMAT csv, HEADER false, QUOTE '', ESCAPE ''"
    run(f"COPY ({recipe}) TO '{path}' ({options})")
    if path.suffix == ".xlsx":
        sheet = path.replace(path.with_suffix(".sheet"))
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(sheet, "sheet.xml")
            for name, text in WORKBOOK.items():
                archive.writestr(name, text)
        sheet.unlink()


def enclosed(opening: str, cells: list[str], rows: str, closing: str) -> str:
    return (f"SELECT '{opening}' UNION ALL SELECT concat('<row>', {', '.join(cells)}, '</row>') FROM ({rows}) "
            f"UNION ALL SELECT '{closing}'")


def sheet_cell(column: Column) -> str:
    if column.type == "DATE":
        return f"""'<c s="1"><v>', {column.name} - DATE '1899-12-30', '</v></c>'"""
    return f"'<c><v>', {column.name}, '</v></c>'"


def recipe_of(ending: str, table: Table, rows: str) -> str:
    if ending == "xml":
        return enclosed("<rows>", [table.listed("'<{0}>', {0}, '</{0}>'")], rows, "</rows>")
    if ending == "xlsx":
        header = table.listed('<c t="inlineStr"><is><t>{0}</t></is></c>', "")
        return enclosed(f"<worksheet><sheetData><row>{header}</row>", list(map(sheet_cell, table.columns)), rows,
                        "</sheetData></worksheet>")
    return rows


def refresh_from(ending: str, table: Table, rows: int) -> Scenario:
    days = {"day1": table.rows(first_day(rows)), "day2": table.rows(second_day(rows))}
    files = {f"{day}/{table.name}.{ending}": recipe_of(ending, table, query) for day, query in days.items()}
    old, new, check = *files, checks([table], "main")
    load, merge = table.replace(f"day1/{table.name}.csv"), table.merge(f"day2/{table.name}.csv")
    if ending == "json":
        types = table.listed("'{0}': '{1}'")
        load, merge = (sql.replace(table.csv(path.replace(".json", ".csv")), f"read_json('{path}', format='array', columns={{{types}}})")
                       for sql, path in [(load, old), (merge, new)])
    else:
        files.update({f"{day}/{table.name}.csv": query for day, query in days.items()})
    return Scenario(f"document-{ending}-{table.name}", rows, files,
                    Contender("ebb", (f"sync {old} --key id",), f"sync {new} --key id", check),
                    [Contender("MERGE" if ending == "json" else "MERGE from CSV", (load,), merge, check)],
                    "1x" if ending == "json" else "")


def document_scenarios(rows: int) -> list[Scenario]:
    return [refresh_from("json", NARROW, rows), refresh_from("json", WIDE, rows), refresh_from("xml", NARROW, rows),
            refresh_from("xlsx", NARROW, min(rows, SHEET_ROWS))]
