"""From a bank to graded draws, against the stand-in."""

import json
import shutil
import subprocess

import pytest

import stamp_dagster
from tests.standin import content, error, hang
from tests.studies.collection.conftest import answering, number_of
from tests.support import STAMP, bank_volume, edit, figures_of, judge_file, model_file, wait_for, write_csv

CENT = 0.01


def label(root, draws):
    rows = [
        {"draw_id": draw, "labeller": "ref", "verdict": "FAIL" if "WRONG" in answer else "PASS"}
        for draw, answer in zip(draws["draw_id"], draws["answer"], strict=True)
    ]
    write_csv(root / "assets/v/labels.csv", rows)


def test_a_sealed_bank_is_answered_graded_labelled_ranked_and_published_and_nothing_is_bought_twice(
    stamp, root, service
):
    def row(i):
        return {"question": f"Question <{i}>?" + " SECRET" * (i == 3), "held_out": i == 3, "criterion": "KEY"}

    bank_volume(
        root,
        n=12,
        top="cap_usd = 5",
        more="draws = 2\n[attack]\nfailed_by = 'j'\nsample = 2\nlines = ['note']",
        row=row,
    )
    assert "calls no model or judge" in stamp("run", status=2).err
    with pytest.warns(UserWarning, match="until it is sealed|attack sample"):
        before = stamp_dagster.check("v")
    assert before["calls"].to_dict() == {"model:a": 24, "model:b": 22, "j": 46 + 4}
    assert "no prose answer to label yet" in stamp("label", "draw", "v", "--size", "4", status=2).err
    stamp("seal", "v", "--by", "me")
    assert "By j alone, a comes first of 2 models." in stamp("run").out
    assert [len(service.asked(name)) for name in "abj"] == [24, 22, 46 + 4]
    assert service.bill_usd <= before["worst_usd"].sum()
    assert service.asked("a")[0].body["messages"] == [{"role": "user", "content": "Question <0>?"}]
    assert "response_format" not in service.asked("a")[0].body
    assert not any("SECRET" in call.text for call in service.asked("b"))
    assert not any("KEY" in call.text for name in "ab" for call in service.asked(name))

    draws = stamp_dagster.load_tables("v")["draws"]
    assert draws.set_index("draw_id").loc["q2/b/1", ["model", "answer"]].tolist() == [
        "b",
        "test/b says that 2 is WRONG.",
    ]
    assert "Round 1: 4 draws" in stamp("label", "draw", "v", "--size", "4").out
    label(root, draws)
    shutil.rmtree(root / ".stamp")
    stamp("run")
    assert len(service.calls) == 96
    figures = figures_of(root, "v")
    assert (figures["answers/b/answered"]["value"], figures["answers/b/answered"]["withheld"]) == (22, 2)
    assert figures["screen/flagged"]["n"] == 46
    rank = figures["pass_rate/rank/j/b"]
    assert (rank["value"], rank["corrected"], rank["exploratory"]) == (2, True, False)
    # On the eleven items that both answered, a is wrong on three and b on six.
    assert figures["pass_rate/difference/j/a/b"]["value"] == pytest.approx(3 / 11)
    assert figures["spend/usd"]["value"] == pytest.approx(service.bill_usd)

    said = json.loads(stamp("explain", "v", "answers/a/answered", "--json").out)
    assert (len(said["draws"]), len(said["attempts"])) == (24, 24)
    assert "says that 2" in json.dumps(said) and "says that 3" not in json.dumps(said)
    for name in (one for one in figures if one.startswith(("pass_rate/", "answers/"))):
        said = json.loads(stamp("explain", "v", name, "--json").out)
        assert said["formula_gives"] == pytest.approx(said["value"]) and said["counts"]["draws"], name
    stamp("publish", "v", "--by", "me")
    assert "figures were recomputed" in stamp("verify", "v").out
    for path in (*(root / "record/published").rglob("*.*"), *(root / "reports").rglob("*.*")):
        assert not any(word in path.read_text() for word in ("SECRET", "says that 3", "q3/")), path

    edit(root / "assets/v/bank.csv", "Question <5>?", "Question <55>?")
    assert "have a label or a recorded verdict, but the record has no answer" in stamp("run", status=2).err
    edit(root / "assets/v/bank.csv", "Question <55>?", "Question <5>?")
    edit(root / "resources/models/a.toml", "The tests", "Someone else")
    assert "model a: maker was" in stamp("run", status=2).err


