"""A decision model, such as Jev, on OpenRouter."""

from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, RawReply, ReplyReading, Request
from stamp_dagster.calls.http.decisions import DecisionJudge, decision_request, read_decision
from stamp_dagster.calls.http.openrouter import API, OpenRouterJudge, with_metadata


class OpenRouterDecisions(OpenRouterJudge, DecisionJudge):
    default_url = f"{API}/alpha"

    def request(self, case: Case, prompt: Prompt) -> Request:
        base = self.base_url.removesuffix("/decisions").removesuffix("/systemone")
        # The same body is served under both, by different names.
        url = base + ("/systemone" if base.endswith("/v1") else "/decisions")
        return decision_request(self.file, case, prompt, url + self.query, provider=self.routing())

    def read_result(self, request: Request, reply: RawReply, data: Any) -> ReplyReading:
        return with_metadata(read_decision(request.case, data), reply)


KIND = OpenRouterDecisions
