"""ebb diff against a comparison of dictionaries, and its refusals."""
import csv
import gzip
import io
import random
from decimal import Decimal

from harness import EbbTest, for_seeds, numbered


@for_seeds(12)
class Diff(EbbTest):
    def diff(self, old, new, *flags, key="id", **expected):
        """The output with ' | ' between lines. Both paths must agree."""
        files = self.write("old.csv", old), self.write("new.csv", new)
        fast, general = (self.ebb("diff", *files, "--key", key, *flags, *path, **expected)
                         for path in ([], ["--no-fast-path"]))
        self.assertEqual(fast.text, general.text)
        return " | ".join(fast.out.splitlines())

    def check_random_files(self, seed):
        chance = random.Random(seed)
        share = chance.choice([0.02, 0.1, 0.6])

        def values():
            return chance.choice(["", "a", "b, c", 'say "x"']), Decimal(chance.randrange(-999, 9999)).scaleb(-2)

        def text(rows):
            out = io.StringIO()
            lines = [(*key, word, f"{price.normalize():f}" if seed % 3 == 0 and chance.random() < share else price)
                     for key, (word, price) in rows.items()]
            lines += chance.sample(lines, 2) if seed % 4 == 0 else []
            chance.shuffle(lines)
            csv.writer(out).writerows([("shop", "id", "word", "price"), *lines])
            return out.getvalue()

        old = {(chance.choice("xy"), number): values() for number in range(chance.choice([30, 20000]))}
        new = {key: values() if chance.random() < share else row for key, row in old.items() if chance.random() > share / 2}
        new.update({("z", number): values() for number in range(3)})
        expected = [("removed" if key not in new else "changed" if key in old else "added", *key, *new.get(key, old.get(key)))
                    for key in sorted({*old, *new}) if old.get(key) != new.get(key)]
        found = list(csv.reader(self.diff(text(old), text(new), key="shop,id").split(" | ")))
        self.assertEqual(found[0], ["change", "shop", "id", "word", "price"])
        self.assertEqual([(change, shop, int(id), word, Decimal(price)) for change, shop, id, word, price in found[1:]], expected)

    def test_equal_files(self):
        self.assertEqual(self.diff("id,v | 1,a", "id,v | 1,a"), "change,id,v")

    def test_a_file_with_no_rows(self):
        self.assertEqual(self.diff("id,v", "id,v | 1,a"), "change,id,v | added,1,a")
        self.assertEqual(self.diff("id,v | 1,a", "id,v"), "change,id,v | removed,1,a")

    def test_an_unchanged_row_adds_no_decimal_places(self):
        self.assertEqual(self.diff("id,v,w | 1,2.5,7 | 2,3.125,0.5", "id,v,w | 1,2.6,7 | 2,3.125,0.5"), "change,id,v,w | changed,1,2.6,7")

    def test_a_resaved_file_is_no_change(self):
        self.assertEqual(self.diff("id,price,day | 1,2.50,2026-01-13 | 2,3.00,2026-02-01",
                                   "DAY;ID;Price | 01/02/2026;2;3 | 13/01/2026;1;2,5"), "change,id,price,day")

    def test_an_unchanged_row_can_make_a_column_text(self):
        self.assertEqual(self.diff("id,v | 1,1.10 | 2,beta", "id,v | 1,1.1 | 2,beta"), "change,id,v | changed,1,1.1")

    def test_an_unchanged_row_can_make_the_key_text(self):
        self.assertEqual(self.diff("id | x", "id | x | 9 | 10"), "change,id | added,10 | added,9")

    def test_one_word_among_numbers_is_a_change(self):
        old = numbered(range(40), "id,v", "{},5")
        self.assertEqual(self.diff(old, old.replace("\n7,5", "\n7,n/a")), "change,id,v | changed,7,n/a")

    def test_respelt_numbers_are_no_mass_change(self):
        plain, grouped = (numbered(range(40), "id,v", row) for row in ("{},1234.50", '{},"1,234.50"'))
        self.diff(plain, grouped, status=1, says=["new.csv, line 2", "1,234.50", "--decimal point"])
        self.diff(grouped, plain, status=1, says="old.csv, line 2")
        self.assertEqual(self.diff(plain, grouped, "--decimal", "point"), "change,id,v")

    def test_faults_in_unchanged_rows_are_found(self):
        for rows, cause in [("1,a | 1,b", "duplicate"), ("1,a | ,b", "is empty"), ("1,a | 2", "1 field")]:
            self.diff(f"id,v | {rows}", f"id,v | {rows} | 9,z", status=1, says=["old.csv, line 3", cause])

    def test_a_differing_row_may_not_repeat_an_unchanged_key(self):
        self.diff("id,v | 1,a", "id,v | 1,a | 1,b", status=1, says=["new.csv, line 3", "duplicate"])
        self.diff("id,v | 1,a | 1,b", "id,v | 1,a", status=1, says=["old.csv, line 3", "duplicate"])

    def test_a_repeated_key_in_a_sorted_file_is_found(self):
        rows = numbered(range(300), "id,v", "{},a")
        self.assertEqual(self.diff(rows, rows.replace("\n7,a", "\n7,b")), "change,id,v | changed,7,b")
        self.diff(rows, rows + "7,b\n", status=1, says=["new.csv, line 302", "duplicate"])
        self.diff(rows, rows + "300,a\n300,b\n", status=1, says=["new.csv, line 303", "duplicate"])
        long = rows.replace("\n7,a", "\n7," + "a" * (1 << 20) + "\n7,b")  # the two are scanned apart
        self.diff(long, long + "300,a\n", status=1, says=["old.csv, line 10", "duplicate"])

    def test_a_missing_key_column(self):
        self.diff("id,v | 1,a", "no,v | 1,a", status=1, says=["new.csv", "no key column id"])

    def test_two_formats_and_standard_input(self):
        new = self.write("new.jsonl.gz", gzip.compress(b'{"id":1,"v":"a"}\n{"id":2,"v":"c"}\n'))
        with self.write("old.csv", "id,v | 1,a | 2,b").open() as old:
            self.assertEqual(self.ebb("diff", "-", new, "--key", "id", stdin=old).out, "change,id,v\nchanged,2,c\n")
        self.ebb("diff", "-", "-", "--key", "id", status=2, says="standard input")
