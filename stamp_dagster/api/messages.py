"""Rewords errors and warnings for a caller in Python: they name arguments and functions, not options and commands.

Messages are written once, for the command line, and some are stored with a volume's figures. So they are reworded
here, on their way out. A command that no function stands for, such as ``stamp amend``, stays as it is.
"""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from stamp_dagster.core.errors import InputError, StoppedError
from stamp_dagster.core.settings import Workspace

Reword = Callable[[str], str]

_ARGUMENTS = {
    **{name: f"{name}=..." for name in ("label", "item", "seated", "scale", "low", "high", "key")},
    **{name: f"{name}s=..." for name in ("judge", "column", "option")},
    **{f"{name}-word": f"{name}_words=..." for name in ("pass", "fail", "unusable")},
    "criterion": "criteria=...",
    "pass-if": "pass_if=...",
    "at-least": "at_least=...",
    "exact-item-ids": "exact_item_ids=True",
}
_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")"""
"""A user's text, as ``errors.quote`` shows it."""
_OPTION = rf"--(?P<option>{'|'.join(_ARGUMENTS)})(?![\w-])(?: (?P<value>{_QUOTED}|score\b))?(?P<stop>\.?)"
_OPTION_OR_KEY = r"with (?P<option>--[\w-]+(?: score)?), or (?P<key>(?:with [^.]*)?under [^`]*? (?:a|the) plan)"
"""Advice on a table, which may be one sheet or a volume's: "with --sheet, or with sheet under [tables] in a plan"."""
_COMMAND = r"`stamp (?P<function>run|check|seal)(?: (?P<volume>[\w.-]+))?(?P<by> --by NAME)?`"


@contextmanager
def reworded_errors(reword: Reword) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*map(reword, error.problems)) from None
    except StoppedError as error:
        raise StoppedError(reword(str(error))) from None


def warn_caller(messages: Iterable[str], reword: Reword) -> None:
    """Warn at the line that called the public function that calls this."""
    for message in messages:
        warnings.warn(reword(message), stacklevel=3)


def for_score(message: str) -> str:
    """``score`` has an argument for each option of ``stamp score``, and no plan."""
    message = _replace(_OPTION_OR_KEY, lambda found: f"with {found['option']}", message)
    message = message.replace("`stamp import`, which takes --label for each", "make_volume, which takes labels=[...]")
    return _replace(_OPTION, _as_argument, re.sub("^The options:", "The arguments:", message))


def for_volumes(workspace: Workspace) -> Reword:
    """A function on a volume has a plan, which says how its tables are read."""

    def reword(message: str) -> str:
        message = _replace(_OPTION_OR_KEY, lambda found: found["key"], message)
        message = _replace(_COMMAND, partial(_as_call, workspace), message)
        return _replace(_OPTION, _as_argument, message.replace("or set STAMP_WORKSPACE.", "or give workspace=..."))

    return reword


def for_new_volume(workspace: Workspace, name: str, stacked_rows: Mapping[str, int], judges: Iterable[str]) -> Reword:
    """Names the arguments of ``make_volume`` in place of the files that it made of them.

    ``stacked_rows`` has the length of ``draws``, for each table that is several of its columns end to end.
    """
    folder = re.escape(f"assets/{name}/")

    def as_table(found: re.Match[str]) -> str:
        def as_row(line: re.Match[str]) -> str:
            row = int(line[0]) - 1  # A file's lines count from 1, and a DataFrame's rows from 0.
            return str(row % size if (size := stacked_rows.get(found["table"])) else row)

        return found["table"] + re.sub(r"\d+", as_row, found["rows"] or "")

    def reword(message: str) -> str:
        message = re.sub(rf"{folder}(?P<table>\w+)\.jsonl(?P<rows>, rows? \d+(?:, \d+)*)?", as_table, message)
        message = re.sub(rf"{folder}volume\.toml(?:, line \d+)?", "plan", message)
        for judge in judges:
            file = re.escape(f"resources/judges/{judge}.toml")
            message = re.sub(rf"{file}(?:, line \d+)?:", f"judges[{judge!r}]:", message)
        return for_volumes(workspace)(message)

    return reword


def _replace(pattern: str, replacement: Callable[[re.Match[str]], str], message: str) -> str:
    """As ``re.sub``, but not within a user's text, or within a command that the pattern doesn't match."""
    kept = rf"(?P<kept>{_QUOTED}|`[^`]*`|: stamp \w+ .*)"
    return re.sub(f"{pattern}|{kept}", lambda found: found["kept"] or replacement(found), message)


def _as_argument(found: re.Match[str]) -> str:
    argument = _ARGUMENTS[found["option"]]
    if value := found["value"]:
        literal = value if '"' in value else '"' + value.strip("'") + '"'
        argument = argument.replace("...", literal)
    return argument if argument.endswith("...") else argument + found["stop"]


def _as_call(workspace: Workspace, found: re.Match[str]) -> str:
    arguments = [f'"{found["volume"]}"' if found["volume"] else "..."]
    if found["volume"] and workspace != Workspace.current():
        arguments.append(f"workspace={json.dumps(str(workspace.root), ensure_ascii=False)}")
    if found["by"]:
        arguments.append('by="NAME"')
    return f"`stamp_dagster.{found['function']}({', '.join(arguments)})`"
