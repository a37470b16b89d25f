"""Reserving and settling. This is what holds the cap: no call is sent without a committed reservation."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple, Self

import sqlalchemy as sa
from filelock import FileLock, Timeout

from stamp_dagster.core.money import Caps, dollars, nano
from stamp_dagster.record.journal import fencing, reconnect, stores
from stamp_dagster.record.journal.caps import Capped
from stamp_dagster.record.journal.reconnect import Result, reconnecting
from stamp_dagster.record.journal.schema import balances, halts, meta, replies, reservations
from stamp_dagster.record.journal.spare import Spare

JournalRow = dict[str, Any]
CAP = "cap"
OVERRUN = "overrun"
LIFTED = "lifted"


class Account(NamedTuple):
    volume: str
    judge: str


class Settlement(NamedTuple):
    reply: JournalRow
    reserved_nano: int


@dataclass(frozen=True)
class Booking:
    granted: int
    """How many of the wanted reservations were made, from the first. The rest wait, unless there is a ``halt``."""
    halt: str | None
    room_nano: int


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


def of_account(table: sa.Table, account: Account) -> sa.ColumnElement[bool]:
    return (table.c.volume == account.volume) & (table.c.judge == account.judge)


_LOCK = meta.update().values(format=meta.c.format)
_RESERVE = reservations.insert()
_JOURNAL = replies.insert()
_THIS_VOLUME = balances.c.volume == sa.bindparam("this_volume")
_SUMS = sa.select(_THIS_VOLUME.label("here"), balances.c.judge, balances.c.spent_nano, balances.c.held_nano)
_MOVE = (
    balances.update()
    .where(_THIS_VOLUME, balances.c.judge == sa.bindparam("this_judge"))
    .values(
        spent_nano=balances.c.spent_nano + sa.bindparam("spent"), held_nano=balances.c.held_nano + sa.bindparam("held")
    )
)
_LAST_HALT = sa.select(halts).where(halts.c.volume == sa.bindparam("this_volume")).order_by(halts.c.id.desc()).limit(1)


class Ledger:
    def __init__(self, record: Path, *, reconnect_seconds: float | None = None) -> None:
        self._record = record
        self._reconnect_seconds = reconnect.reconnect_seconds() if reconnect_seconds is None else reconnect_seconds
        self._tokens: dict[Account, str] = {}
        self.engine = stores.connect(record)

    @staticmethod
    def exists(record: Path) -> bool:
        """Whether the workspace has a journal, in either store."""
        return stores.sqlite_path(record).exists() or stores.pointer_path(record).exists()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.engine.dispose()

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction that is the only writer, in any process, from its first statement."""
        with self.engine.begin() as connection:
            connection.execute(_LOCK)
            yield connection

    def write(self, work: Callable[[sa.Connection], Result]) -> Result:
        """Do ``work`` as the only writer. It is repeated if the server goes away, even when its commit had landed."""
        return self._reconnecting(self.writing, work)

    def read(self, work: Callable[[sa.Connection], Result]) -> Result:
        return self._reconnecting(self.engine.connect, work)

    def rows(self, query: sa.Executable) -> list[Any]:
        return self.read(lambda connection: list(connection.execute(query)))

    def _reconnecting(
        self, begin: Callable[[], AbstractContextManager[sa.Connection]], work: Callable[[sa.Connection], Result]
    ) -> Result:
        def once() -> Result:
            with begin() as connection:
                return work(connection)

        return reconnecting(self.engine, once, self._reconnect_seconds)

    def lock(self, account: Account) -> FileLock:
        """Whoever makes an account's calls holds this, so no two processes buy the same call."""
        return account_lock(self._record, account)

    def spare(self, account: Account) -> Spare:
        return Spare(self._record, *account)

    def open_account(self, account: Account) -> None:
        """Call this with the account's lock held: a reservation that is still open then has no owner.

        Its reply may have been set aside. If not, it counts as spent until a person reconciles it, since nearly all
        such calls reached the provider.
        """
        unanswered = sa.select(reservations.c.id, reservations.c.reserved_nano).where(
            of_account(reservations, account), ~sa.exists().where(replies.c.reservation_id == reservations.c.id)
        )
        lost = {"is_result": False, "status": 0, "failure": "lost", "headers": "{}", "body": "", "confirmed": False}
        spare = self.spare(account)
        kept = {reply["reservation_id"]: reply for reply in spare.kept()}

        def close_orphans(connection: sa.Connection) -> None:
            if self.engine.name == "postgresql":
                self._tokens[account] = fencing.new_token(connection, *account)
            if connection.execute(sa.select(balances).where(of_account(balances, account))).first() is None:
                connection.execute(balances.insert().values(**account._asdict(), spent_nano=0, held_nano=0))
            orphans = [
                Settlement(kept.get(one) or lost | {"reservation_id": one, "cost_nano": cost, "at": now()}, cost)
                for one, cost in connection.execute(unanswered).all()
            ]
            _settle(connection, account, orphans)

        self.write(close_orphans)
        spare.release()

    def sweep(self, *, but: Account | None = None) -> None:
        """Close the reservations of every account whose process has died."""
        holding = self.rows(sa.select(balances.c.volume, balances.c.judge).where(balances.c.held_nano > 0))
        for account in (Account(*row) for row in holding if tuple(row) != but):
            with suppress(Timeout), self.lock(account).acquire(timeout=0):
                self.open_account(account)

    def book(
        self, account: Account, settled: Sequence[Settlement], wanted: Sequence[JournalRow], caps: Caps, terms: str
    ) -> Booking:
        """In one transaction, journal these replies, then reserve as many of these calls as the caps allow."""
        booking: Booking | None = None

        def once(connection: sa.Connection) -> Booking:
            nonlocal booking
            if account in self._tokens:
                fencing.require_token(connection, *account, self._tokens[account])
            # A booking from an earlier try means that the connection broke at its commit, which may have landed.
            if booking is None or not _landed(connection, settled, wanted[: booking.granted]):
                booking = _book(connection, account, settled, wanted, caps, terms)
            return booking

        return self.write(once)

    def standing_halt(self, volume: str, terms: str) -> str | None:
        return self.read(lambda connection: _standing_halt(connection, volume, terms))

    def halted_volumes(self) -> list[str]:
        """Volumes whose last halt has not been lifted. Whether it still stands depends on its terms."""
        latest = sa.select(sa.func.max(halts.c.id)).group_by(halts.c.volume)
        query = sa.select(halts.c.volume).where(halts.c.id.in_(latest), halts.c.kind != LIFTED)
        return [volume for (volume,) in self.rows(query)]

    def lift(self, volume: str, kind: str) -> None:
        def note(connection: sa.Connection) -> None:
            last = connection.execute(_LAST_HALT, {"this_volume": volume}).first()
            if last and last.kind == kind:
                _note(connection, volume, LIFTED, "", "")

        self.write(note)


