"""Reads a reply in its judge's own format. It gives a verdict only if all that it states agrees."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from stamp_dagster.calls.exchange import Case, ReplyReading
from stamp_dagster.calls.loose_json import at, storable, text_at
from stamp_dagster.calls.patterns import SECONDS_A_PATTERN, pattern_problem
from stamp_dagster.calls.reader import JSON_FIELDS, cause_of_no_verdict, quotable_in, skeleton, unwrap
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.reply_format import FREE_TEXT, ReplyFormat
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import fold
from stamp_dagster.formats.cells import number_in
from stamp_dagster.formats.values import as_text
from stamp_dagster.formats.verdict_words import VerdictWords, grading
from stamp_dagster.scales.pass_fail import PASS_FAIL

_OBJECT = re.compile(r'\{\s*"')
_REASON_KEYS = ("reason", "reasoning", "explanation", "rationale")
_LABEL = re.compile(r"[^\W\d_]|[\[<]")
UNMAPPED = (
    "some replies state a value that [reply] in its file gives no meaning, so they count as unusable. If they should "
    "count, add pass_words and fail_words, pass_if or words there. The replies so far are then read again, for nothing."
)


class Statement(NamedTuple):
    """One place in a text that has the form of a verdict."""

    value: str
    source: str
    """The whole match, or the whole object."""
    reason: str = ""


def check_reply_format(form: ReplyFormat) -> Iterator[str]:
    if form.pattern and (problem := pattern_problem(form.pattern, groups=1)):
        yield f"reply.pattern: {quote(form.pattern)} {problem}"
    try:
        VerdictWords(form.as_table_options)
    except InputError as error:
        yield f"[reply]: {error}"


def read_own(text: str, case: Case, form: ReplyFormat) -> ReplyReading:
    if form is FREE_TEXT:
        return ReplyReading("keep", text=text, ask_again=False)
    quotable = quotable_in(case)
    own = unwrap(text, quotable)
    try:
        found = statements(own, form)
        echoed = bool(found) and _is_planted(found, own, quotable, form)
    except TimeoutError:
        return ReplyReading("keep", cause="too_slow", text=text, ask_again=False)
    values = {one.value for one in found}
    verdicts = {read_value(value, case.scale, form) for value in values}
    # A 4 and a 5 disagree, even where both would pass.
    scores = set(map(number_in, values)) - {None}
    if len(verdicts) != 1 or len(scores) > 1:
        return ReplyReading("keep", cause="unreadable", text=text)
    if (verdict := verdicts.pop()) is None:
        # If the file maps nothing at all, a second reply would be as useless.
        may_help = case.scale is not PASS_FAIL or any((form.pass_words, form.fail_words, form.pass_if, form.words))
        cause = cause_of_no_verdict(case.scale)
        return ReplyReading("keep", cause=cause, ask_again=may_help, text=text, warning=UNMAPPED)
    if echoed:
        return ReplyReading("keep", cause="echoed", text=text)
    reason = found[-1].reason or storable(own)
    return ReplyReading("keep", verdict, reason=reason, text=text, score=next(iter(scores), None))


def stated_values(text: str, case: Case, form: ReplyFormat) -> list[str]:
    """What ``read_own`` finds, for a person to see."""
    try:
        return [one.value for one in statements(unwrap(text, quotable_in(case)), form)]
    except TimeoutError:
        return []


def read_value(stated: str, scale: Scale, form: ReplyFormat) -> str | None:
    """The value on the scale that the judge means by this word or number, if any."""
    own = {fold(word): value for word, value in form.words.items() if scale.read_reply(value)}
    words = _verdict_words(scale, form.pass_words, form.fail_words, form.pass_if)
    try:
        read = words.read(own.get(fold(stated), stated.strip()))
    except ValueError:
        return None
    return grading(read).get("verdict")


@lru_cache
def _verdict_words(
    scale: Scale, pass_words: tuple[str, ...], fail_words: tuple[str, ...], pass_if: str
) -> VerdictWords:
    """It takes a format's parts, since a whole one can't be hashed."""
    form = ReplyFormat(pass_words=pass_words, fail_words=fail_words, pass_if=pass_if)
    return VerdictWords(form.as_table_options, scale=scale)


def words_for_verdicts(form: ReplyFormat) -> list[str]:
    """Those that the judge is expected to use on PASS and FAIL."""
    return [*form.pass_words, *form.fail_words, *form.words] or list(PASS_FAIL.values)


def statements(text: str, form: ReplyFormat) -> list[Statement]:
    """Raises ``TimeoutError`` if the pattern is too slow."""
    if form.pattern:
        matches = regex.finditer(form.pattern, text, timeout=SECONDS_A_PATTERN)
        return [Statement(found[1], found[0]) for found in matches if found[1] is not None]
    if form.field:
        return _in_objects(text, form.field)
    return [Statement(text, text)] if text else []


def _in_objects(text: str, field: str) -> list[Statement]:
    """Nothing if an object is broken, since one inside it would pass for the whole."""
    found = []
    end = 0
    while opening := _OBJECT.search(text, end):
        try:
            fields, end = JSON_FIELDS.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            return []
        if (value := _field(fields, field.strip().lower())) is not None:
            reason = next(filter(None, (text_at(fields, key) for key in _REASON_KEYS)), "")
            stated = "" if isinstance(value, list | dict) else as_text(value)
            found.append(Statement(stated, text[opening.start() : end], reason))
    return found


def _field(fields: dict[str, Any], name: str) -> Any:
    return fields[name] if name in fields else at(fields, *name.split("."))


def _is_planted(found: list[Statement], own: str, quotable: str, form: ReplyFormat) -> bool:
    """Whether the reply may only be quoting the graded text. A bare word is too common there to raise that doubt."""
    if form.field:
        shown = skeleton(quotable) if "{" in quotable else ""
        return all(skeleton(one.source) in shown for one in found)
    planted = {one.source.strip(): one.value for one in statements(quotable, form)} if form.pattern else {}
    return any(_LABEL.search(source.replace(value, "", 1)) and source in own for source, value in planted.items())
