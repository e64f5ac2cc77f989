"""Random scripts under random deliveries: after every run, each dataset and its journal must be
what the model in dataset_model.py says."""
import json
import random
from collections import Counter

from dataset_model import COLUMNS, BadKey, Maker
from harness import EbbTest, for_seeds


def cell(value):
    return None if value is None else str(value).lower()


def csv_of(rows):
    lines = [COLUMNS] + [[cell(row[name]) or "" for name in COLUMNS] for row in rows]
    return "".join(",".join(line) + "\n" for line in lines)


def key_text(key):
    parts = [cell(part) for part in key]
    return parts[0] if len(parts) == 1 else json.dumps(parts, separators=(",", ":"))


def object_name(dataset):
    return "_private_" * (dataset.kind == "PRIVATE") + dataset.name


@for_seeds(8)
class RandomDatasets(EbbTest):
    def check_datasets_follow_the_model(self, seed):
        maker = Maker(random.Random(seed))
        self.script(maker.text())
        self.story = [maker.text()]
        self.journal = Counter()
        stored, run = {}, 0
        for _ in range(7):
            delivery = {source.name: maker.delivery(stored.get(source.name, []))
                        for source in maker.sources if not run or maker.chance(0.5)}
            if "K" in delivery and maker.chance(0.5):
                delivery["K"].append(delivery["K"][0])
            if delivery and self.step(maker, delivery, run + 1):
                stored.update(delivery)
                run += 1
        if run:
            self.step(maker, stored, run + 1)

    def check_any_script_may_replace_another(self, seed):
        """Every dataset is redefined at once, in a run that changes the sources too."""
        maker = Maker(random.Random(-seed))
        stored, rebuild, self.story = {}, [], []
        for _ in range(4):
            self.script(maker.text())
            self.story.append(maker.text())
            stored = {source.name: maker.delivery(stored.get(source.name, [])) for source in maker.sources}
            if not self.apply(maker, stored, *rebuild):
                return
            with self.client() as db:
                for dataset in maker.datasets:
                    self.compare_rows(db, dataset)
            retaining = [dataset for dataset in maker.datasets if dataset.narrowed or dataset.soft]
            maker.redefine()
            retaining += [dataset for dataset in maker.datasets if dataset.narrowed or dataset.soft]
            rebuild = [flag for dataset in retaining for flag in ("--rebuild", dataset.name)]

    def step(self, maker, delivery, run):
        summary = self.apply(maker, delivery)
        if summary:
            with self.client() as db:
                for dataset in maker.datasets:
                    self.compare_rows(db, dataset)
                    self.compare_journal(db, dataset, run, summary["tables"].get(dataset.name))
        return summary

    def apply(self, maker, delivery, *flags):
        """Runs the model and ebb. Returns the summary, or None if both refuse a key."""
        files = {name: csv_of(rows) for name, rows in delivery.items()}
        flags = ["--max-deletes", "100%", *flags]
        self.story.append(f"{flags} {files}")
        tables = maker.sources + maker.datasets
        saved = [(table.rows, table.built) for table in tables]
        try:
            for source in maker.sources:
                source.deliver(delivery.get(source.name))
            for dataset in maker.datasets:
                dataset.update()
        except BadKey as bad:
            self.load(*flags, **files, status=1, says=[f"Dataset {bad}", "with the key"])
            for table, (rows, built) in zip(tables, saved):
                table.rows, table.built = rows, built
            return None
        return self.load(*flags, "--json", **files).json

    def compare_rows(self, db, dataset):
        context, name = "\n".join([dataset.name, *self.story]), object_name(dataset)
        hidden = dataset.kind in ("PRIVATE", "PROTECTED")
        query = f"SELECT {', '.join(dataset.columns)} FROM ebb_data.{name}" if hidden else f"FROM main.{name}"
        expected = Counter(tuple(cell(row[column]) for column in dataset.columns) for row in dataset.rows)
        self.assertEqual(Counter(db.rows(query)), expected, context)

    def compare_journal(self, db, dataset, run, counts):
        context, name = "\n".join([dataset.name, *self.story]), object_name(dataset)
        if db.rows(f"FROM duckdb_views() WHERE schema_name = 'ebb_data' AND view_name = '{name}'"):
            self.assertFalse(dataset.narrowed or dataset.soft, context)
            return
        self.journal.update((dataset.name, str(run), key_text(dataset.key_of(now or was)), action, reason)
                            for was, now, action, reason in dataset.changes)
        entries = db.rows(f"SELECT table_name, run, key, action, reason FROM ebb.journal "
                          f"WHERE table_name = '{dataset.name}'")
        expected = Counter({entry: n for entry, n in self.journal.items() if entry[0] == dataset.name})
        self.assertEqual(Counter(entries), expected, context)
        actions = Counter(action for _, _, action, _ in dataset.changes)
        for action in ("inserted", "updated", "deleted", "restored"):
            self.assertEqual(counts[action], actions[action], f"{action} in {context}")
