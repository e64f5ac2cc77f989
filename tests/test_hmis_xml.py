"""HMIS XML: the same tables as CSV, and records that fold into one row."""
import gzip
import random
import re
import subprocess
import sys
import zipfile

from harness import EBB, ROOT, for_seeds
from hmis_documents import HUD, document, element, export_date, records_of_export
from hmis_support import HmisTest

ID_NAMES = {"Client": "PersonalID", "AssessmentQuestions": "AssessmentQuestionID", "VASHExitReason": "VashExitReasonID"}


def day(number):
    return f"2026-01-{number:02}T00:00:00" if isinstance(number, int) else number


def record(kind, key, updated=1, deleted=None, on=None, **children):
    """Dates are days of January. `on` is the information date of a merged record."""
    occasion = {"informationDate": f"2025-06-{on:02}", "dataCollectionStage": "1"} if on else {}
    return element(kind, {"dateUpdated": day(updated), "dateDeleted": day(deleted), **occasion},
                   {ID_NAMES.get(kind, f"{kind}ID"): key, **children})


HOUSEHOLD = [record("Project", "P1", OrganizationID="O1"), record("Client", "C1", FirstName="Ann"),
             record("Enrollment", "E1", PersonalID="C1", ProjectID="P1", EntryDate="2025-03-01-05:00")]


def employment(key="1", updated=1, deleted=None, on=1, value=1):
    return record("Employment", key, updated, deleted, on, EnrollmentID="E1", Employed=value)


def education(key="2", updated=1, deleted=None, on=1, value=5):
    return record("Education", key, updated, deleted, on, EnrollmentID="E1", LastGradeCompleted=value)


def move_in(key="m1", updated=1, deleted=None, date="2025-04-01"):
    return record("MoveInDate", key, updated, deleted, EnrollmentID="E1", MoveInDate=date)


class XmlTest(HmisTest):
    def post(self, *records, flags=(), status=0, says=(), **cover):
        self.data = self.write("export.xml", document(records, **cover))
        return self.send(*flags, status=status, says=says)

    def assert_merged(self, expected):
        self.assert_rows("SELECT EmploymentEducationID, Employed, LastGradeCompleted FROM EmploymentEducation ORDER BY 1", expected)

    def assert_enrollment(self, expected):
        self.assert_rows("SELECT EntryDate, MoveInDate, day(DateUpdated) FROM Enrollment", expected)


class SameTables(XmlTest):
    def test_an_export_gives_the_same_tables_as_xml_and_as_csv(self):
        def tables(db):
            names = [path.stem for path in self.folder.glob("csv/*.csv") if path.stem != "Export"]
            self.db = self.folder / db
            with self.client() as client:
                return {name: client.rows(f'SELECT * EXCLUDE (ExportID) FROM main."{name}" ORDER BY 1') for name in names}

        for flags in [(), ("--later", "20")]:
            subprocess.run([sys.executable, ROOT / "examples/hmis/generate.py", self.folder / "csv", "--ebb", EBB, *flags],
                           check=True, capture_output=True)
            made, records = export_date(self.folder / "csv"), list(records_of_export(self.folder / "csv", bool(flags)))
            random.Random(1).shuffle(records)
            self.send("--db", "csv.duckdb", path=self.folder / "csv")
            result = self.post(*records, made=made, flags=("--db", "xml.duckdb"))
            self.assertNotIn("unknown", result.text)
            expected = tables("csv.duckdb")
            self.assertGreater(len(expected["IncomeBenefits"]), 10)
            for name, rows in tables("xml.duckdb").items():
                self.assertEqual(rows, expected[name], name)

    def test_missing_columns_are_looked_up_in_the_document_or_the_warehouse(self):
        self.post(record("Inventory", "I1", ProjectCoCID="K1"), record("Exit", "X1", EnrollmentID="E1"), *HOUSEHOLD,
                  record("ProjectCoC", "K1", ProjectID="P1", CoCCode="XX-500"))
        self.post(employment(), record("Inventory", "I2", ProjectCoCID="K1"))
        self.assert_rows("SELECT PersonalID, ExportID FROM Exit UNION ALL SELECT PersonalID, ExportID FROM EmploymentEducation",
                         "C1,x1 | C1,x1")
        self.assert_rows("SELECT ProjectID, CoCCode FROM Inventory", "P1,XX-500 | P1,XX-500")

    def test_each_schema_leaves_the_columns_that_it_lacks(self):
        self.upload(Client="PersonalID,Sex,MiddleName | C1,1,May")
        self.post(record("Client", "C1", 2, Ethnicity=1), *HOUSEHOLD[2:], space=HUD.format(2022), *[
            record("DomesticViolence", "1", on=1, EnrollmentID="E1", DomesticViolenceVictim=1),
            record("EnrollmentCoC", "1", on=1, EnrollmentID="E1", CoCCode="XX-500")])
        self.post(record("Client", "C1", 3, HispanicLatinaeo=1), space="http://www.clarityhumanservices.com/schema/2024/1/HUD_HMIS.xsd")
        self.assert_rows("SELECT Sex, MiddleName, Ethnicity, HispanicLatinao FROM Client", "1,,1,1")
        self.assert_rows("SELECT DomesticViolenceSurvivor, ProjectID FROM HealthAndDV, EnrollmentCoC", "1,P1")


