"""CSV has no types: only a leading apostrophe keeps a spreadsheet from running a cell, or from rewriting it."""

import regex

_FORMULA = regex.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_VALUE = regex.compile(rf"(?=.*\d)(?:[\d\s.,:/%()+\-et\p{{Sc}}]|[ap]m|{_MONTH})++|\s*(?:true|false)\s*", regex.I)
"""What a spreadsheet may take for a number, a date or a truth value, and show in another way: 007 as 7."""
_PLAIN_NUMBER = regex.compile(r"0|[1-9][0-9]{0,10}")
_NEGATIVE = regex.compile(r"-\d[\d.]*")


def as_text(cell: str) -> str:
    """For a user's own text, which has to be shown as it was written."""
    is_changed = _FORMULA.match(cell) or (_VALUE.fullmatch(cell) and not _PLAIN_NUMBER.fullmatch(cell))
    return f"'{cell}" if is_changed else cell


def as_text_or_number(cell: str) -> str:
    """For a cell that may hold one of our numbers."""
    return f"'{cell}" if _FORMULA.match(cell) and not _NEGATIVE.fullmatch(cell) else cell
