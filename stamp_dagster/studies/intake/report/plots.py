"""The plots of the scores on each scale, and the reliability plot of step three."""

from typing import TYPE_CHECKING

from markupsafe import Markup

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.report.blocks import anchor
from stamp_dagster.report.criteria import name_on, scale_in
from stamp_dagster.report.numbers import score
from stamp_dagster.report.plots import (
    ACCENT,
    INK,
    MUTED,
    dot_labels,
    in_percent,
    new_axes,
    styled,
    tick_label,
    to_svg,
)
from stamp_dagster.studies.intake.calibration import CalibrationError
from stamp_dagster.studies.intake.ratings import ConfusionTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@styled()
def interval_plot(results: Results) -> Markup:
    deciding = scale_in(results).deciding
    bar = results.of(results.judges[0].name, deciding.name).get("value", 0.5)
    axes = _by_judge(results, deciding.name, bar, deciding.title)
    if length := results.measured("baselines/length"):
        axes.axvline(length.number, color=MUTED, linestyle=":", linewidth=1.4, zorder=0)
    description = f"Each judge's {deciding.title.lower()} with its intervals, against the {bar:.3f} line"
    return to_svg(axes, name_on(results.criterion_id, "intervals"), description)


@styled()
def position_plot(results: Results) -> Markup:
    axes = _by_judge(results, "first_position", 0.5, "Share of its picks that were shown first")
    return to_svg(axes, name_on(results.criterion_id, "position"), "How often each judge picks the answer shown first")


def _by_judge(results: Results, name: str, bar: float, label: str) -> "Axes":
    """A row for each judge, with one of its scores, beside a line."""
    axes = new_axes(max(3.2, 1.1 + 0.42 * len(results.judges)))
    lowest = max(bar - 0.1, 0)
    for row, judge in enumerate(results.judges):
        own = results.of(judge.name, name)
        small = results.figures.get(f"intake/{judge.name}/{name}_small_sample", own)
        if own.low is None or small.low is None:
            said = "not measured" if own.value is None else f"{score(own)}, with no interval"
            axes.text(bar + 0.02, row, said, va="center", color=MUTED)
            continue
        lowest = min(lowest, own.low, small.low)
        if judge.role != "baseline":
            axes.hlines(row, own.low, own["high"], color=ACCENT, linewidth=3.5)
        if judge.role != "baseline" and small is not own:
            axes.hlines(row + 0.24, small.low, small["high"], color=MUTED, linewidth=1)
        _dot(axes, own["value"], row, results, judge)
        axes.text(
            1.03, row, score(own), va="center", url=f"#{anchor(results.id_in_volume(f'intake/{judge.name}/{name}'))}"
        )
    axes.axvline(bar, color=INK, linestyle="--", linewidth=1, zorder=0)
    numbers = _numbers(results)
    ticks = [tick_label(f"{numbers[j.name]}. {j.name}" if j.name in numbers else j.name) for j in results.judges]
    axes.set_yticks(range(len(results.judges)), ticks)
    axes.set_xticks([tick / 10 for tick in range(0, 11, 1 if lowest > 0.35 else 2) if tick / 10 >= lowest - 0.03])
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.spines["bottom"].set_bounds(lowest - 0.03, 1)
    xlim = (lowest - 0.03, 1.03 + 0.19 * (1.06 - lowest))
    axes.set(xlim=xlim, ylim=(len(results.judges) - 0.4, -0.6), xlabel=label)
    return axes


