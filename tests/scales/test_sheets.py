"""Sheets and other tools' files keep their scale."""

import json

import pandas as pd
import pytest

import stamp_dagster
from tests.formats.importers.builders import annotated, evaluation, export, graded, log_of, result, table
from tests.formats.importers.conftest import imported  # noqa: F401
from tests.support import ROOT

LONG = pd.read_csv(ROOT / "docs/example-scores.csv")
CRITERIA = ["relevance", "coherence", "tone"]
ONE_TO_FIVE = ("--scale", "score", "--low", 1, "--high", 5)


def score(sheet, **more):
    return stamp_dagster.score(sheet, label="person", **{"scale": "score", "low": 1, "high": 5} | more)


@pytest.mark.parametrize("header", ["{who}_{criterion}", "{criterion}: {who}", "{who} ({criterion})"])
def test_a_column_for_each_criterion_gives_what_a_row_for_each_does(header):
    wide = LONG.pivot(index=["draw_id", "item_id", "length"], columns="criterion")
    wide.columns = [header.format(who=who, criterion=name.title()) for who, name in wide]
    expected = score(LONG)
    pd.testing.assert_frame_equal(score(wide, criteria=CRITERIA).loc[expected.index], expected)
    assert expected.loc[["intake/careful/outcome", "intake/hasty/outcome"], "value"].tolist() == ["passed", "failed"]


def test_a_criterions_name_may_be_two_words_in_any_spelling():
    names = LONG["criterion"].replace("tone", "Caf\u00e9 tone").mask(LONG.index == 2, "cafe\u0301 Tone ")
    got = score(LONG.assign(criterion=names)).rename(index=lambda name: name.replace("caf\u00e9-Tone", "tone"))
    pd.testing.assert_series_equal(got["value"], score(LONG)["value"])


def test_a_sheet_with_one_criterion_has_the_usual_ids():
    alone = score(LONG[LONG["criterion"] == "tone"].drop(columns="criterion"))
    assert (
        alone.at["intake/careful/concordance", "low"]
        == score(LONG).at["criteria/tone/intake/careful/concordance", "low"]
    )


def test_a_pairs_second_order_is_a_column_or_a_row(stamp, root):
    pairs = pd.DataFrame({"draw_id": range(12), "person": list("AB") * 6, "j": "A", "answer_a": "xx", "Answer B": "x"})
    pairs["item_id"] = pairs["draw_id"]
    pairs.assign(**{"j (swapped)": "b"}).to_csv("wide.csv", index=False)
    pd.concat([pairs.assign(swapped="no"), pairs.assign(swapped="yes", j="B")]).to_csv("long.csv", index=False)
    wide, long = (
        json.loads(stamp("score", name, "--label", "person", "--scale", "pair", "--json").out)
        for name in ("wide.csv", "long.csv")
    )
    assert wide["figures"] == long["figures"] and not wide["warnings"]
    assert [wide["figures"][f"intake/j/{name}"]["value"] for name in ("first_position", "outcome")] == [1, "failed"]
    assert "picks the answer shown first 100%" in stamp("score", "wide.csv", "--label", "person", "--scale", "pair").out


@pytest.mark.parametrize(
    ("sheet", "more", "message"),
    [
        (LONG, {"low": None}, "a score scale needs low and high"),
        (LONG, {"pass_if": ">= 3"}, "takes no threshold"),
        (LONG, {"at_least": {"ac1": 0.5}}, "which a score scale does not have"),
        (LONG, {"criteria": CRITERIA[:2]}, "'tone' is not one of the criteria"),
        (
            LONG.assign(criterion="It has " + LONG["criterion"]),
            {},
            "name each row's criterion in a criterion_id column",
        ),
        (LONG.assign(length=range(120)), {}, "one draw's rows differ in column 'length'"),
        (pd.concat([LONG, LONG.head(1)]), {}, "rows 0, 120: a draw has two verdicts from one rater"),
    ],
)
def test_what_is_unclear_is_refused(sheet, more, message):
    with pytest.raises(stamp_dagster.InputError, match=message):
        score(sheet, **more)


def test_an_import_keeps_each_rows_note_and_holds_out_a_draw_that_any_row_marks(imported, root):  # noqa: F811
    marks = [True] + [None] * 119
    LONG.assign(note=LONG["criterion"] + "!", held_out=marks[::-1]).to_csv("sheet.csv", index=False)
    volume = imported("sheet.csv", "--label", "person", *ONE_TO_FIVE)
    assert list(volume.study.plan.criteria) == CRITERIA and len(volume.labels) == 120
    assert volume.draws["note"][0] == "relevance!\ncoherence!\ntone!"
    assert volume.draws.loc[volume.draws["held_out"], "draw_id"].tolist() == ["a39", "a40"]


def test_inspects_named_values_become_criteria(imported):  # noqa: F811
    values = [{"tone": 4, "facts": 2.5}, {"tone": "C", "facts": 9}]
    log = log_of(*({"scores": {"qa": {"value": value}}} for value in values))
    volume = imported(log, *ONE_TO_FIVE, "--criterion", "tone", "--criterion", "facts")
    assert volume.verdicts == {"qa": ["4", "2.5", "5", "off_scale"]}
    assert imported(log, *ONE_TO_FIVE).verdicts == {"qa.tone": ["4", "5"], "qa.facts": ["2.5", "off_scale"]}


def test_promptfoos_scores_are_kept_and_a_graders_fault_is_no_zero(imported):  # noqa: F811
    grades = [
        [graded("llm-rubric", True, 0.8), graded("llm-rubric", False, 0.25)],
        [graded("llm-rubric", False, 0, "API error: 500")],
    ]
    log = evaluation(*(result(number, *own) for number, own in enumerate(grades)))
    assert imported(log, "--scale", "score", "--low", 0, "--high", 1).verdicts == {"llm-rubric": ["0.25", "error"]}


@pytest.mark.parametrize("form", ["json", "csv"])
def test_label_studios_ratings_choices_and_pairs_are_kept(imported, root, workspace, form):  # noqa: F811
    def labels(task, *options):
        return imported(export(root, form, [task]), "--label", "stars", *options)

    rated = annotated(1, 4, "rating")
    rated["annotations"][0]["result"].append({"type": "rating", "from_name": "clear", "value": {"rating": 2}})
    both = labels(rated, "--label", "clear", *ONE_TO_FIVE)
    assert (list(both.study.plan.criteria), [row[2] for row in both.labels]) == (["stars", "clear"], ["4", "2"])
    assert (
        labels(annotated(1, ["Warm"]), "--scale", "choice", "--option", "warm", "--option", "cold").labels[0][2]
        == "warm"
    )
    pair = annotated(1, None) | {"data": {"prompt": "Q?", "answer1": "One.", "answer2": "Two."}}
    pair["annotations"][0]["result"] = [{"type": "pairwise", "from_name": "stars", "value": {"selected": "right"}}]
    volume = labels(pair, "--scale", "pair")
    assert (volume.labels[0][2], table(volume.draws, "answer", "answer_b")) == ("B", [["One.", "Two."]])


def test_a_held_out_draws_own_criterion_is_never_made_a_name(imported):  # noqa: F811
    sheet = LONG[LONG["criterion"] == "tone"].assign(held_out=[True] + [False] * 39)
    sheet.assign(criterion=["Names Oakvale"] + ["tone"] * 39).to_csv("sheet.csv", index=False)
    volume = imported("sheet.csv", "--label", "person", *ONE_TO_FIVE)
    assert "Oakvale" not in volume.study.model_dump_json() and volume.draws["criterion"][0] == "Names Oakvale"
