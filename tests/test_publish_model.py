"""Publishing amid the random scripts of the other model tests: following the journal must leave
nothing for a comparison of every row to mend."""
import random

import test_model
from dataset_model import Maker
from harness import for_seeds
from postgres import PostgresTest
from test_datasets_model import csv_of


class Publishing(PostgresTest):
    warehouse = "warehouse.duckdb"

    def setUp(self):
        super().setUp()
        self.chance = random.Random(self.id())

    def ebb(self, *args, **options):
        result = super().ebb(*args, **options)
        ours = "--db" not in args or self.warehouse in args
        if args[0] in ("run", "restore") and result.status == 0 and "--dry-run" not in args and ours:
            if self.chance.random() < 0.7:
                self.publish_and_compare()
        return result

    def publish_and_compare(self):
        command = ("publish", "--to", self.uri, "--json", "--db", self.warehouse)
        followed = super().ebb(*command)
        self.assertNotIn("someone else", followed.out)  # counting rows must not have to save it
        everything = [flag for name in followed.json["tables"] for flag in ("--rebuild", name)]
        mended = super().ebb(*command, *everything).json["tables"]
        self.assertEqual([name for name, counts in mended.items() if counts["inserted"] + counts["updated"] + counts["deleted"]],
                         [], (self.folder / "main.hrf").read_text())


@for_seeds(1)
class Sources(Publishing, test_model.Story):
    warehouse = "fast.duckdb"

    def script(self, text, name="main.hrf"):
        copies = "".join(f"DEFINE DATASET COPY_{source.name} FROM {source.name} END\n" for source in self.imports)
        return super().script(text + copies, name)

    def check_sources(self, seed):
        self.tell(seed, {**test_model.EVERYTHING, "unmodelled": 1}, days=5)


@for_seeds(1)
class Datasets(Publishing):
    def check_datasets(self, seed):
        maker = Maker(random.Random(seed))
        self.script(maker.text())
        stored = {}
        for step in range(7):
            delivery = {source.name: maker.delivery(stored.get(source.name, []))
                        for source in maker.sources if not step or maker.chance(0.6)}
            files = {name: csv_of(rows) for name, rows in delivery.items()}
            result = self.load("--max-deletes", "100%", **files, status=None)
            self.assertIn(result.status, (0, 1))  # a dataset's key may turn out not to be unique
            stored.update(delivery)
