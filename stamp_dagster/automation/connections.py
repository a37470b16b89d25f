"""Keeps connections to Dagster's SQLite files open for the length of a command, through SQLAlchemy's own hook.

Dagster connects anew for every event and look-up, and SQLite then reads the schema and rewrites the file each time.
"""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

MOST_KEPT = 16


class _Reusable(sqlite3.Connection):
    pool: "_Pool"
    path: str

    def close(self) -> None:
        self.pool.take_back(self)


class _Pool:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._idle: list[_Reusable] = []
        self._room = MOST_KEPT
        self._lock = threading.RLock()

    def connect(self, dialect: sa.Dialect, record: Any, arguments: list[Any], options: dict[str, Any]) -> Any:
        """None leaves any other database, and so the journal, to SQLAlchemy."""
        if dialect.name != "sqlite" or not Path(path := arguments[0]).is_relative_to(self._folder):
            return None
        with self._lock:
            if idle := next((one for one in self._idle if one.path == path), None):
                self._idle.remove(idle)
                return idle
        options = {**options, "check_same_thread": False}
        connection = sqlite3.connect(path, factory=_Reusable, **options)
        connection.pool = self
        connection.path = path
        # This history can be rebuilt, unlike the journal, so it need not wait for the disk at each event.
        connection.execute("PRAGMA synchronous = NORMAL")
        return connection

    def take_back(self, connection: _Reusable) -> None:
        with self._lock:
            self._idle.append(connection)
            self._trim()

    def close(self) -> None:
        with self._lock:
            self._room = 0
            self._trim()

    def _trim(self) -> None:
        while len(self._idle) > self._room:
            sqlite3.Connection.close(self._idle.pop(0))


@contextmanager
def kept_open(folder: Path) -> Iterator[None]:
    pool = _Pool(folder)
    connect = pool.connect
    sa.event.listen(sa.Engine, "do_connect", connect)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "do_connect", connect)
        pool.close()
