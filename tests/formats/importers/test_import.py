import copy
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.sources import gather
from stamp_dagster.formats.importers.writing import write_volume
from stamp_dagster.pipeline import read_volume
from tests.formats.importers.builders import save, table
from tests.support import ROOT


def inspect_log(*scores):
    samples = [
        {
            "id": i,
            "input": f"Question {i}?",
            "output": {"choices": [{"message": {"content": [{"type": "text", "text": "attachment://a"}]}}]},
            "attachments": {"a": f"Answer {i}."},
            "scores": {"qa": score},
        }
        for i, score in enumerate(scores)
    ]
    return {"status": "success", "eval": {"task": "t", "model": "m"}, "samples": samples}


def promptfoo_result(test, *parts, output="Yes.", **more):
    grades = [{"pass": ok, "score": int(ok), "reason": why, "assertion": {"type": kind}} for kind, ok, why in parts]
    return {
        "testIdx": test,
        "prompt": {"raw": '[{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Well?"}]'},
        "response": {"output": output},
        "testCase": {"vars": {"q": test // 2}, "assert": [{"type": "llm-rubric", "value": "Is kind"}], **more},
        "gradingResult": {"pass": False, "componentResults": grades} if grades else None,
    }


def task(number, data, *choices, **more):
    marks = [[{"type": "choices", "from_name": "ok", "value": {"choices": [one]}}] for one in choices]
    notes = [{"completed_by": 3, "result": mark, "updated_at": f"2026-01-0{9 - i}"} for i, mark in enumerate(marks)]
    return {"id": number, "data": data, "annotations": notes, **more}


def test_a_sheet_becomes_a_volume_with_the_same_verdicts(stamp, workspace, vol003):
    sheet = ROOT / "docs" / "example-sheet.csv"
    stamp("import", sheet, "--volume", "v", "--label", "human", "--item", "question id", "--seated", "j-b")
    ours, theirs = read_volume(workspace, "v"), read_volume(workspace, "vol003")
    assert (ours.study.seated, ours.study.reference, ours.draws["item_id"].nunique()) == (("J-B",), "human", 35)
    scored = theirs.gradings[(theirs.gradings["repeat"] == 0)]
    assert ours.gradings.value_counts(["judge", "verdict"]).equals(scored.value_counts(["judge", "verdict"]))
    assert "human" not in ours.draws


def test_a_sheet_keeps_its_own_columns_scores_weights_and_held_out_rows(stamp, root, workspace):
    save(root, "s.csv", "Ref;Output;Secret;Ann;Bo;GPT 4o;Chance\n007;=1+1;yes;1;0;0,5;0,2\n008;NA;no;0;;0,49;1\n")
    columns = ("draw_id=Ref", "answer=Output", "held_out=Secret", "selection_probability=Chance")
    options = ["s.csv", "--volume", "v", "--label", "Ann", "--label", "Bo", "--pass-word", "1", "--fail-word", "0"]
    options += ["--pass-if", "GPT 4o < 0.5", *(part for one in columns for part in ("--column", one))]
    assert "--reference: say who decides" in stamp("import", *options, status=2).err
    stamp("import", *options, "--reference", "ann")
    volume = read_volume(workspace, "v")
    assert table(volume.draws, "draw_id", "answer", "held_out") == [["007", "=1+1", True], ["008", "NA", False]]
    assert table(volume.gradings, "judge", "verdict") == [["GPT-4o", "FAIL"], ["GPT-4o", "PASS"]]
    labels = table(volume.labels, "labeller", "verdict", "selection_probability")
    assert labels == [["Ann", "PASS", 0.2], ["Ann", "FAIL", 1], ["Bo", "FAIL", 0.2]]


def test_nothing_is_overwritten_and_a_failed_import_leaves_nothing(stamp, root, workspace, vol003):
    save(root, "log.json", inspect_log({"value": "C"}))
    assert "overwrites nothing" in stamp("import", "log.json", "--volume", "VOL003", status=2).err
    assert "can't be a volume's name" in stamp("import", "log.json", "--volume", "../v", status=2).err
    save(root, "s.csv", "human,j,selection_probability\nPASS,PASS,0.5\nFAIL,FAIL,\n")
    assert "Nothing was imported" in stamp("import", "s.csv", "--volume", "v", "--label", "human", status=2).err
    assert sorted(path.name for path in workspace.assets.iterdir()) == ["README.md", "vol003"]


def test_a_graders_fault_in_an_inspect_log_is_unusable(stamp, root, workspace):
    scores = [
        {"value": "I", "explanation": "Grade not found in model output: hm"},
        {"value": float("nan")},
        {"value": "P"},
        {"value": "C", "history": [{"value": "I"}, {"value": "C"}]},
    ]
    stamp("import", save(root, "log.json", inspect_log(*scores)), "--volume", "v")
    volume = read_volume(workspace, "v")
    assert table(volume.gradings, "verdict", "cause") == [
        ["", "unreadable"],
        ["", "error"],
        ["", "partial"],
        ["FAIL", ""],
    ]
    assert volume.draws["answer"][0] == "Answer 0."


def test_a_graders_fault_in_promptfoos_output_is_unusable(stamp, root, workspace):
    unread = ("llm-rubric", False, "Could not extract JSON from llm-rubric response")
    results = [
        promptfoo_result(0, unread, ("latency", False, "slow")),
        promptfoo_result(1, ("llm-rubric", False, "API error: 429"), ("llm-rubric", True, "Fine")),
        promptfoo_result(2, unread, ("llm-rubric", False, "The output has an API error in it")),
        promptfoo_result(3, ("llm-rubric", True, "Fine"), ("human", False, "No"), metadata={"holdout": True}),
        promptfoo_result(4, output=None),
    ]
    said = stamp("import", save(root, "out.json", {"results": {"results": results}}), "--volume", "v").out
    volume = read_volume(workspace, "v")
    expected = [["", "unreadable"], ["", "error"], ["FAIL", ""], ["PASS", ""], ["", "no_answer"]]
    assert table(volume.gradings, "verdict", "cause") == expected
    assert volume.draws["held_out"].tolist() == [False, False, True, True, False]
    assert volume.labels["verdict"].tolist() == ["FAIL"]
    assert "5 with a conversation" in said
    assert "latency assertions" in said


def test_labels_join_a_log_by_their_text_and_can_hold_a_draw_out(stamp, root, workspace):
    log = save(root, "log.json", inspect_log({"value": "C"}, {"value": "I"}))
    tasks = [
        task(1, {"prompt": "Question 1?", "response": " Answer 1.", "held_out": True}, "Bad", "Good"),
        task(2, {"prompt": "Another?", "response": "Answer 0."}, "Good"),
    ]
    words = ("--pass-word", "good", "--fail-word", "bad")
    said = stamp("import", save(root, "export.json", tasks), log, "--volume", "v", *words).out
    volume = read_volume(workspace, "v")
    assert table(volume.labels, "draw_id", "labeller", "verdict") == [["t/1/m/1", "annotator-3", "FAIL"]]
    assert volume.draws["held_out"].tolist() == [False, True]
    assert "labels that match no one draw: 1" in said
    save(root, "export.json", tasks[1:])
    assert "none of its rows matches" in stamp("import", log, "export.json", "--volume", "w", *words, status=2).err


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("draw_id,labeller,verdict,at\nt/1/m/1,annotator-3,Fail,03/04/2026\n", ["--date-order", "day-first"]),
        ("draw_id,annotator-3\nt/1/m/1,fail\n", ["--label", "annotator-3", "--judge", "qa"]),
        ("id,annotator,annotation_id,draw_id,ok\n5,3,8,t/1/m/1,FAIL\n", ["--label", "ok"]),
    ],
)
def test_labels_in_a_sheet_join_a_log_by_id(stamp, root, workspace, text, options):
    log = save(root, "log.json", inspect_log({"value": "C"}, {"value": "I"}))
    stamp("import", log, save(root, "labels.csv", text), "--volume", "v", *options)
    assert table(read_volume(workspace, "v").labels, "draw_id", "labeller", "verdict") == [
        ["t/1/m/1", "annotator-3", "FAIL"]
    ]


