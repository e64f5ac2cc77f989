"""The program in examples/c compiles against the public header alone, and works."""
import os
import re
import subprocess
from pathlib import Path

from harness import EBB, ROOT, EbbTest, environment


class Library(EbbTest):
    def test_the_example(self):
        build = Path(EBB).parent
        sanitizers = re.search(r"^EBB_SANITIZE:STRING=(.*)$", (build / "CMakeCache.txt").read_text(), re.M).group(1)
        subprocess.run([os.environ.get("CC", "cc"), "-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}",
                        *([f"-fsanitize={sanitizers}"] if sanitizers else []),
                        ROOT / "examples/c/load.c", f"-L{build}", f"-Wl,-rpath,{build}", "-lebb", "-o", "load"],
                       cwd=self.folder, check=True)
        self.script("IMPORT SOURCE T WITH PRIMARYKEY[id] TRACKDELETES")

        def load(rows):
            data = self.deliver(T="id\n" + "".join(f"{n}\n" for n in range(rows)))
            done = subprocess.run(["./load", "main.hrf", data], cwd=self.folder, env=environment(),
                                  capture_output=True, text=True)
            return done.returncode, done.stdout

        self.assertEqual(load(50), (0, "T: 0 deleted\n"))
        self.assertEqual(load(48), (0, "T: 2 deleted\n"))
        status, out = load(5)
        self.assertEqual((status, out[:19]), (3, "held; the token is "))