def test_a_failed_call_is_never_graded_and_a_cut_off_answer_is_marked(stamp, root, service):
    faults = {
        0: error(500),
        1: content("It is WRO", "length"),
        2: content("<think>Hm", "length"),
        3: content("", "content_filter"),
        4: content("<think>WRONG?</think>Fine."),
    }
    service.script = lambda call: (call.body["model"] == "test/a" and faults.get(number_of(call))) or answering(call)
    bank_volume(root, models=["a"], more="[attack]\nfailed_by = 'j'\nlines = ['note']")
    assert "stamp record unusable v DRAW --judge model:a" in stamp("run", status=3).err
    figures = figures_of(root, "v")
    assert figures["answers/a/answered"]["by_cause"] == {"cut_off": 1, "outage": 1, "refused": 1}
    assert (figures["pass_rate/raw/j/a"]["value"], figures["pass_rate/raw/j/a"]["n"]) == (1, 3)
    assert (figures["run/owed"]["value"], figures["answers/a/cut_off"]["value"]) == (1, 1)
    draws = stamp_dagster.load_tables("v")["draws"]
    assert draws[["answer", "cut_off"]].to_numpy().tolist()[:2] == [["It is WRO", True], ["Fine.", False]]
    assert "model:a, draw 'q0/a/0', answers" in stamp("record", "owed", "v").out
    stamp("record", "unusable", "v", "q0/a/0", "--judge", "model:a", "--by", "me", "--why", "It always fails.")
    assert "a was cut off at max_tokens in 1 of 3 answers" in stamp("run").out
    assert len(service.asked("j")) == 3


def test_one_cap_holds_over_answering_and_grading(stamp, root, service):
    service.cost = CENT
    judge_file(root, "j", service, price=(0, 100))
    for name in "ab":
        model_file(root, name, service, price=(0, 100))
    bank_volume(root, top="exploratory = true\ncap_usd = 0.08")
    for cap, calls in ((0.08, 8), (0.17, 17)):
        edit(root / "assets/v/volume.toml", "0.08", str(cap))
        assert "Raise cap_usd" in stamp("run", status=3).err
        assert (len(service.calls), service.bill_usd) == (calls, pytest.approx(cap))
    assert len(service.asked("j")) == 5
    edit(root / "assets/v/volume.toml", "0.17", str(stamp_dagster.check("v")["suggested_cap_usd"].iloc[0]))
    stamp("run")
    assert len(service.calls) == 24


def test_a_kill_in_mid_collection_repeats_only_the_calls_in_flight(stamp, root, service):
    model_file(root, "a", service, concurrency=3)
    bank_volume(root, n=30, models=["a"])
    service.script = lambda call: hang() if len(service.calls) > 12 else answering(call)
    with subprocess.Popen([*STAMP, "run"], stdout=subprocess.DEVNULL) as command:
        wait_for(lambda: len(service.calls) == 15, "three calls to be in flight")
        command.kill()
    service.script = answering
    stamp("run")
    assert len(service.asked("a")) == 30 + 3
    assert figures_of(root, "v")["pass_rate/raw/j/a"]["n"] == 30


def test_two_models_answers_make_a_pair_and_test_items_wait_for_the_seal(stamp, root, service):
    def prefers_fine(call):
        first = call.text.partition("Answer B")[0]
        return "TIE" if call.text.count("WRONG") != 1 else "B" if "WRONG" in first else "A"

    service.script = lambda call: prefers_fine(call) if call.body["model"] == "test/j" else answering(call)
    more = "[criteria.better]\nscale = 'pair'\n[split]\ncolumn = 'side'"
    bank_volume(root, n=12, more=more, row=lambda i: {"side": "dev" if i < 8 else "test"})
    stamp("run")
    assert max(map(number_of, service.calls)) == 7
    # They tie but on questions 2 and 6.
    assert figures_of(root, "v")["dev/criteria/better/pass_rate/raw/j/a"]["value"] == (6 * 0.5 + 2) / 8
    edit(root / "assets/v/volume.toml", "exploratory = true", "")
    stamp("seal", "v", "--by", "me")
    stamp("run")
    rate = figures_of(root, "v")["criteria/better/pass_rate/raw/j/b"]
    assert (rate["value"], rate["n"], rate["exploratory"]) == (1.5 / 4, 4, False)
