import asyncio
import re
from functools import partial

import pandas as pd
import pytest

import stamp_dagster as stamp
from stamp_dagster.core.starter import make_workspace
from tests.support import ROOT, edit, judge_file, live_volume, write_volume

DRAWS = pd.DataFrame({"question": list("abcdef"), "answer": ["WRONG", "fine"] * 3, "ok": [False, True] * 3})


@pytest.mark.filterwarnings("ignore:books calls no judge until")
def test_the_manuals_notebook_runs_inside_an_event_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("STAMP_WORKSPACE", raising=False)
    make_workspace(tmp_path, examples=True)
    names = {}

    async def notebook():
        for cell in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL):
            exec(cell, names)

    asyncio.run(notebook())
    assert names["results"].loc["cites", ["outcome", "exploratory"]].tolist() == ["passed", False]
    assert "<table" in names["results"]._repr_html_()


def test_check_prices_a_volume_and_a_cap_stops_its_run(tmp_path, server):
    keys = {"kind": "openai-chat", "model": "m", "base_url": server.base_url("openai-chat"), "max_tokens": 100}
    judges = {"live": keys | {"price": {"input": 0, "output": 100}, "system": None}}
    plan = {"exploratory": True, "criterion": "It is right.", "cap_usd": 0.011, "intake": {"steadiness_draws": 0}}
    with pytest.warns(UserWarning, match=r"judges\['live'\]: it does not give filed"):
        stamp.make_volume("v", DRAWS.assign(old=True), "ok", "old", judges=judges, plan=plan, workspace=tmp_path)
    with pytest.warns(UserWarning, match="it does not give filed"):
        costs = stamp.check("v", tmp_path)
    assert costs[["kind", "calls", "worst_usd"]].to_numpy().tolist() == [["recorded", 0, 0], ["openai-chat", 6, 0.06]]
    assert costs["suggested_cap_usd"].min() > 0.06 and not server.calls
    with pytest.raises(stamp.StoppedError, match=r"cap.*`stamp_dagster\.check\(\.\.\.\)` suggests"):
        stamp.run("v", tmp_path)
    assert 0 < len(server.calls) < 6


def test_nothing_is_overwritten_unasked_and_a_sealed_volume_never(root):
    labels = pd.DataFrame({"draw_id": list("uvwxyz"), "labeller": "me", "verdict": [False, True, None] * 2})
    draws = DRAWS.set_axis(pd.Index(list("uvwxyz"), name="Draw ID"))
    for _ in range(2):
        with pytest.warns(UserWarning, match="labels, rows 2, 5: the verdict is blank"):
            stamp.make_volume("v", draws, labels)
    with pytest.raises(stamp.InputError, match="replace=True"):
        stamp.make_volume("v", draws)
    assert stamp.load_tables("v")["labels"]["verdict"].tolist() == ["FAIL", "PASS"] * 2
    stamp.make_volume("v", draws, replace=True)
    assert stamp.load_tables("v")["labels"].empty
    stamp.seal("v", by="me")
    with pytest.raises(stamp.InputError, match="is sealed"):
        stamp.make_volume("v", draws, "ok", replace=True)


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"draws": "draws.csv"}, "draws takes a pandas DataFrame"),
        ({"labels": "okay"}, "labels: draws has no one column 'okay'. Did you mean 'ok'"),
        ({"labels": DRAWS["ok"]}, "labels takes a DataFrame, or names"),
        ({"draws": DRAWS.assign(j=True, k=[*[True] * 5, "eh"]), "gradings": ["j", "k"]}, "gradings, row 5: .*'eh'"),
        ({"plan": {"cap": 1}}, "^plan: 'cap' is not a known key"),
        ({"judges": {"j": {"kind": "python", "function": len}}}, r"judges\['j'\] holds a value"),
        ({"judges": {"j": {"kind": "rule"}}}, r"judges\['j'\]: kind 'rule' is not known"),
        ({"judges": {"../j": {}}}, "can't be a name"),
        (
            {"labels": DRAWS[["ok"]]},
            r"labels: there is no 'draw_id' column.* name yours: with columns under \[tables\] in a plan",
        ),
        ({"draws": DRAWS.assign(j=0.5), "gradings": "j"}, r"name their scale: under \[criteria\] in a plan"),
        ({"draws": DRAWS.assign(item_id=["q", "Q"] * 3, question="?")}, "say so with exact_item_ids = true under"),
        ({"workspace": 5}, "^workspace takes a path, and was given an int"),
    ],
)
def test_errors_name_arguments_and_leave_nothing_behind(root, given, said):
    before = set(root.rglob("*"))
    with pytest.raises(stamp.InputError, match=said) as raised:
        stamp.make_volume("v", **{"draws": DRAWS, "labels": "ok"} | given)
    assert "--" not in str(raised.value)
    assert set(root.rglob("*")) == before


@pytest.mark.parametrize("function", [stamp.check, partial(stamp.seal, by="me"), stamp.run, stamp.load_tables])
def test_every_function_on_a_volume_names_its_own_arguments(root, function):
    folder = write_volume(root, "v", draws="id,answer\n1,Yes\n")
    with pytest.raises(stamp.InputError, match=r"name yours: with columns under \[tables\] in a plan\.$"):
        function("v")
    with pytest.raises(stamp.InputError, match=r"or give workspace=\.\.\.$"):
        function("elsewhere")
    with pytest.raises(stamp.InputError, match=r"^volume takes the name of a folder"):
        function(folder)


def test_advice_is_a_call_that_works_or_a_command_that_no_function_stands_for(root, server, monkeypatch):
    judge_file(root, "j", server)
    plan = live_volume(root, top="cap_usd = 5") / "volume.toml"
    monkeypatch.chdir(root.parent)
    with pytest.raises(stamp.InputError, match="is not sealed") as raised:
        stamp.run("v", root)
    call = str(raised.value).split("`")[1]
    assert call == f'stamp_dagster.seal("v", workspace="{root}", by="NAME")'
    (root / "resources/allowed_signers").touch()
    with pytest.raises(stamp.InputError, match=r"Give key=\.\.\.$"):
        eval(call, {"stamp_dagster": stamp})
    (root / "resources/allowed_signers").unlink()
    eval(call, {"stamp_dagster": stamp})
    edit(plan, "It is right.", "It is true.")
    with pytest.raises(stamp.InputError, match=r'record it: stamp amend v --by NAME --why "\.\.\."$'):
        stamp.run("v", root)