class Fragments(XmlTest):
    def test_deleting_a_fragment_clears_only_its_columns(self):
        self.post(move_in(updated=3), *HOUSEHOLD)
        self.assert_enrollment("2025-03-01,2025-04-01,3")
        self.post(record("MoveInDate", "m1", 3, 5))
        self.assert_outcome("E1 updated")
        self.assert_enrollment("2025-03-01,,5")
        self.post(move_in(updated=3), *HOUSEHOLD)
        self.assert_enrollment("2025-03-01,,5")
        self.post(move_in(updated=3), made=day(6))
        self.assert_enrollment("2025-03-01,2025-04-01,5")

    def test_each_part_is_judged_by_its_own_date(self):
        self.post(*HOUSEHOLD, move_in(updated=9))
        self.post(record("Enrollment", "E1", 4, PersonalID="C1", ProjectID="P1", EntryDate="2025-03-02"))
        self.assert_enrollment("2025-03-02,2025-04-01,9")
        self.post(move_in(updated=2, deleted=8))
        self.assert_outcome("E1 ignored outdated")

    def test_deleting_a_replaced_fragment_spares_its_successor(self):
        self.post(*HOUSEHOLD, move_in())
        self.post(move_in("m2", 2, date="2025-05-01"))
        self.post(move_in(deleted=3))
        self.assert_enrollment("2025-03-01,2025-05-01,2")

    def test_a_fragment_neither_makes_nor_revives_a_row(self):
        self.post(move_in(), says="1 MoveInDate record, from line 3")
        self.post(*HOUSEHOLD, move_in())
        self.post(record("Enrollment", "E1", 1, 2), move_in(deleted=2))
        self.post(move_in(updated=9), made=day(9), says="Skipped")
        self.assert_rows("SELECT ISDELETED, MoveInDate FROM source.Enrollment", "true,2025-04-01")

    def test_newer_csv_is_not_overwritten(self):
        self.post(*HOUSEHOLD, move_in())
        self.upload(Enrollment="EnrollmentID,MoveInDate,DateUpdated | E1,2025-09-09,2026-01-05")
        self.post(record("DateOfEngagement", "d1", 6, EnrollmentID="E1", DateOfEngagement="2025-03-03"))
        self.post(*HOUSEHOLD, move_in())
        self.assert_enrollment("2025-03-01,2025-09-09,6")

    def test_only_replace_clears_a_part_that_a_full_export_lacks(self):
        self.post(*HOUSEHOLD, move_in(), employment(), education())
        self.post(*HOUSEHOLD, education(), directive=2, made=day(5))
        self.assert_outcome("")
        self.post(*HOUSEHOLD, education(), directive=2, made=day(5), flags=["--replace"])
        self.assert_enrollment("2025-03-01,,1")
        self.assert_merged("1,,5")


