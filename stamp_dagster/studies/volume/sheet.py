"""Reads one sheet, with a column per judge or a row per score, as a volume."""

import pandas as pd

from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import CONSENSUS, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.draws import PAIR_COLUMNS, draws_in
from stamp_dagster.formats.items import find_items
from stamp_dagster.formats.layout import Layout
from stamp_dagster.formats.lengths import as_stored, warn_of_lengths
from stamp_dagster.formats.long_scores import holds_long_scores, split_long
from stamp_dagster.formats.score_sheet import SheetVerdicts, split_verdicts
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import HOW_TO_MAP, refuse_idle_thresholds
from stamp_dagster.formats.verdicts import refuse_partial_weights
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy
from stamp_dagster.studies.volume.checks import warn_of_pooled_criteria

_SCORED = ("draw_id", "item_id", "question", "messages", "criterion", "answer")


def sheet_as_volume(
    sheet: Sheet, layout: Layout, options: TableOptions, plan: IntakePlan, sha256: str
) -> Volume[IntakeStudy]:
    """The volume that a sheet with one column of labels, or a long table, amounts to."""
    problems = Problems()
    scale = layout.scale
    verdicts = _verdicts(sheet, layout, options, problems)
    people = tuple(verdicts.labels["labeller"].unique())
    label = CONSENSUS if len(people) > 1 else (*people, *layout.labels)[0]
    values = " and ".join(scale.values) if scale is PASS_FAIL else scale.wording
    if not (judges := [*verdicts.gradings["judge"].unique(), *layout.functions]):
        mapping = f", and map other words, such as 1 and 0, with {HOW_TO_MAP}" if scale.takes_thresholds else ""
        what = f"no column but {quote(label)} holds {values}. Name each judge's column with --judge{mapping}."
        problems.add(sheet.name, what)
    names = [squash(one) for one in (*judges, label, scale.do_nothing.name)]
    for name in (one for one in layout.functions if names.count(squash(one)) > 1):
        problems.add("judges", f"a function is called {quote(name)}, which another judge or the label is. Rename it.")
    seated = (*verdicts.seated, *(one for one in layout.functions if one in layout.seated))
    known = name_columns(verdicts.rest, [], _SCORED + PAIR_COLUMNS * scale.compares, problems)
    draws = known.cells.assign(draw_id=known.cells.index.astype(str))
    draws["item_id"] = find_items(known, draws, options, problems)
    ids = known.cells["draw_id"].str.strip()
    or_name = " Or name each row's criterion in a criterion_id column." * (known.cells["criterion"].nunique() > 1)
    cells.refuse_repeats(
        sheet, ids[ids != ""].to_frame(), ["draw_id"], f"Keep one row for each draw.{or_name}", problems
    )
    refuse_partial_weights(sheet, verdicts.labels, problems)
    if verdicts.labels.empty and not problems.found:
        problems.add(sheet.name, f"column {quote(label)} has no label. Fill it with {values}.")
    problems.raise_if_any()
    labels, gradings = (
        table.assign(draw_id=table["draw"].astype(str)).reset_index(drop=True)
        for table in (verdicts.labels, verdicts.gradings)
    )
    if not verdicts.criteria:
        warn_of_pooled_criteria(draws, labels, sheet.name, problems, sheet=True)
    warn_of_lengths(sheet.name, draws, problems, pairs=scale.compares)
    ids_of_criteria = verdicts.criteria or ([] if scale is PASS_FAIL else [""])
    study = IntakeStudy(
        volume=sheet.name,
        plan=plan.model_copy(update={"criteria": dict.fromkeys(ids_of_criteria, layout.settings)}),
        seated=seated,
        candidates=tuple(judge for judge in judges if judge not in seated),
        reference=label,
        consensus=people if len(people) > 1 else (),
        sources={sheet.name: sha256},
        warnings=tuple(problems.warnings),
    )
    return as_stored(Volume(study, draws, labels, gradings.assign(repeat=0)))


def whole_draws(volume: Volume[IntakeStudy], name: str, options: TableOptions, problems: Problems) -> pd.DataFrame:
    """With their conversations and held-out marks. A sheet's volume has read only the columns that scoring needs."""
    numbers = volume.draws.select_dtypes("number")
    draws = draws_in(Sheet(name, volume.draws.drop(columns=numbers.columns), header_row=None), options, problems).join(
        numbers
    )
    return draws.assign(**{column: "" for column in PAIR_COLUMNS if column not in draws})


def _verdicts(sheet: Sheet, layout: Layout, options: TableOptions, problems: Problems) -> SheetVerdicts:
    if not holds_long_scores(sheet, layout):
        if not layout.labels:
            raise InputError(f"{sheet.name}: a sheet is scored against one column of labels. Name it with --label.")
        return split_verdicts(sheet, layout, options, problems)
    verdicts = split_long(sheet, layout, options, problems)
    raters = [*verdicts.labels["labeller"].unique(), *verdicts.gradings["judge"].unique()]
    refuse_idle_thresholds(sheet.name, options, [*raters, *verdicts.score_names], problems)
    if verdicts.labels.empty and not problems.found:
        problems.add(sheet.name, "no score has the source ANNOTATION. Name the score that people gave with --label.")
    if verdicts.gradings.empty and not layout.functions:
        problems.add(sheet.name, "no judge's score goes with the labels. Name one with --judge.")
    problems.raise_if_any()
    for what, count in (+verdicts.left_out).items():
        problems.warn(sheet.name, f"left out: {count:,} {what}.")
    return verdicts
