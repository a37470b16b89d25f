"""Another tool's conversation, as a draw's. Tool calls and their results stay, and a picture is only named."""

from collections.abc import Sequence
from typing import Any

from stamp_dagster.formats.importers.imported import Imported
from stamp_dagster.formats.turn_parts import MediaError, PartReader
from stamp_dagster.formats.values import Fields, as_text

MEDIA = "images, audio and files, which a judge can't be shown (in a turn, a mark such as [image] stays)"
_TEXT = ("text", "input_text", "output_text")
_REASONING = ("reasoning", "thinking", "redacted_thinking")


def asked(turns: Sequence[Fields]) -> Fields:
    """A lone turn of words from the user is a question. Anything more is a conversation."""
    match turns:
        case [{"role": "user", "content": content}] if not isinstance(content, list) or all(map(_is_text, content)):
            return {"question": _written_out(content)}
    return {"messages": as_text(list(turns))} if turns else {}


def turn_of(message: Fields, found: Imported) -> Fields:
    """A turn in the shape that it came in, less what a volume can't hold."""
    turn = _readable(message, found)
    for kind in ("audio", "images"):  # These come beside the content, not among its parts.
        if turn.pop(kind, None):
            content = turn.get("content") or []
            turn["content"] = [*(content if isinstance(content, list) else [content]), _named(kind, found)]
    return turn


def text_of(content: Any, found: Imported) -> str:
    """A message's words, with any tool call written out."""
    if isinstance(content, list) and all(isinstance(part, dict) and "type" in part for part in content):
        return _written_out(_readable({"content": content}, found)["content"])
    return as_text(content)


def _readable(holder: Fields, found: Imported) -> Fields:
    """A copy of a turn or a tool's result. A model's reasoning is no part of what it said."""
    copy = dict(holder)
    for key in ("content", "output", "parts"):
        if isinstance(parts := holder.get(key), list):
            said = [part for part in parts if not (isinstance(part, dict) and part.get("type") in _REASONING)]
            found.left_out["passages of a model's reasoning"] += len(parts) - len(said)
            copy[key] = [_part(part, found) if isinstance(part, dict) else part for part in said]
    return copy


def _part(given: Fields, found: Imported) -> Fields:
    part = _readable(given, found)
    try:
        PartReader().pieces(part)
    except MediaError:
        return _named(as_text(part.get("type", "file")), found)
    return part


def _named(kind: str, found: Imported) -> Fields:
    found.left_out[MEDIA] += 1
    return {"type": "text", "text": f"[{kind}]"}


def _is_text(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in _TEXT


def _written_out(content: Any) -> str:
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(as_text(part.get("text") if _is_text(part) else part) for part in content)
