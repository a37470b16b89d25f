"""What plots are drawn with: SVG that reads without colour and has the same bytes every time.

matplotlib is slow to import, so it is imported only once a plot is drawn.
"""

import io
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup, escape

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

INK = "#1b1f24"
MUTED = "#5f6b76"
ACCENT = "#0b5cad"
STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10.5,
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
# Inches. Margins are reckoned from the labels' lengths, because matplotlib's layout engines draw everything twice.
WIDTH = 5.0
TOP = 0.24
BOTTOM = 0.55
RIGHT = 0.16
LETTER = 0.088
XY = tuple[float, float]


class _Beside(NamedTuple):
    """Where a name stands from its dot, in points."""

    shift: XY
    alignment: str


@contextmanager
def styled() -> Iterator[None]:
    """Decorates a function that draws, since matplotlib reads its settings from the first line to the last."""
    from matplotlib import rc_context

    with rc_context(STYLE):
        yield


def new_axes(height: float) -> "Axes":
    from matplotlib.figure import Figure

    return Figure(figsize=(WIDTH, height)).add_subplot()


def in_percent(axis: "Axis", decimals: int | None = None) -> None:
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(1, decimals=decimals))


def tick_label(name: str) -> str:
    return textwrap.fill(name, 18, max_lines=2, placeholder="...")


def dot_labels(axes: "Axes", dots: Mapping[str, XY], bold: str = "") -> None:
    """Name each dot, once the axes have their limits."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    width = 72 * (WIDTH - 1)
    height = 72 * (axes.figure.bbox.height / axes.figure.dpi - TOP - BOTTOM)
    points = {
        name: ((x - left) / (right - left) * width, (y - bottom) / (top - bottom) * height)
        for name, (x, y) in dots.items()
    }
    for name, (shift, side) in _label_offsets(points, width).items():
        weight = "bold" if name == bold else "normal"
        axes.annotate(name, dots[name], shift, textcoords="offset points", ha=side, weight=weight)


def _label_offsets(points: dict[str, XY], right: float) -> dict[str, _Beside]:
    """Put each name beside its dot, where it covers no dot and no earlier name. One with no room is left out."""
    taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in points.values()]
    offsets: dict[str, _Beside] = {}
    for name, (x, y) in points.items():
        wide = 72 * LETTER * len(name)
        beside = [(dx, dy, side) for dy in (4, -11) for dx, side in ((7, "left"), (-7 - wide, "right"))]
        for dx, dy, side in (*beside, (-wide / 2, 8, "center"), (-wide / 2, -16, "center")):
            x0 = x + dx
            y0 = y + dy - 2
            x1 = x + dx + wide
            y1 = y + dy + 9
            if 0 <= x0 <= right - wide and not any(x0 < c and a < x1 and y0 < d and b < y1 for a, b, c, d in taken):
                taken.append((x0, y0, x1, y1))
                offsets[name] = _Beside((dx + wide * {"left": 0, "center": 0.5, "right": 1}[side], dy), side)
                break
    return offsets


def to_svg(axes: "Axes", name: str, description: str) -> Markup:
    from matplotlib import rc_context

    buffer = io.StringIO()
    canvas = axes.get_figure(root=True)
    assert canvas is not None
    ticks = axes.yaxis.get_major_formatter().format_ticks(list(axes.get_yticks()))
    letters = max((len(line) for tick in ticks for line in tick.splitlines()), default=0)
    left = 0.2 + LETTER * letters + 0.22 * bool(axes.get_ylabel())
    height = canvas.get_figheight()
    canvas.subplots_adjust(left / WIDTH, BOTTOM / height, 1 - RIGHT / WIDTH, 1 - TOP / height)
    with rc_context({"svg.hashsalt": name}), warnings.catch_warnings():
        # The browser draws the text, so a glyph that matplotlib's font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        canvas.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    body = buffer.getvalue().partition("<svg")[2].replace(' target="_blank"', "")
    body = re.sub(r'<g id="[\w.]+_\d+"', "<g", body)  # These ids would repeat on a page of several plots.
    return Markup(f'<svg role="group" aria-label="{escape(description)}"{body}')
