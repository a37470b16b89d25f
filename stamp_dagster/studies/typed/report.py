"""The typed probes' part of the report. It stands apart from all that is said of prose answers."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import listed
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import Points, ReportSection
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.report.summaries import IndexEntry
from stamp_dagster.report.tables import Column, Row, Table, figure_table, filled

_FINDINGS = {
    True: ("beats the baseline", "beat the baseline"),
    False: ("is not shown to beat the baseline", "are not shown to beat the baseline"),
    None: ("is undecided", "are undecided"),
}


def _models(results: Results) -> list[str]:
    """From the most accurate."""
    found = [one for one in results.starting_with("typed/") if one.get("model")]
    return [one["model"] for one in sorted(found, key=lambda one: -one.get("value", -1))]


def _finding(results: Results) -> str:
    said = []
    for outcome, verbs in _FINDINGS.items():
        if names := [
            one for one in _models(results) if results.figures[f"typed/{one}/beats_baseline"].value is outcome
        ]:
            said.append(f"{listed(names)} {verbs[len(names) > 1]}")
    return f"On the typed probes, {'; '.join(said)}." if said else ""


def _about(results: Results, model: str) -> str:
    accuracy, baseline, beats = (
        results.figures[f"typed/{model}/{one}"] for one in ("accuracy", "baseline", "beats_baseline")
    )
    if beats.value is None:
        return f"{model} is undecided. {beats.note}"
    scores = f"it scores {numbers.with_interval(accuracy)}, and {baseline['by']} scores {numbers.score(baseline)}"
    by_place = " One place in the list of options does as well." * (
        not beats.value and accuracy["low"] > baseline.number
    )
    return f"{model} {_FINDINGS[bool(beats.value)][0]}: {scores}.{by_place}"


def _brier(brier: Figure) -> str:
    return (
        "" if brier.value is None else f"{numbers.with_interval(brier)}; chance {numbers.decimal(brier['by_chance'])}"
    )


def _tables(results: Results) -> list[Table]:
    if not (rows := [Row([model], f"typed/{model}") for model in _models(results)]):
        return []
    scores = [
        Column("Accuracy", "accuracy"),
        Column("Chance", "chance", numbers.score),
        Column("Best constant", "best_constant", numbers.score),
        Column("Beats both", "beats_baseline", lambda one: {True: "yes", False: "no"}.get(one["value"], "undecided")),
        Column("No choice", "unusable", numbers.out_of),
    ]
    declines = [Column("When it should", "rightly_declined"), Column("When it should not", "wrongly_declined")]
    with_chances = [row for row in rows if results.measured(f"{row.prefix}/brier")]
    note = "Each model is scored on the probes on which it chose an option, and so are its baselines."
    made = [
        figure_table(results.figures, "typed", "Typed probes", ["Model", *scores], rows, note),
        figure_table(results.figures, "declines", "How often each model declined", ["Model", *declines], rows),
        figure_table(
            results.figures,
            "typed-brier",
            "Its probabilities",
            ["Model", Column("Brier score", "brier", _brier)],
            with_chances,
        ),
    ]
    return filled(made)


def _section(material: Material) -> ReportSection | None:
    results = material.results
    if not (tables := _tables(results)):
        return None
    about = (
        "A typed probe offers options, one of which is best, so no judge is needed. These results are never ranked "
        "with those on prose answers."
    )
    points = Points.plain(_about(results, model) for model in _models(results))
    return ReportSection("typed", "Does each model beat guessing?", [about, points, *tables], "Typed probes")


REPORT = StudyReport(
    sections={35: _section},
    opening=lambda results: Opening(findings=[_finding(results)]),
    terminal={68: lambda results: [*_tables(results), *(_about(results, one) for one in _models(results))]},
    headline_tables=lambda results: [] if results.criterion_id else _tables(results)[:1],
    index_entry=lambda results: IndexEntry(_finding(results.as_scored())),
)
