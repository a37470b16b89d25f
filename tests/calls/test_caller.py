"""The rows of "Running" and "Money", on the one path that every call takes."""

import sqlite3
import time
from dataclasses import replace
from itertools import count

import pytest

from stamp_dagster.calls.cells import second_attempts
from stamp_dagster.core.errors import InputError
from stamp_dagster.record.journal.ledger import OVERRUN, Account, Ledger
from stamp_dagster.record.journal.spending import reconcile
from stamp_dagster.record.journal.stores import sqlite_path
from tests.calls.asking import CENT, Heard, spent
from tests.standin import content, default_script, drop, error
from tests.support import edit, judge_file, live_volume


def test_an_error_inside_http_200_is_tried_again_after_retry_after_and_is_no_result(root, server, ask):
    judge_file(root, "j", server, "openrouter-chat", api_key_env="PATH")
    live_volume(root, n=1)
    times = []
    replies = iter([error(429, inside_200=True), error(503, retry_after=1), "PASS"])
    server.script = lambda _: times.append(time.monotonic()) or next(replies)
    assert ask()["verdict"].tolist() == ["PASS"]
    assert times[2] - times[1] >= 1


def test_a_rerun_asks_only_about_the_error(root, server, ask):
    judge_file(root, "j", server, max_tries=2)
    live_volume(root, n=3)
    server.script = lambda call: error(503) if "<2>" in call.text else default_script(call)
    first = ask()
    assert (first["cause"].fillna("").tolist(), first["stopped"].count(), len(server.calls)) == (
        ["", "", "outage"],
        1,
        4,
    )
    server.script = None
    assert ask()["verdict"].tolist() == ["FAIL", "PASS", "PASS"]
    assert len(server.calls) == 5


def test_draws_that_always_fail_do_not_keep_the_others_from_being_graded(root, server, ask):
    judge_file(root, "j", server, max_tries=1, concurrency=1)
    live_volume(root, n=14)
    server.script = lambda call: error(500) if any(f"<{i}>" in call.text for i in range(9)) else "PASS"
    assert [ask()["verdict"].count() for _ in range(2)] == [0, 5]


@pytest.mark.parametrize("key", ["sk-wrong", None])
def test_a_bad_or_missing_key_stops_at_once_and_names_its_variable(root, server, ask, monkeypatch, key):
    judge_file(root, "j", server, api_key_env="TEST_JUDGE_KEY")
    live_volume(root)
    server.key = "sk-right"
    if key:
        monkeypatch.setenv("TEST_JUDGE_KEY", key)
    with pytest.raises(InputError, match="TEST_JUDGE_KEY"):
        ask()
    assert len(server.calls) == (1 if key else 0)


def test_a_retry_sends_the_same_bytes_and_a_cut_off_reply_is_in_the_ledger(root, server, ask, ledger):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=2)
    server.script = lambda call: content("", "length", cost=0.002) if "WRONG" in call.text else "PASS"
    server.cost = 0.001
    first = ask()
    assert (first["cause"][0], spent(ledger)) == ("cut_off", 0.003)
    server.script = None
    assert ask(change=lambda cells: second_attempts(cells, first))[["attempt", "verdict"]].values.tolist() == [
        [1, "FAIL"]
    ]
    assert len(server.calls) == 3
    assert server.calls[2].body == server.calls[0].body


def test_repeats_are_fresh_calls_and_a_rerun_makes_none(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root, n=1)
    turn = count()
    server.script = lambda _: ["PASS", "FAIL"][next(turn) % 2]
    runs = [ask(change=lambda cells: [replace(cells[0], repeat=n) for n in range(5)]) for _ in range(2)]
    assert (len(server.calls), runs[0]["verdict"].nunique()) == (5, 2)
    assert runs[0].equals(runs[1])


@pytest.mark.parametrize(
    ("terms", "sent"),
    [
        ({}, 1),
        ({"terms": None}, 1),
        ({"terms": "public-only"}, 1),
        ({"terms": "private-ok"}, 2),
        ({"own_hardware": True}, 2),
    ],
)
def test_held_out_items_go_only_where_the_terms_allow(root, server, ask, terms, sent):
    judge_file(root, "j", server, **terms)
    live_volume(root, n=2, draw=lambda i: {"held_out": i == 1})
    assert (ask()["cause"] == "withheld").sum() == 2 - sent
    assert (len(server.calls), any("<1>" in call.text for call in server.calls)) == (sent, sent == 2)


def test_an_unsealed_volume_that_is_not_exploratory_makes_no_call(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root, top="cap_usd = 5")
    with pytest.raises(InputError, match="not sealed"):
        ask()
    assert not server.calls


