"""What a kind of judge is: it turns a case into a raw reply, and a raw reply into a reading.

Data terms, the reservation, the journal and retries stand around it, in ``Caller``.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, Self

from stamp_dagster.calls.exchange import Case, Prompt, PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.rate_limit import RateLimit
from stamp_dagster.calls.terms import Terms
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import Workspace


class Judge(ABC):
    """A subclass is a kind, and needs only ``request``, ``ask`` and ``read_reply``.

    Making one opens no socket and reads no key. Its coroutines share one event loop, inside ``async with``.
    """

    decides: ClassVar[bool] = False
    """It picks among options, and writes no prose."""
    hosted: ClassVar[bool] = False
    """It is someone else's service, whatever its address."""
    offline: ClassVar[bool] = False
    """It sends text nowhere, so it needs no price or data terms, and may see held-out items."""
    prompted: ClassVar[bool] = True
    """It is shown the prompt and the criterion. If not, a volume needs no criterion for it and a seat no prompt."""
    any_scale: ClassVar[bool] = True
    """If not, it can give only PASS or FAIL."""
    sends_window: ClassVar[bool] = False
    """``context_tokens`` changes how it runs, so a seat covers it. Otherwise it is a fact, which may be corrected."""
    optional_keys: ClassVar[tuple[str, ...]] = ()
    """Those that it reads, of the keys of a judge's file that only some kinds do."""
    usual_concurrency: ClassVar[int] = 16
    cache_write_premium: ClassVar[float] = 1
    """What input costs when the service writes it to its cache, as a multiple, where the file does not say."""

    def __init__(self, name: str, file: JudgeFile, root: Path) -> None:
        """``root`` is the workspace, which the paths in the file start from."""
        self.name = name
        self.file = file
        self.root = root
        self.terms = self.terms_of(file)
        self.rate_limit = RateLimit(Workspace(root), name, file.requests_per_minute)

    @classmethod
    def terms_of(cls, file: JudgeFile) -> Terms:
        return Terms.of(file, offline=cls.offline, cache_write_premium=cls.cache_write_premium)

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        """What stops this file from being called, each with its remedy."""
        if cls.terms_of(file).rates is None:
            yield (
                "its price is not known, so no cap could hold. Add [price] with input and output in USD per million "
                "tokens" + ("." if cls.hosted else ", or own_hardware = true if it runs on your own machine.")
            )

    @classmethod
    def source_files(cls, file: JudgeFile, root: Path) -> dict[str, Path]:
        """The user's code that gives the verdicts, by names that may be published. Finding it runs none of it."""
        return {}

    @abstractmethod
    def request(self, case: Case, prompt: Prompt) -> Request:
        """Pure, and the same on every run: the journal's key is its hash."""

    @abstractmethod
    async def ask(self, request: Request) -> RawReply:
        """One try, which may cost money. A fault is a reply with a ``failure``, not an exception."""

    @abstractmethod
    def read_reply(self, request: Request, reply: RawReply) -> ReplyReading:
        """Pure, so that the journal can be read again. The reply is no fault, and nothing in it makes this raise."""

    def read_fault(self, reply: RawReply) -> ReplyReading | None:
        """The reading of a reply that is an error, whatever was asked. None for any other."""
        return None

    def read(self, request: Request, reply: RawReply) -> ReplyReading:
        if reply.failure == "too_large":
            return ReplyReading("keep", cause="unreadable")
        if reply.failure:
            cost_usd = 0.0 if reply.failure == "not_sent" else None
            return ReplyReading("retry", cause="outage", cost_usd=cost_usd, answered=False)
        reading = self.read_fault(reply) or self.read_reply(request, reply)
        if self.file.fail_threshold is None:
            return reading
        return replace(reading, verdict=self.file.verdict_at_threshold(reading.verdict, reading.probability))

    @property
    def serial(self) -> bool:
        """Its server runs one call at a time, so that more would only wait there until they time out."""
        return False

    @property
    def concurrency(self) -> int:
        """Calls at once. ``confirm_local`` may show that the server takes fewer than was thought."""
        return self.file.concurrency or (1 if self.serial else self.usual_concurrency)

    def require_key(self) -> None:  # noqa: B027
        """Raise ``InputError``, naming the variable, if the judge needs a key and has none that can be sent."""

    async def confirm_local(self) -> bool:
        """Ask a server on the user's own hardware, sending no text, whether the model really runs there.

        Raises ``InputError`` if it does not. False if the server can't be asked just now.
        """
        return True

    async def key_limit_usd(self) -> float | None:
        """What the service will still let the key spend: infinity if it sets no limit, None if it does not say."""
        return None

    async def measure(self, request: Request) -> PromptSize:
        """Count the prompt's tokens, exactly if a free look-up or a tokenizer can. It never costs money.

        A kind that has no tokens reads all that it is given.
        """
        return PromptSize(0, fits=True, exact=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:  # noqa: B027
        """Close what it has opened."""
