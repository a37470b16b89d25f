"""Sends the calls that the journal lacks: reserve, send, journal, and back off on a passing fault."""

import asyncio
import json
import random
import uuid
from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from time import monotonic
from typing import NamedTuple

from stamp_dagster.calls import costs
from stamp_dagster.calls.bookkeeper import Bookkeeper
from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.calls.exchange import RawReply, ReplyReading, Request
from stamp_dagster.calls.faults import describe_fault
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.pacer import Pacer
from stamp_dagster.calls.rejections import PROBE, REJECTED, Rejection, Rejections
from stamp_dagster.calls.stops import NONE_ANSWERED, Stop, StopKind, all_rejected, long_wait, not_own_hardware, outage
from stamp_dagster.calls.watcher import INTERRUPTED, TICK_SECONDS, Progress, Watcher
from stamp_dagster.core.errors import quote
from stamp_dagster.core.money import dollars
from stamp_dagster.record.journal.ledger import Account, Settlement, now

FIRST_CALLS = 5
"""One call goes alone, and then these few, so that a bad key or a wrong price costs little."""
FAILURES_IN_A_ROW = 8
LONGEST_WAIT_SECONDS = 120
FAILURES_TOLD = 3


@dataclass(frozen=True, slots=True)
class PricedCall:
    cell: GradingCell
    key: str
    reserved_nano: int
    likely_nano: int


class _SentTry(NamedTuple):
    place: int
    """In the order of sending."""
    reservation: str
    reply: RawReply
    reading: ReplyReading

    @property
    def is_result(self) -> bool:
        """A rejection may become one later."""
        return self.reading.action == "keep" and self.reading.cause != REJECTED

    def described(self, cell: GradingCell) -> str:
        return describe_fault(self.reply, public=not cell.held_out)


