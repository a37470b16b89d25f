import json

import pytest

from tests.report.builders import draws_behind, rows_of, soup
from tests.support import write_csv


def sheet(root, **marks):
    rows = [
        {"id": f"q{i}", "answer": f"Text <{i}>", "human": "FAIL" if i % 3 == 0 else "PASS"}
        | {"judge": "FAIL" if i % 3 == 0 and i else "PASS", **dict.fromkeys(marks, "")}
        for i in range(18)
    ]
    rows[0] |= {"id": "MARKER-id", "answer": "MARKER", **marks}
    write_csv(root / "my sheet.csv", rows)
    return ("score", root / "my sheet.csv", "--label", "human", "--item", "id")


def test_one_sheet_gives_a_page_whose_figures_lead_to_its_rows(root, stamp):
    printed = json.loads(stamp(*sheet(root), "--html", "out/page.html", "--json").out)
    page = soup((root / "out/page.html").read_text())
    assert page.h1.text == "my sheet.csv" and str(root) not in str(page)
    assert rows_of(page, "summary")[0]["Bad answers it missed"] == "1 of 6"
    assert rows_of(page, "scores")[1]["Balanced accuracy"] == "0.917"
    assert {one["id"] for one in page("article")} == set(printed["figures"])
    assert draws_behind(page, "intake/judge/caught")[:2] == [
        {"Draw": "row 02", "Item": "MARKER-id", "Label": "FAIL", "Verdict": "PASS"},
        {"Draw": "row 05", "Item": "q3", "Label": "FAIL", "Verdict": "FAIL"},
    ]
    assert not [block.text for block in page("pre") if block.text.startswith("stamp")]
    assert not (root / "reports").exists()


@pytest.mark.parametrize("marks", [{"held_out": "true"}, {"Held Out": "yes"}, {"split": "holdout"}])
def test_a_held_out_row_is_counted_and_never_shown(root, stamp, marks):
    stamp(*sheet(root, **marks), "--html", "page.html")
    text = (root / "page.html").read_text()
    assert "MARKER" not in text and "row 02" not in text and "Text &lt;3&gt;" in text
    assert len(draws_behind(soup(text), "intake/judge/caught")) == 6


@pytest.mark.parametrize("marks", [{"held_out": "maybe"}, {"holdout": "true"}])
def test_an_unclear_mark_gives_no_page(root, stamp, marks):
    assert "held_out" in stamp(*sheet(root, **marks), "--html", "page.html", status=2).err
    assert not list(root.glob("*.html")) and not list(root.glob(".*.tmp"))


def test_a_page_is_never_written_over_the_sheet(root, stamp):
    assert "does not end in .html" in stamp(*sheet(root), "--html", "my sheet.csv", status=2).err
    assert (root / "my sheet.csv").read_text().startswith("id,answer")
