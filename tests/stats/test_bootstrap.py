import numpy as np
import pytest
from scipy import stats

from stamp_dagster.stats.agreement import balanced_accuracy
from stamp_dagster.stats.bootstrap import ItemPatterns, percentile_interval, sum_by_item


def interval(by_item, seed=1):
    return percentile_interval(balanced_accuracy(ItemPatterns.of(by_item).resample_sums(resamples=20_000, seed=seed)))


def test_the_interval_matches_scipys_bootstrap_over_items():
    by_item = np.random.RandomState(0).poisson([0.5, 0.2, 0.3, 2], (200, 4)).astype(float)
    theirs = stats.bootstrap(
        (np.arange(200),),
        lambda picked, axis: balanced_accuracy(by_item[picked].sum(axis=-2)),
        n_resamples=20_000,
        batch=1000,
        method="percentile",
        rng=1,
    ).confidence_interval
    ours = interval(by_item)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs), abs=0.003)


def test_resamples_without_a_fail_are_dropped_and_counted():
    by_item = np.array([[1.0, 0, 0, 0]] + [[0, 0, 0, 1]] * 9)
    assert interval(by_item).dropped / 20_000 == pytest.approx(0.9**10, abs=0.01)


def test_neither_the_order_of_rows_nor_the_names_of_items_changes_one_bit():
    random = np.random.RandomState(3)
    items, terms = random.randint(40, size=300), np.eye(4)[random.randint(4, size=300)] / random.rand(300, 1)
    order, names = random.permutation(300), random.permutation(40)
    assert interval(sum_by_item(items, terms)) == interval(sum_by_item(names[items][order], terms[order]))


def test_the_seed_matters():
    by_item = np.random.RandomState(0).poisson(1, (50, 4)).astype(float)
    assert interval(by_item, seed=1) != interval(by_item, seed=2)
