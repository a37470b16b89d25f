"""Puts one part of a turn into words: text, thinking, a tool call or its result, in any maker's shape."""

import re
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from stamp_dagster.formats.values import Fields, as_text, list_of, without

_IDS = ("call_id", "tool_call_id", "tool_use_id", "id")
_OPAQUE = ("cache_control", "cache_point", "signature", "thought_signature", "encrypted_content", "internal")
_NEVER_SHOWN = (*_IDS, *_OPAQUE, "type", "index", "view", "extras", "logprobs")
_SUCCESS = (("status", "completed"), ("status", "success"), ("is_error", False))

_MEDIA = {
    **dict.fromkeys(
        ("image", "image_url", "image_file", "input_image", "image_generation_call", "computer_screenshot"),
        "an image",
    ),
    **dict.fromkeys(("audio", "audio_url", "input_audio", "output_audio"), "an audio"),
    **dict.fromkeys(("video", "video_url", "input_video"), "a video"),
    **dict.fromkeys(("file", "input_file", "document", "inline_data", "file_data", "media"), "a file"),
}
_CALL = re.compile(r"(\w+_)?(call|tool_use)|executable_code")
_RESULT = re.compile(r"\w+_(call_output|response)|(\w+_)?tool_result|code_execution_result")
_THINKING = re.compile(r"(redacted_)?thinking|reasoning(_content)?")


class Piece(NamedTuple):
    text: str
    is_words: bool = False
    """Said by the turn's speaker, as against thought, called or returned."""


class PartReader:
    """Reads the parts of one conversation. It raises ``MediaError`` for a part that is not text."""

    def __init__(self) -> None:
        self.unshown: set[str] = set()
        """Keys that held something, and that nobody will be shown."""
        self._numbers: dict[str, int] = {}

    def pieces(self, content: Any) -> list[Piece]:
        return [piece for part in list_of(content) if (piece := self._piece(part))]

    def _piece(self, part: Any) -> Piece | None:
        if not isinstance(part, dict):
            return Piece(as_text(part), is_words=isinstance(part, str))
        if isinstance(part.get("text"), str):
            self.leave_out(fields_of(part), but=["text"])
            return Piece(part["text"], is_words=True)
        _refuse_media(part)
        kind, fields = _kind(part)
        if _CALL.fullmatch(kind):
            return self.call(fields, kind)
        if _RESULT.fullmatch(kind):
            return self.result(fields)
        if _THINKING.fullmatch(kind):
            return self.thinking(fields)
        return Piece(_json(part)) if _filled(fields_of(part), _OPAQUE) else None

    def call(self, call: Any, kind: str = "a tool") -> Piece:
        if not isinstance(call, dict):
            return Piece(f"[calls {as_text(call)}]")
        fields = fields_of(call)
        for key in ("function", "custom"):  # OpenAI's chat format keeps the name and the arguments one level down.
            if isinstance(fields.get(key), dict):
                fields |= fields.pop(key)
        name = self._name(fields) or kind
        arguments = as_text(_take(fields, "arguments", "args", "input", "action", "code"))
        return Piece(f"[calls {name}{arguments and ' with '}{arguments}]{_rest(fields)}")

    def result(self, fields: Fields) -> Piece:
        name = self._name(fields)
        output = _take(fields, "output", "content", "response")
        heading = f"[result{name and ' of '}{name}]{_rest(fields)}"
        return Piece("\n".join([heading, *map(_output, [] if output is None else list_of(output) or [output])]))

    def thinking(self, fields: Fields) -> Piece:
        """Where a maker has encrypted it, only a summary can be read."""
        keys = ["summary", "thinking", "reasoning", "reasoning_text", "content"]
        self.leave_out(fields, but=[*keys, "redacted", "redacted_content", "data", "status"])
        readable = ["summary"] if fields.get("redacted") else keys
        parts = [part for key in readable for part in list_of(fields.get(key))]
        said = "\n".join(as_text(part.get("text", part) if isinstance(part, dict) else part) for part in parts).strip()
        return Piece(f"[thinks: {said}]" if said else "[thinks, in a form that can't be read]")

    def leave_out(self, fields: Fields, *, but: Iterable[str]) -> None:
        self.unshown.update(key for key, value in _filled(fields, (*_NEVER_SHOWN, *but)).items() if value is not False)

    def _name(self, fields: Fields) -> str:
        """Calls are numbered, so that results can be matched to them: an id's form would give its maker away."""
        name = as_text(_take(fields, "name", "function", "tool_name"))
        call_id = as_text(_take(fields, *_IDS))
        number = f" #{self._numbers.setdefault(call_id, len(self._numbers) + 1)}" if call_id else ""
        return (name + number).strip()


class MediaError(ValueError):
    """Its message names a part in our own words, and so quotes nothing."""


def _refuse_media(part: Any) -> None:
    """A judge that can't see a picture would grade another conversation than the model had."""
    if not isinstance(part, dict) or part.get("text"):
        return
    kind, fields = _kind(part)
    if noun := _MEDIA.get(kind):
        source = fields.get("source")
        if not (isinstance(source, dict) and (source.get("text") or source.get("type") in ("text", "content"))):
            medium = as_text(fields.get("mime_type")).partition("/")[0]
            raise MediaError(f"{_MEDIA.get(medium, noun)} part ({kind})")
    for key in ("content", "output", "parts", "source", "guard_content"):
        for inner in list_of(fields.get(key)):
            _refuse_media(inner)


def fields_of(value: Fields) -> Fields:
    """The keys that are set, in snake case: Gemini's and Bedrock's JSON has them in camel case."""
    return {_snake(key): inner for key, inner in value.items() if inner is not None}


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def _kind(part: Fields) -> tuple[str, Fields]:
    """What a part is, and its fields. Gemini and Bedrock give no ``type``, and put the fields under the kind."""
    fields = fields_of(part)
    if isinstance(fields.get("type"), str):
        return _snake(fields.pop("type")), fields
    for key, inner in fields.items():
        known = key in _MEDIA or any(kind.fullmatch(key) for kind in (_CALL, _RESULT, _THINKING))
        if known and isinstance(inner, dict):
            return key, fields_of(inner)
    return "", fields


def _take(fields: Fields, *keys: str) -> Any:
    """Remove and return the first of these that is set."""
    return next((fields.pop(key) for key in keys if key in fields), None)


def _filled(fields: Fields, but: Container[str]) -> Fields:
    return {key: value for key, value in fields.items() if key not in but and value not in (None, "", [], {})}


def _rest(fields: Fields) -> str:
    """Whatever else a call or a result says, such as that it failed."""
    rest = {key: value for key, value in _filled(fields, _NEVER_SHOWN).items() if (key, value) not in _SUCCESS}
    return f" {as_text(rest)}" if rest else ""


def _output(part: Any) -> str:
    if isinstance(part, dict) and part.keys() - {"type", "cache_control"} == {"text"}:
        return as_text(part["text"])
    return _json(part)


def _json(part: Any) -> str:
    """A part of no known kind is shown whole, less what only its maker can read."""
    return as_text(without(part, "cache_control", "encrypted_content") if isinstance(part, dict) else part)
