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
from stamp_dagster.calls.http.checks import check_address, check_model, check_settings
from stamp_dagster.calls.http.faults import read_fault
from stamp_dagster.calls.http.transport import Transport, proxy_for
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.loose_json import parse
from stamp_dagster.calls.tokens import TokenCounter, estimate_tokens, tokenizer_path
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.judge_file import JudgeFile

# More than a chat template or a decision model's framing adds to the text.
_FRAMING_TOKENS = 64


class HttpJudge(Judge):
    """A subclass gives ``request`` and ``read_result``."""

    default_url: ClassVar[str | None] = None
    default_key_variable: ClassVar[str | None] = None
    headers: ClassVar[Mapping[str, str]] = {}

    def __init__(self, name: str, file: JudgeFile, root: Path) -> None:
        super().__init__(name, file, root)
        address, _, query = (file.base_url or self.default_url or "").strip().partition("?")
        self.base_url = address.rstrip("/")
        self.query = f"?{query}" if query else ""
        """It ends the address of every call and every look-up."""
        self.key_variable = file.api_key_env or self.default_key_variable
        self._transport: Transport | None = None

    @classmethod
    def check(cls, file: JudgeFile) -> Iterator[str]:
        url = (file.base_url or cls.default_url or "").strip()
        yield from check_model(file.model)
        yield from super().check(file)
        yield from check_address(file, url, hosted=cls.hosted, keyed=bool(file.api_key_env or cls.default_key_variable))
        yield from check_settings(file, may_see_held_out=cls.terms_of(file).may_see_held_out)

    @abstractmethod
    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        """Read a reply that is not an error. ``data`` is its parsed body."""

    def prompt_text(self, request: Request) -> str:
        """What the model reads, for counting. A kind whose requests have no ``messages`` gives its own."""
        return "\n".join(message["content"] for message in request.body["messages"])

    def key_headers(self, key: str) -> Mapping[str, str]:
        return {"Authorization": f"Bearer {key}"}

    async def count_on_server(self, request: Request) -> PromptSize | None:
        """Called only for the user's own hardware, since it sends the text."""
        return None

    def require_key(self) -> None:
        self._key()
        proxy_for(self.base_url)  # It too comes from the environment, and must not first fail after a reservation.

    async def ask(self, request: Request) -> RawReply:
        return await self.send(request.target, request.body)

    async def send(self, url: str, body: Mapping[str, Any] | None = None) -> RawReply:
        if self._transport is None:
            key = self._key()
            headers = {**self.headers, **(self.key_headers(key) if key else {})}
            self._transport = Transport(self.base_url, seconds=self.file.timeout_seconds, key=key, headers=headers)
        return await self._transport.send(url.removesuffix(self.query) + self.query, body)

    async def look_up(self, url: str, body: Mapping[str, Any] | None = None) -> Any:
        """A look-up is a help, so one that fails gives None."""
        reply = await self.send(url, body)
        return parse(reply.body) if reply.status == 200 else None

    def says_too_long(self, reply: RawReply) -> bool:
        fault = read_fault(reply, parse(reply.body), judge=self.name, key_variable=self.key_variable)
        return fault is not None and fault.cause == "too_long"

    def read_reply(self, request: Request, reply: RawReply) -> ReplyReading:
        data = parse(reply.body)
        if fault := read_fault(reply, data, judge=self.name, key_variable=self.key_variable):
            return fault
        reading = self.read_result(request, reply, data)
        if reading.cause == "outage" and self._was_billed(reading):
            # Trying again would buy the same empty reply over and over.
            return replace(reading, action="keep", cause="unreadable")
        return reading if reading.action == "keep" else replace(reading, answered=False)

    def _was_billed(self, reading: ReplyReading) -> bool:
        read = reading.cost_usd is None and (reading.input_tokens or reading.total_tokens)
        return bool(reading.cost_usd or (not self.terms.free and (read or reading.output_tokens)))

    async def measure(self, request: Request) -> PromptSize:
        # The server comes first: Ollama splits some text differently from the model's own tokenizer.json.
        if self.file.own_hardware and await self.confirm_local() and (size := await self.count_on_server(request)):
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
        key = os.environ.get(self.key_variable, "").strip()
        if not key:
            raise InputError(f"{self.name} needs a key, and {self.key_variable} is not set. Set that variable.")
        if not re.fullmatch(r"[!-~]+", key):
            raise InputError(
                f"{self.name}: {self.key_variable} holds a space or another character that no key has. Set it again."
            )
        return key
