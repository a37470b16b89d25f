"""One sample of an Inspect AI log: its conversation, its answer, and what its events say of its scores."""

import json
import re
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from stamp_dagster.formats.importers.imported import Imported
from stamp_dagster.formats.importers.json_models import JsonModel
from stamp_dagster.formats.importers.turns import asked, text_of
from stamp_dagster.formats.values import Fields, as_text

_ATTACHMENT = re.compile(r'"attachment://([^"\\]*)"')


class _Call(JsonModel):
    id: str = ""
    function: str = ""
    arguments: Any = None


class _Message(JsonModel):
    role: str = "assistant"
    content: Any = ""
    metadata: Any = None
    tool_calls: list[_Call] | None = None
    tool_call_id: Any = None
    function: Any = None
    error: Any = None


class _Choice(JsonModel):
    message: _Message
    stop_reason: str | None = None


class _Output(JsonModel):
    choices: list[_Choice] = Field(default_factory=list)
    completion: Any = ""


class _Event(JsonModel):
    event: Any = None
    type: Any = None
    name: Any = None
    model: Any = None
    score_name: Any = None


class SampleScore(JsonModel):
    value: Any = None
    explanation: Any = None
    reason: Any = None
    history: list[dict[str, Any]] | None = None


class Sample(JsonModel):
    id: str
    epoch: int = 1
    input: list[_Message] | Any = Field("", union_mode="left_to_right")
    target: Any = ""
    messages: list[_Message] = Field(default_factory=list)
    output: _Output = Field(default_factory=_Output)
    scores: dict[str, SampleScore] | None = None
    metadata: dict[str, Any] | None = None
    events: list[_Event] | None = None
    attachments: dict[str, Any] = Field(default_factory=dict)
    error: Any = None
    invalidation: Any = None

    @property
    def turns(self) -> list[_Message]:
        is_chat = isinstance(self.input, list) and all(isinstance(one, _Message) for one in self.input)
        return self.messages or (self.input if is_chat else [_Message(role="user", content=self.input)])

    def resolved(self, value: Any) -> Any:
        """A log stores a long text once, and refers to it wherever it is used."""

        def stored(reference: re.Match[str]) -> str:
            return json.dumps(self.attachments[reference[1]]) if reference[1] in self.attachments else reference[0]

        return json.loads(_ATTACHMENT.sub(stored, json.dumps(value))) if self.attachments else value

    def models_called(self) -> dict[str, set[str]]:
        """The models that each scorer called. Scorers run last, one after another."""
        called: dict[str, set[str]] = {}
        current: set[str] = set()
        for event in self.events or ():
            if event.type == "scorer":
                current = called.setdefault(as_text(event.name), set())
            elif event.event == "model":
                current.add(as_text(event.model))
        return called

    def was_added(self, name: str, score: SampleScore) -> bool:
        """Whether ``edit_score`` made this score. A scorer's history has its own value before the first edit."""
        if not score.history:
            return False
        edits = sum(event.event == "score_edit" and event.score_name == name for event in self.events or ())
        return bool(score.history[0].get("provenance")) or len(score.history) == max(edits, 1)


def draw_of(sample: Sample, found: Imported) -> Fields:
    turns = [turn for message in sample.turns for turn in _turns(message, sample, found)]
    _number_calls(turns)
    choice = sample.output.choices[0] if sample.output.choices else None
    answer = as_text(sample.resolved(sample.output.completion))
    if choice and not answer:
        # The conversation ends with this message too, and has counted what is left out of it.
        *_, last = _turns(choice.message, sample, Imported() if sample.messages else found)
        calls = (call["function"] for call in last.get("tool_calls", ()))
        said = [last["content"], *(f"[calls {call['name']} with {call['arguments']}]" for call in calls)]
        answer = "\n".join(filter(None, said))
    if answer and turns and turns[-1] == {"role": "assistant", "content": answer}:
        turns.pop()
    targets = sample.target if isinstance(sample.target, list) else [sample.target]
    return {
        **asked(turns),
        "answer": answer,
        "criterion": "\n".join(as_text(target).strip() for target in sample.resolved(targets)),
        "category": as_text((sample.metadata or {}).get("category")),
        "finish": "error" if sample.error else choice.stop_reason if choice else None,
    }


def _turns(message: _Message, sample: Sample, found: Imported) -> Iterator[Fields]:
    """A message in OpenAI's shape. A tool that the provider ran, such as a search, is a call and a result before it."""
    content = sample.resolved(message.content)
    if isinstance(content, list):
        for use in filter(_is_tool_use, content):
            call = _call(use.get("id"), use.get("name"), use.get("arguments"))
            yield {"role": "assistant", "content": "", "tool_calls": [call]}
            yield _result(use.get("id"), use.get("name"), as_text(use.get("result")), use.get("error"))
        content = [part for part in content if not _is_tool_use(part)]
    text = text_of(content, found)
    if message.role == "tool":
        yield _result(message.tool_call_id, message.function, text, message.error)
    else:
        calls = [_call(one.id, one.function, sample.resolved(one.arguments)) for one in message.tool_calls or ()]
        yield {"role": message.role, "content": text} | ({"tool_calls": calls} if calls else {})


def _number_calls(turns: list[Fields]) -> None:
    """A call's id is random, and would make two draws of one conversation that two logs hold."""
    numbers: dict[str, str] = {}
    for turn in turns:
        for holder, key in [*((call, "id") for call in turn.get("tool_calls", ())), (turn, "tool_call_id")]:
            if holder.get(key):
                holder[key] = numbers.setdefault(holder[key], f"call-{len(numbers) + 1}")


def _is_tool_use(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") == "tool_use"


def _call(call_id: Any, name: Any, arguments: Any) -> Fields:
    function = {"name": as_text(name), "arguments": as_text(arguments)}
    return {"id": as_text(call_id), "type": "function", "function": function}


def _result(call_id: Any, name: Any, text: str, error: Any) -> Fields:
    if error:
        text = f"{text}\nError: {as_text(error.get('message') if isinstance(error, dict) else error)}".lstrip()
    return {"role": "tool", "content": text, "tool_call_id": as_text(call_id), "name": as_text(name)}
