"""A user's own bars, and what a pass says about the tests that it did not take."""

import json
import re

import pandas as pd
import pytest

import stamp_dagster
from stamp_dagster.core.figures import count
from stamp_dagster.pipeline import read_volume
from stamp_dagster.publishing.arithmetic import evaluate
from stamp_dagster.publishing.pages import render_page
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.trial import step_five
from stamp_dagster.studies.labelling.planner import planner_figures
from tests.report.builders import rows_of, soup
from tests.studies.intake.builders import WHO, gradings, labels, recorded_volume, score
from tests.support import WORDS, edit, figures_of, shadow, write_csv, write_volume

LABELS = "F" * 20 + "P" * 50
HARSH = "F" * 51 + "P" * 19
"""It catches all 20 FAILs, and fails 31 of the 50 PASSes."""
WARNING = "Its AC1 of 0.114 would miss the floor of 0.631 that a seated judge must reach. It fails 31 of the 50"
ROWS = [{"item_id": i, "human": WORDS[a], "harsh": WORDS[HARSH[i]], "fair": WORDS[a]} for i, a in enumerate(LABELS)]


@pytest.fixture
def scored(root, stamp):
    write_csv(root / "s.csv", ROWS)
    return lambda *more, status=0: stamp("score", "s.csv", "--label", "human", *more, status=status)


def harsh_volume(root, intake="", verdicts=HARSH):
    return write_volume(
        root,
        "v",
        plan=f"[intake]\nresamples = 1000\n{intake}\n",
        draws=[{"draw_id": i, "item_id": i} for i in range(70)],
        labels=[{"draw_id": i, "labeller": "ref", "verdict": WORDS[one]} for i, one in enumerate(LABELS)],
        gradings=[{"draw_id": i, "judge": "j", "verdict": WORDS[one]} for i, one in enumerate(verdicts)],
    )


def page_of(workspace):
    results = score(workspace)
    steady = {f"steadiness/{one.name}/changed": count(0, 1, "", repeats=2) for one in results.judges}
    return soup(render_page(results.model_copy(update={"figures": results.figures | steady}), {}))


def test_a_harsh_judge_still_passes_with_no_panel_but_never_without_a_warning(scored):
    said = scored("--require", "harsh")
    for text in (said.out, said.err):
        assert WARNING in text
        assert "The agreement test was not run" in text
    assert len(re.findall("passed +[\\d.]+ +low agreement", said.out)) == 1
    figures = json.loads(scored("--json").out)["figures"]
    harsh, fair = (figures[f"intake/{judge}/outcome"] for judge in ("harsh", "fair"))
    assert (harsh["value"], harsh["not_tested"]) == (fair["value"], fair["not_tested"]) == ("passed", ["agreement"])
    assert WARNING in harsh["warning"]
    assert "warning" not in fair
    with pytest.warns(UserWarning, match=WARNING):
        stamp_dagster.score(pd.DataFrame(ROWS), label="human")


def test_a_page_claims_only_the_tests_that_were_run(root, workspace):
    folder = harsh_volume(root)
    page = page_of(workspace)
    assert "The agreement test was not run" in page.header.text
    assert WARNING in page.header.text
    assert not [claim for claim in ("well enough", "bar for agreement", "bar for AC1") if claim in page.text]
    assert rows_of(page, "trial-j")[1]["Result"] == "not counted"
    edit(folder / "volume.toml", "[intake]", "[intake]\nagreement_floor = 0.631")
    assert "reaches the bar for agreement" in page_of(workspace).header.text


def test_beating_a_weak_panel_is_warned_of_too():
    outcome = shadow(LABELS, {"s": HARSH, "j": HARSH}, seated=["s"])["intake/j/outcome"]
    assert (outcome.value, outcome.get("not_tested")) == ("passed", None)
    assert WARNING in outcome["warning"]


def test_the_warning_outlasts_step_five(root, workspace):
    harsh_volume(root, "max_changed_share = 0")
    volume = read_volume(workspace, "v")
    first = volume.gradings.assign(output_sha256="", stopped=None)
    own = step_five(volume.study, "j", score(workspace).figures, first, first.assign(repeat=1))
    assert own["intake/j/outcome"]["step"] == 5
    assert WARNING in own["intake/j/outcome"]["warning"]


def test_a_bar_closes_the_gate(scored):
    bars = ("--at-least", "left_alone_share=0.8", "--at-least", "Balanced Accuracy.LOW = 0.55")
    said = scored(*bars, "--require", "harsh", status=1)
    assert "its left_alone_share of 0.380 is below the plan's own bar of 0.800" in said.out
    figures = json.loads(scored(*bars, "--require", "fair", "--json").out)["figures"]
    assert figures["intake/harsh/outcome"]["missed"] == ["at_least_left_alone_share"]
    low = figures["intake/harsh/at_least_balanced_accuracy.low"]
    assert (low["value"], low["measured"]) == (True, figures["intake/harsh/balanced_accuracy"]["low"])
    assert all(evaluate(one["formula"]) == one["value"] for one in figures.values() if isinstance(one["value"], str))
    table = stamp_dagster.score(pd.DataFrame(ROWS), label="human", at_least={"left_alone_share": 0.8})
    assert table.loc[["intake/harsh/outcome", "intake/fair/outcome"], "value"].tolist() == ["failed", "passed"]


@pytest.mark.parametrize(("bar", "outcome"), [(0.38, "passed"), (0.3801, "failed")])
def test_a_bar_is_met_by_a_tie(bar, outcome):
    assert shadow(LABELS, {"j": HARSH}, at_least={"left_alone_share": bar})["intake/j/outcome"].value == outcome


