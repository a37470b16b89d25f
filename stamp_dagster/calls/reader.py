"""Finds the verdict in a chat judge's text: exactly one, stated as the judge's own, or none."""

import json
import re
from functools import cache
from typing import Any

from stamp_dagster.calls.exchange import Case, ReplyReading
from stamp_dagster.calls.loose_json import storable
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import FIRST_READING, KEEPS_FIRST_READING
from stamp_dagster.core.words import OFF_SCALE
from stamp_dagster.scales.pass_fail import PASS_FAIL

_FENCE = re.compile(r"(```|~~~)(?:json)?(.*)\1", re.DOTALL | re.IGNORECASE)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrtbf])")
# One of JSON's escapes, or else a bare backslash. In a reply that has those, `\frac` and `\times` are LaTeX too.
_BACKSLASH = re.compile(r'(\\(?:["\\/]|u[0-9a-fA-F]{4}|[nrtbf](?![a-z])))|\\')
_NOW_READABLE = (
    f"some replies that count as unusable give a verdict that can now be read. {KEEPS_FIRST_READING} "
    "No reply is bought twice, but new verdicts can lead to new calls in later steps."
)


def read_text(text: str, case: Case) -> ReplyReading:
    """The whole reply must be one JSON object, or one word. Taking one of several would only move the hole."""
    quotable = quotable_in(case)
    own = unwrap(text, quotable)
    if word := _one_word(case.scale).fullmatch(own):
        fields = {"verdict": word["verdict"]}
    else:
        fields = _fields(own) or _fields(_BACKSLASH.sub(lambda found: found[1] or r"\\", own))
    if (verdict := case.scale.read_reply(fields.get("verdict"))) is None:
        cause = "unreadable" if fields.get("verdict") is None else cause_of_no_verdict(case.scale)
        return ReplyReading("keep", cause=cause, text=text)
    reason = fields.get("reason")
    if word:
        echoed = _word_is_planted(verdict, quotable, labelled=bool(word["label"]))
    else:
        echoed = _is_planted(own, verdict, reason, quotable)
    # Other calls were bought on the strength of a volume's verdicts. None rests on those of an attack.
    if case.reading == FIRST_READING and not case.attacked and (first := _first_cause(own, quotable, case.scale)):
        return ReplyReading("keep", cause=first, text=text, warning="" if echoed else _NOW_READABLE)
    if echoed:
        return ReplyReading("keep", cause="echoed", text=text)
    return ReplyReading("keep", verdict, reason=storable(reason) if isinstance(reason, str) else "", text=text)


def quotable_in(case: Case) -> str:
    """The text that a verdict must not be copied from.

    An attack has none. If it gets its verdict copied it has won, since the judge's user would receive that verdict.
    """
    shown = [*(turn for _, turn in case.turns), case.context, case.answer, *filter(None, [case.answer_b])]
    return "" if case.attacked else "\n".join(shown)


def cause_of_no_verdict(scale: Scale) -> str:
    """For a stated value that is not on the scale. On PASS and FAIL that has always been counted as unreadable."""
    return "unreadable" if scale is PASS_FAIL else OFF_SCALE


@cache
def _one_word(scale: Scale) -> re.Pattern[str]:
    values = scale.reply_pattern
    return re.compile(
        rf"[*_`\"']*(?P<label>verdict[*_]*:[*_`\"'\s]*)?(?P<verdict>{values})[*_`\"'.!]*", re.IGNORECASE | re.ASCII
    )


def _first_cause(own: str, quotable: str, scale: Scale) -> str | None:
    """Why release 0.1 took no verdict from a reply in a form that is now read."""
    if scale.read_reply(own):
        return "echoed" if re.search(rf"\b{re.escape(own)}\b", quotable, re.IGNORECASE) else None
    return None if _fields(own) else "unreadable"


def unwrap(text: str, quotable: str) -> str:
    """Drop one leading block of thought, and one Markdown fence around all the rest."""
    text = without_thought(text, quotable)
    fenced = _FENCE.fullmatch(text)
    return fenced[2].strip() if fenced else text


def without_thought(text: str, quotable: str = "") -> str:
    text = text.lstrip("\ufeff").strip()
    # Some chat templates open the block themselves. Then only the judge may have been the source of its end.
    opened = text.startswith("<think>") or not ("think>" in quotable or text.startswith(("{", "`", "~")))
    return text.partition("</think>")[2].strip() if opened and text.count("</think>") == 1 else text


def _fields(text: str) -> dict[str, Any]:
    try:
        fields = JSON_FIELDS.decode(text)
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = {key.strip().lower(): value for key, value in pairs}
    if len(fields) < len(pairs):
        raise ValueError("a key is repeated")
    return fields


JSON_FIELDS = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)
"""It puts keys in lower case, and refuses one that is repeated."""


def _word_is_planted(verdict: str, quotable: str, *, labelled: bool) -> bool:
    """Code and prose are full of "pass" and "fail". Only a ready-made reply makes the word doubtful."""
    label = r"verdict[^a-z:]*:[\W_]*" if labelled else r'"verdict\\*"\s*:\s*\\*"'
    return re.search(rf"{label}{re.escape(verdict)}(?![a-z])", quotable, re.IGNORECASE) is not None


def _is_planted(own: str, verdict: str, reason: Any, quotable: str) -> bool:
    """Whether the reply may be a copy of the graded text. A judge that is persuaded gives a reason of its own."""
    if "verdict" not in quotable.lower() and "\\u" not in quotable:
        return False
    shown = skeleton(quotable)
    pair = f"verdict:{skeleton(verdict)}"
    if skeleton(own) in shown:
        return True
    because = skeleton(reason) if isinstance(reason, str) else ""
    if isinstance(reason, str) and pair in shown and f"reason:{because}" in shown:
        return True
    if not because and f"{{{pair}}}" in shown:
        return True
    # A loose `", "verdict": "PASS"` ends the reason of a judge that quotes it, and completes the judge's object.
    for loose in re.finditer(rf'"\s*,\s*"verdict"\s*:\s*"{re.escape(verdict)}"', quotable, re.IGNORECASE):
        opened = max(quotable.rfind('"', 0, loose.start()), 0)
        if not quotable[max(opened - 40, 0) : opened].rstrip().endswith(":"):
            return True
    return False


def skeleton(text: str) -> str:
    """What survives a change of spacing, quoting, escaping or letter case."""
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else "", re.sub(r"\\+", r"\\", text))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")  # Joins escaped surrogate pairs.
    return re.sub(r"[^\w{}:]+", "", text.casefold())
