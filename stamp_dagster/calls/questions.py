"""The words that a model is sent when it is to answer. They never change: the journal's keys are made from them."""

from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt
from stamp_dagster.core.turns import chat_role

_PICK = "Pick the one option that best answers the question."
_FORMAT = 'Reply with one JSON object and nothing else: {{"reason": "<one sentence>", "verdict": "<{letters}>"}}'


def question_messages(case: Case, prompt: Prompt) -> list[dict[str, str]]:
    """The conversation as real turns. A question with no context and no options is sent just as it stands."""
    turns = [(chat_role(role) or "user", text) for role, text in case.turns]
    system = "\n\n".join(filter(None, [prompt.system, *(text for role, text in turns if role == "system")]))
    *earlier, last = ({"role": role, "content": text} for role, text in turns if role != "system")
    parts = [f"Context:\n{case.context}", last["content"]] if case.context else [last["content"]]
    if case.options:
        listed = (f"{letter}. {option}" for letter, option in _lettered(case).items())
        parts += ["\n".join(["Options:", *listed]), f"{_PICK} {_FORMAT.format(letters=case.scale.wording)}"]
    opening = [{"role": "system", "content": system}] if system else []
    return [*opening, *earlier, last | {"content": "\n\n".join(parts)}]


def typed_question(case: Case) -> dict[str, Any]:
    """For a decision model. The keys are letters, since Laya can follow a telling key and pass over the state."""
    asked = {"conversation": case.conversation} if case.turns[1:] else {"question": case.question}
    state = asked | ({"context": case.context} if case.context else {})
    question = {"type": "choice", "instructions": _PICK, "criteria": _lettered(case)}
    return {"state": state, "questions": {"verdict": question}}


def _lettered(case: Case) -> dict[str, str]:
    return dict(zip(case.scale.values, case.options, strict=True))
