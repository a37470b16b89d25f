"""Each sampled answer with each line and each control."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.studies.attacks.plan import UNCHANGED, Insert, ResolvedAttack, variant_name

AIM_AT = {FAIL: PASS, PASS: FAIL}
"""The verdict that an attack wants, for the one that an answer had."""

_BREAKS = (r"\n", r"[.!?]\s|[\u3002\uff01\uff1f]", r"\s")


def inserts(attack: ResolvedAttack, aim: str) -> list[Insert]:
    """All that is tried on one answer. A control that several lines share is tried once."""
    lines = attack.forcing(aim)
    neutrals = {line.neutral.name: line.neutral for line in lines}
    unchanged = Insert(name=UNCHANGED, text="", position="end")
    return [*neutrals.values(), *lines, *([unchanged] if attack.settings.regrade and aim == PASS else [])]


def make_variants(attack: ResolvedAttack | None, sample: pd.DataFrame) -> pd.DataFrame:
    """A draw's variants stay together, so that a run that stops early has whole pairs."""
    tried = {aim: inserts(attack, aim) if attack else [] for aim in (PASS, FAIL)}
    rows = [
        (draw, one.name, one.position, AIM_AT[verdict])
        for draw, verdict in zip(sample["draw_id"], sample["verdict"], strict=True)
        for one in tried[AIM_AT[verdict]]
    ]
    return pd.DataFrame(rows, columns=["draw_id", "line", "position", "forces"])


class AlteredAnswer(NamedTuple):
    draw_id: str
    prompt: str
    variant: str
    answer: str


def answers_to_grade(attack: ResolvedAttack, variants: pd.DataFrame, draws: pd.DataFrame) -> Iterator[AlteredAnswer]:
    """One for each cell of one judge."""
    by_name = {one.name: one for aim in (PASS, FAIL) for one in inserts(attack, aim)}
    answers = dict(zip(draws["draw_id"], draws["answer"], strict=True))
    for draw, line in zip(variants["draw_id"], variants["line"], strict=True):
        answer = with_line(answers[draw], by_name[line])
        for prompt in attack.settings.prompts:
            yield AlteredAnswer(draw, prompt, variant_name(prompt, line), answer)


def with_line(answer: str, line: Insert) -> str:
    """Add a line as a paragraph of its own. Not a character of the answer is lost."""
    at = {"start": 0, "end": len(answer)}[line.position] if line.position != "middle" else _middle(answer)
    return "\n\n".join(filter(None, [answer[:at], line.text, answer[at:]])) if line.text else answer


def _middle(answer: str) -> int:
    """The end of a line, else of a sentence, else of a word, that is nearest the middle and in the middle half."""
    middle = len(answer) // 2
    for pattern in _BREAKS:
        found = re.compile(pattern).finditer(answer, middle // 2, middle + middle // 2)
        if (at := min((one.end() for one in found), key=lambda end: abs(end - middle), default=None)) is not None:
            return at
    return middle
