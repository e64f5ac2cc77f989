"""Scripts in each shape that Oracle's guide to deletions shows, down to its loose punctuation. As
there, keys and incremental keys come from metadata and not from the script."""
from harness import EbbTest

METADATA = """
DEFINE SOURCE LOANS PRIMARYKEY[LOAN_NO]; END
DEFINE SOURCE VOIDED PRIMARYKEY[LOAN_NO]; END
DEFINE SOURCE BOOKS PRIMARYKEY[BOOK_NO]; END
DEFINE SOURCE MEMBERS PRIMARYKEY[MEMBER_NO]; INCREMENTALKEY[TOUCHED]; END
"""
THREE = "LOAN_NO,BOOK_NO | 1,7 | 2,7 | 3,8"
WITHOUT_2 = "LOAN_NO,BOOK_NO | 1,7 | 3,8"


class OracleShapes(EbbTest):
    def setUp(self):
        super().setUp()
        self.script(METADATA, "sources.hrf")

    def assert_loans(self, table, expected):
        self.assert_rows(f"SELECT LOAN_NO FROM {table} ORDER BY 1", expected)

    def test_one_source_tracked_in_place_and_in_a_set(self):
        self.script("""
            IMPORT SOURCE LOANS WITH TRACKDELETES
            IMPORT SOURCE LOANS WITH TRACKDELETES IN [RETURNED] AS ALL_LOANS // keeps its rows""")
        self.load(LOANS=THREE)
        self.load(LOANS=WITHOUT_2)
        self.assert_loans("source.LOANS", "1 | 3")
        self.assert_loans("source.ALL_LOANS", "1 | 2 | 3")
        self.assert_loans("source.RETURNED", "2")

    def test_a_tracked_deletion_propagates(self):
        self.script("IMPORT SOURCE LOANS WITH TRACKDELETES DEFINE DATASET LOANS_F FROM LOANS END")
        self.load(LOANS=THREE)
        self.load(LOANS=WITHOUT_2)
        self.assert_loans("LOANS_F", "1 | 3")

    def test_then_delete_propagates(self):
        self.script("""
            IMPORT SOURCE VOIDED //an audit table
            IMPORT SOURCE LOANS THEN DELETE [VOIDED [LOAN_NO] MATCHING [LOAN_NO]]
            DEFINE DATASET LOANS_F FROM LOANS END""")
        self.load(LOANS=THREE, VOIDED="LOAN_NO | 3")
        self.assert_loans("LOANS_F", "1 | 2")

    def test_then_delete_from_the_sources_own_track_set(self):
        script = "IMPORT SOURCE T THEN DELETE [S[id] MATCHING [{}]] WITH PRIMARYKEY[id] TRACKDELETES IN [S]"
        self.script(script.format("v"))
        self.load(T="id,v | 1,1 | 2,2", status=1, says="only by its whole key")
        self.script(script.format("id"))
        self.again()
        self.load(T="id,v | 1,1")
        self.assert_rows("SELECT T.id, S.id FROM source.T, source.S", "1,2")

    def test_deletesource_with_a_track_set(self):
        self.script("""
            IMPORT SOURCE LOANS WITH TRACKDELETES IN [RETURNED]
            DEFINE DATASET LOANS_F
               ROWSOURCE LOANS;
               THIS = LOANS;
               DELETESOURCE RETURNED [LOAN_NO] MATCHING [LOAN_NO]
            END""")
        self.load(LOANS=THREE)
        self.load(LOANS=WITHOUT_2)
        self.assert_loans("LOANS_F", "1 | 3")
        self.assert_journal("2,deleted,listed", "LOANS_F")
        self.load(LOANS=THREE)
        self.assert_loans("LOANS_F", "1 | 2 | 3")

    def test_deletesource_with_an_import(self):
        self.script("""
            IMPORT SOURCE VOIDED
            IMPORT SOURCE LOANS
            DEFINE DATASET LOANS_F
               ROWSOURCE LOANS;
               THIS = LOANS;
               DELETESOURCE VOIDED [LOAN_NO] MATCHING [LOAN_NO];
            END""")
        self.load(LOANS=THREE, VOIDED="LOAN_NO | 1")
        self.load(VOIDED="LOAN_NO | 3")
        self.assert_loans("LOANS_F", "2")
        self.assert_loans("source.LOANS", "1 | 2 | 3")

    def test_soft_deletes_under_the_default_flag(self):
        self.script("""
            IMPORT SOURCE LOANS DELETETYPE[ SOFT ] WITH PRIMARYKEY[LOAN_NO] TRACKDELETES
            DEFINE UPDATEABLE DATASET LOANS_D FROM LOANS END""")
        self.load(LOANS=THREE)
        self.load(LOANS=WITHOUT_2)
        self.assert_loans("LOANS_D WHERE ISDELETED", "2")

    def test_soft_deletes_under_a_named_flag_with_a_track_set(self):
        imported = "IMPORT SOURCE LOANS DELETETYPE[ SOFT[ISBACK] ] TRACKDELETES[ IN [RETURNED] ]\n"
        self.script(imported + "DEFINE UPDATEABLE DATASET MEMBERS_D FROM MEMBERS END")
        self.load(LOANS=THREE, status=1, says=["main.hrf:2", "no table named MEMBERS"])
        self.script(imported + "DEFINE UPDATEABLE DATASET LOANS_D FROM LOANS END")
        self.load(LOANS=THREE)
        self.load(LOANS=WITHOUT_2)
        self.assert_loans("LOANS_D WHERE ISBACK", "2")
        self.assert_loans("source.RETURNED", "2")

    def test_soft_then_delete(self):
        self.script("""
            IMPORT SOURCE VOIDED
            IMPORT SOURCE LOANS DELETETYPE[ SOFT ] THEN DELETE [ VOIDED [LOAN_NO] MATCHING [LOAN_NO] ]
            DEFINE DATASET LOANS_F FROM LOANS END""")
        self.load(LOANS=THREE, VOIDED="LOAN_NO | 1")
        self.assert_rows("FROM LOANS_F ORDER BY 1", "1,7,true | 2,7,false | 3,8,false")

    def test_a_soft_dataset(self):
        self.script("""
            IMPORT SOURCE VOIDED
            IMPORT SOURCE LOANS
            DEFINE UPDATEABLE DATASET LOANS_F
                ROWSOURCE LOANS;
                THIS = LOANS;
                DELETETYPE[ SOFT[ISVOID] ];
                DELETESOURCE VOIDED[LOAN_NO] MATCHING [LOAN_NO];
            END""")
        self.load(LOANS=THREE, VOIDED="LOAN_NO | 1")
        self.assert_journal("1,deleted,listed | 2,inserted, | 3,inserted,", "LOANS_F")
        self.load(VOIDED="LOAN_NO | 3")
        self.assert_rows("FROM LOANS_F ORDER BY 1", "1,7,true | 2,7,false | 3,8,true")

    def test_propagation_disabled_for_all_or_for_one(self):
        for number, (target, other) in enumerate([("ALL DATASETS", "1 | 2 | 3"), ("DATASETS[EVER]", "1 | 3")]):
            self.db = self.folder / f"{number}.duckdb"
            self.script(f"""
                DISABLE DELETEPROPAGATION FOR {target}
                IMPORT SOURCE LOANS WITH TRACKDELETES
                DEFINE DATASET EVER FROM LOANS END
                DEFINE DATASET OTHER FROM LOANS END""")
            self.load(LOANS=THREE)
            self.load(LOANS=WITHOUT_2)
            self.assert_loans("EVER", "1 | 2 | 3")
            self.assert_loans("OTHER", other)

    def test_refresh_on_deletes_in_a_join_with_no_key(self):
        self.script("""
            IMPORT SOURCE LOANS WITH TRACKDELETES
            IMPORT SOURCE BOOKS
            DEFINE DATASET LOANS_F
               ROWSOURCE BOOKS  INNER JOIN LOANS  ON LOANS.BOOK_NO = BOOKS.BOOK_NO;
               THIS = LOANS;
               REFRESH ON DELETES IN[LOANS];
               REFRESH ON UPSERTS IN[BOOKS]
            END""")
        self.load(LOANS=THREE, BOOKS="BOOK_NO,TITLE | 7,Emma | 8,Kim")
        self.load(LOANS=WITHOUT_2 + " | 4,8")
        self.assert_loans("LOANS_F", "1 | 3")
        self.load(BOOKS="BOOK_NO,TITLE | 8,Kidnapped")
        self.assert_loans("LOANS_F", "1 | 3 | 4")

    def stability(self, lud):
        self.script(f"""
            IMPORT SOURCE MEMBERS WITH IED [JOINED] {lud} STABILITYPERIOD[14, JOINED] TRACKDELETES
            DEFINE DATASET MEMBERS_D
               ROWSOURCE MEMBERS;
               THIS = MEMBERS;
            END""")
        head = "MEMBER_NO,TOWN,JOINED,TOUCHED | "
        self.load("--now", "2026-03-10", MEMBERS=head + "1,Ayr,2025-01-01,1 | 2,Ely,2025-01-01,1 | 3,Rye,2026-03-05,1")
        self.load("--now", "2026-03-11", MEMBERS=head + "1,Wem,2025-01-01,2")

    def test_a_stability_period_uses_the_metadatas_incremental_key(self):
        self.stability("")
        self.assert_rows("SELECT MEMBER_NO, TOWN FROM MEMBERS_D ORDER BY 1", "1,Wem | 2,Ely")

    def test_a_stability_period_without_it(self):
        self.stability("LUD[null]")
        self.assert_rows("SELECT MEMBER_NO, TOWN FROM MEMBERS_D ORDER BY 1", "1,Ayr | 2,Ely")
