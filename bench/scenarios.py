"""What is measured. A Scenario names its input files, ebb's command and the peers' SQL."""
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Callable

from tables import (ACCOUNTS, CITY, FREE_JOIN_SIDES, ID, KEEP_JOIN_SIDES, NARROW, STATUS, TEXT, WIDE, Column, Table,
                    day, draw, first_day, money, second_day, word)


@dataclass(frozen=True)
class Contender:
    """A step is ebb's arguments, or a peer's SQL. A step or check that starts with "$ " is a shell command."""
    name: str
    setup: tuple[str, ...]  # the steps that make the warehouse it starts from; not timed
    step: str
    check: str  # a query that must give the same for every contender
    prepare: str = ""  # a step before each timing, for what lies outside the warehouse


@dataclass
class Scenario:
    name: str
    rows: int
    # A data file and the query that fills it, a script and its text, or any path and what writes it.
    files: dict[str, str | Callable[[Path], None]]
    ebb: Contender
    peers: list[Contender] = field(default_factory=list)
    goal: str = ""
    environment: Callable[[], dict[str, str]] = dict  # for its commands; it may start a server


def checks(tables: list[Table], schema: str) -> str:
    return " UNION ALL ".join(table.checksum(f"{schema}.{table.name}") for table in tables)


def snapshot_files(table: Table, rows: int, day_name: str) -> dict[str, str]:
    numbers = {"day1": first_day(rows), "day2": second_day(rows),
               "rewritten": f"SELECT i, 1 AS v FROM ({first_day(rows)})",
               "shuffled": f"{second_day(rows)} ORDER BY hash(i)"}
    return {f"{name}/{table.name}.csv": table.rows(numbers[name]) for name in ("day1", day_name)}


def first_load(name: str, table: Table, rows: int) -> Scenario:
    path, check = f"day1/{table.name}.csv", checks([table], "main")
    return Scenario(name, rows, snapshot_files(table, rows, "day1"), Contender("ebb", (), f"sync {path} --key id", check),
                    [Contender("CREATE TABLE AS", (), table.replace(path), check)], "0.9x")


def refresh(name: str, table: Table, rows: int, day_name: str, goal: str = "") -> Scenario:
    old, new, check = f"day1/{table.name}.csv", f"{day_name}/{table.name}.csv", checks([table], "main")
    return Scenario(name, rows, snapshot_files(table, rows, day_name),
                    Contender("ebb", (f"sync {old} --key id",), f"sync {new} --key id", check),
                    [Contender("MERGE", (table.replace(old),), table.merge(new), check),
                     Contender("hash and anti-join", (table.load_hashed(old),), table.anti_join(new), check),
                     Contender("replace", (table.replace(old),), table.replace(new), check)], goal)


def scripted(name: str, check: str, day_name: str = "day2") -> Contender:
    return Contender("ebb", (f"run {name}/main.hrf --data {name}/day1",),
                     f"run {name}/main.hrf --data {name}/{day_name}", check)


STAR_SCRIPT = """
IMPORT SOURCE sales PRIMARYKEY[id] TRACKDELETES
IMPORT SOURCE customers PRIMARYKEY[customer] TRACKDELETES
IMPORT SOURCE products PRIMARYKEY[product] TRACKDELETES
DEFINE DATASET detail
  ROWSOURCE sales INNER JOIN customers ON sales.customer = customers.customer
                  INNER JOIN products ON sales.product = products.product;
  THIS = sales; THIS = customers[city]; THIS = products[category];
  PRIMARYKEY[id];
END
DEFINE DATASET totals
  ROWSOURCE detail;
  THIS = detail[city, category]; THIS[orders] = COUNT(*); THIS[revenue] = SUM(detail.amount);
  GROUPBY[city, category];
END
"""
STAR_DETAIL = """CREATE OR REPLACE TABLE detail AS
    SELECT id, customer, product, sold, quantity, amount, city, category
    FROM sales JOIN customers USING (customer) JOIN products USING (product);"""
