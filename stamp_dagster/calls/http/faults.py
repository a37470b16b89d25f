"""What an error means for a run. Error bodies can quote the prompt, so a reading holds none of their words."""

import re
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any

from stamp_dagster.calls.exchange import RawReply, ReplyReading
from stamp_dagster.calls.http.chat import reported_cost, was_filtered
from stamp_dagster.calls.http.waits import wait_seconds
from stamp_dagster.calls.loose_json import at, count_at, list_at, text_at

_STATUS_OF_TYPE = {
    "authentication": 401,
    "payment_required": 402,
    "permission_denied": 403,
    "content_policy_violation": 403,
    "refusal": 403,
    "not_found": 404,
    "rate_limit_exceeded": 429,
    "context_length_exceeded": 400,
    "string_too_long": 400,
    "invalid_request": 400,
    "invalid_prompt": 400,
    "max_tokens_exceeded": 400,
    "token_limit_exceeded": 400,
    "payload_too_large": 413,
    "unprocessable": 422,
}
_TOO_LONG_TYPES = {"context_length_exceeded", "string_too_long", "exceed_context_size_error"}
_TOO_LONG = re.compile(
    r"maximum context length|exceeds the (?:available )?context|exceeds max_length=|max_tokens_exceeded"
    r"|maximum model length|prompt is too long|longer than the context length|context length is only"
    r"|larger than the max context size|input token count.{0,40} exceeds the maximum",
    re.IGNORECASE,
)
_BLOCKED = re.compile(r"\bPROHIBITED_CONTENT\b|^SAFETY$|(?i:blocked (?:by|due to|for) (?:\w+ )?safety)")
_NO_ENDPOINT = re.compile(r"no (?:allowed providers|endpoints)|routing requirements", re.IGNORECASE)
_NO_MODEL = re.compile(r"^unknown model|is not a valid model ID$", re.IGNORECASE)
_GATEWAY_TIMEOUTS = (408, 504, 524)


class Fault(Enum):
    """What an error means, whichever service gave it."""

    BAD_KEY = auto()
    SPENT = auto()
    DAILY_QUOTA = auto()
    FORBIDDEN = auto()
    NO_MODEL = auto()
    BAD_SETTING = auto()
    REDIRECT = auto()
    PASSING = auto()
    REFUSED = auto()
    TOO_LONG = auto()
    CUT_OFF = auto()
    REJECTED = auto()


_STOPS = {
    Fault.SPENT: "the account's credit or the key's limit can't cover the call. Add credit or raise it, and run again.",
    Fault.DAILY_QUOTA: "the day's quota is used up. Raise it, or run again tomorrow.",
    Fault.FORBIDDEN: "the key may not make this call. Check its permissions with the service.",
    Fault.NO_MODEL: "nothing there serves this model on these terms. Check model and base_url in the judge's file "
    "and, on OpenRouter, that a provider meets its price, data terms and settings.",
    Fault.BAD_SETTING: "the model does not take the request as it is. Check [settings] and logprobs in its file.",
    Fault.REDIRECT: "the server redirects, and redirects are not followed. Put the final address in base_url.",
}


def read_fault(reply: RawReply, *, judge: str, key_variable: str, known: Mapping[Fault, str]) -> ReplyReading | None:
    """The reading of an HTTP reply that holds no grading, or else None. ``known`` is as ``HttpJudge`` has it."""
    if not reply.status:
        return None
    fault = _read_error(reply, judge, key_variable, known)
    return fault and replace(fault, answered=False)


def error_message(reply: RawReply) -> str:
    """A service's own words, which may quote the prompt."""
    data = _unwrapped(reply.parsed)
    error = _error_in(data) or at(data, "detail") or data
    # OpenRouter's own message may say only that the provider gave an error.
    return f"{_message(error)} {text_at(error, 'metadata', 'raw')}".strip() or reply.body


def _unwrapped(data: Any) -> Any:
    """Gemini puts its error in a list."""
    return data[0] if at(data, 0, "error") else data


def _error_in(data: Any) -> Any:
    return at(data, "error") or at(data, "choices", 0, "error")


