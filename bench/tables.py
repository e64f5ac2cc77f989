"""The benchmarks' tables, the SQL that invents their rows, and the SQL that the peers load them with.

A column is an expression of i, the row's number, and v, its version, so the data is the same on
every machine. The peers are told each column's type and the dialect, need keep no order, check no
key and write no journal.
"""
from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    value: str


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]  # the first is the key

    @property
    def key(self) -> str:
        return self.columns[0].name

    def listed(self, form: str = "{0}", separator: str = ", ", skip: int = 0) -> str:
        """`form` for each column, where {0} is its name and {1} its type."""
        return separator.join(form.format(column.name, column.type) for column in self.columns[skip:])

    def rows(self, numbers: str) -> str:
        values = ", ".join(f"({column.value})::{column.type} AS {column.name}" for column in self.columns)
        return f"SELECT {values} FROM ({numbers})"

    def csv(self, path: str) -> str:
        types = self.listed("'{0}': '{1}'")
        return f"read_csv('{path}', auto_detect=false, header=true, quote='\"', escape='\"', columns={{{types}}})"

    def checksum(self, relation: str) -> str:
        return f"SELECT '{self.name}', count(*), sum(hash({self.listed('{0}::{1}')})) FROM {relation}"

    def replace(self, path: str) -> str:
        return f"CREATE OR REPLACE TABLE {self.name} AS FROM {self.csv(path)};"

    def differs(self, left: str, right: str) -> str:
        return self.listed(f"{left}.{{0}} IS DISTINCT FROM {right}.{{0}}", " OR ", skip=1)

    def merge(self, path: str) -> str:
        return f"""
            MERGE INTO {self.name} t USING {self.csv(path)} s ON t.{self.key} = s.{self.key}
            WHEN MATCHED AND ({self.differs('t', 's')}) THEN UPDATE SET {self.listed('{0} = s.{0}', skip=1)}
            WHEN NOT MATCHED THEN INSERT
            WHEN NOT MATCHED BY SOURCE THEN DELETE;"""

    def hashed(self, path: str) -> str:
        return f"(SELECT *, hash({self.listed()}) AS h FROM {self.csv(path)})"

    def load_hashed(self, path: str) -> str:
        return f"CREATE TABLE {self.name} AS FROM {self.hashed(path)};"

    def anti_join(self, path: str) -> str:
        """Both anti-joins in one pass over the file, with the stored hashes as the build side."""
        return f"""
            {KEEP_JOIN_SIDES}
            CREATE TEMP TABLE {self.name}_delta AS
            SELECT s.*, t.place FROM {self.hashed(path)} s
            FULL JOIN (SELECT rowid AS place, h FROM {self.name}) t ON s.h = t.h
            WHERE s.h IS NULL OR t.h IS NULL;
            {FREE_JOIN_SIDES}
            DELETE FROM {self.name} WHERE rowid IN (SELECT place FROM {self.name}_delta WHERE h IS NULL);
            INSERT INTO {self.name} SELECT {self.listed()}, h FROM {self.name}_delta WHERE h IS NOT NULL;"""


KEEP_JOIN_SIDES = "SET disabled_optimizers = 'join_order,build_side_probe_side';"
FREE_JOIN_SIDES = "RESET disabled_optimizers;"


def draw(salt: int, choices: int, of: str = "i") -> str:
    """A number below `choices`. The inner hash keeps draws with different salts independent."""
    return f"(hash(hash({of}) % 1000000007 * 101 + {salt}) % {choices})::BIGINT"


def word(salt: int, words: str) -> str:
    return f"{words.split()}[{draw(salt, len(words.split()))} + 1]"


def money(name: str, salt: int, extra: str = "0") -> Column:
    return Column(name, "DECIMAL(12,2)", f"({draw(salt, 200000)} + {extra}) * 0.01")


def day(name: str, salt: int) -> Column:
    return Column(name, "DATE", f"DATE '2023-01-01' + {draw(salt, 1095)}::INTEGER")


def first_day(rows: int) -> str:
    return f"SELECT range AS i, 0 AS v FROM range({rows})"


def second_day(rows: int, loss_salt: int = 0) -> str:
    """1% of the rows change: in equal parts deleted, updated (both scattered evenly) and inserted."""
    return f"""SELECT i, ({draw(99, 300)} = 0)::INTEGER AS v FROM range({rows + rows // 300}) numbers(i)
               WHERE {draw(90 + loss_salt, 300)} <> 0"""


ID = Column("id", "BIGINT", "i + 1")
STATUS = Column("status", "VARCHAR", word(2, "open packed shipped billed paid returned"))
CITY = word(3, "Aarhus Bergen Cork Dresden Espoo Faro Ghent Haarlem Izmir Jena Kaunas Lyon")
STAMP = Column("changed_at", "TIMESTAMP", f"TIMESTAMP '2025-01-01' + to_seconds({draw(4, 31536000)} + v * 31536000)")

NARROW = Table("narrow", (ID, Column("account", "INTEGER", draw(1, 500000)), money("amount", 5, "v"), day("booked", 6)))

WIDE = Table("wide", (
    ID, Column("customer", "INTEGER", draw(1, 500000)), STATUS, Column("city", "VARCHAR", CITY),
    Column("email", "VARCHAR", f"'user' || {draw(7, 5000000)} || '@example.org'"),
    Column("sku", "VARCHAR", f"'SKU-' || {draw(8, 90000)}"), Column("quantity", "INTEGER", f"{draw(9, 20)} + 1"),
    money("price", 10), money("total", 11, "v"), money("tax", 12),
    Column("currency", "VARCHAR", word(13, "EUR USD GBP SEK")), Column("channel", "VARCHAR", word(14, "web shop phone")),
    Column("coupon", "VARCHAR", f"CASE WHEN {draw(15, 5)} = 0 THEN 'SAVE' || {draw(16, 50)} END"),
    day("ordered", 17), day("shipped", 18), STAMP))

TEXT = Table("notes", (
    Column("id", "VARCHAR", "'n' || md5(i::VARCHAR)[:23]"), STATUS, STAMP,
    Column("body", "VARCHAR", f"""'Called ' || {CITY} || ', ref ' || {draw(19, 1000000)} ||
        CASE {draw(20, 4)} WHEN 0 THEN chr(10) || 'Said "try again"' WHEN 1 THEN chr(10) || 'No answer' || chr(10)
        ELSE '. Left a message' END""")))

ACCOUNTS = Table("accounts", (ID, STATUS, Column("city", "VARCHAR", CITY), money("balance", 5, "v"), STAMP))
