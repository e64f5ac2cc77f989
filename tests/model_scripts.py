"""Imports as the model sees them, their text as a script, and random sets of them.

Columns have fixed names and jobs: id and part are the key, seen is the LUD, made is the window's
date, gone and op carry directives, up and side point at other tables, tag is what conditions test,
and note and price are plain values.
"""
from dataclasses import dataclass, field
from typing import Callable


@dataclass
class Link:
    table: str
    theirs: tuple
    ours: tuple

    def __str__(self):
        return f"{self.table}[{', '.join(self.theirs)}] MATCHING [{', '.join(self.ours)}]"


@dataclass
class Condition:
    text: str
    test: Callable


FILTERS = [Condition("tag <> 'x'", lambda row: None if row["tag"] is None else row["tag"] != "x"),
           Condition("tag IS NULL OR tag IN ('a', 'b')", lambda row: row["tag"] != "x"),
           Condition("NOT (price > 7)", lambda row: None if row["price"] is None else row["price"] <= 7)]
SCOPES = [Condition("{}", lambda listed, row: listed),
          Condition("{} AND tag <> 'x'", lambda listed, row: listed and row["tag"] not in ("x", None)),
          Condition("{} OR tag = 'b'", lambda listed, row: listed or row["tag"] == "b")]
TYPES = {"id": "NUMBER(9,0)", "up": "NUMBER(9,0)", "side": "NUMBER(9,0)", "price": "NUMBER(8,3)",
         "made": "DATE", "gone": "TIMESTAMP", "int": "NUMBER(9,0)", "date": "DATE", "time": "TIMESTAMP"}


@dataclass
class Import:
    name: str
    key: tuple = ("id",)
    declared: bool = False
    lud: str = None  # its type: int, date or time
    versioned: bool = False
    snapshot: bool = False
    track_set: str = None
    deletes_absent: bool = False
    soft: bool = False
    filter: Condition = None
    lists: list = field(default_factory=list)
    window: int = None
    systems: tuple = ()
    all_systems: bool = False
    scope: tuple = None  # (Link, Condition)
    directive: str = None  # "at" or "if"
    parents: list = field(default_factory=list)
    history: bool = False
    max_deletes: tuple = None  # (amount, "" or "PERCENT")
    totals: bool = False  # whether a dataset sums it up

    @property
    def columns(self):
        links = self.lists + self.parents + ([self.scope[0]] if self.scope else [])
        used = {column for link in links for column in link.ours}
        wanted = {"id": True, "part": "part" in self.key, "note": True, "price": True, "tag": True,
                  "up": "up" in used, "side": "side" in used, "seen": self.lud or self.versioned,
                  "made": self.window is not None, "gone": self.directive == "at", "op": self.directive == "if"}
        return [column for column, want in wanted.items() if want]

    def admitted(self, rows):
        return [row for row in rows if not self.filter or self.filter.test(row)
                or (self.filter.test(row) is None and self.is_directive(row))]

    def lud_of(self, row):
        return row["seen"] if self.lud else None

    def version(self, system, row):
        """What decides whether a delivered row loses to another of its key."""
        return system, self.lud_of(row), row.get("made")

    def is_directive(self, row):
        return row.get("gone") is not None or row.get("op") == "d"

    def time_of(self, directive):
        return directive["gone"] if self.directive == "at" else self.lud_of(directive)

    def definition(self):
        types = {**TYPES, "seen": TYPES[self.lud or "int"]}
        columns = ", ".join(f"{column} {types.get(column, 'VARCHAR2(40)')}" for column in self.columns)
        clauses = [self.declared and f"COLUMNS[{columns}];", self.versioned and "INCREMENTALKEY[seen];",
                   self.systems and f"SYSTEMS[{', '.join(self.systems)}];"]
        return f"DEFINE SOURCE {self.name} {' '.join(filter(None, clauses))} END\n" if any(clauses) else ""

    def scope_clause(self):
        link, condition = self.scope
        return f"DELETEWHERE({condition.text.format(f'{link.ours[0]} IN DELIVERED({link.table}.{link.theirs[0]})')})"

    def statement(self):
        clauses = [
            self.key and f"PRIMARYKEY[{', '.join(self.key)}]",
            self.lud and "LUD[seen]",
            self.snapshot and not self.versioned and "TRACKDELETES",
            self.track_set and f"IN [{self.track_set}]",
            self.all_systems and "DETECTION[ALLSYSTEMS]",
            "DELETETYPE[SOFT]" if self.soft else self.track_set and self.deletes_absent and "DELETETYPE[HARD]",
            *(f"THEN DELETE [{link}]" for link in self.lists),
            self.window is not None and f"STABILITYPERIOD[{self.window}, made]",
            self.scope and self.scope_clause(),
            {"at": "DELETEDAT[gone]", "if": "DELETEDIF(op = 'd')"}.get(self.directive),
            *(f"PARENT[{link}]" for link in self.parents),
            self.history and "HISTORY",
            self.max_deletes and f"MAXDELETES[{' '.join(map(str, self.max_deletes)).strip()}]",
            self.filter and f"FILTEREDBY({self.filter.text})"]
        return f"IMPORT {'VERSIONED ' * self.versioned}SOURCE {self.name} {' '.join(filter(None, clauses))}\n"

    def dataset(self):
        return self.totals * (f"DEFINE DATASET SUM_{self.name} ROWSOURCE {self.name}; THIS[g] = NVL({self.name}.tag, '-'); "
                              f"THIS[n] = COUNT(*); THIS[total] = SUM({self.name}.price); GROUPBY[g]; END\n")


