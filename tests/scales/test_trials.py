import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics

from benchmarks.coverage import rates
from stamp_dagster import InputError
from tests.scales.builders import CHOICE, PAIR, SCORE, figures_in, one_criterion
from tests.support import edit, write_volume

LEVELS = [1, 2, 3, 4, 5] * 6


def noisy(n=60):
    random = np.random.RandomState(0)
    labels = random.randint(1, 6, n)
    return labels, np.clip(labels + random.randint(-2, 3, n), 1, 5), random.choice([1, 2, 4], n)


def test_weighted_scores_are_scipys_and_scikit_learns(workspace):
    labels, judged, weights = noisy()
    got = one_criterion(workspace, SCORE, labels, {"j": judged}, chances=list(1 / weights))
    repeated = np.repeat(labels, weights), np.repeat(judged, weights)
    assert got["intake/j/spearman"].value == pytest.approx(spearmanr(*repeated).statistic)
    kappa = metrics.cohen_kappa_score(*repeated, weights="quadratic")
    assert got["intake/j/weighted_kappa"].value == pytest.approx(kappa)
    assert got["intake/j/bias"].value == pytest.approx(np.average(judged - labels, weights=weights))
    assert got["intake/j/concordance_unweighted"].value != got["intake/j/concordance"].value


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_a_choice_is_scored_over_the_options_that_the_reference_used(workspace):
    labels, judged, weights = noisy()
    words = np.array(["", "warm", "warm", "warm", "cold", "neutral"])
    labels, judged = words[np.minimum(labels, 4)], words[judged]
    got = one_criterion(workspace, CHOICE, labels, {"j": judged, "cold": ["cold"] * 60}, chances=list(1 / weights))
    for name, theirs in (("balanced_accuracy", metrics.balanced_accuracy_score), ("kappa", metrics.cohen_kappa_score)):
        assert got[f"intake/j/{name}"].value == pytest.approx(theirs(labels, judged, sample_weight=weights))
    pooled = [np.average((labels == one) / 2 + (judged == one) / 2, weights=weights) for one in set(words[1:])]
    chance = sum(share * (1 - share) for share in pooled) / 2
    agreeing = np.average(labels == judged, weights=weights)
    assert got["intake/j/ac1"].value == pytest.approx((agreeing - chance) / (1 - chance))
    assert ("warm", "cold", sum((labels == "warm") & (judged == "cold"))) in got["intake/j/confusion"].cells
    for constant in ("cold", "do-nothing"):
        score = got[f"intake/{constant}/balanced_accuracy"]
        assert (score.low, score.value, score.high, got[f"intake/{constant}/outcome"].value) == (
            0.5,
            0.5,
            0.5,
            "failed",
        )


def test_a_judge_that_always_picks_the_first_answer_fails_even_if_it_saw_one_order(workspace):
    labels = ["A"] * 45 + ["B"] * 5 + ["TIE"] * 3
    judges = {"first": [("A", "B")] * 53, "one-order": ["A"] * 53, "right": labels, "ties": [("TIE", "A")] * 53}
    got = one_criterion(workspace, PAIR, labels, judges)
    assert [got[f"intake/first/{name}"].value for name in ("accuracy", "consistent", "first_position")] == [0.5, 0, 1]
    assert [got[f"intake/{name}/outcome"].value for name in list(judges)[:3]] == ["failed", "failed", "passed"]
    assert (got["intake/one-order/accuracy"].value, got["intake/one-order/beats_do_nothing"].bar) == (0.9, 0.9)
    assert got["intake/right/consistent"].value is got["intake/right/first_position"].value is None
    assert (got["labels/ties"].value, got["intake/ties/accuracy"].n) == (3, 50)
    assert got["intake/ties/accuracy"].value == pytest.approx((0.5 + 0.9) / 2)
    assert got["intake/right/accuracy"].low < 0.95  # Fifty right answers don't show that it is never wrong.


def test_a_pair_that_loses_one_order_is_scored_on_the_other_and_counted(workspace):
    got = one_criterion(
        workspace, PAIR, list("AB" * 10), {"j": [("A", "C")] * 3 + [(one, one) for one in "BA" * 8 + "B"]}
    )
    assert (got["intake/j/accuracy"].n, got["intake/j/consistent"].n) == (20, 17)
    assert (got["intake/j/unusable"].by_cause, got["intake/j/outcome"].value) == ({"off_scale": 3}, "undecided")


def test_a_value_off_the_scale_is_unusable_and_bounds_the_score(workspace):
    got = one_criterion(workspace, SCORE, LEVELS, {"j": [0, *LEVELS[1:]]})
    assert (got["intake/j/unusable"].value, got["intake/j/concordance"].n) == (1, 29)
    # The lost draw is in 24 of the 360 pairs that the labels order.
    assert [got[f"intake/j/concordance_{case}_case"].value for case in ("worst", "best")] == [336 / 360, 1]


