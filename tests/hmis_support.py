"""The base of the HMIS tests: small exports that have only the files and columns that matter."""
import sys

from harness import ROOT, EbbTest

sys.path.append(str(ROOT / "examples" / "hmis"))

NOW = "2026-12-01"
COVER = {"ExportID": "x1", "SourceID": "XX-500", "ImplementationID": "db1", "ExportDate": "2026-01-15 00:00:00",
         "ExportStartDate": "2025-01-01", "ExportEndDate": "2025-12-31", "ExportPeriodType": "3",
         "ExportDirective": "2", "HashStatus": "1"}
PROJECTS = "ProjectID,OrganizationID | P1,O1 | P2,O2"
# The records under an enrollment that can be deleted: their keys, and the dates that are their own.
UNDER_ENROLLMENT = {
    "Exit": ("ExitID", "ExitDate"), "Event": ("EventID", "EventDate"), "Services": ("ServicesID", "DateProvided"),
    "Assessment": ("AssessmentID", "AssessmentDate"), "CurrentLivingSituation": ("CurrentLivingSitID", "InformationDate"),
    **{name: (f"{name}ID", "InformationDate") for name in (
        "EnrollmentCoC", "Disabilities", "EmploymentEducation", "HealthAndDV", "IncomeBenefits", "YouthEducationStatus")}}


def dated(content):
    """Gives every row the DateUpdated 2026-01-01, unless the file has that column or is written out in lines."""
    if isinstance(content, bytes) or "\n" in content or "DateUpdated" in content:
        return content
    header, *rows = content.split(" | ")
    return " | ".join([f"{header},DateUpdated", *(f"{row},2026-01-01" for row in rows)])


class HmisTest(EbbTest):
    def export(self, cover=None, **files):
        """Makes an export. `cover` changes values of Export.csv."""
        values = {**COVER, **(cover or {})}
        return self.deliver({"Export.csv": f"{','.join(values)} | {','.join(values.values())}"},
                            **{name: dated(content) for name, content in files.items()})

    def send(self, *flags, path=None, status=0, says=()):
        """Imports `path`, or else the latest export."""
        return self.ebb("hmis", "import", path or self.data, "--now", NOW, *flags, status=status, says=says)

    def upload(self, *flags, cover=None, status=0, says=(), **files):
        self.export(cover, **files)
        return self.send(*flags, status=status, says=says)

    def add_user(self, name, rights, *flags):
        self.ebb("user", "add", name, "--agency", "O1", "--rights", rights or "none", *flags)

    def assert_outcome(self, expected, table=None):
        """The latest run's entries outside Export, as "KEY ACTION REASON | ..."."""
        only = f"table_name = '{table}'" if table else "table_name <> 'Export'"
        self.assert_rows("SELECT concat_ws(' ', key, action, reason) FROM ebb.journal "
                         f"WHERE run = (SELECT max(run) FROM ebb.runs) AND {only} ORDER BY ALL", expected)
