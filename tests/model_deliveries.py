"""Random upstream systems, and the files that they deliver.

An Upstream holds one feed's rows and drifts a little each day, so that most records stay byte for
byte the same and the fast path has something to recognise. Now and then it changes its CSV style,
which must change nothing else.
"""
import datetime
import zlib
from decimal import Decimal

from model import Feed, pick

START = datetime.datetime(2026, 3, 1, 9, 30)
NOTES = ["plain", "other", "two words", "a,b", "a;b|c\td", 'say "hi"', '"', 'a 5" disk', "two\nlines",
         "cr\r\nlf", '\n3,"x"\n', "ü∑😀", "it's", "NULL", "#hash", "back\\", None]
PARTS = ["p", "q", 'r",s']


def clock(day):
    return START + datetime.timedelta(days=day)


def key_text(key):
    """A key as the journal has it, once a composite one is parsed from JSON."""
    return tuple(map(str, key))


class Style:
    def __init__(self, rng, columns):
        self.columns = rng.sample(columns, len(columns)) if rng.random() < 0.5 else columns
        self.delimiter = rng.choice(",,,,;\t|")
        self.newline = rng.choice(["\n", "\n", "\r\n"])
        self.quoting = rng.choice(["needed", "needed", "all", "some", "lax"])
        self.decimals = rng.choice(["", ".2f", ".4f"])
        self.separator = rng.choice(" T")
        self.upper, self.mark, self.last_newline = (rng.random() < chance for chance in (0.2, 0.15, 0.8))
        self.parts = rng.choice([1, 1, 1, 2, 3])

    def field(self, value):
        if isinstance(value, Decimal):
            text = format(value, self.decimals)
        elif isinstance(value, datetime.datetime):
            text = value.isoformat(self.separator)
        else:
            text = "" if value is None else str(value)
        needed = any(mark in text for mark in ",;|\t\r\n") or \
            (text.startswith('"') if self.quoting == "lax" else '"' in text)
        if needed or self.quoting == "all" or (self.quoting == "some" and zlib.crc32(text.encode()) % 2):
            return '"' + text.replace('"', '""') + '"'
        return text

    def file(self, rows):
        lines = [[column.upper() if self.upper else column for column in self.columns]]
        lines += [[row[column] for column in self.columns] for row in rows]
        text = self.newline.join(self.delimiter.join(map(self.field, line)) for line in lines)
        return ("\ufeff" * self.mark + text + self.newline * self.last_newline).encode()


