"""A row-at-a-time model of datasets, and a maker of random scripts for it.

Every table has the integer columns id, g, v and b, and perhaps id2 and a flag. A dataset that is
not narrowed is its query, computed afresh by nested loops. A narrowed one undoes the run's driving
changes, and computes again the keys of the joined rows that then differ.
"""
from collections import Counter
from dataclasses import dataclass, field

COLUMNS = ["id", "g", "v", "b"]


class BadKey(Exception):
    """A dataset's key is NULL or repeats, so the run must fail."""


class Row(dict):
    def __hash__(self):
        return hash(frozenset(self.items()))


@dataclass(eq=False)
class Table:
    name: str
    columns: list
    key: list
    flag: str = None
    rows: list = field(default_factory=list)
    changes: list = field(default_factory=list)  # (old row, new row, action, reason)
    built: bool = False

    def key_of(self, row):
        return tuple(row[name] for name in self.key)

    def dead(self, row):
        return bool(self.flag and row[self.flag])

    def become(self, rows, listed=lambda row: False):
        """Takes new rows, and notes what happened to each."""
        if self.key:
            old, new = ({self.key_of(row): row for row in side} for side in (self.rows, rows))
            pairs = [(old.get(key), new.get(key)) for key in {**old, **new}]
        else:
            old, new = Counter(self.rows), Counter(rows)
            pairs = [(row, None) for row in (old - new).elements()] + [(None, row) for row in (new - old).elements()]
        self.changes = [(was, now, *self._fate(was, now, listed)) for was, now in pairs if was != now]
        self.rows, self.built = rows, True

    def _fate(self, was, now, listed):
        if now is None or (self.dead(now) and not (was and self.dead(was))):
            return "deleted", "listed" if listed(now or was) else "propagated"
        if was is None:
            return "inserted", None
        return ("restored", "returned") if self.dead(was) and not self.dead(now) else ("updated", None)


@dataclass(eq=False)
class Source(Table):
    tracked: bool = True

    def text(self):
        soft = f" DELETETYPE[SOFT[{self.flag}]]" if self.flag else ""
        key = f" WITH PRIMARYKEY[id]{' TRACKDELETES' * self.tracked}" if self.key else ""
        return f"IMPORT SOURCE {self.name}{soft}{key}"

    def deliver(self, rows):
        if rows is None:
            return self.become(self.rows)
        ids = {row["id"] for row in rows}
        absent = [row for row in self.rows if self.key and row["id"] not in ids]
        if self.flag:
            self.become([Row(row, **{self.flag: row["id"] not in ids}) for row in rows + absent])
        else:
            self.become([Row(row) for row in rows + (absent if not self.tracked else [])])


@dataclass
class Term:
    """An expression: its text, and its value for a joined row ({alias: row or None})."""
    text: str
    value: callable
    origin: tuple = None  # (alias, column), if it is only that


@dataclass
class Input:
    alias: str
    table: Table
    join: str = None
    on: Term = None
    sees_flag: bool = False
    upserts: bool = True
    deletes: bool = True

    def rows(self, undone=False):
        rows = list(self.table.rows)
        for was, now, action, _ in self.table.changes if undone else []:
            if self.deletes if action == "deleted" else self.upserts:
                if now is not None:
                    rows.remove(now)
                if was is not None:
                    rows.append(was)
        return [row for row in rows if self.sees_flag or not self.table.dead(row)]


