"""What each model answered, and what it did not."""

from collections.abc import Iterator

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import counted, listed
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.numbers import out_of
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, StudyReport
from stamp_dagster.report.tables import Column, Row, Table, figure_table


def _answered(results: Results) -> list[Figure]:
    return [one for one in results.starting_with("answers/") if one.get("model")]


def _causes(answered: Figure) -> str:
    return listed([f"{n:,} {cause}" for cause, n in answered["by_cause"].items()])


def _tables(results: Results) -> list[Table]:
    columns = [
        Column("Answered", "answered", out_of),
        Column("Cut off", "cut_off", lambda one: f"{one.value:,}"),
        Column("No answer", "answered", lambda one: _causes(one) or "0"),
        Column("Withheld", "answered", lambda one: f"{one['withheld']:,}"),
        Column("Answered as", "answered", lambda one: listed(one["answered_as"])),
    ]
    rows = [Row([one["model"]], f"answers/{one['model']}") for one in _answered(results)]
    return [figure_table(results.figures, "answers", "Answers collected", ["Model", *columns], rows)] if rows else []


def _warnings(results: Results) -> Iterator[str]:
    for answered in _answered(results):
        model = answered["model"]
        if (cut_off := results.figures[f"answers/{model}/cut_off"]).value:
            yield f"{model} was cut off at max_tokens in {out_of(cut_off)} answers, which are graded as they stand."
        if lost := answered["n"] - answered["value"]:
            yield f"{model} gave no answer on {counted(lost, 'draw')} ({_causes(answered)}), which no score counts."


def _section(material: Material) -> ReportSection | None:
    tables = _tables(material.results)
    return ReportSection("answers", "What each model answered", tables, "Answers") if tables else None


REPORT = StudyReport(
    sections={90: _section},
    opening=lambda results: Opening(warnings=list(_warnings(results))),
    terminal={5: lambda results: [*_tables(results), *_warnings(results)]},
    headline_tables=lambda results: [] if results.criterion_id else _tables(results),
)
