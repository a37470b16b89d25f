"""Reading calls back from the journal, and noting what is learnt about them later."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import sqlalchemy as sa

from stamp_dagster.record.journal.ledger import Account, Ledger, of_account
from stamp_dagster.record.journal.schema import balances, replies, reservations, sizes

ANSWERED = reservations.join(replies)
Found = TypeVar("Found")
TRY_STAGE = "try"
"""Of the calls about a made-up draw, which say nothing of what a volume's draws cost."""
TUNE_STAGE = "tune"
"""Of the calls under prompts that are being tried out, which say nothing of what the judge's own costs."""


class MeanCost(NamedTuple):
    """Of the results whose cost is confirmed."""

    calls: int
    nano: float


class KeptSize(NamedTuple):
    call_key: str
    tokens: int | None
    fits: bool | None


def read_journal(record: Path, read: Callable[[Ledger], Found]) -> Found | None:
    """None where there is no journal, since opening a ledger would make one."""
    if not Ledger.exists(record):
        return None
    with Ledger(record) as ledger:
        return read(ledger)


def results(ledger: Ledger, account: Account) -> dict[str, Any]:
    """The reply that settled each call, by the call's key. One stage may need what another has bought."""
    query = sa.select(
        reservations.c.call_key, *replies.c["status", "failure", "headers", "body", "cost_nano"]
    ).select_from(ANSWERED)
    rows = ledger.rows(query.where(of_account(reservations, account), replies.c.is_result))
    return {row.call_key: row for row in rows}


def keys(ledger: Ledger, account: Account, *, is_result: bool) -> set[str]:
    query = sa.select(reservations.c.call_key).select_from(ANSWERED)
    return {
        key for (key,) in ledger.rows(query.where(of_account(reservations, account), replies.c.is_result == is_result))
    }


def mark_results(ledger: Ledger, reservation_ids: Sequence[str], *, is_result: bool) -> None:
    """Whether a rejection settles its call is known only later. The reply and its cost stay as they are."""
    mark = replies.update().where(replies.c.reservation_id == sa.bindparam("one")).values(is_result=is_result)
    if reservation_ids:
        ledger.write(lambda connection: connection.execute(mark, [{"one": one} for one in reservation_ids]))


def dearest_overrun_nano(ledger: Ledger, account: Account) -> int:
    query = sa.select(sa.func.max(replies.c.cost_nano)).select_from(ANSWERED)
    overran = replies.c.cost_nano > reservations.c.reserved_nano
    return int(ledger.rows(query.where(of_account(reservations, account), overran))[0][0] or 0)


def mean_cost_nano(ledger: Ledger, account: Account) -> MeanCost:
    query = sa.select(sa.func.count(), sa.func.avg(replies.c.cost_nano)).select_from(ANSWERED)
    query = query.where(of_account(reservations, account), reservations.c.stage.not_in([TRY_STAGE, TUNE_STAGE]))
    [(calls, mean)] = ledger.rows(query.where(replies.c.is_result, replies.c.confirmed))
    return MeanCost(calls, float(mean or 0))


def results_by_stage(ledger: Ledger, volume: str) -> dict[str, dict[str, int]]:
    """How many results each judge has given, at each stage."""
    groups = (reservations.c.stage, reservations.c.judge)
    query = sa.select(*groups, sa.func.count()).select_from(ANSWERED).group_by(*groups)
    found: dict[str, dict[str, int]] = {}
    for stage, judge, calls in ledger.rows(query.where(reservations.c.volume == volume, replies.c.is_result)):
        found.setdefault(stage, {})[judge] = calls
    return found


def results_but_on(ledger: Ledger, volume: str, stage: str, draws: Collection[str]) -> Counter[str]:
    """How many results each judge has given at this stage, leaving out those about these draws."""
    query = sa.select(reservations.c.judge, reservations.c.draw_id).select_from(ANSWERED)
    rows = ledger.rows(query.where(reservations.c.volume == volume, reservations.c.stage == stage, replies.c.is_result))
    return Counter(judge for judge, draw in rows if draw not in draws)


def tries(ledger: Ledger, account: Account, stage: str | None = None) -> list[Any]:
    """Every try of every call, failed ones included, in order."""
    query = sa.select(reservations, *(column for column in replies.c if column.name != "at")).select_from(ANSWERED)
    query = query.where(reservations.c.stage == stage) if stage else query
    return ledger.rows(query.where(of_account(reservations, account)).order_by(reservations.c.at))


def known_sizes(ledger: Ledger, account: Account) -> dict[str, KeptSize]:
    rows = ledger.rows(sa.select(sizes).where(of_account(sizes, account)))
    return {row.call_key: KeptSize(row.call_key, row.tokens, row.fits) for row in rows}


def keep_sizes(ledger: Ledger, account: Account, counts: Iterable[KeptSize]) -> None:
    """Keep a server's token counts, since it may have to read each prompt to give them."""
    rows = [count._asdict() | account._asdict() for count in counts]

    def keep(connection: sa.Connection) -> None:
        if not connection.execute(sa.select(sizes).where(sizes.c.call_key == rows[0]["call_key"])).first():
            connection.execute(sizes.insert(), rows)

    if rows:
        ledger.write(keep)


def spent_by_volume(ledger: Ledger) -> dict[str, int]:
    """In nano-dollars, from the running balances, so it takes no longer as the journal grows."""
    query = sa.select(balances.c.volume, sa.func.sum(balances.c.spent_nano)).group_by(balances.c.volume)
    return {volume: int(spent) for volume, spent in ledger.rows(query)}