@dataclass(eq=False)
class Dataset(Table):
    kind: str = ""
    inputs: list = field(default_factory=list)
    union: str = None
    where: Term = None
    terms: dict = field(default_factory=dict)
    aggregates: dict = field(default_factory=dict)  # Terms of a list of joined rows
    windows: dict = field(default_factory=dict)  # Terms of a joined row and all of them
    declared: bool = False
    default_row: bool = False
    soft: bool = False
    refresh: bool = False
    disabled: bool = False
    list: tuple = None  # (table, its column, our column)

    def text(self):
        first = self.inputs[0].alias
        source = first + "".join(f" {i.join} JOIN {i.alias}" + (f" ON {i.on.text}" if i.on else "")
                                 for i in self.inputs[1:])
        if self.union:
            source = f"{self.union}[{', '.join(i.alias for i in self.inputs)}]"
        mapped = {**self.terms, **self.aggregates, **self.windows}
        lines = [f"ROWSOURCE {source}" + (f" WHERE {self.where.text}" if self.where else "")]
        lines += [f"THIS[{name}] = {mapped[name].text}" for name in self.columns if name in mapped]
        lines += [f"DEFAULTROW [THIS[{', '.join(self.key)}] = -7;]"] * self.default_row
        lines += [f"GROUPBY[{', '.join(self.terms)}]"] * bool(self.aggregates)
        lines += [f"PRIMARYKEY[{', '.join(self.key)}]"] * self.declared
        for i in self.inputs if self.refresh else []:
            kinds = {(1, 1): "CHANGES", (1, 0): "UPSERTS", (0, 1): "DELETES"}
            if i.upserts or i.deletes:
                lines.append(f"REFRESH ON {kinds[i.upserts, i.deletes]} IN [{i.alias}]")
        lines += [f"DELETETYPE[SOFT[{self.flag}]]"] * self.soft
        if self.list:
            lines.append(f"DELETESOURCE {self.list[0].name}[{self.list[1]}] MATCHING [{self.list[2]}]")
        aliases = "".join(f"ALIAS {i.table.name} AS {i.alias}\n" for i in self.inputs)
        body = "".join(f"  {line};\n" for line in lines)
        disable = f"\nDISABLE DELETEPROPAGATION FOR DATASETS[{self.name}]" * self.disabled
        return f"{aliases}DEFINE {self.kind} DATASET {self.name}\n{body}END{disable}"

    @property
    def narrowed(self):
        return any(not (i.upserts and i.deletes) for i in self.inputs)

    def joined(self, undone=False):
        first = self.inputs[0]
        if self.union:
            rows = [Row({first.alias: row, "member": i.alias}) for i in self.inputs for row in i.rows(undone)]
        else:
            rows = [Row({first.alias: row}) for row in first.rows(undone)]
            for other in self.inputs[1:]:
                rows = join(rows, other, other.rows(undone))
        return [row for row in rows if not self.where or self.where.value(row)]

    def query(self, undone=False):
        joined = self.joined(undone)
        if self.union == "UNION":
            alias = self.inputs[0].alias
            joined = [{alias: row} for row in {Row({c: row[alias][c] for c in COLUMNS}) for row in joined}]
        plain = [Row({name: term.value(row) for name, term in self.terms.items()}) for row in joined]
        if self.aggregates:
            rows = [Row(group, **{name: term.value([row for row, its in zip(joined, plain) if its == group])
                                  for name, term in self.aggregates.items()}) for group in set(plain)]
        else:
            rows = [Row(values, **{name: term.value(row, joined) for name, term in self.windows.items()})
                    for row, values in zip(joined, plain)]
            rows = list(set(rows)) if self.union == "UNION" else rows
        if self.default_row:
            rows.append(Row({name: -7 if name in self.key else False if name == self.flag else None
                             for name in self.columns}))
        return [Row({name: row.get(name, False) for name in self.columns}) for row in rows]

    def listed(self, row, among=None):
        if not self.list or (self.default_row and set(self.key_of(row)) == {-7}):
            return False
        table, theirs, ours = self.list
        values = {other[theirs] for other in (table.rows if among is None else among) if not table.dead(other)}
        return row[ours] is not None and row[ours] in values

    def touched(self, fresh):
        then, now = Counter(self.joined(undone=True)), Counter(self.joined())
        keys = {tuple(self.terms[name].value(row) for name in self.key) for row in (then - now) + (now - then)}
        if self.windows:
            keys |= {self.key_of(row) for row in set(fresh) ^ set(self.query(undone=True))}
        for i in [] if self.union else self.inputs:
            held = {self.terms[name].origin: name for name in reversed(self.key)}
            ours = [held.get((i.alias, name)) for name in i.table.key]
            gone = {i.table.key_of(was) for was, _, action, _ in i.table.changes
                    if action == "deleted" and was and (i.sees_flag or not i.table.dead(was))}
            if i.deletes and ours and all(ours):
                keys |= {self.key_of(row) for row in self.rows if tuple(row[name] for name in ours) in gone}
        if self.list:
            before = [was for was, *_ in self.list[0].changes if was]
            keys |= {self.key_of(row) for row in fresh + (self.rows if self.soft else [])
                     if self.listed(row, before) and not self.listed(row)}
        return keys

    def update(self):
        fresh, kept = self.query(), []
        if self.narrowed and self.built:
            touched = self.touched(fresh)
            fresh = [row for row in fresh if self.key_of(row) in touched]
            kept = [row for row in self.rows if self.key_of(row) not in touched]
        keys = [self.key_of(row) for row in fresh]
        if self.key and (len(set(keys)) < len(keys) or (self.declared and any(None in key for key in keys))):
            raise BadKey(self.name)
        rows = [row for row in fresh + kept if not self.listed(row)]
        latest = {self.key_of(row): row for row in self.rows + fresh}
        if self.soft:
            staying = {self.key_of(row) for row in rows}
            rows += [Row(row, **{self.flag: True}) for key, row in latest.items() if key not in staying]
        first = not self.built
        self.become(rows, lambda row: self.listed(latest[self.key_of(row)]))
        if first:  # a first load inserts even the rows that come with their flag set
            self.changes = [change if change[3] != "propagated" else (*change[:2], "inserted", None)
                            for change in self.changes]


