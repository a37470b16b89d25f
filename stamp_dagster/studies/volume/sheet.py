"""Reads one sheet, with a row per draw and a column per judge, as a volume."""

import pandas as pd

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import BLANK
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.items import find_items
from stamp_dagster.formats.score_sheet import Layout, split_verdicts
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import HOW_TO_MAP
from stamp_dagster.formats.verdicts import refuse_partial_weights
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy
from stamp_dagster.studies.volume.roster import warn_of_pooled_criteria

_SCORED = ("draw_id", "item_id", "question", "messages", "criterion", "selection_probability")


def sheet_as_volume(
    sheet: Sheet, layout: Layout, options: TableOptions, plan: IntakePlan, sha256: str
) -> Volume[IntakeStudy]:
    """The volume that a sheet with one column of labels amounts to."""
    problems = Problems()
    verdicts = split_verdicts(sheet, layout, options, problems)
    ((label, person),) = verdicts.labels.items()
    if not verdicts.judges:
        problems.add(
            sheet.name,
            f"no column but {quote(label)} holds PASS and FAIL. Name each judge's column with --judge, "
            f"and map other words, such as 1 and 0, with {HOW_TO_MAP}.",
        )
    known = name_columns(verdicts.rest, [], _SCORED, problems)
    draws = known.cells[["question", "messages"]].assign(draw_id=known.cells.index.astype(str))
    draws["item_id"] = find_items(known, draws, options, problems)
    ids = known.cells["draw_id"].str.strip()
    cells.refuse_repeats(sheet, ids[ids != ""].to_frame(), ["draw_id"], "Keep one row for each draw.", problems)
    labels = draws[["draw_id"]].assign(
        labeller=label,
        verdict=person,
        selection_probability=cells.convert(known, "selection_probability", cells.chance, problems).astype(float),
    )
    labels = labels[labels["verdict"].notna()]
    refuse_partial_weights(sheet, labels, problems)
    if labels.empty and not problems.found:
        problems.add(sheet.name, f"column {quote(label)} has no label. Fill it with PASS and FAIL.")
    problems.raise_if_any()
    warn_of_pooled_criteria(draws.assign(criterion=known.cells["criterion"]), labels, sheet.name, problems, sheet=True)

    columns = [draws[["draw_id"]].assign(judge=judge, verdict=column) for judge, column in verdicts.judges.items()]
    gradings = pd.concat(columns, ignore_index=True).assign(repeat=0, truncated=False, cause=BLANK)
    study = IntakeStudy(
        volume=sheet.name,
        plan=plan,
        seated=verdicts.seated,
        candidates=tuple(judge for judge in verdicts.judges if judge not in verdicts.seated),
        reference=label,
        sources={sheet.name: sha256},
        warnings=tuple(problems.warnings),
    )
    return Volume(study, draws, labels, gradings)
