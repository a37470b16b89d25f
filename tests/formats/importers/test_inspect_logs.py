"""Logs that Inspect AI itself writes, with its mock model."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from stamp_dagster.pipeline import read_volume
from tests.formats.importers.builders import log_of

WRITE_LOGS = """
import json, socket, sys

def refuse_the_network(event, arguments):
    if event == "socket.getaddrinfo" or (event == "socket.connect" and arguments[0].family != socket.AF_UNIX):
        print("NETWORK", file=sys.stderr)
        raise OSError("this test has no network")

sys.addaudithook(refuse_the_network)

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import ProvenanceData, edit_score, read_eval_log, write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, ScoreEdit, includes, mean, model_graded_qa, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

def mock(reply, name="model"):
    def answer(messages, *_):
        said = reply(messages[-1].text)
        output = ModelOutput.from_content("mockllm", said) if isinstance(said, str) else said
        output.usage = ModelUsage(input_tokens=1, output_tokens=1)  # Without it, the mock downloads a tokenizer.
        return output
    return get_model(f"mockllm/{name}", custom_outputs=answer, memoize=False)

def grade(prompt):
    return "I cannot say." if "Chile" in prompt else "GRADE: C" if "Paris" in prompt else "GRADE: I"

@scorer(metrics=[mean()])
def stars():
    async def score(state, target):
        if "Mali" in state.input_text:
            raise RuntimeError("the scorer broke")
        return Score(value=5 if "France" in state.input_text else 2)
    return score

capitals = {"France": "Paris", "Peru": "Lima", "Chile": "Santiago", "Mali": "Bamako"}
samples = [
    Sample(f"Capital of {land}?", target=city, id=land, metadata={"held_out": land == "Peru"})
    for land, city in capitals.items()
]
writer = mock(lambda question: ("Paris" if "France" in question else "Oslo") + ", caf\\u00e9. " * 30)
task = Task(samples, scorer=[includes(), model_graded_qa(model=mock(grade)), stars()], epochs=2, name="capitals")
(log,) = eval(task, model=writer, log_dir="logs", display="none", fail_on_error=False)
log = read_eval_log(log.location)
print(json.dumps([[s.id, s.epoch, name, one.value] for s in log.samples for name, one in (s.scores or {}).items()]))
write_eval_log(log, "copy.json")

@tool
def atlas():
    async def execute(land: str):
        '''Find a capital.

        Args:
            land: The country.
        '''
        return "The atlas says Paris."
    return execute

def act(said):
    return "Paris" if "atlas" in said else ModelOutput.for_tool_call("mockllm", "atlas", {"land": "France"})

for name, reply in {"kind": "GRADE: C", "harsh": "GRADE: I"}.items():
    task = Task(samples[:1], solver=[use_tools(atlas()), generate()], scorer=[model_graded_qa(), stars()], name="agent")
    grader = mock(lambda _: reply, name)
    (log,) = eval(task, model=mock(act), model_roles={"grader": grader}, log_dir="agent", display="none")

log = read_eval_log(log.location)
signed = ProvenanceData(author="ann@example.org")
edits = [("signed", "C", signed), ("unsigned", "C", None), ("twice", "C", None), ("twice", "I", None)]
for name, value, provenance in [*edits, ("model_graded_qa", "C", None)]:
    edit_score(log, "France", name, ScoreEdit(value=value, provenance=provenance), recompute_metrics=False)
