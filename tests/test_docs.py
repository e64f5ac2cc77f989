"""Runs the examples in README.md and docs/, each page from top to bottom in a fresh folder.

A fenced block marked `LANG file=NAME` is written to that file. In one marked `console`, a line that
starts with `$ ` is a shell command (a final backslash continues it, and so does a here-document),
and the lines up to the next command are its output, both streams together. A line `...` stands for
any lines, and `...` within a line for any text. A command's exit code is checked only by a following
`$ echo $?`. Shell variables last to the end of the page; the working folder does too. The project's
examples/ folder is copied in.

Links must lead to a file and a heading that exist, and every flag must be in the manual.
"""
import re
import shutil
import subprocess
import textwrap

from harness import EBB, ROOT, SANITIZER_EXIT, EbbTest, environment

FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.M | re.S)
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")])
MARK = "--- end of a documented command, with exit code "


def continues(command):
    here = re.search(r"<<-?\s*['\"]?(\w+)", command)
    return command.endswith("\\") or bool(here and here.group(1) not in command.split("\n")[1:])


def read_commands(block, first_line):
    """Returns a list of [line number, command, expected lines]."""
    commands = []
    for number, line in enumerate(block.splitlines(), first_line):
        if commands and continues(commands[-1][1]):
            commands[-1][1] += "\n" + line
        elif line.startswith("$ "):
            commands.append([number, line[2:], []])
        else:
            commands[-1][2].append(line)
    return commands


def write_command(name, content):
    return f"mkdir -p \"$(dirname '{name}')\" && cat > '{name}' <<'END_OF_FILE'\n{content}END_OF_FILE"


def read_steps(page):
    text, steps = page.read_text(), []
    for fence in FENCE.finditer(text):
        words, block = fence.group(2).split(), fence.group(3)
        block = textwrap.dedent(block) if fence.group(1) else block
        line = text.count("\n", 0, fence.start()) + 2
        names = [word[len("file="):] for word in words if word.startswith("file=")]
        if names:
            steps.append([line, write_command(names[0], block), []])
        elif words == ["console"]:
            steps += read_commands(block, line)
    return steps


def matches(expected, output):
    def pattern(line):
        if line.strip() == "...":
            return r"(?:.*\n)*?"
        return ".*".join(map(re.escape, line.rstrip().split("..."))) + "\n"

    while expected and not expected[-1].strip():
        expected = expected[:-1]
    lines = "".join(line.rstrip() + "\n" for line in output.rstrip().splitlines())
    return re.fullmatch("".join(map(pattern, expected)), lines) is not None


def prose(page):
    return FENCE.sub("", page.read_text())


def links(page):
    """Returns (path, anchor) for each link within the project."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / name).resolve() if name else page, anchor) for name, _, anchor in parts]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class References(EbbTest):
    def test_links_lead_somewhere(self):
        broken = [f"{page.relative_to(ROOT)}: {path}#{anchor}" for page in PAGES for path, anchor in links(page)
                  if not path.exists() or anchor and anchor not in anchors(path)]
        self.assertEqual(broken, [])

    def test_every_flag_is_in_the_manual(self):
        flag = re.compile(r"--[a-z][a-z-]*")
        listing = self.ebb("--help").out.split("Commands:\n")[1].split("\n\n")[0]
        commands = re.findall(r"^  (\w+(?: \w+)?)  ", listing, re.M)
        offered = {name for command in commands for name in flag.findall(self.ebb(*command.split(), "--help").out)}
        self.assertIn("--dry-run", offered)
        self.assertEqual(offered - {name for page in PAGES for name in flag.findall(page.read_text())}, set())


class Docs(EbbTest):
    def run_page(self, page):
        steps = read_steps(page)
        tools, work = self.folder / "bin", self.folder / "work"
        tools.mkdir()
        work.mkdir()
        (tools / "ebb").symlink_to(EBB)
        if (ROOT / "examples").is_dir():
            shutil.copytree(ROOT / "examples", work / "examples", ignore=shutil.ignore_patterns("*.duckdb*"))
        self.write("page.sh", "".join(f"{command}\ncode=$?; echo \"{MARK}$code\"; (exit $code)\n"
                                      for _, command, _ in steps))
        env = environment()
        env["PATH"] = f"{tools}:{env['PATH']}"
        done = subprocess.run(["bash", self.folder / "page.sh"], cwd=work, env=env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=600)
        outputs = re.findall(rf"(.*?){MARK}(\d+)\n", done.stdout, re.S)
        self.assertEqual(len(outputs), len(steps), done.stdout[-2000:])
        wrong = [f"{page.relative_to(ROOT)}:{line}\n$ {command}\n--- documented\n" + "\n".join(expected)
                 + f"\n--- printed (exit code {code})\n{output}"
                 for (line, command, expected), (output, code) in zip(steps, outputs)
                 if int(code) >= SANITIZER_EXIT or not matches(expected, output)]
        if wrong:
            self.fail("\n".join(wrong))


def add_test(page):
    name = re.sub(r"\W", "_", str(page.relative_to(ROOT).with_suffix("")))
    setattr(Docs, f"test_{name}", lambda self: self.run_page(page))


for markdown in PAGES:
    if read_steps(markdown):
        add_test(markdown)
