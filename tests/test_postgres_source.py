"""Sources in PostgreSQL: whatever part of a table is fetched, the result is that of fetching it all."""
import random

from harness import for_seeds
from postgres import PASSWORD, PostgresTest

TRACKED = """
    DEFINE SOURCE T POSTGRES['{relation}']; PRIMARYKEY[id]; INCREMENTALKEY[at]; END
    IMPORT SOURCE T {clauses}
"""

EVERY_KIND = """
    DEFINE SOURCE P POSTGRES['p']; PRIMARYKEY[id]; INCREMENTALKEY[at]; END
    DEFINE SOURCE C POSTGRES['c']; PRIMARYKEY[id]; INCREMENTALKEY[at]; END
    DEFINE SOURCE SEEN POSTGRES['seen']; PRIMARYKEY[id]; INCREMENTALKEY[at]; END
    DEFINE SOURCE L POSTGRES['l']; PRIMARYKEY[id]; END
    IMPORT SOURCE L TRACKDELETES
    IMPORT SOURCE P DELETETYPE[SOFT] TRACKDELETES
    IMPORT SOURCE P AS GROWING
    IMPORT SOURCE P AS SIEVED FILTEREDBY(v > 2) TRACKDELETES
    IMPORT SOURCE P AS WATCHED TRACKDELETES IN [GONE]
    IMPORT SOURCE P AS LISTED THEN DELETE [L[id] MATCHING [id]]
    IMPORT SOURCE P AS ORDERED DELETEDIF(v = 0)
    IMPORT SOURCE C DELETETYPE[SOFT] TRACKDELETES PARENT[P[id] MATCHING [v]]
    IMPORT SOURCE C AS HARD PARENT[P[id] MATCHING [v]]
    IMPORT SOURCE C AS SCOPED DELETEWHERE(v IN DELIVERED(GROWING.id))
    IMPORT SOURCE SEEN TRACKDELETES
"""
TABLES = ["L", "P", "GROWING", "SIEVED", "WATCHED", "GONE", "LISTED", "ORDERED", "C", "HARD", "SCOPED", "SEEN"]


