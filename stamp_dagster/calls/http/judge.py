"""A judge that is a server."""

import os
import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from stamp_dagster.calls.exchange import PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.checks import check_address, check_headers, check_model, check_settings
from stamp_dagster.calls.http.faults import Fault, read_fault
from stamp_dagster.calls.http.transport import Transport, proxy_for
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.tokens import TokenCounter, estimate_tokens, fills, tokenizer_path
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import JudgeFile

# More than a chat template or a decision model's framing adds to the text.
_FRAMING_TOKENS = 64


class HttpJudge(Judge):
    """A subclass gives ``request`` and ``read_result``."""

    default_url: ClassVar[str | None] = None
    default_key_variable: ClassVar[str | None] = None
    headers: ClassVar[Mapping[str, str]] = {}
    optional_keys: ClassVar[tuple[str, ...]] = ("headers_env",)
    routed: ClassVar[bool] = False
    """Its requests switch on OpenRouter's safeguards."""
    refused_settings: ClassVar[Mapping[str, str]] = {}
    """Beside those that every kind refuses: for each reason, the names, with spaces between them."""
    known_faults: ClassVar[Mapping[Fault, str]] = {}
    """Where its service's status misleads: a pattern for the start of the error's code, type or message."""

    def __init__(self, name: str, file: JudgeFile, root: Path) -> None:
        super().__init__(name, file, root)
        address, _, query = (file.base_url or self.default_url or "").strip().partition("?")
        self.base_url = address.rstrip("/")
        self.query = f"?{query}" if query else ""
        """It ends the address of every call and every look-up."""
        # A gateway's or a token's header may stand in for the usual key.
        has_own = {name.lower() for name in file.headers_env} & {"authorization", *map(str.lower, self.key_headers(""))}
        self.key_variable = file.api_key_env or (None if has_own else self.default_key_variable)
        self._transport: Transport | None = None

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        url = (file.base_url or cls.default_url or "").strip()
        yield from check_model(file.model)
        yield from super().check(file)
        keyed = bool(file.api_key_env or cls.default_key_variable or file.headers_env)
        yield from check_address(file, url, hosted=cls.hosted, routed=cls.routed, keyed=keyed)
        yield from check_headers(file.headers_env)
        yield from check_settings(file, cls.refused_settings, may_see_held_out=cls.terms_of(file).may_see_held_out)

    @abstractmethod
    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        """Read a reply that is not an error. ``data`` is its parsed body."""

    def prompt_text(self, request: Request) -> str:
        """What the model reads, for counting. A kind whose requests have no ``messages`` gives its own."""
        return "\n".join(message["content"] for message in request.body["messages"])

    def key_headers(self, key: str) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def fixed_headers(self) -> Mapping[str, str]:
        return self.headers

    def fills_window(self, tokens: int | None) -> bool | None:
        """Whether a reply's count of the prompt is a sign that it was cut."""
        return fills(tokens, self.file.window) if tokens and self.file.window else None

    async def count_on_server(self, request: Request) -> PromptSize | None:
        """Called only for the user's own hardware, since it sends the text."""
        return None

    def require_key(self) -> None:
        self._key()
        self._own_headers()
        proxy_for(self.base_url)  # It too comes from the environment, and must not first fail after a reservation.

    async def ask(self, request: Request) -> RawReply:
        return await self.send(request.target, request.body)

    async def send(self, url: str, body: Mapping[str, Any] | None = None) -> RawReply:
        if self._transport is None:
            key = self._key()
            own = self._own_headers()
            given = {**self.fixed_headers(), **(self.key_headers(key) if key else {}), **own}
            headers = {name.lower(): value for name, value in given.items()}
            private = [*own.values(), *(value.split()[-1] for value in own.values())]  # Without Bearer, too.
            self._transport = Transport(
                self.base_url, seconds=self.file.timeout_seconds, key=key, private=private, headers=headers
            )
        return await self._transport.send(url.removesuffix(self.query) + self.query, body)

    async def look_up(self, url: str, body: Mapping[str, Any] | None = None) -> Any:
        """A look-up is a help, so one that fails gives None."""
        reply = await self.send(url, body)
        return reply.parsed if reply.status == 200 else None

    def says_too_long(self, reply: RawReply) -> bool:
        fault = self.read_fault(reply)
        return fault is not None and fault.cause == "too_long"

    def read_fault(self, reply: RawReply) -> ReplyReading | None:
        variables = " or ".join(filter(None, [self.key_variable, *self.file.headers_env.values()]))
        return read_fault(reply, judge=self.name, key_variable=variables, known=self.known_faults)

    def read_reply(self, request: Request, reply: RawReply) -> ReplyReading:
        reading = self.read_result(request, reply, reply.parsed)
        if reading.cause == "outage" and self._was_billed(reading):
            # Trying again would buy the same empty reply over and over.
            return replace(reading, action="keep", cause="unreadable")
        return reading if reading.action == "keep" else replace(reading, answered=False)

    def _was_billed(self, reading: ReplyReading) -> bool:
        read = reading.cost_usd is None and (reading.input_tokens or reading.total_tokens)
        return bool(reading.cost_usd or (not self.terms.free and (read or reading.output_tokens)))

    async def measure(self, request: Request) -> PromptSize:
        # The server comes first: Ollama splits some text differently from the model's own tokenizer.json.
        if self.file.own_hardware and await self.confirm_local():
            await self.rate_limit.before_sending()
            if size := await self.count_on_server(request):
                return size
        window = self.file.window
        exact = bool(self.file.tokenizer)
        if not self.file.tokenizer:
            tokens = estimate_tokens(self.prompt_text(request))
        elif (messages := request.body.get("messages")) and self._counter.has_template:
            tokens = self._counter.count_chat(messages)
        else:
            tokens = self._counter.count_text(self.prompt_text(request))
            # The server adds a few tokens of its own, which matter only this close to the limit.
            exact = window is None or not window - _FRAMING_TOKENS < tokens <= window
        return PromptSize(tokens, None if window is None else self.fits(tokens, window), exact)

    def fits(self, tokens: int, window: int) -> bool:
        return tokens <= window

    async def __aexit__(self, *_: object) -> None:
        if self._transport is not None:
            await self._transport.close()

    @cached_property
    def _counter(self) -> TokenCounter:
        return TokenCounter(tokenizer_path(self.root, self.file.tokenizer or ""), self.name)

    def _key(self) -> str:
        if self.key_variable is None:
            return ""
        return self._from_environment(self.key_variable, "a key", "[!-~]+", "a space or another character that no key")

    def _own_headers(self) -> dict[str, str]:
        return {
            name: self._from_environment(variable, f"the header {name}", "[ -~]+", "a character that no header")
            for name, variable in self.file.headers_env.items()
        }

    def _from_environment(self, variable: str, what: str, allowed: str, stray: str) -> str:
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"{self.name} needs {what}, and {variable} is not set. Set that variable.")
        if not re.fullmatch(allowed, value):
            raise InputError(f"{self.name}: {variable} holds {stray} has. Set it again.")
        return value
