"""Finds a volume's plan and tables among the files in its folder."""

from pathlib import Path

from stamp_dagster.core.disk import Source, files_in
from stamp_dagster.core.errors import Problems, suggest
from stamp_dagster.core.settings import MAX_FILE_BYTES, Workspace
from stamp_dagster.formats.table_files import SUFFIXES

PARTS = {"volume": (".toml",), "draws": SUFFIXES, "labels": SUFFIXES, "gradings": SUFFIXES}


class Folder:
    """A volume's files, and the hashes of those that have been read."""

    def __init__(self, workspace: Workspace, name: str, problems: Problems) -> None:
        self.workspace = workspace
        self.where = f"assets/{name}"
        self.hashes = dict[str, str]()
        self.name = name
        self.plan_file = f"{self.where}/volume.toml"
        self.problems = problems
        self.paths: dict[str, Path] = {}
        files = files_in(workspace.assets / name)
        # Beside draws, a bank is just one more file of the user's.
        parts = PARTS if any(path.stem.lower() == "draws" for path in files) else PARTS | {"bank": SUFFIXES}
        for path in files:
            part = path.stem.lower()
            file = workspace.relative(path)
            if path.suffix.lower() in parts.get(part, ()):
                if (other := self.paths.setdefault(part, path)) != path:
                    problems.add(file, f"{other.name} is there too, and only one can be the {part}. Remove one.")
            elif part in parts:
                problems.add(file, f"this format is not read. Save it as {', '.join(parts[part])}, or rename it.")
            elif path.suffix.lower() in (*SUFFIXES, ".toml") or part.partition(".")[0] in parts:
                problems.warn(file, f"it is not read: only {', '.join(parts)} are.{suggest(part, parts)}")

    @property
    def items_file(self) -> str:
        """The name of its draws table, or of its bank."""
        return self.workspace.relative(self.paths.get("draws") or self.paths["bank"])

    def read(self, part: str, limit: int = MAX_FILE_BYTES) -> Source | None:
        return self.read_source(self.paths[part], limit) if part in self.paths else None

    def read_source(self, path: Path, limit: int, name: str = "") -> Source:
        """Read any file as one of the volume's sources. One outside the workspace needs a ``name``."""
        source = Source.read(path, name or self.workspace.relative(path), limit=limit)
        self.hashes[source.name] = source.sha256()
        return source
