"""What an HMIS import does with each record. An import is slow to start, so each holds many cases."""
from hmis_support import PROJECTS, UNDER_ENROLLMENT, HmisTest

PROTECTED = {name: f"{name}ID" for name in ("Affiliation", "Funder", "Inventory", "Project", "ProjectCoC", "Organization",
                                            "User", "HMISParticipation", "CEParticipation")}
PROTECTED["AssessmentResults"] = "AssessmentResultID"


class Directives(HmisTest):
    def test_which_files_can_be_deleted_from(self):
        deletable = {"Client": "PersonalID", "Enrollment": "EnrollmentID",
                     **{name: key for name, (key, _) in UNDER_ENROLLMENT.items()}}
        keys = {**deletable, **PROTECTED, "AssessmentQuestions": "AssessmentQuestionID"}
        self.upload(**{name: f"{key} | 1" for name, key in keys.items()})
        self.upload(**{name: f"{key},DateDeleted | 1,2026-02-01" for name, key in keys.items()})
        for reason, names in (("directive", deletable), ("protected", PROTECTED)):
            self.assert_rows(f"SELECT table_name FROM ebb.journal WHERE reason = '{reason}' ORDER BY 1", " | ".join(sorted(names)))
        counts = ", ".join(f'(SELECT count(*) FROM main."{name}" WHERE DateDeleted IS NULL)' for name in keys)
        self.assert_rows(f"SELECT {counts}", ",".join(str(int(name not in deletable)) for name in keys))

    def test_a_client_takes_everything_under_it_along(self):
        under = {name: f"{key},EnrollmentID | 1,e1 | 2,e2" for name, (key, _) in UNDER_ENROLLMENT.items()}
        under["AssessmentQuestions"] = "AssessmentQuestionID,AssessmentID | 1,1 | 2,2"
        under["AssessmentResults"] = "AssessmentResultID,AssessmentID | 1,1 | 2,2"
        self.upload(Client="PersonalID | c1 | c2", Enrollment="EnrollmentID,PersonalID | e1,c1 | e2,c2", **under)
        self.upload(Client="PersonalID,DateDeleted | c1,2026-02-03 04:05:06 | c9,2026-02-03")
        self.assert_outcome("c1 deleted directive | c9 ignored unmatched", "Client")
        self.assert_rows("SELECT PersonalID, ISDELETED FROM source.Client ORDER BY 1", "c1,true | c2,false")
        states = " UNION ALL ".join(f'SELECT ISDELETED, DateDeleted FROM source."{name}"' for name in ["Enrollment", *under])
        self.assert_rows(f"SELECT *, count(*) FROM ({states}) GROUP BY ALL ORDER BY 1", "false,,14 | true,2026-02-03 04:05:06,14")

        self.ebb("why", "Client", "c1", says=["Client c1 is deleted", "Services 1 was inserted", "AssessmentQuestions 1 was "
                                              "deleted: below a deleted parent (Assessment 1, as of 2026-02-03 04:05:06)"])
        self.ebb("results", says="Client,default,c9,ignored,unmatched,\"marked as deleted, but not in the table\",Client.csv line 3")
        self.ebb("restore", "Client", "c1", "--now", "2026-12-02")
        self.assert_rows(f"SELECT *, count(*) FROM ({states}) GROUP BY ALL", "false,,28")
        self.send()
        self.assert_outcome("c1 ignored outdated | c9 ignored unmatched")

    def test_a_directive_and_its_other_fields_are_judged_apart(self):
        self.upload(Client="PersonalID,FirstName,LastName,DateUpdated" + "".join(f" | c{n},Ann,Oak,2026-02-01" for n in range(1, 7)))
        self.upload(Client="""PersonalID,FirstName,LastName,DOB,DateUpdated,DateDeleted
c1,Bo,,,2026-03-01,2026-03-02
c2,Bo,,,2026-01-01,2026-03-02
c3,Bo,,,2026-03-01,2026-01-15
c4,Bo,,,2026-01-01,2026-01-15
c5,Bo,,never,2026-03-01,2026-03-02
c6,Bo,,,2026-04-01,2026-03-02
""")
        self.assert_rows("SELECT PersonalID, FirstName, LastName, DateDeleted::DATE FROM source.Client ORDER BY 1",
                         "c1,Bo,Oak,2026-03-02 | c2,Ann,Oak,2026-03-02 | c3,Bo,Oak, | c4,Ann,Oak, | c5,Ann,Oak,2026-03-02 | "
                         "c6,Bo,Oak,2026-03-02")
        self.assert_outcome("c1 deleted directive | c2 deleted directive | c2 ignored outdated | c3 ignored outdated | "
                            "c3 updated | c4 ignored outdated | c5 deleted directive | c5 ignored invalid | c6 deleted directive")

    def test_coming_back(self):
        clients = "PersonalID,DateUpdated,DateDeleted"
        self.upload(Client="PersonalID | c1 | c2 | c3 | c4", Enrollment="EnrollmentID,PersonalID | e1,c1 | e2,c2 | e4,c4")
        first = self.data
        self.upload(Client="PersonalID,DateDeleted" + "".join(f" | c{n},2026-02-01" for n in range(1, 6)))
        self.send(path=first)
        self.assert_rows("SELECT (SELECT count(*) FROM Client), (SELECT count(*) FROM Enrollment)", "0,0")
        self.upload(Client=f"{clients} | c1,2026-02-02, | c5,2026-01-01,")
        self.assert_outcome("c1 restored returned | c5 ignored outdated | e1 restored cascade")
        self.upload(cover={"ExportDate": "2026-03-01"}, Enrollment="EnrollmentID,PersonalID | e4,c4",
                    Client=f"{clients} | c2,2026-01-01, | c3,2026-01-01, | c3,2026-01-01,2026-02-01 | c5,2026-01-01,")
        self.assert_rows("SELECT PersonalID FROM Client UNION ALL SELECT EnrollmentID FROM Enrollment ORDER BY 1",
                         "c1 | c2 | c5 | e1 | e2")

    def test_an_assessment_with_a_newer_update_is_not_deleted(self):
        header = "AssessmentID,AssessmentLocation,DateUpdated,DateDeleted"
        self.upload(Assessment="AssessmentID,AssessmentLocation | a1,here | a2,here")
        self.upload(Assessment=f"{header} | a1,there,2026-02-01,2026-03-01 | a2,,2026-01-01,2026-03-01 | a3,,2026-02-01,2026-03-01")
        self.assert_outcome("a1 ignored superseded | a1 updated | a2 deleted directive | a3 ignored unmatched")
        self.send()
        self.assert_outcome("a1 ignored superseded | a3 ignored unmatched")
        self.assert_rows("SELECT AssessmentID, AssessmentLocation, DateDeleted FROM Assessment", "a1,there,")
        self.upload(Assessment=f"{header} | a1,there,2026-02-01,2026-03-02")
        self.assert_outcome("a1 deleted directive")

    def test_a_question_is_as_old_as_its_assessment(self):
        header = "AssessmentQuestionID,AssessmentID,AssessmentAnswer,DateUpdated,DateDeleted"
        self.upload(Assessment="AssessmentID,AssessmentDate | a1,2025-06-01 | a2,2025-06-01 | a3,2025-06-01",
                    AssessmentQuestions=header + "".join(f" | q{n},a{n},old,2026-01-01," for n in (1, 2, 3)))
        self.upload(Assessment="AssessmentID,AssessmentDate | a1,2025-06-01 | a2,2025-05-01",
                    AssessmentQuestions=f"{header} | q1,a1,new,2020-01-01,2026-02-01 | q2,a2,new,2026-03-01, | "
                                        "q3,a3,new,2020-01-01, | q4,a1,new,2020-01-01,2026-02-01")
        self.assert_outcome("q1 updated | q2 ignored outdated | q3 updated | q4 inserted", "AssessmentQuestions")
        self.assert_rows("SELECT AssessmentAnswer, DateDeleted FROM AssessmentQuestions ORDER BY AssessmentQuestionID",
                         "new, | old, | new, | new,")

    def test_the_settings_protect_services_and_are_kept(self):
        header = "ServicesID,EnrollmentID,RecordType,TypeProvided,FAAmount,DateDeleted"
        self.upload("--settings", self.write("off", "# a comment\r\ndelete-services = no\r\n"), Enrollment="EnrollmentID | e1",
                    Services=f"{header} | s1,e1,141,1,, | s2,e1,141,11,, | s3,e1,144,1,,")
        self.upload(Services=f"{header} | s1,e1,141,2,5,2026-02-01 | s2,e1,141,11,,2026-02-01", says="protect all services")
        self.assert_outcome("s1 ignored protected | s1 updated | s2 ignored protected")
        self.send("--settings", self.write("long", "long-term-services = 141:2, 141:1\n"))
        self.assert_outcome("s1 ignored protected | s2 deleted directive")
        self.upload(Enrollment="EnrollmentID,DateDeleted | e1,2026-02-01", says="long-term services: 141:2 141:1")
        self.assert_outcome("e1 deleted directive | s1 deleted cascade | s3 deleted cascade")
        for line in ("delete-services = maybe", "long-term-services = 141", "delete-service = no", "no"):
            self.send("--settings", self.write("bad", f"\n{line}\n"), status=1, says=f"bad, line 2: '{line}'")


