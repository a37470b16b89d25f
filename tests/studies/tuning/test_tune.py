"""``stamp tune``. The stand-in's gains are scripted: these tests show the accounting, and nothing about any model."""

import json
import signal
import subprocess
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.pipeline import read_volume
from stamp_dagster.stats.thresholds import best_cut
from tests.calls.asking import CENT
from tests.standin import content, error
from tests.studies.tuning.builders import (
    DEV_DRAWS,
    HINT,
    OPEN,
    PRIVATE,
    UNSEEN,
    draw_in,
    keys_of,
    recorded,
    script,
    split_volume,
    tuned,
)
from tests.support import STAMP, edit, judge_file, live_volume, write_volume

REWRITE = ("--method", "rewrite", "--rounds", 2)
TEMPLATE = "Grade this.\n\n{question}\n{answer}\n\nReply in JSON."


def times_asked(server):
    return Counter(json.dumps(call.body) for call in server.calls)


def items_of(examples):
    return [int(one["item_id"].rpartition("-")[2]) for one in examples]


def with_chances(chances, fails_over):
    rows = zip(recorded("j", range(DEV_DRAWS)), chances, strict=True)
    return [row | {"probability": p, "verdict": "FAIL" if p > fails_over else "PASS"} for row, p in rows]


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=2, max_size=25))
def test_no_other_cut_has_a_higher_balanced_accuracy(rows):
    scores, failed = np.array([score / 7 for score, _ in rows]), np.array([one for _, one in rows])
    cut = best_cut(scores, failed, np.ones(len(rows)), [], [False, True])
    assert (cut is None) == (len(set(scores)) < 2 or len(set(failed)) < 2)
    if cut:
        every = [(scores >= at) == high for at in np.unique(scores)[1:] for high in (False, True)]
        merit = [fails[failed].mean() - fails[~failed].mean() for fails in (cut.fails(scores), *every)]
        assert merit[0] == pytest.approx(max(merit[1:]))


def test_a_cut_off_on_recorded_probabilities_makes_a_judge_that_reads_them_again(stamp, root, workspace):
    split_volume(root)
    write_volume(root, "v", gradings=recorded("j"))
    found = tuned(stamp)
    assert (found["method"], found["version"], found["gain_shown"]) == ("cut-off", "j-v2", True)
    assert found["scores"]["balanced_accuracy"] == {"before": pytest.approx(2 / 3), "after": 1}
    assert found["gain"]["n"] == DEV_DRAWS
    assert 0.2 < keys_of(root, "j-v2")["fail_threshold"] < 0.35
    assert tuned(stamp) == found  # The same version is not written twice.
    edit(root / "assets/v/volume.toml", '["j"]', '["j", "j-v2"]')
    verdicts = read_volume(workspace, "v").gradings.groupby("judge")["verdict"]
    assert verdicts.agg(lambda own: (own == "FAIL").sum()).to_dict() == {"j": 12, "j-v2": 36}
    assert "already the best" in stamp("tune", "v", "j-v2").out


@pytest.mark.parametrize(("bars", "caught", "left_alone"), [("", 1, 20 / 24), ("left_alone_share = 0.95", 2 / 3, 1)])
def test_a_cut_off_gives_up_balanced_accuracy_to_meet_a_bar(stamp, root, bars, caught, left_alone):
    """Four of the 24 fine answers look worse than eight of the 24 bad ones."""
    split_volume(root, more=f"at_least = {{ {bars} }}")
    chances = [0.5 if i % 12 == 0 else (0.2, 0.4, 0.2, 0.2, 0.9, 0.6)[i % 6] for i in range(DEV_DRAWS)]
    write_volume(root, "v", gradings=with_chances(chances, fails_over=0.8))
    after = {name: own["after"] for name, own in tuned(stamp)["scores"].items()}
    assert (after["caught_share"], after["left_alone_share"]) == pytest.approx((caught, left_alone))


def test_a_cut_off_that_only_fits_noise_is_no_gain(stamp, root):
    split_volume(root)
    write_volume(root, "v", gradings=with_chances(np.random.RandomState(0).rand(DEV_DRAWS), fails_over=0.5))
    assert "No gain was found." in stamp("tune", "v", "j").out