def account_lock(record: Path, account: Account) -> FileLock:
    """A file's lock, since one in the database would be lost in a restart while its calls were still in flight."""
    return FileLock(record / "locks" / "calls" / account.volume / account.judge)


def _book(
    connection: sa.Connection,
    account: Account,
    settled: Sequence[Settlement],
    wanted: Sequence[JournalRow],
    caps: Caps,
    terms: str,
) -> Booking:
    _settle(connection, account, settled)
    if overrun := _overrun(account, settled):
        _note(connection, account.volume, OVERRUN, terms, overrun)
    sums = connection.execute(_SUMS, {"this_volume": account.volume}).all()
    capped = [Capped.over(caps.volume, [row for row in sums if row.here])]
    capped += [Capped.over(caps.workspace, sums)] if caps.workspace else []

    paid = any(row["reserved_nano"] for row in wanted)  # Free judges are never halted.
    halt = overrun or (_standing_halt(connection, account.volume, terms) if paid else None)
    granted = taken = 0
    in_flight = any(row.here and row.judge == account.judge and row.held_nano for row in sums)
    for cost in () if halt else (row["reserved_nano"] for row in wanted):
        if cost and (halt := next(filter(None, (one.halt_before(cost) for one in capped)), None)):
            _note(connection, account.volume, CAP, terms, halt)
            break
        alone = not (in_flight or taken)
        if cost and any(one.held + taken + cost > one.may_hold(alone=alone) for one in capped):
            break  # Calls in flight will settle for less than they hold, and leave room.
        granted += 1
        taken += cost
    if granted:
        connection.execute(_RESERVE, [row | {"at": now()} for row in wanted[:granted]])
        add_to_balance(connection, account, spent=0, held=taken)
    return Booking(granted, halt, min(nano(one.cap.usd * one.cap.halt_at) - one.spent for one in capped))


def _landed(connection: sa.Connection, settled: Sequence[Settlement], granted: Sequence[JournalRow]) -> bool:
    """A transaction lands whole or not at all, so one of its rows tells."""
    rows = [reservations.c.id == row["id"] for row in granted[:1]]
    rows += [replies.c.reservation_id == one.reply["reservation_id"] for one in settled[:1]]
    return bool(rows and connection.scalar(sa.select(sa.exists().where(rows[0]))))


def add_to_balance(connection: sa.Connection, account: Account, *, spent: int, held: int) -> None:
    connection.execute(
        _MOVE, {"this_volume": account.volume, "this_judge": account.judge, "spent": spent, "held": held}
    )


def _settle(connection: sa.Connection, account: Account, settled: Sequence[Settlement]) -> None:
    if settled:
        connection.execute(_JOURNAL, [one.reply for one in settled])
        spent = sum(one.reply["cost_nano"] for one in settled)
        freed = sum(one.reserved_nano for one in settled)
        add_to_balance(connection, account, spent=spent, held=-freed)


def _overrun(account: Account, settled: Sequence[Settlement]) -> str | None:
    for reply, reserved in settled:
        if reply["cost_nano"] > reserved:
            return (
                f"A reply from {account.judge} cost {dollars(reply['cost_nano'] / 1e9)}, more than the "
                f"{dollars(reserved / 1e9)} reserved for it. Check the price in its file, then try again."
            )
    return None


def _standing_halt(connection: sa.Connection, volume: str, terms: str) -> str | None:
    """A halt stands until it is lifted, or until its terms (the caps and the volume's files) change."""
    last = connection.execute(_LAST_HALT, {"this_volume": volume}).first()
    return last.reason if last and last.kind != LIFTED and last.terms == terms else None


def _note(connection: sa.Connection, volume: str, kind: str, terms: str, reason: str) -> None:
    connection.execute(halts.insert().values(volume=volume, kind=kind, terms=terms, reason=reason, at=now()))
