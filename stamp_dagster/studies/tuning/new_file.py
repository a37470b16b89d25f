"""Writes a tuned version beside the judge that it came from. No file is ever changed."""

import re
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.settings import Workspace
from stamp_dagster.formats.toml import write_toml
from stamp_dagster.studies.intake.seating import today
from stamp_dagster.studies.tuning.versions import Version

_DATE = re.compile(r"^filed = .*\n", re.MULTILINE)


def write_version(
    workspace: Workspace, version: Version, judge: str, wanted: str | None, taken: Collection[str], heading: str
) -> list[Path]:
    """The judge's file, and then any prompt. They get the first name that is free, or that already holds just this.

    ``taken`` are names that are in use without a file.
    """
    for name in _names(judge, wanted):
        texts = _texts(workspace, version, judge, name, heading)
        folders = (workspace.resources / "judges", *(path.parent for path in texts))
        in_use = {*taken, *(path.stem for folder in folders for path in folder.glob("*") if path.suffix != ".py")}
        if all(
            path.is_file() and _DATE.sub("", path.read_text("utf-8", "replace")) == _DATE.sub("", text)
            for path, text in texts.items()
        ):
            break
        if name.casefold() not in map(str.casefold, in_use):
            for path, text in reversed(texts.items()):
                write_text(path, text)
            break
    return list(texts)


def _names(judge: str, wanted: str | None) -> Iterator[str]:
    if wanted:
        yield wanted
    numbered = re.fullmatch(r"(.+)-v(\d+)", wanted or judge)
    stem, number = numbered.groups() if numbered else (wanted or judge, 1)
    yield from (f"{stem[:90]}-v{later}" for later in count(int(number) + 1))


def _texts(workspace: Workspace, version: Version, judge: str, name: str, heading: str) -> dict[Path, str]:
    changes: dict[str, object] = {"tuned_from": judge}
    changes |= {"filed": today()} if version.file.filed else {}
    prompts = {}
    if version.template is not None:
        changes["prompt"] = name
        prompts[workspace.resources / "prompts" / f"{name}.txt"] = version.template
    keys = version.file.model_copy(update=changes).model_dump(exclude_unset=True, exclude_none=True)
    if "example" in keys:
        keys["example"] = [one.model_dump(exclude_defaults=True) for one in version.file.example]
    return {workspace.resources / "judges" / f"{name}.toml": f"# {heading}\n{write_toml(keys)}", **prompts}
