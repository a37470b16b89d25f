"""Reading a bank and its models' files, and the words that each kind is sent."""

import json

import pytest

from stamp_dagster.calls.kinds import make_judge
from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.collection.questions import question_cells
from tests.support import bank_volume, edit, judge_file, model_file, write_volume

OPTIONS = '["Paris", "Lyon", "No idea"]'
USER = {"role": "user", "content": "Hello."}
TURNS = [{"role": "developer", "content": "Be kind."}, USER, {"role": "assistant", "content": "Hi."}]
COLUMNS = dict.fromkeys(["messages", "options", "best", "decline"], "")


def refusal(workspace):
    with pytest.raises(InputError) as refused:
        read_volume(workspace, "v")
    return str(refused.value)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"question": " "}, "there is no question"),
        ({"item_id": ""}, "column 'item_id': it is blank"),
        ({"messages": "SECRET"}, "not a JSON list of turns"),
        ({"question": "", "messages": json.dumps(TURNS)}, "does not end with the user's words"),
        ({"messages": json.dumps([{"role": "tool", "content": "SECRET"}])}, "not the system's"),
        ({"options": "SECRET, Lyon", "best": "Lyon"}, "not a JSON list of texts"),
        ({"options": '["SECRET"]', "best": "SECRET"}, "from 2 to 26 options"),
        ({"options": '["SECRET", "SECRET"]', "best": "SECRET"}, "given twice"),
        ({"options": OPTIONS}, "options and no best"),
        ({"options": OPTIONS, "best": "SECRET"}, "best is not one of"),
        ({"options": OPTIONS, "best": "Lyon", "decline": "SECRET"}, "decline is not one of"),
        ({"best": "SECRET"}, "best is not one of"),
    ],
)
def test_a_bad_row_is_refused_by_its_number_and_is_not_quoted(root, workspace, service, cells, words):
    bank_volume(root, row=lambda i: COLUMNS | (cells if i == 2 else {}))
    said = refusal(workspace)
    assert said.startswith("assets/v/bank.csv, row 4: ") and words in said and "SECRET" not in said


def test_a_repeated_item_is_refused_before_any_call(stamp, root, service):
    bank_volume(root, row=lambda i: {"item_id": f"q{i % 5}"})
    assert "bank.csv, rows 2, 7: item_id 'q0' is repeated" in stamp("run", status=2).err
    assert not service.calls


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "systemone"}, "rows 2, 3, 4, 5, 6, 7: a is a decision model"),
        ({"model": "typesafe/jev-1.13"}, "a is a decision model"),
        ({"kind": "rules", "base_url": "http://127.0.0.1:9"}, "kind 'rules' can't answer"),
        ({"prompt": "plain"}, "Put a model's instructions in system"),
        ({"system": "Meet {criterion}."}, "can't have a placeholder"),
        ({"price": None}, "its price is not known"),
    ],
)
def test_a_model_that_cannot_answer_is_refused(root, workspace, service, keys, words):
    model_file(root, "a", None if "base_url" in keys else service, **keys)
    bank_volume(root)
    assert words in refusal(workspace)


def test_a_bank_and_its_plan_need_each_other(root, workspace, service):
    folder = bank_volume(root, models=["a", "c"], n=3000, more="draws = 100")
    assert "more than 500,000 draws to make" in (said := refusal(workspace)) and "model 'c' has no file" in said
    write_volume(root, "v", draws="draw_id\nd\n")
    assert "there is a draws table too" in refusal(workspace)
    (folder / "volume.toml").write_text("")
    assert "bank.csv: it is not read" in read_volume(workspace, "v").study.warnings[0]
    (folder / "draws.csv").unlink()
    assert "nothing says who answers the bank" in refusal(workspace)


def test_options_may_be_saved_by_pandas_and_named_in_any_case_or_with_curly_quotes(root, workspace, service):
    typed = {"options": str(["Paris", 7, "I can't say"]), "best": "paris.", "decline": "I can\u2019t say"}
    bank_volume(root, n=2, row=lambda i: typed | {"answer": "x"} | ({"decline": ""} if i else {}))
    volume = read_volume(workspace, "v")
    read = volume.bank.loc[0, list(typed)].tolist()
    assert read == ['["Paris", "7", "I can\'t say"]', "Paris", "I can't say"]
    set_aside, no_decline = volume.study.warnings
    assert "shown to no model" in set_aside and "row 3: the probe has no way to decline" in no_decline


def request_to(workspace, model="a"):
    volume = read_volume(workspace, "v")
    cell = question_cells(volume.study, model, volume.bank)[0]
    return make_judge(model, volume.study.models[model], workspace.root).request(cell.case, cell.prompt).body


@pytest.mark.parametrize(
    "kind", ["openai-chat", "openrouter-chat", "openai", "azure-openai", "ollama", "anthropic", "gemini"]
)
def test_every_chat_kind_gets_the_conversation_as_turns(root, workspace, service, kind):
    model_file(root, "a", service, kind, system="Be brief.")
    bank_volume(root, row=lambda i: {"messages": json.dumps(TURNS)})
    body = request_to(workspace)
    system = "Be brief.\n\nBe kind."
    turns = [("user", "Hello."), ("assistant", "Hi."), ("user", "Question <0>?")]
    if kind == "gemini":
        assert body["systemInstruction"]["parts"] == [{"text": system}]
        said = [(one["role"].replace("model", "assistant"), one["parts"][0]["text"]) for one in body["contents"]]
        assert said == turns and body["contents"][1]["role"] == "model"
    elif kind == "anthropic":
        assert (body["system"], [tuple(one.values()) for one in body["messages"]]) == (system, turns)
    else:
        assert [tuple(one.values()) for one in body["messages"]] == [("system", system), *turns]
    assert "verdict" not in json.dumps(body)


def test_the_context_is_shown_with_a_warning_unless_the_plan_says(root, workspace, service):
    folder = bank_volume(root, more="#", row=lambda i: {"context": "A source."})
    assert request_to(workspace)["messages"][0]["content"] == "Context:\nA source.\n\nQuestion <0>?"
    assert "models are shown the context of 6 questions" in read_volume(workspace, "v").study.warnings[0]
    edit(folder / "volume.toml", "#", "show_context = false")
    assert request_to(workspace)["messages"][0]["content"] == "Question <0>?"
    assert not read_volume(workspace, "v").study.warnings


def test_a_function_answers_and_a_judge_of_the_same_name_and_model_is_said_to_grade_its_own(stamp, root, service):
    model_file(root, "j", service, model="vendor/j-2026-01-01")
    model_file(root, "f", kind="python", function="mine:shout", own_hardware=True, price=None)
    (root / "resources/models/mine.py").write_text("def shout(case):\n    return case.question.upper()\n")
    judge_file(root, "j", service)
    bank_volume(root, n=2, models=["j", "f"])
    assert "j grades its own model's answers, those of j, and may favour them." in stamp("run").out
    assert sum("BEGIN ANSWER" in call.text and "QUESTION <1>?" in call.text for call in service.calls) == 1
    assert "model:j  answers" in stamp("budget", "v").out
