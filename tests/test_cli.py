"""The command line, the exit codes and the summary."""
import os
import pty
import re
import select
import shlex
import signal

from harness import EbbTest

COMMANDS = "sync run check diff runs results report why restore query export publish serve".split() + ["hmis import"]


def numbers(count):
    return "id\n" + "".join(f"{n}\n" for n in range(count))


class Usage(EbbTest):
    def test_version(self):
        self.assertRegex(self.ebb("--version").out, r"^ebb \d+\.\d+\.\d+\n$")

    def test_no_command(self):
        self.assertEqual(self.ebb(status=2, says="Usage").out, "")
        self.ebb("--db", "x", status=2, says="a command is missing")

    def test_every_command_has_help_whose_examples_are_well_formed(self):
        overview = self.ebb("--help").out
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
            text = self.ebb(*command.split(), "--help").out
            self.assertEqual(self.ebb("help", *command.split()).out, text)
            examples = re.findall(rf"^  ebb ({command}\b.*?)(?: > .*)?$", text, re.M)
            self.assertTrue(examples, command)
            for example in examples:
                self.ebb(*shlex.split(example), status=1)  # its files are missing; 2 would be a usage error

    def test_the_library_knows_every_flag_that_help_shows(self):
        for command in COMMANDS:
            for flag, value in re.findall(r"^  (--\S+) (\S?)", self.ebb(*command.split(), "-h").out, re.M):
                if flag != "--run":
                    says = f"{flag} needs" if value else f"{flag} takes no value"
                    self.ebb(*command.split(), f"{flag}=", status=2, says=says)

    def test_suggestions(self):
        self.ebb("snyc", status=2, says="Did you mean sync?")
        self.ebb("run", "a.hrf", "--dryrun", status=2, says="Did you mean --dry-run?")
        self.ebb("sync", "a.csv", "--keys", "id", status=2, says="Did you mean --key?")
        self.ebb("query", "SELECT 1", "--json", status=2, says="Did you mean --format json?")
        self.assertNotIn("Did you mean", self.ebb("query", "SELECT 1", "--soft", status=2, says="does not take --soft").err)

    def test_wrong_arguments(self):
        for words in (["sync"], ["diff", "a"], ["runs", "1"], ["why", "T"], ["results", "x"], ["results", "0"],
                      ["restore"], ["restore", "T"], ["restore", "T", "1", "--run", "2"], ["export"],
                      ["sync", "a.csv", "--key", "--soft"], ["runs", "--format", "xml"]):
            self.ebb(*words, status=2, says="--help")
        self.assertFalse(self.db.exists())

    def test_flags_go_anywhere_in_either_form(self):
        self.write("t.csv", "id | -5 | --x")
        self.ebb("--db", "a.duckdb", "sync", "--key=id", "t.csv")
        self.ebb("why", "t", "-5", "--db=a.duckdb", says="t -5 is live")
        self.ebb("--db=a.duckdb", "why", "--", "t", "--x", says="t --x is live")
        self.assertEqual(self.ebb("query", "-- a=b\nSELECT 1 AS n", "--db", "a.duckdb").out, "n\n1\n")

    def test_a_message_cannot_drive_the_terminal(self):
        result = self.ebb("sync", "a\x1b[2J\x9b.csv", "--key", "id", status=1, says=r"a\x1b[2J\u009b.csv")
        self.assertNotIn("\x1b", result.text)


class Summary(EbbTest):
    def sync(self, content, *flags, **options):
        self.write("t.csv", content)
        return self.ebb("sync", "t.csv", "--key", "id", *flags, **options)

    def test_counts_are_aligned_and_reasons_are_words(self):
        self.sync(numbers(2000))
        result = self.sync(numbers(3200).replace("\n7\n", "\n"))
        self.assertEqual(result.err, "")
        self.assertEqual(result.out, "Run 2 applied.\n\n"
                                     "  table  inserted  updated  deleted  restored  ignored\n"
                                     "  t         1,200        0        1         0        0\n\n"
                                     "t\n  1 deleted: absent from the snapshot\n  Deleted keys: 7\n")

    def test_a_held_run_shows_the_flag_that_approves_it(self):
        self.sync(numbers(100))
        text = self.sync(numbers(50), status=3, says=["No row has changed", "Among the keys"]).out
        self.sync(numbers(50), *text.splitlines()[-1].split(), says="applied")
        self.assert_rows("SELECT count(*) FROM t", "50")

    def test_json_is_one_object_whatever_the_outcome(self):
        self.assertEqual(self.sync(numbers(100), "--json").json["status"], "applied")
        self.assertEqual(self.sync(numbers(99), "--json", "--dry-run").json["status"], "dry-run")
        self.assertTrue(self.sync(numbers(50), "--json", status=3).json["token"])
        failed = self.sync('id\n"open\n', "--json", status=1).json
        self.assertEqual(failed["status"], "failed")
        self.assertIn("t.csv", failed["error"])
        odd = self.ebb("sync", os.fsdecode(b'"\\\xff\n.csv'), "--key", "id", "--table", "u", "--json", status=1)
        self.assertIn('"\\\\xff', odd.json["error"])

    def test_a_full_output_is_an_error_but_a_committed_run_is_not(self):
        with open("/dev/full", "w") as full:
            self.sync("id | 1", stdout=full, says="The run was applied")
            self.sync("id | 2", "--dry-run", stdout=full, status=1, says="cannot write")
            for words in (["query", "SELECT 1"], ["runs"], ["results"], ["why", "t", "1"], ["--help"],
                          ["export", "t", "--to", "out"]):
                self.ebb(*words, stdout=full, status=1, says="No space left")
        self.assert_rows("SELECT id FROM t", "1")
        self.assertFalse((self.folder / "out").exists())

    def test_a_reader_that_has_gone_does_not_hide_the_commit(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.sync("id | 1", stdout=writer, says="The run was applied")
        for words in (["query", "FROM t"], ["export", "t", "--to", "out"]):
            self.assertEqual(self.ebb(*words, stdout=writer, status=-signal.SIGPIPE).err, "")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["t.csv", "warehouse.duckdb"])
        os.close(writer)

    def test_closed_streams_do_not_damage_the_warehouse(self):
        self.sync("id | 1", preexec_fn=lambda: os.closerange(0, 3))
        self.assert_rows("SELECT id FROM t", "1")


class Interrupt(EbbTest):
    def test_progress_shows_on_a_terminal_and_a_signal_abandons_the_run(self):
        self.write("t.csv", "id | 1")
        self.ebb("sync", "t.csv", "--key", "id")
        before = self.contents()
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)

        def read_until(text):
            shown = b""
            while text not in shown:
                self.assertTrue(select.select([screen], [], [], 60)[0], shown)
                shown += os.read(screen, 4096)
            return shown

        self.write("t.csv", "id | 2")
        with self.client(write=True):
            process = self.start("sync", "t.csv", "--key", "id", "--wait", "100", stderr=terminal, env={"TERM": "xterm"})
            read_until(b"lock...\x1b[K")
            process.send_signal(signal.SIGINT)
            self.assertIn(b"\r\x1b[Kebb: interrupted", read_until(b"nothing was changed"))
            self.finish(process, status=-signal.SIGINT)
        self.assertEqual(self.contents(), before)
