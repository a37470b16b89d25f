"""The planner's curve."""

from markupsafe import Markup

from stamp_dagster.core.figures import Figure
from stamp_dagster.report.plots import ACCENT, INK, MUTED, in_percent, new_axes, styled, to_svg
from stamp_dagster.studies.labelling.planner import Forecast


@styled()
def curve_plot(forecast: Figure) -> Markup:
    axes = new_axes(3.2)
    curve = Forecast.of(forecast).curve or []
    judge = forecast.get("judge", "the judge")
    labels = [point.labels for point in curve]
    axes.plot(labels, [point.chance for point in curve], "o-", color=ACCENT, markersize=4)
    axes.axhline(forecast["chance"], color=INK, linestyle="--", linewidth=1)
    if forecast["more_items"]:
        total = forecast["value"] + forecast["n"]
        axes.plot(total, forecast["chance"], "D", color=INK)
        axes.annotate(f"{total:,} labels", (total, forecast["chance"]), (8, -16), textcoords="offset points")
    if 0 < forecast["n"] <= max(labels):
        axes.axvline(forecast["n"], color=MUTED, linestyle=":", linewidth=1)
        axes.annotate("so far", (forecast["n"], 0), (4, 6), textcoords="offset points", color=MUTED)
    in_percent(axes.yaxis)
    axes.set(xlim=(0, None), ylim=(0, 1.02), xlabel="Labels in all", ylabel="Chance to show it")
    return to_svg(axes, f"planner-{judge}", f"The chance to show that {judge} beats always-PASS, by number of labels")
