from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import brier_score_loss

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.selection import Selection
from stamp_dagster.studies.intake.calibration import calibration_figures
from stamp_dagster.studies.intake.comparison import Comparison
from stamp_dagster.studies.intake.steadiness import changed_verdicts
from stamp_dagster.studies.intake.step_one import gaps
from stamp_dagster.studies.intake.trial import goes_on, step_five
from tests.support import WORDS, WholePlan, WholeStudy, judge_file, shadow, small_volume, write_volume

LABELS = "F" * 10 + "P" * 20


def study_of(seated=(), candidates=("j",), **more):
    usual = {"volume": "v", "plan": WholePlan(), "reference": "ref", "sources": {}}
    return WholeStudy(seated=seated, candidates=candidates, **usual | more)


def test_unknown_is_an_answer_and_silence_is_not():
    day, keys = date(2026, 10, 2), ["maker", "weights_published", "licence", "context_tokens", "price"]
    answers = dict.fromkeys(keys, "Unknown") | {"filed": day, "published": ["unknown"], "data_terms": {"checked": day}}
    assert gaps(JudgeFile(kind="recorded", **answers)) == []
    for key in answers:
        assert gaps(JudgeFile(kind="recorded", **{k: v for k, v in answers.items() if k != key})) == [key]
    blank = answers | {"licence": " ", "data_terms": {"status": "public-only", "checked": day}}
    assert gaps(JudgeFile(kind="recorded", **blank)) == ["licence", "data_terms.quote", "data_terms.source"]


@pytest.mark.parametrize("model", ["typesafe/jev-1.13", "Laya", "Open-Jev", "test/picker", "Picker"])
def test_a_decision_model_is_refused_as_an_answerer(root, stamp, model):
    judge_file(root, "picker", kind="recorded", decision_model=True)
    draws = [{"draw_id": "a", "model": "himalaya-7b"}, {"draw_id": "b", "model": model}]
    write_volume(root, "v", plan='[judges]\ncandidates = ["picker"]', draws=draws)
    refusal = stamp("run", "v", status=2).err
    assert "writes no prose" in refusal
    assert "himalaya" not in refusal


def calibrated(failed, said):
    n = len(failed)
    plan = WholePlan(intake={"resamples": 1000})
    return calibration_figures(
        Comparison(np.arange(n), failed, said > 0.5, np.ones(n), Selection(pd.RangeIndex(n)), plan), said
    )


@pytest.mark.parametrize(
    ("on_fails", "on_passes", "error", "usable"),
    [(0.95, 0.05, 0.05, True), (0.75, 0.25, 0.25, False), (0.5, 0.5, 0, False)],
)
def test_confidence_must_beat_the_base_rate_and_be_calibrated(on_fails, on_passes, error, usable):
    failed = np.arange(40) < 20
    figures = calibrated(failed, said := np.where(failed, on_fails, on_passes))
    assert figures["brier"].value == pytest.approx(brier_score_loss(failed, said))
    assert figures["calibration_error"].value == pytest.approx(error)
    assert (figures["brier_base_rate"].value, figures["confidence_usable"].value) == (0.25, usable)


def test_confidence_is_not_measured_on_a_few_fails():
    failed = np.arange(40) < 4
    assert calibrated(failed, failed * 1.0)["confidence_usable"].value is None


def test_a_judge_is_never_in_its_own_reference_and_a_candidate_is_in_none():
    judges = {"a": LABELS, "b": "P" * 30, "j": LABELS}
    figures = shadow(LABELS, judges, seated=["a", "b"], panel_reference=["a", "b", "j"])
    assert [figures[f"intake/{name}/panel_ac1"]["reference"] for name in judges] == [["b"], ["a"], ["a", "b"]]
    assert shadow(LABELS, judges, seated=["a", "b"], panel_reference=["a"])["intake/a/panel_ac1"].value is None
    without = shadow(LABELS, {"a": LABELS, "b": "P" * 30}, seated=["a", "b"])
    assert without == {name: figures[name] for name in without}


def test_a_judge_can_not_be_the_labeller_who_decides(root, stamp):
    small_volume(root, "v", judge="ref")
    assert "never in the reference that checks it" in stamp("run", "v", status=2).err


def repeats(*draws, **columns):
    """A string of verdicts for each draw. Each further column is a function of the repeat."""
    rows = attempts_table(
        [
            {"draw_id": str(d), "judge": "j", "repeat": n, "verdict": WORDS[one]}
            | {name: make(n) for name, make in columns.items()}
            for d, verdicts in enumerate(draws)
            for n, one in enumerate(verdicts)
        ]
    )
    return rows[rows["repeat"] == 0], rows[rows["repeat"] > 0]


def test_a_draw_with_an_unusable_repeat_leaves_the_denominator():
    changed = changed_verdicts(*repeats("FPPPP", "PPPPP", "PF-PP", "-PPPP"))
    assert (changed.value, changed.n, changed["left_out"]) == (1, 2, 2)


@pytest.mark.parametrize(
    ("columns", "value"),
    [
        ({}, 0),
        ({"output_sha256": lambda n: "same"}, None),
        ({"output_sha256": str}, 0),
        ({"probability": lambda n: 0.1}, None),
        ({"probability": lambda n: n / 10, "output_sha256": lambda n: "same"}, 0),
    ],
)
def test_a_deterministic_judge_is_not_measured(columns, value):
    assert changed_verdicts(*repeats("PPPPP", "FFFFF", **columns)).value == value


@pytest.mark.parametrize(
    ("draws", "stopped", "outcome", "goes"),
    [
        (["PP", "PF"], None, "passed", True),
        (["FP", "PF"], None, "failed", False),
        (["PP"], "A halt.", "undecided", False),
    ],
)
def test_step_five_ends_or_holds_up_a_trial_that_has_a_limit(draws, stopped, outcome, goes):
    study, figures = study_of(plan=WholePlan(intake={"max_changed_share": 0.5})), shadow(LABELS, {"j": LABELS})
    figures |= step_five(study, "j", figures, *repeats(*draws, stopped=lambda n: stopped))
    assert (figures["intake/j/outcome"].value, goes_on(study, "j", figures)) == (outcome, goes)
    assert goes_on(study_of(seated=["j"], candidates=[]), "j", figures)
