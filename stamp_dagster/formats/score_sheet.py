"""Finds the labels and the judges in a sheet that has a row per draw and a column per judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import ValidationError

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import ALWAYS_PASS, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import other_headers, rename_columns
from stamp_dagster.formats.draws import OPTIONAL
from stamp_dagster.formats.judge_columns import find_judges
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.table_files import read_sheet
from stamp_dagster.formats.toml import describe
from stamp_dagster.formats.verdict_words import column_words

KNOWN = ("draw_id", *OPTIONAL, "selection_probability")
_NEVER_JUDGES = (*KNOWN, "truncated")


@dataclass(frozen=True)
class Layout:
    """Which columns hold what. With no ``judges``, every other column of verdicts is a judge."""

    labels: Sequence[str] = ()
    item: str | None = None
    judges: Sequence[str] = ()
    seated: Sequence[str] = ()

    @property
    def named(self) -> list[str]:
        return [*self.labels, *self.judges, *self.seated, *([self.item] if self.item else [])]


@dataclass(frozen=True)
class VerdictColumns:
    """A sheet's columns of verdicts, by their headers."""

    labels: dict[str, "pd.Series[str]"]
    judges: dict[str, "pd.Series[str]"]
    seated: tuple[str, ...]
    rest: Sheet
    """The other columns, with the item's named ``item_id``."""


def open_sheet(source: Source, layout: Layout, options: TableOptions) -> Sheet:
    named = [*layout.named, *options.columns.given().values()]
    return read_sheet(source, named, sheet=options.sheet, enough=named)


def split_verdicts(sheet: Sheet, layout: Layout, options: TableOptions, problems: Problems) -> VerdictColumns:
    sheet = rename_columns(sheet, options.columns.given(), KNOWN)
    scored = [one.name for one in options.thresholds if one.name]
    headers = _find_columns(sheet, [*layout.named, *scored])
    labels, seated, named, scores = (
        list(dict.fromkeys(headers[name] for name in names))
        for names in (layout.labels, layout.seated, layout.judges, scored)
    )
    item = headers[layout.item] if layout.item else None
    if options.threshold("") and not (named or seated):
        raise InputError(
            f"{sheet.name}: nothing says which columns of numbers are judges' scores. Name each with --judge, "
            "or in its threshold, as in --pass-if 'NAME>=0.5'."
        )
    found = named or [*find_judges(sheet, {*labels, *seated, *scores, item}, _NEVER_JUDGES, options, problems), *scores]
    judges = list(dict.fromkeys([*seated, *(one for one in found if named or one not in labels)]))
    for header in judges:
        if header in labels:
            raise InputError(f"{sheet.name}: column {quote(header)} can't be both the label and a judge. Choose one.")
        if header == ALWAYS_PASS:
            raise InputError(f"{sheet.name}: {ALWAYS_PASS} is scored in every table, unasked. Rename that column.")

    def read(header: str) -> "pd.Series[str]":
        return cells.convert(sheet, header, column_words(options, header, labels=header in labels).read, problems)

    rest = sheet.cells.drop(columns=[*labels, *judges])
    if item:
        replaced = {"itemid", *({squash(item)} - set(map(squash, KNOWN)))}
        rest = rest.drop(columns=[one for one in rest if squash(str(one)) in replaced])
        rest["item_id"] = sheet.cells[item]
    return VerdictColumns(
        {header: read(header) for header in labels},
        {header: read(header) for header in judges},
        tuple(seated),
        sheet.with_cells(rest),
    )


def _find_columns(sheet: Sheet, names: Sequence[str]) -> dict[str, str]:
    problems = Problems()
    found = {name: header for name in names if (header := sheet.find(name))}
    for name in names:
        if name not in found:
            remedy = other_headers(sheet, name, [*KNOWN, *names])
            problems.add(sheet.name, f"there is no column {quote(name)}.{remedy}", [sheet.header_row])
    problems.raise_if_any()  # The row that was taken for the header may be data, which is not to be quoted.
    for header in sorted(header for header, count in Counter(sheet.headers).items() if count > 1):
        problems.add(sheet.name, f"two columns are called {quote(header)}. Rename one.", [sheet.header_row])
    if sheet.cells.empty:
        problems.add(sheet.name, "it has a header and no rows. Add a row for each draw.")
    problems.raise_if_any()
    return found


def table_options(**given: Any) -> TableOptions:
    """Options from a command line or a call, where None is not given."""
    try:
        return TableOptions.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(*(describe("The options", "", one) for one in error.errors())) from error
