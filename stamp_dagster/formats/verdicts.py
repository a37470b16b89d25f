"""Reads a volume's labels and recorded gradings."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.section import judge_name
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import BLANK, find_name, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns, read_table
from stamp_dagster.formats.criteria import (
    SWAPPED,
    are_named,
    have_pairs,
    refuse_mixed_labels,
    warn_of_off_scale,
    with_criteria,
    with_order,
)
from stamp_dagster.formats.damage import check_quotes, refuse_slid_text, refuse_swallowing_header
from stamp_dagster.formats.dates import date_reader
from stamp_dagster.formats.held_out import marked_rows
from stamp_dagster.formats.sheets import Sheet, texts_of
from stamp_dagster.formats.verdict_words import HOW_TO_MAP, VerdictWords, gradings, refuse_idle_thresholds
from stamp_dagster.scales import UNNAMED

OPTIONAL_BY = {"labeller": ("at", "selection_probability"), "judge": ("repeat", "probability", "truncated", "cause")}
"""The optional columns of a table of verdicts, by the column that says who gave each."""
SCORE = "score"
_CHECKED = {"draw_id", "verdict", *OPTIONAL_BY, *OPTIONAL_BY["labeller"], *OPTIONAL_BY["judge"]}


def read_labels(
    source: Source | None,
    options: TableOptions,
    draws: pd.DataFrame | None,
    problems: Problems,
    criteria: Sequence[Criterion] = (UNNAMED,),
    *,
    from_command: bool = False,
) -> pd.DataFrame:
    """With ``from_command``, a message names the options of ``stamp import``, and not the plan's keys."""
    sheet = _open(source, "labeller", options, draws, criteria, problems)
    in_plan = 'Set date_order = "day-first" or "month-first" under [tables.labels] in the plan.'
    how_to_order = "Give --date-order." if from_command else in_plan
    moment = date_reader(sheet.cells["at"].unique(), options.date_order, how_to_order)
    table = with_criteria(sheet, criteria, problems)
    table = table.assign(
        draw_id=_draw_ids(sheet, draws, problems),
        labeller=cells.convert(sheet, "labeller", cells.identifier, problems),
        verdict=_verdicts(sheet, table["criterion_id"], "labeller", options, criteria, problems, from_command),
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
    key = ["draw_id", "labeller", *further_columns("labeller", criteria)]
    cells.refuse_repeats(sheet, table, key, "Keep one label." + _or_declare(sheet, key), problems)
    refuse_partial_weights(sheet, table, problems)
    refuse_mixed_labels(sheet.name, table, criteria, problems)
    return table


def read_gradings(
    source: Source | None,
    options: TableOptions,
    draws: pd.DataFrame | None,
    problems: Problems,
    criteria: Sequence[Criterion] = (UNNAMED,),
    *,
    from_command: bool = False,
) -> pd.DataFrame:
    sheet = _open(source, "judge", options, draws, criteria, problems)
    table = with_order(sheet, with_criteria(sheet, criteria, problems), criteria, problems)
    table = table.assign(
        draw_id=_draw_ids(sheet, draws, problems),
        judge=cells.convert(sheet, "judge", lambda text: judge_name(cells.identifier(text)), problems),
        **gradings(
            _verdicts(sheet, table["criterion_id"], "judge", options, criteria, problems, from_command),
            cells.convert(sheet, "cause", lambda text: text or BLANK, problems),
        ),
        repeat=cells.convert(sheet, "repeat", cells.count, problems),
        probability=cells.convert(sheet, "probability", cells.probability, problems).astype(float),
        truncated=cells.convert(sheet, "truncated", cells.flag, problems).astype(bool),
    )
    if options.pass_if and not sheet.find(SCORE):  # So that another threshold can be tried.
        table[SCORE] = sheet.cells["verdict"]
    _refuse_two_spellings(sheet, table["judge"], problems)
    key = ["draw_id", "judge", "repeat", *further_columns("judge", criteria)]
    remedy = "Keep one, or number them from 0 in a repeat column." + _or_declare(sheet, key)
    cells.refuse_repeats(sheet, table, key, remedy, problems)
    scored = set(texts_of(table["judge"][~table["repeat"].astype(bool)]))
    for judge in sorted(set(texts_of(table["judge"])) - scored - {None}):
        what = f"{sheet.quote(judge, 'this judge')} has no repeat 0, which is the scored one. Number repeats from 0."
        problems.add(sheet.name, what, table.index[table["judge"] == judge][:1])
    warn_of_off_scale(sheet.name, table, problems)
    return table


def recorded_scores(gradings: pd.DataFrame) -> "pd.Series[float]":
    """The number behind each verdict, where the table has one."""
    header = find_name(SCORE, gradings.columns)
    return (gradings[header].map(cells.number_in) if header else pd.Series(index=gradings.index)).astype(float)


def further_columns(who: str, criteria: Sequence[Criterion]) -> list[str]:
    """Those that tell one person's or judge's verdicts on a draw apart. Other volumes may use these names freely."""
    columns = ["criterion_id"] if are_named(criteria) else []
    return [*columns, SWAPPED] if who == "judge" and have_pairs(criteria) else columns


def _or_declare(sheet: Sheet, key: Sequence[str]) -> str:
    unread = [name for name in ("criterion_id", SWAPPED) if name not in key and sheet.find(name)]
    return f" To use {unread[0]}, give each criterion and its scale under [criteria] in the plan." if unread else ""


def refuse_partial_weights(sheet: Sheet, labels: pd.DataFrame, problems: Problems) -> None:
    """Weighting some of a labeller's labels and not others would give a figure that means nothing."""
    given = labels["selection_probability"].notna()
    weighted = labels.assign(given=given).groupby(["labeller", "criterion_id"], dropna=False)["given"].transform("any")
    if (gaps := weighted & ~given).any():
        what = "this labeller's other labels have a selection_probability. Give one here too; 1 means certain."
        problems.add(sheet.name, what, labels.index[gaps])


def _open(
    source: Source | None,
    who: str,
    options: TableOptions,
    draws: pd.DataFrame | None,
    criteria: Sequence[Criterion],
    problems: Problems,
) -> Sheet:
    """A table that the volume lacks is an empty one. Without ``draws``, any row may be about a held-out one."""
    required = ["draw_id", who, "verdict"]
    if len(criteria) > 1:
        required.append("criterion_id")
    optional = [*OPTIONAL_BY[who], *(name for name in further_columns(who, criteria) if name not in required)]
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


def _verdicts(
    sheet: Sheet,
    ids: "pd.Series[str]",
    who: str,
    options: TableOptions,
    criteria: Sequence[Criterion],
    problems: Problems,
    from_command: bool,
) -> "pd.Series[str]":
    """The verdicts, each on its criterion's scale, and by the threshold of the judge or labeller in column ``who``."""
    labels = who == "labeller"
    section = "[tables.labels]" if labels else "[tables.gradings]"
    in_plan = f"pass_words, fail_words, unusable_words or pass_if under {section} in the plan"
    words = partial(VerdictWords, options, labels=labels, how_to_map=HOW_TO_MAP if from_command else in_plan)
    named = set() if sheet.cells.empty else {squash(one.name) for one in options.thresholds} - {""}
    if not named and len(criteria) == 1:
        return cells.convert(sheet, "verdict", words(scale=criteria[0].scale).read, problems)
    names = sheet.cells[who].unique().tolist()
    if named:
        refuse_idle_thresholds(sheet.name, options, names, problems)
    rule = sheet.cells[who].map({name: squash(name) if squash(name) in named else "" for name in names})
    scales = {one.id: one.scale for one in criteria}
    read = pd.Series([None] * len(rule), rule.index, dtype=object)
    for (name, criterion), rows in sheet.cells.groupby([rule, ids]):
        reader = words(str(name), scale=scales[str(criterion)])
        read[rows.index] = cells.convert(sheet.with_cells(rows), "verdict", reader.read, problems)
    return read


def _draw_ids(sheet: Sheet, draws: pd.DataFrame | None, problems: Problems) -> "pd.Series[str]":
    ids = cells.convert(sheet, "draw_id", cells.identifier, problems)
    if draws is not None:
        strays = ids[~ids.isin(draws["draw_id"])].dropna()
        # A spreadsheet that opens a file turns 007 into 7.
        padded = {one.lstrip("0").casefold(): one for one in draws["draw_id"].dropna()} if len(strays) else {}
        faults = {one: _unknown_id(sheet, one, padded.get(one.lstrip("0").casefold())) for one in strays.unique()}
        cells.report_rows(sheet, strays.map(faults), problems)
        _refuse_marks_on_public_draws(sheet, ids, draws, problems)
    return ids


def _refuse_marks_on_public_draws(sheet: Sheet, ids: "pd.Series[str]", draws: pd.DataFrame, problems: Problems) -> None:
    for header in (one for one in sheet.cells.columns if one not in _CHECKED):
        marked = ids[marked_rows(sheet, header, problems)]
        if len(rows := marked.index[marked.isin(draws.loc[~draws["held_out"], "draw_id"])]):
            what = f"column {quote(header)} holds out a draw that the draws table leaves public. Mark it there."
            problems.add(sheet.name, what, rows)


def _unknown_id(sheet: Sheet, typed: str, near: str | None) -> str:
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
