"""Reading a file once, with its hash, and replacing a file whole."""

import codecs
import hashlib
import io
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

from bs4.dammit import UnicodeDammit

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import MAX_FILE_BYTES


@dataclass(frozen=True)
class Source:
    """A file's bytes. They are read once, so that what is hashed is what is parsed."""

    name: str
    data: bytes

    @classmethod
    def read(cls, path: Path, name: str | None = None, *, limit: int = MAX_FILE_BYTES) -> "Source":
        name = name or str(path)
        try:
            if not path.is_file():
                raise InputError(f"{name}: there is no such file. Check the path.")
            if (size := path.stat().st_size) > limit:
                raise InputError(f"{name}: it has {size:,} bytes, and the limit is {limit:,}. Split it.")
            return cls(name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{name}: it can't be read ({error.strerror}).") from error

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def text(self) -> str:
        return self.open().read()

    def open(self) -> TextIO:
        """The text as a stream, with its line ends as they are. One emoji quadruples the size of a whole string."""
        data, encoding = self._encoded
        return io.TextIOWrapper(io.BytesIO(data), encoding=encoding, newline="")

    @cached_property
    def _encoded(self) -> tuple[bytes, str]:
        """The bytes after any byte-order mark, and their encoding."""
        if self.data in (b"", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            return b"", "utf-8"
        # Latin-1 takes any bytes, which keeps the library from guessing. Its result is refused below.
        read = UnicodeDammit(self.data, user_encodings=["utf-8", "cp1252", "latin-1"])
        encoding = str(read.original_encoding)
        start = (read.unicode_markup or "")[:200]
        read.unicode_markup = None
        if 5 * start.count("\0") > len(start):
            raise InputError(f"{self.name}: it is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.")
        if not encoding.startswith("utf"):
            self._refuse_damaged_text()
        return read.markup, encoding

    def _refuse_damaged_text(self) -> None:
        """One stray byte makes UTF-8 pass for Windows-1252, and every accent in the file would be garbled."""
        as_utf8 = self.data.decode(errors="replace")
        strays = as_utf8.count("\ufffd")
        mostly_utf8 = len(as_utf8) - len(as_utf8.encode("ascii", errors="ignore")) >= 2 * strays
        del as_utf8
        try:
            self.data.decode("utf-8" if mostly_utf8 else "cp1252")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            what = "is not UTF-8, as the rest is" if mostly_utf8 else "is neither UTF-8 nor Windows-1252"
            raise InputError(
                f"{self.name}, line {line}: the byte 0x{self.data[error.start]:02X} {what}. "
                "Type that character again, and save the file as UTF-8."
            ) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, and put it in place of ``path`` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def saving(path: Path) -> Iterator[Path]:
    """As ``replacing``, for a path that the user chose."""
    try:
        with replacing(path) as draft:
            yield draft
    except OSError as error:
        raise InputError(f"{path}: it can't be written ({error.strerror}). Choose another place.") from error


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.is_file() and not path.name.startswith((".", "~$")))
