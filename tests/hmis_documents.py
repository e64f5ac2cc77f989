"""Writes HMIS XML, for the tests and the benchmark."""
import csv
import re
from pathlib import Path
from xml.sax.saxutils import escape

ATTRIBUTES = {"DateCreated": "dateCreated", "DateUpdated": "dateUpdated", "UserID": "userID", "DateDeleted": "dateDeleted"}
OCCASION = {"InformationDate": "informationDate", "DataCollectionStage": "dataCollectionStage"}
MERGED = ("IncomeBenefits", "HealthAndDV", "EmploymentEducation")
HUD = "http://www.hudhdx.info/Resources/Vendors/FY{}/HUD_HMIS.xsd"


def element(name, attributes=(), children=()):
    return (f"<h:{name}" + "".join(f' h:{key}="{value}"' for key, value in dict(attributes).items() if value) + ">"
            + "".join(f"<h:{key}>{escape(str(value))}</h:{key}>" for key, value in dict(children).items() if value != "")
            + f"</h:{name}>\n")


def document(records, made="2026-01-01T00:00:00", space=HUD.format(2024), directive=1, sender="db1"):
    return (f'<?xml version="1.1"?>\n<h:Sources xmlns:h="{space}"><h:Source><h:SourceID>XX-500</h:SourceID><h:Export>'
            f"<h:ExportID>x1</h:ExportID><h:ExportDate>{made}</h:ExportDate><h:ExportPeriod><h:StartDate>2025-01-01"
            "</h:StartDate><h:EndDate>2025-12-31Z</h:EndDate></h:ExportPeriod><h:ExportPeriodType>3</h:ExportPeriodType>"
            f"<h:ExportDirective>{directive}</h:ExportDirective><h:ImplementationID>{sender}</h:ImplementationID>\n"
            f"{''.join(records)}</h:Export></h:Source></h:Sources>\n")


def parts_of(name):
    """The element, ID and columns of each record that is part of a row of this file."""
    table = (Path(__file__).parent.parent / "src/hmis/xml_map.c").read_text().split("PARTS[] = {")[1].split("};")[0]
    return [(kind, key, re.findall(r"\w+", columns))
            for kind, file, key, columns in re.findall(r'\{"(\w+)",\s+"(\w+)",\s+"(\w+)",([^}]*)\}', table) if file == name]


def records_of_row(name, parts, row, restating):
    key, merged = next(iter(row)), name in MERGED
    stamps = {short: row.pop(column).replace(" ", "T") for column, short in {**ATTRIBUTES, **OCCASION}.items()
              if column in row and column != key}
    del row["ExportID"]
    for kind, part_key, columns in parts:
        values = {column: row.pop(column) for column in columns if column in row}
        link = "EnrollmentID" if merged else key
        if any(values.values()) or restating or (merged and kind == parts[0][0]):
            yield element(kind, stamps, {part_key: row[key], link: row[link], **values})
    if name in ("Exit", "Services", "Disabilities"):
        del row["PersonalID"]
    if name == "Services":
        name, row = "ServiceFAReferral", {"ServiceFAReferralID": row.pop(key), **row}
    if not merged:
        yield element(name, stamps, row)


def rows_of(path):
    with path.open(newline="") as file:
        yield from csv.DictReader(file)


def records_of_export(folder, restating=False):
    """The XML records of a CSV export. A later export is `restating`: it has the blank parts too."""
    for path in sorted(folder.glob("*.csv")):
        if path.stem != "Export":
            parts = parts_of(path.stem)
            for row in rows_of(path):
                yield from records_of_row(path.stem, parts, row, restating)


def export_date(folder):
    return next(rows_of(folder / "Export.csv"))["ExportDate"].replace(" ", "T")


def write_as_xml(folder, path):
    sender = next(rows_of(folder / "Export.csv"))["ImplementationID"]
    opening, closing = document(["\0"], export_date(folder), sender=sender).split("\0")
    with path.open("w") as file:
        file.write(opening)
        file.writelines(records_of_export(folder))
        file.write(closing)
