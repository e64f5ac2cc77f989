"""`ebb check`, and scripts as they are found on disk."""
from harness import EbbTest


class CheckTest(EbbTest):
    def check(self, *flags, status=0, says=()):
        return self.ebb("check", "main.hrf", *flags, status=status, says=says)

    def explanation(self):
        """What is said of each table, by its name, with the folding undone."""
        blocks = [" ".join(block.split()) for block in self.check().out.split("\n\n")]
        return {block.split(" (")[0]: block for block in blocks}


class Columns(CheckTest):
    def test_mistakes_of_every_stage_come_together(self):
        self.script("""
            IMPORT SOURCE A PRIMARYKEY[id] HISTROY
            IMPORT SOURCE B PRIMARYKEY[id] LUD[chagned]
            DEFINE DATASET D FROM B[id, amuont] END
            DEFINE DATASET E FROM NOWHERE END""")
        self.write("data/B.csv", "id,changed,amount | 1,2026-01-01,3")
        self.check(status=1, says=["main.hrf:1:32", "mean HISTORY?", "main.hrf:2:36", "mean changed?",
                                   "main.hrf:3:29", "mean amount?", "main.hrf:4:23"])
        self.assertFalse(self.db.exists())

    def test_more_errors_than_a_message_holds_are_all_listed(self):
        self.script("\n".join(f"DEFINE DATASET D{n} FROM GONE{n} END" for n in range(100)))
        result = self.check(status=1, says="100 errors")
        self.assertEqual(result.out.count("there is no table named"), 100)

    def test_without_a_delivery_an_undeclared_name_is_a_warning(self):
        self.script("""
            DEFINE SOURCE T COLUMNS[id NUMBER, amount NUMBER] END
            IMPORT SOURCE T PRIMARYKEY[id] FILTEREDBY(amuont > 1)""")
        self.check(says=["warning", "mean amount?", "--data"])
        self.check("--data", self.deliver(T="id,amount | 1,2"), status=1, says="mean amount?")
        self.assertNotIn("warning", self.check("--data", self.deliver(T="id,amount,amuont | 1,2,3")).text)

    def test_a_track_set_has_only_the_key(self):
        self.script("""
            IMPORT SOURCE T PRIMARYKEY[id] TRACKDELETES IN [S]
            DEFINE DATASET D FROM T DELETESOURCE S[v] MATCHING [v] END""")
        self.check("--data", self.deliver(T="id,v | 1,a"), status=1, says="S has no column v")

    def test_a_named_delivery_must_exist(self):
        self.script("IMPORT SOURCE T")
        self.check("--data", "nowhere", status=1, says="nowhere")

    def test_an_unbounded_scope_fails_the_check_but_only_warns_a_run(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] DELETEWHERE(v = 'a')")
        self.check(status=1, says="no DELIVERED list bounds")
        self.load(T="id,v | 1,a", says="no DELIVERED list bounds")


