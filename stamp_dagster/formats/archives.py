"""Reads the members of a zip file, never past the size that each declares."""

import copy
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.formats.limits import refuse_over

_ZSTANDARD = 93
_CHUNK_BYTES = 1 << 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, OverflowError)


class Archive:
    """A workbook or a log. ``kind`` says which, for messages."""

    def __init__(self, source: Source, kind: str, *, limit: int) -> None:
        self.name = source.name
        self.kind = kind
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(source.data))
        except _DAMAGE as error:
            raise self.damaged(error) from error
        self.members = {member.filename: member for member in self._zip.infolist()}  # The last of a name wins.
        unpacked = sum(member.file_size for member in self._zip.infolist())
        refuse_over(limit, unpacked, self.name, "bytes once unpacked")

    def damaged(self, why: object) -> InputError:
        return InputError(
            f"{self.name}: it can't be opened as {self.kind} ({why}). If it is still being copied, wait; "
            "otherwise save it again, with no password."
        )

    def read(self, name: str, *, limit: int) -> Source:
        refuse_over(limit, self.members[name].file_size, f"{self.name}, {quote(name)}", "bytes once unpacked")
        return Source(f"{self.name}, {quote(name)}", b"".join(self.chunks(name)))

    def chunks(self, name: str) -> Iterator[bytes]:
        import zstandard

        member = self.members[name]
        size = 0
        checksum = 0
        read: Callable[[int], bytes]
        try:
            if member.compress_type == _ZSTANDARD:
                # zipfile learns this method only in Python 3.14, so it is asked for the packed bytes.
                packed = copy.copy(member)
                packed.compress_type = zipfile.ZIP_STORED
                packed.file_size = member.compress_size
                del packed.CRC
                read = zstandard.ZstdDecompressor().stream_reader(self._zip.open(packed), read_across_frames=True).read
            elif member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                read = self._zip.open(member).read
            else:
                raise self.damaged("it is packed by a method that is not read")
            while size <= member.file_size and (chunk := read(min(_CHUNK_BYTES, member.file_size + 1))):
                size = size + len(chunk)
                checksum = zlib.crc32(chunk, checksum)
                yield chunk
        except (*_DAMAGE, zstandard.ZstdError) as error:
            raise self.damaged(error) from error
        if (size, checksum) != (member.file_size, member.CRC):
            raise self.damaged(f"{quote(name)} does not match its checksum")
