"""What a run should do to the sources, worked out one row at a time.

The model shares nothing with ebb: no SQL, no fingerprints, no knowledge of what changed. Each run
gives every stored or delivered key a Fate from its own table's evidence, settles lists and cascades
by iteration, and compares the outcome with the stored row to find the journal's entry.

A delivery is {table: {system or None: Feed}}; a missing file has no Feed. Rows are dicts of Python
values, and keys are tuples.
"""
import copy
import datetime
from dataclasses import dataclass, field


@dataclass
class Feed:
    rows: list  # in file and line order
    files: int = 1
    declared_empty: bool = False


@dataclass
class Row:
    values: dict
    reason: str = None  # why it is deleted; None while it is live
    times: frozenset = frozenset()  # when it was deleted: under several dead parents, any one's time


@dataclass
class Fate(Row):
    before: Row = None
    offered: bool = False  # delivered or restored, so that only fresh evidence keeps it deleted
    outdated: dict = None  # the delivered version, if the stored one is newer
    system: str = None  # whose values it has
    lost_to: dict = None  # the values of the removed row that this version was passed over for

    def links(self, link):
        return [pick(values, link.ours) for values in (self.values, self.lost_to) if values]


@dataclass
class Table:
    rows: dict = field(default_factory=dict)
    bag: list = field(default_factory=list)  # the rows of a source with no key
    graves: dict = field(default_factory=dict)  # deleted keys that have no row
    ever_deleted: set = field(default_factory=set)  # by a remembered directive
    remembered: dict = field(default_factory=dict)  # key -> its latest directive's time
    passed_over: dict = field(default_factory=dict)  # key -> (system, values, losing versions) of a removed row
    restored: dict = field(default_factory=dict)  # key -> (clock, remembered time) at a manual restore
    held: dict = field(default_factory=dict)  # system -> {key: that system's values}
    retired: set = field(default_factory=set)
    tracked: set = field(default_factory=set)
    history: list = field(default_factory=list)  # [key, values, valid_from, valid_to]
    files: dict = field(default_factory=dict)  # system -> the files in its last snapshot


@dataclass(frozen=True)
class Entry:
    table: str
    key: tuple
    action: str
    reason: str = None
    times: frozenset = None


def moment(value):
    """Makes dates comparable with timestamps."""
    if type(value) is datetime.date:
        return datetime.datetime.combine(value, datetime.time())
    return value


def before(a, b):
    return a is not None and b is not None and moment(a) < moment(b)


def pick(values, columns):
    return tuple(values[column] for column in columns)


def newest(lines, time_of):
    """Of (line, row) pairs, the latest; no time counts as oldest, and a tie goes to the later line."""
    return max(lines, key=lambda pair: (time_of(pair[1]) is not None, time_of(pair[1]) or 0, pair[0]),
               default=(None, None))


class Model:
    def __init__(self, imports):
        self.imports = {source.name: source for source in imports}
        self.tables = {source.name: Table() for source in imports}

    def run(self, delivery, now):
        """Returns the Run, whose `after` is the model as the run leaves it. This one is unchanged."""
        run = Run(self, now)
        for source in self.imports.values():
            run.weigh(source, delivery)
        run.settle(with_lists=True)
        run.apply()
        return run

    def restore(self, name, key, now):
        """Returns the Run, or None if the restore must be refused."""
        run = Run(self, now)
        fate = run.fates[name].get(key)
        if fate is None:
            return None
        fate.reason, run.by_hand = None, (name, key)
        run.settle(with_lists=False)
        if fate.reason:
            return None
        table = run.tables[name]
        run.track(self.imports[name], {key}, set())
        table.restored[key] = (now, table.remembered.get(key))
        run.apply()
        return run


