"""Room on disk, taken before paid calls start, for the replies in flight if the journal then can't be written."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from stamp_dagster.core.errors import StoppedError

FOLDER = "spare"
_BLOCK = b"\n" * 65_536


class Spare:
    """Blank lines, which replies overwrite, since that needs no more room. Use it only under the account's lock."""

    def __init__(self, record: Path, volume: str, judge: str) -> None:
        self._path = record / FOLDER / volume / judge
        self._written = 0

    def take(self, size: int) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("wb") as file:
                file.writelines(_BLOCK for _ in range(0, size, len(_BLOCK)))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            self.release()
            raise StoppedError(
                f"There is no room to keep replies in {self._path.parent} ({error.strerror}), so no paid call was "
                "started. Free some space there, and try again."
            ) from None

    def keep(self, replies: Iterable[dict[str, Any]]) -> None:
        lines = "".join(json.dumps(reply, ensure_ascii=False) + "\n" for reply in replies).encode()
        with self._path.open("r+b") as file:
            file.seek(self._written)
            self._written += len(lines)
            file.write(lines)
            file.flush()
            os.fsync(file.fileno())

    def kept(self) -> Iterator[dict[str, Any]]:
        for line in self._path.read_bytes().strip().splitlines() if self._path.is_file() else ():
            with suppress(ValueError):  # It was cut off, so its call counts as lost.
                yield json.loads(line)

    def release(self) -> None:
        """Give the room back, unless this process has put replies in it."""
        if not self._written:
            with suppress(OSError):
                self._path.unlink()
