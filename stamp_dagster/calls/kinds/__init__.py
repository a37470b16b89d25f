"""A module for each kind of judge. ``some_kind.py`` is the kind ``some-kind``, and names its class ``KIND``."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.terms import Terms
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.judge_file import RECORDED, JudgeFile
from stamp_dagster.core.words import squash


def kind_names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


@cache
def kind_named(name: str) -> type[Judge]:
    """Only that kind's module is imported. A recorded judge, or an unknown kind, has the facts of ``Judge`` itself."""
    for known in kind_names():
        if squash(known) == squash(name):
            kind: type[Judge] = import_module(f"{__name__}.{known.replace('-', '_')}").KIND
            return kind
    return Judge


def terms_of(file: JudgeFile) -> Terms:
    return kind_named(file.kind).terms_of(file)


def is_decision_kind(file: JudgeFile) -> bool:
    """Whether the judge is a decision model, by its kind or because its file says so."""
    return file.decision_model or kind_named(file.kind).decides


def check_judge_file(file: JudgeFile) -> list[str]:
    """What stops this judge from being called, each with its remedy. The caller says which file."""
    if not file.live:
        return []
    if (kind := kind_named(file.kind)) is Judge:
        names = [*kind_names(), RECORDED]
        return [f"kind {quote(file.kind)} is not known.{suggest(file.kind, names)} Use one of {', '.join(names)}."]
    return list(dict.fromkeys(problem for one in file.by_checkpoint().values() for problem in kind.check(one)))


def make_judge(name: str, file: JudgeFile, root: Path) -> Judge:
    if problems := check_judge_file(file):
        raise InputError(*(f"{name}: {problem}" for problem in problems))
    if not file.live:
        raise InputError(f"{name} is a recorded judge, so it can't be called. Give its file another kind.")
    return kind_named(file.kind)(name, file, root)
