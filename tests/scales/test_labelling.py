import re

import openpyxl
import pytest

from stamp_dagster import InputError
from stamp_dagster.pipeline import read_volume
from tests.scales.builders import CHOICE, PAIR, SCORE, figures_in
from tests.studies.labelling.builders import label, labels_of, press, read, served_here
from tests.support import edit, free_port, write_csv, write_volume

EVERY_SCALE = (
    f'[criteria.stars]\n{SCORE}[criteria.tone]\n{CHOICE}[criteria.share]\nscale = "score"\nlow = 0\nhigh = 1\n'
)


def pairs(root, plan):
    """The good answer is ``answer`` in the even draws."""
    answers = [(f"Good {i}.", f"Bad {i}.")[:: -1 if i % 2 else 1] for i in range(10)]
    rows = [{"draw_id": f"d{i}", "question": f"Q{i}?", "answer": a, "answer_b": b} for i, (a, b) in enumerate(answers)]
    write_volume(root, "v", plan=plan, draws=rows)
    return {f"d{i}": "AB"[i % 2] for i in range(10)}


def test_ten_pairs_are_labelled_side_by_side_in_a_seeded_order(stamp, root, workspace, page):
    winners = pairs(root, f"[criteria.better]\n{PAIR}")
    stamp("label", "draw", "v", "--size", 10)
    page.clock.install()
    swapped = set()
    with served_here(workspace, free_port()) as url:
        page.goto(url)
        left, right = (page.locator(name).bounding_box() for name in ("#answer", "#answer-b"))
        assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]
        for _ in range(10):
            word, number = page.inner_text("#answer").rstrip(".").split()
            key = "a" if word == "Good" else "b"
            swapped.add(key.upper() != winners[f"d{number}"])
            press(page, key)
            assert f"your {key.upper()} on" in page.inner_text("#undoes")
    assert swapped == {False, True}
    assert labels_of(workspace, "ann")["verdict"].to_dict() == winners


def test_each_criterion_of_a_draw_has_its_own_keys(stamp, root, workspace, page):
    pairs(root, EVERY_SCALE)
    assert "2 draws on 2 items. On 3 criteria, that takes 6 labels." in stamp("label", "draw", "v", "--size", 2).out
    page.clock.install()
    with served_here(workspace, free_port()) as url:
        page.goto(url)
        for last in ("Enter", "u"):
            press(page, "4")
            press(page, "3")
            page.keyboard.type("0.25" * (last == "Enter"))
            press(page, last)
    labels = labels_of(workspace, "ann")
    assert labels["verdict"].tolist() == ["4", "cold", "0.25", "4", "cold", "UNSURE"]
    assert labels["criterion_id"].tolist() == ["stars", "tone", "share"] * 2
    assert (labels.index.nunique(), *labels["selection_probability"].unique()) == (2, pytest.approx(0.2))
    edit(root / "assets/v/volume.toml", "high = 5", "high = 10")
    with pytest.raises(InputError, match="changed after 'ann' labelled them"):
        read_volume(workspace, "v")


def test_a_sheet_keeps_the_order_that_it_was_sent_in_and_refuses_a_label_off_its_rows_scale(stamp, root, workspace):
    winners = pairs(root, f"[criteria.better]\n{PAIR}[criteria.stars]\n{SCORE}")
    stamp("label", "draw", "v", "--size", 10)
    for name in ("out.xlsx", "out.csv"):
        stamp("label", "export", "v", name, "--by", "ann")
    lists = {one.formula1 for one in openpyxl.load_workbook("out.xlsx").active.data_validations.dataValidation}
    assert lists == {'"A,B,TIE,UNSURE"', '"1,2,3,4,5,UNSURE"'}
    edit(root / "assets/v/volume.toml", "[criteria.better]", "seed = 1\n[criteria.better]")
    rows = [
        row | {"verdict": "ba"["Good" in row["answer_a"]] if row["answer_b"] else "4,0"}
        for row in read(root / "out.csv")
    ]
    write_csv(root / "back.csv", [*rows[:-1], rows[-1] | {"verdict": "a"}])
    assert re.search(
        "row 21: .*'a' is not a number from 1 to 5", stamp("label", "import", "v", "back.csv", status=2).err
    )
    write_csv(root / "back.csv", rows)
    stamp("label", "import", "v", "back.csv")
    labels = labels_of(workspace, "ann").groupby("criterion_id")["verdict"]
    assert (labels.get_group("better").to_dict(), set(labels.get_group("stars"))) == (winners, {"4"})


def test_an_adjudicator_is_no_further_opinion(stamp, root, workspace):
    pairs(root, f'[criteria.stars]\n{SCORE}[intake]\nreference = "consensus"')
    stamp("label", "draw", "v", "--size", 10)
    label(workspace, "ann", verdict=lambda answer: "5" if "Good" in answer else "1")
    label(workspace, "bo", verdict=lambda answer: "5" if "Good" in answer else "3")
    before = figures_in(workspace)["criteria/stars/consensus/alpha"]
    stamp("label", "adjudicate", "v", "ann", "bo", "--by", "settled")
    assert len(label(workspace, "settled", verdict=lambda answer: "1")) == 5
    assert figures_in(workspace)["criteria/stars/consensus/alpha"] == before
    assert read_volume(workspace, "v").study.consensus == ("ann", "bo")
