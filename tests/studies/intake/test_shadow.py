import pytest

from tests.support import shadow

LABELS = "F" * 10 + "P" * 90


def test_a_perfect_judge_passes_and_always_pass_is_scored_unasked():
    figures = shadow(LABELS, {"j": LABELS})
    assert figures["intake/j/outcome"].value == "passed"
    assert figures["intake/always-pass/balanced_accuracy"].value == 0.5
    assert figures["intake/always-pass/outcome"]["missed"] == ["caught_half", "beats_always_pass"]


def test_losing_a_fifth_of_the_fails_is_undecided_though_it_is_two_percent_of_the_draws():
    figures = shadow(LABELS, {"j": "- " + LABELS[2:]})
    assert figures["intake/j/outcome"].value == "undecided"
    assert figures["intake/j/unusable"]["by_cause"] == {"blank": 1, "missing": 1}
    assert (figures["intake/j/caught"].value, figures["intake/j/caught"].n) == (8, 8)
    assert figures["intake/j/balanced_accuracy_worst_case"].value == pytest.approx(0.9)
    assert figures["intake/j/balanced_accuracy_best_case"].value == 1
    assert figures["intake/j/beats_always_pass"].value is True


def test_losing_exactly_the_allowed_share_still_decides():
    assert shadow(LABELS, {"j": "-" + LABELS[1:]})["intake/j/outcome"].value == "passed"


def test_fails_on_four_items_decide_nothing():
    figures = shadow(LABELS, {"j": LABELS}, items=[0, 0, 0, 1, 1, 1, 2, 2, 3, 3, *range(10, 100)])
    assert figures["intake/j/outcome"].value == "undecided"
    assert "4 items" in figures["intake/j/outcome"].note


@pytest.mark.parametrize("labels", ["P" * 20, "-" * 20])
def test_without_a_fail_label_nothing_is_measured_and_each_gap_says_why(labels):
    figures = shadow(labels, {"j": "P" * 20})
    assert figures["intake/j/balanced_accuracy"].value is None
    assert figures["intake/j/caught_half"].value is None
    assert figures["intake/j/outcome"].value == "undecided"
    assert all(one.note for one in figures.values() if one.value is None)


def test_unsure_labels_are_counted_and_left_out():
    figures = shadow("UU" + LABELS, {"j": "FF" + LABELS})
    assert figures["labels/unsure"].value == 2
    assert figures["intake/j/balanced_accuracy"].n == 100


def test_draws_of_one_item_are_resampled_together():
    labels, judge = "F" * 60 + "P" * 60, "F" * 40 + "P" * 20 + "P" * 40 + "F" * 20
    apart = shadow(labels, {"j": judge})["intake/j/outcome"]
    together = shadow(labels, {"j": judge}, items=[i // 10 for i in range(120)])["intake/j/outcome"]
    assert (apart.value, together.value) == ("passed", "failed")


def test_cut_draws_are_scored_apart_unless_the_plan_includes_them():
    judge = "p" + LABELS[1:]
    apart, included = shadow(LABELS, {"j": judge}), shadow(LABELS, {"j": judge}, cut_draws="included")
    assert (apart["intake/j/caught"].n, apart["intake/j/caught_on_cut"].n, included["intake/j/caught"].n) == (9, 1, 10)


def test_too_many_cut_draws_in_one_pile_end_the_trial_at_step_two():
    outcome = shadow(LABELS, {"j": "ff" + LABELS[2:]})["intake/j/outcome"]
    assert (outcome.value, outcome["step"]) == ("failed", 2)


def test_a_candidates_bar_is_the_weakest_seat_on_the_candidates_own_draws():
    seat = LABELS[:-5] + "F" * 5  # Wrong only where the candidate has no verdict.
    figures = shadow(LABELS, {"s": seat, "j": "P" + LABELS[1:-5] + "-" * 5}, seated=["s"])
    assert (figures["intake/j/agreement"].value, figures["intake/j/agreement"]["bar"]) == (False, 1)
    assert figures["intake/s/agreement"]["bar"] == 0.631


def test_with_no_panel_agreement_applies_only_if_the_plan_sets_a_floor():
    judge = {"j": "F" * 40 + "P" * 60}
    assert shadow(LABELS, judge)["intake/j/agreement"].value is None
    assert shadow(LABELS, judge)["intake/j/outcome"].value == "passed"
    assert shadow(LABELS, judge, agreement_floor=0.631)["intake/j/outcome"]["missed"] == ["agreement"]


def test_a_judge_is_never_in_its_own_reference_and_nor_is_a_candidate():
    judges = {"a": LABELS, "b": "P" * 100, "c": LABELS}
    figures = shadow(LABELS, judges, seated=["a", "b"], panel_reference=["a", "b", "c"])
    assert figures["intake/a/panel_ac1"]["reference"] == ["b"]
    assert (figures["intake/c/panel_ac1"]["reference"], figures["intake/c/panel_ac1"]["splits"]) == (["a", "b"], 10)
    assert shadow(LABELS, judges, seated=["a"])["intake/a/panel_ac1"].value is None


def test_a_majority_is_of_the_seats_and_not_of_the_verdicts_cast():
    figures = shadow("FP", {"a": "FP", "b": "-P", "c": "--", "j": "FP"}, seated=["a", "b", "c"])
    assert (figures["intake/j/panel_ac1"].n, figures["intake/j/panel_ac1"]["splits"]) == (1, 1)


def test_weights_decide_and_counts_stay_raw():
    judge = "F" * 6 + "P" * 94
    figures = shadow(LABELS, {"j": judge}, chances=[1.0 if one == "F" else 0.1 for one in judge])
    assert figures["intake/j/caught"].value == 6
    assert figures["intake/j/balanced_accuracy"].value == pytest.approx((6 / 46 + 1) / 2)
    assert figures["intake/j/balanced_accuracy_unweighted"].value == pytest.approx(0.8)
    assert figures["intake/j/caught_half"].value is False


def test_the_plan_can_let_the_small_sample_interval_decide():
    figures = shadow(LABELS, {"j": "F" * 6 + "P" * 94}, interval="small-sample")
    assert figures["intake/j/beats_always_pass"]["measured"] == figures["intake/j/balanced_accuracy_small_sample"].low


def test_a_decision_that_differs_between_seeds_says_so():
    results = [
        shadow("F" * 40 + "P" * 200, {"j": "F" * 20 + "P" * 20 + "F" * n + "P" * (200 - n)}) for n in range(60, 72)
    ]
    for figures in results:
        accuracy = figures["intake/j/balanced_accuracy"]
        decisions = {low > 0.5 for low in [accuracy.low, *accuracy["other_lows"]]}
        assert figures["intake/j/beats_always_pass"]["seed_sensitive"] == (len(decisions) == 2)
    assert any(figures["intake/j/beats_always_pass"]["seed_sensitive"] for figures in results)
