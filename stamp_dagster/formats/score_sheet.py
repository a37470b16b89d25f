"""Finds the labels and the judges in a sheet that has a row per draw and a column per judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import other_headers, rename_columns
from stamp_dagster.formats.criteria import (
    SWAPPED,
    refuse_mixed_labels,
    warn_of_off_scale,
)
from stamp_dagster.formats.draws import OPTIONAL, PAIR_COLUMNS
from stamp_dagster.formats.judge_columns import find_judges
from stamp_dagster.formats.layout import Layout
from stamp_dagster.formats.sheet_rows import SheetRows
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.table_files import read_sheet
from stamp_dagster.formats.verdict_words import VerdictWords, column_words, gradings

KNOWN = ("draw_id", *OPTIONAL, *PAIR_COLUMNS, "length", "selection_probability", "criterion_id", SWAPPED)
LONG_HEADERS = ("trace_id", "source", "string_value", "data_type")
"""Those that show where a long table of scores begins."""
NEVER_JUDGES = (*KNOWN, "length_b", "truncated")


@dataclass(frozen=True)
class SheetVerdicts:
    """A sheet's verdicts as two tables, in which ``draw`` is the number of a row of ``rest``."""

    labels: pd.DataFrame
    gradings: pd.DataFrame
    seated: tuple[str, ...]
    criteria: dict[str, str]
    """The text of each that the sheet names."""
    rest: Sheet
    """The other columns, with a row for each draw, and the item's named ``item_id``."""
    score_names: Sequence[str] = ()
    """Besides those of its raters, the names that a threshold may use."""
    left_out: Counter[str] = field(default_factory=Counter)


def open_sheet(source: Source, layout: Layout, options: TableOptions) -> Sheet:
    named = [*layout.named, *options.columns.given().values()]
    return read_sheet(source, [*named, *LONG_HEADERS], sheet=options.sheet, enough=named)


def split_verdicts(sheet: Sheet, layout: Layout, options: TableOptions, problems: Problems) -> SheetVerdicts:
    sheet = rename_columns(sheet, options.columns.given(), KNOWN)
    columns = _verdict_columns(sheet, layout, options, problems)
    rest = sheet.cells.drop(columns=[*columns.labels, *columns.judges])
    if columns.item:
        replaced = {"itemid", *({squash(columns.item)} - set(map(squash, KNOWN)))}
        rest = rest.drop(columns=[one for one in rest if squash(str(one)) in replaced])
        rest["item_id"] = sheet.cells[columns.item]
    rows = SheetRows.of(sheet.with_cells(rest), layout.scale, layout.criteria, problems)

    spellings: dict[str, str] = {}  # A rater's first, since each criterion's column may spell the name its own way.

    def read(header: str, *, labels: bool) -> pd.DataFrame:
        who, criterion, swapped = layout.parts(header)
        if not (criterion or rows.criteria or len(layout.criteria) < 2):
            what = f"column {quote(header)} names no criterion. Put one of {', '.join(layout.criteria)} in its header."
            problems.add(sheet.header_place, what)
        words = column_words(options, header, labels=labels, scale=layout.scale)
        return rows.keys.assign(
            who=spellings.setdefault(squash(who), who) if layout.criteria or swapped else who,
            criterion_id=criterion or rows.keys["criterion_id"],
            swapped=swapped | rows.keys[SWAPPED],
            verdict=cells.convert(sheet, header, words.read, problems),
        )

    none = rows.keys.head(0).assign(who="", verdict=None)
    labels = pd.concat([none, *(read(header, labels=True) for header in columns.labels)]).dropna(subset="verdict")
    judged = pd.concat([none, *(read(header, labels=False) for header in columns.judges)])
    labels = labels.drop_duplicates(["draw", "who", "criterion_id", "verdict"])  # A pair's two rows repeat its label.
    for table, key in ((labels, []), (judged, [SWAPPED])):
        if len(twice := table.index[table.duplicated(["draw", "who", "criterion_id", *key], keep=False)].unique()):
            problems.add(sheet.name, "a draw has two verdicts from one rater on one criterion. Keep one.", twice)
    labels = labels.rename(columns={"who": "labeller"}).drop(columns=SWAPPED)
    judged = judged.rename(columns={"who": "judge"}).drop(columns="selection_probability")
    judged = judged.assign(**gradings(judged["verdict"]))
    criteria = dict.fromkeys(layout.criteria, "") | rows.criteria
    refuse_mixed_labels(sheet.name, labels, layout.on_its_scale(criteria), problems)
    warn_of_off_scale(sheet.name, judged, problems)
    seated = (spellings.get(squash(who), who) for who in (layout.parts(header).who for header in columns.seated))
    return SheetVerdicts(labels, judged, tuple(dict.fromkeys(seated)), criteria, rows.draws)


class _Columns(NamedTuple):
    labels: list[str]
    judges: list[str]
    seated: list[str]
    item: str | None


def _verdict_columns(sheet: Sheet, layout: Layout, options: TableOptions, problems: Problems) -> _Columns:
    scored = [one.name for one in options.thresholds if one.name]
    headers = _find_columns(sheet, [*layout.named, *scored], layout)
    labels, seated, named, scores = (
        list(dict.fromkeys(header for name in names for header in headers.get(name, ())))  # A function has none.
        for names in (layout.labels, layout.seated, layout.judges, scored)
    )
    item = headers[layout.item][0] if layout.item else None
    if options.threshold("") and not (named or seated or layout.functions):
        raise InputError(
            f"{sheet.name}: nothing says which columns of numbers are judges' scores. Name each with --judge, "
            "or in its threshold, as in --pass-if 'NAME>=0.5'."
        )
    taken = {*labels, *seated, *scores, item}
    words = VerdictWords(options, scale=layout.scale)
    found = named if named or layout.functions else [*find_judges(sheet, taken, NEVER_JUDGES, words, problems), *scores]
    judges = list(dict.fromkeys([*seated, *(one for one in found if named or one not in labels)]))
    for header in judges:
        if header in labels:
            raise InputError(f"{sheet.name}: column {quote(header)} can't be both the label and a judge. Choose one.")
        if (who := layout.parts(header).who) == layout.scale.do_nothing.name:
            raise InputError(f"{sheet.name}: {who} is scored in every table, unasked. Rename that column.")
        if not who:
            raise InputError(
                f"{sheet.name}: column {quote(header)} names no judge. Put its judge's name in the header."
            )
    return _Columns(labels, judges, seated, item)


def _find_columns(sheet: Sheet, names: Sequence[str], layout: Layout) -> dict[str, list[str]]:
    """The headers of each name: its own, and those that add a criterion or an order to it."""
    problems = Problems()
    longer = {one: squash(parts.who) for one in sheet.headers if (parts := layout.parts(one)).who != one}
    found = {}
    for name in names:
        found[name] = [*sheet.find_each([name]), *(one for one, who in longer.items() if who == squash(name))]
        if not found[name]:
            remedy = other_headers(sheet, name, [*KNOWN, *names])
            problems.add(sheet.header_place, f"there is no column {quote(name)}.{remedy}")
    problems.raise_if_any()  # The row that was taken for the header may be data, which is not to be quoted.
    for header in sorted(header for header, count in Counter(sheet.headers).items() if count > 1):
        problems.add(sheet.header_place, f"two columns are called {quote(header)}. Rename one.")
    if sheet.cells.empty:
        problems.add(sheet.name, "it has a header and no rows. Add a row for each draw.")
    problems.raise_if_any()
    return found