STAR_TOTALS = """CREATE OR REPLACE TABLE totals AS
    SELECT city, category, count(*) AS orders, sum(amount) AS revenue FROM detail GROUP BY ALL;"""


def star(rows: int) -> list[Scenario]:
    people, goods = max(rows // 100, 10), max(rows // 1000, 10)
    sales = Table("sales", (ID, Column("customer", "INTEGER", draw(1, people)), Column("product", "INTEGER", draw(2, goods)),
                            day("sold", 3), Column("quantity", "INTEGER", f"{draw(4, 20)} + 1"), money("amount", 5, "v")))
    customers = Table("customers", (Column("customer", "INTEGER", "i"), Column("name", "VARCHAR", "'Customer ' || i"),
                                    Column("city", "VARCHAR", f"CASE v WHEN 0 THEN {CITY} ELSE 'Oslo' END")))
    products = Table("products", (Column("product", "INTEGER", "i"), Column(
        "category", "VARCHAR", word(6, "books games garden kitchen music shoes tools toys"))))
    files = {"star/main.hrf": STAR_SCRIPT, "star/day1/sales.csv": sales.rows(first_day(rows)),
             "star/day2/sales.csv": sales.rows(second_day(rows)),
             "star/moved/customers.csv": customers.rows(f"SELECT i, (i = 7)::INTEGER AS v FROM ({first_day(people)})")}
    for name in ("day1", "day2"):
        files[f"star/{name}/customers.csv"] = customers.rows(first_day(people))
        files[f"star/{name}/products.csv"] = products.rows(first_day(goods))

    labels = (Column("city", "VARCHAR", ""), Column("category", "VARCHAR", ""))
    check = checks([Table("detail", sales.columns + labels),
                    Table("totals", (*labels, Column("orders", "BIGINT", ""), Column("revenue", "DECIMAL(18,2)", "")))], "main")
    rebuild = STAR_DETAIL + STAR_TOTALS
    load = customers.replace("star/day1/customers.csv") + products.replace("star/day1/products.csv")
    merge = customers.merge("star/day2/customers.csv") + products.merge("star/day2/products.csv")
    plain = (load + sales.replace("star/day1/sales.csv") + rebuild,)
    hashed = (load + sales.load_hashed("star/day1/sales.csv") + rebuild,)
    moved = customers.merge("star/moved/customers.csv")
    patch = """UPDATE detail SET city = c.city FROM customers c
               WHERE detail.customer = c.customer AND detail.city <> c.city;"""
    return [Scenario("star-facts", rows, files, scripted("star", check),
                     [Contender("MERGE, rebuild", plain, merge + sales.merge("star/day2/sales.csv") + rebuild, check),
                      Contender("hash and anti-join, rebuild", hashed,
                                merge + sales.anti_join("star/day2/sales.csv") + rebuild, check)], "4x"),
            Scenario("star-one-dimension-row", rows, files, scripted("star", check, "moved"),
                     [Contender("MERGE, rebuild", plain, moved + rebuild, check),
                      Contender("MERGE, UPDATE, regroup", plain, moved + patch + STAR_TOTALS, check)])]


def systems(rows: int) -> Scenario:
    """Each system holds a third of the rows, and shares some with the next. On day 2, c is silent.
    The peers keep a column for each system: the hash of its version of the row, or NULL."""
    table, names = ACCOUNTS, "abc"
    files = {"systems/main.hrf": "DEFINE SOURCE accounts SYSTEMS[a, b, c]; END\n"
                                 "IMPORT SOURCE accounts PRIMARYKEY[id] TRACKDELETES\n"}
    for place, name in enumerate(names):
        share = f"({draw(30, 30)} + {30 - place * 10}) % 30 <= 10"
        files[f"systems/day1/{name}/accounts.csv"] = table.rows(f"FROM ({first_day(rows)}) WHERE {share}")
        files[f"systems/day2/{name}/accounts.csv"] = table.rows(
            f"FROM ({second_day(rows, place)}) WHERE {'false' if name == 'c' else share}")

    union = " UNION ALL ".join(f"SELECT *, '{name}' AS system FROM {table.hashed(f'systems/day1/{name}/accounts.csv')}"
                               for name in names)
    marks = ", ".join(f"any_value(h) FILTER (system = '{name}') AS {name}" for name in names)
    setup = (f"CREATE TABLE accounts AS SELECT {table.listed()}, {marks} FROM ({union}) GROUP BY ALL ORDER BY 1;",)
    merges = deltas = ""
    for name in "ba":
        path = f"systems/day2/{name}/accounts.csv"
        alone = " AND ".join(f"t.{other} IS NULL" for other in names if other != name)
        update = f"UPDATE SET {table.listed('{0} = s.{0}', skip=1)}, {name} = s.h"
        insert = f"WHEN NOT MATCHED THEN INSERT ({table.listed()}, {name}) VALUES ({table.listed('s.{0}')}, s.h)"
        merges += f"""
            MERGE INTO accounts t USING (SELECT *, 0 AS h FROM {table.csv(path)}) s ON t.id = s.id
            WHEN MATCHED AND (t.{name} IS NULL OR {table.differs('t', 's')}) THEN {update} {insert}
            WHEN NOT MATCHED BY SOURCE AND {alone} THEN DELETE
            WHEN NOT MATCHED BY SOURCE AND t.{name} IS NOT NULL THEN UPDATE SET {name} = NULL;"""
        deltas += f"""
            {KEEP_JOIN_SIDES}
            CREATE TEMP TABLE delta_{name} AS SELECT s.* REPLACE (coalesce(s.id, t.id) AS id)
            FROM {table.hashed(path)} s FULL JOIN (SELECT id, {name} AS h FROM accounts WHERE {name} IS NOT NULL) t
            ON s.h = t.h WHERE s.h IS NULL OR t.h IS NULL;
            {FREE_JOIN_SIDES}
            MERGE INTO accounts t USING (SELECT DISTINCT ON (id) * FROM delta_{name} ORDER BY h NULLS LAST) s ON t.id = s.id
            WHEN MATCHED AND s.h IS NOT NULL THEN {update}
            WHEN MATCHED AND {alone} THEN DELETE
            WHEN MATCHED THEN UPDATE SET {name} = NULL {insert};"""
    check = checks([table], "main")
    return Scenario("three-systems", rows, files, scripted("systems", checks([table], "source")),
                    [Contender("MERGE", setup, merges, check), Contender("hash and anti-join", setup, deltas, check)], "3x")


def change_feed(rows: int) -> Scenario:
    """One event for every 100 rows, on scattered keys: a fifth are deletions, and a tenth are for new keys."""
    table = Table("accounts", (*ACCOUNTS.columns, Column("seq", "BIGINT", "seq"), Column("op", "VARCHAR", "op")))
    events = f"""SELECT {draw(40, rows * 11 // 10, 'range')} AS i, 1 AS v, range + 1 AS seq,
                 CASE {draw(41, 5, 'range')} WHEN 0 THEN 'd' ELSE 'u' END AS op FROM range({rows // 100})"""
    old, new = "feed/day1/accounts.csv", "feed/day2/accounts.csv"
    files = {"feed/main.hrf": "IMPORT SOURCE accounts PRIMARYKEY[id] LUD[seq] DELETEDIF(op = 'd')\n",
             old: table.rows(f"SELECT *, 0 AS seq, 'i' AS op FROM ({first_day(rows)})"), new: table.rows(events)}
    latest = f"CREATE TEMP TABLE s AS SELECT DISTINCT ON (id) * FROM {table.csv(new)} ORDER BY seq DESC;"
    merge = f"""{latest} MERGE INTO accounts t USING s ON t.id = s.id
        WHEN MATCHED AND s.seq >= t.seq AND s.op = 'd' THEN DELETE
        WHEN MATCHED AND s.seq >= t.seq THEN UPDATE SET {table.listed('{0} = s.{0}', skip=1)}
        WHEN NOT MATCHED AND s.op <> 'd' THEN INSERT;"""
    swap = f"""{latest}
        CREATE TEMP TABLE hit AS SELECT t.rowid AS place, id, s.seq >= t.seq AS newer FROM accounts t JOIN s USING (id);
        DELETE FROM accounts WHERE rowid IN (SELECT place FROM hit WHERE newer);
        INSERT INTO accounts FROM s WHERE op <> 'd' AND id NOT IN (SELECT id FROM hit WHERE NOT newer);"""
    setup, check = (table.replace(old),), checks([table], "main")
    return Scenario("change-feed", rows, files, scripted("feed", checks([table], "source")),
                    [Contender("MERGE", setup, merge, check), Contender("DELETE, INSERT", setup, swap, check)], "0.67x")


def cascade(rows: int) -> list[Scenario]:
    """1% of the customers leave, and take their orders and those orders' lines with them."""
    people, baskets = max(rows // 100, 10), rows // 10
    customers = Table("customers", (ID, Column("city", "VARCHAR", CITY)))
    orders = Table("orders", (ID, Column("customer", "BIGINT", f"CASE i WHEN 0 THEN 1 ELSE {draw(1, people)} + 1 END"),
                              STATUS, day("placed", 6)))
    lines = Table("lines", (ID, Column("basket", "BIGINT", "i // 10 + 1"), Column("product", "INTEGER", draw(7, 90000)),
                            money("amount", 5)))
    sizes = {customers: people, orders: baskets, lines: rows}
    files = {f"cascade/day1/{table.name}.csv": table.rows(first_day(size)) for table, size in sizes.items()}
    files["cascade/day2/customers.csv"] = customers.rows(f"FROM ({first_day(people)}) WHERE i % 100 <> 0")
    files["cascade/main.hrf"] = """
IMPORT SOURCE customers PRIMARYKEY[id] TRACKDELETES
IMPORT SOURCE orders PRIMARYKEY[id] PARENT[customers[id] MATCHING [customer]]
IMPORT SOURCE lines PRIMARYKEY[id] PARENT[orders[id] MATCHING [basket]]
"""
    deletes = f"""
        CREATE TEMP TABLE s AS FROM {customers.csv('cascade/day2/customers.csv')};
        CREATE TEMP TABLE left_us AS SELECT id FROM customers ANTI JOIN s USING (id);
        CREATE TEMP TABLE void AS SELECT id FROM orders WHERE customer IN (FROM left_us);
        DELETE FROM lines WHERE basket IN (FROM void);
        DELETE FROM orders WHERE id IN (FROM void);
        CREATE OR REPLACE TABLE customers AS FROM s;"""
    setup = ("".join(table.replace(f"cascade/day1/{table.name}.csv") for table in sizes),)
    ebb = scripted("cascade", checks(list(sizes), "source"))
    why = replace(ebb, setup=(*ebb.setup, ebb.step), step="why lines 1",
                  check="SELECT CASE WHEN content LIKE '%customers%' THEN 'told' "
                        "ELSE error('ebb why did not name the root of the cascade') END FROM read_text('output.txt')")
    return [Scenario("cascade", rows, files, ebb, [Contender("DELETE", setup, deletes, checks(list(sizes), "main"))], "0.67x"),
            Scenario("why", rows, files, why, goal="0.3 s")]


def all_scenarios(rows: int) -> list[Scenario]:
    found = []
    for shape, table in {"narrow": NARROW, "wide": WIDE, "text": TEXT}.items():
        rewritten = refresh(f"all-changed-{shape}", table, rows, "rewritten", "0.8x")
        rewritten.peers = [peer for peer in rewritten.peers if peer.name == "replace"]
        found += [first_load(f"first-load-{shape}", table, rows), refresh(f"refresh-{shape}", table, rows, "day2", "6x"),
                  refresh(f"shuffled-{shape}", table, rows, "shuffled", "5x"),
                  refresh(f"unchanged-{shape}", table, rows, "day1", "20x"), rewritten]
    return [*found, refresh("small-wide", WIDE, 1000, "day2", "0.15 s"),
            *star(rows), systems(rows), change_feed(rows), *cascade(rows)]
