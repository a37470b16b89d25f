"""Checks an adjudication's settled labels against what its two labellers say now."""

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from stamp_dagster.core.errors import quote

REOPENED = "reopened"
"""Takes the place of a settled verdict that no longer holds, so that an adjudication of it is reopened too."""

VerdictsByDraw = Mapping[str, str | None]


@dataclass(frozen=True)
class SettlementReview:
    reopened: list[str]
    """Adjudicating again would not give these draws their settled label."""
    caveats: list[str]


def review_settlement(
    volume: str,
    name: str,
    between: tuple[str, ...],
    ruled: Collection[str],
    verdicts: Mapping[str, VerdictsByDraw],
    public: Collection[str],
) -> SettlementReview:
    """A ruling is made without seeing the two labels, so it holds for as long as they differ, whichever way round."""
    settled = verdicts[name]
    first, second = (verdicts.get(one, {}) for one in between)
    shared = first.keys() & second.keys()
    reopened = []
    for draw, verdict in settled.items():
        now = {one[draw] for one in (first, second) if draw in one}
        still_agree = draw in shared and len(now) == 1
        if now - {verdict} and (still_agree or draw not in ruled):
            reopened.append(draw)
    unbacked = settled.keys() - shared - set(reopened)
    later = shared - settled.keys()
    pair = " and ".join(between)
    again = shlex.join(["stamp", "label", "adjudicate", volume, *between, "--by", name])
    # Warnings are published, and a held-out draw's id is not.
    named = [draw for draw in reopened if draw in public]
    caveats = []
    if reopened:
        which = f"{len(reopened):,}: {some_ids(named)}" if named else f"{len(reopened):,}"
        caveats.append(
            f"labels by {pair} have changed since {name} settled them. Those draws are reopened, and left out of "
            f"{name}'s labels ({which}). Run `{again}`, and rule on what is then disputed."
        )
    if unbacked:
        caveats.append(
            f"some of {name}'s draws no longer have both of the labels that it settled ({len(unbacked):,}). They "
            "stand as they were settled."
        )
    if later:
        caveats.append(
            f"{pair} have labelled more draws since {name} settled them ({len(later):,}). To take those in, run "
            f"`{again}`."
        )
    return SettlementReview(reopened, caveats)


def some_ids(ids: list[str]) -> str:
    return ", ".join(map(quote, ids[:5])) + (f" and {len(ids) - 5:,} more" if ids[5:] else "")
