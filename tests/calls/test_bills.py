"""What a reply is booked at, however it reports its usage, and how the cap holds."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from stamp_dagster.calls.cells import second_attempts
from stamp_dagster.core.errors import StoppedError
from stamp_dagster.core.money import Cap, Caps
from stamp_dagster.record.journal.spending import spending
from stamp_dagster.record.journal.stores import sqlite_path
from tests.calls.asking import CENT, Heard, at_call, completion, spent
from tests.record.journal.test_stores import ACCOUNT, answer, want
from tests.standin import count_tokens, raw
from tests.support import edit, judge_file, live_volume


def tokens(prompt, completion, **more):
    return {"prompt_tokens": prompt, "completion_tokens": completion} | more


@pytest.mark.parametrize(
    "usage",
    [
        tokens(0, 0),
        tokens(300, 20, cost=0),
        tokens(300, 20, cost=0, is_byok=False),
        tokens(300, 20, cost=0, is_byok=True, cost_details={"upstream_inference_cost": 0}),
        tokens(300, 0, total_tokens=300),
        tokens(0, 20),
    ],
)
def test_an_unexplained_zero_counts_at_the_worst_case_with_a_warning(root, server, ask, ledger, usage):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=8, top="exploratory = true\ncap_usd = 0.03")
    server.script, watcher = lambda _: completion(usage), Heard()
    assert ask(watcher=watcher)["verdict"].count() == 3
    assert spending(ledger)[["spent_nano", "unconfirmed_calls"]].sum().tolist() == [30_000_000, 3]
    assert "3 of its replies gave no cost" in watcher.warnings[-1]


def test_a_judge_priced_at_zero_stays_free(root, server, ask, ledger):
    judge_file(root, "j", server, price=(0, 0))
    live_volume(root, n=2, top="exploratory = true")
    server.script, watcher = lambda _: completion(tokens(0, 0, cost=0)), Heard()
    assert (ask(watcher=watcher)["verdict"].count(), spent(ledger), watcher.warnings) == (2, 0, [])


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        (tokens(300, 10, total_tokens=390), 0.009),
        (tokens(300, 10, completion_tokens_details={"reasoning_tokens": 70}), 0.008),
        (tokens(300, 80, total_tokens=380, completion_tokens_details={"reasoning_tokens": 70}), 0.008),
        (tokens(300, 10, total_tokens=390, cost=0.001), 0.001),
        ({"total_tokens": 50_000}, 5),
    ],
)
def test_output_is_at_least_the_total_less_the_prompt(root, server, ask, ledger, usage, usd):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=1)
    server.script = lambda _: completion(usage)
    ask()
    assert spent(ledger) == usd


WAYS_TO_REPORT = [
    lambda read, shown, thought, usd: None,
    lambda read, shown, thought, usd: {},
    lambda read, shown, thought, usd: tokens(0, 0, total_tokens=0),
    lambda read, shown, thought, usd: tokens(read, shown + thought, cost=0),
    lambda read, shown, thought, usd: tokens(read, None, cost=None),
    lambda read, shown, thought, usd: {"total_tokens": read + shown + thought},
    lambda read, shown, thought, usd: {"cost": usd},
    lambda read, shown, thought, usd: tokens(read, shown, total_tokens=read + shown + thought),
    lambda read, shown, thought, usd: tokens(read, shown + thought),
]


@pytest.mark.parametrize("seed", range(2 * len(WAYS_TO_REPORT)))
def test_the_services_own_bill_stays_under_the_cap_however_it_reports_usage(root, server, ask, ledger, seed):
    """Each way alone, and then mixtures. The stand-in bills every token at the price in the judge's file."""
    choose, bills = random.Random(seed), []
    ways = WAYS_TO_REPORT[seed : seed + 1] or choose.sample(WAYS_TO_REPORT, 4)
    price, limit = (choose.choice([0, 0.3, 2]), choose.uniform(10, 40)), choose.choice([1000, 4000])
    cap = round(choose.uniform(2, 8) * limit * price[1] / 1e6, 4)
    judge_file(root, "j", server, price=price, max_tokens=limit, concurrency=choose.choice([1, 4, 32]))
    live_volume(root, n=40, top=f"exploratory = true\ncap_usd = {cap}\nhalt_at = {choose.choice([0.95, 1])}")

    def script(call):
        read, shown, thought = count_tokens(call.text), 12, choose.randint(limit // 2, limit - 12)
        bills.append((read * price[0] + (shown + thought) * price[1]) / 1e6)
        ending = choose.choice([{}, {}, {}, {"text": "", "finish": None}, {"text": "", "finish": "length"}])
        usage = choose.choice(ways)(read, shown, thought, bills[-1])
        return completion(usage, **ending)

    server.script = script
    assert "Raise cap_usd" in ask()["stopped"].dropna().iloc[-1]
    assert 0 < sum(bills) <= spent(ledger) + 1e-7
    assert sum(bills) <= cap


@pytest.mark.parametrize("file", ["assets/v/volume.toml", "resources/budget.toml"])
def test_a_cap_that_is_lowered_in_mid_stage_holds_at_once(root, server, ask, file):
    judge_file(root, "j", server, concurrency=1, **CENT)
    plan = live_volume(root) / "volume.toml"
    server.cost = 0.01
    lowered = plan.read_text().replace("cap_usd = 5", "cap_usd = 0.08") if "volume" in file else "cap_usd = 0.08"
    at_call(server, 6, lambda: (root / file).write_text(lowered))
    assert f"$0.08 cap is spent, and the next call could cost $0.01. Raise cap_usd in {file}" in ask()["stopped"][19]
    assert server.bill_usd == 0.08


def test_a_cap_that_is_raised_in_mid_stage_holds_too(root, server, ask):
    judge_file(root, "j", server, concurrency=1, **CENT)
    plan = live_volume(root, n=8, top="exploratory = true\ncap_usd = 0.04") / "volume.toml"
    server.cost = 0.01
    at_call(server, 2, lambda: edit(plan, "0.04", "1"))
    assert ask()["verdict"].count() == 8


@pytest.mark.parametrize(("used", "at_once"), [(0, 100), (50, 25), (90, 1), (94, 1)])
def test_fewer_calls_are_in_flight_as_the_cap_nears(ledger, used, at_once):
    caps, cent = Caps(Cap(1, 0.95, "volume.toml")), {"reserved_nano": 10_000_000}
    ledger.open_account(ACCOUNT)
    before = [want() | cent for _ in range(used)]
    ledger.book(ACCOUNT, [], before, caps, "")
    paid = [answer(row) for row in before]
    paid = [one._replace(reply=one.reply | {"cost_nano": 10_000_000}, **cent) for one in paid]
    assert ledger.book(ACCOUNT, paid, [want() | cent for _ in range(200)], caps, "").granted == at_once


@pytest.mark.parametrize(
    ("key", "said"),
    [
        ({"limit_remaining": 50}, "can still spend $50.00, which is $47.00 more than the $3.00 left"),
        ({"limit_remaining": 50, "effective_budget": {"remaining_usd": 2}}, "can still spend $2.00, within the $3.00"),
        ({"limit_remaining": None}, "has no limit of its own"),
        (None, "has no limit that can be read"),
    ],
)
def test_check_states_the_exposure_and_the_keys_own_limit(stamp, root, server, key, said):
    judge_file(root, "a", server, "openrouter-chat", api_key_env="PATH", concurrency=10, **CENT)
    judge_file(root, "b", server, "openrouter-decisions", api_key_env="PATH", concurrency=5, price=(0, 39.0625))
    live_volume(root, candidates="ab", top="exploratory = true\ncap_usd = 3")
    server.pages["/api/v1/key"] = key and {"data": key}
    out = stamp("check", "v").out
    assert "up to 15 paid calls can be in flight at once, reserving up to $0.15." in out
    assert "by up to $1.35 at ten times the price" in out
    assert f"The key of a, b {said}" in out
    assert not server.calls


@pytest.mark.parametrize(
    "reply",
    [
        completion(tokens(300, 0, cost=0.001), "", None),
        completion(tokens(300, 10), None, None),
        completion(tokens(300, 10), "Pa", "abort"),
        raw(json.dumps({"choices": [], "usage": {"cost": 0.001}})),
    ],
    ids=["a cost", "tokens", "aborted", "no choice"],
)
def test_an_empty_reply_that_is_billed_is_bought_once_for_each_attempt(root, server, ask, ledger, reply):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=2)
    server.script = lambda _: reply
    for _ in range(2):
        first = ask()
        second = ask(change=lambda cells, first=first: second_attempts(cells, first))
    assert (len(server.calls), spent(ledger), second["cause"].tolist()) == (4, 0.004, ["unreadable"] * 2)


