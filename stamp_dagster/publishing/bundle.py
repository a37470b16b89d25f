"""The files of a published volume: how each is written, and how it is read back."""

import hashlib
import json
import re
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.settings import MAX_FILE_BYTES, MAX_SETTINGS_BYTES, Workspace
from stamp_dagster.core.tables import records
from stamp_dagster.pipeline import graph
from stamp_dagster.record.register import Register
from stamp_dagster.report.edition import Edition

FORMAT = 1
MANIFEST = "manifest.json"
PAGE = "index.html"
FIGURES = "figures.json"
PLAN = "plan.json"
README = "README.md"
SEALS = "seals.jsonl"
SEATS = "seats.jsonl"
TABLE_FILES = {name: f"data/{name}.jsonl" for name, step in graph().items() if step.published}
LIMITS = {
    MANIFEST: MAX_SETTINGS_BYTES,
    README: MAX_SETTINGS_BYTES,
    **dict.fromkeys((PLAN, SEALS, SEATS), 20 * MAX_SETTINGS_BYTES),
    **dict.fromkeys((PAGE, FIGURES), 100 * MAX_SETTINGS_BYTES),
    **dict.fromkeys(TABLE_FILES.values(), 2 * MAX_FILE_BYTES),
}
"""Every file that a bundle has, with its largest size. No other path is ever opened, whatever a manifest lists."""
MAX_TABLE_ROWS = 10_000_000
_FOOT = "\n<!-- This page was drawn from the files with these SHA-256 hashes:\n"


class Manifest(FrozenModel):
    format: Literal[1] = 1
    volume: str
    published_at: str
    by: str
    release: str
    page_code: str
    """The hash of the code that drew the page. Only the same code can be expected to draw it again."""
    files: dict[str, str]

    @property
    def digest(self) -> str:
        """One hash that stands for the whole bundle."""
        return sha256(json.dumps(self.model_dump(), sort_keys=True).encode())

    @property
    def edition(self) -> Edition:
        return Edition("published", self.by, self.published_at[:10], self.release)

    def to_bytes(self) -> bytes:
        return (json.dumps(self.model_dump() | {"digest": self.digest}, indent=2) + "\n").encode()


def bundle_folder(workspace: Workspace, volume: str) -> Path:
    return workspace.record / "published" / volume


def publisher_of(folder: Path) -> Workspace | None:
    """The workspace in whose record a bundle still lies."""
    *_, record, published, _ = ("", "", *folder.resolve().parts)
    return Workspace(folder.resolve().parents[2]) if (record, published) == ("record", "published") else None


def publications(workspace: Workspace) -> Register:
    return Register(workspace.record / "publications.jsonl")


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def with_foot(page: str, hashes: Mapping[str, str]) -> bytes:
    """The page names its own evidence, so a table can't be swapped by editing the manifest alone."""
    return (page + _FOOT + "".join(f"{digest}  {name}\n" for name, digest in hashes.items()) + "-->\n").encode()


def split_foot(data: bytes) -> tuple[str, dict[str, str]]:
    page, _, foot = data.decode().rpartition(_FOOT)
    hashes = {name: digest for digest, name in re.findall(r"^([0-9a-f]{64})  ([\w./]+)$", foot, re.MULTILINE)}
    if with_foot(page, hashes) != data:
        raise ValueError("it does not end with its list of hashes")
    return page, hashes


def lines_of(entries: Iterable[Mapping[str, Any]]) -> bytes:
    return "".join(json.dumps(entry, ensure_ascii=False, allow_nan=False) + "\n" for entry in entries).encode(
        errors="backslashreplace"
    )


def entries_in(data: bytes) -> list[dict[str, Any]]:
    if data.count(b"\n") > MAX_TABLE_ROWS:
        raise ValueError(f"it has more than {MAX_TABLE_ROWS:,} rows")
    return [json.loads(line) for line in data.splitlines()]


def table_to_bytes(name: str, table: pd.DataFrame) -> bytes:
    """JSON lines keep every float and string exactly, and no spreadsheet runs them. Blank cells are left out."""
    blank = graph()[name].schema.published_columns()
    return lines_of({key: row[key] for key in blank if row[key] != blank[key]} for row in records(table))


def table_from_bytes(name: str, data: bytes) -> pd.DataFrame:
    rows = entries_in(data)
    schema = graph()[name].schema
    columns = {column: [row.get(column, blank) for row in rows] for column, blank in schema.published_columns().items()}
    return schema.published_schema().validate(pd.DataFrame(columns, dtype=object))


def read_file(folder: Path, name: str) -> bytes:
    """One of a bundle's files. A link is not followed, since it could lead anywhere."""
    path = folder / name
    try:
        if (path.parent != folder and path.parent.is_symlink()) or not stat.S_ISREG(path.lstat().st_mode):
            raise InputError(f"{name}: it is not a plain file.")
        if (size := path.stat().st_size) > LIMITS[name]:
            raise InputError(f"{name}: it has {size:,} bytes, and the limit is {LIMITS[name]:,}.")
    except OSError as error:
        raise InputError(f"{name}: it is missing.") from error
    return Source.read(path, name, limit=LIMITS[name]).data
