"""What a figure says about itself when a reader opens it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from stamp_dagster.core.figures import ON_DEV, Figure, split_id
from stamp_dagster.core.results import Results
from stamp_dagster.core.split import DEV
from stamp_dagster.report import numbers
from stamp_dagster.report.criteria import name_on
from stamp_dagster.report.study_report import FigureStyle, TableLink
from stamp_dagster.report.text import shortened

MOST_CHARS = 600
_THE_REST = "... (figures.json has the rest)"
_WORDS = {
    "n": "n",
    "items": "Items",
    "seed": "Seed",
    "resamples": "Resamples",
    "dropped": "Resamples dropped",
    "other_lows": "Lower end, other seeds",
    "p": "p",
    "p_holm": "Holm p",
    "fails": "FAILs",
    "passes": "PASSes",
}
_SHOWN_APART = {"value", "low", "high", "exploratory", "note", "meaning", "formula"}
_DRAWN_OR_TABLED = {"curve", "bins", "lines", "cells"}


Styles = Mapping[str, FigureStyle]


@dataclass(frozen=True)
class FigureCard:
    figure: Figure
    title: str
    value: str
    formula: str
    facts: list[tuple[str, str]]
    judge: str | None
    evidence: Sequence[TableLink]


def card(results: Results, figure_id: str, styles: Styles) -> FigureCard:
    figure = results.figures[figure_id]
    entry = figure.entry()
    style = _style(figure_id, styles)
    criterion, usual_id = split_id(figure_id)
    parts = usual_id.split("/")
    judges = {judge.name for judge in results.judges}
    judge = next((part for part in parts[1:] if part in judges), None)
    facts = [("95% interval", numbers.interval(figure))] if figure.low is not None else []
    facts += [
        (_WORDS.get(key) or _words(key).capitalize(), _fact(key, fact))
        for key, fact in entry.items()
        if key not in _SHOWN_APART | _DRAWN_OR_TABLED and fact not in (None, "", [], {}, ())
    ]
    formula = entry.get("formula", "")
    result = "" if formula in ("", repr(figure.value)) else f"\n= {figure.value!r}"
    where = filter(None, [DEV * figure_id.startswith(ON_DEV), criterion])
    return FigureCard(
        figure,
        title=" · ".join([*where, *(one if one in judges else _words(one) for one in parts[style.titled_from :])]),
        value=printed_value(figure_id, figure, styles),
        formula=shortened(formula, MOST_CHARS, _THE_REST) + result,
        facts=facts,
        judge=judge,
        evidence=[link._replace(table=name_on(criterion, link.table)) for link in style.evidence(judge)],
    )


def printed_value(figure_id: str, figure: Figure, styles: Styles) -> str:
    """The value alone, with no interval and no total."""
    if show := _style(figure_id, styles).value:
        return show(figure)
    return numbers.decimal(figure.value) if isinstance(figure.value, float | None) else _plain(figure.value)


def _style(figure_id: str, styles: Styles) -> FigureStyle:
    return styles.get(split_id(figure_id)[1].partition("/")[0]) or FigureStyle()


def judge_files(results: Results) -> dict[str, str]:
    """The source that is each judge's own file. Every other source stands behind all figures."""
    paths = map(PurePosixPath, results.sources)
    return {path.stem: str(path) for path in paths if path.match("resources/judges/*") and path.suffix != ".py"}


def _words(key: str) -> str:
    return key.replace("_", " ").replace("ac1", "AC1")


def _fact(key: str, fact: Any) -> str:
    if key in ("fails", "passes") and isinstance(fact, list):
        return " of ".join(map(_plain, fact))
    # A test compares unrounded values, so rounding these two could show a miss as a tie.
    return str(fact) if key in ("seed", "measured", "bar") else shortened(_plain(fact), MOST_CHARS, _THE_REST)


def _plain(fact: Any) -> str:
    match fact:
        case bool():
            return "yes" if fact else "no"
        case int():
            return f"{fact:,}"
        case float():
            return f"{fact:z.4g}" if abs(fact) < 1000 else f"{fact:,.0f}"
        case dict():
            return "; ".join(f"{key}: {_plain(value)}" for key, value in fact.items())
        case list() | tuple():
            return ", ".join(map(_plain, fact))
    return str(fact)
