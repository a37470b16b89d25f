"""Commits a judge's reservations and replies in groups, off the event loop."""

import asyncio
import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import sqlalchemy as sa

from stamp_dagster.calls.file_watch import FileWatch
from stamp_dagster.calls.stops import Stop, StopKind
from stamp_dagster.core.errors import StampError, StoppedError
from stamp_dagster.core.money import Caps
from stamp_dagster.core.study import Study
from stamp_dagster.record.journal.ledger import Account, Booking, JournalRow, Ledger, Settlement
from stamp_dagster.record.journal.reconnect import driver_message
from stamp_dagster.record.journal.spare import Spare

POLL_SECONDS = 0.05
SWEEP_SECONDS = 1.0


def halt_terms(study: Study, caps: Caps) -> str:
    return hashlib.sha256(repr((study.fingerprint, caps)).encode()).hexdigest()


class _Wanted(NamedTuple):
    reservation: JournalRow
    granted: asyncio.Future[bool]


@dataclass
class Bookkeeper:
    """A reservation is committed no earlier than the replies handed in before it, and after a look at the files.

    So a worker that hands in a reply and then reserves sends nothing more until that reply is on disk.
    """

    ledger: Ledger
    account: Account
    study: Study
    files: FileWatch
    spare: Spare

    def __post_init__(self) -> None:
        self._settled: list[Settlement] = []
        self._wanted: list[_Wanted] = []
        self._work = asyncio.Event()
        self._closing = self._journal_failed = False
        self._swept = time.monotonic()
        self._halt_terms = cache(partial(halt_terms, self.study))
        self.stopped: Stop | None = None
        self.error: StampError | None = None
        """To be raised once the calls in flight have settled."""
        self.room_nano = 0

    async def reserve(self, reservation: JournalRow) -> bool:
        """Wait until the call is reserved. False if it must not be sent."""
        if self.stopped:
            return False
        granted: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._wanted.append(_Wanted(reservation, granted))
        self._work.set()
        return await granted

    def settle(self, settlement: Settlement) -> None:
        self._settled.append(settlement)
        self._work.set()

    def stop(self, stop: Stop) -> None:
        """Reserve nothing more. Replies are still taken."""
        self._note(stop)
        self._work.set()

    def _note(self, stop: Stop) -> None:
        """The first reason stands. But an outage must not resume by itself past a halt or an interrupt after it."""
        if self.stopped is None:
            self.stopped = stop
        elif self.stopped.kind is StopKind.OUTAGE:
            self.stopped = Stop(stop.kind, self.stopped.reason)

    def close(self) -> None:
        self._closing = True
        self._work.set()

    async def run(self) -> None:
        while self._settled or not self._closing:
            with suppress(TimeoutError):  # Room may come from another process, which can't wake us.
                async with asyncio.timeout(POLL_SECONDS if self._wanted else None):
                    await self._work.wait()
            self._work.clear()
            await self._commit()

    async def _commit(self) -> None:
        settled = self._settled
        self._settled = []
        wanted = [] if self.stopped else [one.reservation for one in self._wanted]
        granted = 0
        if settled or wanted:
            booking = await asyncio.to_thread(self._book, settled, wanted)
            granted = booking.granted
            self.room_nano = booking.room_nano
            if booking.halt:
                self._note(Stop(StopKind.HALT, booking.halt))
            if self.error:
                self._note(Stop(StopKind.ACCOUNT, str(self.error)))
        answered = len(self._wanted) if self.stopped else granted
        for place, one in enumerate(self._wanted[:answered]):
            one.granted.set_result(place < granted)
        del self._wanted[:answered]

    def _book(self, settled: list[Settlement], wanted: list[JournalRow]) -> Booking:
        """It raises nothing, since that would cancel calls which are already paid for."""
        try:
            if wanted:
                self.files.look()
        except StampError as error:
            self.error = error
            wanted = []
        if not self._journal_failed:
            try:
                return self._journal(settled, wanted)
            except StoppedError as error:  # PostgreSQL stayed away.
                self.error = error
            except (sa.exc.DBAPIError, OSError) as error:
                fault = error if isinstance(error, OSError) else driver_message(error)
                self.error = StoppedError(
                    f"The journal can't be written ({fault}), so nothing more is sent. Free some space or mend that, "
                    "and try again: the paid replies that were set aside are then taken up."
                )
            self._journal_failed = True
        with suppress(OSError):  # What can't be kept even there counts as lost, at its worst case.
            self.spare.keep(one.reply for one in settled)
        return Booking(0, None, 0)

    def _journal(self, settled: list[Settlement], wanted: list[JournalRow]) -> Booking:
        if wanted and not settled and time.monotonic() - self._swept > SWEEP_SECONDS:
            self.ledger.sweep(but=self.account)  # The room that these wait for may be held by a dead process.
            self._swept = time.monotonic()
        caps = self.files.caps
        return self.ledger.book(self.account, settled, wanted, caps, self._halt_terms(caps))
