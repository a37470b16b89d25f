"""The drift watch, against the stand-in and in simulation."""

import json
import shutil

import pytest
from scipy.stats import binomtest

from benchmarks.drift import Design, share_with_alarm
from tests.standin import content, default_script, error
from tests.studies.collection.conftest import number_of
from tests.support import edit, figures_of, judge_file, live_volume

CENT = 0.01


def watch_under(root, cap_usd):
    with (root / "assets/v/volume.toml").open("a") as plan:
        plan.write(f"[watch]\njudges = ['j']\ncap_usd = {cap_usd}\n")


def test_a_check_is_fresh_capped_apart_and_raises_an_alarm_that_stands_until_a_person_decides(stamp, root, server):
    server.cost = CENT
    judge_file(root, "j", server, price=(0, 100))
    live_volume(root, n=60, seated=["j"], candidates=[], top="cap_usd = 0.70", draw=lambda i: {"held_out": i == 59})
    stamp("seal", "v", "--by", "me")
    assert "watches no judge" in stamp("watch", "v", status=2).err
    stamp("run")
    before = figures_of(root, "v")
    watch_under(root, 0.30)
    shutil.rmtree(root / ".stamp")

    def check(status=0):
        """With the number of calls that it made."""
        calls = len(server.calls)
        done = stamp("watch", "v", "--json", status=status)
        return json.loads(done.out)["judges"][0] | {"calls": len(server.calls) - calls, "said": done.err}

    halted = check(status=3)
    assert halted["calls"] <= 30 and "Raise cap_usd in assets/v/volume.toml, under [watch]" in halted["said"]
    assert "cost $0.59 in the trial. Suggested cap under [watch]: cap_usd = 0.70." in stamp("check", "v").out
    edit(root / "assets/v/volume.toml", "0.3", "0.7")
    steady = check()
    assert (halted["calls"] + steady["calls"], steady["alarm"], steady["cost_usd"]) == (59, False, pytest.approx(0.59))
    assert not any("<59>" in call.text for call in server.calls)

    server.script = lambda call: content(default_script(call), model="test/j-2")
    swapped = check()
    assert (swapped["calls"], swapped["changes"]) == (59, [{"of": "model", "then": ["test/j"], "now": ["test/j-2"]}])
    server.script = lambda call: error(500)
    down = check(status=3)
    assert not down["alarm"] and "the volume again" not in down["said"]
    server.script = lambda call: error(429, retry_after="900")
    assert "asks for a wait of 900 s" in check(status=3)["said"]
    server.script = lambda call: "PASS" if number_of(call) < 36 else default_script(call)
    fails, passes = check(status=1)["piles"]
    assert (fails["pile"], fails["n"], fails["right_now"], fails["alarm"], passes["alarm"]) == (
        "FAIL",
        20,
        8,
        True,
        False,
    )
    assert fails["p"] == pytest.approx(binomtest(12, 12, alternative="greater").pvalue)

    server.script = default_script
    assert "No alarm on j." in stamp("watch", "v").out
    alarm = "It caught 8 of 20 FAILs, against 20 in its trial."
    assert alarm in stamp("seat", "list").out
    index = (root / "reports/index.html").read_text()
    assert alarm in index and "needs a decision on a drift alarm" in index and "is now test/j-2" in index
    stamp("run")
    assert figures_of(root, "v") == before
    assert "$0.59 of a $0.70 cap" in stamp("budget", "v").out.partition("v:watch-")[2]
    assert json.loads(stamp("sql", "SELECT count(*) n FROM drift_checks WHERE alarm = 'true'", "--json").out) == {
        "n": 1
    }
    assert alarm in stamp("seat", "review", "j", "--volume", "v", "--by", "me", "--why", "The service is mended.").out
    assert alarm not in stamp("seat", "list").out

    (root / "resources/budget.toml").write_text(f"cap_usd = {server.bill_usd + 0.2:.2f}\nhalt_at = 1")
    halted = check(status=3)
    assert halted["calls"] == 20 and "resources/budget.toml" in halted["said"]


def test_a_pile_has_a_fixed_hundred_draws_and_replies_that_turn_unreadable_raise_an_alarm(stamp, root, server):
    judge_file(root, "j", server)
    live_volume(root, n=180, seated=["j"], candidates=[])
    watch_under(root, 5)
    assert "Run `stamp run v` first" in stamp("watch", "v", status=2).err
    assert not server.calls
    stamp("run")
    samples = []
    for script, status in ((default_script, 0), (lambda call: content("Hard to say."), 1)):
        server.calls.clear()
        server.script = script
        said = stamp("watch", "v", status=status).out
        samples.append({number_of(call) for call in server.calls})
    assert samples[0] == samples[1] and len(samples[0]) == 60 + 100
    assert "It gave no usable verdict on 160 of 160 draws" in said
    stamp("seat", "keep", "j", "--volume", "v", "--by", "me", "--why", "Its format is mended.")
    assert "Drift alarm" not in stamp("seat", "list").out


def test_a_steady_judge_seldom_raises_an_alarm_and_a_real_fall_is_seen():
    assert share_with_alarm(Design(caught=0.7, left_alone=0.75), studies=100) <= 0.05
    assert share_with_alarm(Design(caught_later=0.53), studies=200) >= 0.7


def test_labels_that_favoured_the_judges_fails_raise_no_false_alarm():
    enriched = {"caught": 0.7, "left_alone": 0.75, "enrichment": 3}
    assert share_with_alarm(Design(**enriched), studies=40) <= 0.05
    assert share_with_alarm(Design(**enriched, weights_kept=False), studies=40) > 0.2