class Upstream:
    def __init__(self, rng, source, system, size, is_list, restless):
        self.rng, self.source, self.system, self.size = rng, source, system, size
        self.restless = restless
        self.style, self.day = Style(rng, source.columns), 0
        self.keys = [(number, part)[:len(source.key) or 1] for number in range(1, size + 1)
                     for part in (rng.sample(PARTS, rng.randint(1, 2)) if len(source.key) == 2 else [None])]
        self.fullness = 0.3 if is_list and not source.track_set else 0.6 if system else 0.8
        self.latest = {key: self.new_row(key) for key in self.keys}
        self.past = {key: [row] for key, row in self.latest.items()}
        self.present = {key for key in self.keys if rng.random() < self.fullness}

    def stamp(self, kind):
        """A recent time. There are few to choose from, so that ties are common."""
        day = self.day - self.rng.choice([0, 0, 0, 1, 1, 2, 5])
        return {"int": day + 10, "date": clock(day).date(), "time": clock(day).replace(hour=0, minute=0) +
                datetime.timedelta(hours=self.rng.choice([0, 6]))}[kind]

    def value(self, column):
        rng = self.rng
        if column == "note":
            return rng.choice(NOTES)
        if column == "op":
            return rng.choice(["u", "u", "i", None])
        if column == "gone" or rng.random() < (0.25 if column in ("up", "side") else 0.07):
            return None
        if column == "seen":
            return self.stamp(self.source.lud or "int")
        if column == "made":
            return (clock(self.day) - datetime.timedelta(days=rng.randint(-1, 2 * self.source.window))).date()
        if column == "price":
            return Decimal(rng.choice(["1", "2.5", "-0.25", "7", "6.75", "3", "1200.5"]))
        return rng.choice("aaabbx") if column == "tag" else rng.randint(1, self.size + 1)

    def new_row(self, key):
        fixed = dict(zip(("id", "part"), key))
        return {column: fixed[column] if column in fixed else self.value(column) for column in self.source.columns}

    def edited(self, row):
        columns = [column for column in row if column not in ("id", "part")]
        changed = self.rng.sample(columns, 2) + ["seen"] * ("seen" in row and self.rng.random() < 0.8)
        return {**row, **{column: self.value(column) for column in changed}}

    def directive(self, row):
        row = self.edited(row) if self.rng.random() < 0.5 else dict(row)
        if self.rng.random() < 0.4:
            row.update({column: None for column in ("note", "up", "side", "made") if column in row})
        return {**row, "gone": self.stamp("time")} if self.source.directive == "at" else {**row, "op": "d"}

    def drift(self, day):
        rng, self.day = self.rng, day
        loss = 0.6 if rng.random() < 0.1 else 0.15
        for key in self.keys:
            if rng.random() < (loss if key in self.present else self.fullness / 2):
                self.present ^= {key}
            chance = rng.random()
            if chance < 0.18:
                self.latest[key] = self.edited(rng.choice(self.past[key][-2:]))
                self.past[key].append(self.latest[key])
            elif chance < 0.26:
                self.latest[key] = rng.choice(self.past[key])
            elif chance < 0.42 and self.source.directive:
                self.latest[key] = self.directive(self.past[key][-1])
            if self.restless and rng.random() < 0.5:
                row = self.latest[key]
                self.latest[key] = {**row, **{column: self.value(column) for column in ("up", "side", "seen") if column in row}}
        if rng.random() < 0.15:
            self.style = Style(rng, self.source.columns)
        elif rng.random() < 0.15:
            self.style.parts = rng.choice([1, 2, 3])

    def rows(self):
        rng, source = self.rng, self.source
        rows = [self.latest[key] for key in self.keys if key in self.present]
        for row in list(rows) if rng.random() < 0.4 else []:
            older = rng.choice(self.past[pick(row, source.key or ("id",))])
            chance = rng.random()
            if chance < 0.12:
                rows.append(row)
            elif chance < 0.3 and (source.lud or source.directive == "if" or not source.key):
                rows.append(older)
            elif chance < 0.4 and source.directive and (source.lud or source.directive == "if"):
                rows.append(self.directive(older))
        if rng.random() < 0.5:
            rng.shuffle(rows)
        return rows

    def files(self, rows):
        stem = "/".join(filter(None, [self.system, self.source.name]))
        if self.style.parts == 1:
            return {f"{stem}.csv": self.style.file(rows)}
        cuts = [0, *sorted(self.rng.randint(0, len(rows)) for _ in range(self.style.parts - 1)), len(rows)]
        return {f"{stem}/part{part}.csv": self.style.file(rows[cuts[part]:cuts[part + 1]])
                for part in range(self.style.parts)}


class World:
    """Every upstream of a script. In a restless one, rows often move, and their LUDs go either way."""

    def __init__(self, rng, imports, size, restless=False):
        self.rng = rng
        lists = {link.table for source in imports for link in source.lists}
        self.upstreams = [Upstream(rng, source, system, size, source.name in lists, restless)
                          for source in imports for system in source.systems or [None]]

    def deliver(self, day):
        """Returns the model's delivery, its files, and the flags to run it with."""
        rng, delivery, files, flags = self.rng, {}, {}, []
        certain = rng.choice(self.upstreams)
        for upstream in self.upstreams:
            source, system = upstream.source, upstream.system
            if day:
                upstream.drift(day)
            first = day == 0 and system in (None, *source.systems[:1])
            chance = rng.random() / (2 if system else 1)
            if upstream is not certain and not first and chance < 0.12:
                if chance < 0.03:
                    files["/".join(filter(None, [system, f"{source.name}.csv"]))] = b""
                continue
            feed = Feed([] if upstream is not certain and 0.12 < chance < 0.19 else upstream.rows())
            if not feed.rows and day and (source.snapshot or not source.key) and rng.random() < 0.4:
                feed.declared_empty = True
                flags += ["--empty", ":".join(filter(None, [source.name, system]))]
            feed.files = upstream.style.parts
            files.update(upstream.files(feed.rows))
            delivery.setdefault(source.name, {})[system] = feed
        return delivery, files, flags
