import asyncio

import pytest

from stamp_dagster.calls import pacer


@pytest.mark.parametrize("reply_seconds", [0.001, 0.2, 30])
@pytest.mark.parametrize("at_once", [1, 64, 512])
def test_a_full_round_goes_out_before_its_first_reply_is_due(monkeypatch, reply_seconds, at_once):
    clock, waits, spreading = [0.0], [], pacer.Pacer(at_once)

    async def sleep(seconds):
        waits.append(seconds)

    async def calls():
        async with spreading.turn():
            clock[0] += reply_seconds
        clock[0] += 1
        for _ in range(at_once):
            await spreading.turn().__aenter__()

    monkeypatch.setattr(pacer, "monotonic", lambda: clock[0])
    monkeypatch.setattr(pacer.asyncio, "sleep", sleep)
    asyncio.run(calls())
    assert max(waits, default=0) < min(reply_seconds, at_once * pacer.WIDEST_GAP_SECONDS)
    assert bool(waits) == (at_once > 1 and reply_seconds > pacer.SHORTEST_SLEEP_SECONDS)
