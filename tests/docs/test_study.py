import json
import os
import re
import shutil
import subprocess
import sys

from tests.support import ROOT, edit, figures_of, judge_file, live_volume, run_stamp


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
