"""The chat-completions format, which several kinds speak."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, ReplyReading, Request
from stamp_dagster.calls.logprobs import ALTERNATIVES, Token, probability_of_fail, tokens_in
from stamp_dagster.calls.loose_json import at, count_at, list_at, number_at, text_at
from stamp_dagster.calls.own_replies import read_own
from stamp_dagster.calls.prompts import chat_messages
from stamp_dagster.calls.reader import read_text
from stamp_dagster.calls.tokens import most_tokens
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.scale import Scale
from stamp_dagster.scales.pass_fail import PASS_FAIL

CHAT_PATH = "/chat/completions"
BROKEN = "broken"
"""A finish after which the text, whatever it is, is not the model's whole answer."""
CHAT_KEYS = ("headers_env", "system", "reply", "logprobs")
# Providers bill for a chat template, and some for a system prompt of their own.
_ADDED_TOKENS = 1024
_PADDING_CHARS = 16
# Gemini adds its reason to OpenAI's word, and gateways pass on its reason alone.
_FILTERED = re.compile("content_filter|safety|prohibited_content|blocklist|spii|recitation", re.IGNORECASE)
_NO_PROBABILITY = (
    "some replies have no logprobs that show the chances of both verdicts, so step three leaves them out. "
    "If the service allows it, ask for more alternatives under [settings]."
)


@cache
def reply_schema(scale: Scale) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {"reason": {"type": "string"}, "verdict": scale.reply_schema},
        "required": ["reason", "verdict"],
        "additionalProperties": False,
    }


def chat_body(file: JudgeFile, case: Case, prompt: Prompt) -> dict[str, Any]:
    schema = {"name": "verdict", "strict": True, "schema": reply_schema(case.scale)}
    forced = {} if prompt.reply_format else {"response_format": {"type": "json_schema", "json_schema": schema}}
    body = forced | logprobs_fields(file, case) | file.settings
    if body.get("response_format") == {"type": "text"}:
        # It is every server's default, and naming it would rule out providers that lack the field.
        del body["response_format"]
    return body | {"model": file.model, "max_tokens": file.max_tokens, "messages": chat_messages(case, prompt)}


def system_and_turns(case: Case, prompt: Prompt) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    """For a service that takes the system's message, if there is one, apart from the rest."""
    messages = chat_messages(case, prompt)
    apart = int(messages[0]["role"] == "system")
    return messages[:apart], messages[apart:]


def logprobs_fields(
    file: JudgeFile, case: Case, switch: str = "logprobs", count: str = "top_logprobs"
) -> dict[str, Any]:
    """Step three is for PASS and FAIL, so no other scale asks for them."""
    return {switch: True, count: ALTERNATIVES} if file.logprobs and case.scale is PASS_FAIL else {}


def chat_request(file: JudgeFile, case: Case, prompt: Prompt, url: str, body: dict[str, Any]) -> Request:
    return Request(case, url, body, most_tokens(body) + _ADDED_TOKENS, file.max_tokens, prompt.reply_format)


def read_completion(file: JudgeFile, request: Request, data: Any) -> ReplyReading:
    choices = list_at(data, "choices")
    message = at(choices, 0, "message")
    finish = text_at(choices, 0, "finish_reason")
    text = text_at(message, "content") or "".join(
        text_at(part, "text") for part in list_at(message, "content") if at(part, "type") == "text"
    )
    if at(message, "refusal") or (not text.strip() and was_filtered(data)):
        finish = "content_filter"
    tokens = tokens_in(list_at(choices, 0, "logprobs", "content")) if file.logprobs else None
    return replace(
        read_message(request, text, finish if len(choices) < 2 else BROKEN, tokens),
        model=text_at(data, "model"),
        provider=text_at(data, "provider"),
        input_tokens=count_at(data, "usage", "prompt_tokens"),
        cached_tokens=count_at(data, "usage", "prompt_tokens_details", "cached_tokens") or 0,
        cache_write_tokens=count_at(data, "usage", "prompt_tokens_details", "cache_write_tokens") or 0,
        output_tokens=_output_tokens(at(data, "usage")),
        total_tokens=count_at(data, "usage", "total_tokens"),
        cost_usd=reported_cost(data),
    )


def was_filtered(data: Any) -> bool:
    """Whether the provider's own words, which a gateway may keep beside its own, say that a filter stopped it."""
    reason = text_at(data, "choices", 0, "native_finish_reason")
    return bool(_FILTERED.match(reason) or at(data, "promptFeedback", "blockReason"))


def _output_tokens(usage: Any) -> int | None:
    """Reasoning is usually part of the completion's count. If it is the larger of the two, it can't be."""
    written = count_at(usage, "completion_tokens")
    reasoning = count_at(usage, "completion_tokens_details", "reasoning_tokens") or 0
    return written + reasoning if written is not None and reasoning > written else written


def read_message(request: Request, text: str, finish: str, tokens: Sequence[Token] | None = None) -> ReplyReading:
    """``finish`` is in OpenAI's words. ``tokens`` is None unless the judge's file asks for logprobs."""
    if finish == BROKEN:
        return ReplyReading("keep", cause="unreadable")
    if _FILTERED.match(finish):
        return ReplyReading("keep", cause="refused", text=text)
    # "abort" and "repetition" are vLLM's: it stopped the model, so the text is only a beginning.
    if finish == "abort" or (not finish and not text.strip()):
        return ReplyReading("retry", cause="outage")
    form = request.reply_format
    reading = read_own(text, request.case, form) if form else read_text(text, request.case)
    # A model held to a schema may finish its object and then pad it with spaces up to the limit.
    padded = len(text) - len(text.rstrip()) >= _PADDING_CHARS
    if finish in ("length", "repetition") and not (reading.verdict and padded):
        return ReplyReading("keep", cause="cut_off", text=text)
    if tokens is None or reading.verdict is None or request.case.scale is not PASS_FAIL:
        return reading
    probability = probability_of_fail(request, text, reading.verdict, tokens)
    return replace(reading, probability=probability, warning=_NO_PROBABILITY if probability is None else "")


def reported_cost(data: Any) -> float | None:
    """With the account's own provider key, OpenRouter's ``cost`` is only its fee."""
    cost = number_at(data, "usage", "cost")
    if True not in (at(data, "usage", "is_byok"), at(data, "openrouter_metadata", "is_byok")):
        return cost
    upstream = number_at(data, "usage", "cost_details", "upstream_inference_cost")
    return None if cost is None or upstream is None else cost + upstream
