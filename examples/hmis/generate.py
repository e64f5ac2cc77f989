#!/usr/bin/env python3
"""Writes a made-up FY2026 HMIS CSV export of any size, as a folder or a zip.

The same size and seed always give the same people. --later gives the export that the same system
would send a month on: every row has a new ExportID, and some records are updated, new or deleted.
"""
import argparse
import contextlib
import random
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Iterator, TextIO

DAYS = [str(date(2025, 1, 1) + timedelta(days)) for days in range(365)]
FIRST_EXPORT, CHANGED_AT, LATER_EXPORT = "2026-01-15 02:00:00", "2026-02-03 10:30:00", "2026-02-15 02:00:00"
FIRST_NAMES = "Ada Bo Cy Dee Eli Fay Gus Hal Ida Jo Kit Lou Max Nia Oz Pia".split()
LAST_NAMES = "Alder Birch Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Willow".split()
CLIENTS_PER_PROJECT, RECORDS_PER_CLIENT, VARIANTS = 200, 33, 256

Layout = dict[str, str]  # a column's name and the rest of its declaration


def layouts(ebb: str) -> dict[str, Layout]:
    """Each FY2026 file's columns. Those of earlier years are declared after ExportID."""
    script = subprocess.run([ebb, "hmis", "script"], stdout=subprocess.PIPE, text=True, check=True).stdout
    files = {}
    for name, body in re.findall(r"DEFINE SOURCE (\w+) .*? COLUMNS\[(.*?)\]\s*END", script, re.S):
        columns = [part.split(None, 1) for part in re.split(r",\s", body)]
        last = len(columns) if name == "Export" else [column for column, _ in columns].index("ExportID") + 1
        files[name] = dict(columns[:last])
    del files["EnrollmentCoC"]
    return files


def filler(declaration: str, draw: random.Random) -> str:
    """A value for a column that the story does not care about. Most optional ones are blank."""
    if "NOT NULL" not in declaration and (draw.random() < 0.6 or declaration.startswith("TEXT")):
        return ""
    kinds = {"INT": draw.choice("0 0 0 1 1 2 8 99".split()), "NUMBER": f"{draw.randrange(2000)}.00",
             "DATE": draw.choice(DAYS), "TEXT": "made up"}
    return kinds[re.split(r"\W", declaration)[0]]


@dataclass(frozen=True)
class Changes:
    """What has happened since the first export, each as a share of the records."""
    updated: float = 0
    new: float = 0
    deleted: float = 0  # sent with a DateDeleted
    missing: float = 0  # services that are simply left out

    @staticmethod
    def of(share: float, missing: float = 0) -> "Changes":
        return Changes(share * 0.6, share * 0.2, share * 0.2, missing)