def join(left, other, right):
    rows, met = [], set()
    for row in left:
        pairs = [Row(row, **{other.alias: partner}) for partner in right]
        pairs = [pair for pair in pairs if not other.on or other.on.value(pair)]
        met.update(pair[other.alias] for pair in pairs)
        rows += pairs or [row] * other.join.startswith(("LEFT", "FULL"))
    if other.join.startswith(("RIGHT", "FULL")):
        rows += [Row({other.alias: partner}) for partner in right if partner not in met]
    return rows


def column(alias, name):
    return Term(f"{alias}.{name}", lambda row: row.get(alias, {}).get(name), (alias, name))


def binary(a, operator, b):
    apply = {"+": int.__add__, "=": int.__eq__, "<": int.__lt__, ">=": int.__ge__}[operator]
    return Term(f"{a.text} {operator} {b.text}",
                lambda row: None if None in (a.value(row), b.value(row)) else apply(a.value(row), b.value(row)))


def constant(number):
    return Term(str(number), lambda row: number)


def nvl(term, number):
    return Term(f"NVL({term.text}, {number})", lambda row: number if term.value(row) is None else term.value(row))


def aggregate(name, term):
    def value(rows):
        values = [term.value(row) for row in rows if term.value(row) is not None]
        if name.startswith("COUNT"):
            return len(set(values) if "DISTINCT" in name else values)
        return {"SUM(": sum, "MIN(": min, "MAX(": max}[name](values) if values else None
    return Term(f"{name}{term.text})", value)


