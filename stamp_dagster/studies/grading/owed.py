"""Calls that keep failing: naming them, and what a person can do about them."""

from collections.abc import Sequence
from typing import NamedTuple

from stamp_dagster.calls.exchange import RawReply
from stamp_dagster.calls.faults import describe_fault
from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.kinds import make_judge
from stamp_dagster.calls.rejections import PROBE, TURNED_AWAY
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import account_of
from stamp_dagster.record.call_notes import RETRY, UNUSABLE, CallNotes
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Account, Ledger
from stamp_dagster.studies.collection.questions import question_cells, stored_bank
from stamp_dagster.studies.intake.plan import IntakeStudy


class FailedDraw(NamedTuple):
    """The last try of a draw's call that has no result."""

    draw_id: str
    stage: str
    description: str
    of_account: bool
    """It says nothing about the draw: the key was refused, say."""


def _judge(workspace: Workspace, volume: Volume[IntakeStudy], name: str) -> Judge:
    return make_judge(name, volume.study.callees[name], workspace.root)


def failures(workspace: Workspace, ledger: Ledger, volume: Volume[IntakeStudy], judge: str) -> list[FailedDraw]:
    held_out = dict(zip(volume.draws["draw_id"], volume.draws["held_out"], strict=True))
    for model in (one for one in volume.study.models if account_of(one) == judge):
        held_out = {cell.draw_id: cell.held_out for cell in question_cells(volume.study, model, stored_bank(volume))}
    tries = journal.tries(ledger, Account(volume.study.volume, judge))
    last = {(t.draw_id, t.variant, t.repeat, t.attempt): t for t in tries if not t.call_key.endswith(PROBE)}
    found = {}
    read_fault = _judge(workspace, volume, judge).read_fault
    for row in last.values():
        if not row.is_result and row.draw_id in held_out:
            reply = RawReply.from_journal(row)
            fault = read_fault(reply)
            description = describe_fault(reply, public=not held_out[row.draw_id])
            of_account = fault is not None and fault.action in ("stop", "bad_key")
            found[row.draw_id] = FailedDraw(row.draw_id, row.stage, description, of_account)
    return list(found.values())


def record_unusable(
    workspace: Workspace,
    ledger: Ledger,
    volume: Volume[IntakeStudy],
    judge: str,
    draws: Sequence[str],
    *,
    by: str,
    why: str,
) -> None:
    """Only a draw that has failed can be given up, or a person could choose which draws a judge is scored on."""
    name = volume.study.volume
    failed = {one.draw_id: one for one in failures(workspace, ledger, volume, judge)}
    problems = []
    for draw in draws:
        if draw not in failed:
            remedy = suggest(draw, failed) or f" See `stamp record owed {name}`."
            problems.append(f"{judge} has no failed call for draw {quote(draw)} in {name}.{remedy}")
        elif failed[draw].of_account:
            problems.append(f"Draw {quote(draw)} failed by a fault of the account or the settings. Mend that instead.")
    if problems:
        raise InputError(*problems)
    CallNotes(workspace, name, judge).add(UNUSABLE, draws=list(draws), by=by, why=why)


def record_retry(
    workspace: Workspace, ledger: Ledger, volume: Volume[IntakeStudy], judge: str, *, by: str, why: str
) -> int:
    """Reopen the calls that a service would not take or a function failed at, and count them. No reply is reopened."""
    account = Account(volume.study.volume, judge)
    kept = (row for row in journal.tries(ledger, account) if row.is_result)
    read_fault = _judge(workspace, volume, judge).read_fault
    faults = {row.id: read_fault(RawReply.from_journal(row)) for row in kept}
    turned_away = [one for one, fault in faults.items() if fault and fault.cause in (*TURNED_AWAY, "too_long")]
    CallNotes(workspace, *account).add(RETRY, reservations=turned_away, by=by, why=why)
    journal.mark_results(ledger, turned_away, is_result=False)
    return len(turned_away)
