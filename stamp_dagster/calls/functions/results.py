"""Calls a judge's function once, and reads what came of it. A result is plain JSON, as the journal keeps it."""

import inspect
import json
import traceback
from asyncio import Runner
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from stamp_dagster.calls.exchange import Case, ReplyReading
from stamp_dagster.calls.loose_json import number_at, storable, text_at
from stamp_dagster.calls.own_replies import UNMAPPED, read_own, read_value
from stamp_dagster.calls.reader import cause_of_no_verdict
from stamp_dagster.core.errors import quote
from stamp_dagster.core.reply_format import ReplyFormat
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import ERROR, FAIL, PASS, TIMEOUT
from stamp_dagster.formats.cells import number_in
from stamp_dagster.formats.values import as_text
from stamp_dagster.scales.pass_fail import PASS_FAIL

Result = dict[str, Any]
DETAIL = "detail"
"""The key of an exception's own words. They may hold a key or a path, so they are taken out before it is kept."""
_VALUE_NAMES = ("verdict", "value", "score")
_MOST_CHARS = 100_000
_MOST_DETAIL_CHARS = 400


@dataclass(frozen=True)
class Grade:
    """What a judge's function may return in place of a bare value."""

    verdict: bool | float | str
    """A value on the criterion's scale. True is PASS."""
    reason: str = ""
    probability: float | None = None
    """Of FAIL."""


def call_function(function: Callable[..., Any], case: Case, settings: Mapping[str, Any], runner: Runner) -> Result:
    """``runner`` keeps one event loop for all calls, since a function's clients may be bound to it."""
    try:
        returned = function(case, **settings)
        return _as_result(runner.run(_awaited(returned)) if inspect.isawaitable(returned) else returned)
    except BaseException as error:
        return raised(error)


def raised(error: BaseException) -> Result:
    frames = [one for one in traceback.extract_tb(error.__traceback__) if not _is_plumbing(one.filename)]
    where = f" at {Path(frames[0].filename).name}, line {frames[0].lineno}" if frames else ""
    said = " ".join("".join(traceback.format_exception_only(error)).split())[:_MOST_DETAIL_CHARS]
    return failed(ERROR, f"It raised {type(error).__name__}{where}.") | {DETAIL: f"{said}{where}"}


def timed_out(seconds: float) -> Result:
    return failed(TIMEOUT, f"It did not return within {seconds:g} s.")


def failed(cause: str, reason: str) -> Result:
    return {"fault": cause, "reason": reason, DETAIL: reason.rstrip(".")}


def describe(result: Result) -> str:
    """Why a result gave no verdict, for the user's eyes alone."""
    if result.get("value") is None:
        return str(result.get(DETAIL) or result["reason"]).rstrip(".")
    return f"it returned {quote(as_text(result['value']))}, which no word or threshold puts on the scale"


def read_fault(result: Result) -> ReplyReading | None:
    if cause := text_at(result, "fault"):
        return ReplyReading("keep", cause=cause, reason=text_at(result, "reason"), answered=False)
    return None


def read_returned(result: Result, case: Case, form: ReplyFormat | None) -> ReplyReading:
    value = result.get("value")
    text = json.dumps(result, sort_keys=True)
    if isinstance(value, str) and form and (form.pattern or form.field):
        reading = read_own(value, case, form)
    elif (verdict := _read_value(value, case.scale, form)) is not None:
        reading = ReplyReading("keep", verdict, score=number_in(as_text(value)))
    elif value is None:
        reading = ReplyReading("keep", cause="unreadable")
    else:
        reading = ReplyReading("keep", cause=cause_of_no_verdict(case.scale), warning=UNMAPPED)
    has_probability = reading.verdict and case.scale is PASS_FAIL
    return ReplyReading(
        "keep",
        reading.verdict,
        reading.cause,
        warning=reading.warning,
        reason=text_at(result, "reason") or reading.reason,
        text=text,
        probability=number_at(result, "probability", most=1) if has_probability else None,
        truncated=False,
        score=reading.score,
    )


def read_answer(result: Result) -> ReplyReading:
    """Of a function that answers a question, and so gives no verdict."""
    value = result.get("value")
    return ReplyReading("keep", cause="unreadable") if value is None else ReplyReading("keep", text=as_text(value))


def _read_value(value: object, scale: Scale, form: ReplyFormat | None) -> str | None:
    stated = read_value(as_text(value), scale, form or ReplyFormat()) if value is not None else None
    if stated is None and isinstance(value, bool) and scale is PASS_FAIL:
        return PASS if value else FAIL
    return stated


async def _awaited(work: Awaitable[Any]) -> Any:
    return await work


def _is_plumbing(file: str) -> bool:
    folder = Path(file).parent
    return folder == Path(__file__).parent or folder.name in ("asyncio", "importlib") or file.startswith("<frozen")


def _as_result(returned: Any) -> Result:
    """A ``Grade``, or any object or dict that has such fields. Other tools call the verdict a value or a score."""

    def field(name: str) -> Any:
        return _plain(returned.get(name) if isinstance(returned, Mapping) else getattr(returned, name, None))

    if (value := _plain(returned)) is not None:
        return {"value": value}
    value = next((one for one in map(field, _VALUE_NAMES) if one is not None), None)
    reason = field("reason") if value is not None else f"It returned a {type(returned).__name__}, with no verdict."
    return {"value": value, "reason": reason, "probability": field("probability")}


def _plain(value: Any) -> bool | float | str | None:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Real):
        return float(value)
    return storable(str.__str__(value)) if isinstance(value, str) and len(value) <= _MOST_CHARS else None
