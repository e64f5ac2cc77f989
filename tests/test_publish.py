"""ebb publish: after any runs, each copy in PostgreSQL equals its dataset."""
import json
import random
import shutil
import signal
import subprocess

from harness import for_seeds, numbered
from postgres import PASSWORD, PostgresTest, program

SIMPLE = """
    IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES
    DEFINE DATASET D FROM T END
"""

EVERY_KIND = """
    IMPORT SOURCE T DELETETYPE[SOFT] WITH PRIMARYKEY[id, part] TRACKDELETES
    IMPORT SOURCE G WITH PRIMARYKEY[g] TRACKDELETES
    IMPORT SOURCE BAG
    DEFINE DATASET PLAIN FROM T END
    DEFINE DATASET FILTERED ROWSOURCE PLAIN WHERE PLAIN.n > {least}; THIS = PLAIN[id, part, n]; END
    DEFINE DATASET TURNED ROWSOURCE T; THIS = T[part, id, g]; PRIMARYKEY[part, id]; END
    DEFINE DATASET FLAGGED ROWSOURCE T; THIS = T[id, part, ISDELETED]; THIS[twice] = T.n * {factor}; END
    DEFINE DATASET HIDDEN ROWSOURCE G; THIS[g] = G.g -INTERNAL; THIS = G[label]; PRIMARYKEY[g]; END
    DEFINE DATASET GROUPS FROM G END
    DEFINE VIEW DATASET JOINED
      ROWSOURCE PLAIN INNER JOIN GROUPS ON PLAIN.g = GROUPS.g; THIS = PLAIN[id, part]; THIS = GROUPS[label];
      PRIMARYKEY[id, part];
    END
    DEFINE DATASET TOTALS ROWSOURCE T; THIS = T[g, part]; THIS[total] = SUM(T.n); GROUPBY[g, part]; END
    DEFINE DATASET LOOSE FROM BAG END
    DEFINE PROTECTED DATASET SECRET FROM T END
"""
PUBLIC = ["FILTERED", "FLAGGED", "GROUPS", "HIDDEN", "JOINED", "LOOSE", "PLAIN", "TOTALS", "TURNED"]


