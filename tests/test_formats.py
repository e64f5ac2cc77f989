"""Every format gives the table that plain CSV gives, and no damaged file is taken for a whole one."""
import csv
import gzip
import hashlib
import io
import json
import os
import random
import struct
import zipfile

from client import Client
from harness import EBB, EbbTest, for_seeds, numbered

SYNC = ("--key", "id", "--table", "t")
NOTES = ["plain", "a, b", 'say "hi"', "two\nlines", "Zoë ✓", "tab\there", " padded ", "back\\slash", "x" * 300]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def zstd_run(byte, blocks):
    """A zstd frame of run-length blocks, each of which is 128 KiB of one byte."""
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(
        struct.pack("<I", 1 << 20 | 2 | (left == 1))[:3] + byte for left in range(blocks, 0, -1))


class FormatTest(EbbTest):
    def copied(self, query, name):
        """The file that DuckDB writes for a query, in the format that `name` ends in."""
        path = self.folder / f"copy-{name}"
        with Client(EBB, ":memory:", write=True) as db:
            db.execute(f"COPY ({query}) TO '{path}'")
        return path.read_bytes()

    def every_format(self, seed, count):
        """{file name: bytes}, each with the same random rows."""
        chance = random.Random(seed)
        columns = {"id": "BIGINT", "note": "VARCHAR", "price": "DECIMAL(12,2)", "day": "DATE", "seen": "TIMESTAMP",
                   "paid": "BOOLEAN"}

        def row(number):
            day = f"{chance.randrange(1800, 2200)}-{chance.randrange(1, 13):02}-{chance.randrange(1, 29):02}"
            values = [chance.choice(NOTES), f"{chance.randrange(-10 ** 7, 10 ** 10) / 100:.2f}", day,
                      f"{day} {chance.randrange(24):02}:07:59{chance.choice(['', '.25', '.000001'])}", chance.random() < 0.5]
            return [number, *(None if number > 1 and chance.random() < 0.1 else value for value in values)]

        rows = [row(number) for number in range(1, count + 1)]

        def text(delimiter):
            out = io.StringIO()
            csv.writer(out, delimiter=delimiter).writerows([columns, *rows])
            return out.getvalue().encode()

        plain = text(",")
        lines = "".join(json.dumps({name: value for name, value in zip(columns, values) if value is not None}) + "\n"
                        for values in rows).encode()
        typed = f"FROM read_csv('{self.write('plain.csv', plain)}', header=true, delim=',', escape='\"', columns={columns})"
        cut = chance.randrange(len(plain))
        return {"t.csv": plain, "t.tsv": text("\t"), "t.csv.gz": gzip.compress(plain, 1),
                "t.CSV.GZ": gzip.compress(plain[:cut], 1) + gzip.compress(plain[cut:], 1),
                "t.csv.zst": self.copied(typed, "t.csv.zst"), "t.zip": zipped({"export/t.csv": plain}),
                "t.jsonl": lines, "t.ndjson.gz": gzip.compress(lines, 1), "t.parquet": self.copied(typed, "t.parquet")}

    def sync(self, name, content, *flags, **expected):
        return self.ebb("sync", self.write(name, content), *SYNC, *flags, **expected)

    def table(self):
        with self.client() as db:
            return db.rows("SELECT column_name, column_type FROM (DESCRIBE t)"), db.rows("FROM t ORDER BY id")