write_eval_log(log, "edited.eval")
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inspect")
    homes = {name: str(folder) for name in ("HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
    command = [sys.executable, "-c", WRITE_LOGS]
    done = subprocess.run(command, cwd=folder, env=os.environ | homes, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "NETWORK" not in done.stderr
    return folder, json.loads(done.stdout.splitlines()[-1])


def test_a_log_imports_with_the_scores_that_inspect_reads_from_it(stamp, workspace, written):
    folder, scores = written
    (log,) = (folder / "logs").glob("*.eval")
    assert 93 in {member.compress_type for member in zipfile.ZipFile(log).infolist()}  # Zstandard
    assert "scorer 'stars': it holds scores" in stamp("import", log, "--volume", "v", status=2).err
    for name, source in {"packed": folder / "logs", "plain": folder / "copy.json"}.items():
        stamp("import", source, "--volume", name, "--pass-if", "stars>=4")
        volume = read_volume(workspace, name)
        gradings = volume.gradings.set_index(["draw_id", "judge"])[["verdict", "cause"]].fillna("")
        assert (len(volume.draws), volume.draws["item_id"].nunique(), len(gradings)) == (8, 4, 24)
        assert len(scores) >= 18
        for land, epoch, judge, value in scores:
            verdict = gradings.loc[(f"capitals/{land}/mockllm/model/{epoch}", judge), "verdict"]
            assert verdict == {"C": "PASS", "I": "FAIL", 5: "PASS", 2: "FAIL"}.get(value, "")
        assert gradings.loc[("capitals/Chile/mockllm/model/1", "model_graded_qa"), "cause"] == "unreadable"
        assert gradings.loc[("capitals/Mali/mockllm/model/2", "stars"), "cause"] == "error"
        assert set(volume.draws.loc[volume.draws["held_out"], "item_id"]) == {"capitals/Peru"}
        assert volume.draws["answer"].str.endswith(", café. " * 30).all()
        assert volume.draws["question"].str.startswith("Capital of").all()


STARS = ("--pass-if", "stars>=4")


def test_logs_that_differ_only_in_their_grader_give_two_judges(imported, written):
    volume = imported(written[0] / "agent", *STARS)
    graded = {"model_graded_qa-mockllm-harsh": ["FAIL"], "model_graded_qa-mockllm-kind": ["PASS"]}
    assert volume.verdicts == graded | {"stars": ["PASS"]}
    assert len(volume.draws) == 1


@pytest.mark.parametrize(
    "second",
    [
        {"model_roles": {"grader": {"model": "b"}}},
        {"model_roles": {"grader": [{"model": "a"}, {"model": "b"}]}},
        {"model_roles": {"grader": {"model": "a", "config": {"temperature": 1}}}},
        {"scorers": [{"name": "qa", "options": {"model": "b"}}]},
    ],
)
def test_a_log_with_no_events_names_its_grader_in_its_header(imported, second):
    sample, first = (
        {"scores": {"qa": {"value": "C"}, "match": {"value": "C"}}},
        {"model_roles": {"grader": {"model": "a"}}},
    )
    assert [name[:3] for name in imported(log_of(sample, **first), log_of(sample, **first | second)).verdicts] == [
        "mat",
        "qa-",
        "qa-",
    ]
    assert list(imported(log_of(sample, **second)).verdicts) == ["match", "qa"]


def test_a_score_that_a_person_added_is_left_out_or_is_a_label(imported, written):
    volume = imported(written[0] / "edited.eval", *STARS)
    assert (volume.verdicts, volume.labels) == ({"model_graded_qa": ["FAIL"], "stars": ["PASS"]}, [])
    assert "scores that a person added as signed, which --label does not name: 1" in volume.said
    assert "the one on trial: 1" in volume.said
    labels = imported(written[0] / "edited.eval", *STARS, "--label", "twice").labels
    assert labels == [["agent/France/mockllm/model/1", "twice", "FAIL"]]


def test_an_agents_calls_and_their_results_come_before_its_answer(imported, written):
    draws = imported(written[0] / "edited.eval", *STARS).draws
    question, call, reply = json.loads(draws["messages"][0])
    assert (question["content"], draws["answer"][0]) == ("Capital of France?", "Paris")
    assert '[calls atlas #1 with {"land": "France"}]' in call.values()
    assert reply == {"role": "tool", "before": "[result of atlas #1]", "content": "The atlas says Paris."}
