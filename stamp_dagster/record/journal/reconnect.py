"""Waiting for a PostgreSQL server that has gone away."""

import os
import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

import sqlalchemy as sa

from stamp_dagster.core.errors import InputError, StoppedError

Result = TypeVar("Result")
RECONNECT_SECONDS = 300.0
TIMEOUTS = {"connect_timeout": 10, "keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
"""libpq's. Without them, a connection whose packets are dropped in silence waits for hours."""
_PAUSE_SECONDS = 0.25


class CutOffError(StoppedError):
    """This host lost touch with the others for too long. Nothing is wrong with the work, which any host can resume."""


def seconds_in(variable: str, default: float) -> float:
    text = os.environ.get(variable, "").strip()
    if text and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text):
        raise InputError(f"{variable} is not a number of seconds. Set it to one, such as {default:g}, or unset it.")
    return float(text or default)


def reconnect_seconds() -> float:
    return seconds_in("STAMP_RECONNECT_SECONDS", RECONNECT_SECONDS)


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
                raise _no_answer(seconds, driver_message(error)) from None
        time.sleep(_PAUSE_SECONDS)


class WaitingConnector:
    """For SQLAlchemy's ``do_connect``: each new connection waits for the server. Dagster's would give up in seconds.

    Once one has waited in vain, all later ones fail at once, so that the run ends and another worker can take it up.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._fault = ""

    def __call__(self, dialect: sa.Dialect, record: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
        if dialect.name != "postgresql":
            return None
        deadline = time.monotonic() + self._seconds
        while not self._fault:
            try:
                return dialect.connect(*arguments, **options)
            except dialect.loaded_dbapi.OperationalError as error:
                if time.monotonic() >= deadline:
                    self._fault = _first_line(error)
            time.sleep(_PAUSE_SECONDS)
        raise _no_answer(self._seconds, self._fault)


def _no_answer(seconds: float, fault: str) -> CutOffError:
    return CutOffError(
        f"The journal's database has not answered for {seconds:g} s ({fault}). "
        "Nothing more is sent. Run this again when it is back."
    )


def driver_message(error: sa.exc.DBAPIError) -> str:
    """The driver's first line, which names a host and a user but no password."""
    return _first_line(error.orig)


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]