class Export:
    """The open files. Rows are filled in from a few ready-made variants, which keeps it quick."""

    def __init__(self, files: dict[str, TextIO], columns: dict[str, Layout], seed: int, changes: Changes | None) -> None:
        self.files, self.layouts, self.records = files, columns, 0
        self.changes = changes or Changes()
        self.draw, self.fate = random.Random(seed), random.Random(f"later {seed}")
        self.export_id = "%032x" % random.Random(f"{seed} {bool(changes)}").getrandbits(128)
        self.variants: dict[str, list[str]] = {}
        self.counts = dict.fromkeys(files, 0)
        self.deleted = ""  # the DateDeleted of all records of the current client
        for name, file in files.items():
            file.write(",".join(self.layouts[name]) + "\r\n")

    def variant(self, name: str, given: set[str]) -> str:
        return ",".join(f"%({column})s" if column in given else filler(declaration, self.draw)
                        for column, declaration in self.layouts[name].items()) + "\r\n"

    def add(self, name: str, day: int = 0, **values: object) -> str:
        """Writes a record that was made on `day`, and gives its ID."""
        self.records += 1
        self.counts[name] += 1
        key = next(iter(self.layouts[name]))
        bits, fate, changes = self.draw.getrandbits(32), self.fate.random(), self.changes
        made = f"{DAYS[day]} {8 + bits % 10:02}:{(bits >> 4) % 60:02}:{(bits >> 10) % 60:02}"
        row = {key: self.counts[name], "DateCreated": made, "DateUpdated": made, "UserID": 1 + bits % 5,
               "DateDeleted": self.deleted, "ExportID": self.export_id, **values}
        if name not in self.variants:
            self.variants[name] = [self.variant(name, set(row)) for _ in range(VARIANTS)]
        if fate < changes.updated and not self.deleted:
            row["DateUpdated"], bits = CHANGED_AT, ~bits
        if name != "Services" or fate < 1 - changes.missing:
            self.files[name].write(self.variants[name][bits >> 24] % row)
        return str(row[key])

    def add_agencies(self, projects: int, export_date: str) -> None:
        self.add("Export", ExportID=self.export_id, SourceType=1, SourceID="XX-500", ExportDate=export_date,
                 ExportStartDate=DAYS[0], ExportEndDate=DAYS[-1], SoftwareName="generate.py", CSVVersion="2026 v1.0",
                 ExportPeriodType=3, ExportDirective=2, HashStatus=1, ImplementationID="made-up")
        for number in range(1, 6):
            self.add("User", UserID=number, UserFirstName=FIRST_NAMES[number])
        for number in range(1, projects + 1):
            if number % 2:
                self.add("Organization", OrganizationID=f"O{(number + 1) // 2}",
                         OrganizationName=f'"Agency {(number + 1) // 2}, Inc."')
            project = self.add("Project", ProjectID=f"P{number}", OrganizationID=f"O{(number + 1) // 2}",
                               ProjectName=f"Project {number}")
            for name in ("Funder", "HMISParticipation", "CEParticipation"):
                self.add(name, ProjectID=project)
            for name in ("ProjectCoC", "Inventory"):
                self.add(name, ProjectID=project, CoCCode="XX-500")

    def add_stage(self, day: int, stage: int, under: dict[str, str]) -> None:
        for name in ("IncomeBenefits", "HealthAndDV", "EmploymentEducation"):
            self.add(name, day, InformationDate=DAYS[day], DataCollectionStage=stage, **under)
        for kind in range(5, 11):
            self.add("Disabilities", day, InformationDate=DAYS[day], DataCollectionStage=stage, DisabilityType=kind, **under)

    def add_referral(self, day: int, under: dict[str, str]) -> None:
        self.add("Event", day, EventDate=DAYS[day], **under)
        for name in ("CurrentLivingSituation", "YouthEducationStatus"):
            self.add(name, day, InformationDate=DAYS[day], **under)
        assessment = self.add("Assessment", day, AssessmentDate=DAYS[day], **under)
        self.add("AssessmentResults", day, AssessmentID=assessment, **under)
        for _ in range(3):
            self.add("AssessmentQuestions", day, AssessmentID=assessment, **under)

    def add_enrollment(self, client: str, project: str) -> None:
        entry, last = sorted(self.draw.choices(range(len(DAYS)), k=2))
        enrollment = self.add("Enrollment", entry, PersonalID=client, ProjectID=project, EntryDate=DAYS[entry],
                              HouseholdID=f"H{client}", RelationshipToHoH=1, EnrollmentCoC="XX-500")
        under = {"EnrollmentID": enrollment, "PersonalID": client}
        self.add_stage(entry, 1, under)
        for _ in range(self.draw.randrange(1, 16)):
            day = self.draw.randint(entry, last)
            self.add("Services", day, DateProvided=DAYS[day], RecordType=141, TypeProvided=1 + day % 14, **under)
        if self.draw.random() < 0.15:
            self.add_referral(entry, under)
        if self.draw.random() < 0.7:
            self.add("Exit", last, ExitDate=DAYS[last], **under)
            self.add_stage(last, 3, under)

    def add_client(self, projects: int, deleted: bool = False) -> None:
        draw = self.draw
        self.deleted = CHANGED_AT if deleted else ""
        client = self.add("Client", FirstName=draw.choice(FIRST_NAMES), LastName=draw.choice(LAST_NAMES),
                          SSN=f"000{draw.randrange(10**6):06}", DOB=date(1950, 1, 1) + timedelta(draw.randrange(20000)))
        for _ in range(1 + (draw.random() < 0.25)):
            self.add_enrollment(client, f"P{draw.randint(1, projects)}")


@contextlib.contextmanager
def folder_for(path: Path) -> Iterator[Path]:
    if path.suffix != ".zip":
        path.mkdir(parents=True, exist_ok=True)
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
        shutil.make_archive(str(path.with_suffix("")), "zip", folder)


def generate(path: Path, records: int, seed: int = 1, changes: Changes | None = None, ebb: str = "ebb") -> None:
    """Writes at least `records` records, in whole clients. With `changes`, it is the later export."""
    columns = layouts(ebb)
    projects = max(4, records // (RECORDS_PER_CLIENT * CLIENTS_PER_PROJECT))
    with folder_for(path) as folder, contextlib.ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.csv").open("w", newline="")) for name in columns}
        export = Export(files, columns, seed, changes)
        export.add_agencies(projects, LATER_EXPORT if changes else FIRST_EXPORT)
        share = export.changes.deleted
        while export.records < records or not export.counts["Client"]:
            clients = export.counts["Client"]
            export.add_client(projects, deleted=int((clients + 1) * share) > int(clients * share))
        while export.records < records * (1 + export.changes.new):
            export.add_client(projects)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", type=Path, help="the folder, or a name that ends in .zip")
    parser.add_argument("--records", type=int, default=1000, help="default: 1,000")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--later", type=float, metavar="PERCENT", help="write the later export, with this much changed")
    parser.add_argument("--missing", type=float, default=0, metavar="PERCENT", help="of the later export's services")
    parser.add_argument("--ebb", default="ebb", help="the ebb command, which knows the columns")
    args = parser.parse_args()
    changes = None if args.later is None else Changes.of(args.later / 100, args.missing / 100)
    generate(args.path, args.records, args.seed, changes, args.ebb)


if __name__ == "__main__":
    main()