class Records(HmisTest):
    def test_updates(self):
        self.upload(Client="PersonalID,FirstName,LastName,ExportID" + "".join(f" | {n},Ann,Oak,x1" for n in ("01", "1", "2")))
        self.upload(Client="PersonalID,FirstName,LastName,DateUpdated,ExportID | 01,Ann,Oak,2026-01-01,x2 | "
                           "1,,Oak,2026-02-01,x2 | 2,Bo,Oak,2025-01-01,x2")
        self.assert_outcome("1 updated | 2 ignored outdated")
        self.upload(Client="PersonalID,FirstName,Shoe | 2,Cy,9", Pets="PetID | 1", says=["Shoe", "Pets.csv"])
        self.assert_rows("SELECT PersonalID, FirstName, LastName, ExportID FROM Client ORDER BY 1",
                         "01,Ann,Oak,x1 | 1,,Oak,x2 | 2,Cy,Oak,x1")

    def test_invalid_records_are_skipped_and_listed_without_their_values(self):
        result = self.upload(Client=f"""PersonalID,FirstName,DOB,VeteranStatus,DateUpdated,DateDeleted
c1,{'n' * 60},2/3/1980,,1/2/2026 13:05,
,secret,,0,2026-01-01,
c3,secret
c4,secret,secret,0,2026-01-01,
c5,secret,,1.5,2026-01-01,
c6,secret,,0,2026-12-03,
c7,secret,,0,2026-01-01,2026-12-03
c8,Ann,,0,2026-12-01 23:00,
"c9,secret,,0,2026-01-01,"
c10;secret;;0;2026-01-01;
""", says=["8 ignored: not valid", "blank required field", "FirstName 1"])
        self.assert_rows("SELECT PersonalID, length(FirstName), DOB, DateUpdated FROM source.Client ORDER BY 1",
                         "c1,60,1980-02-03,2026-01-02 13:05:00 | c8,3,,2026-12-01 23:00:00")
        listed = self.ebb("results", "--reason", "invalid", says=[
            "Client.csv line 3: PersonalID", "Client.csv line 4", "Client.csv line 5: DOB", "Client.csv line 6: VeteranStatus",
            "Client.csv line 7: DateUpdated lies in the future", "Client.csv line 8: DateDeleted lies in the future"])
        self.assertNotIn("secret", result.text + listed.text)

    def test_several_records_with_one_id(self):
        self.export(Client="""PersonalID,FirstName,DateUpdated,DateDeleted
c1,new,2026-01-03,
c1,old,2026-01-02,
c1,old,2026-01-02,
c2,,2026-01-01,2026-01-05
c2,Bo,2026-01-04,
c3,Cy,2026-01-06,
c3,,2026-01-01,2026-01-05
c4,Di,2026-01-01,
c4,Di,2026-01-01,
""")
        for _ in range(2):
            self.send()
            self.assert_rows("SELECT PersonalID, FirstName, ISDELETED FROM source.Client ORDER BY 1",
                             "c1,new,false | c2,Bo,true | c3,Cy,false | c4,Di,false")
        self.assert_rows("SELECT run, key FROM ebb.journal WHERE reason = 'duplicate' ORDER BY ALL",
                         "1,c1 | 1,c1 | 1,c4 | 2,c1 | 2,c1 | 2,c4")
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run = 2 AND action <> 'ignored'", "0")


