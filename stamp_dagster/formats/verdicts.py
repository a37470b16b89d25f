"""Reads a volume's labels and recorded gradings."""

from functools import partial

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.section import judge_name
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import BLANK, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns, read_table
from stamp_dagster.formats.damage import check_quotes, refuse_slid_text, refuse_swallowing_header
from stamp_dagster.formats.dates import date_reader
from stamp_dagster.formats.held_out import marked_rows
from stamp_dagster.formats.sheets import Sheet, texts_of
from stamp_dagster.formats.verdict_words import HOW_TO_MAP, VerdictWords, refuse_idle_thresholds

OPTIONAL_BY = {"labeller": ("at", "selection_probability"), "judge": ("repeat", "probability", "truncated", "cause")}
"""The optional columns of a table of verdicts, by the column that says who gave each."""
_CHECKED = {"draw_id", "verdict", *OPTIONAL_BY, *OPTIONAL_BY["labeller"], *OPTIONAL_BY["judge"]}


def read_labels(
    source: Source | None, options: TableOptions, draws: pd.DataFrame | None, problems: Problems, *, flags: bool = False
) -> pd.DataFrame:
    """With ``flags``, a message names the command's options and not the plan's keys."""
    sheet = _open(source, "labeller", options, draws, problems)
    in_plan = 'Set date_order = "day-first" or "month-first" under [tables.labels] in the plan.'
    moment = date_reader(sheet.cells["at"].unique(), options.date_order, "Give --date-order." if flags else in_plan)
    table = sheet.cells.assign(
        draw_id=_draw_ids(sheet, draws, problems),
        labeller=cells.convert(sheet, "labeller", cells.identifier, problems),
        verdict=_verdicts(sheet, "labeller", options, problems, flags),
        at=cells.convert(sheet, "at", moment, problems),
        selection_probability=cells.convert(sheet, "selection_probability", cells.chance, problems).astype(float),
    )
    _refuse_two_spellings(sheet, table["labeller"], problems)
    if draws is not None:
        held_out = table["draw_id"].isin(draws.loc[draws["held_out"], "draw_id"])
        refuse_slid_text(sheet.name, sheet.cells["labeller"], held_out)
    if len(blank := sheet.cells.index[sheet.cells["verdict"].str.strip() == ""]):
        problems.warn(sheet.name, "the verdict is blank, so the draw counts as not labelled.", blank)
    table = table[table["verdict"].notna()]
    cells.refuse_repeats(sheet, table, ["draw_id", "labeller"], "Keep one label.", problems)
    refuse_partial_weights(sheet, table, problems)
    return table


def read_gradings(
    source: Source | None, options: TableOptions, draws: pd.DataFrame | None, problems: Problems, *, flags: bool = False
) -> pd.DataFrame:
    sheet = _open(source, "judge", options, draws, problems)
    table = sheet.cells.assign(
        draw_id=_draw_ids(sheet, draws, problems),
        judge=cells.convert(sheet, "judge", lambda text: judge_name(cells.identifier(text)), problems),
        verdict=_verdicts(sheet, "judge", options, problems, flags),
        repeat=cells.convert(sheet, "repeat", cells.count, problems),
        probability=cells.convert(sheet, "probability", cells.probability, problems).astype(float),
        truncated=cells.convert(sheet, "truncated", cells.flag, problems).astype(bool),
    )
    _refuse_two_spellings(sheet, table["judge"], problems)
    remedy = "Keep one, or number them from 0 in a repeat column."
    cells.refuse_repeats(sheet, table, ["draw_id", "judge", "repeat"], remedy, problems)
    scored = set(texts_of(table["judge"][~table["repeat"].astype(bool)]))
    for judge in sorted(set(texts_of(table["judge"])) - scored - {None}):
        what = f"{sheet.quote(judge, 'this judge')} has no repeat 0, which is the scored one. Number repeats from 0."
        problems.add(sheet.name, what, table.index[table["judge"] == judge][:1])
    cause = cells.convert(sheet, "cause", lambda text: text or BLANK, problems)
    return table.assign(cause=cause.where(table["verdict"].isna()).astype("str"))


def refuse_partial_weights(sheet: Sheet, labels: pd.DataFrame, problems: Problems) -> None:
    """Weighting some of a labeller's labels and not others would give a figure that means nothing."""
    given = labels["selection_probability"].notna()
    gaps = labels["labeller"].isin(labels.loc[given, "labeller"]) & ~given
    if gaps.any():
        what = "this labeller's other labels have a selection_probability. Give one here too; 1 means certain."
        problems.add(sheet.name, what, labels.index[gaps])


