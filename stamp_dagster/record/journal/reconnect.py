"""Waiting for a PostgreSQL server that has gone away."""

import time
from collections.abc import Callable
from typing import TypeVar

import sqlalchemy as sa

from stamp_dagster.core.errors import StoppedError

Result = TypeVar("Result")
RECONNECT_SECONDS = 300.0
_PAUSE_SECONDS = 0.25


def reconnecting(engine: sa.Engine, work: Callable[[], Result], seconds: float) -> Result:
    """Do ``work`` again until the server is back. It must be safe to repeat after a commit that may have landed."""
    deadline = None
    while True:
        try:
            return work()
        except sa.exc.DBAPIError as error:
            passing = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
            if engine.name == "sqlite" or not passing:
                raise
            deadline = deadline or time.monotonic() + seconds
            if time.monotonic() >= deadline:
                raise StoppedError(
                    f"The journal's database has not answered for {seconds:g} s ({driver_message(error)}). "
                    "Nothing more is sent. Run this again when it is back."
                ) from None
        time.sleep(_PAUSE_SECONDS)


def driver_message(error: sa.exc.DBAPIError) -> str:
    """The driver's first line, which names a host and a user but no password."""
    return str(error.orig).strip().partition("\n")[0]