def script_text(imports):
    return "".join(part(source) for part in (Import.definition, Import.statement, Import.dataset) for source in imports)


def edit(rng, source):
    """Changes one clause, in a way that needs no --rebuild."""
    if source.systems and source.snapshot and rng.random() < 0.5:
        source.all_systems = not source.all_systems
    elif source.window and rng.random() < 0.5:
        source.window = 13 - source.window
    elif source.key and not (source.systems or source.track_set or source.versioned) and rng.random() < 0.5:
        source.snapshot = source.deletes_absent = not source.snapshot
    else:
        source.filter = rng.choice([None, *FILTERS])


def random_import(rng, name, features):
    """`features` gives each feature's chance; one that it leaves out is never used."""
    def has(feature):
        return rng.random() < features.get(feature, 0)

    source = Import(name, declared=rng.random() < 0.4, filter=rng.choice(FILTERS) if has("filter") else None)
    source.totals = has("totals")
    if has("keyless"):
        source.key = ()
        return source
    source.key = ("id", "part") if has("composite") else ("id",)
    source.soft, source.history = has("soft"), has("history")
    source.systems = ("N", "S", "W")[:rng.randint(2, 3)] if has("systems") else ()
    source.snapshot = source.deletes_absent = rng.random() < 0.9 if source.systems else has("snapshot")
    source.all_systems = bool(source.systems) and source.snapshot and rng.random() < 0.4
    if source.snapshot and has("track_set"):
        source.track_set, source.deletes_absent = f"LEFT_{name}", source.soft or rng.random() < 0.4
    if not source.systems or has("unmodelled"):
        source.directive = rng.choice(["at", "if"]) if has("directive") else None
        source.window = rng.choice([3, 10]) if has("window") else None
    if has("lud") or (source.directive and rng.random() < 0.6):
        source.lud = rng.choice(["date", "time"] if source.directive == "at" else ["int", "date", "time"])
    elif source.snapshot and not (source.track_set or source.systems or source.directive):
        source.versioned = has("versioned")
    if has("limit"):
        source.max_deletes = rng.choice([(0, ""), (1, ""), (3, ""), (20, "PERCENT"), (50, "PERCENT")])
    return source


def link_to(rng, source, other, name=None):
    """Mostly by the other table's key; to a composite key, either whole or by its first column."""
    ours = rng.choice(["up", "side"])
    if other.key == source.key == ("id", "part") and rng.random() < 0.6:
        return Link(name or other.name, ("id", "part"), (ours, "part"))
    return Link(name or other.name, ("id",), (ours,))


def random_imports(rng, features):
    def has(feature):
        return rng.random() < features.get(feature, 0)

    imports = [random_import(rng, name, features) for name in "ABCD"[:rng.randint(*features["tables"])]]
    keyed = [source for source in imports if source.key]
    for source in keyed:
        earlier = imports[:imports.index(source)]
        if earlier and has("list"):
            other = rng.choice(earlier)
            link = link_to(rng, source, other, other.track_set)
            source.lists.append(link if rng.random() < 0.6 else Link(link.table, ("id",), ("id",)))
        above = [other for other in earlier if other.key]
        if above and (not (source.snapshot or source.systems) or has("unmodelled")) and has("scope"):
            source.scope = (Link(rng.choice(above).name, ("id",), ("up",)), rng.choice(SCOPES))
        for _ in range(2):
            if above and has("parent"):
                source.parents.append(link_to(rng, source, above.pop(rng.randrange(len(above)))))
        if has("self_parent"):
            source.parents.append(link_to(rng, source, source))
    # A list inside a cycle could delete its own reason, so cycles come only without lists.
    if len(keyed) > 1 and not any(source.lists for source in imports) and has("cycle"):
        keyed[0].parents.append(link_to(rng, keyed[0], keyed[-1]))
    return imports
