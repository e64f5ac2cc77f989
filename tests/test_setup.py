"""scripts/setup, on a pretend machine whose package manager only records what it is asked."""
import shutil
import subprocess

from harness import ROOT, EbbTest


class Setup(EbbTest):
    def run_setup(self, *purposes, lacking=(), user=0):
        """Returns the exit code, the output, and the commands that would have changed the machine."""
        script = self.write("project/scripts/setup", (ROOT / "scripts/setup").read_bytes())
        log = self.write("log", b"")
        programs = {name: "" for name in ("cc", "make", "cmake", "npm", "python3", "curl", "openssl", "initdb", "clang-format", "clang-tidy")}
        programs.update({"id": f"echo {user}", "apt-get": f'echo "apt-get $*" >> {log}', "sudo": f'echo "sudo $*" >> {log}',
                         "pkg-config": f'case " {" ".join(lacking)} " in *" $2 "*) exit 1 ;; esac'})
        for name, body in programs.items():
            if name not in lacking:
                self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)
        for name in ("dirname", "env"):
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        done = subprocess.run(["/bin/sh", script, *purposes], env={"PATH": str(self.folder / "bin")},
                              capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr, log.read_text().splitlines()

    def test_a_complete_machine_is_left_alone(self):
        self.assertEqual(self.run_setup("test", "lint"), (0, "", []))

    def test_only_what_is_missing_is_installed_and_named(self):
        status, said, commands = self.run_setup("test", lacking=["cmake", "cmocka", "clang-tidy"])
        self.assertEqual((status, said), (0, "Installing with apt-get: cmake libcmocka-dev\n"))
        self.assertRegex(commands[-1], r"^apt-get install .*recommends cmake libcmocka-dev$")

    def test_a_user_needs_sudo(self):
        _, said, commands = self.run_setup(lacking=["npm"], user=1000)
        self.assertIn("sudo apt-get: npm", said)
        self.assertEqual([command.split()[0] for command in commands], ["sudo", "sudo"])

    def test_npm_is_not_needed_once_duckdb_is_there(self):
        self.write("project/.deps/duckdb-1/duckdb.h", b"")
        self.assertEqual(self.run_setup(lacking=["npm"]), (0, "", []))

    def test_another_system_gets_the_list(self):
        status, said, commands = self.run_setup(lacking=["apt-get", "jansson"])
        self.assertEqual((status, commands), (1, []))
        self.assertIn("libjansson-dev", said)
