"""What has been spent, and reconciling calls whose cost is not confirmed."""

from typing import NamedTuple

import pandas as pd
import sqlalchemy as sa

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.money import nano
from stamp_dagster.record.journal.ledger import CAP, Account, Ledger, add_to_balance, now
from stamp_dagster.record.journal.schema import reconciliations, replies, reservations

RECONCILED = "reconciled"
_KEYS = ["volume", "judge", "stage"]
_SUMS = ["calls", "spent_nano", "unconfirmed_calls", "unconfirmed_nano"]


class Reconciled(NamedTuple):
    calls: int
    assumed_nano: int


def spending(ledger: Ledger, volume: str | None = None) -> pd.DataFrame:
    """Calls and nano-dollars by volume, judge and stage. A reconciliation is a stage of its own."""
    ledger.sweep()
    return ledger.read(lambda connection: _spending(connection, volume))


def _spending(connection: sa.Connection, volume: str | None) -> pd.DataFrame:
    doubtful = ~replies.c.confirmed
    groups = [reservations.c[key] for key in _KEYS]
    calls = (
        sa.select(
            *groups,
            sa.func.count(),
            sa.func.sum(replies.c.cost_nano),
            sa.func.sum(sa.case((doubtful & (replies.c.cost_nano > 0), 1), else_=0)),
            sa.func.sum(sa.case((doubtful, replies.c.cost_nano), else_=0)),
        )
        .select_from(reservations.join(replies))
        .group_by(*groups)
    )
    corrections = sa.select(reconciliations)
    if volume is not None:
        calls = calls.where(reservations.c.volume == volume)
        corrections = corrections.where(reconciliations.c.volume == volume)
    rows = [tuple(row) for row in connection.execute(calls)]
    rows += [
        (one.volume, one.judge, RECONCILED, 0, one.billed_nano - one.assumed_nano, -one.calls, -one.assumed_nano)
        for one in connection.execute(corrections)
    ]
    table = pd.DataFrame(rows, columns=_KEYS + _SUMS).astype(dict.fromkeys(_SUMS, "int64"))
    return table.groupby(_KEYS, as_index=False).sum()


def reconcile(ledger: Ledger, account: Account, billed_usd: float, by: str) -> Reconciled:
    """Replace the assumed cost of an account's unconfirmed calls."""
    ledger.sweep()
    with ledger.writing() as connection:
        table = _spending(connection, account.volume)
        own = table[table["judge"] == account.judge]
        calls = int(own["unconfirmed_calls"].sum())
        assumed = int(own["unconfirmed_nano"].sum())
        if not calls:
            raise InputError(f"{account.judge} has no unconfirmed call in {account.volume}. See `stamp budget`.")
        entry = {"calls": calls, "assumed_nano": assumed, "billed_nano": nano(billed_usd), "by": by, "at": now()}
        connection.execute(reconciliations.insert().values(**account._asdict(), **entry))
        add_to_balance(connection, account, spent=nano(billed_usd) - assumed, held=0)
    for volume in ledger.halted_volumes():  # The workspace's cap may have halted others too.
        ledger.lift(volume, CAP)
    return Reconciled(calls, assumed)
