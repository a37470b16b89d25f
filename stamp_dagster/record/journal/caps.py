"""How much room a cap leaves, and when it halts the calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from stamp_dagster.core.money import Cap, dollars, nano


@dataclass(frozen=True)
class Capped:
    """A cap, with the nano-dollars that count against it."""

    cap: Cap
    spent: int
    held: int

    @classmethod
    def over(cls, cap: Cap, accounts: Sequence[Any]) -> Self:
        return cls(cap, sum(row.spent_nano for row in accounts), sum(row.held_nano for row in accounts))

    def may_hold(self, *, alone: bool) -> int:
        """What calls in flight may hold together. A judge's only call may take all the room that is left.

        A wrong price passes the cap by the excess on those calls, so they get less of the room as it shrinks: half of
        it when half of the cap is left, and a tenth of it when a tenth is.
        """
        room = nano(self.cap.usd) - self.spent
        return room if alone else room * room // nano(self.cap.usd)

    def halt_before(self, cost: int) -> str | None:
        """Why a call that may cost this much can't be made, if it can't."""
        used = f"{dollars(self.spent / 1e9)} of the {dollars(self.cap.usd)} cap is spent"
        remedy = f"Raise cap_usd in {self.cap.file}; `stamp check` suggests a figure."
        if self.spent + cost > nano(self.cap.usd):
            return f"{used}, and the next call could cost {dollars(cost / 1e9)}. {remedy}"
        if self.spent >= nano(self.cap.usd * self.cap.halt_at):
            return f"{used}, and calls halt at {self.cap.halt_at * 100:g}% of it. {remedy}"
        return None
