"""What OpenRouter's two kinds share: its switches, its routing and its account of what it did to a call."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from math import inf
from typing import Any, ClassVar

from stamp_dagster.calls.exchange import RawReply, ReplyReading
from stamp_dagster.calls.http.judge import HttpJudge
from stamp_dagster.calls.loose_json import at, list_at, number_at, text_at
from stamp_dagster.core.judge_file import Price

API = "https://openrouter.ai/api"


class OpenRouterJudge(HttpJudge):
    hosted = True
    default_key_variable = "OPENROUTER_API_KEY"
    routed = True
    headers: ClassVar[Mapping[str, str]] = {"X-OpenRouter-Cache": "false", "X-OpenRouter-Metadata": "enabled"}

    def routing(self) -> dict[str, Any]:
        """The request's ``provider``. Without ``max_price`` a dearer host could pass the reservation."""
        routing = dict(self.file.settings.get("provider", {}))
        if isinstance(price := self.file.price, Price) and self.terms.rates:
            prices = {"prompt": price.input, "completion": price.output, "request": price.request}
            routing["max_price"] = {name: f"{Decimal(str(usd)).normalize():f}" for name, usd in prices.items()}
        if self.terms.may_see_held_out:
            routing["data_collection"] = "deny"
        return routing

    async def key_limit_usd(self) -> float | None:
        api = re.sub(r"/(?:v1|alpha)(?:/chat/completions|/decisions|/systemone)?$", "", self.base_url)
        key = at(await self.look_up(f"{api}/v1/key"), "data")
        if not isinstance(key, dict) or "limit_remaining" not in key:
            return None
        limits = (key["limit_remaining"], at(key, "effective_budget", "remaining_usd"))
        return min((number_at(left) or 0.0 for left in limits if left is not None), default=inf)


def with_metadata(reading: ReplyReading, reply: RawReply) -> ReplyReading:
    headers = {name.lower(): value for name, value in reply.headers.items()}
    if headers.get("x-openrouter-cache-status", "").strip().upper() == "HIT":
        return ReplyReading("retry", cause="cached", cost_usd=reading.cost_usd or 0.0)
    metadata = at(reply.parsed, "openrouter_metadata")
    chosen = next((one for one in list_at(metadata, "endpoints", "available") if at(one, "selected") is True), None)
    stages = {text_at(stage, "type") for stage in list_at(metadata, "pipeline") if not _only_flags(stage)}
    return replace(
        reading,
        model=reading.model or text_at(chosen, "model"),
        provider=reading.provider or text_at(chosen, "provider"),
        truncated=True if "context_compression" in stages else reading.truncated,
        altered=bool(stages - {"context_compression"}),
    )


def _only_flags(stage: Any) -> bool:
    return at(stage, "type") == "guardrail" and at(stage, "data", "action") in ("flag", "flagged")