@for_seeds(2)
class Source(PostgresTest):
    def run_script(self, *flags, **options):
        return self.ebb("run", "main.hrf", *flags, **options)

    def fetched(self):
        return self.run_script("--json").json["tables"]["T"]["records"]

    def begin(self, clauses="TRACKDELETES", relation="t"):
        self.sql("CREATE TABLE t (id int, v text, at timestamptz); CREATE VIEW seen AS SELECT * FROM t; "
                 "INSERT INTO t SELECT n, 'a', '2026-01-01'::date + n FROM generate_series(1, 100) n")
        self.script(TRACKED.format(relation=relation, clauses=clauses))
        self.assertEqual(self.fetched(), 100)

    def check_part_equals_whole(self, seed):
        generator = random.Random(seed)
        self.sql("CREATE TABLE p (id int PRIMARY KEY, v int, at int); CREATE TABLE c (LIKE p INCLUDING ALL); "
                 "CREATE TABLE log (LIKE p); CREATE VIEW seen AS SELECT * FROM log; CREATE TABLE l AS SELECT 99 AS id")
        self.script(EVERY_KIND)
        whole = self.folder / "whole.duckdb"
        for step in range(8):
            for _ in range(generator.choice([0, 3, 8]) if step else 24):
                table, key = generator.choice("pc"), generator.randrange(9)
                at = generator.choice([step, step, step, generator.randrange(step + 1), "NULL"])
                if step and generator.random() < 0.3:
                    self.sql(f"DELETE FROM {table} WHERE id = {key}; DELETE FROM log WHERE id = {key}")
                    continue
                self.sql(f"INSERT INTO {table} VALUES ({key}, {generator.randrange(9)}, {at}) "
                         "ON CONFLICT (id) DO UPDATE SET v = excluded.v, at = excluded.at; "
                         f"INSERT INTO log VALUES ({key}, {step}, {step})")
            self.sql(f"UPDATE l SET id = {generator.randrange(12)}")
            flags = ("--max-deletes", "100%", "--now", f"2030-01-{step + 1:02}")
            states = []
            for more in ((), ("--no-fast-path", "--db", whole)):
                done = self.run_script(*flags, *more, "--json", status=None)
                if done.status == 3:  # it looks like a replay
                    self.run_script(*flags, *more, "--approve", done.json["token"])
                self.assertIn(done.status, (0, 3), done.text)
                states.append(self.state(whole if more else self.db))
            self.assertEqual(*states, f"step {step}")

    def state(self, db):
        kept, self.db = self.db, db
        with self.client() as client:
            tables = {name: client.rows(f"SELECT COLUMNS(c -> c NOT LIKE '\\_ebb%' ESCAPE '\\') FROM source.{name} ORDER BY ALL")
                      for name in TABLES}
            tables["journal"] = client.rows("SELECT effective_at, table_name, key, action, reason FROM ebb.journal "
                                            "WHERE action <> 'ignored' ORDER BY ALL")
        self.db = kept
        return tables

    def test_only_changed_rows_are_fetched(self):
        self.begin("REQUIRED TRACKDELETES")
        self.assertEqual(self.fetched(), 0)
        self.sql("UPDATE t SET v = 'b', at = now() WHERE id = 1; DELETE FROM t WHERE id = 2")
        self.assertEqual(self.fetched(), 1)
        self.assert_journal("1,updated, | 2,deleted,absent")
        self.sql("DELETE FROM t WHERE id = 3")
        self.assertEqual(self.fetched(), 0)
        self.assert_journal("3,deleted,absent")

    def test_a_late_commit_is_not_lost(self):
        for relation, clauses in (("t", ""), ("t", "TRACKDELETES"), ("seen", ""), ("seen", "TRACKDELETES")):
            with self.subTest(relation=relation, clauses=clauses):
                self.db.unlink(missing_ok=True)
                self.sql("DROP TABLE IF EXISTS t CASCADE")
                self.begin(clauses, relation)
                slow = self.session()
                slow("BEGIN; INSERT INTO t VALUES (200, 'late', '2026-06-01'); SAVEPOINT s; "
                     "UPDATE t SET v = 'late', at = '2026-06-01' WHERE id = 1")
                self.sql("INSERT INTO t VALUES (201, 'prompt', '2026-07-01')")
                self.run_script()
                slow("COMMIT")
                self.assertLessEqual(self.fetched(), 3)
                self.assert_rows("SELECT id FROM source.T WHERE v = 'late' ORDER BY id", "1 | 200")

    def test_a_table_that_is_made_anew_is_fetched_whole(self):
        self.begin()
        self.sql("CREATE TABLE u AS TABLE t; UPDATE u SET v = 'b' WHERE id = 1; DROP TABLE t CASCADE; ALTER TABLE u RENAME TO t")
        self.assertEqual(self.fetched(), 100)
        self.assert_journal("1,updated,")
        self.assertEqual(self.fetched(), 0)

    def test_a_key_of_spaces_and_a_renamed_label(self):
        self.sql("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TABLE t (id text, v mood, at int); "
                 "INSERT INTO t VALUES (' ', 'glad', 1), ('a', 'sad', 1)")
        self.script(TRACKED.format(relation="t", clauses="TRACKDELETES"))
        self.run_script()
        self.assertEqual(self.fetched(), 0)
        self.assert_journal("")
        self.sql("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'")
        self.run_script()
        self.assert_journal("a,updated,")

    def test_a_held_or_dry_run_skips_nothing(self):
        self.begin()
        self.sql("UPDATE t SET v = 'b' WHERE id = 100; DELETE FROM t WHERE id < 60")
        self.run_script("--dry-run", status=3)
        self.run_script("--approve", self.run_script("--json", status=3).json["token"])
        self.assert_rows("SELECT count(*), max(v) FROM source.T", "41,b")

    def test_a_new_column_or_an_edit_fetches_everything(self):
        self.begin("FILTEREDBY(id < 51)")
        self.sql("ALTER TABLE t ADD w int DEFAULT 7")
        self.run_script()
        self.assert_rows("SELECT count(*), sum(w) FROM source.T", "50,350")
        self.script(TRACKED.format(relation="t", clauses=""))
        self.run_script()
        self.assert_rows("SELECT count(*), sum(w) FROM source.T", "100,700")
        self.sql("ALTER TABLE t DROP w")
        self.run_script(status=1, says="--drop-column T.w")

    def test_many_rows_that_are_turned_away(self):
        self.begin("FILTEREDBY(id < 51) TRACKDELETES")
        self.assertEqual(self.fetched(), 50)
        self.sql("INSERT INTO t SELECT n, 'a', '2026-01-01'::date + n FROM generate_series(101, 11000) n")
        self.run_script()
        self.sql("DELETE FROM t WHERE id = 1")
        self.assertEqual(self.fetched(), 10999)
        self.assert_journal("1,deleted,absent")

    def test_an_attached_partition_is_found(self):
        self.sql("CREATE TABLE t (id int, at date) PARTITION BY LIST (id); CREATE TABLE one PARTITION OF t DEFAULT; "
                 "INSERT INTO t VALUES (1, '2026-05-01'); CREATE TABLE two AS SELECT 2 AS id, '2020-01-01'::date AS at")
        self.script(TRACKED.format(relation="t", clauses=""))
        self.run_script()
        self.sql("ALTER TABLE t ATTACH PARTITION two FOR VALUES IN (2)")
        self.assertEqual(self.fetched(), 1)
        self.assert_journal("2,inserted,")

    def test_types_are_the_servers(self):
        self.sql(f"ALTER DATABASE {self.database} SET DateStyle = 'German'; "
                 f"ALTER DATABASE {self.database} SET TimeZone = 'Asia/Kolkata'; "
                 """CREATE TABLE "Odd T" (id text, "a ""b" char(4), n numeric, f float8, ok bool, day date, at timestamptz,
                                          j jsonb, none int, blank text);
                    INSERT INTO "Odd T" VALUES ('1', 'x', 1234567890123456789012345.50, 1e-300, true, '2026-03-04',
                                                '2026-03-04 01:00:00.25+02', '{"k": [1, "\\n"]}', NULL, ''),
                                               ('2', E'\\\\.\\n', 1, -0.5, false, NULL, NULL, NULL, NULL, NULL)""")
        self.script(f"""DEFINE SOURCE T POSTGRES['{self.uri}', 'public."Odd T"']; END
                        IMPORT SOURCE T PRIMARYKEY[id] DEFINE DATASET D FROM T END""")
        self.run_script()
        self.assert_rows("SELECT split_part(column_type, '(', 1) FROM (DESCRIBE D)",
                         "VARCHAR | VARCHAR | DECIMAL | DOUBLE | BOOLEAN | DATE | TIMESTAMP | VARCHAR | BIGINT | VARCHAR")
        self.assert_rows("SELECT * REPLACE (blank IS NULL AS blank) FROM D ORDER BY id",
                         '1,x,1234567890123456789012345.50,1e-300,true,2026-03-04,2026-03-03 23:00:00.25,{"k": [1, "\\n"]},,true'
                         " | 2,\\.\n,1.00,-0.5,false,,,,,true")
        self.sql("""INSERT INTO "Odd T" (id, n, ok) VALUES ('007', 0.125, true)""")
        self.run_script()
        self.assert_journal("007,inserted,", "T")

    def test_files_and_tables_mix(self):
        self.sql("CREATE TABLE t AS SELECT 1 AS id, 2 AS at")
        self.script(f"""DEFINE SOURCE T POSTGRES['{self.uri}']; END
                        IMPORT SOURCE T COLPREFIX['t_'] PRIMARYKEY[id] LUD[at] TRACKDELETES IMPORT SOURCE F""")
        self.load(F="n | 5", T="id | 9", says="No source reads T.csv")
        self.ebb("check", "main.hrf", "--data", self.data)
        self.assertEqual(self.again("--json").json["tables"]["T"]["records"], 0)
        self.assert_rows("SELECT t_id, n FROM source.T, source.F", "1,5")

    def test_all_tables_are_of_one_moment(self):
        self.sql("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE b AS SELECT 1 AS n; "
                 "CREATE VIEW slow AS SELECT n FROM a WHERE pg_advisory_lock_shared(n)::text = ''; "
                 "SELECT pg_advisory_lock(1)")
        self.script("DEFINE SOURCE A POSTGRES['slow']; END DEFINE SOURCE B POSTGRES['b']; END IMPORT SOURCE A IMPORT SOURCE B")
        process = self.start("run", "main.hrf")
        self.await_blocked()
        self.sql("UPDATE a SET n = 2; UPDATE b SET n = 2; SELECT pg_advisory_unlock(1)")
        self.finish(process)
        self.assert_rows("SELECT A.n, B.n FROM source.A, source.B", "1,1")

    def test_a_table_that_is_being_refilled_is_waited_for(self):
        self.begin()
        self.sql("BEGIN; TRUNCATE t; INSERT INTO t SELECT n, 'b', now() FROM generate_series(1, 100) n")
        self.run_script("--wait", "0", status=1, says="lock")
        process = self.start("run", "main.hrf")
        self.await_blocked()
        self.sql("COMMIT")
        self.finish(process)
        self.assert_rows("SELECT count(*), min(v) FROM source.T", "100,b")

    def test_a_dropped_connection_deletes_nothing(self):
        self.begin(relation="seen")
        self.sql("INSERT INTO t SELECT n, 'a', now() FROM generate_series(101, 20000) n; "
                 "CREATE OR REPLACE VIEW seen AS SELECT * FROM t "
                 "WHERE CASE WHEN id = 19000 THEN pg_advisory_lock_shared(id)::text = '' ELSE true END; "
                 "SELECT pg_advisory_lock(19000)")
        for flags in ([], ["--no-fast-path"]):
            with self.unchanged():
                process = self.start("run", "main.hrf", "--max-deletes", "100%", *flags)
                self.await_blocked()
                self.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                         "WHERE application_name = 'ebb' AND datname = current_database()")
                self.finish(process, status=1, says="cannot read the source T")

    def test_an_empty_or_missing_or_hidden_table_deletes_nothing(self):
        self.begin()
        reader = f"reader_{self.database}"
        self.sql(f"CREATE ROLE {reader} LOGIN PASSWORD '{PASSWORD}'; GRANT SELECT ON t TO {reader}")
        self.run_script(env={"PGUSER": reader})
        self.sql("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY few ON t USING (id > 5)")
        self.run_script(env={"PGUSER": reader}, status=1, says="row-level security")
        self.sql("DELETE FROM t")
        self.run_script(says="silent")
        self.sql("ALTER TABLE t RENAME TO u")
        self.run_script(status=1, says="has no table or view t")
        self.assert_rows("SELECT count(*) FROM source.T", "100")
        self.sql("ALTER TABLE u RENAME TO t")
        self.run_script("--empty", "T")
        self.assert_rows("SELECT count(*) FROM source.T", "0")

    def test_no_password_is_kept_or_shown(self):
        self.begin()
        self.assertNotIn(PASSWORD.encode(), self.db.read_bytes())
        self.assertNotIn("hush", self.run_script(env={"PGPASSWORD": "hush"}, status=1, says="authentication").text)
        at = f"127.0.0.1:{self.server.port}"
        for clause in (f"POSTGRES['postgresql://ebb:hush@{at}/x', 't']", "POSTGRES['user=ebb password = hush']",
                       f"POSTGRES['postgresql://{at}/x?password=hush']", f"POSTGRESS['postgresql://ebb:hush@{at}/x']",
                       f"POSTGRES['t', 'postgresql://ebb:hush@{at}/x']", f"POSTGRES['', 'postgresql://ebb:hush@{at}/x']",
                       f"POSTGRES 'postgresql://ebb:hush{'h' * 200}@{at}/x'", f'POSTGRES["postgresql://ebb:hush@{at}/x"]'):
            self.script(f"DEFINE SOURCE T {clause}; END IMPORT SOURCE T")
            self.assertNotIn("hush", self.run_script(status=1).text)
