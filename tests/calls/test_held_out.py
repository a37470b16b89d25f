"""Held-out text stays in, when files change under a running stage and when hardware is not what its file says."""

import json

import pytest

from stamp_dagster.calls.stops import StopKind
from stamp_dagster.core.errors import InputError, StoppedError
from tests.calls.asking import OWN, VERDICT, Heard, at_call, completion, spent
from tests.standin import raw
from tests.support import edit, judge_file, live_volume

CLOUD = {"remote_host": "https://ollama.com:443", "remote_model": "big", "details": {}}


def test_a_draw_that_is_held_out_in_mid_stage_is_not_sent_and_no_reply_is_lost(root, server, ask):
    judge_file(root, "j", server, concurrency=1)
    live_volume(root, n=10, draw=lambda i: {"held_out": False})
    at_call(server, 6, lambda: live_volume(root, n=10, draw=lambda i: {"held_out": i == 6}))
    with pytest.raises(StoppedError, match=r"assets/v/draws\.csv changed"):
        ask()
    assert len(server.calls) == 6
    assert ask()["verdict"].count() == len(server.calls) == 9
    assert not any("<6>" in call.text for call in server.calls)


@pytest.mark.parametrize("change", ["terms withdrawn", "judge deleted", "draws deleted", "column mapped"])
def test_any_change_to_what_may_be_sent_stops_the_stage(root, server, ask, change):
    file = judge_file(root, "j", server, concurrency=1, terms="private-ok" if "terms" in change else "unknown")
    column = "held_out" if "terms" in change else "vault"
    folder = live_volume(root, n=6, draw=lambda i: {column: i > 2})
    mapping = '[tables.draws.columns]\nheld_out = "vault"\n[judges]'
    acts = {
        "terms withdrawn": lambda: edit(file, "private-ok", "public-only"),
        "judge deleted": file.unlink,
        "draws deleted": (folder / "draws.csv").unlink,
        "column mapped": lambda: edit(folder / "volume.toml", "[judges]", mapping),
    }
    at_call(server, 2, acts[change])
    with pytest.raises(StoppedError, match="changed while calls"):
        ask()
    assert len(server.calls) == 2


def test_saving_the_same_files_again_stops_nothing(root, server, ask):
    judge_file(root, "j", server, concurrency=1)
    live_volume(root, n=4)
    at_call(server, 2, lambda: live_volume(root, n=4))
    assert ask()["verdict"].count() == 4


@pytest.mark.parametrize("kind", ["ollama", "openai-chat"])
@pytest.mark.parametrize("window", [300, 32000], ids=["counted", "not counted"])
def test_ollamas_cloud_model_under_a_local_name_is_sent_nothing(stamp, root, server, ask, kind, window):
    judge_file(root, "j", server, kind, context_tokens=window, **OWN)
    live_volume(root, n=3, draw=lambda i: {"held_out": True})
    server.pages |= {"/api/show": CLOUD, "/api/version": {"version": "0.24.0"}}
    assert "remote host" in stamp("check", "v", status=2).err
    with pytest.raises(InputError, match="remote host"):
        ask()
    assert not server.calls
    assert all(call.body == {"model": "test/j"} for call in server.lookups)


def test_held_out_text_waits_while_ollama_cannot_say_where_its_model_runs(stamp, root, server, ask):
    judge_file(root, "j", server, "ollama", context_tokens=300, **OWN)
    live_volume(root, n=2, draw=lambda i: {"held_out": i == 1})
    server.pages["/api/show"] = raw("", 503)
    stamp("check", "v")
    assert "where its model runs" in ask()["stopped"][0]
    assert ask.stop.kind is StopKind.OUTAGE
    assert not any(call.text for call in server.calls + server.lookups)
    server.pages["/api/show"] = {"details": {}}
    assert ask()["verdict"].count() == 2


@pytest.mark.parametrize("price", [None, (1, 4)])
def test_own_hardware_that_reports_a_cost_is_booked_and_sent_nothing_more(root, server, ask, ledger, price):
    judge_file(root, "j", server, own_hardware=True, price=price)
    for name in "vw":
        live_volume(root, name, n=5, draw=lambda i: {"held_out": i < 4})
    server.script, watcher = lambda _: completion({"cost": 0.0002}), Heard()
    assert "not on your own hardware" in ask(watcher=watcher)["stopped"].dropna().iloc[0]
    assert (spent(ledger), ask.stop.kind) == (0.0002, StopKind.ACCOUNT)
    for name in "vw":
        with pytest.raises(InputError, match="not on your own hardware"):
            ask(name)
    assert ["<4>" in call.text for call in server.calls] == [True]  # The one public draw went first.
    judge_file(root, "j", server)
    assert ask("w")["cause"].tolist().count("withheld") == 4


def test_a_model_that_turns_remote_in_mid_stage_stops_until_a_person_says_it_is_mended(stamp, root, server, ask):
    judge_file(root, "j", server, "ollama", **OWN)
    live_volume(root, n=4)
    remote = raw(json.dumps({"message": {"content": VERDICT}, "done_reason": "stop"} | CLOUD))
    server.script = lambda _: remote if len(server.calls) == 2 else "PASS"
    assert (ask()["verdict"].count(), len(server.calls)) == (2, 2)
    stamp("record", "retry", "v", "--judge", "j", "--by", "Ann", "--why", "The local model is back.")
    assert ask()["verdict"].count() == len(server.calls) == 4
