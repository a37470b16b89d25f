"""``stamp compare``, and the report's ranking."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from benchmarks.tuning import coverage, useless_passes
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.ranking.figures import pair_figures, pairing_of
from tests.standin import content
from tests.support import SHARED, edit, figures_of, judge_file, live_volume, needs_shared, small_volume, write_volume


def pair_in(workspace, a, b, name="v"):
    volume = read_volume(workspace, name)
    evidence = Evidence(volume.draws, volume.labels, volume.gradings)
    return pair_figures(volume.study, pairing_of(volume.study, evidence, a, b), a, b)


def test_it_gives_the_difference_the_draws_the_reasons_and_the_cost(stamp, root, server):
    def script(call):
        number = int(call.text.partition("Answer <")[2].partition(">")[0])
        if call.body["model"] == "test/dear":
            verdict = "FAIL" if "WRONG" in call.text or number == 1 else "PASS"
            return content(json.dumps({"reason": "I looked \x1b[31mhard.", "verdict": verdict}), cost=0.0004)
        said = json.dumps({"reason": "A glance.", "verdict": "FAIL" if number % 12 == 0 else "PASS"})
        return content("Pardon?" if number == 2 else said, cost=0.0001)

    server.script = script
    for judge in ("dear", "cheap", "twin"):
        judge_file(root, judge, server)
    folder = live_volume(
        root, n=60, candidates=["cheap", "dear", "twin"], intake="steadiness_draws = 0\nresamples = 1000"
    )
    assert "stamp run v" in stamp("compare", "v", "dear", "cheap", status=2).err
    assert "dear has the highest score. It is shown to be better than cheap and twin." in stamp("run").out
    made = len(server.calls)
    found = json.loads(stamp("compare", "v", "dear", "cheap", "--json").out)
    difference = found["difference"]
    assert (difference["value"], difference["n"]) == (pytest.approx((15 / 20 - 1 / 39) / 2), 59)
    assert 0 < difference["low"] < difference["value"] < difference["high"]
    assert (found["only_a_right"], found["only_b_right"], found["better"]) == (15, 1, "dear")
    assert found["judges"]["cheap"] == {"score": 0.625, "unusable": 1, "usd_per_thousand": pytest.approx(0.1 * 61 / 60)}
    assert (found["draws"][-1]["draw_id"], found["draws"][-1]["reasons"]["cheap"]) == ("v-00001", "A glance.")
    said = stamp("compare", "v", "cheap", "dear").out
    assert "dear is better." in said and "and 10 more" in said and "I looked" in said and "\x1b" not in said
    assert "Neither is shown to be better." in stamp("compare", "v", "cheap", "twin").out
    assert len(server.calls) == made

    figures = figures_of(root, "v")
    ranked = figures["compare/cheap/dear/difference"]
    assert (ranked["value"], ranked["low"]) == pytest.approx((-difference["value"], -difference["high"]))
    assert ranked["p_holm"] == pytest.approx(3 * difference["p"]) and ranked["shown"]
    assert not figures["compare/cheap/twin/difference"]["shown"]
    page = (root / "reports/v/index.html").read_text()
    assert "Which judge is better?" in page and "Dollars for 1,000 draws" in page

    assert "is not a judge in v" in stamp("compare", "v", "dear", "chep", status=2).err
    assert "named twice" in stamp("compare", "v", "dear", "dear", status=2).err
    edit(folder / "labels.csv", "v-00001,ref,PASS", "v-00001,ref,FAIL")
    assert "stale" in stamp("compare", "v", "dear", "cheap", status=2).err


def test_judges_that_never_differ_still_have_an_interval(root, workspace):
    rows = pd.read_csv(small_volume(root, "v") / "gradings.csv")
    write_volume(root, "v", gradings=pd.concat([rows, rows.assign(judge="twin")]).to_dict("records"))
    difference = pair_in(workspace, "sharp", "twin")["difference"]
    assert difference.low < difference.value == 0 < difference["high"] and difference["p"] == 1


@needs_shared
def test_on_nq301_it_agrees_with_a_paired_bootstrap_over_items(root, workspace):
    folder = shutil.copytree(SHARED / "nq301", root / "assets/v")
    (folder / "volume.toml").write_text('[intake]\nreference = "gold"\n')
    found = pair_in(workspace, "gpt-4", "bem")

    draws, labels, gradings = (pd.read_csv(folder / f"{name}.csv") for name in ("draws", "labels", "gradings"))
    said = pd.concat([labels.rename(columns={"labeller": "judge"}), gradings]).pivot(
        index="draw_id", columns="judge", values="verdict"
    )[["gold", "gpt-4", "bem"]]
    said = said[said.isin(["PASS", "FAIL"]).all(axis=1)]
    items = pd.factorize(draws.set_index("draw_id")["item_id"][said.index])[0]
    gain = (said["gpt-4"] == said["gold"]).to_numpy(int) - (said["bem"] == said["gold"]).to_numpy(int)
    piles = [(said["gold"] == value).to_numpy() for value in ("PASS", "FAIL")]

    def difference(times):
        return sum(np.average(gain[pile], weights=times[items][pile]) for pile in piles) / 2

    count, random = items.max() + 1, np.random.default_rng(1)
    resampled = [difference(np.bincount(random.integers(count, size=count), minlength=count)) for _ in range(10_000)]
    ours = found["difference"]
    assert (ours.value, ours.n) == (pytest.approx(difference(np.ones(count))), len(said))
    assert (ours.low, ours["high"]) == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.002)
    assert (found["only_a_right"].value, found["only_b_right"].value) == ((gain > 0).sum(), (gain < 0).sum())


def test_in_a_few_simulated_studies_the_split_stops_a_lucky_version_and_the_interval_holds():
    """``benchmarks.tuning`` has the full simulation."""
    with_split, without = pd.DataFrame(map(useless_passes, range(12))).sum()
    assert with_split <= 1 < without
    assert 0.9 <= coverage("pass-fail", [200], studies=40, large=20_000)[200].mean() < 1
