"""A decision model behind ``/v1/systemone``: TypeSafe's Jev, Laya or Open-Jev."""

from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.decisions import DecisionJudge, decision_request, read_decision
from stamp_dagster.calls.loose_json import at, count_at


class SystemOne(DecisionJudge):
    _is_laya: bool | None = None

    @property
    def server(self) -> str:
        return self.base_url.removesuffix("/systemone").removesuffix("/v1")

    @property
    def serial(self) -> bool:
        return self.file.own_hardware  # Laya and Open-Jev are.

    def request(self, case: Case, prompt: Prompt) -> Request:
        return decision_request(self.file, case, prompt, f"{self.server}/v1/systemone{self.query}")

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        return read_decision(request.case, data)

    async def count_on_server(self, request: Request) -> PromptSize | None:
        """Laya has no look-up, but each reply says how many tokens it read and how many it dropped."""
        if self._is_laya is None:
            self._is_laya = self.terms.free and at(await self.look_up(f"{self.server}/health"), "revisions") is not None
        if not self._is_laya:
            return None
        reply = await self.ask(request)
        reading = self.read(request, reply)
        if reading.cause == "too_long":
            return PromptSize(None, fits=False, exact=True)
        if reading.truncated is None or reading.input_tokens is None:
            return None
        dropped = count_at(reply.parsed, "usage", "state_tokens_dropped") or 0
        return PromptSize(reading.input_tokens + dropped, not reading.truncated, exact=True)


KIND = SystemOne
