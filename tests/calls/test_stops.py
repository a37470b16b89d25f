"""A fault of the account or the settings is no draw's result, and every stop leaves a way forward."""

import json
import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from stamp_dagster.calls.stops import StopKind
from stamp_dagster.record.journal.stores import sqlite_path
from tests.calls.asking import CENT, OWN, VERDICT, Heard, spent
from tests.standin import content, default_script, error, hang, raw
from tests.support import STAMP, figures_of, judge_file, live_volume, wait_for

SIGNED = ("--judge", "j", "--by", "Ann", "--why", "It always fails.")
ODD = "Zorp quota ended"


@pytest.mark.parametrize(
    "reply",
    [
        error(400, message=ODD),
        error(422, message=ODD),
        error(400, inside_200=True, message="Provider returned error", raw=ODD),
        raw(json.dumps([{"error": {"code": 400, "message": ODD, "status": "INVALID_ARGUMENT"}}]), 400),
        raw(f"<html>{ODD}</html>", 400),
    ],
)
def test_a_service_that_rejects_every_call_stops_the_judge_and_a_rerun_asks_again(root, server, ask, reply):
    judge_file(root, "j", server)
    live_volume(root, n=30)
    server.script, watcher = lambda _: reply, Heard()
    stopped = ask(watcher=watcher)
    assert (stopped["stopped"].count(), ODD in stopped.to_csv()) == (30, False)
    assert 5 <= len(server.calls) <= 8
    assert [ODD in text for text in watcher.told] == [True]
    server.script = None
    assert ask()["verdict"].count() == 30


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (error(503), StopKind.OUTAGE),
        (error(429, retry_after=3600), StopKind.OUTAGE),
        (error(402), StopKind.ACCOUNT),
        (error(400), StopKind.ACCOUNT),
        (content(VERDICT, cost=1), StopKind.HALT),
    ],
)
def test_a_stop_says_whether_it_passes_by_itself(root, server, ask, reply, kind):
    judge_file(root, "j", server, max_tries=1, **CENT)
    live_volume(root, n=10)
    server.script = lambda _: reply
    ask()
    assert ask.stop.kind is kind


def test_an_interrupt_leaves_calls_owed_only_if_some_were_still_to_be_made(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root, n=2)
    watcher = Heard()
    watcher.interrupted = True
    ask(watcher=watcher)
    assert ask.stop.kind is StopKind.INTERRUPT
    ask()
    ask(watcher=watcher)
    assert ask.stop is None


def test_an_outage_does_not_hide_an_overrun_that_follows_it(root, server, ask):
    judge_file(root, "j", server, concurrency=2, **CENT)
    live_volume(root, n=10)
    server.latency = 0.05
    server.gather(2, after=1)
    replies = iter(["PASS", error(429, retry_after=3600), content(VERDICT, cost=1)])
    server.script = lambda _: next(replies, error(429, retry_after=3600))
    ask()
    assert ask.stop.kind is StopKind.HALT


@pytest.mark.parametrize("answered", [0, 10, 17, 19])
def test_credit_that_runs_out_at_any_point_is_no_draws_result(root, server, ask, answered):
    judge_file(root, "j", server, concurrency=4)
    live_volume(root)
    paid_for = {f"<{i}>" for i in range(answered)}

    def script(call):
        """By the draw, since calls in flight together may arrive in any order."""
        draw = re.search(r"<\d+>", call.text)[0]
        return (paid_for.remove(draw) or "PASS") if draw in paid_for else error(400)

    server.script = script
    for _ in range(2):
        assert ask()["stopped"].count() == 20 - answered
    server.script = None
    assert ask()["verdict"].count() == 20


@pytest.mark.parametrize(("bad", "probes"), [([0], 0), ([3, 9], 0), ([19], 1), (range(6, 18), 1)])
def test_a_rejection_among_answers_is_that_draws_result(root, server, ask, ledger, bad, probes):
    judge_file(root, "j", server, concurrency=1, **CENT)
    live_volume(root)
    server.cost, server.script = 0.001, lambda call: error(400) if any(f"<{i}>" in call.text for i in bad) else "PASS"
    for _ in range(2):
        table = ask()
        assert (table.index[table["cause"] == "rejected"].tolist(), table["stopped"].count()) == (list(bad), 0)
        assert (len(server.calls), spent(ledger)) == (20 + probes, server.bill_usd)


def test_a_service_that_finds_every_prompt_too_long_is_quoted_at_once(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root, n=8)
    server.script, watcher = lambda _: error(400, message="max_tokens is past the maximum context length"), Heard()
    assert set(ask(watcher=watcher)["cause"]) == {"too_long"}
    assert ["max_tokens is past" in text for text in watcher.told] == [True]


