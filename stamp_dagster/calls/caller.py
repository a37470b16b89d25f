"""The one path to a judge. Data terms, the journal and the budget all apply here."""

import asyncio
import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from filelock import Timeout

from stamp_dagster.calls import costs
from stamp_dagster.calls.bookkeeper import Bookkeeper
from stamp_dagster.calls.budget import ledger_volume
from stamp_dagster.calls.cells import GradingCell, call_key, is_shortened, own_prompt, shortened
from stamp_dagster.calls.exchange import PromptSize, RawReply, ReplyReading, Request
from stamp_dagster.calls.file_watch import FileWatch
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.kinds import make_judge
from stamp_dagster.calls.rejections import REJECTIONS_IN_A_ROW, TURNED_AWAY
from stamp_dagster.calls.sender import PricedCall, Sender
from stamp_dagster.calls.stops import (
    Stop,
    StopKind,
    name_failures,
    not_own_hardware,
    outage,
    retry_command,
    unconfirmed_hardware,
)
from stamp_dagster.calls.watcher import INTERRUPTED, Progress, Watcher
from stamp_dagster.core.attempts import PLACE, attempts_table
from stamp_dagster.core.errors import InputError, StoppedError
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import MAX_REPLY_BYTES, Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import GIVEN_UP, HALTED, WITHHELD
from stamp_dagster.record.call_notes import CallNotes
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Account, Ledger

MEASURED_AT_ONCE = 4
# Far more than a reply takes on disk, even when its text is escaped twice.
_BYTES_A_TOKEN = 32
_BYTES_OF_LOGPROBS = 1_024
_BYTES_A_REPLY = 16_384


@dataclass(frozen=True)
class _Sent:
    """What came of sending some calls. Both mappings are by the call's key."""

    stop: Stop | None = None
    failed: dict[str, str] = field(default_factory=dict)
    """The cause of each call that failed."""
    readings: dict[str, ReplyReading] = field(default_factory=dict)
    """Of the results that were bought, so that they need not be parsed twice."""


