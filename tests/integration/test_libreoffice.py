"""Labelling sheets and exports, opened and saved by LibreOffice Calc."""

import csv
import os
import re
import subprocess

import openpyxl
import pytest

from stamp_dagster.record.rounds import label_record
from tests.studies.labelling.builders import labels_of
from tests.studies.labelling.samples import ARABIC, CODE, volume_of
from tests.support import write_volume

UTF8_CSV = "44,34,76"
"""Commas, double quotes and UTF-8, as Calc's dialogue offers."""
SAVED_AS = {"xlsx": "xlsx", "csv": f"csv:Text - txt - csv (StarCalc):{UTF8_CSV}"}
FORMULAS = ["=1+1", '=HYPERLINK("#A1","here")', "+1+1", "-1+1", "@SUM(1)", " =2*3", "\uff1d1+1"]
NUMBERS = ["007", "3.10", "1e5", "12345678901234567890", "1,000", "50%", "$5", "(5)", "1/2", "2024-03-01", "12:30"]
ANSWERS = [
    *FORMULAS,
    *NUMBERS,
    *("42", "-3", "March 3", "true", "'quoted'", 'a "b", c; d', "_x000D_", ARABIC, "日本語 Ελληνικά 👩\u200d💻"),
    CODE.strip(),
    "long " * 8000 + "end",
]
NOTES = ["=not a formula", "שלום, 你好", "two\nlines"]


@pytest.fixture(scope="module")
def calc(tmp_path_factory):
    """Opens files, and saves each in a format."""
    home = tmp_path_factory.mktemp("calc")

    def save_as(ending, *files):
        folder = tmp_path_factory.mktemp("saved")
        # The further options have it detect dates and other special numbers, as Excel always does.
        opening = [f"--infilter=CSV:{UTF8_CSV},1,,1033,false,true"] * (files[0].suffix == ".csv")
        command = ["soffice", "--headless", *opening, "--convert-to", SAVED_AS[ending], "--outdir", folder, *files]
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
        subprocess.run(command, env=env, check=True, capture_output=True, timeout=600)
        return [folder / f"{file.stem}.{ending}" for file in files]

    return save_as


def grid_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def has_formula(book):
    return any(cell.data_type == "f" for row in book.active.iter_rows() for cell in row)


def fill(calc, sheet, answer):
    """Open the sheet in Calc, and give each row ``answer``'s verdict and note. Returns it as saved in each format."""
    [opened] = calc("xlsx", sheet)
    book = openpyxl.load_workbook(opened)
    assert not has_formula(book)
    header, *rows = book.active.iter_rows()
    for cells in rows:
        row = {name.value: cell for name, cell in zip(header, cells, strict=True)}
        shown = {name: "" if cell.value is None else str(cell.value) for name, cell in row.items()}
        row["verdict"].value, row["note"].value = answer(shown)
        row["note"].data_type = "s"
    book.save(opened)
    return [calc(ending, opened)[0] for ending in SAVED_AS]


@pytest.mark.parametrize("ending", SAVED_AS)
def test_a_labeller_sees_each_answer_as_written_and_their_labels_come_back(stamp, root, workspace, calc, ending):
    volume_of(root, *ANSWERS)
    stamp("label", "draw", "v", "--size", len(ANSWERS))
    stamp("label", "export", "v", f"sheet.{ending}", "--by", "ann")
    seen = {}

    def answer(row):
        n = int(re.search(r"\d+", row["conversation"])[0])
        seen[n] = "".join(text for name, text in row.items() if name.startswith("answer"))
        return ("pass", "F", "Unsure")[n % 3], NOTES[n % 3]

    first, second = fill(calc, root / f"sheet.{ending}", answer)
    marks = ("", "'") if ending == "csv" else ("",)
    assert [(text, seen[n]) for n, text in enumerate(ANSWERS) if seen[n] not in [one + text for one in marks]] == []
    assert f"Recorded {len(ANSWERS)} labels" in stamp("label", "import", "v", first).out
    assert f"Recorded 0 labels; {len(ANSWERS)} already" in stamp("label", "import", "v", second).out
    numbers = range(len(ANSWERS))
    assert labels_of(workspace, "ann")["verdict"].to_dict() == {
        f"d{n}": ("PASS", "FAIL", "UNSURE")[n % 3] for n in numbers
    }
    assert label_record(workspace, "v").work()["ann"].notes.keys() == {(f"d{n}", NOTES[n % 3]) for n in numbers}


@pytest.mark.parametrize("ending", SAVED_AS)
def test_scores_typed_as_numbers_and_choices_in_any_script_come_back(stamp, root, workspace, calc, ending):
    scales = {
        "stars": ('scale = "score"\nlow = 0\nhigh = 10', 10),
        "share": ('scale = "score"\nlow = -1\nhigh = 1', -0.25),
        "tone": ('scale = "choice"\noptions = ["тёплый", "冷たい"]', "冷たい"),
    }
    volume_of(root, "One.", "Two.", plan="".join(f"[criteria.{name}]\n{keys}\n" for name, (keys, _) in scales.items()))
    stamp("label", "draw", "v", "--size", 2)
    stamp("label", "export", "v", f"sheet.{ending}", "--by", "ann")
    first, second = fill(calc, root / f"sheet.{ending}", lambda row: (scales[row["criterion"]][1], ""))
    stamp("label", "import", "v", first)
    assert "6 already recorded" in stamp("label", "import", "v", second).out
    assert labels_of(workspace, "ann")["verdict"].tolist() == ["10", "-0.25", "冷たい"] * 2


@pytest.mark.parametrize(
    "ids",
    [
        pytest.param([*FORMULAS, "d-007", "42", "יחיד", "日本語"], id="words"),
        pytest.param(NUMBERS, id="like numbers"),
    ],
)
def test_every_table_of_an_export_comes_back_with_the_same_text_and_numbers(stamp, root, calc, ids):
    write_volume(
        root,
        "v",
        draws=[{"draw_id": one, "question": f"{ARABIC} {one}", "answer": one} for one in ids],
        labels=[{"draw_id": one, "labeller": "ref", "verdict": "PF"[n % 2]} for n, one in enumerate(ids)],
        gradings=[{"draw_id": one, "judge": "j", "verdict": "PF"[n % 3 > 0]} for n, one in enumerate(ids)],
        plan='[tables.labels]\npass_words = ["P"]\nfail_words = ["F"]\n'
        '[tables.gradings]\npass_words = ["P"]\nfail_words = ["F"]\n',
    )
    stamp("run", "v")
    stamp("export", "v")
    exported = sorted((root / "exports/v").glob("*.csv"))
    opened = calc("xlsx", *exported)
    assert not [path.name for path in opened if has_formula(openpyxl.load_workbook(path))]
    pairs = {
        pair
        for before, after in zip(exported, calc("csv", *opened), strict=True)
        for rows in zip(grid_of(before), grid_of(after), strict=True)
        for pair in zip(*rows, strict=True)
    }
    back = {after.removeprefix("'") for _, after in pairs}
    assert [one for one in ids if one.strip() not in back] == []
    figures = {pair for pair in pairs if re.fullmatch(r"-?\d\.\d{3}", pair[0])}
    assert figures and all(float(before) == float(after) for before, after in figures)
    assert {pair for pair in pairs - figures if pair[0] != pair[1]} == set()
