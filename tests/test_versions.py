"""A warehouse written in each format version opens whole, and goes on as a new one would.

formats/N.duckdb.xz is what the first two nights below left in version N. When a version is added,
EBB_KEEP_FORMAT=1 writes its file. Those of earlier versions, and the nights, must never change.
"""
import lzma
import os
from pathlib import Path

from harness import EbbTest

FORMATS = Path(__file__).parent / "formats"

SCRIPT = """
    DEFINE SOURCE SITES SYSTEMS[A, B]; END
    IMPORT SOURCE SITES PRIMARYKEY[id] TRACKDELETES HISTORY
    IMPORT SOURCE PEOPLE PRIMARYKEY[id] LUD[changed] DELETEDAT[left_at]
    IMPORT SOURCE VISITS DELETETYPE[SOFT] PRIMARYKEY[person, day] TRACKDELETES FILTEREDBY(fee > 0)
        PARENT[PEOPLE[id] MATCHING [person]]
    DEFINE DATASET FEES ROWSOURCE VISITS; THIS = VISITS[person]; THIS[fees] = SUM(VISITS.fee);
        GROUPBY[person]; DELETETYPE[SOFT[gone]]; END"""

NIGHTS = [
    {"A/SITES.csv": "id,name | 1,North | 2,South", "B/SITES.csv": "id,name | 2,Southern | 3,West",
     "PEOPLE.csv": "id,changed,left_at | 1,2026-01-01, | 2,2026-01-01, | 3,2026-01-01,",
     "VISITS.csv": "person,day,fee | 1,2026-01-01,2.50 | 1,2026-01-02,4 | 2,2026-01-01,3 | 3,2026-01-01,0"},
    {"A/SITES.csv": "id,name | 2,South | 4,East", "PEOPLE.csv": "id,changed,left_at | 2,2026-01-02,2026-01-02",
     "VISITS.csv": "person,day,fee | 1,2026-01-01,2.50 | 2,2026-01-01,3 | 3,2026-01-01,0"},
    {"A/SITES.csv": "id,name | 4,East", "PEOPLE.csv": "id,changed,left_at | 2,2026-01-01, | 3,2026-01-03,",
     "VISITS.csv": "person,day,fee | 1,2026-01-02,4 | 2,2026-01-01,3 | 2,2026-01-03,9 | 3,2026-01-01,1"}]

PUBLIC = ["SELECT id, name FROM source.SITES", "SELECT id, name, valid_from, valid_to FROM history.SITES",
          "SELECT id, changed FROM source.PEOPLE", "SELECT person, day, fee, ISDELETED FROM source.VISITS",
          "FROM main.FEES", "SELECT run, started_at, status FROM ebb.runs", "FROM ebb.journal"]


class Versions(EbbTest):
    def night(self, number):
        self.ebb("run", "main.hrf", "--data", self.deliver(NIGHTS[number]).name, "--now", f"2026-01-0{number + 1}")

    def seen(self):
        with self.client() as db:
            tables = [sorted(db.rows(query), key=repr) for query in PUBLIC]
        return tables, self.ebb("why", "PEOPLE", "2").out.splitlines()[0]

    def take_version(self, version):
        self.db.write_bytes(lzma.decompress((FORMATS / f"{version}.duckdb.xz").read_bytes()))

    def test_only_a_commit_migrates(self):
        self.script(SCRIPT)
        self.take_version(1)
        with self.unchanged():
            self.ebb("results", says="directive")
            self.ebb("run", "main.hrf", "--data", self.deliver(NIGHTS[2]).name, "--dry-run")
        self.ebb("erase", "PEOPLE", "1", "--yes")
        self.assert_rows("SELECT version FROM ebb.format", "2")
        self.assert_rows("SELECT DISTINCT key FROM ebb.journal WHERE table_name = 'PEOPLE' ORDER BY 1", "2 | 3")

    def test_every_version_opens_and_goes_on(self):
        self.script(SCRIPT)
        self.eager = True  # so that the kept file has packed journal entries
        self.night(0)
        self.night(1)
        self.eager = False
        current = int(self.rows("SELECT version FROM ebb.format")[0][0])
        if os.environ.get("EBB_KEEP_FORMAT"):
            with (FORMATS / f"{current}.duckdb.xz").open("xb") as kept:
                kept.write(lzma.compress(self.db.read_bytes()))
        before = self.seen()
        self.night(2)
        self.assert_rows("SELECT id, name FROM source.SITES ORDER BY id", "2,Southern | 3,West | 4,East")
        self.assert_rows("FROM main.FEES ORDER BY person", "1,4.00,false | 2,3.00,true | 3,1.00,false")
        after = self.seen()

        for version in range(1, current + 1):
            with self.subTest(version=version):
                self.take_version(version)
                self.assertEqual(self.seen(), before)
                self.night(2)
                self.assertEqual(self.seen(), after)
