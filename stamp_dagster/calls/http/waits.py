"""How long a service asks us to wait, in any of the places where services say it."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from stamp_dagster.calls.loose_json import at, list_at, text_at

_NUMBER = r"[0-9]{1,14}(?:\.[0-9]{1,12})?"
_PART = rf"({_NUMBER}) ?(ms|millisecond|h|m|s)[a-z]* ?"
_UNIT_SECONDS = {"ms": 0.001, "millisecond": 0.001, "s": 1, "m": 60, "h": 3600}
_IN_WORDS = re.compile(rf"(?:try again|retry) (?:in|after) ((?:{_PART}){{1,4}})", re.IGNORECASE)
# No wait is this long, so a larger number is a moment, counted from 1970 in seconds or in milliseconds.
_EPOCH_SECONDS = 1e9
_EPOCH_MILLISECONDS = 1e12


def wait_seconds(status: int, headers: Mapping[str, str], error: Any) -> float | None:
    """The most exact of the waits that a reply names, or None if it names none."""
    echoed = at(error, "metadata", "headers")  # OpenRouter repeats its headers here, even inside HTTP 200.
    given = {**(echoed if isinstance(echoed, dict) else {}), **headers}
    named = {name.lower(): str(value) for name, value in given.items()}
    now = _moment(named.get("date", "")) or time.time()  # The service's own clock, since ours may be off.
    waits = (_seconds(text.strip(), now) for text in _named_waits(status, named, error))
    return next((wait for wait in waits if wait is not None), None)


def _named_waits(status: int, headers: Mapping[str, str], error: Any) -> Iterator[str]:
    yield headers.get("retry-after-ms", "") + "ms"
    yield headers.get("retry-after", "")
    if status not in (429, 503):
        return
    yield from (text_at(detail, "retryDelay") for detail in list_at(error, "details"))  # Google's RetryInfo.
    for holder in (error, at(error, "metadata"), at(error, "availability")):
        yield from (str(at(holder, name)) for name in ("retry_after", "retry_after_seconds"))
    if said := _IN_WORDS.search(error if isinstance(error, str) else text_at(error, "message")):
        yield said[1]
    # Some services send these with every reply, and a limit that is not used up is no reason to wait.
    if status == 429:
        resets = sorted((name for name in headers if name.startswith("x-ratelimit-reset")), reverse=True)
        used_up = [name for name in resets if headers.get(name.replace("reset", "remaining")) == "0"]
        yield from (headers[name] for name in used_up or resets)


def _seconds(text: str, now: float) -> float | None:
    """From a number of seconds, a duration such as ``1m30s``, or a moment."""
    if re.fullmatch(f"(?:{_PART}){{1,4}}", text.lower()):
        return sum(float(number) * _UNIT_SECONDS[unit] for number, unit in re.findall(_PART, text.lower()))
    if not re.fullmatch(_NUMBER, text):
        moment = _moment(text)
    elif (number := float(text)) < _EPOCH_SECONDS:
        return number
    else:
        moment = number if number < _EPOCH_MILLISECONDS else number / 1000
    return None if moment is None else max(moment - now, 0.0)


def _moment(text: str) -> float | None:
    for read in (parsedate_to_datetime, datetime.fromisoformat):
        with suppress(ValueError, OverflowError):
            return read(text).timestamp()
    return None