@for_seeds(1)
class SameRows(FormatTest):
    def check_a_first_load_gives_the_same_table(self, seed):
        tables = {}
        for name, content in self.every_format(seed, 200).items():
            self.db.unlink(missing_ok=True)
            self.sync(name, content)
            tables[name] = self.table()
            self.assertEqual(tables[name], tables["t.csv"], name)
        self.assertEqual([kind for _, kind in tables["t.csv"][0]],
                         ["BIGINT", "VARCHAR", "DECIMAL(18,2)", "DATE", "TIMESTAMP", "BOOLEAN"])

    def check_another_format_is_no_change_and_takes_the_fast_path(self, seed):
        self.script("IMPORT SOURCE t PRIMARYKEY[id] TRACKDELETES")
        for name, content in self.every_format(seed, 200).items():
            self.load(files={name: content})
            self.assertEqual(self.again("--json").json["tables"]["t"]["parsed"], 0, name)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run > 1", "0")

    def test_standard_input_is_known_by_its_first_bytes(self):
        files = self.every_format(0, 20)
        self.sync("t.csv", files["t.csv"])
        for name in ("t.tsv", "t.csv.gz", "t.csv.zst", "t.jsonl", "t.ndjson.gz", "t.parquet"):
            with self.write("piped", files[name]).open() as piped:
                self.ebb("sync", "-", *SYNC, stdin=piped)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run > 1", "0")

    def test_documents_on_standard_input(self):
        self.sync("t.csv", "id | 1")
        for content in ('{"count":1,"items":[{"id":1}]}', '{"id":1}', '\ufeff{"id":1}\n{"id":1}\n', '\n [{"id":1}]',
                        '<all><row id="1"/></all>', '\ufeff<?xml version="1.0"?><all><row id="1"/></all>'):
            with self.write("piped", content).open() as piped:
                self.ebb("sync", "-", *SYNC, stdin=piped)
        self.assert_rows("SELECT count(*) FROM ebb.journal WHERE run > 1", "0")

    def test_a_large_packed_file_is_scanned_like_a_plain_one(self):
        """It is scanned while it is unpacked. One record is longer than a guess may look ahead."""
        rows = numbered(range(60000), "id,note", '{},"' + "a,b\n" * 60 + '"')
        plain = rows.replace('\n30000,"', '\n30000,"' + "1,x\n" * 700000).encode()
        self.sync("t.csv", plain)
        summary = self.sync("t.csv.gz", gzip.compress(plain + b"60000,new", 1), "--json").json["tables"]["t"]
        self.assertEqual((summary["parsed"], summary["inserted"], summary["deleted"]), (1, 1, 0))
        last_line = plain.count(b"\n") + 1
        self.sync("t.csv.gz", gzip.compress(plain + b"60000", 1), status=1, says=f"line {last_line}:")
        self.sync("t.csv.gz", gzip.compress(plain, 1)[:-3], status=1, says="cut off")

    def test_a_packed_file_may_have_an_encoding(self):
        self.sync("t.csv.gz", gzip.compress("id,v\n1,Zoë\n".encode("utf-16")), "--encoding", "utf-16")
        self.assert_rows("FROM t", "1,Zoë")


