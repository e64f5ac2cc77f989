"""HMIS imports beside a plain load of the same files into tables, with no rules at all."""
import sys
from dataclasses import dataclass, field
from pathlib import Path

from scenarios import Contender, Scenario

sys.path += [str(Path(__file__).resolve().parent.parent / folder) for folder in ("examples/hmis", "tests")]
from generate import Changes, Layout, generate, layouts  # noqa: E402
from hmis_documents import write_as_xml  # noqa: E402

TYPES = {"TEXT": "VARCHAR", "INT": "BIGINT", "NUMBER": "DECIMAL(18,2)", "DATE": "DATE", "TIMESTAMP": "TIMESTAMP"}
UPLOAD_RECORDS = 50


@dataclass(frozen=True)
class MadeUpExport:
    records: int
    changes: Changes | None
    ebb: str = field(repr=False)

    def __call__(self, path: Path) -> None:
        generate(path, self.records, changes=self.changes, ebb=self.ebb)


@dataclass(frozen=True)
class AsXml:
    """Of the export in the folder of the same name, which is made first."""
    export: MadeUpExport

    def __call__(self, path: Path) -> None:
        write_as_xml(path.with_suffix(""), path)


def plain_load(files: dict[str, Layout], folder: str) -> str:
    statements = []
    for name, layout in files.items():
        types = ", ".join(f"'{column}': '{TYPES[declaration.split()[0].split('(')[0]]}'" for column, declaration in layout.items())
        statements.append(f"""CREATE TABLE "{name}" AS
            FROM read_csv('{folder}/{name}.csv', auto_detect=false, header=true, columns={{{types}}});""")
    return "\n".join(statements)


def checksums(files: dict[str, Layout]) -> str:
    """Of the live records, apart from the export that brought them."""
    parts = []
    for name, layout in files.items():
        values = ", ".join(column for column in layout if column != "ExportID")
        if name != "Export":
            parts.append(f"""SELECT '{name}', count(*), sum(hash({values})) FROM main."{name}" WHERE DateDeleted IS NULL""")
    return " UNION ALL ".join(parts)


def hmis_scenarios(rows: int, ebb: str) -> list[Scenario]:
    """At the default size, exports of 250,000 and of 5 million records, and XML of 250,000 and of a million."""
    files = layouts(ebb)
    check = checksums(files)

    def export(records: int, changes: Changes | None = None) -> MadeUpExport:
        return MadeUpExport(records, changes, ebb)

    def peer(folder: str) -> list[Contender]:
        return [Contender("CREATE TABLE AS", (), plain_load(files, folder), check)]

    def as_xml(name: str, records: int) -> Scenario:
        return Scenario(name, records, {"hmis/day1/export": export(records), "hmis/day1/export.xml": AsXml(export(records))},
                        Contender("ebb", (), f"{first}.xml", check),
                        [Contender("ebb, from CSV", (), f'$ exec "$EBB" {first}', check)], "CSV's memory")

    first, again = "hmis import hmis/day1/export", "hmis import hmis/day2/export"
    small, large = rows // 40, rows // 2
    upload = export(UPLOAD_RECORDS, Changes.of(0.5))
    return [
        Scenario("hmis-import", small, {"hmis/day1/export": export(small)}, Contender("ebb", (), first, check),
                 peer("hmis/day1/export"), "0.5x"),
        Scenario("hmis-reimport", large, {"hmis/day1/export": export(large), "hmis/day2/export": export(large, Changes.of(0.01))},
                 Contender("ebb", (first,), again, check), peer("hmis/day2/export"), "2x"),
        Scenario("hmis-upload", small, {"hmis/day1/export": export(small), "hmis/upload.zip": upload},
                 Contender("ebb", (first,), "hmis import hmis/upload.zip", check), goal="1 s"),
        Scenario("hmis-upload-xml", small,
                 {"hmis/day1/export": export(small), "hmis/upload": upload, "hmis/upload.xml": AsXml(upload)},
                 Contender("ebb", (first,), "hmis import hmis/upload.xml", check), goal="1 s"),
        as_xml("hmis-xml-small", small),
        as_xml("hmis-xml-large", small * 4),
    ]
