"""Follows a guide as its reader would. docs/development.md says what each kind of block means."""

import csv
import os
import re
import shlex
import subprocess

from tests.support import ROOT, edit, serving

GUIDES = [ROOT / "README.md", *sorted((ROOT / "docs/guides").glob("*.md"))]
BLOCK = re.compile(
    r'^(?:<!-- output: the (?P<unit>line|paragraph) with "(?P<words>.+)" -->\n)?'
    r"```(?P<language>\w*)\n(?P<body>(?s:.*?))^```$",
    re.MULTILINE,
)


class Shell:
    """A reader's terminal. ``program`` starts stamp."""

    def __init__(self, folder, program):
        self.folder = folder
        self.program = program

    def stamp(self, arguments, status):
        return self._run([*self.program, *arguments], status)

    def serve(self, arguments):
        """A server prints nothing that a guide shows."""

    def enter(self, line):
        status = int(found[1]) if (found := re.search(r"# exits with (\d)", line)) else 0
        match shlex.split(line, comments=True):
            case ["cd", folder]:
                self.folder = self.folder / folder
            case ["stamp", *arguments] if "# Ctrl-C" in line:
                self.serve(arguments)
            case ["stamp", *arguments]:
                if arguments[:2] == ["label", "import"]:
                    _fill_in(self.folder / arguments[3])
                return self.stamp(arguments, status)
            case _:
                return self._run(["bash", "-c", line], status)
        return ""

    def _run(self, command, status):
        env = {name: value for name, value in os.environ.items() if name not in ("STAMP_WORKSPACE", "COLUMNS")}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout


class ShellWithServers(Shell):
    def serve(self, arguments):
        """Each must answer at its root, on a free port."""
        with serving([*self.program, *arguments], self.folder, health="/"):
            pass


def follow(text, shell):
    """Do what the guide says, and return it with the output that its commands really gave."""
    printed = ""

    def take(block):
        nonlocal printed
        body = block["body"]
        first, _, rest = body.partition("\n")
        path = shell.folder / first.removeprefix("# ")
        match block["language"]:
            case "sh":
                printed = "\n".join(shell.enter(line) for line in body.splitlines())
            case "toml" if first.startswith("# "):
                path.write_text(body)
            case "diff":
                _apply(path, rest.splitlines(keepends=True))
            case "text":
                body = _excerpt(printed, block["unit"], block["words"])
        return text[block.start() : block.start("body")] + body + "```"

    return BLOCK.sub(take, text)


def _apply(path, lines):
    old, new = ("".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    if old:
        edit(path, old, new)
    else:
        path.write_text(path.read_text() + new)


def _excerpt(printed, unit, words):
    """The first that has these words."""
    assert unit, 'Put <!-- output: the line with "..." --> above each text block.'
    parts = re.split({"line": r"\n", "paragraph": r"\n\n+"}[unit], re.sub(r" +$", "", printed, flags=re.MULTILINE))
    found = [part for part in parts if words in part]
    assert found, f"No {unit} has {words!r} in:\n{printed}"
    return found[0].strip("\n") + "\n"


def _fill_in(sheet):
    """Stands in for the reader, by a rule: an answer passes if it has the reference and offers no other."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in rows:
            passes = row["context"].lower() in row["answer"].lower() and " or " not in row["answer"]
            writer.writerow(row | {"verdict": "PASS" if passes else "FAIL"})
