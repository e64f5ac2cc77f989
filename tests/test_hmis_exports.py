"""Whole exports: their senders, versions and packaging, and the bundled script."""
import csv
import subprocess
import zipfile

from harness import EBB, for_seeds
from hmis_support import COVER, NOW, HmisTest

from generate import Changes, generate, layouts


class Senders(HmisTest):
    def test_a_new_warehouse_has_small_blocks_and_an_erasure_keeps_them(self):
        self.upload(Client="PersonalID | 1 | 2")
        self.ebb("erase", "Client", "1", "--yes")
        self.assert_rows("SELECT max(block_size) FROM pragma_database_size()", "65536")

    def test_sources_are_kept_apart(self):
        for source, name in (("north", "Ann"), ("south", "Bo")):
            self.upload("--source", source, cover={"ImplementationID": source}, Client=f"PersonalID,FirstName | 1,{name}",
                        Enrollment=f"EnrollmentID,PersonalID | e-{source},1")
        self.upload("--source", "south", cover={"ImplementationID": "south"}, Client="PersonalID,DateDeleted | 1,2026-02-01")
        self.assert_rows("SELECT SourceSystem, FirstName FROM Client", "north,Ann")
        self.assert_rows("SELECT system, key FROM ebb.journal WHERE action = 'deleted' ORDER BY 2", "south,1 | south,e-south")
        north = self.ebb("why", "Client", "1", "--source", "north", says=["is live", "e-north"])
        self.assertNotRegex(north.out, "south|[Rr]un [23]")
        self.ebb("why", "Client", "1", "--source", "south", says="ebb restore Client 1 --source south")
        self.ebb("why", "Client", "1", says=["not in the table", "add --source north"])
        self.ebb("restore", "Client", "1", status=1, says="--source")
        self.ebb("restore", "Client", "1", "--source", "south")
        self.assert_rows("SELECT count(*) FROM Enrollment", "2")

    def test_exported_children_are_of_the_parent_s_source(self):
        for source in ("north", "south"):
            self.upload("--source", source, Client="PersonalID | 1", Enrollment=f"EnrollmentID,PersonalID | e-{source},1")
        self.ebb("export", "source.Client", "--where", "SourceSystem = 'north'", "--with-children", "--to", "out")
        with (self.folder / "out" / "Enrollment.csv").open(newline="") as file:
            self.assertEqual([row["EnrollmentID"] for row in csv.DictReader(file)], ["e-north"])

    def test_a_source_has_one_sender(self):
        self.upload(cover={"ImplementationID": ""})
        self.upload(cover={"ImplementationID": "", "SourceID": "XX-501"}, status=1, says="SourceID 'XX-501'")
        self.upload()
        self.upload(cover={"SourceID": "XX-501", "ImplementationID": " db1"})
        with self.unchanged():
            self.upload(cover={"HashStatus": "4"}, status=1, says=["HashStatus 4", "--source", "--rebind"])
            self.upload(cover={"ImplementationID": "db2"}, status=1, says=["'db1'", "'db2'", "--source", "--rebind"])
        self.send("--rebind")
        self.upload(status=1, says="--rebind")

    def test_the_records_choose_among_several_rows_of_export_csv(self):
        rows = [{**COVER, "ExportID": "x0", "ExportDirective": "1"}, COVER, {**COVER, "ExportID": "x2", "HashStatus": "4"}]
        cover = "".join(",".join(row) + "\n" for row in [COVER, *(row.values() for row in rows)])
        self.upload("--replace", Export=cover, Client="PersonalID,ExportID | c1,x1")
        self.assert_rows("SELECT hash_status FROM ebb.senders", "1")
        self.upload("--replace", Export=cover, Client="PersonalID,ExportID | c1,x0", status=1, says="delta")
        self.upload("--replace", Export=cover, Client="PersonalID,ExportID | c1,x0 | c2,x1", status=1, says="several rows")
        self.send()
        self.upload("--replace", Export=b"", Client="PersonalID | c3", status=1, says="Export.csv is missing")
        self.send()
        self.assert_rows("SELECT count(*) FROM Client", "3")