def test_a_table_of_gradings_can_hold_a_draw_out(stamp, root, workspace):
    save(root, "g.csv", "draw_id,judge,verdict,Hold-out,answer\na,j,PASS,no,x\na,k,FAIL,yes,x\nb,j,FAIL,,y\n")
    stamp("import", "g.csv", "--volume", "v")
    volume = read_volume(workspace, "v")
    assert table(volume.draws, "answer", "held_out") == [["x", True], ["y", False]]
    assert "answer" not in volume.gradings


def test_predictions_in_label_studio_are_a_judge(stamp, root, workspace):
    guess = {"model_version": "v 2", "result": [{"type": "choices", "from_name": "ok", "value": {"choices": ["fail"]}}]}
    stamp(
        "import",
        save(root, "e.json", [task(1, {"text": "x"}, "pass", predictions=[guess])]),
        "--volume",
        "v",
        "--held-out",
    )
    volume = read_volume(workspace, "v")
    assert table(volume.gradings, "draw_id", "judge", "verdict") == [["task-1", "v-2", "FAIL"]]
    assert table(volume.draws, "answer", "held_out") == [["x", True]]


ROW = {"item_id": "i", "half": "A", "draw": 0, "text": "x", "chars": 1, "verdict": "PASS", "probabilities": {"FAIL": 0}}
DOCUMENTS = [
    ("log.json", inspect_log({"value": "C", "history": [{"value": "I"}]})),
    ("out.json", {"results": {"results": [promptfoo_result(0, ("llm-rubric", True, "Fine"))]}}),
    ("export.json", [task(1, {"text": "x"}, "pass")]),
    ("pilot_x_A.jsonl", ROW),
]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("\ud83d"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "", "role"]), inner),
    max_leaves=4,
)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(("name", "document"), DOCUMENTS, ids=[name for name, _ in DOCUMENTS])
@given(data=st.data(), value=JSON)
def test_any_value_anywhere_gives_a_volume_or_a_message(tmp_path_factory, name, document, data, value):
    folder, document = tmp_path_factory.mktemp("any"), copy.deepcopy(document)
    make_workspace(folder, examples=False)
    spots = list(places(document))
    holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    holder[key] = value
    with suppress(InputError):
        found = gather([save(folder, name, document)], ImportRequest())
        write_volume(Workspace(folder), "v", found, ImportRequest(), read_volume)
        assert len(read_volume(Workspace(folder), "v").draws)
    assert not list((folder / "assets").glob(".*"))


def test_a_split_that_names_the_held_out_part_holds_out_its_items(stamp, root, workspace):
    save(root, "s.csv", "question,Split,j\na,dev,PASS\nb,Hold-out,FAIL\nb,dev,PASS\n")
    stamp("import", "s.csv", "--volume", "v")
    assert read_volume(workspace, "v").draws["held_out"].tolist() == [False, True, True]