def _open(
    source: Source | None, who: str, options: TableOptions, draws: pd.DataFrame | None, problems: Problems
) -> Sheet:
    """A table that the volume lacks is an empty one. Without ``draws``, any row may be about a held-out one."""
    required = ("draw_id", who, "verdict")
    optional = OPTIONAL_BY[who]
    if source is None:
        return Sheet("", pd.DataFrame(columns=[*required, *optional], dtype="str"))
    held_out = set() if draws is None else set(draws.loc[draws["held_out"], "draw_id"].dropna())
    sheet = read_table(source, required, optional, options, about_held_out=draws is None or bool(held_out))
    width = len(sheet.cells.columns)
    if options.given_by and not sheet.find(who):
        sheet.cells[who] = options.given_by
    sheet = name_columns(sheet, required, optional, problems)
    if held_out:
        as_saved = sheet.with_cells(sheet.cells.iloc[:, :width])
        refuse_swallowing_header(as_saved)
        check_quotes(as_saved, as_saved.headers.index("draw_id"), held_out.__contains__, problems)
    return sheet


def _verdicts(sheet: Sheet, who: str, options: TableOptions, problems: Problems, flags: bool) -> "pd.Series[str]":
    """The verdicts, with each score read by the threshold of the judge or labeller in column ``who``."""
    labels = who == "labeller"
    how = f"pass_words, fail_words, unusable_words or pass_if under [tables.{'labels' if labels else 'gradings'}]"
    words = partial(VerdictWords, options, labels=labels, how_to_map=HOW_TO_MAP if flags else f"{how} in the plan")
    if sheet.cells.empty or not (named := {squash(one.name) for one in options.thresholds} - {""}):
        return cells.convert(sheet, "verdict", words().read, problems)
    names = sheet.cells[who].unique().tolist()
    refuse_idle_thresholds(sheet.name, options, names, problems)
    rule = sheet.cells[who].map({name: squash(name) if squash(name) in named else "" for name in names})
    parts = [
        cells.convert(sheet.with_cells(rows), "verdict", words(str(name)).read, problems)
        for name, rows in sheet.cells.groupby(rule)
    ]
    return pd.Series(pd.concat(parts).sort_index())


def _draw_ids(sheet: Sheet, draws: pd.DataFrame | None, problems: Problems) -> "pd.Series[str]":
    ids = cells.convert(sheet, "draw_id", cells.identifier, problems)
    if draws is not None:
        strays = ids[~ids.isin(draws["draw_id"])].dropna()
        # A spreadsheet that opens a file turns 007 into 7.
        padded = {one.lstrip("0").casefold(): one for one in draws["draw_id"].dropna()} if len(strays) else {}
        faults = {one: _stray(sheet, one, padded.get(one.lstrip("0").casefold())) for one in strays.unique()}
        cells.report_rows(sheet, strays.map(faults), problems)
        for header in (one for one in sheet.cells.columns if one not in _CHECKED):
            marked = ids[marked_rows(sheet, header, problems)]
            if len(slips := marked.index[marked.isin(draws.loc[~draws["held_out"], "draw_id"])]):
                what = f"column {quote(header)} holds out a draw that the draws table leaves public. Mark it there."
                problems.add(sheet.name, what, slips)
    return ids


def _stray(sheet: Sheet, typed: str, near: str | None) -> str:
    remedy = "Correct the id, or add the draw."
    if near:
        other = sheet.quote(near, "one with leading zeros, or in another letter case")
        remedy = f"Did you mean {other}? Ids are text, and must match."
    return f"no draw has the id {sheet.quote(typed, 'in column draw_id')}. {remedy}"


def _refuse_two_spellings(sheet: Sheet, names: "pd.Series[str]", problems: Problems) -> None:
    first: dict[str, str] = {}
    for name in filter(None, dict.fromkeys(texts_of(names))):
        if (other := first.setdefault(name.casefold(), name)) != name:
            both = f"{sheet.quote(name, 'this name')} and {sheet.quote(other, 'an earlier one')}"
            what = f"{both} differ only in letter case. Spell them alike, or rename one."
            problems.add(sheet.name, what, names.index[names == name])
