"""The planner against simulations that share none of its code but the real test."""

import numpy as np
import pandas as pd
import pytest

from stamp_dagster.core.selection import Selection
from stamp_dagster.scales.pass_fail import BALANCED_ACCURACY
from stamp_dagster.stats import small_sample
from stamp_dagster.stats.agreement import cell_of
from stamp_dagster.stats.power import Population, SimulatedTest, items_needed
from stamp_dagster.studies.intake.comparison import Comparison
from tests.support import ROOT, WholePlan

STUDIES = 800


def shown(items, person, judge, weights=None, interval="bootstrap"):
    if min(len(set(items[person])), len(set(items[~person]))) < 5:
        return False
    weights = np.ones(len(items)) if weights is None else weights
    if interval != "bootstrap":
        return small_sample.balanced_accuracy_interval(items, person, judge, weights).low > 0.5
    plan = WholePlan(seed=int(person.sum() * 1000 + judge.sum()), intake={"resamples": 1000})
    comparison = Comparison(items, person, judge, weights, Selection(pd.RangeIndex(len(items))), plan)
    return comparison.scores.estimate(BALANCED_ACCURACY).low > 0.5


def clustered(random, items, mean, correlation):
    scale = 1 / correlation - 1
    return random.rand(len(items)) < random.beta(mean * scale, (1 - mean) * scale, items.max() + 1)[items]


def guessed(fail_rate, caught, left_alone, draws):
    return Population.guessed(
        fail_rate=fail_rate,
        caught=caught,
        left_alone=left_alone,
        draws_per_item=draws,
        fail_correlation=0.5,
        judge_correlation=0.4,
    )


@pytest.mark.parametrize(
    ("fail_rate", "caught", "left_alone", "draws", "interval"),
    [
        (0.115, 0.5, 0.79, 3, "bootstrap"),
        (0.115, 0.9, 0.95, 2, "bootstrap"),
        (0.3, 0.55, 0.55, 1, "bootstrap"),
        (0.002, 0.9, 0.9, 1, "bootstrap"),
        (0.115, 0.7, 0.79, 3, "small-sample"),
    ],
)
def test_the_promise_from_guesses_holds(fail_rate, caught, left_alone, draws, interval):
    trial = SimulatedTest(seed=1, small_sample=interval != "bootstrap")
    needed, _ = items_needed(guessed(fail_rate, caught, left_alone, draws), trial, 0.8)
    random, items, wins = np.random.RandomState(2), np.repeat(np.arange(needed), draws), 0
    for _ in range(STUDIES):
        person = clustered(random, items, fail_rate, 0.5)
        judge = np.where(person, clustered(random, items, caught, 0.4), ~clustered(random, items, left_alone, 0.4))
        wins += shown(items, person, judge, interval=interval)
    print(f"\n{needed} items: {wins / STUDIES:.1%}")
    assert wins / STUDIES == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize("weight_of_passed", [1, 3])
def test_the_promise_for_j_c_on_vol003_holds(weight_of_passed):
    draws, labels, gradings = (pd.read_csv(ROOT / f"assets/vol003/{n}.csv") for n in ("draws", "labels", "gradings"))
    table = draws.merge(labels).merge(gradings.query("judge == 'J-C' and repeat == 0"), on="draw_id")
    items = pd.factorize(table["item_id"])[0]
    person, judge = ((table[column] == "FAIL").to_numpy() for column in ("verdict_x", "verdict_y"))
    weights = np.where(judge, 1.0, weight_of_passed)
    needed, _ = items_needed(Population.observed(items, cell_of(person, judge), weights), SimulatedTest(seed=1), 0.8)
    random, members, wins = np.random.RandomState(3), [np.flatnonzero(items == n) for n in range(35)], 0
    for _ in range(STUDIES):
        picked = [members[n] for n in random.randint(35, size=needed)]
        rows = np.concatenate(picked)
        wins += shown(np.repeat(np.arange(needed), list(map(len, picked))), person[rows], judge[rows], weights[rows])
    print(f"\n{needed} items: {wins / STUDIES:.1%}")
    assert wins / STUDIES == pytest.approx(0.8, abs=0.05)


def test_no_number_of_labels_is_promised_for_a_coin_or_for_a_lead_too_small_to_find():
    assert items_needed(guessed(0.2, 0.5, 0.5, 2), SimulatedTest(seed=1), 0.8) == (None, [])
    needed, curve = items_needed(guessed(0.2, 0.501, 0.5, 2), SimulatedTest(seed=1), 0.8)
    assert needed is None
    assert curve[-1][0] == pytest.approx(50_000, abs=1)
