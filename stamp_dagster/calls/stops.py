"""Why a judge stopped, and the way forward.

These are stored and reach the report, so they quote no service. A run, a tuning and a drift check can each
meet them, so they say "try again" and not what to run.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.core.errors import quote
from stamp_dagster.record.journal.ledger import Account

MOST_NAMED = 5
NONE_ANSWERED = "No call has been answered so far: check max_tokens and context_tokens, and the service's filters"


class StopKind(StrEnum):
    OUTAGE = "outage"
    """Passing faults. Asking again later may be enough, so the work can resume by itself."""
    HALT = "halt"
    """A cap was reached, or a reply cost more than was reserved for it."""
    INTERRUPT = "interrupt"
    """Ctrl-C, or Dagster's Terminate."""
    ACCOUNT = "account"
    """The credit, the key, a setting or the server is wrong, and a person has to mend it."""


@dataclass(frozen=True)
class Stop:
    """Why calls are still owed."""

    kind: StopKind
    reason: str


def retry_command(account: Account) -> str:
    return f"stamp record retry {account.volume} --judge {account.judge} --by NAME --why TEXT"


def outage(judge: str) -> Stop:
    return Stop(
        StopKind.OUTAGE,
        f"Calls to {judge} kept failing. Try again when its service is back; only those are repeated.",
    )


def long_wait(judge: str, seconds: float) -> Stop:
    return Stop(StopKind.OUTAGE, f"{judge}'s service asks for a wait of {seconds:,.0f} s. Try again later.")


def all_rejected(account: Account) -> Stop:
    return Stop(
        StopKind.ACCOUNT,
        f"{account.judge}'s service rejects call after call, so the fault may lie with the account's credit, the key "
        "or a setting. Mend that and try again: the rejected calls are asked again.",
    )


def not_own_hardware(account: Account) -> Stop:
    return Stop(
        StopKind.ACCOUNT,
        f"A reply from {account.judge} reported a cost or a remote host, so it is not on your own hardware, and "
        "nothing more is sent to it. Remove own_hardware from its file and give [price] and [data_terms]. If the "
        f"server has been mended instead: `{retry_command(account)}`.",
    )


def unconfirmed_hardware(judge: str) -> Stop:
    return Stop(
        StopKind.OUTAGE,
        f"{judge}'s server did not answer when asked where its model runs, so held-out text can't be sent to it. "
        "Try again when it is back.",
    )


def name_failures(account: Account, cells: Sequence[GradingCell]) -> str:
    """A held-out draw's id has no place in a report, so it is only counted."""
    public = list(dict.fromkeys(cell.draw_id for cell in cells if not cell.held_out))[:MOST_NAMED]
    others = len({cell.draw_id for cell in cells}) - len(public)
    named = [*map(quote, public), *([f"{others:,} not named here"] if others else [])]
    return (
        f"Draws that failed: {', '.join(named)}. `stamp record owed {account.volume}` says why. If one always fails, "
        f"give it up: `stamp record unusable {account.volume} DRAW --judge {account.judge} --by NAME --why TEXT`."
    )
