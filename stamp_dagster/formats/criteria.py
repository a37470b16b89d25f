"""Reads which criterion a verdict is about, and in which order a pair was shown: from a column, or from a name."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.criterion_settings import MOST_CRITERIA
from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.own_columns import with_columns
from stamp_dagster.core.words import OFF_SCALE, UNSURE, is_name, is_phrase, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.sheets import Sheet

SWAPPED = "swapped"


def are_named(criteria: Sequence[Criterion]) -> bool:
    return any(one.id for one in criteria)


def have_pairs(criteria: Sequence[Criterion]) -> bool:
    return any(one.scale.compares for one in criteria)


def criterion_ids(sheet: Sheet, ids: Sequence[str], problems: Problems) -> "pd.Series[str]":
    """The ``criterion_id`` column, as the plan spells each. It may be blank where there is only one."""
    spelt = {squash(one): one for one in ids}
    if len(ids) == 1:
        spelt[""] = ids[0]

    def read(text: str) -> str:
        if squash(text) not in spelt:
            remedy = suggest(text, ids) or f" The criteria are {', '.join(ids)}."
            raise ValueError(f"{quote(text)} is not one of the criteria.{remedy}")
        return spelt[squash(text)]

    return cells.convert(sheet, "criterion_id", read, problems)


def as_criterion_id(text: str) -> str:
    """The nearest name that a criterion may have."""
    return re.sub(r"[^\w.-]+", "-", unicodedata.normalize("NFC", text)).strip("-._")


def criteria_in(sheet: Sheet, header: str) -> list[str]:
    """The criteria that a column names, each as it is first spelt."""
    names: dict[str, str] = {}
    for name in filter(None, map(as_criterion_id, sheet.cells[header].unique())):
        names.setdefault(squash(name), name)
    # These names are published, and a phrase may be held-out text that has slid there.
    may_leak = sheet.private and any(map(is_phrase, sheet.cells[header].unique()))
    if may_leak or len(names) > MOST_CRITERIA or not all(map(is_name, names.values())):
        raise InputError(
            f"{sheet.name}: column {quote(header)} does not hold up to {MOST_CRITERIA} short names of criteria. "
            "Correct it, or rename it."
        )
    return list(names.values())


def with_criteria(sheet: Sheet, criteria: Sequence[Criterion], problems: Problems) -> pd.DataFrame:
    """The cells, with each row's criterion. Where the plan names none, a column of that name is the user's own."""
    if are_named(criteria):
        return sheet.cells.assign(criterion_id=criterion_ids(sheet, [one.id for one in criteria], problems))
    if (header := sheet.find("criterion_id")) and sheet.cells[header].nunique() > 1:
        what = f"column {quote(header)} is not used, so its criteria are pooled. Declare each under [criteria]."
        problems.warn(sheet.name, what)
    return with_columns(sheet.cells, criterion_id="")


def with_order(sheet: Sheet, table: pd.DataFrame, criteria: Sequence[Criterion], problems: Problems) -> pd.DataFrame:
    if not have_pairs(criteria):
        return with_columns(table, swapped=False)
    swapped = cells.convert(sheet, SWAPPED, cells.flag, problems).astype(bool)
    single = table["criterion_id"].isin([one.id for one in criteria if not one.scale.compares])
    if (swapped & single).any():
        problems.add(
            sheet.name, "swapped is true, and only a pair has two orders. Clear it.", table.index[swapped & single]
        )
    return table.assign(swapped=swapped)


def refuse_mixed_labels(where: str, labels: pd.DataFrame, criteria: Sequence[Criterion], problems: Problems) -> None:
    """A score scale takes PASS and FAIL as its labels, but not beside numbers."""
    for criterion in criteria:
        verdicts = criterion.rows(labels)["verdict"]
        verdicts = verdicts[verdicts != UNSURE]
        if (scale := criterion.scale.for_labels(set(verdicts))) is not criterion.scale:
            inside = verdicts.isin(scale.values)
            if len(fewer := min(verdicts.index[inside], verdicts.index[~inside], key=len)):
                what = f"some labels are {scale.wording}, and others {criterion.scale.wording}. Use one scale for all."
                problems.add(where, what, fewer)


def warn_of_off_scale(where: str, gradings: pd.DataFrame, problems: Problems) -> None:
    if len(rows := gradings.index[gradings["cause"] == OFF_SCALE].unique()):
        problems.warn(where, "a judge's value is off its scale, and counts as unusable.", rows)


class NameParts(NamedTuple):
    who: str
    criterion_id: str
    swapped: bool


def split_name(name: str, criteria: Sequence[str], *, compares: bool = False) -> NameParts:
    """``gpt-4 (coherence)`` and ``coherence_gpt-4`` are one judge on one criterion. A pair's may end in ``swapped``."""
    who = _without(name, SWAPPED) if compares else None
    swapped = bool(who)
    name = who or name
    for criterion in sorted(criteria, key=len, reverse=True):
        if (who := _without(name, criterion)) is not None:
            return NameParts(who, criterion, swapped)
    return NameParts(name, "", swapped)


def _without(name: str, part: str) -> str | None:
    """The rest of a name that starts or ends with these words."""
    words = r"[\W_]*".join(map(re.escape, re.findall(r"[^\W_]+", part)))
    found = re.fullmatch(rf"\W*{words}(?:[\W_]+(.*))?|(.*?)[\W_]+{words}\W*", name[:200], re.IGNORECASE)
    if found is None:
        return None
    rest = found[1] or found[2] or ""
    return rest.removesuffix(")") if "(" not in rest else rest
