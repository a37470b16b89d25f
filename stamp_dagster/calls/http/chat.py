"""The chat-completions format, which several kinds speak."""

import re
from dataclasses import replace
from functools import cache
from typing import Any

from stamp_dagster.calls.exchange import Case, Prompt, ReplyReading, Request
from stamp_dagster.calls.loose_json import at, count_at, list_at, number_at, text_at
from stamp_dagster.calls.prompts import chat_messages
from stamp_dagster.calls.reader import read_text
from stamp_dagster.calls.tokens import most_tokens
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.scale import Scale

# Providers bill for a chat template, and some for a system prompt of their own.
_ADDED_TOKENS = 1024
_PADDING_CHARS = 16
# Gemini adds its reason to OpenAI's word, and gateways pass on its reason alone.
_FILTERED = re.compile("content_filter|safety|prohibited_content|blocklist|spii|recitation", re.IGNORECASE)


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
    body: dict[str, Any] = {"response_format": {"type": "json_schema", "json_schema": schema}} | file.settings
    if body["response_format"] == {"type": "text"}:
        # It is every server's default, and naming it would rule out providers that lack the field.
        del body["response_format"]
    return body | {"model": file.model, "max_tokens": file.max_tokens, "messages": chat_messages(case, prompt)}


def chat_request(file: JudgeFile, case: Case, url: str, body: dict[str, Any]) -> Request:
    return Request(case, url, body, most_tokens(body) + _ADDED_TOKENS, file.max_tokens)


def read_completion(case: Case, data: Any) -> ReplyReading:
    choices = list_at(data, "choices")
    message = at(choices, 0, "message")
    finish = text_at(choices, 0, "finish_reason")
    text = text_at(message, "content") or "".join(
        text_at(part, "text") for part in list_at(message, "content") if at(part, "type") == "text"
    )
    if at(message, "refusal") or (not text.strip() and was_filtered(data)):
        finish = "content_filter"
    return replace(
        read_message(case, text, finish) if len(choices) < 2 else ReplyReading("keep", cause="unreadable"),
        model=text_at(data, "model"),
        provider=text_at(data, "provider"),
        input_tokens=count_at(data, "usage", "prompt_tokens"),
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


def read_message(case: Case, text: str, finish: str) -> ReplyReading:
    if _FILTERED.match(finish):
        return ReplyReading("keep", cause="refused", text=text)
    # "abort" and "repetition" are vLLM's: it stopped the model, so the text is only a beginning.
    if finish == "abort" or (not finish and not text.strip()):
        return ReplyReading("retry", cause="outage")
    reading = read_text(text, case)
    # A model held to a schema may finish its object and then pad it with spaces up to the limit.
    padded = len(text) - len(text.rstrip()) >= _PADDING_CHARS
    if finish in ("length", "repetition") and not (reading.verdict and padded):
        return ReplyReading("keep", cause="cut_off", text=text)
    return reading


def reported_cost(data: Any) -> float | None:
    """With the account's own provider key, OpenRouter's ``cost`` is only its fee."""
    cost = number_at(data, "usage", "cost")
    if True not in (at(data, "usage", "is_byok"), at(data, "openrouter_metadata", "is_byok")):
        return cost
    upstream = number_at(data, "usage", "cost_details", "upstream_inference_cost")
    return None if cost is None or upstream is None else cost + upstream