def test_an_empty_reply_that_is_not_billed_is_tried_again_and_an_error_that_is_billed_is_not(root, server, ask, ledger):
    judge_file(root, "j", server, **CENT)
    live_volume(root, n=1)
    replies = [completion(tokens(300, 0, cost=0), "", None), completion({"cost": 0.001}, "", "error")]
    server.script = lambda _: replies.pop(0)
    assert (ask()["cause"].tolist(), len(server.calls), spent(ledger)) == (["outage"], 2, 0.001)


def test_no_paid_call_starts_without_room_for_its_reply(root, server, ask):
    judge_file(root, "j", server)
    live_volume(root)
    (root / "record/spare").write_text("A file where the folder should be.")
    with pytest.raises(StoppedError, match="no room to keep replies"):
        ask()
    assert not server.calls


def test_replies_in_flight_when_the_journal_fails_are_set_aside_and_not_bought_again(root, server, ask, ledger):
    def execute(statement):
        with closing(sqlite3.connect(sqlite_path(root / "record"), isolation_level=None, timeout=60)) as journal:
            journal.execute(statement)

    judge_file(root, "j", server, concurrency=8, **CENT)
    live_volume(root, n=30)
    server.cost = 0.001
    server.gather(8, after=5)
    refusal = "CREATE TRIGGER full BEFORE UPDATE ON meta BEGIN SELECT RAISE(ABORT, 'disk is full'); END"
    at_call(server, 13, lambda: execute(refusal))
    with pytest.raises(StoppedError, match=r"^The journal can't be written \(disk is full\)[^\n]*$"):
        ask()
    assert len(server.calls) == 13
    execute("DROP TRIGGER full")
    assert (ask()["verdict"].count(), len(server.calls), spent(ledger)) == (30, 30, 0.03)
    assert not [path for path in (root / "record/spare").rglob("*") if path.is_file()]
