"""Reads a ``messages`` cell, in any maker's shape, into stored turns. Reading those again changes nothing."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from stamp_dagster.core.turns import StoredTurn
from stamp_dagster.formats.turn_parts import MediaError, PartReader, Piece, fields_of
from stamp_dagster.formats.values import Fields, as_text, list_of, without

_NOT_TURNS = 'it is not a JSON list of turns. Write [{"role": "user", "content": "..."}].'
_BOOKKEEPING = (
    *("tool_call_id", "status", "phase", "example", "source", "model", "metadata", "response_metadata"),
    *("usage", "usage_metadata", "stop_reason", "stop_sequence"),
)
"""A service's notes on a turn. Showing them would tell a blind labeller whose answer it is."""
_TOOL_ROLES = ("tool", "function")
_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool", "function": "function"}
_RESPONSES_ITEM = re.compile(r"reasoning|compaction|program|\w+_(call|output|request|response|tools|reference)")


@dataclass(frozen=True)
class Conversation:
    turns: list[StoredTurn]
    unshown: frozenset[str] = frozenset()
    """Keys that held something, and that are in none of the turns."""
    partial: bool = False
    """The latest reading would show more."""

    @cached_property
    def cell(self) -> str:
        return as_text(self.turns) if self.turns else ""

    @cached_property
    def words(self) -> str:
        """The cell without thinking and tool calls, which differ between answers to one item."""
        return Conversation([{"role": turn["role"], "content": turn["content"]} for turn in self.turns]).cell


def read_conversation(text: str) -> Conversation:
    """Raises ``ValueError``, which never quotes the cell: it may be held out."""
    try:
        given = json.loads(text or "[]")
    except (ValueError, RecursionError):
        raise ValueError(_NOT_TURNS) from None
    if not isinstance(given, list) and given not in ({}, ""):
        raise ValueError(_NOT_TURNS)
    parts = PartReader()
    turns = []
    for number, turn in enumerate(given, 1):
        try:
            turns.append(_turn(turn, parts))
        except MediaError as error:
            raise ValueError(
                f"turn {number} has {error}, and judges and labellers are shown only text. "
                "Put it into words, or take the draw out."
            ) from None
        except (TypeError, RecursionError):
            raise ValueError(f"turn {number} has no role or no content, so {_NOT_TURNS}") from None
    return Conversation(turns, frozenset(parts.unshown))


def first_reading(text: str) -> Conversation:
    """As release 0.1 read a cell, with only each turn's role and words. One that it refused has no old form to keep."""
    if (turns := _first_turns(text)) is None:
        return read_conversation(text)
    try:
        whole = read_conversation(text)
    except ValueError:  # It has a picture beside its words.
        return Conversation(turns, partial=True)
    return Conversation(turns, whole.unshown, partial=whole.turns != turns)


def _first_turns(text: str) -> list[StoredTurn] | None:
    def words(content: Any) -> str:
        if content is None:
            return ""
        return content if isinstance(content, str) else "\n".join(part["text"] for part in content)

    try:
        turns = [StoredTurn(role=turn["role"], content=words(turn["content"])) for turn in json.loads(text or "[]")]
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return turns if all(isinstance(turn["role"], str) for turn in turns) else None


def _turn(turn: Any, parts: PartReader) -> StoredTurn:
    if not isinstance(turn, dict):
        raise TypeError
    if len(turn) == 2 and isinstance(turn.get("role"), str) and isinstance(turn.get("content"), str):
        return StoredTurn(role=turn["role"], content=turn["content"])  # A short cut for most turns.
    kind = as_text(turn.get("type"))
    if _RESPONSES_ITEM.fullmatch(kind) and not ("role" in turn and "content" in turn):
        role = "tool" if kind.endswith(("_output", "_response")) else "assistant"
        return _stored(role, parts.pieces(without(turn, "role")))
    if "role" not in turn:  # LangChain's two ways to save a message put its fields one level down.
        turn = next(({"type": kind} | turn[key] for key in ("data", "kwargs") if isinstance(turn.get(key), dict)), turn)
    role = turn.get("role", _LANGCHAIN_ROLES.get(as_text(turn.get("type")).removesuffix("MessageChunk").lower()))
    role = "user" if role is None and "parts" in turn else role
    if not isinstance(role, str):
        raise TypeError
    pieces = _pieces(role, without(turn, "role"), parts)
    if not (pieces or "content" in turn or "parts" in turn):
        raise TypeError
    return _stored(role, pieces)


def _pieces(role: str, turn: Fields, parts: PartReader) -> list[Piece]:
    """All that a turn holds, in the order in which it happened."""
    content = turn.get("content")
    fields = fields_of(without(turn, "content"))
    if isinstance(fields.get("additional_kwargs"), dict):  # LangChain's copy of what the service sent.
        fields = fields_of(fields.pop("additional_kwargs")) | {key: value for key, value in fields.items() if value}

    def said(key: str, form: str = "{}") -> list[Piece]:
        return [Piece(form.format(as_text(value)))] if (value := fields.pop(key, None)) else []

    first = said("before")
    for key in ("reasoning_content", "reasoning", "thinking"):
        if thought := fields.pop(key, None):
            first.append(parts.thinking({"thinking": thought}))
    if role.lower() in _TOOL_ROLES:
        keys = ("name", "function", "tool_name", "tool_call_id", "error", "is_error", "status")
        about = {key: fields.pop(key) for key in keys if key in fields}
        if any(about.values()):
            first.append(parts.result(about))
        if content and isinstance(content, dict) and "type" not in content:  # A tool's own data, and not a part.
            first.append(Piece(as_text(content)))
            content = None

    body = parts.pieces(content)
    gemini = [_as_thinking(part) for part in list_of(fields.pop("parts", None))]
    if "content" in turn:  # A turn that has both often says its words twice.
        words = {piece.text for piece in body}
        body += [Piece(piece.text) for piece in parts.pieces(gemini) if piece.text not in words]
    else:
        body += parts.pieces(gemini)

    keys_of_calls = ("tool_calls", "invalid_tool_calls", "function_call")
    calls = [parts.call(call) for key in keys_of_calls for call in list_of(fields.pop(key, None) or None)]
    in_body = set(body)  # LangChain lists again the calls that are among the content.
    last = [*(call for call in calls if call not in in_body), *said("refusal", "[refuses: {}]"), *said("after")]
    parts.leave_out(fields, but=_BOOKKEEPING)
    return first + body + last


def _as_thinking(part: Any) -> Any:
    """Gemini marks a thought on a part that is otherwise plain text."""
    is_thought = isinstance(part, dict) and part.get("thought") and part.get("text")
    return {"type": "thinking", "thinking": part["text"]} if is_thought else part


def _stored(role: str, pieces: list[Piece]) -> StoredTurn:
    before = list(takewhile(lambda piece: not piece.is_words, pieces))
    words = list(takewhile(lambda piece: piece.is_words, pieces[len(before) :]))
    after = pieces[len(before) + len(words) :]
    if not any(piece.text for piece in words):  # So that a turn with no words is stored in only one way.
        after = before + after
        before = []
    turn = StoredTurn(role=role, content=_joined(words))
    if _joined(before):
        turn["before"] = _joined(before)
    if _joined(after):
        turn["after"] = _joined(after)
    return turn


def _joined(pieces: list[Piece]) -> str:
    return "\n".join(piece.text for piece in pieces)
