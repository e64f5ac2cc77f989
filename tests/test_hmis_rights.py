"""Users, and what their rights let an upload do. Every user is at the agency O1, which has the project P1."""
from hmis_support import PROJECTS, HmisTest

PROGRAMS, ANY_PROGRAMS = "delete-agency-programs", "delete-any-agency-programs"
SERVICES, ANY_SERVICES = "delete-agency-services", "delete-any-agency-services"
DELETE_RIGHTS = ["delete-any-client", PROGRAMS, ANY_PROGRAMS, SERVICES, ANY_SERVICES]
PLACES = {"own": "P1", "other": "P2", "unknown": "P9"}


class RightsTable(HmisTest):
    """Each right by itself, against a client, an enrollment, an exit and a service in each place."""

    def assert_allows(self, rights, *allowed):
        def rows(header, row):
            return " | ".join([header, *(row.format(place, project) for place, project in PLACES.items())])

        self.upload(Project=PROJECTS, Client=rows("PersonalID", "client-{0}"),
                    Enrollment=rows("EnrollmentID,PersonalID,ProjectID", "enrollment-{0},,{1} | under-{0},,{1} | of-{0},client-{0},{1}"),
                    Exit=rows("ExitID,EnrollmentID", "exit-{0},under-{0}"),
                    Services=rows("ServicesID,EnrollmentID", "service-{0},under-{0} | with-{0},enrollment-{0}"))
        self.add_user("kim", rights)
        kinds = {"Client": "PersonalID", "Enrollment": "EnrollmentID", "Exit": "ExitID", "Services": "ServicesID"}
        self.upload("--user", "kim", **{name: rows(f"{key},DateDeleted", name.lower().rstrip("s") + "-{0},2026-02-01")
                                        for name, key in kinds.items()})
        expected = []
        for key in (f"{kind}-{place}" for kind in ("client", "enrollment", "exit", "service") for place in PLACES):
            expected.append(f"{key} deleted directive" if key in allowed else f"{key} ignored denied")
            kind, place = key.split("-")
            if key in allowed and kind in ("client", "enrollment"):  # a cascade needs no further right
                expected.append(f"{'of' if kind == 'client' else 'with'}-{place} deleted cascade")
        self.assert_outcome(" | ".join(sorted(expected)))

    def test_no_right(self):
        self.assert_allows("restore,approve")

    def test_any_client(self):
        self.assert_allows("delete-any-client", "client-own", "client-other", "client-unknown")

    def test_agency_programs(self):
        self.assert_allows(PROGRAMS, "enrollment-own", "exit-own")

    def test_any_agency_programs(self):
        self.assert_allows(ANY_PROGRAMS, "enrollment-other", "enrollment-unknown", "exit-other", "exit-unknown")

    def test_agency_services(self):
        self.assert_allows(SERVICES, "service-own")

    def test_any_agency_services(self):
        self.assert_allows(ANY_SERVICES, "service-other", "service-unknown")


class TwoSteps(HmisTest):
    def setUp(self):
        super().setUp()
        self.upload(Project=PROJECTS, Client="PersonalID,DateDeleted | c1, | dead, | dead,2026-01-02",
                    Enrollment="EnrollmentID,PersonalID,ProjectID,EntryDate | own,c1,P1,2025-06-01 | own2,c1,P1,2025-06-01 | "
                               "other,c1,P2,2025-06-01 | other2,c1,P2,2025-06-01",
                    Services="ServicesID,EnrollmentID | s-own,own | s-other,other | orphan,later")

    def test_nothing_is_moved_away_from_another_agency(self):
        self.add_user("kim", f"{PROGRAMS},{SERVICES}")
        self.upload("--user", "kim", Project="ProjectID,OrganizationID | P2,O1",
                    Enrollment="EnrollmentID,PersonalID,ProjectID,DateDeleted | other,c1,P1, | other2,c1,P1,2026-02-01 | "
                               "own2,c1,P2, | later,c1,P1,",
                    Services="ServicesID,EnrollmentID | s-other,own")
        self.assert_outcome("P2 ignored denied | later ignored denied | other ignored denied | other2 ignored denied | "
                            "other2 ignored denied | "
                            "own2 updated | s-other ignored denied")
        self.assert_rows("SELECT EnrollmentID, ProjectID FROM Enrollment ORDER BY 1", "other,P2 | other2,P2 | own,P1 | own2,P2")
        self.ebb("user", "change", "kim", "--rights", ",".join(DELETE_RIGHTS))
        self.send("--user", "kim")
        self.assert_outcome("P2 updated | later inserted | other updated | other2 deleted directive | s-other updated")

    def test_nothing_is_moved_under_a_deleted_parent(self):
        self.add_user("kim", PROGRAMS)
        self.upload("--user", "kim", Services="ServicesID,EnrollmentID | s-own,own2",
                    Enrollment="EnrollmentID,PersonalID,ProjectID,DateDeleted | other,dead,P2, | own2,c1,P1,2026-02-01")
        self.assert_outcome("other ignored denied | own2 deleted directive | s-own ignored denied")

    def test_another_s_orphan_is_not_reached_through_a_new_parent(self):
        self.add_user("kim", SERVICES)
        for client, project in (("c1", "P1"), ("c1", "P9"), ("dead", "P2")):
            self.upload("--user", "kim", Enrollment=f"EnrollmentID,PersonalID,ProjectID | later,{client},{project}")
            self.assert_outcome("later ignored denied")
        self.upload("--user", "kim", Enrollment="EnrollmentID,PersonalID,ProjectID | later,c1,P2")
        self.assert_outcome("later inserted")

    def test_only_the_owner_changes_the_settings(self):
        self.add_user("kim", SERVICES)
        self.send("--user", "kim", "--settings", self.write("on", "delete-services = yes\n"), status=1, says="owner")

    def test_a_directive_is_remembered_only_if_the_user_could_have_applied_it(self):
        self.add_user("kim", PROGRAMS)
        self.upload("--user", "kim", Client="PersonalID,DateDeleted | c2,2026-02-01",
                    Enrollment="EnrollmentID,ProjectID,DateDeleted | e1,P1,2026-02-01 | e2,P1,2026-02-01 | e3,P2,2026-02-01 | "
                               "later,P1,2026-02-01")
        self.upload(Client="PersonalID | c2", Enrollment="EnrollmentID,PersonalID,ProjectID | e1,c2,P1 | e2,c2,P2 | e3,c2,P2")
        self.assert_outcome("c2 inserted | e1 ignored outdated | e2 inserted | e3 inserted")
        self.assert_rows("SELECT count(*) FROM Services", "3")

    def test_replace_needs_the_rights_too(self):
        self.add_user("kim", PROGRAMS)
        self.upload("--user", "kim", "--replace", Project=PROJECTS, Enrollment="EnrollmentID,ProjectID | own,P1 | other,P2")
        self.assert_outcome("other2 ignored denied | own2 deleted scope")
        self.ebb("results", says=f"the user lacks {ANY_PROGRAMS}")


