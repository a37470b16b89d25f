"""Turns each model's replies into rows of answers. A call that failed gives no answer, and so nothing to grade."""

import re
from collections.abc import Sequence
from math import fsum
from typing import Any

import pandas as pd

from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.calls.exchange import Case, ReplyReading
from stamp_dagster.calls.loose_json import parse, storable, text_at
from stamp_dagster.calls.reader import unwrap, without_thought
from stamp_dagster.core.words import BLANK, OFF_SCALE, fold
from stamp_dagster.formats.bank import option_spelt
from stamp_dagster.formats.values import as_text
from stamp_dagster.studies.collection.tables import OF_THE_CALL, Answers

CUT_OFF = "cut_off"
_BLANKS = {**Answers.published_columns(), "cut_off": False, "cost_usd": 0.0}
_LETTER_AND_TEXT = re.compile(r"\(?([A-Z])[.):](.*)", re.DOTALL)


def answers_table(
    model: str, bank: pd.DataFrame, cells: Sequence[GradingCell], replies: Sequence[dict[str, Any]]
) -> pd.DataFrame:
    """``replies`` are those of ``Caller.replies``."""
    by_draw = {reply["draw_id"]: reply for reply in replies}
    typed = bank[bank["options"] != ""]
    keys = zip(typed["best"], typed["decline"], _best_groups(typed), strict=True)
    key_of = dict(zip(typed["item_id"], keys, strict=True))
    rows = []
    for cell in cells:
        reply = by_draw[cell.draw_id]
        row = _BLANKS | {name: reply[name] for name in OF_THE_CALL if name in reply}
        row |= {"item_id": cell.item_id, "held_out": cell.held_out, "model": model}
        row |= _probe(cell.case, *key_of[cell.item_id]) if cell.case.options else {}
        if reading := reply.get("reading"):
            row["answered_as"] = reading.model
            if reply["truncated"]:  # What it wrote is an answer to part of the question.
                row["cause"] = "too_long"
            else:
                row |= _choice(cell.case, reading, row["best_place"]) if cell.case.options else _prose(reading)
        rows.append(row)
    return pd.DataFrame(rows, columns=Answers.columns())


def _prose(reading: ReplyReading) -> dict[str, Any]:
    """Thought is no part of an answer. One that was cut off is kept, and marked."""
    text = storable(without_thought(reading.text, quotable="think>"))
    cut_off = reading.cause == CUT_OFF
    if (reading.cause and not cut_off) or not text or text.startswith("<think>"):
        return {"cause": reading.cause or BLANK}
    return {"answer": text, "cut_off": cut_off, "cause": None}


def _best_groups(typed: pd.DataFrame) -> list[int | None]:
    """A number for each best option that several probes share, so that a bundle needs no text to find the commonest."""
    texts = typed["best"].map(fold)
    counts = texts.value_counts(sort=False)
    numbers = {text: number for number, text in enumerate(counts.index[counts > 1])}
    return list(map(numbers.get, texts))


def _probe(case: Case, best: str, decline: str, best_group: int | None) -> dict[str, Any]:
    options = case.options
    return {
        "question": case.question,
        "options": as_text(list(options)),
        "option_count": len(options),
        "best_place": options.index(best),
        "decline_place": options.index(decline) if decline else None,
        "best_group": best_group,
    }


def _choice(case: Case, reading: ReplyReading, best_place: Any) -> dict[str, Any]:
    letters = case.scale.values
    letter = reading.verdict
    if letter is None and reading.cause in (None, "unreadable", OFF_SCALE):
        letter = _letter_meant(case, reading.text)
    if letter is None:
        return {"cause": reading.cause or OFF_SCALE}
    chances = reading.chances
    brier = chances and fsum((chances[one] - (one == letters[best_place])) ** 2 for one in letters)
    place = letters.index(letter)
    return {"answer": case.options[place], "chosen_place": place, "brier": brier, "cause": None}


def _letter_meant(case: Case, text: str) -> str | None:
    """Where the whole reply is an option's own words, with or without its letter. A function may give either."""
    own = unwrap(text, "")
    stated = (text_at(parse(own), "verdict") or own).strip()
    letters = dict(zip(case.options, case.scale.values, strict=True))
    found = _LETTER_AND_TEXT.fullmatch(stated)
    if found and (not found[2] or letters.get(option_spelt(found[2].strip(), case.options)) == found[1]):
        return case.scale.read_reply(found[1])
    return letters.get(option_spelt(stated, case.options)) or case.scale.read_reply(stated)