class Parquet(FormatTest):
    def test_values_at_the_edges_of_their_types(self):
        values = {"(-9223372036854775808)::BIGINT": "-9223372036854775808", "100000000": "100000000",
                  "18446744073709551615::UBIGINT": "18446744073709551615", "(-0.05)::DECIMAL(2,2)": "-0.05",
                  "(-1234.000000000000000005)::DECIMAL(38,18)": "-1234.000000000000000005", "0::DECIMAL(18,9)": "0.000000000",
                  f"'{'9' * 38}'::DECIMAL(38,0)": "9" * 38, "1e-7::DOUBLE": "0.0000001", "0.1::FLOAT": "0.1",
                  "'nan'::DOUBLE": "nan", "DATE '0001-01-01'": "0001-01-01", "DATE '2000-02-29'": "2000-02-29",
                  "'-infinity'::DATE": "-infinity", "'infinity'::TIMESTAMP": "infinity",
                  "TIMESTAMP '1969-12-31 23:59:59.5'": "1969-12-31 23:59:59.5",
                  "TIMESTAMPTZ '2026-01-01 01:00:00+02'": "2025-12-31 23:00:00",
                  "TIMESTAMP_NS '2026-01-01 01:02:03.000000004'": "2026-01-01 01:02:03.000000004",
                  "TIME '08:30:00'": "08:30:00", "'007'": "007", "[1, 2]": "[1,2]", "{'a': 'b'}": '{"a":"b"}'}
        listed = ", ".join(f"{value} AS c{place}" for place, value in enumerate(values))
        self.sync("t.parquet", self.copied(f"SELECT 1 AS id, {listed}", "t.parquet"))
        self.assertEqual(self.table()[1], [("1", *values.values())])

    def test_every_day_of_four_centuries(self):
        query = "SELECT range AS id, DATE '1800-01-01' + range::INTEGER AS day FROM range(146100)"
        self.sync("t.parquet", self.copied(query, "t.parquet"))
        self.assert_rows("SELECT count(*) FROM t WHERE day = DATE '1800-01-01' + id::INTEGER", "146100")

    def test_rows_keep_their_order_across_row_groups(self):
        query = "SELECT CASE range WHEN 299999 THEN NULL ELSE range END AS id, 'a' AS v FROM range(300000)"
        self.sync("t.parquet", self.copied(query, "t.parquet"), "--threads", "3", status=1, says="300000")

    def test_a_column_may_be_called_file_row_number(self):
        query = "SELECT nullif(range, 299999) AS id, -range AS file_row_number FROM range(300000)"
        self.sync("t.parquet", self.copied(query, "t.parquet"), "--threads", "3", status=1, says="300000")

    def test_text_is_quoted_wherever_it_has_a_special_character(self):
        value = "repeat('a', id % 40) || [',', '\"', chr(10), chr(13)][id // 1600 + 1] || repeat('b', id // 40 % 40)"
        self.sync("t.parquet", self.copied(f"SELECT id, {value} AS v FROM range(6400) r(id)", "t.parquet"))
        self.assert_rows(f"SELECT count(*) FROM t WHERE v = {value}", "6400")


class JsonLines(FormatTest):
    def test_a_name_that_comes_late_is_a_column(self):
        early = "".join(f'{{"id": {number}}}\n' for number in range(3000))
        self.sync("t.jsonl", early + '{"tags": [1, {"a": null}], "ID": 3000, "size": 1e3, "v": "\\ud83d\\ude00"}\n')
        self.assert_rows("FROM t WHERE id >= 2999 ORDER BY id", '2999,,, | 3000,[1,{"a":null}],1000,😀')

    def test_nested_objects_are_not_taken_for_the_rows(self):
        self.sync("t.json", '{"id":1,"parts":[{"id":7}]} \n{"id":2,"parts":[{"id":8}]}\n')
        self.assert_rows("SELECT id FROM t ORDER BY id", "1 | 2")
        spread = '{\n"id":1,"parts":[{"id":7}]}\n{\n"id":2,"parts":[{"id":8}]}\n'
        self.sync("t.json", spread, status=1, says=["line 3", "--rows"])
        self.sync("t.json", spread, "--rows", "/")
        self.assert_journal("")

    def test_faults_name_their_line(self):
        for line in ['[1]', '{"id": 2} x', '{"id": 02}', '{"id": 2, "id": 3}', '{"id": 2, "v": "\\q"}',
                     '{"id": 2, "v": ' + "[" * 200 + "]" * 200 + "}"]:
            self.sync("t.jsonl", f'{{"id": 1}}\n{line}\n', status=1, says="t.jsonl, line 2")


