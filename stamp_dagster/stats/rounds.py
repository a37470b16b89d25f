"""Draws a labelling round, and gives every draw its exact chance of being in this round or an earlier one."""

import hashlib
from collections.abc import Collection, Mapping
from math import floor, fsum
from typing import NamedTuple

from stamp_dagster.stats.sampling import seeded_order

_ROUNDING = 1e-9


class DrawnRound(NamedTuple):
    draws: list[str]
    """In the order to show them."""
    chances: dict[str, float]
    """Each of the volume's draws' chance over all rounds so far."""


def sample_round(
    items: Mapping[str, str],
    *,
    flagged: Collection[str],
    size: int,
    enrichment: float,
    seed: int,
    number: int = 1,
    chances: Mapping[str, float] | None = None,
    taken: Collection[str] = (),
    free: Collection[str] = (),
) -> DrawnRound:
    """Draw one round.

    ``items`` gives each draw's item. ``chances`` and ``taken`` come from the earlier rounds. A ``free`` draw
    is sampled like any other, but is not counted in ``size``.

    A stratum's rate depends on the earlier chances and never on which draws were in fact taken. That is what
    makes ``1 - (1 - before) * (1 - rate)`` exact. Its price is that a round has only about ``size`` draws if
    the strata have changed since the last one.
    """
    before = dict(chances or {})
    flagged = set(flagged)
    taken = set(taken)
    free = set(free)
    left = [
        fsum(1 - before.get(draw, 0.0) for draw in items if (draw in flagged) == stratum and draw not in free)
        for stratum in (False, True)
    ]
    rates = _rates(left[0], left[1], size, enrichment)

    purpose = f"round {number}"
    rank = {item: place for place, item in enumerate(seeded_order(set(items.values()), seed, f"{purpose} items"))}
    pools: dict[tuple[bool, bool], list[str]] = {}
    for draw in sorted(seeded_order(items.keys() - taken, seed, purpose), key=lambda one: rank[items[one]]):
        pools.setdefault((draw in flagged, draw in free), []).append(draw)
    chosen = [
        draw
        for key, pool in pools.items()
        for draw in _every_nth(pool, rates[key[0]], _uniform(f"{seed}\0{purpose}\0{key}"))
    ]
    after = {draw: 1 - (1 - before.get(draw, 0.0)) * (1 - rates[draw in flagged]) for draw in items}
    return DrawnRound(seeded_order(chosen, seed, f"{purpose} shown"), before | after)


def _rates(plain: float, flagged: float, size: int, enrichment: float) -> tuple[float, float]:
    """The chance of a plain draw and of a flagged one, given how many of each are expected to be left."""
    if size >= plain + flagged - _ROUNDING:
        return 1.0, 1.0
    if min(plain, flagged) < _ROUNDING:
        return (size / (plain + flagged),) * 2
    share = floor(size * plain / (plain + enrichment * flagged) + _ROUNDING)
    from_flagged = min(size - min(max(share, 1), size - 1, plain), flagged)
    return _whole((size - from_flagged) / plain), _whole(from_flagged / flagged)


def _whole(rate: float) -> float:
    return 1.0 if rate > 1 - _ROUNDING else rate


def _every_nth(pool: list[str], rate: float, start: float) -> list[str]:
    """Systematic sampling. An item's draws stand together in the pool, so few of them are taken at once."""
    return [draw for n, draw in enumerate(pool) if floor(start + (n + 1) * rate) > floor(start + n * rate)]


def _uniform(key: str) -> float:
    return (int.from_bytes(hashlib.sha256(key.encode()).digest()[:3]) + 0.5) / 2**24