@dataclass
class Sender:
    account: Account
    judge: Judge
    request_of: Callable[[GradingCell], Request]
    bookkeeper: Bookkeeper
    watcher: Watcher
    progress: Progress

    def __post_init__(self) -> None:
        # In order, so that a commit adds to one page of each index and not to a page for each call.
        batch = uuid.uuid4().hex[:24]
        self._reservations = (f"{batch}{number:08x}" for number in count())
        self._halting = asyncio.Event()
        self._quiet_until = 0.0
        self._pacer = Pacer(self.judge.concurrency)
        self._failures_in_a_row = self._results = self._unconfirmed = 0
        self._places = count()
        self._details = count()
        self._rejections = Rejections()
        self._in_flight: set[asyncio.Timeout] = set()
        self._answered: PricedCall | None = None
        self._given_up: Collection[str] = ()
        self.failed: dict[str, str] = {}
        """The cause of each call that used up its tries or was rejected, by its key."""
        self.readings: dict[str, ReplyReading] = {}
        """What each result says, by its call's key."""
        self.bad_key: str | None = None
        self.hosted = False
        """A reply showed that the judge is not on the user's own hardware, as its file says."""

    @property
    def rejected_for_good(self) -> list[str]:
        """The reservations of rejections that are their draws' results. After a stop, all are asked again."""
        return [] if self.bookkeeper.stopped else [one.reservation for one in self._rejections.all]

    async def send(
        self, calls: Sequence[PricedCall], *, answered: PricedCall | None, given_up: Collection[str]
    ) -> None:
        """``answered`` is a call that the service has taken before, and ``given_up`` the draws known to fail."""
        queue = deque(calls)
        workers = self.judge.concurrency
        self._answered = answered
        self._given_up = given_up
        async with asyncio.TaskGroup() as group:
            group.create_task(self.bookkeeper.run())
            ticker = group.create_task(self._tick())
            await self._call(queue.popleft())
            await self._work(queue, min(workers, FIRST_CALLS - 1), until=FIRST_CALLS)
            self._project(calls, len(queue))
            await self._work(queue, workers, until=len(calls))
            await self._probe()
            self.bookkeeper.close()
            ticker.cancel()
        self.watcher.show(self.progress)
        if self._unconfirmed:
            self.watcher.warn(
                f"{self.judge.name}: {self._unconfirmed:,} of its replies gave no cost or token counts that can be "
                "trusted, so they count at their worst case. `stamp budget` says how to record the real bill."
            )

    async def _work(self, queue: deque[PricedCall], workers: int, *, until: int) -> None:
        """Keep this many calls in flight until there are that many results, pausing to look into rejections."""
        in_flight = 0
        pausing = False

        def wanted() -> bool:
            return bool(queue) and not self.bookkeeper.stopped and self._results + in_flight < until

        async def worker() -> None:
            nonlocal in_flight, pausing
            while wanted() and not (pausing := pausing or self._rejections.too_many):
                in_flight += 1
                await self._call(queue.popleft())
                in_flight -= 1

        while wanted():
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(worker())
            pausing = False
            if self._rejections.too_many:
                await self._probe()

    async def _probe(self) -> None:
        """Repeat a call that was answered. Unless that is answered again, the rejections in doubt stop the judge."""
        if self._rejections.in_doubt and self._answered:
            await self._send(replace(self._answered, key=self._answered.key + PROBE))
            self._rejections.allow_more()
        if (doubts := self._rejections.in_doubt) and not self.bookkeeper.stopped:
            shown = max(doubts, key=lambda one: one.public)
            self._tell(shown.draw_id, shown.description)
            self.bookkeeper.stop(all_rejected(self.account))

    async def _tick(self) -> None:
        told = False
        while True:
            if self.watcher.interrupted:
                self.bookkeeper.stop(Stop(StopKind.INTERRUPT, INTERRUPTED))
            if self.bookkeeper.stopped:
                self._halting.set()
            while self.watcher.abandoning.is_set() and self._in_flight:
                self._in_flight.pop().reschedule(0)
            if self.watcher.interrupted and self._in_flight and not told:
                told = True
                self.watcher.warn(
                    f"Waiting up to {self.judge.file.timeout_seconds:g} s for the calls to {self.judge.name} that are "
                    f"in flight ({len(self._in_flight):,}), so that their replies are kept. Press Ctrl-C again to stop "
                    "now: they then count at their worst case, and the next run repeats them."
                )
            self.watcher.show(self.progress)
            await asyncio.sleep(TICK_SECONDS)

    async def _call(self, call: PricedCall) -> None:
        if (last := await self._send(call)) is None:
            return
        cell = call.cell
        reading = last.reading
        self.progress.done += 1
        self.watcher.replied.set()
        if last.is_result:
            self._results += 1
            self._failures_in_a_row = 0
            self.readings[call.key] = reading
            if last.reply.detail:
                if next(self._details) < FAILURES_TOLD:
                    self._tell(cell.draw_id, last.described(cell))
            elif self._results == FIRST_CALLS and not self._answered:  # A setting can make every prompt "too long".
                self._tell(cell.draw_id, f"{last.described(cell)}. {NONE_ANSWERED}")
            return
        self.failed[call.key] = reading.cause or "outage"
        description = last.described(cell)
        if reading.cause == REJECTED:
            self._rejections.add(Rejection(last.place, last.reservation, cell.draw_id, not cell.held_out, description))
        elif cell.draw_id not in self._given_up:
            if len(self.failed) - len(self._rejections.all) <= FAILURES_TOLD:
                self._tell(cell.draw_id, description)
            self._failures_in_a_row += 1
            if self._failures_in_a_row >= FAILURES_IN_A_ROW:
                self.bookkeeper.stop(outage(self.judge.name))

    async def _send(self, call: PricedCall) -> _SentTry | None:
        """The call's last try, or None if the judge has stopped."""
        request = self.request_of(call.cell)
        last = None
        for tried in range(self.judge.file.max_tries):
            backoff = self.judge.file.backoff_seconds * 2 ** (tried - 1) * random.uniform(1, 1.5) if tried else 0
            await self._pause(min(backoff, LONGEST_WAIT_SECONDS))
            await self.judge.rate_limit.before_reserving(self._pause)
            if (last := await self._try(call, request)) is None:
                return None
            reading = last.reading
            wait = reading.retry_after_seconds or 0
            if reading.action == "bad_key":
                self.bad_key = reading.message
            elif reading.action == "stop" and not self.bookkeeper.stopped:
                self._tell(call.cell.draw_id, last.described(call.cell))
            if reading.action in ("stop", "bad_key"):
                self.bookkeeper.stop(Stop(StopKind.ACCOUNT, reading.message))
                return None
            if wait > LONGEST_WAIT_SECONDS:
                self.bookkeeper.stop(long_wait(self.judge.name, wait))
                return None
            self._quiet_until = max(self._quiet_until, monotonic() + wait)  # It binds every worker.
            if reading.action == "keep" or reading.cost_usd:  # A fault that is billed is not bought twice in a run.
                break
        return last

    def _tell(self, draw_id: str, description: str) -> None:
        self.watcher.tell(f"{self.judge.name}, draw {quote(draw_id)}: {description}.")

    async def _pause(self, seconds: float) -> bool:
        """False if the judge has stopped."""
        until = monotonic() + seconds
        while not self.bookkeeper.stopped and (left := max(until, self._quiet_until) - monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._halting.wait(), left)
        return not self.bookkeeper.stopped

    async def _try(self, call: PricedCall, request: Request) -> _SentTry | None:
        """One try, or None if it may not be sent."""
        cell = call.cell
        reservation = next(self._reservations)
        row = {
            "id": reservation,
            "call_key": call.key,
            **self.account._asdict(),
            "stage": self.progress.stage,
            "draw_id": cell.draw_id,
            "variant": cell.journal_variant,
            "repeat": cell.repeat,
            "attempt": cell.attempt,
            "reserved_nano": call.reserved_nano,
        }
        if not await self.bookkeeper.reserve(row):
            return None
        async with self._pacer.turn():
            await self.judge.rate_limit.before_sending()
            place = next(self._places)
            reply = await self._ask(request)
        reading = self.judge.read(request, reply)
        done = _SentTry(place, reservation, reply, reading)
        self._journal(call, request, done)
        if reading.answered:
            self._rejections.note_answer(place)
            if not call.key.endswith(PROBE):
                self._answered = min(self._answered or call, call, key=lambda one: one.reserved_nano)
        if self.judge.file.own_hardware and (reading.cost_usd or reading.remote) and not self.hosted:
            self.hosted = True
            self.bookkeeper.stop(not_own_hardware(self.account))
        return done

    async def _ask(self, request: Request) -> RawReply:
        try:
            async with asyncio.timeout(None) as waiting:
                self._in_flight.add(waiting)
                return await self.judge.ask(request)
        except TimeoutError:
            return RawReply(failure="lost")
        finally:
            self._in_flight.discard(waiting)

    def _journal(self, call: PricedCall, request: Request, done: _SentTry) -> None:
        reply = done.reply
        bill = costs.bill(self.judge, request, reply, done.reading, call.reserved_nano)
        row = {
            "reservation_id": done.reservation,
            "is_result": done.is_result and not call.key.endswith(PROBE),
            "status": reply.status,
            "failure": reply.failure,
            "headers": json.dumps(dict(reply.headers)),
            "body": reply.body,
            "cost_nano": bill.nano,
            "confirmed": bill.confirmed,
            "at": now(),
        }
        self.progress.spent_nano += bill.nano
        self._unconfirmed += bool(not reply.failure and bill.nano and not bill.confirmed)
        self.bookkeeper.settle(Settlement(row, call.reserved_nano))

    def _project(self, calls: Sequence[PricedCall], left: int) -> None:
        """Say at once if the first replies show that the estimate was far too low, or that the cap is."""
        if not (self._results and left and self.progress.spent_nano):
            return
        each = self.progress.spent_nano / self._results
        estimate = sum(call.likely_nano for call in calls)
        too_dear = each * left > self.bookkeeper.room_nano
        if too_dear or each * len(calls) > 2 * estimate:
            self.watcher.warn(
                f"{self.judge.name}: its first {self._results} replies project {dollars(each * len(calls) / 1e9)} "
                f"for these {len(calls):,} calls, against an estimate of {dollars(estimate / 1e9)}."
                + (" The cap will halt the run first." if too_dear else "")
            )