class Replace(HmisTest):
    def test_the_scope_of_enrollments(self):
        header = "EnrollmentID,ProjectID,EnrollmentCoC,EntryDate,DateUpdated"
        sent = f"{header} | sent,P1,XX-500,2025-06-01,2026-01-01"
        stored = {"gone": "P1,XX-500,2025-12-31", "no-coc": "P1,,2020-01-01", "exited-within": "P1,XX-500,2024-01-01",
                  "exited-before": "P1,XX-500,2024-01-01", "began-after": "P1,XX-500,2026-01-01",
                  "other-coc": "P1,XX-501,2025-06-01", "none-sent": "P2,XX-500,2025-06-01",
                  "not-listed": "P3,XX-500,2025-06-01", "invalid": "P1,XX-500,2025-06-01",
                  "old-coc": "P1,,2025-06-01", "old-other-coc": "P1,,2025-06-01"}
        self.export(Client="PersonalID | c1", Project=PROJECTS,
                    Enrollment=sent + "".join(f" | {key},{rest},2026-01-01" for key, rest in stored.items()) +
                    " | newer,P1,XX-500,2025-06-01,2026-01-16",
                    EnrollmentCoC="EnrollmentCoCID,EnrollmentID,CoCCode | k1,old-coc,XX-500 | k2,old-other-coc,XX-501",
                    Exit="ExitID,EnrollmentID,ExitDate | x1,exited-within,2025-01-01 | x2,exited-before,2024-12-31")
        self.send()
        self.send("--source", "other")
        self.upload(Client="PersonalID | c2", Project=PROJECTS, says=["4 missing", "--replace"],
                    Enrollment=f"{sent} | new,P3,XX-500,2025-06-01,2026-01-01 | invalid,P1,XX-500,never,2026-01-01")
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE action = 'deleted'", "0")
        self.send("--replace")
        self.assert_outcome("exited-within deleted scope | gone deleted scope | invalid ignored invalid | k1 deleted cascade | "
                            "no-coc deleted scope | old-coc deleted scope | x1 deleted cascade")
        self.assert_rows("SELECT DISTINCT SourceSystem, DateDeleted FROM source.Enrollment WHERE ISDELETED",
                         "default,2026-01-15 00:00:00")

    def test_the_scope_of_records_under_an_enrollment(self):
        def files(*rows):
            return {name: " | ".join([f"{key},EnrollmentID,{day}", *rows]) for name, (key, day) in UNDER_ENROLLMENT.items()}

        self.upload(Enrollment="EnrollmentID | e1 | e2", AssessmentResults="AssessmentResultID,EnrollmentID | r1,e1 | r2,e1",
                    **files("sent,e1,2025-06-01", "gone,e1,2020-01-01", "later,e1,2026-01-01", "other,e2,2025-06-01"))
        self.upload("--replace", Enrollment="EnrollmentID | e1", AssessmentResults="AssessmentResultID,EnrollmentID | r1,e1",
                    **files("sent,e1,2025-06-01"))
        self.assert_outcome(" | ".join(["gone deleted scope"] * len(UNDER_ENROLLMENT)))

    def test_a_doubtful_file_or_export_deletes_nothing(self):
        def file(name, rows):
            return ",".join(UNDER_ENROLLMENT[name]) + f",EnrollmentID\n{rows}"

        both = "1,2025-06-01,e1\n2,2025-06-01,e1\n"
        self.upload(Enrollment="EnrollmentID | e1", **{name: file(name, both) for name in UNDER_ENROLLMENT})
        self.upload("--replace", Enrollment="EnrollmentID | e1", Exit=b"", Event=file("Event", ""), says="malformed",
                    Services=file("Services", "1,2025-06-01,e1\n3,2025-"))
        self.assert_outcome("3 ignored invalid")
        with self.unchanged():
            for cover, says in (({"ExportDirective": "1"}, "delta"), ({"ExportPeriodType": "1"}, "ExportPeriodType is 1"),
                                ({"ExportDirective": "delta"}, "no readable ExportDirective"),
                                ({"ExportEndDate": "soon"}, "ExportEndDate"), ({"ExportDate": "2030-01-01"}, "future")):
                self.upload("--replace", cover=cover, status=1, says=says)
        delta = self.upload(cover={"ExportDirective": "1"}, Enrollment="EnrollmentID | e1", Exit=file("Exit", "1,2025-06-01,e1\n"))
        self.assertNotIn("--replace", delta.text)
        self.upload("--replace", cover={"ExportDirective": ""}, Enrollment="EnrollmentID | e1", Exit=file("Exit", "1,2025-06-01,e1\n"))
        self.assert_outcome("2 deleted scope")
