"""The trials' part of the report: the scores, each judge's page, the detail and the method."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.words import ALWAYS_PASS
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import Block, Gallery, Plot, Points, ReportSection
from stamp_dagster.report.study_report import FigureStyle, Material, Opening, StudyReport
from stamp_dagster.report.summaries import IndexEntry, TrialSummary
from stamp_dagster.report.tables import Table
from stamp_dagster.studies.intake.report import method, plots, sentences, tables
from stamp_dagster.studies.intake.report.judge_pages import judge_page
from stamp_dagster.studies.intake.report.listings import Listings, lists_behind


def _scores(material: Material) -> ReportSection | None:
    results = material.results
    if not sentences.has_labels(results):
        return None
    blocks: list[Block | None] = [
        _score_plots(results),
        Points.plain(sentences.about_judge(results, judge) for judge in results.judges),
        *tables.main_tables(results),
    ]
    return ReportSection("scores", "Does each judge beat always-PASS?", blocks, "Scores")


def _score_plots(results: Results) -> Gallery | None:
    drawn = [results.of(judge.name, "balanced_accuracy") for judge in results.real_judges]
    if all(one.value is None for one in drawn):
        return None
    intervals = (
        "The dashed line is what passing everything scores. The thick bar is the 95% bootstrap interval, and the thin "
        "one the small-sample interval. A filled dot passed its trial."
    )
    agreement = (
        f"Always-PASS, the square, reads nothing and agrees with the person on "
        f"{results.of(ALWAYS_PASS, 'plain_agreement')['value']:.0%} of draws. Further right is not better: higher is."
    )
    return Gallery(
        [
            Plot.of("intervals", "Each judge, with its intervals", plots.interval_plot(results), intervals, drawn),
            Plot.of("agreement", "Why agreement misleads", plots.agreement_plot(results), agreement, drawn),
        ]
    )


def _judges(material: Material) -> ReportSection | None:
    pages = [judge_page(material.results, judge, material.shared(Listings)) for judge in material.results.real_judges]
    return ReportSection("judges", "Each judge's trial", pages, "Judges") if pages else None


def _detail(material: Material) -> ReportSection | None:
    results = material.results
    if sentences.has_labels(results):
        return ReportSection("detail", "The scores in detail", tables.detail_tables(results), "Detail")
    return ReportSection("detail", "In detail", [tables.losses(results)], "Detail") if results.real_judges else None


def _method(material: Material) -> ReportSection:
    limits = ReportSection("limits", "Limits", [method.limits(material.results)])
    return ReportSection("method", "Method and limits", [method.method(material.results), limits], "Method")


def _opening(results: Results) -> Opening:
    labelled = sentences.has_labels(results)
    warnings = {judge.name: results.of(judge.name, "outcome").get("warning") for judge in results.judges}
    return Opening(
        findings=[sentences.conclusion(results)] if labelled else [],
        without_findings=["With no labels, no judge can be scored."],
        warnings=[f"Warning about {judge}: {warning}" for judge, warning in warnings.items() if warning],
        rules=[sentences.what_passes(results)] if labelled else [],
        scope=[sentences.scope(results)],
        standing=[sentences.not_fixed_in_advance(results)],
    )


def _print_scores(results: Results) -> list[str | Table]:
    return [sentences.scope(results), *tables.main_tables(results)]


def _print_judges(results: Results) -> list[str]:
    return ["", *(sentences.about_judge(results, judge) for judge in results.judges)]


def _index_entry(results: Results) -> IndexEntry:
    trials = tuple(
        TrialSummary(
            judge=judge.name,
            role="tier one" if judge.tier_one else judge.role,
            model=judge.model,
            outcome=str(results.of(judge.name, "outcome").value),
            warning=tables.warning_tag(results, judge.name),
            accuracy=numbers.with_interval(results.of(judge.name, "balanced_accuracy")),
            caught=numbers.out_of(results.of(judge.name, "caught")),
            exploratory=results.of(judge.name, "outcome").exploratory,
            section=tables.page_of(judge.name),
            accuracy_id=f"intake/{judge.name}/balanced_accuracy",
        )
        for judge in results.real_judges
    )
    return IndexEntry(sentences.outcomes(results), sentences.warning(results), trials)


REPORT = StudyReport(
    sections={10: _scores, 20: _judges, 100: _detail, 200: _method},
    listed_tables=("draws", "labels", "gradings", "retries"),
    opening=_opening,
    terminal={10: _print_scores, 30: _print_judges},
    headline_tables=lambda results: [tables.headline(results)],
    figure_styles={
        "intake": FigureStyle(evidence=lists_behind, titled_from=1),
        **dict.fromkeys(("labels", "panel"), FigureStyle(evidence=lists_behind)),
    },
    index_entry=_index_entry,
)
