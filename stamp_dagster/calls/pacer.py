"""Spreads out the calls that one commit has reserved."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

WIDEST_GAP_SECONDS = 0.004
SHORTEST_SLEEP_SECONDS = 0.001


class Pacer:
    """Calls that go out together come back together, and each then waits while all the others are read.

    The gap lets a full round of calls go out well within the quickest reply, so it never limits the rate.
    """

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._gap = WIDEST_GAP_SECONDS
        self._next = 0.0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        wait = self._next - (now := monotonic())
        self._next = max(self._next, now) + self._gap
        if wait > SHORTEST_SLEEP_SECONDS:
            await asyncio.sleep(wait)
        sent = monotonic()
        yield
        self._gap = min(self._gap, 0.8 * (monotonic() - sent) / self._at_once)
