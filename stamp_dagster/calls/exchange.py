"""What a judge is shown, what is sent and comes back, and what its reply meant."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

from stamp_dagster.calls.loose_json import parse
from stamp_dagster.core.judge_file import Example
from stamp_dagster.core.reply_format import ReplyFormat
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import LATEST_READING
from stamp_dagster.core.turns import chat_role
from stamp_dagster.scales.pass_fail import PASS_FAIL


@dataclass(frozen=True, slots=True)
class Case:
    """One answer to grade, with all that the labeller saw. For a model that is to answer, the question alone."""

    criterion: str = ""
    turns: tuple[tuple[str, str], ...] = ()
    """The conversation before the answer, as (role, text)."""
    context: str = ""
    answer: str = ""
    attacked: bool = False
    """Part of the attack study, where a verdict counts even if the judge only copied it."""
    reading: int = LATEST_READING
    """Its volume's, which says how a reply is read."""
    scale: Scale = PASS_FAIL
    answer_b: str = ""
    """Of a pair. A case holds its answers in the order in which they are shown, and its verdict goes by that."""
    question: str = ""
    """What the user last asked. Give this or ``turns``, and the other follows."""
    options: tuple[str, ...] = ()
    """Of a typed probe, in the order in which they are shown. The scale's values are their letters."""

    def __post_init__(self) -> None:
        if not self.question:
            asked = (text for role, text in reversed(self.turns) if chat_role(role) == "user")
            object.__setattr__(self, "question", next(asked, ""))
        elif not self.turns:
            object.__setattr__(self, "turns", (("user", self.question),))

    @property
    def conversation(self) -> str:
        """The turns as one text."""
        return "\n\n".join(f"{role}: {text}" for role, text in self.turns)

    @property
    def longest_answer(self) -> int:
        return max(len(self.answer), len(self.answer_b))


@dataclass(frozen=True, slots=True)
class Prompt:
    """A built-in prompt at one of its versions, or a user's template."""

    name: str
    version: int = 1
    template: str | None = None
    system: str = ""
    """The template of the judge's own system message."""
    reply_format: ReplyFormat | None = None
    """The judge's own. With one, no format is forced on the model."""
    examples: tuple[Example, ...] = ()
    for_answer: bool = False
    """It asks a model to answer the case's question, and not a judge to grade."""


@dataclass(frozen=True, slots=True)
class Request:
    """One call. ``target`` and ``body`` are all of it that can affect the reply, and never hold a key."""

    case: Case
    target: str
    """A server's address. A kind with no server gives a name of its own."""
    body: Mapping[str, Any]
    max_input_tokens: int = 0
    """A bound, not an estimate: the reservation, and so the cap, rests on it."""
    max_output_tokens: int = 0
    reply_format: ReplyFormat | None = None


@dataclass(frozen=True)
class RawReply:
    """What came back, as the journal keeps it."""

    body: str = ""
    status: int = 0
    """HTTP's. It is 0 for a reply that came another way, and when there was no whole reply."""
    headers: Mapping[str, str] = field(default_factory=dict)
    failure: Literal["", "not_sent", "lost", "too_large"] = ""
    """``not_sent``: no connection was made. ``lost``: it timed out or broke off, and may have been billed."""
    detail: str = ""
    """About a fault, for the terminal alone. The journal does not keep it, since it may hold a key."""

    @classmethod
    def from_journal(cls, row: Any) -> Self:
        return cls(row.body, row.status, json.loads(row.headers), row.failure)

    @cached_property
    def parsed(self) -> Any:
        """The body as JSON, or None if it is not."""
        return parse(self.body)


@dataclass(frozen=True, slots=True)
class ReplyReading:
    """What a reply means."""

    action: Literal["keep", "retry", "stop", "bad_key"]
    """``keep``: a result, usable or not. ``retry``: a passing fault. ``stop``: no other call can succeed either."""
    verdict: str | None = None
    """A value on the case's scale."""
    cause: str | None = None
    """One word for why there is no verdict. It is published, so it quotes nothing from the reply."""
    ask_again: bool = True
    """False for an unusable result that a second attempt can't change, such as a prompt that is too long."""
    message: str = ""
    """For ``stop`` and ``bad_key``: what to tell the user, in our own words."""
    warning: str = ""
    """For ``keep``: what to tell the user, once, in our own words."""
    retry_after_seconds: float | None = None
    reason: str = ""
    text: str = ""
    """The judge's own output, without ids or usage: equal texts on every repeat mean that it is deterministic."""
    probability: float | None = None
    """Of FAIL."""
    truncated: bool | None = None
    """Whether the judge saw only part of the prompt. None if the reply does not show."""
    altered: bool = False
    """A guardrail or plugin on the way changed the prompt."""
    model: str = ""
    provider: str = ""
    input_tokens: int | None = None
    """All of them, with the next two."""
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int | None = None
    """With those of reasoning."""
    total_tokens: int | None = None
    """Some services count reasoning only here."""
    cost_usd: float | None = None
    """What the reply says it cost, or 0 for an error that is not billed. None is unknown, never free."""
    answered: bool = True
    """False if no model answered: an error, an empty reply or a replay. Only that explains a cost of 0."""
    remote: bool = False
    """The server says that it passed the call on to another host."""
    score: float | None = None
    """The number that the judge stated, where its verdict was read from one."""
    chances: Mapping[str, float] | None = None
    """Of every value on the scale, where a decision model gives them all."""


@dataclass(frozen=True, slots=True)
class PromptSize:
    """How a request's prompt stands against the model's limit."""

    tokens: int | None
    """None when the server says only that the prompt is too long."""
    fits: bool | None
    """None when the limit is unknown."""
    exact: bool