class Run:
    def __init__(self, model, now):
        self.model, self.now = model, now
        self.after = copy.copy(model)
        self.imports = model.imports
        self.tables = self.after.tables = copy.deepcopy(model.tables)
        self.journal, self.by_hand = [], None
        self.sent = {}  # (table, key) -> the (system, row) of each delivered version
        self.taken = set()  # (table, key, system) of those that were accepted
        # A cascade is worked out afresh by each run, which is how children follow a parent back.
        self.fates = {name: {key: Fate(row.values, None if row.reason == "cascade" else row.reason, row.times, row)
                             for key, row in table.rows.items()}
                      for name, table in self.tables.items()}

    def note(self, name, key, action, reason=None, times=None):
        self.journal.append(Entry(name, key, action, reason, times))

    # The stability window

    def window_is_open(self, source):
        return source.window is None or not self.model.tables[source.name].files

    def inside(self, source, values):
        made = values["made"]
        return made is not None and (self.now.date() - made).days <= source.window

    def frozen(self, source, row, stored):
        if self.window_is_open(source) or row["made"] is None or self.inside(source, row):
            return False
        if not source.lud:
            return True
        return stored is not None and not (row["seen"] is not None and
                                           (stored["seen"] is None or before(stored["seen"], row["seen"])))

    def spared(self, source, fate, reasons=(None, "cascade")):
        """`reasons` are the stored states that the window protects."""
        covered = fate.before is not None and fate.before.reason in reasons
        return covered and not self.window_is_open(source) and not self.inside(source, fate.values)

    # One table's own evidence

    def weigh(self, source, delivery):
        feeds, table = delivery.get(source.name, {}), self.tables[source.name]
        if not source.key:
            feed = feeds.get(None)
            if feed and (feed.rows or feed.declared_empty):
                table.bag = source.admitted(feed.rows)
            return
        for system, feed in feeds.items():
            if feed.rows:
                table.files[system] = feed.files
        present, absent = (self.weigh_systems if source.systems else self.weigh_feed)(source, feeds)
        self.recall_passed_over(source, feeds)
        fates = self.fates[source.name]
        absent = {key for key in absent
                  if fates[key].before.reason in (None, "cascade") and not self.spared(source, fates[key])}
        if source.track_set:
            self.track(source, present, absent)
        for key in absent if source.deletes_absent else ():
            self.condemn(fates[key], "absent")
        if source.scope and feeds:
            self.weigh_scope(source, present, delivery)

    def recall_passed_over(self, source, feeds):
        table = self.tables[source.name]
        delivered = {system: self.by_key(source, feed) for system, feed in feeds.items() if feed.rows or feed.declared_empty}
        for system, rows in delivered.items():
            for key, lines in rows.items():
                self.sent.setdefault((source.name, key), []).extend(
                    (system, row) for _, row in lines if not source.is_directive(row))
        for key, (holder, values, versions) in list(table.passed_over.items()):
            fate = self.fates[source.name].get(key)
            if source.snapshot and holder in delivered and key not in delivered[holder]:
                del table.passed_over[key]
            elif fate and source.version(fate.system, fate.values) in versions:
                fate.lost_to = values

    def condemn(self, fate, reason):
        if fate.reason is None:
            fate.reason, fate.times = reason, frozenset([self.now])

    @staticmethod
    def by_key(source, feed):
        lines = {}
        for line, row in enumerate(source.admitted(feed.rows)):
            lines.setdefault(pick(row, source.key), []).append((line, row))
        return lines

    def weigh_feed(self, source, feeds):
        feed = feeds.get(None)
        if not feed or not (feed.rows or feed.declared_empty):
            return set(), set()
        delivered, stored = self.by_key(source, feed), self.tables[source.name].rows
        for key, lines in delivered.items():
            live_line, live = newest([pair for pair in lines if not source.is_directive(pair[1])], source.lud_of)
            accepted = live and self.upsert(source, key, live)
            orders = [(line, order) for line, order in lines if source.is_directive(order)
                      and not self.frozen(source, order, stored.get(key) and stored[key].values)]
            if accepted:
                self.taken.add((source.name, key, None))
            if orders:
                self.direct(source, key, orders, live_line if accepted else None)
        absent = stored.keys() - delivered.keys()
        return set(delivered), absent if source.snapshot else set()

    def offer(self, source, key, values):
        fate = self.fates[source.name].setdefault(key, Fate(None))
        fate.values, fate.reason, fate.offered = values, None, True

    def upsert(self, source, key, row):
        """Returns whether the row's values were taken."""
        table, lud = self.tables[source.name], source.lud_of(row)
        stored = table.rows.get(key)
        remembered = table.remembered.get(key) if stored is None or stored.reason else None
        if lud is not None and remembered is not None and not before(remembered, lud):
            self.note(source.name, key, "ignored", "outdated")
            return False
        outdated = stored and before(lud, source.lud_of(stored.values))
        if outdated:
            self.note(source.name, key, "ignored", "outdated")
            self.fates[source.name][key].outdated = row
        if self.frozen(source, row, stored and stored.values):
            return False
        self.offer(source, key, stored.values if outdated else row)
        return not outdated

    def overruled(self, source, key, time):
        """Whether a manual restore came after the directive."""
        if key not in self.tables[source.name].restored or time is None:
            return False
        clock, remembered = self.tables[source.name].restored[key]
        if isinstance(time, datetime.date):
            return before(time, clock)
        return remembered is not None and time <= remembered

    def direct(self, source, key, orders, live_line):
        """Rules on each directive by itself. `live_line` is where the key's accepted live row stood."""
        table, fate = self.tables[source.name], self.fates[source.name].get(key)
        stored, lud = table.rows.get(key), fate and source.lud_of(fate.values)
        standing = fate and (fate.offered or stored.reason is None)
        applying, patches = [], []
        for line, order in orders:
            time, fields_old = source.time_of(order), before(source.lud_of(order), lud)
            last = live_line is None or (line > live_line if time is None or lud is None else not before(time, lud))
            stale = before(time, lud) or self.overruled(source, key, time)
            if stored is None and not (fate and last):
                if key not in table.ever_deleted and (last or time is not None):
                    self.note(source.name, key, "ignored", "unmatched")
            elif not last:
                if stored.reason is None and before(time, source.lud_of(stored.values)):
                    self.note(source.name, key, "ignored", "outdated")
            elif standing and (stale or fields_old):
                self.note(source.name, key, "ignored", "outdated")
            if last and not stale:
                applying.append((time is None, time or 0, line, order))
            if fate and not fields_old and (last or before(lud, source.lud_of(order))):
                patches.append((source.lud_of(order) is None, source.lud_of(order) or 0, time or 0, line, order))
        for *_, order in sorted(patches):
            fate.values = {**fate.values, **{column: value for column, value in order.items()
                                             if value is not None and column != "gone"}}
        if applying:
            self.obey(source, key, [order for *_, order in sorted(applying)])

    def obey(self, source, key, orders):
        """The earliest directive deletes, and the latest is remembered."""
        table, fate = self.tables[source.name], self.fates[source.name].get(key)
        times = [time for time in map(source.time_of, orders) if time is not None]
        effective = frozenset([moment(times[0]) if times and isinstance(times[0], datetime.date) else self.now])
        if fate:
            fate.reason, fate.times = "directive", effective
        elif times and key not in table.graves:
            table.graves[key] = Row(orders[0], "directive", effective)
        if times:
            table.remembered[key] = max(times[-1], table.remembered.get(key, times[-1]), key=moment)
            table.restored.pop(key, None)
        if times and fate:
            table.ever_deleted.add(key)

    def weigh_systems(self, source, feeds):
        table, present, silent = self.tables[source.name], set(), set()
        was_held = {key for rows in table.held.values() for key in rows}
        for system in source.systems:
            feed = feeds.get(system)
            if feed and feed.rows:
                table.retired.discard(system)
            elif feed and feed.declared_empty:
                table.retired.add(system)
            else:
                silent |= {system} - table.retired
                continue
            old = table.held.get(system, {})
            table.held[system] = {} if source.snapshot else dict(old)
            for key, lines in self.by_key(source, feed).items():
                row = newest(lines, source.lud_of)[1]
                if key in old and before(source.lud_of(row), source.lud_of(old[key])):
                    self.note(source.name, key, "ignored", "outdated")
                    row = old[key]
                else:
                    self.taken.add((source.name, key, system))
                table.held[system][key] = row
                present.add(key)
        absent = set()
        for key in present | table.rows.keys():
            holders = [system for system in source.systems if key in table.held.get(system, {})]
            if key in present:
                self.offer(source, key, None)
            if holders:
                fate = self.fates[source.name][key]
                fate.system, fate.values = holders[0], table.held[holders[0]][key]
            elif not silent or (not source.all_systems and (key in was_held or silent <= table.files.keys())):
                absent.add(key)
        return present, absent if source.snapshot else set()

    def track(self, source, present, absent):
        table = self.tables[source.name]
        for key in absent - table.tracked:
            self.note(source.track_set, key, "inserted")
        for key in present & table.tracked:
            self.note(source.track_set, key, "deleted", "propagated")
        table.tracked = (table.tracked | absent) - present

    def weigh_scope(self, source, present, delivery):
        link, condition = source.scope
        delivered = {pick(row, link.theirs) for feed in delivery.get(link.table, {}).values()
                     for row in self.imports[link.table].admitted(feed.rows)}
        for key, fate in self.fates[source.name].items():
            in_scope = delivered and condition.test(pick(fate.values, link.ours) in delivered, fate.values)
            if in_scope and key not in present and not self.spared(source, fate):
                self.condemn(fate, "scope")

    # Evidence from other tables

    def live_values(self, link):
        for source in self.imports.values():
            if source.track_set == link.table:
                rows = [dict(zip(source.key, key)) for key in self.tables[source.name].tracked]
                break
        else:
            rows = self.tables[link.table].bag + [fate.values for fate in self.fates[link.table].values()
                                                  if fate.reason is None]
        return {pick(row, link.theirs) for row in rows if None not in pick(row, link.theirs)}

    def dead_values(self, link):
        """{value: the times at which it may count as deleted}."""
        fates, live, dead = self.fates[link.table], self.live_values(link), {}
        graves = [grave for key, grave in self.tables[link.table].graves.items() if key not in fates]
        for row in [*fates.values(), *graves]:
            value = pick(row.values, link.theirs)
            if row.reason and None not in value and value not in live:
                dead[value] = dead.get(value, frozenset()) | row.times
                if isinstance(row, Fate) and row.before and row.before.reason:
                    dead[value] |= row.before.times
        return dead

    def cascade(self):
        changed = True
        while changed:
            changed = False
            for source in self.imports.values():
                for link in source.parents:
                    dead = self.dead_values(link)
                    for fate in self.fates[source.name].values():
                        times = frozenset().union(*(dead.get(value, ()) for value in fate.links(link)))
                        if times and fate.reason is None:
                            fate.reason, fate.times, changed = "cascade", times, True
                        elif times and fate.reason == "cascade" and not times <= fate.times:
                            fate.times, changed = fate.times | times, True

    def settle(self, with_lists):
        """Lists read rows that cascades delete, and the reverse: starts over until the lists agree."""
        own = [(fate, fate.reason, fate.times) for fates in self.fates.values() for fate in fates.values()]
        lists = [(source, link) for source in self.imports.values() for link in source.lists if with_lists]
        previous = None
        while (listed := [self.live_values(link) for _, link in lists]) != previous:
            previous = listed
            for fate, reason, times in own:
                fate.reason, fate.times = reason, times
            for (source, link), values in zip(lists, listed):
                for fate in self.fates[source.name].values():
                    if values.intersection(fate.links(link)) and fate.reason != "directive" \
                            and not self.spared(source, fate, [None]):
                        fate.reason, fate.times = "listed", frozenset([self.now])
            self.cascade()

    # The effect

    def apply(self):
        for name, fates in self.fates.items():
            for key, fate in fates.items():
                self.store(self.imports[name], key, fate)
                self.version(self.tables[name], key, fate)

    def store(self, source, key, fate):
        table, old = self.tables[source.name], fate.before
        if fate.reason and (old.reason is None if old else source.soft):
            self.note(source.name, key, "deleted", fate.reason, fate.times)
        elif fate.reason is None and old is None:
            self.note(source.name, key, "inserted")
        elif fate.reason is None and old.reason:
            reason = "manual" if self.by_hand == (source.name, key) else "returned" if fate.offered else "cascade"
            self.note(source.name, key, "restored", reason)
        elif old and old.values != fate.values:
            self.note(source.name, key, "updated")

        times = fate.times | old.times if old and old.reason else fate.times
        row = Row(fate.values, fate.reason, times if fate.reason else frozenset())
        if fate.reason and not source.soft:
            if fate.reason in ("listed", "cascade") and fate.outdated and any(
                    pick(fate.outdated, link.ours) != pick(old.values, link.ours) for link in source.lists + source.parents):
                lud = moment(source.lud_of(fate.outdated))
                table.remembered[key] = max(lud, table.remembered.get(key, lud), key=moment)
            if fate.reason in ("listed", "cascade") and old and (source.name, key, fate.system) not in self.taken:
                self.pass_over(source, key, fate)
            if key in table.graves:
                row.times |= table.graves[key].times
            table.graves[key] = row
            for rows in [table.rows, *table.held.values()]:
                rows.pop(key, None)
        else:
            table.rows[key] = row
            table.graves.pop(key, None)
            table.passed_over.pop(key, None)

    def pass_over(self, source, key, fate):
        versions = {source.version(system, row) for system, row in self.sent.get((source.name, key), [])
                    if any(pick(row, link.ours) != pick(fate.values, link.ours) for link in source.lists + source.parents)}
        if versions:
            self.tables[source.name].passed_over[key] = (fate.system, fate.values, versions)

    def version(self, table, key, fate):
        current = next((version for version in table.history if version[0] == key and version[3] is None), None)
        if current and (fate.reason or current[1] != fate.values):
            current[3], current = self.now, None
        if current is None and fate.reason is None:
            table.history.append([key, fate.values, self.now, None])
