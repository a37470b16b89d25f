"""Prints text that may hold a user's own."""

import re


def printable(text: str) -> str:
    """Show control characters as escapes, so that a user's text can't drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(printable(text))