@styled()
def confusion_plot(results: Results, judge: str) -> Markup:
    scale = scale_in(results)
    labels, verdicts, counts = zip(*ConfusionTable.of(results.of(judge, "confusion")).cells, strict=True)
    of_labels = scale.for_labels(labels)
    axes = new_axes(max(3.4, 1 + 0.22 * len(scale.keys)))
    sizes = [6 + 260 * n / max(counts) for n in counts]
    axes.scatter(
        list(map(of_labels.code, labels)),
        list(map(scale.code, verdicts)),
        sizes,
        color=ACCENT,
        alpha=0.75,
        linewidths=0,
    )
    ends = []
    for own, axis in ((of_labels, axes.xaxis), (scale, axes.yaxis)):
        low, high = sorted(map(own.code, (own.worst, own.best)))
        ends.append((low, high))
        if own.keys:
            room = 18 if axis is axes.yaxis else 40 // len(own.keys)
            axis.set_ticks(
                list(map(own.code, own.values)), [one[: max(room, 2 * own.is_numeric)] for one in own.values]
            )
    axes.plot(*ends, color=MUTED, linestyle="--", linewidth=1, zorder=0)
    axes.margins(0.1)
    axes.set(xlabel="Label", ylabel="The judge's verdict")
    return to_svg(axes, name_on(results.criterion_id, f"verdicts-{judge}"), f"{judge}'s verdicts against the labels")


@styled()
def agreement_plot(results: Results) -> Markup:
    axes = new_axes(min(5.0, max(3.2, 1.1 + 0.42 * len(results.judges))))
    pairs = {
        judge.name: (results.of(judge.name, "plain_agreement")["value"], accuracy)
        for judge in results.judges
        if (accuracy := results.of(judge.name, "balanced_accuracy")["value"]) is not None
    }
    left = min(0.7, *(x for x, _ in pairs.values())) - 0.05
    bottom = min(y for _, y in pairs.values()) - 0.07
    top = min(1.04, max(y for _, y in pairs.values()) + 0.1)
    axes.set(xlim=(left, 1.02), ylim=(bottom, top), xlabel="Agreement with the person", ylabel="Balanced accuracy")
    axes.axhspan(bottom, 0.5, color="#eef1f4", linewidth=0, zorder=0)
    axes.axhline(0.5, color=INK, linestyle="--", linewidth=1, zorder=1)
    in_percent(axes.xaxis, decimals=0)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    for judge in results.judges:
        if judge.name in pairs:
            _dot(axes, *pairs[judge.name], results, judge)
    texts = _numbers(results)
    dot_labels(axes, {texts.get(name, name): dot for name, dot in pairs.items()}, bold=results.judges[0].name)
    return to_svg(
        axes,
        name_on(results.criterion_id, "agreement"),
        "Each judge's agreement with the person against its balanced accuracy",
    )


def _dot(axes: "Axes", x: float, y: float, results: Results, judge: Entrant) -> None:
    face = INK if results.of(judge.name, "outcome").value == "passed" else "white"
    axes.plot(x, y, "s" if judge.role == "baseline" else "o", color=INK, markerfacecolor=face, markersize=8)


def _numbers(results: Results) -> dict[str, str]:
    """Where names are too many or too long to stand beside their dots, both plots number the judges."""
    names = [judge.name for judge in results.real_judges]
    crowded = len(names) > 8 or any(len(name) > 24 for name in names)
    return {name: str(number) for number, name in enumerate(names, 1)} if crowded else {}


@styled()
def reliability_plot(results: Results, judge: str) -> Markup:
    bins = CalibrationError.of(results.of(judge, "calibration_error")).bins
    said = [one.said / one.weight for one in bins]
    failed = [one.failed / one.weight for one in bins]
    most = max(one.n for one in bins)
    axes = new_axes(3.6)
    axes.plot([0, 1], [0, 1], color=MUTED, linestyle="--", linewidth=1)
    axes.scatter(said, failed, s=[20 + 260 * one.n / most for one in bins], color=ACCENT, clip_on=False)
    axes.set(
        xlim=(-0.04, 1.04), ylim=(-0.06, 1.06), xlabel="Its probability of FAIL", ylabel="Share that the person failed"
    )
    return to_svg(axes, f"reliability-{judge}", f"{judge}'s probabilities against the person's labels")
