"""Reads what a volume takes from ``resources/``: its judges' files and its prompt templates."""

from collections.abc import Iterable
from pathlib import Path

from stamp_dagster.calls.kinds import check_judge_file
from stamp_dagster.calls.prompts import LATEST, check_template
from stamp_dagster.core.errors import quote, suggest
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES
from stamp_dagster.formats.folder import Folder
from stamp_dagster.formats.toml import read_toml


class Resources:
    """Reads files by name, as sources of the folder's volume."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._problems = folder.problems

    def _by_name(self, folder: str, suffix: str) -> dict[str, Path]:
        paths = (self._folder.workspace.resources / folder).glob("*")
        return {path.stem: path for path in paths if path.suffix.lower() == suffix}

    def judges_on_file(self) -> list[str]:
        return sorted(self._by_name("judges", ".toml"))

    def judges(self, names: Iterable[str]) -> dict[str, JudgeFile]:
        paths = self._by_name("judges", ".toml")
        files = {}
        for name in dict.fromkeys(names):
            with self._problems.gathering():
                if name in paths:
                    source = self._folder.read_source(paths[name], MAX_SETTINGS_BYTES)
                    files[name] = read_toml(source, JudgeFile)
                    for fault in check_judge_file(files[name]):
                        self._problems.add(source.name, fault)
        return files

    def templates(self, prompts: Iterable[str], where: str) -> dict[str, str]:
        """The text of each of these prompts that is the user's own."""
        paths = self._by_name("prompts", ".txt")
        templates = {}
        for name in dict.fromkeys(prompts):
            with self._problems.gathering():
                if name in paths:
                    source = self._folder.read_source(paths[name], MAX_SETTINGS_BYTES)
                    templates[name] = source.text().replace("\r\n", "\n")
                    for fault in check_template(templates[name]):
                        self._problems.add(source.name, fault)
                elif name not in LATEST:
                    remedy = suggest(name, [*LATEST, *paths]) or f" Write it in resources/prompts/{name}.txt."
                    self._problems.add(where, f"there is no prompt {quote(name)}.{remedy}")
        return templates
