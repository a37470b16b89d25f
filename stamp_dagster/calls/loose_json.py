"""Reads values out of JSON of any shape. A value of the wrong type is a missing value."""

import json
import re
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace what SQLite, PostgreSQL or Parquet would refuse."""
    return _UNSTORABLE.sub("\ufffd", text)


def parse(body: str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def at(data: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(data, dict):
            data = data.get(step)
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            data = data[step]
        else:
            return None
    return data


def text_at(data: Any, *path: str | int) -> str:
    value = at(data, *path)
    return storable(value) if isinstance(value, str) else ""


def list_at(data: Any, *path: str | int) -> list[Any]:
    value = at(data, *path)
    return value if isinstance(value, list) else []


def number_at(data: Any, *path: str | int, most: float = 1e9) -> float | None:
    """A number from 0 to ``most``, which NaN is not."""
    value = at(data, *path)
    return float(value) if type(value) in (int, float) and 0 <= value <= most else None


def count_at(data: Any, *path: str | int) -> int | None:
    value = number_at(data, *path)
    return None if value is None else int(value)
