"""Users' text, made short enough and safe enough to show."""

import re
import shlex
import unicodedata
from collections.abc import Iterable

_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def shortened(text: str, most: int, ending: str = "...", *, keep: int | None = None) -> str:
    """A text of more than ``most`` characters keeps that many, or else ``keep``, before the ending."""
    return text if len(text) <= most else text[: keep or most] + ending


def excerpt(text: str, most: int | None) -> str:
    """Its start, with its lines and indentation. What controls a terminal or reverses text is escaped."""
    if most is not None:
        text = shortened(text, most, f"... ({len(text) - most:,} more characters)")
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def command_line(arguments: Iterable[str]) -> str:
    return shlex.join(["stamp", *arguments])


def visible(text: str, *, variation_selectors: bool = False) -> str:
    """Escape all that prints as nothing. It may be the evidence, and what reverses text would reverse the page's."""

    def is_hidden(char: str) -> bool:
        return not char.isprintable() or (variation_selectors and "VARIATION" in unicodedata.name(char, ""))

    return "".join(ascii(char)[1:-1] if is_hidden(char) else char for char in text)
