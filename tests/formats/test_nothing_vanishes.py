"""No judge, item or criterion of a sheet is lost or merged without a word."""

import pytest

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.formats.layout import Layout, table_options
from stamp_dagster.formats.score_sheet import open_sheet
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.volume.sheet import sheet_as_volume
from tests.formats.test_sheets import workbook
from tests.support import WholePlan, write_volume

VERDICTS = ["PASS", "FAIL", "FAIL", "PASS"]


def volume_of(columns, **options):
    columns = {"question": ["A?", "B?", "C?", "D?"], "human": VERDICTS, "plain": VERDICTS} | columns
    source = Source("s.xlsx", workbook(A=[list(columns), *zip(*columns.values(), strict=True)]))
    layout, options = Layout(["human"]), table_options(**options)
    return sheet_as_volume(open_sheet(source, layout, options), layout, options, WholePlan(), "")


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        ("**PASS**", "**FAIL**", {}),
        ("`pass`", '"Fail."', {}),
        ("1.0", "0.0", {"pass_words": ["1"], "fail_words": ["0"]}),
        ("1", "0,0", {"pass_words": ["1.0"], "fail_words": ["0.00"]}),
    ],
)
def test_a_verdict_is_read_in_bold_or_as_another_spelling_of_its_number(yes, no, options):
    volume = volume_of({"gpt": [yes, no, no, yes]}, **options)
    assert volume.gradings.query("judge == 'gpt'")["verdict"].tolist() == VERDICTS
    assert volume.study.warnings == ()


@pytest.mark.parametrize(
    ("header", "cells", "why"),
    [
        ("gpt", ["=B2", "=B3", "=B4", "=B5"], "formulas that were never calculated"),
        ("gpt", ["#N/A"] * 4, "it holds errors"),
        ("gpt", [None] * 4, "it has no verdict"),
        ("gpt", ["PASS: apt", "Verdict: FAIL", "FAIL, as it errs", "I pass it"], "not mostly PASS and FAIL"),
        ("gpt", ["correct", "wrong", "wrong", "correct"], "not mostly PASS and FAIL"),
        ("gpt", [0.9, 0.2, "n/a", 0.7], "add --pass-if 'gpt>=0.5'"),
        ("model", VERDICTS, "that name has another use"),
    ],
)
def test_a_column_that_may_be_a_judge_is_named_with_the_reason_it_is_left_out(header, cells, why):
    study = volume_of({header: cells, "row": [1, 2, 3, 4], "note": ["One", "Two", "Three", None]}).study
    (warning,) = study.warnings
    assert f"column {header!r} is not scored" in warning and why in warning
    assert study.candidates == ("plain",)


def test_a_column_of_numbers_that_is_half_zeros_is_no_judge():
    assert volume_of({"heat": ["0.0", "0.0", "0.7", "0.7"]}, pass_words=["1"], fail_words=["0"]).study.candidates == (
        "plain",
    )


@pytest.mark.parametrize(("column", "error"), [("question", "#N/A"), ("question", "=A1"), ("item_id", "#REF!")])
def test_rows_that_a_spreadsheets_error_would_make_one_item_are_refused(column, error):
    with pytest.raises(InputError, match=f"rows 3, 5: the {column} is a spreadsheet's error"):
        volume_of({column: ["a", error, "b", error]})


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        ("draw_id,item_id,question\na,1,#N/A\nb,2,Why?\n", "row 2: the question is a spreadsheet's error"),
        ("draw_id,question\na,#N/A\nb,Why?\n", "row 2: the question is a spreadsheet's error"),
        ("draw_id,question\na,nan\nb,nan\n", "rows 2, 3: the question is a placeholder"),
    ],
)
def test_a_lost_question_that_may_do_no_harm_is_a_warning(workspace, draws, message):
    write_volume(workspace.root, "v", draws=draws)
    (warning,) = read_volume(workspace, "v").study.warnings
    assert message in warning


def test_a_sheet_with_several_criteria_says_that_they_are_pooled():
    (warning,) = volume_of({"Criterion": ["true", "kind", "kind", "true"]}).study.warnings
    assert "2 criteria are pooled" in warning
    assert volume_of({"criterion": ["kind", "kind ", None, "kind"]}).study.warnings == ()