def test_a_services_message_is_shown_less_the_key_and_never_for_a_held_out_draw(stamp, root, server, ask, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-0123456789")
    judge_file(root, "j", server, terms="private-ok", api_key_env="MY_KEY")
    server.script = lambda call: error(400, message=f"{call.headers['authorization']} {call.text.split('Answer <')[1]}")
    for name, public in (("open", True), ("shut", False)):
        live_volume(root, name, n=1, draw=lambda i, public=public: {"held_out": not public})
        ask(name, watcher=(watcher := Heard()))
        for said in (watcher.told[0], stamp("record", "owed", name).out):
            assert (f"{name}-00000" in said, "Bearer [key]" in said, "is WRONG" in said) == (True, public, public)


def test_rejections_that_an_older_release_kept_stand_until_a_person_reopens_them(stamp, root, server, ask):
    judge_file(root, "j", server, concurrency=1)
    live_volume(root, n=7)
    server.script = lambda _: error(400) if len(server.calls) > 2 else "PASS"
    ask()
    with closing(sqlite3.connect(sqlite_path(root / "record"), isolation_level=None)) as journal:
        journal.execute("UPDATE replies SET is_result = 1")  # As that release kept them.
    server.script, made, watcher = None, len(server.calls), Heard()
    assert (ask(watcher=watcher)["cause"].tolist().count("rejected"), len(server.calls)) == (5, made)
    assert "stamp record retry v --judge j" in watcher.warnings[0]
    stamp("record", "retry", "v", *SIGNED)
    assert (ask()["verdict"].count(), len(server.calls)) == (7, made + 5)


def test_a_model_that_wants_max_completion_tokens_gets_it_under_the_same_reservation(root, server, ask, ledger):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=10, top="exploratory = true\ncap_usd = 0.06")
    refusal = error(400, message="'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.")
    server.cost, server.script = 0.01, lambda call: refusal if "max_tokens" in call.body else "PASS"
    assert (ask()["verdict"].count(), spent(ledger)) == (6, 0.06)
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None, *[100] * 6]


def test_an_error_that_only_quotes_a_draw_does_not_rename_the_limit(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root, n=2, draw=lambda i: {} if i else {"answer": "Use max_completion_tokens."})
    server.script = lambda call: error(400, message=call.text) if "Use max" in call.text else "PASS"
    ask()
    assert [call.body.get("max_tokens") for call in server.calls] == [100, 100]


@pytest.mark.parametrize(
    ("kind", "keys", "at_once"), [("ollama", {}, 1), ("openai-chat", {}, 1), ("ollama", {"concurrency": 3}, 3)]
)
def test_ollama_is_asked_one_call_at_a_time_unless_the_file_says_more(root, server, ask, kind, keys, at_once):
    judge_file(root, "j", server, kind, **OWN, **keys)
    live_volume(root, n=10)
    server.pages["/api/show"], server.latency = {"details": {"family": "llama"}}, 0.01
    server.gather(at_once, after=5)
    assert (ask()["verdict"].count(), server.most_at_once) == (10, at_once)


def test_a_draw_that_always_fails_is_named_and_given_up_and_the_sealed_volume_is_published(stamp, root, server):
    judge_file(root, "j", server, max_tries=2)
    live_volume(root, top="cap_usd = 5", intake="steadiness_draws = 20\nsteadiness_repeats = 2\nresamples = 1000")
    stamp("seal", "v", "--by", "Ann")
    server.script = lambda call: error(500, message=ODD) if "<7>" in call.text else default_script(call)
    said = stamp("run", status=3).err
    assert "Draws that failed: 'v-00007'" in said
    assert ODD in said
    stamp("record", "unusable", "v", "v-00007", *SIGNED)
    stamp("run")
    figures = figures_of(root, "v")
    assert (figures["run/owed"]["value"], figures["intake/j/unusable"]["by_cause"]) == (0, {"given_up": 1})
    [note] = map(json.loads, (root / "record/calls.jsonl").read_text().splitlines())
    assert (note["draws"], note["by"], note["why"]) == (["v-00007"], "Ann", "It always fails.")
    stamp("publish", "v", "--by", "Ann")
    stamp("verify", root / "record/published/v")
    kept = [path for path in root.rglob("*") if path.is_file() and not path.name.startswith("journal.sqlite")]
    assert [path for path in kept if ODD.encode() in path.read_bytes()] == []


def test_only_a_draw_that_failed_by_itself_can_be_given_up(stamp, root, server, ask):
    judge_file(root, "j", server, concurrency=1)
    live_volume(root, n=3)
    server.script = lambda _: error(402) if len(server.calls) > 1 else "PASS"
    ask()
    said = stamp("record", "unusable", "v", "v-00000", "v-00001", "v-00002", *SIGNED, status=2).err
    assert (said.count("has no failed call"), said.count("a fault of the account")) == (2, 1)
    assert not (root / "record/calls.jsonl").exists()


def test_a_held_out_draw_that_was_given_up_is_no_outage_when_asked_often_and_can_be_reopened(stamp, root, server, ask):
    judge_file(root, "j", server, terms="private-ok", max_tries=1, concurrency=1)
    live_volume(root, n=2, draw=lambda i: {"held_out": i == 1})
    server.script = lambda call: error(500) if "<1>" in call.text else "PASS"
    assert "Draws that failed: 1 not named here" in ask()["stopped"][1]
    stamp("record", "unusable", "v", "v-00001", *SIGNED)
    for _ in range(2):
        table = ask(change=lambda cells: [replace(cells[1], repeat=n) for n in range(12)])
        assert (set(table["cause"]), table["stopped"].count(), len(server.calls)) == ({"given_up"}, 0, 13)
    server.script = None
    stamp("record", "retry", "v", *SIGNED)
    assert ask()["verdict"].count() == 2


def test_ctrl_c_says_what_it_waits_for_and_a_second_stops_now(stamp, root, server):
    judge_file(root, "j", server, timeout_seconds=3600, **CENT)
    live_volume(root, n=1)
    server.script = lambda _: hang()
    log = root / "stderr.txt"
    with log.open("w") as stderr, subprocess.Popen([*STAMP, "run"], cwd=root, stderr=stderr) as process:
        try:
            wait_for(lambda: server.calls, "the call")
            process.send_signal(signal.SIGINT)
            wait_for(lambda: "Ctrl-C again to stop now" in log.read_text(), "a word on the wait", seconds=60)
            process.send_signal(signal.SIGINT)
            assert process.wait(120) == 3
        finally:
            process.kill()
    assert "calls to j that are in flight (1)" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert "1 of j's calls count at their worst case" in stamp("budget").out
