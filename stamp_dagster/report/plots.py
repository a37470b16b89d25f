"""What plots are drawn with: SVG that reads without colour and has the same bytes every time.

matplotlib is slow to import, so it is imported only once a plot is drawn.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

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
