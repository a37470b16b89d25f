"""Tables of what is spent, and of what is still to be spent."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

import pandas as pd

from stamp_dagster.core.money import dollars
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.study_report import FigureStyle, Material, StudyReport
from stamp_dagster.report.tables import Cell, Table


def ledger_table(spending: pd.DataFrame) -> Table:
    rows = (
        (volume, judge, stage, f"{calls:,}", dollars(spent / 1e9), f"{doubtful:,}")
        for volume, judge, stage, calls, spent, doubtful, _ in spending.to_numpy()
    )
    return Table.of("ledger", "Spending", ["Volume", "Judge", "Stage", "Calls", "Spent", "Unconfirmed calls"], rows)


def estimate_tables(estimates: Sequence[Any]) -> list[Table]:
    def calls(one: Any) -> list[object]:
        likely = dollars(one.likely_usd) + (" (from its replies)" if one.from_replies and one.likely_usd else "")
        count = "none: its trial ends first" if one.ends_early else f"{one.calls:,}"
        return [one.judge, count, likely, dollars(one.worst_usd)]

    def unseen(one: Any) -> list[object]:
        cuts = [one.fit[name].value if one.fit else "" for name in ("cut_by_us", "needless", "cut_by_model", "exact")]
        return [one.judge, one.withheld, *cuts]

    about_unseen = (
        "A draw is an answer. It is withheld if it is held out and the judge's data terms don't allow it, and cut if "
        "the judge would see only part. We cut by shorten_to_chars, which is needless if the model could read it all. "
        "A draw's tokens are counted exactly where there is a tokenizer, and else estimated."
    )
    about_calls = (
        "The calls are those of a judge that goes through every step, before any second attempts. "
        "Calls that only count tokens are free, and left out."
    )
    of_unseen = ["Judge", "Withheld", "Our cuts", "Needless", "Model's cuts", "Counted exactly"]
    of_calls = ["Judge", "Calls to make", "Likely cost", "Worst case"]
    return [
        Table.of("unseen", "Draws that a judge would not see whole", of_unseen, map(unseen, estimates), about_unseen),
        Table.of("estimate", "Still to come", of_calls, map(calls, estimates), about_calls),
    ]


def about_exposure(estimates: Sequence[Any], room_usd: float) -> Iterator[str]:
    """What a wrong price could cost, and whether a key's own limit would end it. ``room_usd`` is left under the cap."""
    paid = [one for one in estimates if one.at_once]
    if not paid:
        return
    reserved = round(min(sum(one.at_once_usd for one in paid), room_usd), 9)
    yield (
        f"Exposure: up to {sum(one.at_once for one in paid):,} paid calls can be in flight at once, reserving up to "
        f"{dollars(reserved)}. If a service bills more than the price in a judge's file, their excess can pass the "
        f"cap: by up to {dollars(9 * reserved)} at ten times the price. A lower concurrency makes that smaller."
    )
    for limit in dict.fromkeys(one.key_limit_usd for one in paid):
        key = f"The key of {', '.join(one.judge for one in paid if one.key_limit_usd == limit)}"
        left = f"the {dollars(room_usd)} left under the cap"
        if limit is None:
            yield f"{key} has no limit that can be read from here. A limit at the service is the only hard bound."
        elif limit == inf:
            yield f"{key} has no limit of its own. Set one at the service: it is the only hard bound."
        elif limit > room_usd:
            yield f"{key} can still spend {dollars(limit)}, which is {dollars(limit - room_usd)} more than {left}."
        else:
            yield f"{key} can still spend {dollars(limit)}, within {left}. Its service stops it there."


def _cost(material: Material) -> ReportSection | None:
    spend = material.results.figures.get("spend/usd")
    if not (spend and spend.n):
        return None
    rows: list[list[object]] = [[judge, stage, f"{n:,}", dollars(usd)] for judge, stage, n, usd in spend["lines"]]
    rows.append(["All", "", f"{spend.n:,}", Cell(dollars(spend["value"]), "spend/usd")])
    note = said = ""
    if doubtful := spend["unconfirmed_usd"]:
        note = f"Of this, {dollars(doubtful)} is the worst case of calls whose bill is not confirmed."
        said = f"Of this, {dollars(doubtful)} is unconfirmed, and counted at its worst case."
    table = Table.of("cost", "Cost", ["Judge", "Stage", "Calls", "Spent"], rows, note)
    return ReportSection("spending", "What it cost", [table, said], "Cost")


REPORT = StudyReport(
    sections={110: _cost},
    figure_styles={"spend": FigureStyle(value=lambda spend: dollars(spend["value"]))},
)
