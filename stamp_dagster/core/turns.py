"""A draw's conversation as it is stored, and as judges and labellers are shown it."""

import json
from typing import NamedTuple, NotRequired, TypedDict

QUESTION = "question"
_CHAT_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", QUESTION), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
}


class StoredTurn(TypedDict):
    """One entry of the draws table's ``messages``. Only ``role`` and ``content`` say which item it belongs to."""

    role: str
    before: NotRequired[str]
    """Thinking, tool calls and results that come before the turn's words, as text."""
    content: str
    after: NotRequired[str]
    """All that follows its first run of words."""


class Turn(NamedTuple):
    role: str
    text: str


def shown_turns(question: str, messages: str) -> list[Turn]:
    """Every turn, and then the question unless a turn already says it."""
    stored: list[StoredTurn] = json.loads(messages or "[]")
    turns = [
        Turn(turn["role"], "\n".join(filter(None, [turn.get("before"), turn["content"], turn.get("after")])))
        for turn in stored
    ]
    return [*turns, Turn(QUESTION, question)] if adds_question(question, stored) else turns


def chat_role(role: str) -> str | None:
    """As chat models name it. None for any other, such as a tool's."""
    return _CHAT_ROLES.get(role.lower())


def adds_question(question: str, stored: list[StoredTurn]) -> bool:
    return bool(question.strip()) and not any(question.strip() in turn["content"] for turn in stored)
