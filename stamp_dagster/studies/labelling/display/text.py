"""One text in its two views: formatted, and as it was written.

Tool calls, their results and thinking are found by the brackets that ``formats/turn_parts.py`` puts round them. A judge
has no more than those to go by either.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markupsafe import Markup

from stamp_dagster.studies.labelling.display.characters import MARK, direction, source_code, words
from stamp_dagster.studies.labelling.display.code import as_written, code_block, indented, json_end, looks_like_code
from stamp_dagster.studies.labelling.display.markdown import Budget, UnformattableError, markdown

_PART_OR_FENCE = re.compile(r"^(?:\[(?:calls |result[ \]]|thinks[:,] )|(?P<fence>`{3,}|~{3,}))", re.MULTILINE)
_CALL = re.compile(r"\[(calls [^\n\]]{1,200}? with) ")
_RESULT = re.compile(r"\[(result[^\n\]]*)\](.*)\n?")
_CLOSED = re.compile(r'\](?= \{"|$)', re.MULTILINE)
_PART_COST = 30
_BOX = Markup('<div class="{}"><p class="caption" dir="ltr">{}</p>{}</div>')


@dataclass(frozen=True)
class Views:
    formatted: Markup
    written: Markup

    @property
    def has_marks(self) -> bool:
        """Whether the formatted view stands something in for an invisible character."""
        return MARK in self.formatted


def views(text: str, budget: Budget, *, is_output: bool = False) -> Views:
    """``is_output`` says that a program wrote the text, so that it is no Markdown."""
    text = text.replace("\r\n", "\n")
    written = as_written(text)
    try:
        return Views(Markup().join(_part(part, budget, is_output) for part in _parts(text, budget)), written)
    except UnformattableError:
        return Views(written, written)


def one_line(text: str, most: int = 200) -> Markup:
    start = re.sub(r"\r?\n", " ", text.strip()[:most])
    return Markup('<bdi dir="{}">{}</bdi>').format(direction(start), words(start, direction(start)))


def _parts(text: str, budget: Budget) -> Iterator[str]:
    """The text, cut before each call, result or thought that is outside a fence."""
    start = 0
    fence = ""
    for found in _PART_OR_FENCE.finditer(text):
        budget.spend(_PART_COST)
        if found["fence"]:
            fence = "" if fence and found["fence"].startswith(fence) else fence or found["fence"]
        elif not fence:
            yield text[start : found.start()]
            start = found.start()
    yield text[start:]


def _part(text: str, budget: Budget, is_output: bool) -> Markup:
    """A call, a result or a thought in its box, if the text starts with one, and then whatever follows it."""
    if (call := _CALL.match(text)) and (end := _closing(text, json_end(text, call.end()) or call.end())):
        box = _BOX.format("tool", source_code(call[1]), _output(text[call.end() : end], budget))
        rest = text[end + 1 :]
    elif result := _RESULT.match(text):
        end = json_end(text, result.end()) or len(text)
        box = _BOX.format("tool", source_code(result[1] + result[2]), _output(text[result.end() : end], budget))
        rest = text[end:]
    elif text.startswith("[thinks: ") and (end := _closing(text)):
        box = _BOX.format("thought", "thinks:", _prose(text[len("[thinks: ") : end], budget))
        rest = text[end + 1 :]
    elif text.startswith(("[calls ", "[thinks, ")) and (end := _closing(text)):
        box = _BOX.format("tool" if text.startswith("[calls ") else "thought", source_code(text[1:end]), "")
        rest = text[end + 1 :]
    else:
        box = Markup()
        rest = text
    return box + (_output(rest, budget) if is_output else _prose(rest, budget))


def _closing(text: str, start: int = 0) -> int | None:
    """Where the bracket that opens the text is closed: at the end of a line, or before a call's further fields."""
    found = _CLOSED.search(text, start)
    return found.start() if found else None


def _output(text: str, budget: Budget) -> Markup:
    if not text.strip(" \n"):
        return Markup()
    budget.spend(len(text) // 10)
    return code_block(indented(text.strip("\n")))


def _prose(text: str, budget: Budget) -> Markup:
    whole = text.strip("\n")
    if len(whole) > budget.left:
        raise UnformattableError
    if json_end(whole) == len(whole) or ("```" not in whole and looks_like_code(whole)):
        return _output(whole, budget)
    return markdown(whole, budget)