@pytest.mark.parametrize(
    ("scale", "labels", "message"),
    [
        (SCORE, [1, 2, 6], "row 4: column 'verdict': '6' is off the scale: it is not a number from 1 to 5"),
        (CHOICE, ["warm", "hot"], "row 3: column 'verdict': 'hot' is off the scale"),
        (PAIR, ["PASS"], "row 2: column 'verdict': 'PASS' is off the scale: it is not A, B or TIE"),
        (SCORE, [1, "PASS", 2], "row 3: some labels are PASS or FAIL, and others a number"),
        ('scale = "score"\nlow = 5\nhigh = 1\n', [1], "Give a low that is below high"),
        ('options = ["a", "b"]\n', ["a"], "only a choice scale has options"),
        ('scale = "choice"\noptions = ["a", "A."]\n', ["a"], "the option 'a' is given twice"),
    ],
)
def test_bad_input_is_refused_with_its_cause_alone(workspace, scale, labels, message):
    with pytest.raises(InputError, match=message) as raised:
        one_criterion(workspace, scale, labels, {"j": labels})
    assert len(raised.value.problems) == 1


def test_a_number_against_pass_and_fail_is_the_area_under_the_roc_curve(workspace):
    labels, judged, _ = noisy()
    got = one_criterion(workspace, SCORE, np.where(labels > 2, "PASS", "FAIL"), {"j": judged})
    assert got["intake/j/concordance"].value == pytest.approx(metrics.roc_auc_score(labels > 2, judged))
    assert got["intake/j/bias"].value is None


def test_a_candidate_has_to_reach_the_weakest_seated_judge_and_any_bar_over_length(workspace):
    blunt = [min(level, 3) for level in LEVELS]
    more = 'at_least = { "over_length.low" = 0 }\n[judges]\nseated = ["old"]\ncandidates = ["blunt", "sharp"]'
    draws = {"answer": ["x" * (9 - min(level, 4)) for level in LEVELS]}
    got = one_criterion(
        workspace, SCORE, LEVELS, {"old": LEVELS, "blunt": blunt, "sharp": LEVELS}, more=more, draws=draws
    )
    assert (got["baselines/length"].value, got["baselines/length"].prefers) == (0.95, "shorter")
    assert got["intake/blunt/over_length"].value == pytest.approx(0.85 - 0.95)
    assert got["intake/blunt/outcome"].missed == ["agreement", "at_least_over_length.low"]
    assert (got["intake/sharp/outcome"].value, got["intake/old/agreement"].applies) == ("passed", False)
    edit(workspace.assets / "v/volume.toml", '"over_length.low"', "consistent")
    with pytest.raises(InputError, match="at_least names consistent, which a score scale does not have"):
        figures_in(workspace)


def test_a_consensus_leaves_out_splits_and_the_labeller_that_it_checks(workspace):
    people = {"a": list("AABBA"), "b": ["A", "B", "B", "A", None], "c": ["A", "TIE", "A", "UNSURE", None]}
    got = one_criterion(workspace, PAIR, people, {"j": list("AABBA")}, more='reference = "consensus"')
    assert (got["consensus/split"].value, got["intake/j/accuracy"].n, got["intake/j/accuracy"].value) == (2, 3, 1)
    assert (got["labellers/a/accuracy"].n, got["labellers/a/accuracy"].value) == (2, 0.5)
    assert got["alt_test/j/winning_rate"].value is None
    named = one_criterion(
        workspace, PAIR, {"a": list("AB"), "consensus": list("BB")}, {"j": list("BB")}, more='reference = "consensus"'
    )
    assert ("consensus/split" in named, named["intake/j/accuracy"].value) == (False, 1)


def test_criteria_are_scored_apart_and_one_failure_fails_the_trial(root, workspace):
    rows = [{"draw_id": i, "criterion_id": name, "verdict": level} for i, level in enumerate(LEVELS) for name in "ab"]
    write_volume(
        root,
        "v",
        plan=f"[criteria.A]\n{SCORE}[criteria.b]\n{SCORE}",
        draws=[{"draw_id": i, "item_id": i} for i in range(30)],
        labels=[row | {"labeller": "ref"} for row in rows],
        gradings=[row | {"judge": "j"} | ({"verdict": 3} if row["criterion_id"] == "b" else {}) for row in rows],
    )
    got = figures_in(workspace)
    assert [name for name in got if not name.startswith("criteria/")] == ["intake/j/outcome"]
    assert (got["intake/j/outcome"].value, got["intake/j/outcome"].criteria) == (
        "failed",
        {"A": "passed", "b": "failed"},
    )
    (root / "assets/v/volume.toml").unlink()
    with pytest.raises(InputError, match=r"give each criterion and its scale under \[criteria\]"):
        figures_in(workspace)


@pytest.mark.parametrize("scale", ["score", "choice", "pair"])
def test_in_a_few_simulated_studies_useless_judges_fail_and_intervals_hold(scale):
    """``benchmarks.coverage`` has the full simulation."""
    found = rates(scale, items=35, studies=20, large=5_000)
    assert found.passes["constant"] == 0 and found.passes["random"] <= 0.1
    assert 0.9 <= np.mean(list(found.coverage.values())) < 1
