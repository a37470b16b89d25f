"""Live judges through the whole command, in several processes, and under kills."""

import json
import random
import re
import shutil
import signal
import subprocess
from collections import Counter

import duckdb

from stamp_dagster.calls.sender import FIRST_CALLS
from stamp_dagster.record.journal.ledger import Ledger
from tests.calls.asking import CENT, Asker
from tests.calls.processes import together
from tests.ollama import MODEL
from tests.standin import content, default_script, drop, error
from tests.support import STAMP, edit, figures_of, judge_file, live_volume, small_volume, wait_for

QUICK = "steadiness_draws = 0\nresamples = 1000"


def times_asked(server):
    return Counter(json.dumps(call.body) for call in server.calls)


def test_three_judges_in_three_processes_never_pass_the_cap_and_finish_under_the_suggested_one(stamp, root, server):
    for judge in "abc":
        judge_file(root, judge, server, concurrency=64, **CENT)
    plan = live_volume(root, n=200, candidates="abc", top="exploratory = true\ncap_usd = 3", intake=QUICK)
    server.cost, server.latency = 0.006, 0.05
    server.gather(3 * 64, after=FIRST_CALLS)
    assert together(root, "abc") == [0, 0, 0]
    assert server.most_at_once == 3 * 64
    assert 2.85 <= server.bill_usd <= 3

    assert "Raise cap_usd" in stamp("run", status=3).err
    document = json.loads((root / "reports/v/figures.json").read_text())
    assert document["complete"] is False
    assert document["figures"]["spend/usd"]["value"] == server.bill_usd <= 3
    assert sum(document["figures"][f"intake/{j}/balanced_accuracy"]["n"] for j in "abc") == len(server.calls)
    unfinished = [j for j in "abc" if document["figures"][f"intake/{j}/balanced_accuracy"]["n"] < 200]
    assert {document["figures"][f"intake/{j}/outcome"]["value"] for j in unfinished} == {"undecided"}

    made = len(server.calls)
    suggested = re.search(r"cap_usd = [\d.]+", stamp("check", "v").out)[0]
    assert len(server.calls) == made
    edit(plan / "volume.toml", "cap_usd = 3", suggested)
    stamp("run")
    assert (len(server.calls), set(times_asked(server).values())) == (600, {1})
    assert re.search(r"v +b +gradings +200 +\$1\.20", stamp("budget").out)


def test_with_five_cents_left_two_processes_send_five_calls_and_one_judge_twice_buys_nothing_twice(root, server):
    for judge in "ab":
        judge_file(root, judge, server, concurrency=64, **CENT)
    plan = (
        live_volume(root, n=100, candidates="ab", top="exploratory = true\nhalt_at = 1\ncap_usd = 0.25") / "volume.toml"
    )
    server.cost, server.latency = 0.01, 0.1
    assert together(root, "ab") == [0, 0]
    edit(plan, "0.25", "0.30")
    assert together(root, "ab") == [0, 0]
    assert len(server.calls) == 30
    edit(plan, "0.30", "5")
    assert together(root, "aa") == [0, 0]
    assert set(times_asked(server).values()) == {1}


def test_after_kills_only_calls_in_flight_are_repeated_and_the_verdicts_are_those_of_an_unbroken_run(
    stamp, root, workspace, server
):
    def kill_soon(process):
        last = len(server.calls) + choose.randint(3, 40)
        server.script = lambda call: (len(server.calls) == last and process.kill()) or grade(call)

    def grade(call):
        return "PASS" if "3>" in call.text else default_script(call)

    def attempts():
        with Ledger(workspace.record) as ledger:
            return Asker(workspace, ledger)().drop(columns="reply_sha256")  # Each reply has an id of its own.

    judge_file(root, "j", server, concurrency=8, **CENT)
    live_volume(root, n=150, intake=QUICK)
    server.cost, server.latency = 0.001, 0.03
    choose = random.Random(5)
    for _ in range(2):
        assert together(root, "j", lambda processes: kill_soon(*processes)) == [-signal.SIGKILL]
    kill_soon(command := subprocess.Popen([*STAMP, "run"], cwd=root))
    assert command.wait(200) == -signal.SIGKILL
    stamp("run")
    assert 150 < len(server.calls) <= 150 + 3 * 8
    broken = figures_of(root, "v")
    assert broken.pop("spend/usd")["value"] >= server.bill_usd
    assert "--reconcile j" in stamp("budget").out
    stamp("budget", "v", "--reconcile", "j", "--billed-usd", f"{server.bill_usd - 0.15:.3f}", "--by", "me")

    made = len(server.calls)
    shutil.rmtree(root / ".stamp")
    stamp("run")
    rebuilt = figures_of(root, "v")
    assert (len(server.calls), rebuilt.pop("spend/usd")["value"], rebuilt) == (made, server.bill_usd, broken)

    after_kills = attempts()
    shutil.rmtree(root / "record")
    assert attempts().equals(after_kills)
    assert len(server.calls) == made + 150


