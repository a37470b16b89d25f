"""The report on the answering models: their rates, their order and their differences."""

from stamp_dagster.core.results import Results
from stamp_dagster.report.blocks import Block, Folded, ReportSection
from stamp_dagster.report.criteria import said_on_each
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.report.summaries import IndexEntry
from stamp_dagster.report.tables import Table, filled
from stamp_dagster.studies.rates.report import plots, sentences, tables


def _section(material: Material) -> ReportSection | None:
    results = material.results
    blocks: list[Block | None] = [
        *sentences.about_order(results),
        plots.rates_plot(results),
        *filled([tables.ranks(results), tables.rates(results)]),
        *sentences.about_rates(results),
        *map(Folded, filled([tables.differences(results)])),
    ]
    return ReportSection("models", "Which model is better?", blocks, "Models") if any(blocks) else None


def _finding(results: Results) -> str:
    """A volume that collects its answers is there to compare its models."""
    return said_on_each(results, lambda part: " ".join(sentences.about_order(part))) if results.collected else ""


def _passage(results: Results) -> list[str | Table]:
    said = [*sentences.about_order(results), *sentences.about_rates(results)]
    return [*filled([tables.rates(results), tables.ranks(results)]), *said]


REPORT = StudyReport(
    criterion_sections={18: _section},
    opening=lambda results: Opening(findings=[_finding(results)], warnings=sentences.own_answers(results)),
    terminal={25: sentences.own_answers},
    criterion_terminal={65: _passage},
    headline_tables=lambda results: filled([tables.ranks(results)]) if results.collected else [],
    index_entry=lambda results: IndexEntry(_finding(results.as_scored())),
)
