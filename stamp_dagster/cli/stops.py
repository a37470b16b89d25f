"""Turns Ctrl-C, and a fault of the disk, into one line with a way forward. Any other fault keeps its traceback."""

import errno
import os
import re
import shutil
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from stamp_dagster.core.errors import InputError, StampError, StoppedError
from stamp_dagster.core.settings import Workspace

_LEAST_FREE_BYTES = 1_000_000
# By name, so that a command which needs neither SQLAlchemy nor DuckDB does not import them.
_STORAGE_FAULTS = {"OSError", "DatabaseError", "IOException"}
_DAMAGE = re.compile("not a database|malformed|no such table|unable to open database")


@contextmanager
def explain_stops() -> Iterator[None]:
    """Ctrl-C is known by its signal, since Dagster replaces the handler and DuckDB disguises what that raises."""
    signals, wakeup = socket.socketpair()
    with signals, wakeup:
        wakeup.setblocking(False)
        before = signal.set_wakeup_fd(wakeup.fileno())
        try:
            yield
        except (StampError, SystemExit):
            raise
        except BaseException as error:
            wakeup.shutdown(socket.SHUT_WR)
            if signal.SIGINT in signals.recv(4096):
                raise StoppedError("Interrupted. What was done is kept: run it again to go on.") from None
            if stop := _storage_fault(error, Workspace.current()):
                raise stop from None
            raise
        finally:
            signal.set_wakeup_fd(before)


def _storage_fault(error: BaseException, workspace: Workspace) -> StampError | None:
    """Libraries wrap each other's errors, so the whole chain of causes is read."""
    faults = [one for one in _causes(error) if _STORAGE_FAULTS & {kind.__name__ for kind in type(one).__mro__}]
    path = next((str(one.filename) for one in faults if isinstance(one, OSError) and one.filename), "")
    codes = {one.errno for one in faults if isinstance(one, OSError)}
    # SQLite and DuckDB give no errno, and often no cause, so for them the disk itself is looked at.
    said = " ".join(str(one) for one in faults if not isinstance(one, OSError))
    if codes & {errno.ENOSPC, errno.EDQUOT} or (said and _is_full(said, workspace)):
        return StoppedError(f"{workspace.root}: the disk is full. What was done is kept: make room, and run it again.")
    if codes & {errno.EROFS, errno.EACCES, errno.EPERM} or (said and _is_read_only(said, workspace)):
        where = path or workspace.root
        return InputError(f"{where}: it can't be written or read. Check its permissions, or work in a copy.")
    # The journal reports its own damage, so any other damaged database is Dagster's.
    if path.startswith(str(workspace.scratch)) or _DAMAGE.search(said):
        return InputError(
            f"{workspace.scratch} is damaged ({faults[-1]}). Delete .stamp and run it again: it is rebuilt with no "
            "paid call."
        )
    return None


def _causes(error: BaseException | None) -> list[BaseException]:
    causes: list[BaseException] = []
    while error is not None and error not in causes:
        causes.append(error)
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__ or error.__context__
    return causes


def _is_full(said: str, workspace: Workspace) -> bool:
    full = "disk is full" in said or os.strerror(errno.ENOSPC) in said
    return full or shutil.disk_usage(workspace.root).free < _LEAST_FREE_BYTES


def _is_read_only(said: str, workspace: Workspace) -> bool:
    folders = filter(os.path.exists, (workspace.root, workspace.record, workspace.scratch))
    return "readonly database" in said or not all(os.access(folder, os.W_OK) for folder in folders)