def test_ctrl_c_lets_calls_in_flight_settle(root, server):
    judge_file(root, "j", server, concurrency=8)
    live_volume(root, n=400, intake=QUICK)
    server.latency = 0.3
    process = subprocess.Popen([*STAMP, "run"], cwd=root, stderr=subprocess.PIPE, text=True)
    wait_for(lambda: len(server.calls) > 10, "calls")
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=120)[1]
    assert process.returncode == 3
    figures = figures_of(root, "v")
    assert figures["intake/j/balanced_accuracy"]["n"] == len(server.calls) < 400
    assert figures["spend/usd"]["unconfirmed_usd"] == 0


def test_outages_routers_and_retries_are_reported_and_no_key_is_kept(stamp, root, server, monkeypatch):
    key = "sk-or-v1-0123456789abcdef"
    monkeypatch.setenv("OPENROUTER_API_KEY", key)
    for judge in ("down", "fine"):
        judge_file(root, judge, server, "openrouter-chat")
    judge_file(root, "lossy", server, "openrouter-chat", max_tries=1)
    live_volume(root, candidates=["down", "fine", "lossy"], intake=QUICK)

    def script(call):
        if call.body["model"] == "test/down":
            return error(500, message=f"Failed for {call.headers['authorization']}")
        if call.body["model"] == "test/lossy":
            return drop() if "<18>" in call.text or "<19>" in call.text else default_script(call)
        if "<4>" in call.text and times_asked(server)[json.dumps(call.body)] == 1:
            return content("This does not PASS.")
        return content(json.dumps({"reason": key, "verdict": default_script(call)}), model="other/model")

    server.script = script
    said = stamp("run", status=3)
    figures = figures_of(root, "v")
    assert "Calls to down kept failing" in said.err
    assert [figures[f"intake/down/{name}"]["value"] for name in ("caught", "outcome")] == [0, "undecided"]
    assert [figures[f"intake/fine/{name}"]["value"] for name in ("unusable", "outcome")] == [0, "passed"]
    assert figures["intake/fine/other_model"]["models"] == {"other/model": 20}
    assert (figures["intake/lossy/balanced_accuracy"]["n"], figures["intake/lossy/unusable"]["value"]) == (18, 2)
    assert figures["intake/lossy/balanced_accuracy_worst_case"]["value"] == (6 / 7 + 12 / 13) / 2
    assert duckdb.sql("SELECT count(*) FROM '.stamp/warehouse/retries/v/fine.parquet'").fetchall() == [(1,)]

    server.key = "another"
    refused = stamp("run", status=2)
    assert "OPENROUTER_API_KEY" in refused.err
    assert key not in said.out + said.err + refused.out + refused.err
    assert [path for path in root.rglob("*") if path.is_file() and key.encode() in path.read_bytes()] == []
    assert key not in str(duckdb.sql("SELECT reason FROM '.stamp/warehouse/gradings/v/fine.parquet'").fetchall())


def test_a_real_model_grades_a_volume_and_a_prompt_that_is_too_long_is_no_whole_verdict(stamp, root, ollama):
    judge_file(
        root,
        "j",
        None,
        "ollama",
        model=MODEL,
        base_url=ollama,
        own_hardware=True,
        price=None,
        context_tokens=512,
        max_tokens=120,
        concurrency=1,
        tail="[settings]\ntemperature = 0",
    )
    live_volume(root, n=3, seated=["j"], candidates=[], draw=lambda i: {"answer": "word " * 2000} if i == 2 else {})
    stamp("run")
    rows = duckdb.sql("SELECT verdict, truncated, model FROM '.stamp/warehouse/gradings/v/j.parquet' ORDER BY draw_id")
    first, second, long = rows.fetchall()
    assert {first[0], second[0]} & {"PASS", "FAIL"}
    assert (first[1:], long[:2]) == ((False, MODEL), (None, True))
    assert figures_of(root, "v")["spend/usd"]["value"] == 0


def test_no_retry_is_bought_once_replies_reveal_enough_cuts_to_end_the_trial(stamp, root, server):
    judge_file(root, "j", server)
    live_volume(root, n=6)
    too_long = error(400, error_type="context_length_exceeded", message="maximum context length")
    server.script = lambda call: too_long if "WRONG" in call.text else content("No verdict here.")
    stamp("run")
    assert (figures_of(root, "v")["intake/j/outcome"]["step"], len(server.calls)) == (2, 6)


def test_check_says_that_a_recorded_volume_costs_nothing(stamp, root):
    small_volume(root, "v")
    assert "costs nothing" in stamp("check", "v").out
    assert not (root / "record").exists()
