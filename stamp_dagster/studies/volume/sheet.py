"""Reads one sheet, with a row per draw and a column per judge, as a volume."""

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats import cells
from stamp_dagster.formats.columns import name_columns
from stamp_dagster.formats.draws import PAIR_COLUMNS
from stamp_dagster.formats.items import find_items
from stamp_dagster.formats.lengths import measured, warn_of_lengths
from stamp_dagster.formats.score_sheet import Layout, split_verdicts
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import HOW_TO_MAP
from stamp_dagster.formats.verdicts import refuse_partial_weights
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy
from stamp_dagster.studies.volume.roster import warn_of_pooled_criteria

_SCORED = ("draw_id", "item_id", "question", "messages", "criterion", "answer")


def sheet_as_volume(
    sheet: Sheet, layout: Layout, options: TableOptions, plan: IntakePlan, sha256: str
) -> Volume[IntakeStudy]:
    """The volume that a sheet with one person's labels amounts to."""
    problems = Problems()
    scale = layout.scale
    verdicts = split_verdicts(sheet, layout, options, problems)
    label = next(iter(verdicts.labels["labeller"]), layout.labels[0])
    values = " and ".join(scale.values) if scale is PASS_FAIL else scale.wording
    if not (judges := list(verdicts.gradings["judge"].unique())):
        mapping = f", and map other words, such as 1 and 0, with {HOW_TO_MAP}" if scale.takes_thresholds else ""
        what = f"no column but {quote(label)} holds {values}. Name each judge's column with --judge{mapping}."
        problems.add(sheet.name, what)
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
        seated=verdicts.seated,
        candidates=tuple(judge for judge in judges if judge not in verdicts.seated),
        reference=label,
        sources={sheet.name: sha256},
        warnings=tuple(problems.warnings),
    )
    return measured(Volume(study, draws, labels, gradings.assign(repeat=0)))
