"""The ways in which a header, a key or a record can say that a draw is held out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from stamp_dagster.core.errors import quote
from stamp_dagster.core.words import squash

TRUE = frozenset({"true", "yes", "y", "t", "1", "1.0"})
FALSE = frozenset({"false", "no", "n", "f", "0", "0.0"})
LONGEST_NAME = 40
"""A longer key or header may be held-out text, so no message quotes it."""

_SPLIT = re.compile(r"\w*splits?|subset|set|partition|visibility|tags?")
"""Keys whose value may name the held-out part of a data set."""
_TEXTS = ("question", "messages", "context", "answer", "answerb", "criterion")
_OPENS_RECORD = re.compile(r"\s*[{\[]")
_PAIR = re.compile(
    rf"""["']([^"'\\]{{1,{LONGEST_NAME}}})\\*["']\s*:\s*(?=\\*["']?(\[[^\]]{{0,500}}|[^"'\\,}}]{{0,100}}))"""
)
"""A key and its value in a record that was saved as text: as JSON, whole or broken, or as Python prints it."""


@lru_cache(maxsize=1_000)  # Every record has the same few keys.
def nearly_spells(header: str, name: str) -> bool:
    typed = squash(header)
    proper = squash(name)
    return len(typed) < 60 and SequenceMatcher(None, typed, proper).ratio() >= 0.8


@lru_cache(maxsize=1_000)
def hints_at_held_out(header: str) -> bool:
    spelt = any(word in squash(header) for word in ("heldout", "holdout", "withheld", "heldback"))
    return spelt or nearly_spells(header, "held_out")


@lru_cache(maxsize=1_000)
def is_mark(key: str) -> bool:
    """Whether a key or column of this name may say that its draw is held out."""
    return len(key) <= 200 and (hints_at_held_out(key) or _SPLIT.fullmatch(squash(key)) is not None)


def has_mark(value: Any) -> bool:
    """Whether a JSON value is marked as held out, at any depth. Raises ``ValueError`` if a mark is unclear."""
    return True in {_says_held_out(key, inner) for key, inner in _marks(value)}


def may_have_mark(value: Any) -> bool:
    try:
        return has_mark(value)
    except ValueError:
        return True


def marks_in(header: str, text: str) -> list[dict[str, Any]]:
    """The marks of one cell. An answer may well speak of tags or of tax withheld, so in it only held_out counts."""
    if is_mark(header):
        return [{header: text}]
    return [
        {key: inner} for key, inner in _marks(text) if squash(header) not in _TEXTS or nearly_spells(key, "held_out")
    ]


def may_hold_marks(header: str, texts: Iterable[str]) -> list[str]:
    """The distinct cells of a column that are worth a closer look."""
    return list(dict.fromkeys(texts if is_mark(header) else (text for text in texts if "{" in text)))


def speaks_of_held_out(header: str, texts: Iterable[str]) -> bool:
    """Whether a column holds out any row, or says of any that it is not held out."""
    marks = (mark for text in may_hold_marks(header, texts) if text for mark in marks_in(header, text))
    return any(may_have_mark(mark) or any(nearly_spells(key, "held_out") for key in mark) for mark in marks)


def record_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object. The last of two equal keys wins, which must not undo a mark."""
    record = dict(pairs)
    if len(record) < len(pairs) and may_have_mark([{key: value} for key, value in pairs if value != record[key]]):
        raise ValueError("a key is given twice, and the first may hold out the draw")
    return record


def _marks(value: Any) -> Iterator[tuple[str, Any]]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            if _OPENS_RECORD.match(value):
                yield from ((key, inner) for key, inner in _PAIR.findall(value) if is_mark(key))
        elif isinstance(value, list | tuple):
            waiting.extend(value)
        elif isinstance(value, Mapping):
            yield from ((key, inner) for key, inner in value.items() if is_mark(str(key)))
            waiting.extend(value.values())


def _says_held_out(key: str, value: Any) -> bool:
    word = str(value).strip().casefold()
    if not hints_at_held_out(key):
        return any(hints_at_held_out(name) or squash(name) == "private" for name in word[:500].split(","))
    if word in ("", "null", "none", "nan"):
        return False
    if word.rstrip(".") in TRUE | FALSE:
        if not re.match("(is)?no[nt]", squash(key)):
            return word.rstrip(".") in TRUE
    elif re.fullmatch(r"-?[\d.,]+%?", word) and not nearly_spells(key, "held_out"):
        return False  # It measures something, as tax_withheld and holdout_accuracy do.
    named = quote(key) if len(key) <= LONGEST_NAME else "a key that speaks of holding out"
    raise ValueError(f"{named} is not true or false. Write held_out as true or false, or rename the key.")
