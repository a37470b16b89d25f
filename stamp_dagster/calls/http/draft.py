"""Drafts a judge's file from OpenRouter's model listing."""

import asyncio
import json
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any
from urllib.parse import quote as url_quote

from stamp_dagster.calls.http.checks import url_problem
from stamp_dagster.calls.http.openrouter import API
from stamp_dagster.calls.http.transport import Transport
from stamp_dagster.calls.loose_json import at, count_at, list_at, storable, text_at
from stamp_dagster.core.errors import InputError, quote, suggest

_SECONDS = 20
_DEFAULT_MAX_TOKENS = 2048
_FOR_A_PERSON = """
# The listing says nothing of data terms. Read them, and quote them here.
# [data_terms]
# status = "unknown"          # or "public-only", or "private-ok", which needs the quote and the source
# checked = YYYY-MM-DD
# quote = ""
# source = ""
"""


@dataclass(frozen=True)
class JudgeDraft:
    text: str
    warnings: list[str]


def draft_judge_file(model: str, base_url: str | None, today: date) -> JudgeDraft:
    """What the listing does not give is a comment, so that it counts as a gap until a person fills it."""
    if not model or not model.isprintable() or " " in model:
        raise InputError(f"{quote(model)} can't be a model's id. Give it as OpenRouter lists it: vendor/model.")
    if base_url is not None and (problem := url_problem(base_url := base_url.strip().rstrip("/"))):
        raise InputError(f"--base-url: {problem}")
    if "?" in (base_url or ""):
        raise InputError("--base-url: OpenRouter's listing takes no query. Remove it.")
    entry, warnings = asyncio.run(_look_up(base_url or f"{API}/v1", model))
    decides = "decisions" in list_at(entry, "architecture", "output_modalities")
    if decides and base_url and base_url.endswith("/v1"):
        base_url = base_url.removesuffix("/v1") + "/alpha"
    lines = [
        f'kind = "openrouter-{"decisions" if decides else "chat"}"',
        _line("model", text_at(entry, "id") or model),
        *([_line("base_url", base_url)] if base_url else []),
    ]
    open_weight = at(entry, "is_open_weight")
    window = count_at(entry, "context_length")
    # A call is refused unless the prompt and the longest reply fit in the context together.
    limits = [count_at(entry, "top_provider", "max_completion_tokens"), (window or 0) // 4]
    if not decides and (most := min(filter(None, [*limits, _DEFAULT_MAX_TOKENS]))) < _DEFAULT_MAX_TOKENS:
        lines.append(_line("max_tokens", most))
    vendor, named, _ = text_at(entry, "name").partition(": ")
    lines += [
        "",
        '# Fill in each key that is a comment. "unknown" is an answer; a missing key is a gap.',
        f"filed = {today.isoformat()}",
        _line("maker", (vendor if named else text_at(entry, "id").partition("/")[0]) or None),
        _line("weights_published", open_weight if isinstance(open_weight, bool) else None),
        _line("context_tokens", window if window and window <= 100_000_000 else None),
        _line("licence", None),
        '# published = ["What its makers and testers report, with sources."]',
        "",
    ]
    price = _price(at(entry, "pricing"))
    lines += price or ["# [price]                     # USD per million tokens", "# input =", "# output ="]
    if entry and not price:
        warnings.append("The listing gives no fixed price. The judge can't be called until [price] is filled in.")
    if entry and not decides and "structured_outputs" not in list_at(entry, "supported_parameters"):
        lines += ["", "[settings]", 'response_format = { type = "text" }   # it lists no structured outputs']
    if ends := text_at(entry, "expiration_date"):
        warnings.append(f"The listing says that this model is withdrawn on {quote(ends)}.")
    return JudgeDraft("\n".join([*lines, _FOR_A_PERSON]), warnings)


async def _look_up(base_url: str, model: str) -> tuple[Any, list[str]]:
    """The listing is public, so no key is sent."""
    transport = Transport(base_url, seconds=_SECONDS)
    try:
        reply = await transport.send(f"{base_url}/model/{url_quote(model, safe='/:')}")
        if text_at(entry := at(reply.parsed, "data"), "id"):
            return entry, []
        if reply.status:
            reply = await transport.send(f"{base_url}/models?output_modalities=all")
    finally:
        await transport.close()
    listed = {text_at(one, "id"): one for one in list_at(reply.parsed, "data")}
    for name, entry in listed.items():
        if model.casefold() in (name.casefold(), text_at(entry, "canonical_slug").casefold()):
            return entry, []
    if listed:
        why = f"{quote(model)} is not in the listing.{suggest(model, listed)}"
    else:
        why = f"The listing could not be read ({f'HTTP {reply.status}' if reply.status else 'no reply'})."
    return None, [f"{why} The draft holds none of its facts."]


def _price(pricing: Any) -> list[str]:
    """The dearest of the listed tiers, since the price is a ceiling. Nothing if one is unknown."""
    tiers = [pricing, *list_at(pricing, "overrides")]
    lines = ["[price]                       # USD per million tokens: the most that a provider may charge"]
    for key, fields, scale in (
        ("input", ["prompt"], 10**6),
        ("output", ["completion", "internal_reasoning"], 10**6),
        ("request", ["request"], 1),
    ):
        if key != "request" and at(pricing, fields[0]) is None:
            return []
        try:
            prices = [Decimal(str(at(tier, field) or 0)) for tier in tiers for field in fields]
            if not 0 <= min(prices) <= max(prices) <= 1000:
                return []
        except InvalidOperation:
            return []
        if key != "request" or max(prices):
            lines.append(f"{key} = {float(max(prices) * scale)}")
    return lines


def _line(key: str, value: str | int | None) -> str:
    if value is None:
        return f'# {key} = "unknown"'
    # JSON's strings are TOML's too, but for DEL.
    return f"{key} = " + storable(json.dumps(value, ensure_ascii=False)).replace("\x7f", "\\u007f")
