"""What docs/limits.md states: input at a limit loads, and input past it is refused."""
from harness import EbbTest


class Limits(EbbTest):
    def sync(self, content, **expected):
        return self.ebb("sync", self.write("t.csv", content), "--key", "id", **expected)

    def test_a_record(self):
        record = lambda size: b"id,v\n0,a\n1," + b"x" * (size - 2) + b"\n"
        self.sync(record((64 << 20) + 1), status=1, says=["line 3", "64 MiB"])
        self.sync(b'id,v\n0,a\n1,"' + b"x\n" * (33 << 20), status=1, says=["line 3", "64 MiB"])
        self.sync(record(64 << 20))
        self.assert_rows("SELECT max(strlen(v)) + 2 FROM t", str(64 << 20))

    def test_columns(self):
        table = lambda width: ",".join(["id", *(f"c{n}" for n in range(1, width))]) + "\n1" + ",a" * (width - 1) + "\n"
        self.sync(table(4097), status=1, says="4096")
        self.sync(table(4096))
        self.assert_rows("SELECT c4095 FROM t", "a")

    def test_nesting_in_a_script(self):
        brackets = lambda depth: f"DELETEWHERE({'(' * depth}id = 1{')' * depth})"
        novulo = lambda depth: f"DELETEEXPRESSION['{'boolean:not([' * depth}this.id.equals(1){'])' * depth}']"
        for clause in brackets, novulo:
            self.script("IMPORT SOURCE T PRIMARYKEY[id] " + clause(190))
            self.load(T="id | 1")
            for depth in 201, 100_000:
                self.script("IMPORT SOURCE T PRIMARYKEY[id] " + clause(depth))
                self.again(status=1, says="200")


class Extensions(EbbTest):
    def test_they_are_turned_off_and_no_statement_can_turn_them_on(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id]")
        self.load(T="id | 1")
        self.assertEqual(self.rows("SELECT value FROM duckdb_settings() WHERE name LIKE 'auto%_known_extensions'"),
                         [("false",), ("false",)])
        for sql in "LOAD spatial", "SET autoload_known_extensions = true", "FROM query('LOAD spatial')":
            self.ebb("query", sql, status=1, says="SELECT")

    def test_a_script_cannot_call_duckdbs_functions(self):
        self.script("IMPORT SOURCE T PRIMARYKEY[id] FILTEREDBY(st_area(id) > 1)")
        self.load(T="id | 1", status=1, says=["main.hrf:1", "st_area"])
