"""Differences and ranks between answering models."""

import json

import numpy as np
import pytest
from scipy import stats

from benchmarks.model_ranks import Design, coverage, simulate
from stamp_dagster.stats.pass_rate import corrected_rate, difference_interval, plain_rate
from tests.support import figures_of, write_volume


def test_the_corrected_difference_covers_the_truth_where_a_favouring_judges_own_does_not():
    found = coverage(Design(), studies=150)
    assert found["corrected"] >= 0.92 and found["judge alone"] < 0.5
    assert found["width"] < 1


def test_the_rank_intervals_hold_for_all_models_together():
    assert coverage(Design(means=(-0.5,) * 4), studies=60)["all ranks"] >= 0.93


def test_labels_on_whole_items_are_not_taken_for_a_sample_of_other_draws():
    """By luck this study labels so many items that their weights add up to far more than its draws."""
    assert simulate(Design(means=(-0.5,) * 5), seed=105)["pass_rate/difference/j/a/b"].value is not None


def test_a_difference_in_scores_agrees_with_the_paired_t_interval():
    random = np.random.RandomState(1)
    hard = 0.1 * random.randn(400)
    a, b = (mean + hard + 0.05 * random.randn(400) for mean in (0.55, 0.5))
    ours = difference_interval(*(plain_rate(np.arange(400), one, np.ones(400)) for one in (a, b)))
    assert (ours.low, ours.high) == pytest.approx(tuple(stats.ttest_rel(a, b).confidence_interval()), abs=3e-4)


def test_models_that_agree_on_every_item_still_have_an_interval_of_some_width():
    for passed in (np.arange(100) < 50, np.ones(100, dtype=bool)):
        rate = plain_rate(np.arange(100), passed, np.ones(100))
        assert 0.02 < difference_interval(rate, rate).high < 0.05


def test_a_corrected_mean_score_equals_ppi_pys():
    from ppi_py import ppi_mean_pointestimate

    random = np.random.RandomState(2)
    scores = random.randint(1, 6, 500).astype(float)
    judged = np.clip(scores + random.randint(-1, 3, 500), 1, 5)
    ours = corrected_rate(np.arange(500), (judged - 1) / 4, np.arange(500) < 100, (scores - 1) / 4, np.ones(500))
    theirs = ppi_mean_pointestimate(scores[:100], judged[:100], judged[100:])
    assert 1 + 4 * ours.value == pytest.approx(float(np.squeeze(theirs)), abs=1e-9)


def test_the_report_and_the_command_say_that_the_judge_alone_would_reverse_the_order(stamp, root):
    """The judge passes nearly all that its own model wrote. Model c has no labels."""
    from ppi_py import ppi_mean_pointestimate

    random = np.random.RandomState(3)
    true = {name: random.rand(300) < rate for name, rate in (("a", 0.8), ("vendor/b", 0.5), ("c", 0.6))}
    judged = {name: passed == (random.rand(300) < 0.9) for name, passed in true.items()}
    judged["vendor/b"] |= random.rand(300) < 0.85

    def rows(verdicts, n, **who):
        cells = ((f"{name}-{i}", own[i]) for name, own in verdicts.items() for i in range(n))
        return [{"draw_id": draw, "verdict": "PASS" if passed else "FAIL", **who} for draw, passed in cells]

    write_volume(
        root,
        "v",
        plan="[judges]\nseated = ['b']\n[intake]\nresamples = 1000",
        draws=[{"draw_id": f"{name}-{i}", "item_id": i, "model": name} for name in true for i in range(300)],
        labels=rows({name: true[name] for name in ("a", "vendor/b")}, 100, labeller="ref"),
        gradings=rows(judged, 300, judge="b"),
    )
    printed = stamp("run").out
    assert (
        "a comes first of 2 models. That is more than luck would explain. b alone would have given another order"
        in printed
    )
    assert "Not ranked, for want of labels or verdicts: c." in printed
    page = (root / "reports/v/index.html").read_text()
    assert "b grades its own model" in page and "pass rate with its interval, from the first in rank" in page
    figures = figures_of(root, "v")
    ranks = [[figures[f"pass_rate/rank/b/{name}"].get(key) for key in ("value", "low", "high")] for name in true]
    assert ranks == [[1, 1, 1], [2, 2, 2], [None] * 3]
    theirs = {}
    for name in ("a", "vendor/b"):
        given = (one.astype(float) for one in (true[name][:100], judged[name][:100], judged[name][100:]))
        theirs[name] = float(np.squeeze(ppi_mean_pointestimate(*given)))
        assert figures[f"pass_rate/corrected/b/{name}"]["value"] == pytest.approx(theirs[name], abs=1e-12)

    said = json.loads(stamp("compare", "v", "vendor/b", "a", "--models", "--json").out)
    assert said["difference"]["value"] == pytest.approx(theirs["vendor/b"] - theirs["a"])
    assert said["difference"]["high"] == pytest.approx(-figures["pass_rate/difference/b/a/vendor/b"]["low"])
    assert said["raw_difference"]["value"] == pytest.approx(judged["vendor/b"].mean() - judged["a"].mean())
    assert said["labels_difference"]["value"] == pytest.approx(true["vendor/b"][:100].mean() - true["a"][:100].mean())
    assert [said[name]["n"] for name in ("difference", "raw_difference", "labels_difference")] == [600, 600, 200]
    assert (said["better"], said["another_order"], said["own_answers"]) == ("a", True, ["vendor/b"])
    assert "There is no corrected difference. c: " in stamp("compare", "v", "a", "c", "--models").out
    assert "To compare models, add --models" in stamp("compare", "v", "a", "c", status=2).err
    assert "'d' has no prose answer" in stamp("compare", "v", "a", "d", "--models", status=2).err


def test_scores_are_ranked_in_their_own_units_and_verify(stamp, root):
    scores = {(name, i): 2 + i % 2 + (name == "a") for name in "ab" for i in range(40)}
    verdicts = [{"draw_id": f"{name}{i}", "verdict": score} for (name, i), score in scores.items()]
    write_volume(
        root,
        "v",
        plan="[judges]\nseated = ['j']\n[criteria.q]\nscale = 'score'\nlow = 1\nhigh = 5",
        draws=[{"draw_id": f"{name}{i}", "item_id": i, "model": name, "held_out": i < 3} for name, i in scores],
        labels=[row | {"labeller": "ref"} for row in verdicts if int(row["draw_id"][1:]) < 20],
        gradings=[row | {"judge": "j", "verdict": row["verdict"] + 1} for row in verdicts],
    )
    stamp("run")
    for name, value in {"raw/j/a": 4.5, "corrected/j/a": 3.5, "difference/j/a/b": 1, "rank/j/b": 2}.items():
        said = json.loads(stamp("explain", "v", f"criteria/q/pass_rate/{name}", "--json").out)
        assert (said["value"], said["formula_gives"]) == pytest.approx((value, value))
    stamp("publish", "v", "--by", "me")
    assert "figures were recomputed" in stamp("verify", "v").out