@for_seeds(1)
class Merged(XmlTest):
    def check_parts_sent_in_any_batches_leave_their_newest_versions(self, seed):
        rng = random.Random(seed)
        self.post(*HOUSEHOLD)
        model, history = {}, []
        for today in range(2, 9):
            batch = []
            for make, on in rng.sample([(make, on) for make in (employment, education) for on in (1, 2, 3)], 3):
                key = str(on if make is employment else 4 - on)  # the kinds' IDs clash
                live = model.get((make, on)) is None or rng.random() < 0.4
                model[make, on] = today if live else None
                batch.append(make(key, today, None if live else today, on, today))
            history += batch
            self.post(*rng.sample(batch + history[:3], 6), flags=["--max-deletes", "100"])
            rows = [(on, model.get((employment, on)), model.get((education, on))) for on in (1, 2, 3)]
            self.assert_rows("SELECT day(InformationDate), Employed, LastGradeCompleted FROM EmploymentEducation ORDER BY 1",
                             " | ".join(",".join(str(value or "") for value in row) for row in rows if row[1] or row[2]))
            self.post(*rng.sample(history, 3))
            self.assert_rows("SELECT count(*) FROM ebb.journal WHERE action <> 'ignored' AND run = (SELECT max(run) FROM ebb.runs)", "0")

    def test_a_row_keeps_its_id_and_goes_with_its_last_part(self):
        self.post(*HOUSEHOLD, employment("10"), education("9"))
        self.assert_merged("9,1,5")
        self.post(record("Education", "9", 1, 2))
        self.assert_merged("9,1,")
        self.post(record("Employment", "10", 1, 3))
        self.assert_outcome("9 deleted directive")
        self.assert_rows("SELECT Employed, day(DateDeleted) FROM source.EmploymentEducation", "1,3")
        self.post(education("9", 4, value=6))
        self.assert_outcome("9 restored returned")
        self.assert_merged("9,,6")

    def test_a_part_of_a_row_that_came_as_csv(self):
        self.post(*HOUSEHOLD)
        self.upload(EmploymentEducation="EmploymentEducationID,EnrollmentID,InformationDate,DataCollectionStage,Employed,"
                                        "LastGradeCompleted | 1,E1,2025-06-01,1,1,5")
        self.post(education("7", deleted=2))
        self.assert_merged("1,1,")
        self.post(employment("8", deleted=3))
        self.assert_outcome("1 deleted directive")

    def test_no_record_is_lost_to_another_s_id_or_occasion(self):
        self.post(*HOUSEHOLD, employment("1"), employment("2", value=0), education("2"), education("1", on=2))
        self.assert_merged("1,,5 | 1-Employment,1, | 2,0,5")
        self.post(record("Education", "77", 1, 2))
        self.assert_outcome("77 ignored unmatched")

    def test_a_part_takes_the_right_that_its_row_would(self):
        self.post(*HOUSEHOLD, employment(), education())
        self.add_user("far", "delete-any-agency-programs")
        self.add_user("near", "delete-agency-programs")
        self.post(employment(deleted=2), flags=["--user", "far"], says="1 ignored")
        self.assert_outcome("1 ignored denied")
        self.ebb("results", says="export.xml line 3: the user lacks the right to delete its Employment")
        self.post(*HOUSEHOLD, education(), directive=2, made=day(5), flags=["--user", "far", "--replace"])
        self.post(employment(deleted=2), education(deleted=2), flags=["--user", "far"])
        self.assert_outcome("1 ignored denied")
        self.assert_merged("1,1,5")
        self.post(employment(deleted=2), flags=["--user", "near"])
        self.assert_merged("1,,5")

    def test_an_early_deletion_is_remembered_only_with_the_right_to_it(self):
        self.post(*HOUSEHOLD)
        self.add_user("kim", "")
        self.post(employment(deleted=9), move_in(deleted=9), flags=["--user", "kim"])
        self.post(employment(), education())
        self.assert_merged("1,1,5")

    def test_a_part_with_a_bad_date_is_invalid_and_deletes_nothing(self):
        self.post(*HOUSEHOLD, employment(), education())
        for bad in [employment(deleted="soon"), employment(deleted="NA"),
                    employment(deleted="2026-12-02T00:00:01"), employment(updated="2099-01-01T00:00:00")]:
            self.post(bad)
            self.assert_outcome("1 ignored invalid")
        self.post(employment(updated="lately", deleted=2))
        self.assert_merged("1,,5")

    def test_a_rebuilt_table_starts_afresh(self):
        self.post(*HOUSEHOLD, employment(updated=5), education(updated=5))
        self.post(employment(value=0), flags=["--rebuild", "EmploymentEducation"])
        self.assert_merged("1,0,")

    def test_a_dry_run_remembers_nothing(self):
        self.post(*HOUSEHOLD, employment())
        with self.unchanged():
            self.post(employment(deleted=2), education(), flags=["--dry-run"])


