"""The by-item bootstrap against scipy.stats.bootstrap: 10,000 items and 20,000 resamples."""

import time

import numpy as np
from scipy import stats

from stamp_dagster.stats.agreement import Floats, balanced_accuracy, cell_of
from stamp_dagster.stats.bootstrap import ItemPatterns, percentile_interval, sum_by_item

ITEMS, RESAMPLES = 10_000, 20_000


def statistic(*columns: Floats, axis: int) -> Floats:
    return balanced_accuracy(np.stack([column.sum(axis=axis) for column in columns], axis=-1))


def main() -> None:
    random = np.random.RandomState(0)
    items = np.repeat(np.arange(ITEMS), random.choice([1, 2, 3, 4], ITEMS, p=[0.12, 0.42, 0.31, 0.15]))
    person = random.rand(len(items)) < 0.115
    judge = person == (random.rand(len(items)) < np.where(person, 0.7, 0.79))
    by_item = sum_by_item(items, np.eye(4)[cell_of(person, judge)])
    columns = tuple(np.ascontiguousarray(by_item.T))

    start = time.perf_counter()
    ours = percentile_interval(balanced_accuracy(ItemPatterns.of(by_item).resample_sums(resamples=RESAMPLES, seed=1)))
    middle = time.perf_counter()
    theirs = stats.bootstrap(
        columns, statistic, paired=True, n_resamples=RESAMPLES, batch=100, method="percentile", rng=1
    ).confidence_interval
    end = time.perf_counter()

    assert ours is not None
    print(f"stamp: {middle - start:.3f} s, {ours.low:.4f} to {ours.high:.4f}")
    print(f"scipy: {end - middle:.3f} s, {theirs.low:.4f} to {theirs.high:.4f}")
    print(f"ratio: {(end - middle) / (middle - start):.1f}")


if __name__ == "__main__":
    main()