class Explaining(CheckTest):
    def test_each_rule_is_put_in_words(self):
        self.script("""
            DEFINE SOURCE P SYSTEMS[EAST, WEST] END
            IMPORT SOURCE GONE PRIMARYKEY[ref]
            IMPORT SOURCE P PRIMARYKEY[id] TRACKDELETES DETECTION[ALLSYSTEMS] MAXDELETES[2.5 PERCENT]
            IMPORT SOURCE C PRIMARYKEY[id] DELETETYPE[SOFT[void]] THEN DELETE GONE[ref] MATCHING [id]
              PARENT[P[id] MATCHING [p]] DELETEWHERE(p IN DELIVERED(P.id)) LUD[at] DELETEDIF(op = 'd')
              STABILITYPERIOD[7, made]
            IMPORT SOURCE N PRIMARYKEY[id] TRACKDELETES IN [S]
            DEFINE DATASET J ROWSOURCE C INNER JOIN P ON C.p = P.id; THIS = C; PRIMARYKEY[id];
              REFRESH ON CHANGES IN [C]; END
            DEFINE DATASET K FROM P END
            DISABLE DELETEPROPAGATION FOR DATASETS[K]""")
        said = self.explanation()
        expected = {
            "GONE": ["Nothing deletes"],
            "P": ["EAST, WEST", "any system's file", "Hard", "2.5%"],
            "C": ["GONE lists it (id = GONE.ref)", "parent in P (p = P.id)",
                  "p IN DELIVERED(P.id)", "op = 'd'", "7 days", "void is set"],
            "N": ["Nothing deletes", "noted in S"],
            "S": ["keys that N"],
            "J": ["query over C no longer", "Deletions in P do not reach it, because of REFRESH ON"],
            "K": ["because of DISABLE DELETEPROPAGATION"],
        }
        for table, phrases in expected.items():
            for phrase in phrases:
                self.assertIn(phrase, said[table])

    def test_the_guard_is_named_only_where_it_watches(self):
        self.script("""
            IMPORT SOURCE [LIST, LOG]
            IMPORT SOURCE P PRIMARYKEY[id] THEN DELETE LIST[id] MATCHING [id]
            IMPORT SOURCE HARD PRIMARYKEY[id] PARENT[P[id] MATCHING [p]]
            IMPORT SOURCE SOFT PRIMARYKEY[id] PARENT[P[id] MATCHING [p]] DELETETYPE[SOFT]
            DEFINE DATASET D FROM P END""")
        self.assertEqual([table for table, said in self.explanation().items() if "held" in said],
                         ["LOG", "P", "HARD"])

    def test_names_stay_text(self):
        self.script('IMPORT SOURCE `a"]<b>\x1b[2J` DEFINE DATASET `end` FROM `a"]<b>\x1b[2J` END')
        self.assertNotIn("\x1b", self.check().text)
        graph = self.check("--graph").out.splitlines()
        self.assertRegex(graph[1], r'^  t0\[\("a#34;#93;#60;b#62;[\w#;]+<br>source"\)\]$')
        self.assertEqual(graph[2:], ['  t1["end<br>dataset"]', "  t0 --> t1"])


class Files(CheckTest):
    def test_a_project_in_oracles_folders_saved_on_windows(self):
        self.write("app/Source/main.hrf", "\ufeffINCLUDE PARAMETER 'p.param'\r\nINCLUDE FUNCTION \"f\"\r\n"
                                          "IMPORT SOURCE T TRACKDELETES FILTEREDBY(big(größe))\r\n")
        self.write("app/Source/sources.hrf", "\ufeffDEFINE SOURCE T PRIMARYKEY[`Order No`]; END\r\n")
        self.write("app/Parameter/p.param", "DEFINE PARAMETER LEAST, NUMBER, 1 END")
        self.write("app/Function/f.func", "DEFINE FUNCTION big(x) x >= PARAMETER[LEAST] END")
        self.load("--param", "least=5", script="app/Source/main.hrf", T="Order No,größe | 1,4 | 2,5")
        self.assert_rows('SELECT "Order No" FROM source.T', "2")

    def test_a_cycle_is_found_under_any_spelling_of_the_path(self):
        self.script("IMPORT SOURCE T INCLUDE HRF 'parts/a.hrf'")
        self.write("parts/a.hrf", "INCLUDE HRF 'parts/../main.hrf'")
        self.check(status=1, says=["parts/a.hrf:1:13", "cycle"])

    def test_includes_nest_only_so_deep(self):
        self.script("INCLUDE HRF '0'")
        for n in range(20):
            self.write(f"{n}.hrf", f"INCLUDE HRF '{n + 1}'")
        self.check(status=1, says="the limit is 16")

    def test_files_that_are_no_script(self):
        self.check(status=1, says=["main.hrf", "No such file"])
        self.write("main.hrf", "IMPORT SOURCE T".encode("utf-16"))
        self.check(status=1, says="save the script as UTF-8")
        self.write("main.hrf", b" " * (3 << 20))
        self.check(status=1, says="2 MiB")
