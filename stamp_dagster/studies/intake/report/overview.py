"""Where the plan names criteria: every judge on every criterion at a glance, and each trial as a whole."""

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.words import counted, listed
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.study_report import Material
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.studies.intake.report.judge_pages import facts, page_with
from stamp_dagster.studies.intake.report.sentences import about_seat
from stamp_dagster.studies.intake.report.tables import judge_label, page_of


def rule(results: Results) -> str:
    return (
        "Each criterion is scored apart, and a judge has to pass on all of them." if results.criterion_ids[1:] else ""
    )


def section(material: Material) -> ReportSection | None:
    results = material.results
    if not results.criterion_ids:
        return None
    pages = [
        page_with(results, judge, [_about(results, judge), facts(results, judge)]) for judge in results.real_judges
    ]
    return ReportSection("overview", "Each judge on each criterion", [table(results), *pages], "Overview")


def passage(results: Results) -> list[str | Table]:
    return [table(results), "", *(_about(results, one) for one in results.real_judges)] if results.criterion_ids else []


def table(results: Results) -> Table:
    parts = results.by_criterion()

    def cell(part: Results, figure_id: str, then: str = "") -> Cell:
        if figure_id not in part.figures:
            return Cell("")
        return Cell(numbers.score(part.figures[figure_id]) + then, part.id_in_volume(figure_id))

    def score(part: Results, judge: str, then: str = "") -> Cell:
        return cell(part, f"intake/{judge}/{scale_in(part).deciding.name}", then)

    rows = [
        [
            Cell(judge_label(judge), link=f"#{page_of(judge.name)}"),
            Cell(str(results.of(judge.name, "outcome").value), f"intake/{judge.name}/outcome"),
            *(score(part, judge.name, f" {part.of(judge.name, 'outcome').value}") for part in parts),
        ]
        for judge in results.real_judges
    ]
    beside = {
        "Doing nothing": [score(part, part.judges[0].name) for part in parts],
        "Length alone": [cell(part, "baselines/length") for part in parts],
        "Labellers' alpha": [cell(part, "consensus/alpha") for part in parts],
    }
    rows += [[Cell(name), Cell(""), *cells] for name, cells in beside.items() if any(one.text for one in cells)]
    titles = {part.criterion_id: scale_in(part).deciding.title.lower() for part in parts}
    scores = [
        f"{title} on {listed([one for one in titles if titles[one] == title])}"
        for title in dict.fromkeys(titles.values())
    ]
    which = f"The scores are {'; '.join(scores)}" if scores[1:] else f"Each score is {titles[parts[0].criterion_id]}"
    note = f"{which}. Each criterion's own tables have the intervals."
    return Table("overview", "Judges by criterion", ["Judge", "Outcome", *titles], rows, note)


def passed_on(results: Results, judge: str) -> str:
    """Nothing where the plan names no criterion."""
    words = list(results.of(judge, "outcome").get("criteria", {}).values())
    return f"passed on {words.count('passed')} of {counted(len(words), 'criterion', 'criteria')}" if words else ""


def _about(results: Results, judge: Entrant) -> str:
    words = results.of(judge.name, "outcome")["criteria"]
    verbs = {"passed": "passes", "failed": "fails", "undecided": "is undecided"}
    on = {verb: [name for name in words if words[name] == word] for word, verb in verbs.items()}
    said = "; it ".join(f"{verb} on {listed(names)}" for verb, names in on.items() if names)
    return f"{judge.name} {said}. {about_seat(results, judge)}".rstrip()
