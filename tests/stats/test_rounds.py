from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.scales.pass_fail import BALANCED_ACCURACY
from stamp_dagster.stats.rounds import sample_round
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.scores import compare
from tests.support import SHARED, WholePlan, needs_shared

ITEMS = {f"d{n:02}": f"item{n // 4}" for n in range(40)}
IDS = list(ITEMS)


def rounds(items, seed, *plans):
    """Each plan is a size and the flagged draws."""
    taken, chances = [], None
    for number, (size, flagged) in enumerate(plans, 1):
        new, chances = sample_round(
            items, flagged=flagged, size=size, enrichment=3, seed=seed, number=number, chances=chances, taken=taken
        )
        taken += new
    return taken, chances


def test_recorded_chances_are_how_often_each_draw_is_taken_even_when_the_flags_change_between_rounds():
    plans, runs = [(8, IDS[:9]), (7, IDS[5:20:2]), (5, IDS[30:])], 3000
    results = [rounds(ITEMS, seed, *plans) for seed in range(runs)]
    chances = results[0][1]
    assert all(one == chances for _, one in results)
    seen = Counter(draw for taken, _ in results for draw in taken)
    for draw, chance in chances.items():
        assert abs(seen[draw] / runs - chance) < 4 * np.sqrt(chance * (1 - chance) / runs) + 1e-9


@given(st.integers(0, 40), st.lists(st.integers(2, 25), min_size=1, max_size=4), st.integers(0, 999))
def test_rounds_have_their_size_repeat_no_draw_and_leave_none_without_a_chance(flagged, sizes, seed):
    taken, chances = rounds(ITEMS, seed, *((size, IDS[:flagged]) for size in sizes))
    assert len(taken) == len(set(taken)) == min(sum(sizes), 40)
    assert all(0 < chances[draw] <= 1 for draw in IDS)
    assert sum(chances.values()) == pytest.approx(len(taken))


def test_a_round_favours_failed_draws_spreads_over_items_and_ignores_row_order():
    taken, chances = rounds(ITEMS, 1, (12, IDS[:10]))
    assert (chances["d00"], chances["d39"]) == pytest.approx((0.6, 0.2))
    assert (taken, chances) == rounds(dict(reversed(ITEMS.items())), 1, (12, IDS[:10]))
    for seed in range(20):
        assert len({ITEMS[draw] for draw in rounds(ITEMS, seed, (10, []))[0]}) == 10


def test_the_order_shown_says_nothing_of_the_stratum():
    flagged = np.array([np.isin(rounds(ITEMS, seed, (12, IDS[:10]))[0], IDS[:10]) for seed in range(1000)])
    assert np.abs(flagged.mean(axis=0) - 0.5).max() < 0.06


@needs_shared
def test_weighted_scores_of_enriched_samples_centre_on_the_full_data_and_unweighted_ones_do_not():
    draws, labels, gradings = (pd.read_csv(SHARED / f"nq301/{name}.csv") for name in ("draws", "labels", "gradings"))
    gradings = gradings.assign(repeat=0, truncated=False, cause=None)
    gold, plan = labels[labels["labeller"] == "gold"], WholePlan(intake={"resamples": 1000})
    items = dict(zip(draws["draw_id"], draws["item_id"], strict=True))
    flagged = set(gradings.loc[gradings["verdict"] == "FAIL", "draw_id"])
    judge = Evidence(draws, gold, gradings).judge("gpt-4")

    def against_gold(taken, chances):
        sample = gold[gold["draw_id"].isin(taken)]
        evidence = Evidence(draws, sample.assign(selection_probability=sample["draw_id"].map(chances)), gradings)
        return compare(evidence, evidence.person("gold"), judge, plan)

    truth = against_gold(items, dict.fromkeys(items, 1.0)).scores.value(BALANCED_ACCURACY)
    assert truth == pytest.approx(0.8498, abs=5e-5)
    found = []
    for seed in range(400):
        sample = against_gold(*rounds(items, seed, (120, flagged), (80, flagged)))
        boot, small = sample.scores.estimate(BALANCED_ACCURACY), sample.small_sample()
        plain = sample.unweighted().scores.value(BALANCED_ACCURACY)
        found.append((boot.value, plain, boot.low <= truth <= boot.high, small.low <= truth <= small.high))
    weighted, unweighted, covered, covered_small = np.mean(found, axis=0)
    print(f"\nfull {truth:.4f}, weighted {weighted:.4f}, unweighted {unweighted:.4f}")
    print(f"coverage: bootstrap {covered:.1%}, small-sample {covered_small:.1%}")
    assert abs(weighted - truth) < 0.005
    assert abs(unweighted - truth) > 0.02
    assert min(covered, covered_small) > 0.92