class Users(HmisTest):
    def test_adding_changing_and_removing(self):
        self.add_user("kim", "approve,Restore,approve")
        self.add_user("lee", "", "--source", "north")
        self.ebb("user", "add", "KIM", "--agency", "O2", status=1, says="already")
        self.ebb("user", "add", "max", status=2, says="--agency")
        self.ebb("user", "add", "max", "--agency", "O1", "--rights", "delete-any-clients", status=2, says="Did you mean delete-any-client?")
        self.ebb("user", "change", "kim", "--agency", "O'2")
        self.assertEqual(self.ebb("user", "list").out.splitlines()[1:], ["kim,O'2,default,\"restore,approve\"", 'lee,O1,north,""'])
        self.ebb("user", "remove", "kim")
        self.ebb("user", "remove", "kim", status=1, says="no user named kim")
        self.upload("--user", "kim", status=1, says="no user named kim")
        self.ebb("user", status=2, says="one of: add, change, remove")
        self.ebb("user", "--help", says=["Usage: ebb user add", "Usage: ebb user list"])

    def test_a_denial_points_out_an_agency_that_no_project_has(self):
        self.upload(Client="PersonalID | 1")
        self.ebb("user", "add", "max", "--agency", "O9")
        deletion = "PersonalID,DateDeleted | 1,2026-02-01"
        self.assertIn("No project has the OrganizationID O9", self.upload("--user", "max", Client=deletion).text)
        self.upload(Project="ProjectID,OrganizationID | P9,O9")
        self.assertNotIn("No project", self.upload("--user", "max", Client=deletion).text)

    def test_a_user_keeps_to_one_source(self):
        self.add_user("lee", "restore", "--source", "north")
        self.upload("--user", "lee", "--source", "south", Client="PersonalID | c1", status=1, says="only on the source north")
        self.send("--user", "lee", "--rebind", status=1, says="owner")
        self.send("--user", "lee")
        self.assert_rows("SELECT SourceSystem, user_name, source FROM Client, ebb.runs", "north,lee,north")
        self.upload(Client="PersonalID,DateDeleted | c1, | c1,2026-02-01")
        self.ebb("restore", "Client", "c1", "--user", "lee", "--source", "default", status=1, says="only on the source north")
        self.ebb("restore", "--run", "2", "--user", "lee", status=1, says="only on the source north")

    def test_approving_and_restoring_need_their_rights(self):
        self.add_user("kim", "delete-any-client")
        self.add_user("lee", "delete-any-client,approve,restore")
        self.upload(Client="PersonalID" + "".join(f" | {n}" for n in range(20)))
        token = self.upload("--user", "kim", "--json", status=3,
                            Client="PersonalID,DateDeleted" + "".join(f" | {n},2026-02-01" for n in range(12))).json["token"]
        self.send("--user", "kim", "--approve", token, status=1, says="`approve`")
        self.send("--user", "kim", "--max-deletes", "100", status=1, says="`approve`")
        self.send("--user", "lee", "--approve", token)
        self.ebb("restore", "Client", "1", "--user", "kim", status=1, says="`restore`")
        self.ebb("restore", "Client", "1", "--user", "lee")
        self.assert_rows("SELECT count(*) FROM Client", "9")
