"""Caps, and dollars as whole nano-dollars so that sums are exact."""

from dataclasses import dataclass

from pydantic import Field

from stamp_dagster.core.section import ConfigSection

MOST_USD = 1e9


def nano(usd: float) -> int:
    return round(min(usd, MOST_USD) * 1e9)


def dollars(usd: float) -> str:
    return f"${usd:,.2f}" if usd >= 1 or usd == round(usd, 2) else f"${usd:.{4 if usd >= 0.001 else 6}f}"


class WorkspaceBudget(ConfigSection):
    """``resources/budget.toml``."""

    cap_usd: float | None = Field(None, ge=0, le=MOST_USD)
    """The most that all calls of all volumes, and drift checks, may cost."""
    halt_at: float = Field(0.95, gt=0, le=1)
    """The share of that cap at which they halt."""


@dataclass(frozen=True)
class Cap:
    usd: float
    halt_at: float
    file: str
    """Where to raise it."""


@dataclass(frozen=True)
class Caps:
    volume: Cap
    workspace: Cap | None = None
