import numpy as np
import pytest
from scipy.stats import somersd
from sklearn.metrics import roc_auc_score

from stamp_dagster.stats.ranks import concordance_tally


def table(seed):
    random = np.random.RandomState(seed)
    n = random.randint(8, 60)
    reference = random.randint(random.randint(2, 9), size=n).astype(float)
    judged = np.round(reference + 3 * random.randn(n), random.randint(2))
    return random.randint(n // 2, size=n), reference, judged, random.randint(1, 4, size=n)


@pytest.mark.parametrize("seed", range(20))
def test_concordance_is_scipys_somers_d_and_a_weight_is_a_repeated_draw(seed):
    items, reference, judged, weights = table(seed)
    right, asked = concordance_tally(items, reference, judged, weights.astype(float)).sums
    repeated = (np.repeat(values, weights) for values in (reference, judged))
    assert right / asked == pytest.approx((1 + somersd(*repeated).statistic) / 2, abs=1e-12)


def test_on_two_levels_it_is_the_area_under_the_roc_curve():
    items, reference, judged, weights = table(1)
    passed = reference > np.median(reference)
    right, asked = concordance_tally(items, passed * 1.0, judged, weights / 7).sums
    assert right / asked == pytest.approx(roc_auc_score(passed, judged, sample_weight=weights))


def test_an_items_row_is_what_the_sums_lose_without_it():
    items, *columns = table(2)
    tally = concordance_tally(items, *columns)
    for item, lost in zip(np.unique(items), tally.by_item, strict=True):
        rest = concordance_tally(*(values[items != item] for values in (items, *columns)))
        assert rest.sums == pytest.approx(tally.sums - lost)
