import krippendorff
import numpy as np
import pytest
from scipy import stats

from stamp_dagster.stats.labellers import Votes, alpha, benjamini_yekutieli, p_below


@pytest.mark.parametrize("metric", ["nominal", "interval"])
@pytest.mark.parametrize("seed", range(10))
def test_alpha_is_the_krippendorff_packages_with_gaps_and_ties(metric, seed):
    random = np.random.RandomState(seed)
    labels = np.clip(random.randint(5, size=40) + random.randint(-1, 2, size=(random.randint(2, 7), 40)), 0, 4) / 2
    labels[random.rand(*labels.shape) < 0.3] = np.nan
    given = ~np.isnan(labels)
    votes = Votes(np.nonzero(given)[1], labels[given], 40, numeric=metric == "interval")
    ours = alpha(votes.alpha_terms()[votes.cast > 1].sum(axis=0), numeric=votes.numeric)
    assert ours == pytest.approx(krippendorff.alpha(labels, level_of_measurement=metric), abs=1e-12)


def test_the_alt_tests_two_parts_are_scipys():
    random = np.random.RandomState(0)
    differences = random.choice([-1.0, 0, 1], 50, p=[0.1, 0.7, 0.2])
    theirs = stats.ttest_1samp(differences, 0.2, alternative="less").pvalue
    assert p_below(differences, np.full(50, 3.0), 0.2) == pytest.approx(theirs)
    p_values = random.rand(7) ** 4
    assert benjamini_yekutieli(p_values) == pytest.approx(stats.false_discovery_control(p_values, method="by"))
