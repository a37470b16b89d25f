"""A judge's dated file: ``resources/judges/<judge>.toml``."""

import re
from datetime import date
from math import isnan
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stamp_dagster.core.reply_format import ReplyFormat
from stamp_dagster.core.section import ConfigSection, Identifier, Name, Words
from stamp_dagster.core.words import FAIL, PASS

UNKNOWN = "unknown"
RECORDED = "recorded"


def _unknown(value: Any) -> Any:
    return UNKNOWN if isinstance(value, str) and value.strip().casefold() == UNKNOWN else value


def _kind(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().casefold())


def _variable(name: str) -> str:
    """It is not quoted back, since it may be the secret itself."""
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("this is not the name of an environment variable. Put the value in one, and name that.")
    return name


Variable = Annotated[str, AfterValidator(_variable)]
Unknown = Annotated[Literal["unknown"], BeforeValidator(_unknown)]
Tokens = Annotated[int, Field(gt=0, le=100_000_000)]


class Price(ConfigSection):
    """US dollars for a million tokens, and for a call. A negative price is how routers say "unknown"."""

    input: float | Unknown | None = None
    output: float | Unknown | None = None
    request: float = Field(0, ge=0, le=1_000)
    cached_input: float | None = Field(None, ge=0)
    """For input that the service read from its cache. None is the price of any input."""
    cache_write: float | None = Field(None, ge=0)
    """For input that the service wrote to its cache. None leaves it to the kind."""

    @model_validator(mode="after")
    def _tokens_have_both_prices(self) -> Self:
        if (self.input is None) != (self.output is None):
            raise ValueError(f"{'input' if self.input is None else 'output'} is missing. Add it.")
        return self


class DataTerms(ConfigSection):
    status: Literal["unknown", "public-only", "private-ok"] = "unknown"
    checked: date | None = None
    quote: str = ""
    source: str = ""

    @model_validator(mode="after")
    def _private_terms_are_quoted(self) -> Self:
        quoted = all(text.strip().casefold() not in ("", UNKNOWN) for text in (self.quote, self.source))
        if self.status == "private-ok" and not quoted:
            raise ValueError("private-ok needs the words of the terms in quote, and their address in source.")
        return self


class Checkpoint(ConfigSection):
    """Another way to run the same judge. Step two uses the one that cuts fewest draws."""

    name: str = ""
    model: str | None = None
    context_tokens: Tokens | None = None
    shorten_to_chars: int | None = Field(None, ge=0)
    tokenizer: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict)


class Rule(ConfigSection):
    pattern: str
    verdict: Literal["PASS", "FAIL"]
    reason: str = ""


class Example(ConfigSection):
    """A labelled draw that a judge is shown with every other."""

    item_id: Identifier = ""
    criterion_id: Identifier = ""
    conversation: str = ""
    context: str = ""
    answer: str
    answer_b: str = ""
    verdict: str
    note: str = ""


class JudgeFile(ConfigSection):
    kind: Annotated[str, AfterValidator(_kind)]
    model: str = ""
    base_url: str | None = None
    api_key_env: Variable | None = None
    headers_env: dict[str, Variable] = Field(default_factory=dict)
    """More headers for each request, and the variable that holds each one's value."""
    function: str | None = None
    prompt: Name | None = None
    """In place of the plan's."""
    system: str = ""
    reply: ReplyFormat | None = None
    example: tuple[Example, ...] = ()
    logprobs: bool = False
    fail_threshold: float | None = Field(None, ge=0, le=1)
    """It fails a draw whose probability of FAIL is at least this, and passes any other that has a probability."""
    verdicts_of: Name | None = None
    """The recorded judge whose rows it reads, at a threshold of its own."""
    tuned_from: Name | None = None
    requests_per_minute: float | None = Field(None, ge=0.1, le=1_000_000)
    concurrency: int | None = Field(None, ge=1, le=512)
    """Calls at once. None leaves it to the kind."""
    max_tokens: Tokens = 2048
    timeout_seconds: float = Field(120, gt=0, le=3600)
    max_tries: int = Field(4, ge=1, le=10)
    backoff_seconds: float = Field(0.5, ge=0, le=60)
    settings: dict[str, Any] = Field(default_factory=dict)
    """More fields for the request's body, such as ``temperature``."""
    tokenizer: str | None = None
    """The path of a ``tokenizer.json``, for exact counts."""
    shorten_to_chars: int = Field(0, ge=0)
    """Our own shortening of the answer. 0 cuts nothing."""
    checkpoint: tuple[Checkpoint, ...] = ()
    rule: tuple[Rule, ...] = ()
    otherwise: Literal["PASS", "FAIL"] = "PASS"

    filed: date | None = None
    maker: str | None = None
    weights_published: bool | Unknown | None = None
    licence: str | None = None
    context_tokens: Tokens | Unknown | None = None
    own_hardware: bool = False
    decision_model: bool = False
    published: Words | None = None
    price: Price | Unknown | None = None
    data_terms: DataTerms | None = None

    @property
    def live(self) -> bool:
        return self.kind != RECORDED

    @property
    def has_own_prompt(self) -> bool:
        """Whether it is asked or read in a way of its own, so that it would be another judge under another prompt."""
        return bool(self.prompt or self.system or self.reply or self.example)

    @property
    def window(self) -> int | None:
        return self.context_tokens if isinstance(self.context_tokens, int) else None

    def verdict_at_threshold(self, verdict: str | None, probability: float | None) -> str | None:
        if self.fail_threshold is None or probability is None or isnan(probability) or verdict not in (PASS, FAIL):
            return verdict
        return FAIL if probability >= self.fail_threshold else PASS

    def by_checkpoint(self) -> dict[str, "JudgeFile"]:
        """The file as it stands, and then as each checkpoint changes it, by a name for each."""
        files = {self.model or self.kind: self}
        for number, one in enumerate(self.checkpoint, 1):
            changes = one.model_dump(exclude={"name"}, exclude_none=True) | {"settings": self.settings | one.settings}
            name = one.name or one.model or f"checkpoint {number}"
            files[f"{name} ({number})" if name in files else name] = self.model_copy(update=changes)
        return files
