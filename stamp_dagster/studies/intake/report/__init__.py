"""The trials' part of the report: the scores, each judge's page, the detail and the method."""

from stamp_dagster.core.results import Results
from stamp_dagster.core.words import ALWAYS_PASS
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import Block, Gallery, Plot, Points, ReportSection
from stamp_dagster.report.criteria import said_on_each, scale_in
from stamp_dagster.report.opening import NextStep, Opening
from stamp_dagster.report.study_report import FigureStyle, Material, StudyReport
from stamp_dagster.report.summaries import IndexEntry, TrialSummary
from stamp_dagster.report.tables import Table
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.report import method, overview, plots, sentences, summary, tables
from stamp_dagster.studies.intake.report.judge_pages import judge_page
from stamp_dagster.studies.intake.report.listings import Listings, disagreements_of


def _scores(material: Material) -> ReportSection | None:
    results = material.results
    if not sentences.has_labels(results):
        return None
    blocks: list[Block | None] = [
        _score_plots(results),
        Points.plain(sentences.about_judges(results)),
        *tables.main_tables(results),
    ]
    return ReportSection("scores", f"Does each judge beat {scale_in(results).do_nothing.title}?", blocks, "Scores")


def _score_plots(results: Results) -> Gallery | None:
    scale = scale_in(results)
    drawn = [results.of(judge.name, scale.deciding.name) for judge in results.real_judges]
    if all(one.value is None for one in drawn):
        return None
    intervals = f"The dashed line is what {scale.do_nothing.title} earns, and each bar is a 95% interval."
    if scale is PASS_FAIL:
        intervals = (
            "The dashed line is what passing everything scores. The thick bar is the 95% bootstrap interval, and the "
            "thin one the small-sample interval."
        )
    intervals += " A filled dot passed its trial." + " The dotted line is length alone." * bool(
        sentences.length(results)
    )
    made = [Plot.of("intervals", "Each judge, with its intervals", plots.interval_plot(results), intervals, drawn)]
    if scale is PASS_FAIL:
        agreement = (
            f"Always-PASS, the square, reads nothing and agrees with the person on "
            f"{results.of(ALWAYS_PASS, 'plain_agreement')['value']:.0%} of draws. "
            "Further right is not better: higher is."
        )
        made.append(Plot.of("agreement", "Why agreement misleads", plots.agreement_plot(results), agreement, drawn))
    elif scale.compares:
        leans = [results.of(judge.name, "first_position") for judge in results.real_judges]
        caption = "A judge that the order does not sway lies on the dashed line. Each bar is a 95% interval."
        if any(one.value is not None for one in leans):
            made.append(Plot.of("position", "Does the order matter?", plots.position_plot(results), caption, leans))
    return Gallery(made)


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


def _has_labels(results: Results) -> bool:
    return any(map(sentences.has_labels, results.by_criterion()))


def _to_begin(results: Results) -> list[NextStep]:
    text = "Draw a round of answers, unless one is open, and have a person label it, so that the judges can be tried."
    return [NextStep(text, summary.to_label(results))] if results.real_judges else []


def _opening(results: Results) -> Opening:
    labelled = _has_labels(results)
    warnings = {judge.name: results.of(judge.name, "outcome").get("warning") for judge in results.judges}
    return Opening(
        findings=[summary.conclusion(results)] if labelled else [],
        next_steps=list(summary.next_steps(results)) if labelled else _to_begin(results),
        columns=summary.columns(results, labelled=labelled),
        without_findings=["With no labels, no judge can be scored."],
        warnings=[
            *(f"Warning about {judge}: {warning}" for judge, warning in warnings.items() if warning),
            said_on_each(results, sentences.swayed_by_order),
            said_on_each(results, sentences.length_beats_all),
        ],
        rules=[overview.rule(results), said_on_each(results, sentences.what_passes)] * labelled,
        scope=[said_on_each(results, sentences.scope)],
        standing=[sentences.not_fixed_in_advance(results)],
    )


def _print_scores(results: Results) -> list[str | Table]:
    return [sentences.scope(results), *tables.main_tables(results)]


def _print_judges(results: Results) -> list[str]:
    warnings = (sentences.swayed_by_order(results), sentences.length_beats_all(results))
    return ["", *sentences.about_judges(results), *filter(None, warnings)]


def _index_entry(results: Results) -> IndexEntry:
    if results.on_dev:  # No trial has been held, so none goes in a judge's history.
        return IndexEntry(sentences.outcomes(results.as_scored()))
    named = bool(results.criterion_ids)
    score = "outcome" if named else PASS_FAIL.deciding.name
    trials = tuple(
        TrialSummary(
            judge=judge.name,
            role=tables.role_of(judge),
            model=judge.model,
            outcome=str(results.of(judge.name, "outcome").value),
            warning=tables.warning_tag(results, judge.name),
            accuracy=overview.passed_on(results, judge.name) or numbers.with_interval(results.of(judge.name, score)),
            caught="" if named else numbers.out_of(results.of(judge.name, "caught")),
            exploratory=results.of(judge.name, "outcome").exploratory,
            section=tables.page_of(judge.name),
            accuracy_id=f"intake/{judge.name}/{score}",
            by_criteria=named,
        )
        for judge in results.real_judges
    )
    return IndexEntry(sentences.outcomes(results), sentences.warning(results), trials)


REPORT = StudyReport(
    sections={5: overview.section, 200: _method},
    criterion_sections={10: _scores, 20: _judges, 100: _detail},
    opening=_opening,
    terminal={10: overview.passage},
    criterion_terminal={10: _print_scores, 30: _print_judges},
    headline_tables=lambda results: [overview.table(results) if results.criterion_ids else tables.headline(results)],
    figure_styles={"intake": FigureStyle(evidence=disagreements_of, titled_from=1)},
    index_entry=_index_entry,
    applies=lambda results: bool(results.real_judges or not results.collected or _has_labels(results)),
)