def test_a_cut_off_reads_a_live_judges_scores_from_the_journal_and_pays_for_none(stamp, root, server):
    split_volume(root, server, tail='[reply]\npass_if = ">= 2"')
    server.script = lambda call: content("1" if "WRONG" in call.text else "3" if "is sly" in call.text else "5")
    assert "Run `stamp run v` first" in stamp("tune", "v", "j", status=2).err
    assert not server.calls
    tuned(stamp, "--method", "examples")
    paid = len(server.calls)
    assert tuned(stamp, "--name", "strict")["gain_shown"]
    assert (keys_of(root, "strict")["reply"], len(server.calls)) == ({"pass_if": ">= 4"}, paid)


def test_examples_are_public_mistakes_with_their_notes_and_are_checked_on_other_items(stamp, root, server):
    split_volume(root, server)
    old = (root / "resources/judges/j.toml").read_bytes()
    found = tuned(stamp, "--examples", 4)
    assert (found["method"], found["gain_shown"], found["gain"]["n"]) == ("examples", True, DEV_DRAWS // 2)
    assert (root / "resources/judges/j.toml").read_bytes() == old
    examples = keys_of(root, "j-v2")["example"]
    assert Counter((one["verdict"], "sly" in one["answer"]) for one in examples) == {
        ("FAIL", True): 2,
        ("PASS", False): 2,
    }
    assert all(one["note"].startswith(f"Noted {OPEN}") for one in examples)
    checked = {draw_in(call) // 2 for call in server.calls if "BEGIN EXAMPLE" in call.text}
    assert len(checked) == DEV_DRAWS // 4 and checked.isdisjoint(items_of(examples))
    assert "tune" in stamp("budget").out


def test_no_example_is_shown_with_its_own_item_and_none_may_become_private_or_a_test(stamp, root, server):
    split_volume(root, server)
    tuned(stamp, "--examples", 2)
    edit(root / "assets/v/volume.toml", '["j"]', '["j-v2"]')
    server.calls.clear()
    stamp("tune", "v", "j-v2", "--examples", 1)
    items = items_of(keys_of(root, "j-v2")["example"])
    shown = {draw_in(call): call.text.count("The person's grade") for call in server.calls[:DEV_DRAWS]}
    assert shown == {i: 2 - (i // 2 in items) for i in range(DEV_DRAWS)}
    draws = root / "assets/v/draws.csv"
    before = draws.read_text()
    for changed, said in (("dev,True", "is held out"), ("test,False", "is a test item")):
        draws.write_text(before.replace(f"-item-{items[0]},dev,False", f"-item-{items[0]},{changed}"))
        assert f"example 1 {said} in v" in stamp("check", "v", status=2).err


def test_a_rewrite_shows_a_less_trusted_writer_no_held_out_text(stamp, root, server):
    split_volume(root, server)
    judge_file(root, "writer", server, tail='[settings]\nstop = ["."]')
    found = tuned(stamp, *REWRITE, "--writer", "writer")
    assert (found["gain_shown"], found["gain"]["n"], keys_of(root, "j-v2")["system"]) == (True, DEV_DRAWS // 2, HINT)
    [asked] = [call for call in server.calls if call.body["model"] == "test/writer"]
    assert "is sly" in asked.text and f"Noted {OPEN}" in asked.text and PRIVATE not in asked.text
    assert not {"stop", "response_format"} & asked.body.keys()
    assert not any(UNSEEN in call.text for call in server.calls)


@pytest.mark.parametrize("written", [f"{HINT}\n\n{TEMPLATE}", HINT])
def test_a_rewrite_of_an_own_prompt_is_a_new_file_that_keeps_its_placeholders(stamp, root, server, written):
    split_volume(root, server, prompt="own")
    (root / "resources/prompts").mkdir()
    (root / "resources/prompts/own.txt").write_text(TEMPLATE)
    server.script = lambda call: content(f"```\n{written}\n```") if draw_in(call) is None else script(call)
    assert tuned(stamp, *REWRITE)["files"] == ["resources/judges/j-v2.toml", "resources/prompts/j-v2.txt"]
    assert (root / "resources/prompts/own.txt").read_text() == TEMPLATE
    assert (root / "resources/prompts/j-v2.txt").read_text() == f"{HINT}\n\n{TEMPLATE}"


def test_a_rewrite_that_does_no_better_says_so_and_writes_nothing(stamp, root, server):
    split_volume(root, server)
    server.script = lambda call: content("```\nBe fair.\n```") if draw_in(call) is None else script(call)
    said = stamp("tune", "v", "j", *REWRITE)
    assert "No gain was found." in said.out and "No file was written." in said.out and "Round 2 of 2" in said.err
    assert [path.name for path in (root / "resources/judges").glob("j*")] == ["j.toml"]


def test_a_version_that_gains_by_giving_no_verdict_is_no_gain(stamp, root, server):
    def evade(call):
        return content("No idea.") if "BEGIN EXAMPLE" in call.text and draw_in(call) % 4 == 0 else script(call)

    split_volume(root, server)
    server.script = evade
    found = tuned(stamp)
    assert found["gain"]["low"] > 0 and found["lost"] and not found["gain_shown"]


def test_a_killed_rewrite_resumes_and_repeats_only_the_calls_in_flight(stamp, root, server):
    def kill_in_the_search(call):
        if len(server.calls) == DEV_DRAWS + 15:
            process.kill()
        return script(call)

    split_volume(root, server, concurrency=3)
    server.script, server.latency = kill_in_the_search, 0.01
    with subprocess.Popen([*STAMP, "tune", "v", "j", *map(str, REWRITE)], cwd=root) as process:
        assert process.wait() == -signal.SIGKILL
    assert any(draw_in(call) is None for call in server.calls)
    found = tuned(stamp, *REWRITE)
    assert found["complete"] and found["gain_shown"]
    assert 1 <= len(server.calls) - len(times_asked(server)) <= 3
    assert len(times_asked(server)) == 2 * DEV_DRAWS + 1  # Each version on each draw, and the writer once.


def test_a_cap_stops_a_rewrite_with_the_best_version_so_far_and_a_higher_one_lets_it_finish(stamp, root, server):
    plan = split_volume(root, server, top="exploratory = true\ncap_usd = 0.85\nhalt_at = 1", **CENT) / "volume.toml"
    judge_file(root, "writer", server, price=(0, 10))
    server.cost = 0.01
    found = tuned(stamp, *REWRITE, "--writer", "writer", status=3)
    assert (found["complete"], found["gain"]["value"], keys_of(root, "j-v2")["system"]) == (False, None, HINT)
    assert 0.8 < server.bill_usd <= 0.85
    edit(plan, "0.85", "5")
    found = tuned(stamp, *REWRITE, "--writer", "writer")
    assert (found["version"], found["gain_shown"], set(times_asked(server).values())) == ("j-v2", True, {1})


def test_a_writers_outage_gives_no_advice_that_is_for_a_run(stamp, root, server):
    split_volume(root, server)
    server.script = lambda call: error(500) if draw_in(call) is None else script(call)
    said = stamp("tune", "v", "j", *REWRITE, status=3).err
    assert "Calls to j kept failing." in said and "The same `stamp tune` goes on" in said
    assert "the volume again" not in said and "stamp record" not in said


def test_a_judge_that_may_not_see_held_out_text_is_tuned_without_it(stamp, root, server):
    split_volume(root, server, terms="unknown")
    assert tuned(stamp, *REWRITE)["gain_shown"]
    assert not any(PRIVATE in call.text for call in server.calls)


def test_refusals_name_their_cause_and_make_no_call(stamp, root, server):
    def refused(*arguments):
        return stamp("tune", *arguments, status=2).err

    split_volume(root, server, top="cap_usd = 5")
    live_volume(root, "whole")
    assert "Add [split]" in refused("whole", "j")
    assert "is not a judge in v" in refused("v", "k")
    assert "set exploratory = true" in refused("v", "j")
    assert "--name" in refused("v", "j", "--name", "../j")
    judge_file(root, "j", kind="rules", model=None, price=None, tail='[[rule]]\npattern = "WRONG"\nverdict = "FAIL"')
    split_volume(root)
    assert "only a chat model's prompt" in refused("v", "j", "--method", "examples")
    assert "no score or probability" in refused("v", "j")
    assert not server.calls