class Documents(XmlTest):
    def test_a_document_of_deletions_alone_cascades(self):
        self.post(*HOUSEHOLD, employment())
        self.post(record("Client", "C1", None, 2))
        self.assert_outcome("1 deleted cascade | C1 deleted directive | E1 deleted cascade")
        self.assert_rows("SELECT FirstName FROM source.Client", "Ann")

    def test_a_question_older_than_its_stored_assessment_is_outdated(self):
        def question(updated, answer, deleted=None):
            return record("AssessmentQuestions", "Q1", updated, deleted, AssessmentID="A1", EnrollmentID="E1", AssessmentAnswer=answer)
        self.post(*HOUSEHOLD, record("Assessment", "A1", 5, EnrollmentID="E1"), question(1, "first"))
        self.post(question(4, "old"))
        self.assert_outcome("Q1 ignored outdated")
        self.post(question(5, "new", deleted=6))
        self.assert_rows("SELECT AssessmentAnswer FROM AssessmentQuestions", "new")

    def test_unknown_elements_are_reported(self):
        self.post(record("Client", "C1", Shoe=9), "<Pets><Client/></Pets>", says="Client/Shoe, Export/Pets")
        self.assert_outcome("C1 inserted")

    def test_the_sender_and_its_hashing_are_checked(self):
        self.post('<h:Client><h:PersonalID>C1</h:PersonalID><h:SSN h:hashStatus="4">ab</h:SSN></h:Client>')
        self.assert_rows("SELECT HashStatus, ExportEndDate, SourceID FROM Export", "4,2025-12-31,XX-500")
        self.post(record("Client", "C1", 1, 2))
        self.post(sender="db2", status=1, says="--source")

    def test_a_document_may_be_compressed(self):
        self.send(path=self.write("export.xml.gz", gzip.compress(document(HOUSEHOLD).encode())))
        self.assert_rows("SELECT PersonalID FROM Client", "C1")

    def test_a_document_may_be_in_a_zip(self):
        with zipfile.ZipFile(self.folder / "upload.zip", "w") as archive:
            archive.writestr("out/export.xml", document(HOUSEHOLD))
            archive.writestr("README.txt", "hello")
        self.send("--encoding", "latin-1", path="upload.zip", status=2, says="declares its own encoding")
        self.send(path="upload.zip")
        self.assert_rows("SELECT PersonalID FROM Client", "C1")

    def test_the_journal_names_the_lines_of_the_document(self):
        self.post(*HOUSEHOLD, record("Enrollment", "E2", ProjectID="P1", EntryDate="2025-03-01"))
        self.post(*HOUSEHOLD, record("Client", "C2", FirstName="a\nb"), record("Client", "C3", DOB="never"), move_in(updated=2),
                  record("Client", "C4", 1, 2), directive=2, made=day(5), flags=["--replace"])
        self.assert_rows("SELECT key, cause FROM ebb.journal WHERE run = 2 AND key IN ('C2', 'C3', 'C4', 'E2') ORDER BY 1",
                         "C2,export.xml line 6 | C3,export.xml line 8: DOB is not a date | C4,export.xml line 10 | E2,export.xml")

    def test_a_broken_document_changes_nothing(self):
        self.post(*HOUSEHOLD)
        whole = document([record("Client", "C1", 1, 2), employment()])
        second = re.search("<h:Source>.*</h:Source>", document([], sender="db2"), re.S)[0]
        with self.unchanged():
            for text, says in [(whole[:-20], "cut off"), (b"", "cut off"), (whole.replace("</h:Client>", ""), "mismatch"),
                               ("<html/>", "not HMIS XML"), ("<Sources><Source/></Sources>", "no Export"),
                               (whole.replace("\n", '<!DOCTYPE a [<!ENTITY e "x">]>', 1), "entity"),
                               (whole.replace("</h:Client>", "<h:PersonalID>C2</h:PersonalID></h:Client>"), "two different values"),
                               (whole.replace("</h:Source>", "</h:Source>" + second), "another system")]:
                self.send(path=self.write("broken.xml", text), status=1, says=["broken.xml", says])