class Damage(FormatTest):
    def test_a_cut_off_file_changes_nothing(self):
        files = self.every_format(0, 100)
        self.sync("t.csv", files["t.csv"])
        with self.unchanged():
            for name in ("t.csv.gz", "t.csv.zst", "t.zip", "t.jsonl", "t.ndjson.gz", "t.parquet"):
                for length in (1, len(files[name]) // 2, len(files[name]) - 2):
                    self.sync(name, files[name][:length], "--max-deletes", "100%", status=1, says=name)

    def test_a_flipped_byte_in_a_packed_file_is_noticed(self):
        plain = b"id,v\n1,abc\n"
        for name, content in {"t.csv.gz": gzip.compress(plain, 0), "t.zip": zipped({"t.csv": plain}, zipfile.ZIP_STORED)}.items():
            self.sync(name, content.replace(b"abc", b"abd"), status=1, says=[name, "cannot be unpacked"])

    def test_an_archive_under_another_name_is_named_as_one(self):
        self.sync("t.csv", zipped({"t.csv": "id\n1\n"}), status=1, says="is a zip archive or a workbook")

    def test_a_checksum_file_is_verified(self):
        whole = b"id\n1\n2\n"
        digest = hashlib.sha256(whole).hexdigest()
        for sums in (f"{digest}  t.csv\n".encode(), f"SHA256 (t.csv) = {digest.upper()}".encode()):
            self.write("t.csv.sha256", sums)
            self.sync("t.csv", whole)
            self.sync("t.csv", whole[:-2], status=1, says="does not match the checksum")
        self.write("t.csv.sha256", digest[:-1])
        self.sync("t.csv", whole, status=1, says="holds no checksum")
        self.sync("t.zip", zipped({"t.csv": whole[:-2], "t.csv.sha256": digest}), status=1, says="checksum")

    def test_a_checksum_shows_that_a_part_is_missing(self):
        for clause in ("", "FILE['t/*.csv']"):
            self.script(f"DEFINE SOURCE t {clause} END IMPORT SOURCE t PRIMARYKEY[id] TRACKDELETES")
            self.load(files={"t/1.csv": "id | 1", "t/2.csv.sha256": "0" * 64}, status=1, says="2.csv is missing")

    def test_a_file_that_is_rewritten_while_it_is_read_fails(self):
        """ebb has opened the first part by the time that it waits for the second, a pipe."""
        first, second = self.folder / "t" / "1.csv", self.folder / "t" / "2.csv"
        for rewritten in (b"id\n1\n3\n", b"id\n1\n"):
            before = self.write(first, b"id\n1\n2\n").stat()
            second.unlink(missing_ok=True)
            os.mkfifo(second)
            process = self.start("sync", "t", *SYNC)
            with second.open("w") as pipe:
                while first.stat().st_ctime_ns == before.st_ctime_ns:
                    first.write_bytes(rewritten)
                os.utime(first, ns=(before.st_atime_ns, before.st_mtime_ns))
                pipe.write("id\n9\n")
            self.finish(process, status=1, says="1.csv changed while it was being read")


class Archives(FormatTest):
    def run_zip(self, members, **expected):
        self.script("IMPORT SOURCE a PRIMARYKEY[id] IMPORT SOURCE b PRIMARYKEY[id]")
        self.ebb("run", "main.hrf", "--data", self.write("delivery.zip", zipped(members)), **expected)

    def test_a_delivery_may_be_a_packed_folder(self):
        self.run_zip({"June/A.csv": "id\n1\n", "June\\b\\1.csv": "id\n2\n", "June/b/2.csv.gz": gzip.compress(b"id\n3\n"),
                      "__MACOSX/June/._A.csv": "\0"})
        self.assert_rows("SELECT id FROM source.a UNION ALL SELECT id FROM source.b ORDER BY id", "1 | 2 | 3")

    def test_paths_never_reach_the_file_system(self):
        self.run_zip({"a.csv": "id\n1\n", "../b.csv": "id\n2\n"}, status=1, says="leads out of it")
        self.run_zip({"a.csv": "id\n1\n", "b.csv": "id\n2\n", f"{self.folder}/c.csv": "id\n3\n"})
        self.assertFalse((self.folder / "c.csv").exists())

    def test_a_member_may_not_be_there_twice(self):
        self.run_zip({"a.csv": "id\n1\n", "./a.csv": "id\n2\n"}, status=1, says="twice")

    def test_an_archive_that_declares_too_much_is_refused(self):
        size = struct.pack("<I", 0x1234)
        bomb = zipped({"t.csv": "id\n" + "\n" * 0x1231}).replace(size, struct.pack("<I", 3 << 30))
        self.sync("t.zip", bomb, status=1, says="more than the limit")

    def test_a_stream_that_unpacks_too_far_is_refused(self):
        self.sync("t.csv.zst", self.copied("SELECT range AS id FROM range(9)", "t.csv.zst") + zstd_run(b"\n", 8000), status=1, says="more than the limit")
