import re
import shutil
import zipfile

import openpyxl

from stamp_dagster.pipeline import read_volume
from tests.studies.labelling.builders import TELLS, deserved, filled, label, labels_of, read, rows, text_volume
from tests.studies.labelling.samples import volume_of
from tests.support import write_csv

FORMULA = '=HYPERLINK("#A1","Wrong")'


def test_a_workbook_is_blind_holds_only_text_cuts_nothing_and_comes_back(stamp, root, workspace):
    long, markup = "Right " + "x" * 40_000, "<r>Right & <b></r>"
    text_volume(root, rows(d0={"answer": FORMULA}, d1={"answer": long}, d2={"answer": markup}))
    stamp("label", "draw", "v", "--size", 40)
    stamp("label", "export", "v", "out.xlsx", "--by", "ann")
    with zipfile.ZipFile(root / "out.xlsx") as archive:
        inside = "".join(archive.read(name).decode() for name in archive.namelist())
    assert not [tell for tell in TELLS if tell in inside]
    assert "<f>" not in inside
    book = openpyxl.load_workbook(root / "out.xlsx")
    header, *body = book.active.iter_rows()
    parts = [n for n, cell in enumerate(header) if cell.value.startswith("answer")]
    answers = ["".join(row[n].value or "" for n in parts).strip() for row in body]
    assert {FORMULA, long, markup} <= set(answers)
    assert {row[parts[0]].data_type for row in body} == {"s"}
    for row, answer in zip(body, answers, strict=True):
        assert not row[-2].value
        row[-2].value = deserved(answer).title()
    book.save(root / "back.xlsx")
    assert "Recorded 40 labels" in stamp("label", "import", "v", "back.xlsx").out
    assert labels_of(workspace, "ann").sort_index()["verdict"].tolist() == ["FAIL", "PASS", "PASS", "PASS"] * 10


def test_a_csv_is_blind_and_starts_no_cell_as_a_formula(stamp, root):
    text_volume(root, rows(d0={"answer": FORMULA}, d1={"answer": "\t+1"}, d2={"question": "@SUM(1)"}))
    stamp("label", "draw", "v", "--size", 40)
    stamp("label", "export", "v", "out.csv", "--by", "ann")
    assert not re.search("|".join([*map(re.escape, TELLS), "PASS", "FAIL"]), (root / "out.csv").read_text())
    assert {f"'{FORMULA}", "'\t+1", "'@SUM(1)"} <= {cell for row in read(root / "out.csv") for cell in row.values()}


def test_a_csv_marks_only_the_answers_that_a_spreadsheet_would_rewrite(stamp, root):
    rewritten = ["007", "3.10", "1e5", "1234567890123", "$5", "1/2", "March 3", "5 pm", "TRUE", "\uff1d1"]
    left = ["42", "0", "7 apples", "2 + 2 = 4", "March", "It is true."]
    volume_of(root, *rewritten, *left)
    stamp("label", "draw", "v", "--size", 16)
    stamp("label", "export", "v", "out.csv", "--by", "ann")
    assert {row["answer"] for row in read(root / "out.csv")} == {*left, *(f"'{one}" for one in rewritten)}


def test_the_same_seed_gives_the_same_round_and_other_opaque_ids(stamp, root, sent):
    shutil.rmtree(root / "record")
    stamp("label", "draw", "v", "--size", 12)
    stamp("label", "export", "v", "again.csv", "--by", "ann")
    first, second = read(sent), read(root / "again.csv")
    assert [row["answer"] for row in first] == [row["answer"] for row in second]
    assert not {row["row_id"] for row in first} & {row["row_id"] for row in second}


def test_a_sheet_comes_back_sorted_retyped_and_in_two_parts(stamp, root, workspace, sent):
    back = sorted(filled(sent), key=lambda row: row["answer"])
    lines = [f" {row['row_id'].upper()} ;{row['verdict'][0].lower()};café" for row in back]
    (root / "part.csv").write_bytes("\r\n".join(["My labels", "Row ID;Verdict;Note", *lines[:7], ""]).encode("cp1252"))
    assert "has labelled 7 of 12" in stamp("label", "import", "v", "part.csv").out
    assert labels_of(workspace, "ann").empty
    write_csv(sent, back)
    assert "Recorded 5 labels; 7 already recorded" in stamp("label", "import", "v", sent).out
    assert labels_of(workspace, "ann")["verdict"].value_counts().to_dict() == {"PASS": 6, "FAIL": 6}
    assert stamp("label", "status", "v", "--notes").out.count("café") == 7


def test_a_bad_sheet_records_nothing_and_a_correction_must_be_asked_for(stamp, root, workspace, sent):
    back = filled(sent)
    assert "it exists" in stamp("label", "export", "v", sent, "--by", "ann", status=2).err
    write_csv(sent, [back[0] | {"verdict": "yes"}, back[1] | {"row_id": "row-1"}, back[2], *back[2:]])
    said = stamp("label", "import", "v", sent, status=2).err
    assert all(words in said for words in ("row 2: column 'verdict'", "row 3: column 'row_id'", "is repeated"))
    assert not (root / "record/labels/v/labels.jsonl").exists()
    write_csv(sent, back)
    stamp("label", "import", "v", sent)
    write_csv(sent, [back[0] | {"verdict": "unsure"}])
    assert "--correct" in stamp("label", "import", "v", sent, status=2).err
    stamp("label", "import", "v", sent, "--correct")
    assert (labels_of(workspace, "ann")["verdict"] == "UNSURE").sum() == 1


def test_a_row_whose_draw_changed_while_the_sheet_was_away_is_left_out(stamp, root, sent):
    back = filled(sent)
    text_volume(root, [row | {"answer": "New."} if row["answer"] == back[0]["answer"] else row for row in rows()])
    write_csv(sent, back)
    said = stamp("label", "import", "v", sent).out
    assert "Left out: 1 row" in said
    assert "11 of 12" in said


def test_held_out_items_leave_only_when_asked_and_the_round_counts_without_them(stamp, root, workspace):
    text_volume(root, rows(d0={"held_out": "yes"}))
    stamp("label", "draw", "v", "--size", 40)
    assert "Kept back: 2" in stamp("label", "export", "v", "out.csv", "--by", "ann").out
    assert "Question 0?" not in (root / "out.csv").read_text()
    write_csv(root / "out.csv", filled(root / "out.csv"))
    stamp("label", "import", "v", "out.csv")
    public = read_volume(workspace, "v").study
    assert len(labels_of(workspace, "ann")) == 38
    assert "public items only" in public.warnings[0]
    assert "--held-out" in stamp("label", "export", "v", "more.csv", "--by", "ann", status=2).err
    stamp("label", "export", "v", "more.csv", "--by", "ann", "--held-out")
    assert [row["conversation"] for row in read(root / "more.csv")] == ["Question 0?"] * 2
    label(workspace, "ann", 1)
    assert read_volume(workspace, "v").study == public
    label(workspace, "ann")
    assert (len(labels_of(workspace, "ann")), read_volume(workspace, "v").study.warnings) == (40, ())