@dataclass
class Caller:
    workspace: Workspace
    ledger: Ledger
    study: Study
    name: str
    file: JudgeFile
    watcher: Watcher = field(default_factory=Watcher)
    purse: str = ""
    """The name of a budget apart from the volume's, with a cap of its own, that its calls are booked to."""

    def __post_init__(self) -> None:
        self.account = Account(ledger_volume(self.study.volume, self.purse), self.name)
        self._judge = self._new_judge()
        self.terms = self._judge.terms
        self._notes = CallNotes(self.workspace, *self.account)
        self._warned: set[str] = set()
        self.stop: Stop | None = None
        """Why the last ``ask`` left calls owed. None if it left none."""

    def _new_judge(self) -> Judge:
        return make_judge(self.name, self.file, self.workspace.root)

    def may_see(self, cell: GradingCell) -> bool:
        return not cell.held_out or self.terms.may_see_held_out

    def refuse_if_hosted(self) -> None:
        if self._notes.is_hosted(self.file):
            raise InputError(not_own_hardware(self.account).reason)

    def request(self, cell: GradingCell) -> Request:
        """No request can be made, and so none sent, for a cell that the judge's data terms forbid."""
        if not self.may_see(cell):
            raise InputError(f"{self.name}'s data terms do not allow held-out items.")
        case = shortened(cell.case, self.file.shorten_to_chars)
        return self._judge.request(case, own_prompt(self.study, self.file, cell))

    def calls(self, cells: Sequence[GradingCell]) -> list[PricedCall]:
        """The call for each cell that the judge may see. After an overrun, the price alone is not trusted."""
        free = self.terms.local and self.terms.free
        floor = 0 if free else 2 * journal.dearest_overrun_nano(self.ledger, self.account)
        calls = []
        for cell in filter(self.may_see, cells):
            request = self.request(cell)
            key = call_key(*self.account, cell, request)
            reserved = max(costs.worst_nano(self._judge, request), floor)
            calls.append(PricedCall(cell, key, reserved, costs.likely_nano(self._judge, request)))
        return calls

    def missing(self, calls: Sequence[PricedCall]) -> list[PricedCall]:
        """The calls still to be made, in the order to make them.

        Those that failed before go last, so that a few which always fail can't pass for an outage. Public draws go
        first, so that a fault of the judge shows on text that may be seen.
        """
        done = journal.keys(self.ledger, self.account, is_result=True)
        failed = journal.keys(self.ledger, self.account, is_result=False)
        given_up = self._notes.unusable()
        done |= {call.key for call in calls if call.key in failed and call.cell.draw_id in given_up}
        owed = (call for call in calls if call.key not in done)
        return sorted(owed, key=lambda call: (call.key in failed, call.cell.held_out))

    def ask(self, stage: str, cells: Sequence[GradingCell]) -> pd.DataFrame:
        """An attempt for each cell."""
        return attempts_table(self.replies(stage, cells))

    def replies(self, stage: str, cells: Sequence[GradingCell]) -> list[dict[str, Any]]:
        """A row for each cell, with the ``reading`` of its reply in the journal. Only calls that it lacks are made."""
        calls = self.calls(cells)
        sent = _Sent()
        with self._account_lock() if calls else nullcontext():
            if missing := self.missing(calls):
                answered = self._answered(calls) if len(missing) < len(calls) else None
                sent = self._send(stage, missing, answered)
        replies = journal.results(self.ledger, self.account) if calls else {}
        given_up = self._notes.unusable()
        owed = {call.key for call in missing if call.key not in sent.failed or call.cell.draw_id not in given_up}
        failing = [c.cell for c in missing if c.key in sent.failed and c.key in owed and c.key not in replies]
        stop = self._naming_failures(sent.stop or outage(self.name), failing)
        rows = [self._row(cell, cause=WITHHELD) for cell in cells if not self.may_see(cell)]
        for call in calls:
            if kept := replies.get(call.key):
                reading = sent.readings.pop(call.key, None) or self.read(call.cell, kept)
                self._warn_once(reading.warning)
                rows.append(self._row(call.cell, call_key=call.key, **_columns_of(reading, kept)))
            elif call.key not in owed and (note := given_up.get(call.cell.draw_id)):
                rows.append(self._row(call.cell, cause=GIVEN_UP, reason=f"Given up by {note['by']}: {note['why']}"))
            else:
                rows.append(self._row(call.cell, cause=sent.failed.get(call.key, HALTED), stopped=stop.reason))
        self.stop = stop if any("stopped" in row for row in rows) else None
        self._warn_of_rejections(rows, len(calls))
        return rows

    def _naming_failures(self, stop: Stop, failing: list[GradingCell]) -> Stop:
        """Only where ``stamp record`` can help, which knows a volume's own calls about its own draws."""
        draws = [cell for cell in failing if cell.item_id]
        if self.purse or not draws:
            return stop
        return Stop(stop.kind, f"{stop.reason} {name_failures(self.account, draws)}")

    def read(self, cell: GradingCell, kept: Any) -> ReplyReading:
        """``kept`` is a row of the journal."""
        return self._judge.read(self.request(cell), RawReply.from_journal(kept))

    def _row(
        self, cell: GradingCell, *, verdict: str | None = None, truncated: bool = False, **columns: Any
    ) -> dict[str, Any]:
        return {
            **dict(zip(PLACE, cell.place, strict=True)),
            "judge": self.name,
            "attempt": cell.attempt,
            "verdict": cell.in_draw_order(verdict),
            "truncated": truncated or is_shortened(cell.case, self.file.shorten_to_chars),
            **columns,
        }

    def _warn_once(self, warning: str) -> None:
        if warning and warning not in self._warned:
            self._warned.add(warning)
            self.watcher.warn(f"{self.name}: {warning}")

    def _warn_of_rejections(self, rows: list[dict[str, Any]], calls: int) -> None:
        """A function's faults are kept as results, whoever was at fault, as the first release kept every rejection."""
        rejected = sum(row["cause"] in TURNED_AWAY and "stopped" not in row for row in rows)
        if rejected and rejected >= min(REJECTIONS_IN_A_ROW, calls):
            what = "function failed at" if self.file.function else "service rejected"
            self.watcher.warn(
                f"{self.name}'s {what} {rejected:,} of these {calls:,} calls. If the account or a "
                f"setting was at fault: {retry_command(self.account)}"
            )

    def _answered(self, calls: Sequence[PricedCall]) -> PricedCall | None:
        """The cheapest of these calls that the journal shows a model to have answered."""
        replies = journal.results(self.ledger, self.account)
        for call in sorted((call for call in calls if call.key in replies), key=lambda call: call.reserved_nano):
            if self.read(call.cell, replies[call.key]).answered:
                return call
        return None

    def measure(self, cells: Sequence[GradingCell]) -> list[PromptSize]:
        """Each prompt's size. A server is asked only about one that might not fit, and only once."""
        if not cells:
            return []
        fresh: dict[str, PromptSize] = {}
        with self._account_lock():
            sizes = asyncio.run(self._measure(cells, journal.known_sizes(self.ledger, self.account), fresh))
            if not self.file.tokenizer:
                exact = [journal.KeptSize(key, size.tokens, size.fits) for key, size in fresh.items() if size.exact]
                journal.keep_sizes(self.ledger, self.account, exact)
        return sizes

    async def _measure(
        self, cells: Sequence[GradingCell], known: dict[str, journal.KeptSize], fresh: dict[str, PromptSize]
    ) -> list[PromptSize]:
        judge = self._new_judge()
        queue = enumerate(cells)
        sizes = {}
        window = self.file.window
        files = FileWatch(self.workspace, self.study, self.account)

        async def size_of(cell: GradingCell) -> PromptSize:
            request = self.request(cell)
            far_below = window is not None and request.max_input_tokens + request.max_output_tokens <= window
            if not self.file.tokenizer and (far_below or not self.study.may_call):
                tokens = costs.likely_tokens(request)
                return PromptSize(tokens, None if window is None else tokens <= window, exact=False)
            if (key := f"{call_key(*self.account, cell, request)}/{window}") in known:
                return PromptSize(known[key].tokens, known[key].fits, exact=True)
            if self.file.own_hardware:  # Only then does counting send the text.
                self.refuse_if_hosted()
                files.look()
            fresh[key] = await judge.measure(request)
            return fresh[key]

        async def worker() -> None:
            for place, cell in queue:
                if self.watcher.interrupted:
                    raise StoppedError(INTERRUPTED)
                sizes[place] = await size_of(cell)

        async with judge:
            workers = (worker() for _ in range(min(MEASURED_AT_ONCE, judge.concurrency)))
            await self.watcher.unless_interrupted(asyncio.gather(*workers))
        return [sizes[place] for place in range(len(cells))]

    @contextmanager
    def _account_lock(self) -> Iterator[None]:
        """Wait while another process asks this judge about this volume."""
        lock = self.ledger.lock(self.account)
        while not lock.is_locked:
            try:
                lock.acquire(timeout=1)
            except Timeout:
                if self.watcher.interrupted:
                    raise StoppedError(INTERRUPTED) from None
        try:
            self.ledger.open_account(self.account)
            yield
        finally:
            lock.release()

    def _send(self, stage: str, calls: list[PricedCall], answered: PricedCall | None) -> _Sent:
        self.study.refuse_unsealed_calls()
        if self.watcher.interrupted:
            return _Sent(Stop(StopKind.INTERRUPT, INTERRUPTED))
        self.refuse_if_hosted()
        judge = self._new_judge()
        spare = self.ledger.spare(self.account)
        judge.require_key()
        files = FileWatch(self.workspace, self.study, self.account)
        bookkeeper = Bookkeeper(self.ledger, self.account, self.study, files, spare)
        progress = Progress(self.name, stage, len(calls))
        sender = Sender(self.account, judge, self.request, bookkeeper, self.watcher, progress)

        async def send() -> None:
            async with judge:
                local = await self.watcher.unless_interrupted(judge.confirm_local())
                if not local and any(call.cell.held_out for call in calls):
                    return bookkeeper.stop(unconfirmed_hardware(self.name))
                if any(call.reserved_nano for call in calls):
                    a_token = _BYTES_A_TOKEN + _BYTES_OF_LOGPROBS * self.file.logprobs
                    each = min(_BYTES_A_REPLY + a_token * self.file.max_tokens, MAX_REPLY_BYTES)
                    spare.take(each * min(judge.concurrency, len(calls)))
                await sender.send(calls, answered=answered, given_up=self._notes.unusable())

        try:
            asyncio.run(send())
        finally:
            spare.release()
        if sender.hosted:
            self._notes.add_hosted(self.file)
            if progress.done == len(calls):  # No call is left owed to carry the reason.
                self.watcher.warn(not_own_hardware(self.account).reason)
        if bookkeeper.error:
            raise bookkeeper.error
        if sender.bad_key:
            raise InputError(sender.bad_key)
        if self.watcher.abandoning.is_set():
            raise StoppedError(INTERRUPTED)
        journal.mark_results(self.ledger, sender.rejected_for_good, is_result=True)
        return _Sent(bookkeeper.stopped, sender.failed, sender.readings)


def _columns_of(reading: ReplyReading, kept: Any) -> dict[str, Any]:
    """What a reply in the journal gives its attempt's row."""
    return {
        "reading": reading,
        "verdict": reading.verdict,
        "cause": None if reading.verdict else reading.cause or "unreadable",
        "ask_again": reading.verdict is None and reading.ask_again,
        "probability": reading.probability,
        "truncated": reading.truncated or reading.cause == "too_long",
        "seen_whole": reading.truncated is False,
        "altered": reading.altered,
        "reason": reading.reason,
        "model": reading.model,
        "provider": reading.provider,
        "output_sha256": hashlib.sha256(reading.text.encode()).hexdigest() if reading.text else "",
        "reply_sha256": hashlib.sha256(kept.body.encode()).hexdigest(),
        "cost_usd": kept.cost_nano / 1e9,
    }
