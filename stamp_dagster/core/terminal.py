"""Prints text that may hold a user's own."""

import re
import shutil
import sys
import textwrap
from typing import TextIO

_COMMAND = re.compile(r"`[^`]*`|(?:^ *|(?<=: ))stamp [a-z].*")
_HANGING = re.compile(r"[- ]+|\d\. |[\w ]{1,8}  +")
"""What stands before a line's text: a list's mark, or a short heading."""
_GLUE = "\0"
"""Stands for a space at which no line may end. ``printable`` has left none in the text."""


def printable(text: str) -> str:
    """Show control characters as escapes, so that a user's text can't drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], text)


def columns() -> int:
    """The terminal's width, or ``COLUMNS``, or else 80."""
    return shutil.get_terminal_size().columns


def say(text: str = "", *, to: TextIO | None = None) -> None:
    """Lines are wrapped for a person. In a pipe they stay whole, so that a program can search them."""
    stream = to or sys.stdout
    lines = printable(text).split("\n")
    if stream.isatty():
        lines = list(map(_wrapped, lines))
    print("\n".join(lines), file=stream)


def warn(text: str) -> None:
    say(text, to=sys.stderr)


def _wrapped(line: str) -> str:
    """A command, a path or a hash is never broken, so that it can be copied."""
    if len(line) <= (width := columns()):
        return line
    glued = _COMMAND.sub(lambda found: found[0].replace(" ", _GLUE), line)
    indent = " " * len(hanging[0]) if (hanging := _HANGING.match(line)) else ""
    wrapped = textwrap.fill(glued, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return wrapped.replace(_GLUE, " ")
