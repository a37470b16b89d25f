"""With no item_id a conversation names its item, which can split one task's runs or join different questions."""

import json

import pandas as pd
import pytest

from stamp_dagster import score
from stamp_dagster.pipeline import read_volume
from tests.support import write_volume


def run(task, found):
    call = {"id": "c", "function": {"name": "look", "arguments": "{}"}}
    steps = [{"role": "assistant", "content": None, "tool_calls": [call]}, {"role": "tool", "content": found}]
    return json.dumps([{"role": "user", "content": task}, *steps])


def warnings_of(workspace, *draws):
    rows = [{"draw_id": n, "question": "", "answer": "Done.", **draw} for n, draw in enumerate(draws)]
    write_volume(workspace.root, "v", draws=rows)
    return read_volume(workspace, "v").study.warnings


def test_runs_on_one_task_that_count_as_several_items_are_named(workspace):
    runs = [run("Rain?", "4 mm"), run("Snow?", "No"), run("Rain?", "5 mm")]
    [warning] = warnings_of(workspace, *({"messages": one} for one in runs))
    assert "rows 2, 4: these draws are runs on one task" in warning


def test_different_questions_under_one_system_turn_are_named(workspace):
    system = json.dumps([{"role": "system", "content": "Be brief."}])
    [warning] = warnings_of(workspace, *({"messages": system, "question": one} for one in ("Rain?", "Snow?")))
    assert "rows 2, 3: these draws ask different questions" in warning


def test_chats_that_only_open_alike_and_runs_with_an_item_id_get_no_warning(workspace):
    opening = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    chats = [json.dumps([*opening, {"role": "user", "content": last}]) for last in ("Rain?", "Snow?", "Snow?")]
    assert not warnings_of(workspace, *({"messages": one} for one in chats))
    assert not warnings_of(workspace, *({"messages": run("Rain?", mm), "item_id": "rain"} for mm in "45"))


def test_a_scored_sheet_gets_the_same_warning():
    sheet = pd.DataFrame({"messages": [run("Rain?", "4"), run("Rain?", "5"), "Not JSON"], "me": "PASS", "j": "PASS"})
    with pytest.warns(UserWarning, match="rows 0, 1: these draws are runs on one task"):
        score(sheet, label="me")
