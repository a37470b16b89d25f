"""How numbers are printed. This is the only place that rounds them."""

from stamp_dagster.core.figures import Figure
from stamp_dagster.stats.paired import ALPHA

NOT_MEASURED = "not measured"


def decimal(value: float | None, digits: int = 3) -> str:
    return NOT_MEASURED if value is None else f"{value:z.{digits}f}"


def score(figure: Figure) -> str:
    return decimal(figure["value"])


def interval(figure: Figure) -> str:
    if figure.low is None:
        return NOT_MEASURED if _lacks_its_interval(figure) else ""
    digits = 0 if isinstance(figure.value, int) else 3
    return f"{decimal(figure.low, digits)} to {decimal(figure.high, digits)}"


def _lacks_its_interval(figure: Figure) -> bool:
    return figure.low is None and figure.value is not None and bool(figure.get("single_item"))


def with_interval(figure: Figure) -> str:
    if _lacks_its_interval(figure):
        return f"{score(figure)} (interval {NOT_MEASURED})"
    return score(figure) if figure.low is None else f"{score(figure)} ({interval(figure)})"


def out_of(figure: Figure) -> str:
    return NOT_MEASURED if figure.value is None else f"{figure.value:,} of {figure.n:,}"


def told_apart(value: float, bar: float) -> tuple[str, str]:
    """Print a value and its bar with enough digits that 0.6996 does not seem to reach 0.70."""
    digits = next((n for n in range(3, 10) if decimal(value, n) != decimal(bar, n)), 3)
    return decimal(value, digits), decimal(bar, digits)


def p_value(p: float) -> str:
    """Never rounded to the 0.05 that it is compared with."""
    return "<0.001" if p < 0.001 else told_apart(p, ALPHA)[0]
