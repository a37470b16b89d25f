import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, edit, figures_of, judge_file, live_volume, run_stamp

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_readmes_commands_run_and_print_what_it_shows(tmp_path):
    readme = (ROOT / "README.md").read_text()
    lines = "".join(re.findall(r"```sh\n(.*?)```", readme, re.DOTALL)).splitlines()
    script = "\n".join(line for line in lines if not line.startswith(("make ", "source ")))  # Those made this Python.
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    sheet, criteria = re.findall(r"```text\n(.*?)```", readme, re.DOTALL)
    printed = re.sub(r" +\n", "\n", done.stdout)
    assert sheet in printed and criteria in printed
    assert (tmp_path / "my-judges/record/published/vol003/index.html").is_file()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_and_headings_that_exist(path):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_manuals_study_takes_one_folder_and_one_line(root, tmp_path):
    """It is added to a copy of the package. The judge is of the example's kind, from a package of its own."""
    package = shutil.copytree(ROOT / "stamp_dagster", tmp_path / "code/stamp_dagster")
    shutil.copyfile(ROOT / "dagster.yaml", tmp_path / "code/dagster.yaml")
    files = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", (ROOT / "docs/development.md").read_text(), re.DOTALL))
    (package / "studies/lengths").mkdir()
    for name, code in (files | {"__init__.py": ""}).items():
        (package / "studies/lengths" / name).write_text(code)
    edit(package / "studies/__init__.py", '    "screen",\n', '    "screen",\n    "lengths",\n')
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", tmp_path / "kind"]
    subprocess.run([*pip, ROOT / "examples/word-count"], check=True, capture_output=True)
    paths = [package.parent, tmp_path / "kind"]
    judge_file(root, "j", kind="word-count", terms=None, price=None, tail="[settings]\nmost = 5")
    live_volume(root, draw=lambda i: {"answer": "Secret " + "word " * 30 * (i % 3 == 0), "held_out": i == 3})

    def stamp(*arguments):
        return run_stamp(root, *arguments, env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}).stdout

    stamp("run")
    assert figures_of(root, "v")["intake/j/balanced_accuracy"]["value"] == 1
    assert "How long are the answers?" in (root / "reports/v/index.html").read_text()
    assert json.loads(stamp("sql", "SELECT count(*) n FROM lengths WHERE is_long", "--json")) == {"n": 7}
    said = json.loads(stamp("explain", "v", "lengths/long", "--json"))
    assert (said["value"], sum(row["is_long"] for row in said["draws"]), len(said["draws"])) == (7, 7, 20)
    stamp("publish", "v", "--by", "me")
    published = root / "record/published/v/data/lengths.jsonl"
    assert (published.read_text().count("true"), "Secret" in published.read_text()) == (7, False)
    paths.pop()  # A reader need not have that package.
    assert "figures were recomputed" in stamp("verify", "v")


def test_the_page_on_improving_a_judge_leads_from_a_failure_to_a_sealed_pass(stamp, root, monkeypatch):
    page = (ROOT / "docs/improving.md").read_text()
    (root / "examples").symlink_to(ROOT / "examples")
    printed, outcomes = "", []
    for command in re.split(r"\n| && ", "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).strip()):
        match shlex.split(command):
            case ["stamp", *arguments]:
                printed += stamp(*arguments).out
                outcomes += [figures_of(Path(), "capitals")] if arguments[0] == "run" else []
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case _:
                subprocess.run(command, shell=True, check=True)
    assert re.search(r"```text\n(.*?)```", page, re.DOTALL)[1] in re.sub(r" +\n", "\n", printed)
    assert outcomes[0]["dev/intake/closeness/outcome"]["value"] == "failed"
    sealed = outcomes[-1]["intake/closeness-v2/outcome"]
    assert (sealed["value"], sealed["exploratory"]) == ("passed", False)