class Maker:
    """Random scripts: `sources` and `datasets`, each dataset reading any of the tables before it."""

    def __init__(self, random):
        self.random = random
        self.sources = [self.source(name) for name in "ABC"] + [Source("K", COLUMNS, [])]
        self.count = random.randint(4, 7)
        self.redefine()

    def redefine(self):
        self.datasets = []
        for number in range(self.count):
            self.datasets.append(self.dataset(f"D{number}"))

    def text(self):
        return "\n".join(table.text() for table in self.sources + self.datasets)

    def chance(self, probability):
        return self.random.random() < probability

    def source(self, name):
        flag = f"gone_{name}" if self.chance(0.35) else None
        return Source(name, COLUMNS + [flag] * bool(flag), ["id"], flag, tracked=bool(flag) or self.chance(0.9))

    def table(self, keyed):
        tables = self.sources + self.datasets * 2
        return self.random.choice([table for table in tables if table.key == ["id"] or not keyed])

    def some_column(self, inputs):
        return column(self.random.choice(inputs).alias, self.random.choice(COLUMNS[1:]))

    def value(self, inputs):
        if self.chance(0.75):
            return self.some_column(inputs)
        return binary(self.some_column(inputs), "+", nvl(self.some_column(inputs), 1))

    def condition(self, inputs):
        term = self.some_column(inputs)
        if self.chance(0.25):
            return Term(f"{term.text} IS NULL", lambda row: term.value(row) is None)
        return binary(nvl(term, 2), self.random.choice(["<", ">="]), constant(self.random.randint(2, 4)))

    def dataset(self, name):
        d = Dataset(name, list(COLUMNS), ["id"])
        form = self.random.choice(["select", "select", "lookup", "lookup", "join", "join", "union"])
        grouped = self.chance(0.3) or (form == "union" and self.chance(0.8))
        count = 1 if form == "select" else self.random.choice([2, 2, 3])
        d.inputs = [Input(f"{name}_{n}", self.table(keyed=not grouped)) for n in range(count)]
        if form == "union":
            d.union = self.random.choice(["UNION", "UNION-ALL"])
            for i in d.inputs:
                while len(set(i.table.columns) - {i.table.flag}) != len(COLUMNS):
                    i.table = self.table(keyed=not grouped)
        else:
            self.add_joins(d, form == "lookup")
            d.where = self.condition(d.inputs) if self.chance(0.4) else None
        (self.add_groups if grouped else self.add_rows)(d, form)
        self.add_clauses(d)
        return d

    def add_joins(self, d, lookup):
        kinds = ["INNER", "LEFT OUTER"] + ([] if lookup else ["RIGHT OUTER", "FULL OUTER"])
        for at, i in list(enumerate(d.inputs))[1:]:
            i.join = self.random.choice(kinds)
            theirs = column(i.alias, "id" if lookup or at == 2 else self.random.choice(COLUMNS))
            i.on = binary(self.some_column(d.inputs[:at]), "=", theirs)
            if not lookup and len(d.inputs) == 2 and self.chance(0.1):
                i.join, i.on = "CROSS", None

    def add_groups(self, d, form):
        inputs = d.inputs[:1] if d.union else d.inputs
        d.declared = self.chance(0.4)
        group = self.value(inputs)
        d.terms = {"id": nvl(group, 0) if d.declared else group}
        kinds = ["SUM(", "COUNT("] + (["MIN(", "MAX(", "COUNT(DISTINCT "] if self.chance(0.6) else [])
        d.aggregates = {name: aggregate(self.random.choice(kinds), self.value(inputs)) for name in "gv"}
        d.aggregates["b"] = Term("COUNT(*)", len)

    def add_rows(self, d, form):
        inputs, first = d.inputs[:1] if d.union else d.inputs, d.inputs[0]
        plain = form == "select" and self.chance(0.6)
        d.terms = {name: (self.some_column if plain else self.value)(inputs) for name in COLUMNS[1:]}
        d.terms["id"] = column(first.alias, "id")
        may_be_null = any(getattr(i.table, "aggregates", None) and not i.table.declared for i in d.inputs)
        if form == "join":
            d.columns, d.key = d.columns + ["id2"], ["id", "id2"]
            ids = [column(i.alias, "id") for i in d.inputs]
            inner = all(i.join in (None, "INNER", "CROSS") for i in d.inputs) and not may_be_null
            d.terms.update(id=ids[0] if inner else nvl(ids[0], -1), id2=ids[1] if inner else nvl(ids[1], -1))
            if len(ids) == 3:
                last = nvl(ids[2], 99)
                hundreds = Term(f"100 * {last.text}", lambda row: 100 * last.value(row))
                d.terms["id2"] = binary(d.terms["id2"], "+", hundreds)
        elif may_be_null:
            d.terms["id"] = nvl(d.terms["id"], -1)
        elif first.table.flag and not d.union and self.chance(0.5):
            first.sees_flag, d.flag = True, first.table.flag
            d.terms[d.flag] = column(first.alias, d.flag)
            d.columns.append(d.flag)
        d.declared = form != "select" or may_be_null or self.chance(0.2)
        if not d.union and self.chance(0.12):
            part, summed = self.some_column(inputs), aggregate("SUM(", self.some_column(inputs))
            del d.terms["v"]
            d.windows["v"] = Term(f"{summed.text} OVER (PARTITION BY {part.text})", lambda row, rows: summed.value(
                [other for other in rows if part.value(other) == part.value(row)]))

    def add_clauses(self, d):
        d.default_row = self.chance(0.1)
        if self.chance(0.35):
            reads_datasets = all(isinstance(i.table, Dataset) for i in d.inputs)
            d.kind = self.random.choice(["VERSIONED", "PRIVATE", "PRIVATE", "PROTECTED"] + ["VIEW"] * reads_datasets)
        if d.kind in ("VERSIONED", "VIEW") or self.chance(0.5):
            return
        if self.chance(0.35):
            d.soft = True
            if not d.flag:
                d.flag = f"gone_{d.name}"
                d.columns.append(d.flag)
        clause = self.random.choice(["refresh", "refresh", "disable", "list", None])
        d.refresh, d.disabled = clause == "refresh", clause == "disable"
        if clause == "list":
            d.list = (self.table(keyed=False), self.random.choice(COLUMNS), self.random.choice(COLUMNS))
        for i in d.inputs:
            if d.refresh:
                i.upserts, i.deletes = self.chance(0.6), self.chance(0.5)
            elif clause:
                i.deletes = False
        if d.refresh and not any(i.upserts or i.deletes for i in d.inputs):
            d.inputs[0].upserts = True

    def delivery(self, earlier):
        """A few changes to the rows of an earlier delivery."""
        def cell():
            return None if self.chance(0.12) else self.random.randint(1, 6)
        rate = self.random.choice([0.1, 0.2, 0.5]) if earlier else 0.7
        rows = {row["id"]: dict(row) for row in earlier}
        for key in range(1, 9):
            if not self.chance(rate):
                continue
            if key not in rows:
                rows[key] = {"id": key, "g": cell(), "v": cell(), "b": cell()}
            elif self.chance(0.45) and len(rows) > 1:
                del rows[key]
            else:
                rows[key][self.random.choice(COLUMNS[1:])] = cell()
        return list(rows.values()) or self.delivery(earlier)