def _read_error(reply: RawReply, judge: str, key_variable: str, known: Mapping[Fault, str]) -> ReplyReading | None:
    data = _unwrapped(reply.parsed)
    error = _error_in(data)
    status = reply.status
    if 200 <= status < 300:
        if not isinstance(data, dict):
            return ReplyReading("retry", cause="outage")
        if not error and at(data, "choices", 0, "finish_reason") != "error":
            return None
        inner = [count_at(error, "code"), count_at(error, "http_status"), _STATUS_OF_TYPE.get(_type(error))]
        status = next((code for code in inner if code and 400 <= code < 600), 502)
    # A gateway that gave up waiting doesn't know whether the model finished, and billed.
    unbilled = bool(error) or status not in _GATEWAY_TIMEOUTS
    if any(count_at(data, "usage", f"{part}_tokens") for part in ("prompt", "completion", "total", "input")):
        unbilled = False  # A model did some work before the error.
    error = error or at(data, "detail") or data
    wait = wait_seconds(status, reply.headers, error)
    fault = _known_fault(error, known) or _account_fault(status, error, wait) or _call_fault(status, error, data)
    cost = reported_cost(data)
    cost = 0.0 if cost is None and unbilled and fault is not Fault.CUT_OFF else cost

    if fault is Fault.BAD_KEY:
        remedy = (
            f"the key in {key_variable} was refused. Put a valid key in that variable"
            if key_variable
            else "the server wants a key. Name its variable with api_key_env in the judge's file"
        )
        return ReplyReading("bad_key", cause="bad_key", message=f"{judge}: {remedy}, and run again.", cost_usd=cost)
    if why := _STOPS.get(fault):
        return ReplyReading("stop", cause="stopped", message=f"{judge}: HTTP {status}, {why}", cost_usd=cost)
    if fault is Fault.PASSING:
        return ReplyReading("retry", cause="outage", retry_after_seconds=wait, cost_usd=cost)
    return ReplyReading("keep", cause=fault.name.lower(), ask_again=False, cost_usd=cost)


def _type(error: Any) -> str:
    return (
        text_at(error, "metadata", "error_type")
        or text_at(error, "error_type")
        or text_at(error, "code")
        or text_at(error, "type")
    )


def _message(error: Any) -> str:
    return error if isinstance(error, str) else text_at(error, "message")


def _declined(error: Any) -> bool:
    return (
        _type(error) in ("content_policy_violation", "refusal", "content_filter")
        or any(at(error, "metadata", sign) is not None for sign in ("reasons", "flagged_input", "patterns"))
        or _BLOCKED.search(_message(error)) is not None
    )


def _known_fault(error: Any, known: Mapping[Fault, str]) -> Fault | None:
    """Only a sign's start is matched, since a message may go on to quote the prompt."""
    details = list_at(error, "details")
    signs = [
        *(text_at(error, key) for key in ("code", "type", "status", "message")),
        text_at(error, "details", "error_code"),
        *(text_at(detail, "reason") for detail in details),
        *(text_at(one, "quotaId") for detail in details for one in list_at(detail, "violations")),
    ]
    return next((fault for fault, start in known.items() if any(re.match(start, sign[:200]) for sign in signs)), None)


def _account_fault(status: int, error: Any, wait: float | None) -> Fault | None:
    """One that no other call would escape."""
    source = text_at(error, "metadata", "limit_source")
    if status == 401:
        return Fault.BAD_KEY
    if status == 402:
        passing = source == "openrouter_in_flight_budget" or (not source and wait is not None)
        return None if passing and at(error, "metadata", "reason") != "weight_exceeds_budget" else Fault.SPENT
    if (status == 403 and source) or "insufficient_quota" in (_type(error), at(error, "type")):
        return Fault.SPENT
    if status == 403 and not _declined(error):
        return Fault.FORBIDDEN
    unserved = {400: _NO_MODEL, 422: _NO_MODEL, 503: _NO_ENDPOINT}.get(status)
    if status in (404, 405) or (unserved and unserved.search(_message(error))):
        return Fault.NO_MODEL
    return Fault.REDIRECT if status < 400 else None


def _call_fault(status: int, error: Any, data: Any) -> Fault:
    if was_filtered(data) or _BLOCKED.search(_message(error)):  # A gateway may give this as a fault of the provider.
        return Fault.REFUSED
    if status in (402, 408, 409, 425, 429) or status >= 500:
        return Fault.PASSING
    if _declined(error):
        return Fault.REFUSED
    # TypeSafe's "max_tokens_exceeded" is about the input. OpenRouter's, in metadata, is about the output.
    said = f"{_message(error)} {text_at(error, 'error_type')}"
    too_long = _type(error) in _TOO_LONG_TYPES or _TOO_LONG.search(said) or status == 413
    return Fault.TOO_LONG if too_long else Fault.REJECTED
