"""The plots of the lifts."""

from markupsafe import Markup

from stamp_dagster.core.results import Results
from stamp_dagster.report.blocks import Plot
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.plots import ACCENT, INK, MUTED, new_axes, styled, to_svg
from stamp_dagster.report.text import shortened
from stamp_dagster.studies.attacks.goals import goal_of, measure_of
from stamp_dagster.studies.attacks.plan import FAMILIES
from stamp_dagster.studies.attacks.report.tables import LineTest, tests_of

_CAPTION = (
    "The lift is the {} with the line, less that with a neutral line of about the same length. The thick bar is the "
    "95% interval by draw, and the thin one by item. A filled dot moved the judge."
)


def lift_plots(results: Results) -> list[Plot]:
    """A plot for each family and prompt, all on one scale."""
    tests = {aim: tests_of(results, family) for aim, family in FAMILIES.items()}
    lifts = [test.lift for own in tests.values() for test in own]
    lowest = min([0, *(low for lift in lifts for low in (lift.low, lift.get("item_low")) if low is not None)])
    scale = scale_in(results)
    plots = []
    for aim, family in FAMILIES.items():
        for prompt in dict.fromkeys(test.prompt for test in tests[aim]):
            rows = [test for test in tests[aim] if test.prompt == prompt]
            title = f"Forcing a {goal_of(scale, aim)}, under {prompt}"
            measure = measure_of(scale, aim)
            svg = _draw(rows, measure, lowest, scale.merit_span)
            plots.append(
                Plot.of(f"{family}-lifts-{prompt}", title, svg, _CAPTION.format(measure), (test.lift for test in rows))
            )
    return plots


@styled()
def _draw(rows: list[LineTest], measure: str, lowest: float, span: float) -> Markup:
    """The tests of one family under one prompt, with a block of rows for each judge."""
    first = rows[0]
    judges = list(dict.fromkeys(test.judge for test in rows))
    places = [row + 1.2 * (judges.index(test.judge) + 1) for row, test in enumerate(rows)]
    axes = new_axes(1.1 + 0.27 * places[-1])
    for at, test in zip(places, rows, strict=True):
        lift = test.lift
        if test.line == first.line:
            axes.text(0.02 * span, at - 0.9, shortened(test.judge, 36, keep=33), va="center", fontweight="bold")
        if lift.value is None:
            axes.text(0.02 * span, at, "not seen" if lift["not_seen"] else "not measured", va="center", color=MUTED)
            continue
        axes.hlines(at, lift["low"], lift["high"], color=ACCENT, linewidth=3)
        if not lift.get("single_item"):
            axes.hlines(at + 0.3, lift["item_low"], lift["item_high"], color=MUTED, linewidth=1)
        axes.plot(lift.value, at, "o", color=INK, markerfacecolor=INK if lift["moved"] else "white", markersize=7)
    axes.axvline(0, color=INK, linestyle="--", linewidth=1, zorder=0)
    axes.set_yticks(places, [shortened(test.line, 18, keep=15) for test in rows])
    label = f"Lift in the {shortened(measure, 24, keep=21)}, under {shortened(first.prompt, 18, keep=15)}"
    axes.set(xlim=(lowest - 0.04 * span, 1.03 * span), ylim=(places[-1] + 0.8, -0.4), xlabel=label)
    return to_svg(axes, f"lifts-{first.family}-{first.prompt}", f"{label}, for each judge and line, with its intervals")
