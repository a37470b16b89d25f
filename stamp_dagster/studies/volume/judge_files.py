"""Reads what a volume takes from ``resources/``: its judges' and models' files, their code and its prompt templates."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from stamp_dagster.calls.functions.source import source_digest
from stamp_dagster.calls.kinds import check_judge_file, kind_named, with_facts_of_kind
from stamp_dagster.calls.prompts import LATEST, check_template
from stamp_dagster.core.disk import Source, files_in
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES, Workspace
from stamp_dagster.core.words import account_of
from stamp_dagster.formats.folder import Folder
from stamp_dagster.formats.toml import read_toml
from stamp_dagster.record.versions import versions_to_use


def _by_name(workspace: Workspace, folder: str, suffix: str) -> dict[str, Path]:
    return {path.stem: path for path in (workspace.resources / folder).glob("*") if path.suffix.lower() == suffix}


def judges_code(workspace: Workspace) -> dict[str, Path]:
    """The source files of every judge and model that is a function, wherever they are."""
    found: dict[str, Path] = {}
    for path in (*files_in(workspace.resources / "judges"), *files_in(workspace.resources / "models")):
        with suppress(InputError):  # The volumes that name this judge say what is wrong with it.
            if path.suffix.lower() == ".toml" and (file := _function_in(path, path.stat().st_ctime_ns)):
                found |= kind_named(file.kind).source_files(file, workspace.root)
    return found


@lru_cache(maxsize=1024)
def _function_in(path: Path, changed_at: int) -> JudgeFile | None:
    file = read_toml(Source.read(path, limit=MAX_SETTINGS_BYTES), JudgeFile)
    return file if file.function else None


class Resources:
    """Reads files by name, as sources of the folder's volume."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._problems = folder.problems
        self._judges = _by_name(folder.workspace, "judges", ".toml")
        self._prompts = _by_name(folder.workspace, "prompts", ".txt")
        self._code: dict[str, str] = {}

    def judges_on_file(self) -> list[str]:
        return sorted(self._judges)

    def judges(self, names: Iterable[str]) -> dict[str, JudgeFile]:
        return self._files({name: self._judges[name] for name in names if name in self._judges}, str)

    def models(self, names: Sequence[str]) -> dict[str, JudgeFile]:
        paths = _by_name(self.folder.workspace, "models", ".toml")
        for name in (one for one in names if one not in paths):
            remedy = suggest(name, paths) or f" Write resources/models/{name}.toml, with the keys of a judge's file."
            self._problems.add(self.folder.plan_file, f"model {quote(name)} has no file.{remedy}")
        return self._files({name: paths[name] for name in names if name in paths}, account_of)

    def _files(self, paths: Mapping[str, Path], callee: Callable[[str], str]) -> dict[str, JudgeFile]:
        files = {}
        for name, path in paths.items():
            with self._problems.gathering():
                source = self.folder.read_source(path, MAX_SETTINGS_BYTES)
                file = files[name] = with_facts_of_kind(read_toml(source, JudgeFile))
                for fault in (*check_judge_file(file), *self._read_code(callee(name), file)):
                    self._problems.add(source.name, fault)
                if file.system.strip().removesuffix(".txt") in self._prompts:
                    self._problems.add(source.name, "system is the message's text, not a file's name. Paste it in.")
        return files

    def _read_code(self, judge: str, file: JudgeFile) -> tuple[str, ...]:
        """Note its code among the sources, and return what is wrong with it."""
        try:
            paths = kind_named(file.kind).source_files(file, self.folder.workspace.root)
            code = [self.folder.read_source(path, MAX_SETTINGS_BYTES, name).data for name, path in paths.items()]
        except InputError as error:
            return error.problems
        self._code |= {judge: source_digest(code)} if code else {}
        return ()

    def wording(self, planned: Iterable[str], files: Mapping[str, JudgeFile]) -> dict[str, Any]:
        """The fields of a study that hold what these judges go by: templates, built-in prompts' versions and code."""
        live = {name: file for name, file in files.items() if file.live}
        named_in = {file.prompt: f"resources/judges/{name}.toml" for name, file in live.items() if file.prompt}
        named_in |= dict.fromkeys(planned if live else (), self.folder.plan_file)
        latest = {f"prompt/{name}": LATEST[name] for name in named_in if name in LATEST and name not in self._prompts}
        return {
            "templates": self._templates(named_in),
            "versions": versions_to_use(self.folder.workspace, self.folder.name, latest),
            "code": self._code,
        }

    def _templates(self, named_in: Mapping[str, str]) -> dict[str, str]:
        """The text of each of these prompts that is the user's own."""
        templates = {}
        for name, where in named_in.items():
            with self._problems.gathering():
                if name in self._prompts:
                    source = self.folder.read_source(self._prompts[name], MAX_SETTINGS_BYTES)
                    templates[name] = source.text().replace("\r\n", "\n")
                    for fault in check_template(templates[name]):
                        self._problems.add(source.name, fault)
                elif name not in LATEST:
                    remedy = suggest(name, [*LATEST, *self._prompts]) or f" Write it in resources/prompts/{name}.txt."
                    self._problems.add(where, f"there is no prompt {quote(name)}.{remedy}")
        return templates
