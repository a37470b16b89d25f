"""The report on labellers, and on the labels still needed."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.report.blocks import Block, Folded, Gallery, Plot, ReportSection
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.studies.intake.report.listings import Listings
from stamp_dagster.studies.labelling.report import plots, sentences, tables


def _labels(material: Material) -> ReportSection | None:
    results = material.results
    curves = [_curve(forecast) for forecast in sentences.forecasts(results) if forecast.value is not None]
    lists = [tables.listing(results, material.tables), material.shared(Listings).labels()] if material.tables else []
    blocks: list[Block] = [
        *sentences.sentences(results),
        *([Gallery(curves)] if curves else []),
        *tables.tables(results),
        *(Folded(table) for table in lists if table),
    ]
    return ReportSection("labellers", "What the labels say", blocks, "Labels") if blocks else None


def _curve(forecast: Figure) -> Plot:
    judge = forecast["judge"]
    title = f"How many labels would settle {judge}?"
    caption = (
        f"The chance that a study of each size shows a judge like {judge} to beat always-PASS, when its items are "
        "like those labelled so far."
    )
    return Plot.of(f"labels-needed-{judge}", title, plots.curve_plot(forecast), caption, [forecast])


REPORT = StudyReport(
    criterion_sections={50: _labels},
    opening=lambda results: Opening(warnings=[sentences.low_alpha(results)]),
    terminal={20: lambda results: filter(None, [sentences.low_alpha(results)])},
    criterion_terminal={40: tables.tables, 60: sentences.sentences},
)
