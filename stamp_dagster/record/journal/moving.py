"""Copies the journal from one store to another, and checks the copy: a move to PostgreSQL, or a backup."""

import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import Timeout

from stamp_dagster.core.errors import InputError, StampError
from stamp_dagster.core.money import dollars
from stamp_dagster.record.journal import spare, stores
from stamp_dagster.record.journal.ledger import Account, Ledger, account_lock
from stamp_dagster.record.journal.schema import balances, meta, metadata
from stamp_dagster.record.journal.storage import local_folder

Totals = dict[str, Counter[str]]
"""For each table: its ``rows``, the sum of each column of money, and a ``digest`` of every value."""
_TABLES = [table for table in metadata.sorted_tables if table is not meta]
_BATCH_ROWS = 500
# Every write begins by updating `meta`, so this also stops a process that already has the file open.
_FREEZE = (
    f"CREATE TRIGGER {stores.MOVED_TRIGGER} BEFORE UPDATE ON meta "
    "BEGIN SELECT RAISE(ABORT, 'This journal has moved to PostgreSQL.'); END"
)


def move(record: Path, address: str) -> Totals:
    """Move the SQLite journal into an empty database. If this is refused or fails, neither has changed."""
    path = stores.sqlite_path(record)
    with stores.opening_lock(record), ExitStack() as held:
        if stores.pointer_path(record).exists():
            raise InputError(f"{stores.pointer_path(record)}: the journal already lives in PostgreSQL.")
        if not path.exists():
            raise InputError(f"{path}: there is no journal to move. One is made in PostgreSQL when it is needed.")
        held.callback((old := stores.open_sqlite(path)).dispose)
        source = held.enter_context(old.begin())
        source.execute(meta.update().values(format=meta.c.format))
        for account in map(Account._make, source.execute(sa.select(balances.c.volume, balances.c.judge)).all()):
            try:
                held.enter_context(account_lock(record, account).acquire(timeout=0))
            except Timeout:
                raise InputError(f"{account.judge} is grading {account.volume}. Let that run end first.") from None
        with stores.postgres(address) as new, new.begin() as target:
            held.callback(new.dispose)
            journal = stores.claim(target, address)
            totals = _copy(source, target)
            _continue_serials(target)
        stores.write_pointer(record, journal)
        source.exec_driver_sql(_FREEZE)
    return totals


def back_up(record: Path, folder: Path) -> Totals:
    """Write a whole `record/` whose journal is a plain SQLite file, from either store. Runs may go on meanwhile."""
    if not record.is_dir():
        raise InputError(f"{record}: this workspace has no record yet, so there is nothing to back up.")
    if folder.exists() or folder.resolve().is_relative_to(record.resolve()):
        raise InputError(f"{folder}: it exists, or is inside record/. Name a new folder elsewhere.")
    name = stores.sqlite_path(record).name
    left_out = [
        "locks",
        spare.FOLDER,
        local_folder(record).name,
        stores.pointer_path(record).name,
        name,
        f"{name}-wal",
        f"{name}-shm",
    ]
    totals: Totals = {}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
            # Files first, so that the journal holds every call that they speak of.
            draft = Path(scratch) / "record"
            shutil.copytree(record, draft, ignore=lambda inside, _: left_out if Path(inside) == record else [])
            if Ledger.exists(record):
                totals = _snapshot(record, stores.sqlite_path(draft))
            draft.rename(folder)
    except OSError as error:
        raise InputError(f"{folder}: the backup can't be written ({error}).") from error
    return totals


def _snapshot(record: Path, path: Path) -> Totals:
    with Ledger(record) as ledger, ledger.engine.connect() as source, ExitStack() as held:
        if ledger.engine.name == "sqlite":
            source.exec_driver_sql("BEGIN")
        else:
            source.execution_options(isolation_level="REPEATABLE READ")
        held.callback((copy := stores.open_sqlite(path)).dispose)
        return _copy(source, held.enter_context(copy.begin()))


def _copy(source: sa.Connection, target: sa.Connection) -> Totals:
    for side in (source, target):
        if side.engine.name == "postgresql":  # One side waits while the other is read.
            side.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
    totals: Totals = {}
    for table in _TABLES:
        sent = Counter[str]()
        arrived = Counter[str]()
        for rows in _batches(source, table):
            target.execute(table.insert(), [row._asdict() for row in rows])
            _count(sent, table, rows)
        for rows in _batches(target, table):
            _count(arrived, table, rows)
        if differing := sorted(key for key in {*sent, *arrived} if sent[key] != arrived[key]):
            raise StampError(f"The copy of `{table.name}` differs in {', '.join(differing)}, so it was not kept.")
        totals[table.name] = sent
    return totals


def _batches(db: sa.Connection, table: sa.Table) -> Iterator[Sequence[Any]]:
    return db.execute(sa.select(table).execution_options(stream_results=True)).partitions(_BATCH_ROWS)


def _count(totals: Counter[str], table: sa.Table, rows: Sequence[Any]) -> None:
    totals["rows"] += len(rows)
    # A sum of hashes does not depend on the order in which a store gives its rows.
    totals["digest"] += sum(int.from_bytes(hashlib.sha256(repr(tuple(row)).encode()).digest()) for row in rows)
    for place, column in enumerate(table.columns):
        if column.name.endswith("_nano"):
            totals[column.name] += sum(row[place] for row in rows)


def _continue_serials(target: sa.Connection) -> None:
    """Rows that bring their own ids leave a sequence at 1, and the last halt is the one with the highest id."""
    for table in _TABLES:
        if (column := table.autoincrement_column) is not None and (last := target.scalar(sa.func.max(column).select())):
            sequence = sa.func.pg_get_serial_sequence(f"{stores.SCHEMA}.{table.name}", column.name)
            if target.scalar(sa.func.setval(sequence, last).select()) != last:
                raise StampError(f"The ids of `{table.name}` could not be continued, so the copy was not kept.")


def summary(totals: Totals) -> str:
    if not totals:
        return "No judge has been called, so there is no journal."
    return (
        f"The copy was read back, and every table's count, sums and values agree: "
        f"{totals['reservations']['rows']:,} reservations, {totals['replies']['rows']:,} replies, "
        f"{dollars(totals['balances']['spent_nano'] / 1e9)} spent."
    )
