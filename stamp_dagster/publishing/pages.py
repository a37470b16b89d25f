"""A volume's report and the index, joined from what each study declares as its ``REPORT``.

Templates are imported only where a page is made, since ``stamp score`` prints through this module too.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from stamp_dagster import studies
from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.disk import write_text
from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.settings import Workspace
from stamp_dagster.report import explanations
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.criteria import placed, section_of
from stamp_dagster.report.edition import DRAFT, Edition
from stamp_dagster.report.opening import Opening
from stamp_dagster.report.study_report import Material, PublicTables, StudyReport
from stamp_dagster.report.tables import Table
from stamp_dagster.report.terminal import print_blocks
from stamp_dagster.report.terms import OUR_TERMS, Glossary
from stamp_dagster.scales import criteria_of

Placed = TypeVar("Placed")
Maker = Callable[[Material], ReportSection | None]
_CRITERIA_PLACE = 10


@cache
def _declared() -> list[StudyReport]:
    return studies.declared("report", "REPORT")


def _reports(results: Results) -> list[StudyReport]:
    return [report for report in _declared() if report.applies(results.as_scored())]


@cache
def _styles() -> explanations.Styles:
    return {name: style for report in _declared() for name, style in report.figure_styles.items()}


def _in_order(by_place: Iterable[Mapping[int, Placed]]) -> list[Placed]:
    """Where two studies ask for one place, the earlier study comes first."""
    placed = [pair for own in by_place for pair in own.items()]
    return [one for _, one in sorted(placed, key=lambda pair: pair[0])]


def _opening(results: Results) -> Opening:
    return Opening.joined([report.opening(results.as_scored()) for report in _reports(results)])


def conclusion(results: Results) -> str:
    """What a volume found, as its page and the UI both open."""
    return _opening(results).conclusion(complete=results.complete)


def scope(results: Results) -> str:
    return " ".join(_opening(results).scope)


def headline_tables(results: Results) -> list[Table]:
    results = results.as_scored()
    parts = [results, *map(results.on, results.criterion_ids)]
    return [
        placed(table, part) for part in parts for report in _reports(results) for table in report.headline_tables(part)
    ]


def printed_value(figure_id: str, figure: Figure) -> str:
    """A figure's value as the page prints it."""
    return explanations.printed_value(figure_id, figure, _styles())


def sections(results: Results, tables: PublicTables, *, whole: bool = False) -> list[ReportSection]:
    """The summary comes first. With no tables there are no lists of draws, and ``whole`` lifts their limits."""
    from stamp_dagster.report.page import other_figures

    material = Material(results.as_scored(), tables, whole)
    of_volume = [_placing(report.sections) for report in _reports(results)]
    of_criteria = [_placing(report.criterion_sections) for report in _reports(results)]
    if results.criterion_ids:
        for criterion in criteria_of(results.criteria):
            of_volume.append({_CRITERIA_PLACE: partial(_criterion_section, criterion, _in_order(of_criteria))})
    else:
        of_volume += of_criteria
    made = [_opening(results).summary(), *(section for make in _in_order(of_volume) if (section := make(material)))]
    return [*made, other_figures(results, made, _styles())]


def _placing(makers: Mapping[int, Maker]) -> dict[int, Maker]:
    def place(make: Maker, material: Material) -> ReportSection | None:
        return placed(make(material), material.results)

    return {at: partial(place, make) for at, make in makers.items()}


def _criterion_section(criterion: Criterion, makers: Iterable[Maker], material: Material) -> ReportSection:
    own = material.on(criterion)
    blocks = [f"Each label and verdict is {criterion.scale.wording}.", *(make(own) for make in makers)]
    return ReportSection(section_of(criterion.id), f"Criterion: {criterion.id}", blocks, criterion.id)


def render_page(
    results: Results, tables: PublicTables, selections: Mapping[str, Selection] | None = None, edition: Edition = DRAFT
) -> str:
    """The held-out rows of ``tables`` must already be blanked and renamed, and ``selections`` made from them."""
    from stamp_dagster.report.counted_draws import CountedDraws
    from stamp_dagster.report.page import render

    counted = CountedDraws(selections or {}, tables)
    return render(results, _opening(results), sections(results, tables), _styles(), counted, edition)


def write_report(
    results: Results, folder: Path, tables: PublicTables, selections: Mapping[str, Selection] | None = None
) -> None:
    write_text(folder / "index.html", render_page(results, tables, selections))
    write_text(folder / "figures.json", results.to_json())


def print_results(results: Results, *, of_a_sheet: bool = False) -> None:
    """The conclusion comes last, where it stays in view."""
    results = results.as_scored()
    opening = _opening(results)
    blocks: list[str | Table] = [results.title, *opening.basis]
    of_volume = [report.terminal for report in _reports(results)]
    of_criteria = [report.criterion_terminal for report in _reports(results)]
    for part in map(results.on, results.criterion_ids):
        blocks += [f"\nCriterion: {part.criterion_id}", *_passages(of_criteria, part)]
    blocks += _passages(of_volume if results.criterion_ids else of_volume + of_criteria, results)
    blocks += [*opening.standing, *(f"Note: {warning}" for warning in results.warnings)]
    ending = [f"\n{opening.conclusion(complete=results.complete)}"]
    for step in opening.steps_in_order:
        ending += [f"- {step.text}", *[f"  {step.typed}"] * bool(step.command and not of_a_sheet)]
    words = [f"  {term.word}: {term.meaning}" for term in Glossary(OUR_TERMS).new_in([*blocks, *ending])]
    print_blocks([*blocks, *["\nWords used here"] * bool(words), *words, *ending])


def _passages(
    by_place: Iterable[Mapping[int, Callable[[Results], Iterable[str | Table]]]], results: Results
) -> list[str | Table]:
    return [block for passage in _in_order(by_place) for block in passage(results)]


def write_index(workspace: Workspace) -> None:
    from stamp_dagster.report import index

    index.write_index(workspace, lambda results: [report.index_entry(results) for report in _reports(results)])


def page_code() -> str:
    """The hash of the code that draws a page: this module, ``report/`` and each study's part."""
    paths = [Path(__file__), *sorted(Path(str(files("stamp_dagster.report"))).rglob("*"))]
    for module in studies.modules("report"):
        path = Path(str(module.__file__))
        paths += sorted(path.parent.rglob("*")) if path.name == "__init__.py" else [path]
    code = b"".join(path.read_bytes() for path in paths if path.suffix in (".py", ".html", ".css", ".js"))
    return hashlib.sha256(code).hexdigest()
