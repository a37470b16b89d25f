"""Reads a column of dates as people spell them, and never guesses the order of day and month."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

from dateutil import parser

from stamp_dagster.core.errors import quote

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})[./-] ?(\d{1,2})[./-] ?\d{2,4}(?!\d)")
_SERIAL = re.compile(r"[3-7]\d{4}(?:[.,]\d+)?")
"""A spreadsheet's count of days, from 1982 to 2119."""
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)


def date_reader(column: Iterable[str], order: str, how_to_order: str) -> Callable[[str], str | None]:
    """A reader for this column's cells. Without an ``order``, a date such as 25/12/2026 settles it."""
    if not order:
        pairs = [(int(m[1]), int(m[2])) for text in column if (m := _DAY_AND_MONTH.search(text[:60]))]
        day_first = any(a > 12 for a, _ in pairs)
        month_first = any(b > 12 for _, b in pairs)
        if day_first != month_first:
            order = "day-first" if day_first else "month-first"
    return partial(_read, order, how_to_order)


def _read(order: str, how_to_order: str, text: str) -> str | None:
    return read_moment(text, order, how_to_order).isoformat() if text else None


def read_moment(text: str, order: str, how_to_order: str) -> datetime:
    """A moment with its zone. One that names no zone is taken as UTC."""
    if _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    with suppress(ValueError):
        return _zoned(datetime.fromisoformat(text))
    numeric = _DAY_AND_MONTH.search(text[:60])
    if numeric and not order:
        first = int(numeric[1])
        second = int(numeric[2])
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{quote(text)} could put the day or the month first. {how_to_order}")
    with suppress(ValueError, ArithmeticError):
        day_first = bool(numeric) and order == "day-first"
        one, other = (
            parser.parse(text[:60], dayfirst=day_first, default=datetime(2000 + n, n, n, tzinfo=UTC), tzinfos=_offset)
            for n in (1, 2)
        )
        if one == other:  # Otherwise the default filled in a part that the text lacks.
            return one
    raise ValueError(f"{quote(text)} is not a whole date. Write it as 2026-10-05, or 2026-10-05 14:30-05:00.")


def _offset(name: str | None, seconds: int | None) -> int:
    if name and seconds is None:
        raise ValueError("several zones share an abbreviation such as CST")
    if abs(seconds or 0) >= 86_400:
        raise ValueError("no zone is a day away")
    return seconds or 0


def _zoned(moment: datetime) -> datetime:
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
