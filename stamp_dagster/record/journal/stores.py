"""Opens the journal in the store where it lives. An empty one is never started beside one that lives elsewhere."""

import json
import os
import re
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock

from stamp_dagster.core.disk import replacing
from stamp_dagster.core.errors import InputError
from stamp_dagster.record.journal.reconnect import TIMEOUTS, driver_message, reconnecting
from stamp_dagster.record.journal.schema import FORMAT, identity, meta, metadata
from stamp_dagster.record.journal.storage import STORAGE_FILE, read_servers, read_setting, shown

SCHEMA = "stamp"
MOVED_TRIGGER = "moved"
_OPENING_SECONDS = 5
_RESTORE = "put a copy made by `stamp record backup` in place of record/"
_CONNECTION = {
    **TIMEOUTS,
    "client_encoding": "utf8",
    # A reservation must be on disk before its call goes, and a host that vanishes must not keep the writer's lock.
    "options": "-c synchronous_commit=on -c idle_in_transaction_session_timeout=30s -c tcp_keepalives_idle=60",
}


def sqlite_path(record: Path) -> Path:
    return record / "journal.sqlite"


def pointer_path(record: Path) -> Path:
    """This file says that the journal lives in PostgreSQL, and which journal it is."""
    return record / "journal-in-postgresql.json"


def opening_lock(record: Path) -> FileLock:
    return FileLock(record / "locks" / "journal")


def connect(record: Path) -> sa.Engine:
    """Open the journal, making it if the workspace has none. One in a newer format is refused, untouched."""
    servers = read_servers(record.parent)
    # The lock is for making or moving a journal. A host that waited for its server with it would hold up all others.
    with nullcontext() if servers and pointer_path(record).exists() else opening_lock(record):
        if servers:
            return _open_postgres(record, servers.database)
        if pointer_path(record).exists():
            raise InputError(
                f"{pointer_path(record)}: this workspace's journal lives in PostgreSQL, but {STORAGE_FILE} is missing. "
                f"Put that file back (`stamp cluster` does so for its own database). To return to SQLite, {_RESTORE}."
            )
        if (calls := record / "locks" / "calls").exists() and not sqlite_path(record).exists():
            raise InputError(
                f"{sqlite_path(record)} is missing, though judges have been called here. To restore it, {_RESTORE}. "
                f"To forget what was spent and pay for every call again, delete {calls}."
            )
        return open_sqlite(sqlite_path(record))


def open_sqlite(path: Path) -> sa.Engine:
    """A new journal appears whole, so a file that lacks its tables has lost them."""
    if not path.exists():
        _make_sqlite(path)
    if not path.stat().st_size:  # Before SQLite opens it, which would delete the log of its latest calls.
        raise _damaged(path, "it is empty")
    engine = _sqlite_engine(path)
    with _disposing_on_error(engine), engine.begin() as db:
        if not _has_journal(db, str(path)):
            raise _damaged(path, "it has no tables")
        if db.exec_driver_sql("SELECT 1 FROM sqlite_master WHERE name = ?", (MOVED_TRIGGER,)).first():
            raise InputError(
                f"{path}: this is the copy that was left when the journal moved to PostgreSQL, so it lacks every later "
                f"call. Put back {STORAGE_FILE} and record/{pointer_path(path.parent).name}, or {_RESTORE}."
            )
    return engine


def _make_sqlite(path: Path) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        with _sqlite_engine(draft := Path(scratch, path.name), sa.NullPool).begin() as db:
            db.exec_driver_sql("PRAGMA journal_mode = WAL")
            create_tables(db)
        draft.replace(path)


def _sqlite_engine(path: Path, pool: type[sa.Pool] = sa.QueuePool) -> sa.Engine:
    def refuse_damage(context: sa.engine.ExceptionContext) -> None:
        error = context.original_exception
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise _damaged(path, str(error))

    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60}, poolclass=pool)
    sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous = FULL"))
    sa.event.listen(engine, "handle_error", refuse_damage)
    return engine


def _damaged(path: Path, why: str) -> InputError:
    return InputError(
        f"{path}: the journal is damaged ({why}), and without it every call would be paid for again. To restore it, "
        f"{_RESTORE}."
    )


