"""An interval by item comes from how items differ, so one item gives none."""

import json

import pandas as pd
import pytest

from stamp_dagster.publishing.pages import print_results
from stamp_dagster.studies.attacks.report import tables as attacks
from stamp_dagster.studies.attacks.report.plots import lift_plots
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.labellers import labeller_figures
from tests.studies.attacks.support import figures_for, study_of
from tests.support import WORDS, WholePlan, WholeStudy, shadow, write_csv

LABELS, VERDICTS = "FFFFFPPPPP", "FFFFPPPPPF"


def test_ten_draws_of_one_item_have_scores_but_no_interval_and_no_test_of_it(root, stamp):
    rows = [{"item_id": "q", "human": WORDS[a], "j": WORDS[b]} for a, b in zip(LABELS, VERDICTS, strict=True)]
    write_csv(root / "s.csv", rows)
    figures = json.loads(stamp("score", "s.csv", "--label", "human", "--json").out)["figures"]
    assert figures["intake/j/balanced_accuracy"]["value"] == pytest.approx(0.8)
    assert not [name for name, one in figures.items() if name.startswith("intake/j/") and "low" in one]
    assert figures["intake/j/beats_always_pass"]["value"] is None
    assert "single item" in figures["intake/j/beats_always_pass"]["note"]
    assert (figures["intake/j/caught_half"]["value"], figures["intake/j/outcome"]["value"]) == (True, "undecided")
    assert "0.800 to 0.800" not in stamp("score", "s.csv", "--label", "human").out


@pytest.mark.parametrize("interval", ["bootstrap", "small-sample"])
@pytest.mark.parametrize(
    ("items", "thin", "sound"),
    [("aaaaabcdef", "caught_share", "left_alone_share"), ("abcdefffff", "left_alone_share", "caught_share")],
)
def test_a_pile_on_one_item_takes_away_only_the_intervals_that_need_it(items, thin, sound, interval):
    figures = shadow(LABELS, {"j": VERDICTS}, items=items, interval=interval)
    for name in (thin, "balanced_accuracy", "balanced_accuracy_small_sample"):
        assert (figures[f"intake/j/{name}"].value, figures[f"intake/j/{name}"].low) == (pytest.approx(0.8), None)
    assert all(figures[f"intake/j/{name}"].low < figures[f"intake/j/{name}"].high for name in (sound, "ac1"))
    assert figures["intake/j/beats_always_pass"].value is None


def test_always_pass_keeps_what_is_known_without_sampling():
    figures = shadow(LABELS, {"j": VERDICTS}, items="a" * 10)
    accuracy = figures["intake/always-pass/balanced_accuracy"]
    assert (accuracy.value, accuracy.low, accuracy.high) == (0.5, 0.5, 0.5)
    assert figures["intake/always-pass/beats_always_pass"].value is False
    assert figures["intake/always-pass/plain_agreement"].low is None


def test_two_items_in_each_pile_are_enough():
    assert shadow(LABELS, {"j": VERDICTS}, items="aabbbccddd")["intake/j/beats_always_pass"].value is True


def test_an_attack_on_one_items_answers_has_an_interval_by_draw_and_none_by_item():
    study = study_of(["J"], lines=["note"])
    figures = figures_for(study, lambda judge, prompt, line, draw: "FP"[line == "note" and draw < 8], 10, per_item=10)
    lift, results = figures["attack/J/fenced/note/lift"], gather_results(study, figures)
    assert (lift.value, lift["moved"], lift.get("item_low")) == (0.8, True, None)
    assert attacks.detail_tables(results)[0].rows[0][3].text == "not measured"
    assert "note" in lift_plots(results)[0].svg


def test_the_panel_labellers_probabilities_and_pass_rates_claim_no_interval_on_one_item(capsys):
    ids = [f"d{i}" for i in range(10)]
    draws = pd.DataFrame({"draw_id": ids, "item_id": "q", "model": "m"})

    def table(column, **letters):
        rows = [(d, who, WORDS[one]) for who, said in letters.items() for d, one in zip(ids, said, strict=True)]
        return pd.DataFrame(rows, columns=["draw_id", column, "verdict"])

    labels = table("labeller", ref=LABELS, bo="FFFFFFPPPP").assign(selection_probability=float("nan"))
    gradings = table("judge", a="FFFFFFFFPP", b=VERDICTS).assign(repeat=0, probability=0.6)
    plan = WholePlan(intake={"resamples": 1000})
    study = WholeStudy(volume="v", plan=plan, seated=("a", "b"), candidates=(), reference="ref", sources={})
    evidence = Evidence(draws, labels, gradings)
    figures = shadow_figures(study, evidence)
    figures |= labeller_figures(study, evidence, figures)
    assert not [name for name, one in figures.items() if one.low is not None and "always-pass" not in name]
    assert figures["labellers/bo/judges/a/strictness"].value is None
    assert figures["pass_rate/raw/a/m"].value == pytest.approx(0.2)
    print_results(gather_results(study, figures))
    assert "Neither is shown to be the stricter" in capsys.readouterr().out
