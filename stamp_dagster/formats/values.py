"""Values from JSON, a workbook or a DataFrame, and the text that each becomes in a cell."""

import json
import re
from collections.abc import Mapping
from datetime import date, time
from typing import Any

from stamp_dagster.core.errors import InputError

Fields = dict[str, Any]
"""A JSON object, or a row by its headers."""


def as_text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can hold half of a surrogate pair, which no file or database can store.
        return value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value)
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case float() if value.is_integer():
            return str(int(value))
        case date() | time():
            return value.isoformat()
        case list() | dict():
            try:
                return as_text(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))
            except RecursionError as error:
                raise InputError("A cell's values are nested too deeply. Flatten them.") from error
        case _:
            return str(value)


def without(record: Mapping[str, Any], *keys: str) -> Fields:
    return {key: value for key, value in record.items() if key not in keys}


def list_of(value: Any) -> list[Any]:
    """Where JSON may give a list, one value or nothing."""
    if isinstance(value, list):
        return value
    return [] if value in (None, {}) else [value]