@contextmanager
def postgres(address: str) -> Iterator[sa.Engine]:
    """An engine whose server has answered. It is disposed of only if the block fails."""
    engine = sa.create_engine(
        address,
        connect_args=_CONNECTION,
        isolation_level="READ COMMITTED",  # A writer must see all that was committed while it waited for the lock.
        execution_options={"schema_translate_map": {None: SCHEMA}},
        hide_parameters=True,
    )
    try:
        with _disposing_on_error(engine):
            reconnecting(engine, lambda: _log_in(engine, address), _OPENING_SECONDS)
            yield engine
    except sa.exc.DatabaseError as error:
        raise _unusable(address, error) from None


def _unusable(address: str, error: sa.exc.DBAPIError) -> InputError:
    return InputError(
        f"The database at {shown(address)} can't be used ({driver_message(error)}). Check its address and its user."
    )


def _log_in(engine: sa.Engine, address: str) -> None:
    try:
        engine.connect().close()
    except sa.exc.OperationalError as error:
        if re.search("password|does not exist|pg_hba", driver_message(error)):  # The driver gives no code here.
            raise _unusable(address, error) from None
        raise


def _open_postgres(record: Path, address: str) -> sa.Engine:
    wanted = _read_pointer(record)
    if wanted is None and sqlite_path(record).exists():
        command = "stamp cluster --move" if "local" in (read_setting(record.parent) or {}) else "stamp record move"
        raise InputError(
            f"{STORAGE_FILE} asks for PostgreSQL, but this workspace's journal is still in {sqlite_path(record)}. "
            f"Move it with `{command}`, or remove that setting."
        )
    with postgres(address) as engine:
        if wanted is None:
            with engine.begin() as db:
                made = claim(db, address)
            write_pointer(record, made)
        elif reconnecting(engine, lambda: _journal_in(engine, address), _OPENING_SECONDS) != wanted:
            raise InputError(
                f"The database at {shown(address)} does not hold this workspace's journal. Check its address. If the "
                f"journal is lost, restore the database, or {_RESTORE} and run `stamp record move`."
            )
    return engine


def _journal_in(engine: sa.Engine, address: str) -> str | None:
    with engine.connect() as db:
        return db.scalar(sa.select(identity.c.id)) if _has_journal(db, shown(address)) else None


def with_timeouts(address: str) -> str:
    """For Dagster, which takes only an address. Any that the address already has are kept."""
    url = sa.make_url(address)
    query = {name: str(value) for name, value in TIMEOUTS.items() if name not in url.query}
    return url.update_query_dict(query).render_as_string(hide_password=False)


def claim(db: sa.Connection, address: str) -> str:
    """Make an empty journal in a PostgreSQL database that has none, and return its id."""
    if _has_journal(db, shown(address)) or sa.inspect(db).get_table_names(SCHEMA):
        raise InputError(
            f"The database at {shown(address)} is not empty: it has tables in the schema `{SCHEMA}`, which this "
            "workspace's record does not name as its journal. Nothing was changed. Give the workspace a new database."
        )
    db.execute(sa.schema.CreateSchema(SCHEMA, if_not_exists=True))
    create_tables(db)
    identity.create(db)
    db.execute(identity.insert().values(id=(made := uuid.uuid4().hex)))
    return made


def create_tables(db: sa.Connection) -> None:
    metadata.create_all(db)
    db.execute(meta.insert().values(format=FORMAT))


def write_pointer(record: Path, journal: str) -> None:
    with replacing(pointer_path(record)) as draft, draft.open("w") as file:
        print(json.dumps({"format": FORMAT, "at": datetime.now(UTC).isoformat(), "journal": journal}), file=file)
        file.flush()
        os.fsync(file.fileno())


def _read_pointer(record: Path) -> str | None:
    if not (path := pointer_path(record)).exists():
        return None
    try:
        pointer = json.loads(path.read_bytes())
        _require_known(pointer["format"], str(path))
        return str(pointer["journal"])
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path}: this file is damaged. Restore it from a backup.") from error


def _has_journal(db: sa.Connection, where: str) -> bool:
    has_table = sa.inspect(db).has_table("meta", db.schema_for_object(meta))
    found = db.scalar(sa.select(meta.c.format)) if has_table else None
    _require_known(found or 0, where)
    return found is not None


def _require_known(found: int, where: str) -> None:
    if found > FORMAT:
        raise InputError(f"{where}: a newer stamp-dagster wrote this (format {found}). Upgrade.")


@contextmanager
def _disposing_on_error(engine: sa.Engine) -> Iterator[None]:
    try:
        yield
    except BaseException:
        engine.dispose()
        raise
