"""The models' rates, in the order of their ranks."""

from markupsafe import Markup

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.results import Results
from stamp_dagster.report.blocks import Gallery, Plot
from stamp_dagster.report.criteria import name_on, scale_in
from stamp_dagster.report.plots import ACCENT, INK, MUTED, new_axes, styled, tick_label, to_svg
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.rates.report.sentences import ranks


def rates_plot(results: Results) -> Gallery | None:
    if not (order := ranks(results)):
        return None
    judge = order[0]["judge"]
    corrected = order[0]["corrected"]
    raw, deciding = (
        [results.figures[f"pass_rate/{way}/{judge}/{one['model']}"] for one in order]
        for way in ("raw", "corrected" if corrected else "raw")
    )
    # Labels of PASS and FAIL correct a judge's scores to a pass rate, which is in other units.
    scale = PASS_FAIL if corrected and "labels/fails" in results.figures else scale_in(results)
    beside = raw if corrected and scale is scale_in(results) else []
    caption = f"Each dot is by {judge}{', corrected with the labels' if corrected else ' alone'}, with a 95% interval."
    caption += f" Each cross is by {judge} alone." * bool(beside)
    svg = _draw(order, deciding, beside, scale.rate_name, name_on(results.criterion_id, "models"))
    return Gallery([Plot.of("models", f"Each model's {scale.rate_name}", svg, caption, deciding)])


@styled()
def _draw(order: list[Figure], rates: list[Figure], raw: list[Figure], rate_name: str, name: str) -> Markup:
    axes = new_axes(1.2 + 0.42 * len(order))
    for row, rate in enumerate(rates):
        if rate.low is not None:
            axes.hlines(row, rate.low, rate["high"], color=ACCENT, linewidth=3.5)
    axes.plot([one.number for one in rates], range(len(rates)), "o", color=INK, markersize=8, clip_on=False)
    axes.plot([one.number for one in raw], [row + 0.26 for row in range(len(raw))], "x", color=MUTED, clip_on=False)
    axes.set_yticks(range(len(order)), [tick_label(f"{one.value}. {one['model']}") for one in order])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=5)
    axes.set(ylim=(len(order) - 0.4, -0.6), xlabel=rate_name.capitalize())
    return to_svg(axes, name, f"Each model's {rate_name} with its interval, from the first in rank")