class Packaging(HmisTest):
    def pack(self, files):
        with zipfile.ZipFile(self.folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return self.folder / "export.zip"

    def test_one_warehouse_takes_all_three_years(self):
        self.upload(Client="PersonalID,Female,Ethnicity | c1,1,1", HealthAndDV="HealthAndDVID,DomesticViolenceVictim | h1,1",
                    IncomeBenefits="IncomeBenefitsID,VAMedicalServices,NoVAMedReason | i1,0,2")
        self.upload(Client="PersonalID,Woman,HispanicLatinaeo | c1,1,1")
        self.upload(Client="PersonalID,Sex | c1,0")
        self.assert_rows("SELECT Female, Woman, HispanicLatinao, Sex, DomesticViolenceSurvivor, VHAServices, NoVHAReason "
                         "FROM Client, HealthAndDV, IncomeBenefits", "1,1,1,0,1,0,2")

    def test_an_untidy_export_loads_whole(self):
        self.send(path=self.pack({
            "out/client.CSV": '\ufeffdob,PERSONALID,FirstName\r\n\r\n1/2/1980,c1,"A ""B"", C"\r\n,,\r\n1980-01-02 00:00:00,c2,""Bo""\n',
            "out/Enrollment.csv": "EnrollmentID,PersonalID,DateUpdated\ne1,c1,2026-01-01 10:30\ne2,nobody,2026-01-01\ne3,c",
            "out/Exit.csv": "", "out/Event.csv": "EventID\n", "out/CustomThing.csv": "a\n1\n",
            "__MACOSX/out/._Client.csv": "\0\5"}), says="CustomThing.csv")
        self.assert_rows("SELECT PersonalID, DOB, FirstName FROM Client ORDER BY 1", 'c1,1980-01-02,A "B", C | c2,1980-01-02,Bo')
        self.assert_outcome("e1 inserted | e2 inserted | e3 ignored invalid", "Enrollment")

    def test_a_7_zip_archive_may_be_called_zip(self):
        self.export(Client="PersonalID | c1")
        subprocess.run(["cmake", "-E", "tar", "cf", self.folder / "export.zip", "--format=7zip", "Export.csv", "Client.csv"],
                       cwd=self.data, check=True)
        self.send(path="export.zip")
        self.assert_rows("SELECT PersonalID FROM Client", "c1")

    def test_the_files_may_lie_deep_in_the_zip(self):
        self.send(path=self.pack({"README.txt": "hello", "a/notes.pdf": "%PDF", "a/b/Client.csv": "PersonalID\nc1\n"}))
        self.send(path=self.pack({"Client.csv": "PersonalID\nc2\n", "old/Exit.csv": "ExitID\nx1\n"}), says="old/Exit.csv")
        self.assert_rows("SELECT count(*), (SELECT count(*) FROM Exit) FROM Client", "2,0")

    def test_a_file_without_a_header_or_a_key_spoils_only_itself(self):
        self.upload(Client="PersonalID | c1", Services="s1,e1,c1\ns2,e1,c1\n", Exit="EnrollmentID,ExitDate | e1,2025-01-01",
                    says=["Services.csv", "Exit.csv"])
        self.assert_rows("SELECT PersonalID, (SELECT count(*) FROM Services), (SELECT count(*) FROM Exit) FROM Client", "c1,0,0")

    def test_what_is_no_export_changes_nothing(self):
        whole = self.pack({"Client.csv": "PersonalID\n" + "".join(f"{n}\n" for n in range(5000))}).read_bytes()
        for name, content, says in (("cut.zip", whole[:len(whole) // 2], "cut.zip"), ("text.zip", b"hello", "text.zip"),
                                    ("Client.csv", b"PersonalID\n1\n", "folder or zip")):
            self.send(path=self.write(name, content), status=1, says=says)
        self.send(path=self.pack({"Orders.csv": "id\n1\n"}), status=1, says="Export.csv")
        self.send(path="nowhere", status=1, says="cannot read the export nowhere")
        self.assertFalse(self.db.exists())


class Scripts(HmisTest):
    def test_the_printed_rules_are_an_ordinary_script(self):
        self.script(self.ebb("hmis", "script").out)
        self.ebb("check", "main.hrf", says=["delete-any-client", "No errors"])
        self.export(Client="PersonalID,DateDeleted | c1, | c2, | c2,2026-02-01")
        self.again("--source", "north", "--now", NOW)
        self.assert_rows("SELECT PersonalID, SourceSystem FROM Client", "c1,north")

    def test_clauses_that_cannot_work_are_refused(self):
        for clauses, says in (("MAXFUTURE[1]", "LENIENT"), ("SUPERSEDABLE", "DELETEDAT and a LUD"), ("STAMP[t]", "DELETETYPE[SOFT]"),
                              ("TRACKDELETES RIGHTS['a']", "without TRACKDELETES"), ("PARENT[P[id] MATCHING [p]]", "both have a SENDER"),
                              ("OUTDATEDIF(EXISTS(STORED Z AS z WHERE z.id = id))", "imported before this one")):
            self.script(f"""IMPORT SOURCE P PRIMARYKEY[id] SENDER[s]
                            IMPORT SOURCE T PRIMARYKEY[id] {clauses}
                            IMPORT SOURCE Z PRIMARYKEY[id]""")
            self.ebb("check", "main.hrf", status=1, says=["main.hrf:2:", says])

    def test_the_owners_datasets_follow_every_later_import(self):
        self.script("""DEFINE DATASET Load ROWSOURCE Enrollment;
                         THIS = Enrollment[ProjectID]; THIS[n] = COUNT(*); GROUPBY[ProjectID];
                       END""")
        self.upload("--script", "main.hrf", Enrollment="EnrollmentID,ProjectID | e1,P1 | e2,P1")
        (self.folder / "main.hrf").unlink()
        self.upload(Enrollment="EnrollmentID,DateDeleted | e1,2026-02-01")
        self.assert_rows('SELECT * FROM "Load"', "P1,1")
        self.ebb("restore", "Enrollment", "e1")
        self.assert_rows('SELECT * FROM "Load"', "P1,2")


@for_seeds(1)
class MadeUp(HmisTest):
    def live_records(self, folder, files):
        """Without their ExportID, which an unchanged record keeps from the export that brought it."""
        records = {}
        for name in files:
            with (folder / f"{name}.csv").open(newline="") as file:
                records[name] = sorted(row[:-1] for row in list(csv.reader(file))[1:] if not row[-2])
        return records

    def check_the_live_rows_equal_the_latest_export_on_both_paths(self, seed):
        first, later = self.folder / "first.zip", self.folder / "later"
        generate(first, 1500, seed, ebb=EBB)
        generate(later, 1500, seed, Changes.of(0.3, missing=0.05), ebb=EBB)
        self.send(path=first)
        loaded, outcomes = self.db.read_bytes(), []
        files = {name: list(layout)[:-1] for name, layout in layouts(EBB).items() if name != "Export"}
        for flags in (["--no-fast-path"], []):
            self.db.write_bytes(loaded)
            tables = self.send("--replace", "--json", *flags, path=later).json["tables"]
            with self.client() as db:
                outcomes.append(db.rows("FROM ebb.journal ORDER BY ALL"))
                stored = {name: sorted([value or "" for value in row] for row in db.rows(f'SELECT {", ".join(columns)} FROM main."{name}"'))
                          for name, columns in files.items()}
            self.assertEqual(stored, self.live_records(later, files))
        self.assertEqual(*outcomes)
        self.assertLess(tables["Disabilities"]["parsed"], tables["Disabilities"]["records"] / 2)
        self.send("--replace", path=later)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run = 3 AND action <> 'ignored'", "0")
