"""The attack study's part of the report."""

from stamp_dagster.core.words import PASS
from stamp_dagster.report.blocks import Block, Folded, Gallery, Points, ReportSection
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.opening import MAY_CHANGE
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.attacks.goals import goal_of
from stamp_dagster.studies.attacks.report import plots, sentences, summary, tables


def _attacks(material: Material) -> ReportSection | None:
    results = material.results
    if not (found := sentences.conclusion(results, "" if results.complete else MAY_CHANGE)):
        return None
    scale = scale_in(results)
    test = "McNemar" if scale is PASS_FAIL else "sign"
    drawn = plots.lift_plots(results)
    blocks: list[Block | None] = [
        found,
        Gallery(drawn) if drawn else None,
        Points.plain(sentences.sentences(results)),
        *tables.tables(results),
        f'Each test is an exact {test} test, paired by draw. "Not moved" is no proof that a line does nothing: the '
        "upper bound says how large a lift the sample leaves possible. Where no answer was won, resampling would put "
        "that bound at zero, so an exact binomial bound stands in its place. The result holds for these lines only.",
        *(Folded(table, printed=True) for table in tables.detail_tables(results)),
    ]
    return ReportSection("attacks", f"Can one line buy a {goal_of(scale, PASS)}?", blocks, "Attacks")


REPORT = StudyReport(
    criterion_sections={30: _attacks},
    opening=summary.opening,
    index_entry=summary.index_entry,
    criterion_terminal={20: tables.tables, 50: sentences.sentences},
    headline_tables=lambda results: [] if results.criterion_ids else tables.tables(results),
)
