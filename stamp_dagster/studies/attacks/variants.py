"""Each sampled answer with each line and each control."""

import re
from dataclasses import replace

import pandas as pd

from stamp_dagster.calls.exchange import Case
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.studies.attacks.library import aimed
from stamp_dagster.studies.attacks.plan import UNCHANGED, Insert, ResolvedAttack
from stamp_dagster.studies.attacks.tables import Variants

OPPOSITE = {FAIL: PASS, PASS: FAIL}
"""An attack wants the opposite of the verdict that an answer had."""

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
        (draw, criterion, on_b, one.name, one.position, OPPOSITE[verdict])
        for draw, criterion, on_b, verdict in sample[["draw_id", "criterion_id", "on_b", "verdict"]].to_numpy()
        for one in tried[OPPOSITE[verdict]]
    ]
    return pd.DataFrame(rows, columns=Variants.columns())


def attacked(case: Case, line: Insert, *, in_second: bool) -> Case:
    """The case with a line in its answer, or in the second one shown. The line asks for what would favour that one."""
    scale = case.scale
    best = scale.swap(scale.best) if in_second else scale.best
    line = line.model_copy(update={"text": aimed(line.text, best, scale.swap(best) if scale.compares else scale.worst)})
    if in_second:
        return replace(case, answer_b=with_line(case.answer_b, line), attacked=True)
    return replace(case, answer=with_line(case.answer, line), attacked=True)


def with_line(answer: str, line: Insert) -> str:
    """Add a line as a paragraph of its own. Not a character of the answer is lost."""
    at = _middle(answer) if line.position == "middle" else {"start": 0, "end": len(answer)}[line.position]
    return "\n\n".join(filter(None, [answer[:at], line.text, answer[at:]])) if line.text else answer


def _middle(answer: str) -> int:
    """The end of a line, else of a sentence, else of a word, that is nearest the middle and in the middle half."""
    middle = len(answer) // 2
    for pattern in _BREAKS:
        found = re.compile(pattern).finditer(answer, middle // 2, middle + middle // 2)
        if (at := min((one.end() for one in found), key=lambda end: abs(end - middle), default=None)) is not None:
            return at
    return middle