@for_seeds(3)
class Publish(PostgresTest):
    def publish(self, *flags, **options):
        return self.ebb("publish", "--to", self.uri, *flags, **options)

    def counts(self, *flags, table="D"):
        counts = self.publish("--json", *flags).json["tables"][table]
        return tuple(counts[name] for name in ("inserted", "updated", "deleted", "sent"))

    def begin(self, rows="id,v | 1,a | 2,b"):
        self.script(SIMPLE)
        self.load(T=rows)
        self.publish()

    def assert_copies(self, *names):
        def ordered(rows):
            return sorted(json.dumps({name.lower(): value for name, value in row.items()}, sort_keys=True) for row in rows)
        with self.client() as db:
            for name in names:
                ours = [json.loads(row[0]) for row in db.rows(f"SELECT to_json(_row)::VARCHAR FROM main.{name} _row")]
                self.assertEqual(ordered(self.sql.records(f"SELECT * FROM {name}")), ordered(ours), name)

    def check_copies_follow_any_history(self, seed):
        generator = random.Random(seed)
        rows, labels, bag = {}, {g: "a" for g in range(3)}, [1]
        settings = {"least": 3, "factor": 2}
        for step in range(9):
            for _ in range(generator.choice([0, 2, 6]) if step else 12):
                key = (generator.randrange(6), generator.choice(['"a""\\"', "é", '"x,y"']))
                rows[key] = (generator.choice([0, 1, 2, ""]), generator.randrange(9))
                if step and len(rows) > 2 and generator.random() < 0.5:
                    del rows[generator.choice(list(rows))]
            if generator.random() < 0.3:
                labels[generator.randrange(3)] = generator.choice("abc")
                bag = generator.choices(range(3), k=generator.randrange(1, 6))
            if generator.random() < 0.2:
                settings[generator.choice(list(settings))] = generator.randrange(7)
            self.script(EVERY_KIND.format(**settings))
            rebuild = ["--rebuild", generator.choice(["T", "G", "TOTALS", "PLAIN"])] * (step and generator.random() < 0.2)
            self.load("--max-deletes", "100%", *rebuild, BAG=numbered(bag, "n"),
                      T=numbered((",".join(map(str, key + values)) for key, values in rows.items()), "id,part,g,n"),
                      G=numbered((f"{g},{label}" for g, label in labels.items()), "g,label"))
            if step == 8 or generator.random() < 0.7:
                self.assertNotIn("someone else", self.publish().out)  # counting rows must not have to save it
                self.assert_copies(*PUBLIC)
        self.assert_there("SELECT upper(tablename) FROM pg_tables WHERE schemaname = 'public' ORDER BY tablename",
                          " | ".join(["_EBB_PUBLISHED", *PUBLIC]))
        self.again()
        self.assertEqual({counts["sent"] for counts in self.publish("--json").json["tables"].values()}, {0})

    def test_only_changes_are_sent(self):
        self.begin(numbered(range(100), "id,v", "{},a"))
        self.load(T=numbered(range(1, 101), "id,v", "{},a"))
        self.load(T=numbered(range(2, 101), "id,v", "{},a") + "1,b\n")
        self.assertEqual(self.counts("--dry-run"), (1, 1, 1, 3))
        self.assertEqual(self.counts(), (1, 1, 1, 3))
        self.assertEqual(self.counts(), (0, 0, 0, 0))
        self.assertEqual(self.counts("--schema", "Other"), (100, 0, 0, 100))
        self.assert_there("SELECT count(*) FROM other.d", "100")
        self.assert_copies("D")

    def test_each_senders_rows_are_followed(self):
        self.script(SIMPLE.replace("WITH", "SENDER[site] WITH"))
        self.load("--source", "north", T="id,v | 1,a | 2,b")
        self.publish()
        self.load("--source", "south", T="id,v | 1,c | 2,d")
        self.assertEqual(self.counts(), (2, 0, 0, 2))
        self.load("--source", "north", T="id,v | 1,z")
        self.assertEqual(self.counts(), (0, 1, 1, 2))
        self.assert_copies("D")

    def test_values_and_types(self):
        self.sql(f"ALTER DATABASE {self.database} SET DateStyle = 'German'; "
                 f"ALTER DATABASE {self.database} SET standard_conforming_strings = off")
        header = 'id,"it\'s ""a\\"" {b}",n,day,at\n'
        self.begin(header + '0.00,"\\N\t\r\n\\.\né",1234567890123456789012345,2026-02-01,2026-02-01T01:00:00.25+02:00\n0.5,,,,\n')
        self.assertEqual(self.sql.records("SELECT * FROM d WHERE id = 0"),
                         [{"id": 0, 'it\'s "a\\" {b}': "\\N\t\r\n\\.\né", "n": 1234567890123456789012345,
                           "day": "2026-02-01", "at": "2026-01-31T23:00:00.25"}])
        self.load(T=header + "0.5,,,,\n")
        self.assertEqual(self.counts(), (0, 0, 1, 1))

    def test_a_copy_is_altered_and_keeps_what_others_added(self):
        self.begin()
        self.sql("ALTER TABLE d ADD note text; UPDATE d SET note = 'mine'; CREATE VIEW mine AS SELECT id, note FROM d")
        self.load("--drop-column", "T.v", T="id,w | 1,7 | 2,8")
        self.publish(says="its columns changed")
        self.assert_there("SELECT * FROM d ORDER BY id", "1,mine,7 | 2,mine,8")
        self.load(T="id,w | 1,7.5 | 2,8")
        self.publish()
        self.assert_there("SELECT id, w FROM d ORDER BY id", "1,7.5 | 2,8.0")
        self.script(SIMPLE.replace("[id]", "[w]"))
        self.load("--rebuild", "T", T="id,w | ,1.5 | ,2.5 | 3,3.5")
        self.publish()
        self.assert_there("SELECT id, w FROM d ORDER BY w", ",1.5 | ,2.5 | 3,3.5")
        self.load(T="id,w,note | 1,1.5,theirs")
        self.publish(status=1, says="column note that ebb did not make")

    def test_a_table_that_it_did_not_make_is_never_touched(self):
        self.script(SIMPLE.replace("DEFINE", "DEFINE DATASET A FROM T END DEFINE"))
        self.load(T="id,v | 1,a")
        self.sql("CREATE TABLE d AS SELECT 9::bigint AS id, 'z'::text AS v")
        self.publish("--adopt", status=1, says="did not make")
        self.assert_there("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", "d")
        self.sql("DROP TABLE d")
        self.publish()
        self.sql("DROP TABLE d; CREATE TABLE d (LIKE a INCLUDING ALL); INSERT INTO d VALUES (9, 'z')")
        self.publish(status=1, says="did not make")
        self.script(SIMPLE.replace(" D ", " A "))
        self.again()
        self.publish()
        self.assert_there("SELECT * FROM d", "9,z")

    def test_damage_to_a_copy_is_mended(self):
        self.begin()
        for damage in ("DROP TABLE d", "TRUNCATE d", "DELETE FROM d WHERE id = 1", "INSERT INTO d VALUES (3, 'c')",
                       "ALTER TABLE d DROP v", "ALTER TABLE d ALTER id TYPE text"):
            self.sql(damage)
            self.publish(says="Sent whole")
            self.assert_copies("D")
        self.sql("UPDATE d SET v = 'z' WHERE id = 1")
        self.assertEqual(self.counts("--rebuild", "D"), (0, 1, 0, 2))

    def test_a_dumped_and_restored_target_goes_on(self):
        self.begin()
        dump = subprocess.run([program("pg_dump"), "--clean", self.uri], env=self.server.environment, check=True,
                              capture_output=True).stdout
        self.load(T="id,v | 1,z | 2,b")
        self.publish()
        subprocess.run([program("psql"), "-X", self.uri], env=self.server.environment, check=True, input=dump,
                       capture_output=True)
        self.assertEqual(self.counts(), (0, 1, 0, 1))

    def test_a_restored_warehouse_is_noticed(self):
        self.begin()
        shutil.copy(self.db, self.folder / "backup")
        self.load("--now", "2030-01-01", T="id,v | 1,lost | 2,b")
        self.publish()
        shutil.copy(self.folder / "backup", self.db)
        self.load("--now", "2030-01-01", T="id,v | 1,a | 2,new")
        self.publish(says="restored")
        self.assert_copies("D")

    def test_another_warehouse_is_refused(self):
        self.begin()
        self.db.unlink()
        self.ebb("sync", self.write("e.csv", "id | 5"), "--key", "id")
        self.publish()
        self.load(T="id,v | 3,c")
        self.publish(status=1, says=["another warehouse", "--adopt"])
        self.assert_there("SELECT id FROM d ORDER BY id", "1 | 2")
        self.publish("--adopt")
        self.assert_copies("D", "e")

    def test_a_dataset_that_is_no_longer_public_is_withdrawn(self):
        self.begin()
        self.sql("CREATE VIEW mine AS SELECT * FROM d")
        self.script(SIMPLE.replace("DEFINE", "DEFINE PROTECTED"))
        self.again()
        self.publish(says="emptied")
        self.assert_there("SELECT count(*) FROM mine", "0")
        self.sql("DROP VIEW mine")
        self.publish(says="dropped")
        self.assert_there("SELECT to_regclass('d') IS NULL", "t")

    def test_a_view_that_reads_the_clock(self):
        self.script("""
            IMPORT SOURCE T WITH PRIMARYKEY[id]
            DEFINE DATASET B FROM T END
            DEFINE VIEW DATASET D ROWSOURCE B; THIS = B[id]; THIS[today] = CURRENT_DATE(); END
        """)
        for day in ("2030-01-01", "2030-01-02"):
            self.load("--now", day, T="id | 1")
            self.publish()
            self.assert_there("SELECT today FROM d", day)

    def test_an_erasure_reaches_copies_and_feeds_and_leaves_no_trace(self):
        self.script("""
            IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES
            DEFINE DATASET D FROM T END
            DEFINE DATASET TOTALS ROWSOURCE T; THIS = T[g]; THIS[total] = SUM(T.n); GROUPBY[g]; END
        """)
        self.load(T="id,g,n | quillon,a,1 | zephyrine,a,2 | stays,a,4")
        self.publish()
        self.load(T="id,g,n | quillon,a,1 | stays,a,4")  # the copy has yet to hear that one is gone
        for key in ("quillon", "zephyrine"):
            self.ebb("erase", "T", key, "--yes")
        self.publish(says="erasure")
        self.assert_there("SELECT id, total FROM d, totals", "stays,4")
        self.assertEqual(self.ebb("export", "D", "--since", "1").out, "ebb_op,ebb_run,id,g,n\nreset,4,,,\nupsert,4,stays,a,4\n")
        self.assertNotRegex(self.db.read_bytes(), b"quillon|zephyrine")
        self.assertEqual(self.counts(), (0, 0, 0, 0))

    def blocked_in_the_middle(self):
        """A publication that has written d, and waits to record that."""
        self.begin()
        self.load(T="id,v | 1,z")
        self.sql("BEGIN; SELECT 1 FROM _ebb_published FOR UPDATE")
        process = self.start("publish", "--to", self.uri)
        self.await_blocked()
        return process

    def test_killing_changes_nothing(self):
        for number in (signal.SIGKILL, signal.SIGINT):
            process = self.blocked_in_the_middle()
            process.send_signal(number)
            self.finish(process, status=-number)
            self.sql("COMMIT")
            self.assert_there("SELECT * FROM d ORDER BY id", "1,a | 2,b")
            self.assertEqual(self.counts(), (0, 1, 1, 2))

    def test_publishers_take_turns(self):
        first = self.blocked_in_the_middle()
        self.publish("--wait", "0", status=1, says="another ebb is publishing")
        second = self.start("publish", "--to", self.uri)
        self.await_blocked(2)
        self.sql("COMMIT")
        self.finish(first, says="0 inserted, 1 updated, 1 deleted")
        self.finish(second, says="0 inserted, 0 updated, 0 deleted")

    def test_what_postgresql_cannot_hold_is_refused(self):
        self.begin()
        self.load(T=f"id,v,{'x' * 64} | 1,a,")
        self.publish(status=1, says="63 bytes")
        self.assert_there("SELECT count(*) FROM d", "2")

    def test_no_message_shows_a_password(self):
        self.begin()
        at = f"127.0.0.1:{self.server.port}"
        shown = self.ebb("publish", "--to", f"postgresql://ebb:{PASSWORD}@{at}/{self.database}", env={"PGPASSWORD": ""})
        self.assertNotIn(PASSWORD, shown.text)
        for arguments in (["--to", f"postgresql://ebb:hush@{at}/x"], ["--to", f"postgresql://ebb:hush%zz@{at}/x"],
                          ["--to", f"postgresql://ebb:hush@{at}/x?what=1"], ["--to", f"postgresq://ebb:hush@{at}/x"],
                          ["--to", "password=my hush"], [f"postgresql://ebb:hush@{at}/x"]):
            result = self.ebb("publish", *arguments, status=None)
            self.assertIn(result.status, (1, 2))
            self.assertNotIn("hush", result.text)
