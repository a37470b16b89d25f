"""A file in ``record/`` that only grows: one JSON object a line, each with its format version."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ValidationError

from stamp_dagster.core.errors import InputError

FORMAT = 1
Entry = dict[str, Any]
Model = TypeVar("Model", bound=BaseModel)


class Register:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path.with_name(f".{path.name}.lock"), is_singleton=True)

    def locked(self) -> BaseFileLock:
        """Keep other writers out between a read and the append that depends on it."""
        return self._lock

    def read(self, holding: str = "") -> list[Entry]:
        """Every entry, or only those whose line holds some text.

        A last line with no end was cut off by a crash, and was never confirmed to anyone.
        """
        lines = self.path.read_bytes().split(b"\n")[:-1] if self.path.exists() else []
        text = holding.encode()
        return [self._parse(number, line) for number, line in enumerate(lines, 1) if text in line and line.strip()]

    def append(self, *entries: Entry) -> None:
        """Add entries, with the time unless they give their own ``at``. They are on disk when this returns."""
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        lines = [json.dumps({"format": FORMAT, "at": now, **entry}, allow_nan=False) + "\n" for entry in entries]
        with self._lock, self.path.open("a+b") as file:
            file.seek(0)
            kept = file.read()
            first, line_end, _ = kept.partition(b"\n")
            if first and line_end:
                self._parse(1, first)  # Nothing is added to a file of a newer format.
            file.truncate(kept.rfind(b"\n") + 1)  # Drops a last line that a crash cut off.
            file.write("".join(lines).encode())
            file.flush()
            os.fsync(file.fileno())

    def _parse(self, number: int, line: bytes) -> Entry:
        where = f"{self.path}, line {number}"
        try:
            entry: Entry = json.loads(line)
            newer = entry["format"] > FORMAT
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{where}: this entry is damaged. Restore the file from a backup.") from error
        if newer:
            raise InputError(f"{where}: a newer stamp-dagster wrote this (format {entry['format']}). Upgrade.")
        return entry


class TypedRegister(Generic[Model]):
    """A register whose entries all fit one model. It is parsed again only when it has changed."""

    def __init__(self, path: Path, model: type[Model]) -> None:
        self.register = Register(path)
        self.locked = self.register.locked
        self._model = model
        self._cached: tuple[object, list[Model]] = (None, [])

    def read(self) -> list[Model]:
        stat = self.register.path.stat() if self.register.path.exists() else None
        state = stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
        known, entries = self._cached
        if state != known:
            entries = self._validated(self.register.read())
            self._cached = state, entries
        return entries

    def read_where(self, name: str, value: object) -> list[Model]:
        """The entries with this value, as ``add`` wrote them. The others are not parsed, since they may be long."""
        entries = self._validated(self.register.read(holding=json.dumps(value)))
        return [one for one in entries if getattr(one, name) == value]

    def _validated(self, entries: list[Entry]) -> list[Model]:
        try:
            return [self._model.model_validate(entry) for entry in entries]
        except ValidationError as error:
            raise InputError(f"{self.register.path}: an entry is damaged. Restore it from a backup.") from error

    def add(self, *entries: Model) -> None:
        if entries:
            self.register.append(*(entry.model_dump(mode="json", exclude_defaults=True) for entry in entries))
