"""What an agent did reaches the volume, and what can't is named."""

import json

import pytest

from tests.formats.importers.builders import annotated, evaluation, export, graded, log_of, result, run_files

ASK = {"role": "user", "content": "Weather?"}
CALL = {"id": "c1", "type": "function", "function": {"name": "forecast", "arguments": '{"city": "Oslo"}'}}
OPENAI = [ASK, {"role": "assistant", "content": None, "tool_calls": [CALL]}]
OPENAI += [{"role": "tool", "tool_call_id": "c1", "content": "sleet"}]
ANTHROPIC = [
    ASK,
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", "name": "forecast", "input": {"city": "Oslo"}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "sleet"}]},
]
SOURCES = {
    "promptfoo": lambda root, turns: [evaluation(result(0, graded("regex", True), prompt=turns))],
    "stamp": lambda root, turns: [run_files(root, item={"messages": turns})],
    "label-studio": lambda root, turns: [
        export(root, "csv", [annotated(1, ["pass"], messages=turns)]),
        "--label",
        "stars",
    ],
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("turns", [OPENAI, ANTHROPIC], ids=["openai", "anthropic"])
def test_a_tool_call_and_its_result_reach_the_messages(imported, root, source, turns):
    _, call, reply = map(json.dumps, json.loads(imported(*SOURCES[source](root, turns)).draws["messages"].iloc[-1]))
    assert "forecast" in call
    assert "Oslo" in call
    assert "sleet" in reply


def test_an_inspect_logs_failed_calls_attachments_and_provider_run_tools_are_kept(imported):
    search = {"type": "tool_use", "id": "s", "name": "web_search", "arguments": "fjords", "result": "attachment://r"}
    messages = [
        ASK,
        {"role": "assistant", "tool_calls": [{"id": "c", "function": "bash", "arguments": {"cmd": "attachment://a"}}]},
        {"role": "tool", "tool_call_id": "c", "function": "bash", "error": {"type": "timeout", "message": "Too slow"}},
        {
            "role": "assistant",
            "content": [search, {"type": "reasoning", "reasoning": "Hm"}, {"type": "text", "text": "Yes."}],
        },
    ]
    volume = imported(log_of({"messages": messages, "attachments": {"a": "sleep 99", "r": "deep water"}}))
    turns = json.loads(volume.draws["messages"][0])
    assert [turn["role"] for turn in turns] == ["user", "assistant", "tool", "assistant", "tool"]
    for turn, words in zip(turns[1:], ["sleep 99", "Too slow", "fjords", "deep water"], strict=True):
        assert words in json.dumps(turn)
    assert "reasoning: 1" in volume.said


def test_an_answer_that_is_a_tool_call_is_written_out(imported):
    answer = imported(evaluation(result(0, graded("regex", True), output=[CALL]))).draws["answer"][0]
    assert json.loads(answer) == CALL


def test_a_prompt_that_is_another_list_stays_whole(imported):
    prompt = [{"city": "Oslo"}]
    assert json.loads(imported(*SOURCES["promptfoo"](None, prompt)).draws["question"][0]) == prompt


@pytest.mark.parametrize("source", SOURCES)
def test_a_key_that_no_judge_is_shown_is_named_once(imported, root, source):
    said = imported(*SOURCES[source](root, [ASK, {"role": "assistant", "content": "Hm.", "citations": ["x"]}])).said
    assert said.count("'citations'") == 1


IMAGE = {"type": "image", "image": "AAAA"}


@pytest.mark.parametrize(
    ("source", "turn"),
    [
        ("inspect", {"role": "user", "content": [IMAGE]}),
        ("stamp", {"role": "user", "content": [{"type": "input_audio", "input_audio": {"data": "AAAA"}}]}),
        ("promptfoo", {"role": "user", "content": [{"type": "tool_result", "content": [IMAGE]}]}),
        ("promptfoo", {"role": "assistant", "content": None, "audio": {"id": "AAAA"}}),
        ("promptfoo", {"role": "user", "parts": [{"inline_data": {"mime_type": "image/png", "data": "AAAA"}}]}),
    ],
)
def test_an_image_or_a_sound_leaves_a_mark_and_is_counted(imported, root, source, turn):
    given = [log_of({"messages": [ASK, turn]})] if source == "inspect" else SOURCES[source](root, [ASK, turn])
    volume = imported(*given)
    messages = volume.draws["messages"].iloc[-1]
    assert any(f"[{kind}]" in messages for kind in ("image", "input_audio", "audio", "file"))
    assert "AAAA" not in messages
    assert "a mark such as [image] stays): 1" in volume.said