@pytest.mark.parametrize("name", ["brier_gain.low", "panel_ac1", "ac1_unweighted", "balanced_accuracy_on_cut"])
def test_a_bar_that_can_not_be_measured_leaves_the_judge_undecided(name):
    figures = shadow(LABELS, {"j": LABELS}, at_least={name: 0})
    assert figures["intake/j/outcome"].value == "undecided"
    assert f"The bar on {name} can't be measured" in figures["intake/j/outcome"].note
    assert figures["intake/always-pass/outcome"].value == "failed"


def test_a_bar_on_balanced_accuracys_lower_end_uses_the_interval_that_decides():
    figures = shadow(LABELS, {"j": LABELS}, interval="small-sample", at_least={"balanced_accuracy.low": 0.99})
    assert figures["intake/j/balanced_accuracy"].low == 1
    assert figures["intake/j/outcome"].value == "failed"


def test_a_bar_that_is_met_under_only_some_seeds_says_so():
    score = shadow(LABELS, {"j": HARSH}, at_least={"ac1.low": -1})["intake/j/ac1"]
    bar = shadow(LABELS, {"j": HARSH}, at_least={"ac1.low": max(score.low, *score["other_lows"])})
    assert bar["intake/j/at_least_ac1.low"]["seed_sensitive"]


@pytest.mark.parametrize(
    ("bars", "said"),
    [
        (["left_alone_shar=0.8"], "Did you mean 'left_alone_share'?"),
        (["brier=0.1"], "better when it is lower"),
        (["false_fails=3"], "Use left_alone_share"),
        (["caught=0.8"], "is a count"),
        (["ac1.high=0.8"], "ac1.low for its interval's lower end"),
        (["balanced_accuracy_worst_case.low=0.6"], "has no interval"),
        (["caught_share=80"], "from 0 to 1"),
        (["ac1=nan"], "from -1 to 1"),
        (["ac1"], "write NAME=VALUE"),
        (["ac1=0.5", "ac1=0.7"], "once for each name"),
        (["ac1=0.5", "AC1=0.7"], "given twice"),
    ],
)
def test_a_bad_bar_is_refused(scored, bars, said):
    assert said in scored(*(f"--at-least={bar}" for bar in bars), status=2).err


@pytest.mark.parametrize(
    ("line", "said"),
    [("{ kapa = 0.5 }", "Did you mean 'kappa'?"), ("{ ac1 = true }", "Give a number"), ("0.8", "each score's name")],
)
def test_a_plans_bad_bar_is_refused_with_its_line(root, stamp, line, said):
    harsh_volume(root, f"at_least = {line}")
    error = stamp("check", "v", status=2).err
    assert "volume.toml, line 3" in error
    assert said in error


def test_bars_are_sealed_however_they_are_spelt(root, stamp):
    plan = recorded_volume(root, more="at_least = { ac1.low = 0.5 }", labels=labels(), gradings=gradings("old", "new"))
    stamp("seal", "v", *WHO)
    edit(plan / "volume.toml", "ac1.low", '"ac1.low"')
    stamp("check", "v")
    edit(plan / "volume.toml", "0.5", "0.4")
    assert "intake.at_least.ac1.low was 0.5, and is now 0.4" in stamp("check", "v", status=2).err


def test_the_planner_promises_nothing_to_a_judge_that_misses_a_bar(root, workspace, stamp):
    folder = harsh_volume(root, "min_items = 21\nat_least = { caught_share = 0.5 }", "PP" + LABELS[2:])

    def forecasts():
        volume = read_volume(workspace, "v")
        evidence = Evidence(volume.draws, volume.labels, volume.gradings)
        return planner_figures(volume.study, evidence, score(workspace).figures)

    assert forecasts()["planner/j/more_labels"].value > 0
    edit(folder / "volume.toml", "0.5", "0.95")
    assert not forecasts()
    assert "does not meet the plan's bar on caught_share" in stamp("label", "plan", "v").out


def test_a_bar_is_shown_explained_published_and_verified(root, stamp):
    harsh_volume(root, "[intake.at_least]\nleft_alone_share = 0.8\nbalanced_accuracy = 0.6\nkappa.low = 0.1")
    assert "misses (0.380; bar 0.800)" in stamp("run", "v").out
    page = soup((root / "reports/v/index.html").read_text())
    assert rows_of(page, "bars")[1]["left_alone_share"].startswith("misses (0.380; bar 0.800)")
    assert "at_least_left_alone_share missed" in rows_of(page, "trial-j")[3]["Evidence"]
    assert "0.69" in stamp("sql", "select balanced_accuracy from scores where judge = 'j'").out
    stamp("publish", "v", *WHO)
    stamp("verify", "v")
    name = "intake/j/at_least_left_alone_share"
    said = json.loads(stamp("explain", root / "record/published/v", name, "--json").out)
    assert (said["formula"], said["formula_gives"], said["counts"]["draws"]) == ("0.38 >= 0.8", False, 70)
    assert figures_of(root, "v")[name]["meaning"]


def test_a_sheet_is_scored_against_one_column_of_labels(scored):
    assert "one column of labels" in scored("--label", "fair", status=2).err
    scored("--label", "human")
    for label in (["human", "fair"], pd.Index(["human", "fair"]), []):
        with pytest.raises(stamp_dagster.InputError, match="one column of labels"):
            stamp_dagster.score(pd.DataFrame(ROWS), label=label)
