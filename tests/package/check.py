#!/usr/bin/env python3
"""ebb as its users get it: unpacked from the .deb, and installed from a clone by git URL.

    tests/package/check.py PACKAGE.deb

Both are used from outside the checkout, and the clone is gone by then. It is of the last commit.
"""
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, cwd, umask=0o022, **env):
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("EBB", "LD_", "MAKE")) and name != "BUILD"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env={**inherited, **env}, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900, umask=umask)
    if done.returncode != 0:
        raise AssertionError(f"exit code {done.returncode}: {command}\n{done.stdout[-4000:]}")
    return done.stdout


class Installed:
    """What holds of any installed tree. A subclass's install(folder) makes one, and returns its prefix."""

    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="ebb-package-"))
        cls.addClassCleanup(shutil.rmtree, folder)
        cls.prefix = cls.install(folder)
        cls.examples = cls.prefix / "share/doc/ebb/examples"

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ebb-package-"))
        self.addCleanup(shutil.rmtree, self.folder)

    def do(self, *command, **env):
        return run(*command, cwd=self.folder, **env)

    def ebb(self, *words):
        return self.do(self.prefix / "bin/ebb", *words)

    def find(self, pattern):
        [path] = self.prefix.glob(pattern)
        return path

    def commands(self):
        """{command: its flags}, as --help lists them."""
        names = re.findall(r"^  (\w+(?: \w+)?)  ", self.ebb("--help").split("Commands:\n")[1].split("\n\n")[0], re.M)
        self.assertIn("sync", names)
        return {name: set(re.findall(r"^  (--\S+)", self.ebb(*name.split(), "--help").partition("Flags:\n")[2], re.M))
                for name in names}

    def test_it_finds_a_deletion(self):
        for rows in ("1,a\n2,b\n", "1,c\n"):
            (self.folder / "t.csv").write_text("id,v\n" + rows)
            summary = json.loads(self.ebb("sync", "t.csv", "--key", "id", "--json"))
        self.assertEqual((summary["tables"]["t"]["updated"], summary["tables"]["t"]["deleted"]), (1, 1))
        self.assertEqual(self.ebb("query", "FROM t"), "id,v\n1,c\n")

    def test_it_needs_nothing_from_the_checkout(self):
        linked = self.do("ldd", self.prefix / "bin/ebb")
        self.assertIn(f"libebb.so.0 => {self.prefix}/", linked)
        self.assertNotIn(str(ROOT), linked)

    def test_a_bundled_duckdb_has_its_licence(self):
        if list(self.prefix.glob("lib*/**/libduckdb.so")):
            self.assertIn("DuckDB Foundation", self.find("share/doc/ebb/LICENSE.duckdb").read_text())
        else:
            self.skipTest("DuckDB is installed on this machine, so it is not bundled")

    def test_anyone_can_read_it_and_only_the_owner_write(self):
        for path in self.prefix.rglob("*"):
            self.assertIn(path.stat().st_mode & 0o777, (0o644, 0o755), path)

    def test_the_examples_are_clean_and_run(self):
        self.assertEqual(list(self.examples.rglob("__pycache__")), [])
        self.assertIn("Run 2 applied", self.do(self.examples / "shop/run", self.prefix / "bin/ebb"))

    def assert_example_works(self, program):
        shop = self.examples / "shop"
        self.assertIn("ORDERS: 0 deleted", self.do(program, shop / "shop.hrf", shop / "monday"))
        self.assertIn("ORDERS: 1 deleted", self.do(program, shop / "shop.hrf", shop / "tuesday"))

    def test_the_example_links_by_pkg_config(self):
        folder = self.find("**/ebb.pc").parent
        flags = shlex.split(self.do("pkg-config", "--cflags", "--libs", "ebb", PKG_CONFIG_PATH=str(folder)))
        self.do("cc", self.examples / "c/load.c", *flags, f"-Wl,-rpath,{folder.parent}", "-o", "load")
        self.assert_example_works("./load")

    def test_the_example_links_by_cmake(self):
        self.do("cmake", "-S", self.examples / "c", "-B", ".", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.do("cmake", "--build", ".")
        self.assert_example_works("./load")

    def test_the_man_page_has_every_command_and_flag(self):
        page = self.find("share/man/man1/ebb.1*")
        (self.folder / "ebb.1").write_bytes((gzip.decompress if page.suffix == ".gz" else bytes)(page.read_bytes()))
        self.assertEqual(self.do("groff", "-man", "-ww", "-z", "-Tutf8", "ebb.1"), "")
        text = self.do("groff", "-man", "-Tascii", "-P-cbou", "ebb.1")
        self.assertNotRegex(text, r"[a-z]-\n", "a word or a flag is split")
        for command, flags in self.commands().items():
            self.assertIn(f"\n   ebb {command}", text)
            self.assertLessEqual(flags, set(re.findall(r"--[\w-]+", text.split("\nFLAGS\n")[1])))

    def assert_completes(self, complete):
        commands = self.commands()
        self.assertEqual(complete("ebb "), {name.split()[0] for name in commands})
        self.assertEqual(complete("ebb hmis "), {"import", "script"})
        for command, flags in commands.items():
            self.assertEqual(complete(f"ebb {command} --"), flags | {"--help"})
        self.assertEqual(complete("ebb query --format "), {"table", "csv", "json"})

    def test_bash_completes(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ebb; echo "${COMPREPLY[@]}"'
        completion = self.find("share/bash-completion/completions/ebb")
        self.assert_completes(lambda line: set(self.do("bash", "-c", script, completion, *line.split(" ")).split()))

    def test_fish_completes(self):
        script = "source $argv[1]; complete --do-complete $argv[2] | cut -f1"
        completion = self.find("share/fish/vendor_completions.d/ebb.fish")
        self.assert_completes(lambda line: set(self.do("fish", "--no-config", "-c", script, completion, line).split()))

    def test_zsh_completes(self):
        folder, driver = self.find("share/zsh/*/_ebb").parent, Path(__file__).with_name("complete.zsh")
        self.assert_completes(lambda line: set(self.do("zsh", "-f", driver, folder, line).split()))


class Package(Installed, unittest.TestCase):
    @classmethod
    def install(cls, folder):
        run("dpkg-deb", "--extract", PACKAGE, folder, cwd=folder)
        return folder / "usr"

    def test_it_names_the_libraries_that_it_needs(self):
        self.assertRegex(self.do("dpkg-deb", "--field", PACKAGE, "Depends"), r"libjansson4")

    def test_it_registers_its_own_library(self):
        self.assertRegex(self.do("dpkg-deb", "--info", PACKAGE, "shlibs"), r"\Alibebb 0 ebb \(.*\)\n\Z")
        self.assertIn("ldconfig", self.do("dpkg-deb", "--info", PACKAGE, "triggers"))

    def test_its_files_belong_to_root(self):
        for line in self.do("dpkg-deb", "--contents", PACKAGE).splitlines():
            self.assertRegex(line, r"^(l.{9}|.{5}-..-.) root/root ")


class Clone(Installed, unittest.TestCase):
    @classmethod
    def install(cls, folder):
        run("git", "clone", "--quiet", ROOT.as_uri(), "clone", cwd=folder, umask=0o077)
        (folder / "clone/examples/hmis/__pycache__").mkdir()  # as the tests leave it
        if (ROOT / ".deps").is_dir():  # spares a second download of DuckDB
            shutil.copytree(ROOT / ".deps", folder / "clone/.deps")
        run("make", "install", f"PREFIX={folder / 'first place'}", cwd=folder / "clone")
        shutil.rmtree(folder / "clone")
        return (folder / "first place").rename(folder / "moved")


if __name__ == "__main__":
    PACKAGE = Path(sys.argv.pop(1)).resolve()
    unittest.main()
