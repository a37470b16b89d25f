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
    """US dollars for a million tokens of input. A negative price is unknown, never free."""
    output: float | Unknown | None = None
    """The same for output, reasoning included."""
    request: float = Field(0, ge=0, le=1_000)
    """US dollars for each call. For a function, the most that one call costs."""
    cached_input: float | None = Field(None, ge=0)
    """For input that the service read from its cache. Default: ``input``."""
    cache_write: float | None = Field(None, ge=0)
    """For input that the service wrote to its cache. Default: ``input``, or 1.25 times that for OpenAI, Azure and
    Anthropic, since OpenAI's newer models write to theirs unasked."""

    @model_validator(mode="after")
    def _tokens_have_both_prices(self) -> Self:
        if (self.input is None) != (self.output is None):
            raise ValueError(f"{'input' if self.input is None else 'output'} is missing. Add it.")
        return self


class DataTerms(ConfigSection):
    status: Literal["unknown", "public-only", "private-ok"] = "unknown"
    """Only ``private-ok`` lets held-out items go to a hosted service. It needs ``quote`` and ``source``."""
    checked: date | None = None
    """The day on which the terms were read."""
    quote: str = ""
    """The terms' own words on keeping and training on your text."""
    source: str = ""
    """The address of the terms."""

    @model_validator(mode="after")
    def _private_terms_are_quoted(self) -> Self:
        quoted = all(text.strip().casefold() not in ("", UNKNOWN) for text in (self.quote, self.source))
        if self.status == "private-ok" and not quoted:
            raise ValueError("private-ok needs the words of the terms in quote, and their address in source.")
        return self


class Checkpoint(ConfigSection):
    """Another way to run the same judge. Step two uses the one that cuts fewest draws."""

    name: str = ""
    """What the report calls it. Default: its model."""
    model: str | None = None
    """In place of the file's ``model``."""
    context_tokens: Tokens | None = None
    """In place of the file's ``context_tokens``."""
    shorten_to_chars: int | None = Field(None, ge=0)
    """In place of the file's ``shorten_to_chars``."""
    tokenizer: str | None = None
    """In place of the file's ``tokenizer``."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Added to the file's ``settings``."""


class Rule(ConfigSection):
    pattern: str
    """A regular expression, which is searched for in the answer."""
    verdict: Literal["PASS", "FAIL"]
    """The verdict if it is found."""
    reason: str = ""
    """The reason that goes with the verdict."""


class Example(ConfigSection):
    """A labelled draw that a judge is shown with every other."""

    item_id: Identifier = ""
    """Its item. The example is left out when a draw of that item is graded."""
    criterion_id: Identifier = ""
    """The criterion that it is for, if the plan has several."""
    conversation: str = ""
    """The question, or the turns before the answer."""
    context: str = ""
    """What the answer should rest on."""
    answer: str
    """The answer."""
    answer_b: str = ""
    """The second answer of a pair."""
    verdict: str
    """The right verdict."""
    note: str = ""
    """Why it is right."""


class JudgeFile(ConfigSection):
    kind: Annotated[str, AfterValidator(_kind)]
    """How it is called: a built-in kind, or one from another package."""
    model: str = ""
    """The model's name at its service. On Azure, the deployment's."""
    base_url: str | None = None
    """The service's address, if not the kind's own. Redirects are not followed. Any query but ``?api-version=...`` is
    refused, since it may hold a key."""
    api_key_env: Variable | None = None
    """The environment variable that holds the key, if not the kind's own."""
    headers_env: dict[str, Variable] = Field(default_factory=dict)
    """More headers for each request, and the variable that holds each one's value. One for ``Authorization``, or for
    the kind's own key header, replaces the default key."""
    function: str | None = None
    """For the kind ``python``: ``module:name``, from a file beside this one or from an installed module."""
    prompt: Name | None = None
    """In place of the plan's: ``fenced``, ``plain``, or NAME for ``resources/prompts/NAME.txt``."""
    system: str = ""
    """A system message. It may use a prompt's placeholders."""
    reply: ReplyFormat | None = None
    """Where its replies state their verdict. With this table, no reply format is forced on the model. With no
    ``pattern`` and no ``field``, the whole reply is the value."""
    example: tuple[Example, ...] = ()
    """Worked examples, which it is shown with each draw. They are never published."""
    logprobs: bool = False
    """Take a probability of FAIL from the chances of the verdict's first token."""
    fail_threshold: float | None = Field(None, ge=0, le=1)
    """It fails a draw whose probability of FAIL is at least this, and passes any other that has a probability."""
    verdicts_of: Name | None = None
    """For a recorded judge: the one whose rows it reads again, at a threshold of its own."""
    tuned_from: Name | None = None
    """The judge that ``stamp tune`` made it from."""
    requests_per_minute: float | None = Field(None, ge=0.1, le=1_000_000)
    """A limit over all its stages, volumes and processes, retries included. Requests are evenly spaced, about 6% below
    it. Two judges that share a key each have their own."""
    concurrency: int | None = Field(None, ge=1, le=512)
    """Calls at once. Default: 16, but 4 for a function, and 1 for a function, Ollama or ``systemone`` on your own
    hardware."""
    max_tokens: Tokens = 2048
    """The longest reply, reasoning included. Each call reserves the price of all of it."""
    timeout_seconds: float = Field(120, gt=0, le=3600)
    """The deadline for a whole call."""
    max_tries: int = Field(4, ge=1, le=10)
    """How often a call is tried after a passing fault."""
    backoff_seconds: float = Field(0.5, ge=0, le=60)
    """The first wait between tries."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """More fields for the request, such as ``temperature``, or a function's keyword arguments. Those that could undo a
    safeguard or pass the reserved cost, such as ``models``, ``n``, ``plugins`` and ``tools``, are refused."""
    tokenizer: str | None = None
    """The path of a ``tokenizer.json``, from the workspace, for exact counts."""
    shorten_to_chars: int = Field(0, ge=0)
    """Shorten answers to this length before sending them. 0 cuts nothing."""
    checkpoint: tuple[Checkpoint, ...] = ()
    """Other ways to run the same judge. Step two uses the one that cuts fewest draws."""
    rule: tuple[Rule, ...] = ()
    """For the kind ``rules``. The first whose pattern is found decides."""
    otherwise: Literal["PASS", "FAIL"] = "PASS"
    """The verdict when no rule's pattern is found."""

    filed: date | None = None
    """Step one: the day on which the file was written."""
    maker: str | None = None
    """Step one: who made the model."""
    weights_published: bool | Unknown | None = None
    """Step one: whether anyone can download its weights."""
    licence: str | None = None
    """Step one: the model's licence."""
    context_tokens: Tokens | Unknown | None = None
    """Step one: how many tokens it can read. A longer prompt counts as cut."""
    own_hardware: bool = False
    """It runs on your own machines, so it needs no price or data terms and may see held-out items."""
    decision_model: bool = False
    """Marks a recorded judge as a decision model."""
    published: Words | None = None
    """Step one: what others have published about it as a judge, as a list of sentences."""
    price: Price | Unknown | None = None
    """What its calls cost, which the cap rests on. It is needed unless the judge is on your own hardware."""
    data_terms: DataTerms | None = None
    """What the service may do with your text. Step one needs it unless the judge is on your own hardware."""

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
