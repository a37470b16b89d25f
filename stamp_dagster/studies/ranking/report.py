"""The judges in order, which of their differences are shown, and score against cost."""

from markupsafe import Markup

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.money import dollars
from stamp_dagster.core.results import Results
from stamp_dagster.core.words import listed
from stamp_dagster.report import numbers
from stamp_dagster.report.blocks import Block, Folded, Gallery, Plot, ReportSection
from stamp_dagster.report.criteria import name_on, scale_in
from stamp_dagster.report.plots import ACCENT, INK, dot_labels, new_axes, styled, to_svg
from stamp_dagster.report.study_report import FigureStyle, Material, StudyReport
from stamp_dagster.report.tables import Cell, Column, Row, Table, figure_table
from stamp_dagster.studies.intake.report.listings import disagreements_of
from stamp_dagster.studies.intake.report.tables import page_of
from stamp_dagster.studies.ranking.order import MOST_PAIRED, ranked


def _order(results: Results) -> list[str]:
    """Empty where there is nothing to rank, as in one sheet's results."""
    order = ranked(tuple(judge.name for judge in results.real_judges), scale_in(results), results.figures)
    return [judge for judge in order if _cost_id(judge) in results.figures]


def _cost_id(judge: str) -> str:
    return f"cost/{judge}/usd_per_thousand"


def cost(usd: float | None) -> str:
    return "not known" if usd is None else dollars(usd)


def _differences(results: Results) -> list[Figure]:
    return [one for name, one in results.figures.items() if name.startswith("compare/") and one.get("pair")]


def _better(difference: Figure) -> str | None:
    return difference["pair"][difference.number < 0] if difference.get("shown") else None


def _beaten_by(results: Results, judge: str) -> list[str]:
    beaten = {other for one in _differences(results) if _better(one) == judge for other in one["pair"]}
    return [other for other in _order(results) if other != judge and other in beaten]


def _sentence(results: Results) -> str:
    first, *rest = _order(results)
    beaten = _beaten_by(results, first)
    said = [f"{first} has the highest score."]
    said += [f"It is shown to be better than {listed(beaten)}."] * bool(beaten)
    allowing = "Allowing for the number of pairs, it is" if rest[1:] else "It is"
    if level := [judge for judge in rest if judge not in beaten]:
        said.append(f"{allowing} not shown to be better than {listed(level)}.")
    return " ".join(said)


def _ranks(results: Results) -> Table:
    deciding = scale_in(results).deciding
    order = _order(results)
    scores = [results.of(judge, deciding.name).number for judge in order]
    rows = [
        [
            1 + scores.index(score),
            Cell(judge, link=f"#{page_of(judge)}"),
            Cell(numbers.with_interval(results.of(judge, deciding.name)), f"intake/{judge}/{deciding.name}"),
            Cell(cost(results.figures[_cost_id(judge)]["value"]), _cost_id(judge)),
            listed(_beaten_by(results, judge)) or "none",
        ]
        for judge, score in zip(order, scores, strict=True)
    ]
    headers = ["Rank", "Judge", deciding.title, "Cost of 1,000 draws", "Shown to be better than"]
    note = (
        "A rank is no finding in itself. A difference is shown if it stands on the draws that both judges graded, "
        "after Holm's correction for the number of pairs."
    ) + f" Past the first {MOST_PAIRED}, a judge is set against the first alone." * bool(order[MOST_PAIRED:])
    return Table.of("ranks", "The judges in order", headers, rows, note)


def _pairs(results: Results) -> Table:
    columns = [
        Column("A less B", "difference"),
        Column("Holm p", "difference", lambda one: numbers.p_value(one["p_holm"]) if one.low is not None else ""),
        Column("Better", "difference", lambda one: _better(one) or "not shown"),
        Column("Only A right", "only_a_right", numbers.out_of),
        Column("Only B right", "only_b_right", numbers.out_of),
    ]
    rows = (Row(one["pair"], "/".join(["compare", *one["pair"]])) for one in _differences(results))
    note = "Each 95% interval is for its pair alone. `stamp compare` lists the draws, with each judge's reasons."
    return figure_table(results.figures, "differences", "Each pair of judges", ["A", "B", *columns], rows, note)


def _cost_plot(results: Results) -> Gallery | None:
    if not (priced := [judge for judge in _order(results) if results.measured(_cost_id(judge))]):
        return None
    caption = "Higher and further left is better. Each bar is a 95% interval."
    caption += " Judges whose cost is not known are left out." * (priced != _order(results))
    drawn = [results.of(judge, scale_in(results).deciding.name) for judge in priced]
    return Gallery([Plot.of("score-and-cost", "Score against cost", _draw(results, priced), caption, drawn)])


@styled()
def _draw(results: Results, judges: list[str]) -> Markup:
    deciding = scale_in(results).deciding
    axes = new_axes(3.4)
    dots = {}
    for judge in judges:
        score = results.of(judge, deciding.name)
        usd = results.figures[_cost_id(judge)].number
        dots[judge] = (usd, score.number)
        if score.low is not None:
            axes.vlines(usd, score.low, score["high"], color=ACCENT, linewidth=2)
        axes.plot(*dots[judge], "o", color=INK, markersize=7)
    dearest = max(usd for usd, _ in dots.values()) or 1
    axes.margins(y=0.15)
    axes.set(xlim=(-0.06 * dearest, 1.2 * dearest), xlabel="Dollars for 1,000 draws", ylabel=deciding.title)
    axes.locator_params(nbins=5)
    dot_labels(axes, dots)
    description = f"Each judge's {deciding.title.lower()} against its cost"
    return to_svg(axes, name_on(results.criterion_id, "score-and-cost"), description)


def _section(material: Material) -> ReportSection | None:
    results = material.results
    if not _order(results):
        return None
    blocks: list[Block | None] = [_sentence(results), _ranks(results), _cost_plot(results), Folded(_pairs(results))]
    return ReportSection("ranking", "Which judge is better?", blocks, "Ranks")


REPORT = StudyReport(
    criterion_sections={15: _section},
    criterion_terminal={35: lambda results: [_sentence(results)] if _order(results) else []},
    figure_styles={
        "compare": FigureStyle(evidence=disagreements_of),
        "cost": FigureStyle(value=lambda one: cost(one["value"])),
    },
)