@pytest.mark.parametrize(("cap", "calls"), [("cap_usd = 0.25", 25), ("cap_usd = 0.259\nhalt_at = 1", 25), ("", 0)])
def test_the_cap_holds_and_raising_it_buys_only_the_rest(root, server, ask, cap, calls):
    judge_file(root, "j", server, concurrency=64, **CENT)
    live_volume(root, n=100, top=f"exploratory = true\n{cap}")
    server.cost = 0.01
    halted = ask()
    assert calls - 1 <= len(server.calls) == halted["verdict"].count() <= calls
    assert "Raise cap_usd in assets/v/volume.toml" in halted["stopped"].dropna().iloc[0]
    live_volume(root, n=100, top="exploratory = true\ncap_usd = 1.06")
    assert (ask()["verdict"].count(), len(server.calls)) == (100, 100)


def test_calls_halt_at_95_percent_of_the_cap(root, server, ask):
    judge_file(root, "j", server, concurrency=1, **CENT)
    live_volume(root, n=100, top="exploratory = true\ncap_usd = 1")
    server.cost = 0.01
    assert ask()["verdict"].count() == 95


def test_when_reservations_fill_the_room_calls_wait_rather_than_halt(root, server, ask):
    judge_file(root, "j", server, concurrency=64, **CENT)
    live_volume(root, n=60, top="exploratory = true\ncap_usd = 0.05")
    server.cost, server.latency = 0.0001, 0.02
    assert ask()["verdict"].count() == 60
    assert server.most_at_once <= 5


def test_the_workspaces_cap_covers_all_its_volumes_and_a_free_judge_is_never_halted(root, server, ask):
    judge_file(root, "j", server, **CENT)
    (root / "resources/budget.toml").write_text("cap_usd = 0.30\nhalt_at = 1")
    live_volume(root, "a")
    live_volume(root, "b")
    server.cost = 0.01
    assert [ask(name)["verdict"].count() for name in "ab"] == [20, 10]
    assert "resources/budget.toml" in ask("b")["stopped"].dropna().iloc[0]
    judge_file(root, "j", server, own_hardware=True, price=None)
    server.cost = None
    assert ask("b")["verdict"].count() == 20


@pytest.mark.parametrize("price", [None, (-1, -1)])
def test_an_unpriced_judge_is_refused_by_name(root, server, ask, price):
    judge_file(root, "j", server, price=price)
    live_volume(root)
    with pytest.raises(InputError, match=r"judges/j\.toml.*price"):
        ask()
    assert not server.calls


def test_a_reply_dearer_than_its_reservation_halts_and_the_next_run_reserves_more(root, server, ask, ledger):
    judge_file(root, "j", server, concurrency=64, **CENT)
    live_volume(root, n=100, top="exploratory = true\ncap_usd = 1")
    server.cost, server.latency = 0.07, 0.02
    assert "more than the $0.01 reserved" in ask()["stopped"].dropna().iloc[0]
    assert ask()["verdict"].count() == len(server.calls) == 1
    ledger.lift("v", OVERRUN)
    assert ask()["verdict"].count() > 10
    assert server.bill_usd <= 1


def test_correcting_a_price_buys_no_call_again(root, server, ask):
    file = judge_file(root, "j", server, "openrouter-chat", api_key_env="PATH")
    live_volume(root, n=3)
    ask()
    edit(file, "input = 1.0", "input = 2.5")
    ask()
    assert len(server.calls) == 3


def test_the_first_calls_show_that_the_estimate_is_far_too_low(root, server, ask):
    judge_file(root, "j", server, price=(0, 1), max_tokens=2000)
    live_volume(root, n=100)
    watcher, seen = Heard(), []
    server.script = lambda _: seen.append(len(watcher.warnings)) or "PASS"
    server.cost = 9 * 150e-6
    ask(watcher=watcher)
    assert watcher.warnings == [
        "j: its first 5 replies project $0.1350 for these 100 calls, against an estimate of $0.0150."
    ]
    assert seen.count(0) == 5


def test_a_lost_call_counts_at_its_worst_until_it_is_reconciled(root, server, ask, ledger):
    judge_file(root, "j", server, max_tries=2, **CENT)
    live_volume(root, n=1)
    server.script = lambda _: drop()
    ask()
    assert spent(ledger) == 0.02
    assert reconcile(ledger, Account("v", "j"), 0.003, "me") == (2, 20_000_000)
    assert spent(ledger) == 0.003
    with pytest.raises(InputError, match="no unconfirmed call"):
        reconcile(ledger, Account("v", "j"), 0, "me")


def test_a_journal_in_a_newer_format_is_refused_untouched(workspace):
    with Ledger(workspace.record):
        path = sqlite_path(workspace.record)
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute("UPDATE meta SET format = 99")
    connection.close()
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer stamp-dagster"):
        Ledger(workspace.record)
    assert path.read_bytes() == before
