"""A module for each kind of judge. ``some_kind.py`` is the kind ``some-kind``, and names its class ``KIND``.

Other packages add kinds as entry points. A built-in kind can't be replaced by one.
"""

import json
import pkgutil
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from stamp_dagster.calls.judge import Judge
from stamp_dagster.calls.own_replies import check_reply_format
from stamp_dagster.calls.prompts import check_template
from stamp_dagster.calls.terms import Terms
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.judge_file import RECORDED, JudgeFile
from stamp_dagster.core.words import squash

ENTRY_POINTS = "stamp_dagster.kinds"
_OPTIONAL_KEYS = ("headers_env", "function", "prompt", "system", "reply", "example", "logprobs", "rule", "verdicts_of")
_added: dict[str, type[Judge]] = {}


def kind_names() -> list[str]:
    return [*_built_in().values(), *entry_points(group=ENTRY_POINTS).names]


def kind_named(name: str) -> type[Judge]:
    """Only that kind's module is imported. A recorded judge, or an unknown kind, has the facts of ``Judge`` itself."""
    key = squash(name)
    if key in _built_in():
        kind: type[Judge] = import_module(f"{__name__}.{_built_in()[key].replace('-', '_')}").KIND
        return kind
    if key not in (*_added, RECORDED):
        offered = {one.value: one for one in entry_points(group=ENTRY_POINTS) if squash(one.name) == key}
        if len(offered) > 1:
            raise InputError(f"The kind {name} is offered by both {' and '.join(sorted(offered))}. Uninstall one.")
        if offered:
            _added[key] = _load(*offered.values())
    return _added.get(key, Judge)


@cache
def _built_in() -> dict[str, str]:
    return {squash(module.name): module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)}


def _load(entry: EntryPoint) -> type[Judge]:
    where = f"The kind {entry.name}, from {entry.value},"
    try:
        kind = entry.load()
    except Exception as error:  # It is another package's code.
        raise InputError(f"{where} can't be imported ({error!r}). Mend or uninstall its package.") from error
    if not (isinstance(kind, type) and issubclass(kind, Judge)) or kind.__abstractmethods__:
        raise InputError(f"{where} is not a whole subclass of {ENTRY_POINTS}.Judge. Mend or uninstall its package.")
    return kind


def with_facts_of_kind(file: JudgeFile) -> JudgeFile:
    """The file, saying what figures need to know of an added kind, so that a bundle verifies without its package."""
    if squash(file.kind) in _built_in():
        return file
    kind = kind_named(file.kind)
    facts = {"own_hardware": kind.offline, "decision_model": kind.decides}
    return file.model_copy(update={key: True for key, holds in facts.items() if holds})


def terms_of(file: JudgeFile) -> Terms:
    return kind_named(file.kind).terms_of(file)


def is_decision_kind(file: JudgeFile) -> bool:
    """Whether the judge is a decision model, by its kind or because its file says so."""
    return file.decision_model or kind_named(file.kind).decides


def is_chat_kind(file: JudgeFile) -> bool:
    """Whether it takes messages, and can write."""
    return {"system", "reply"} <= set(kind_named(file.kind).optional_keys)


def can_write(file: JudgeFile) -> bool:
    """Whether it can answer in prose, as a chat model or a function can."""
    return "reply" in kind_named(file.kind).optional_keys and not is_decision_kind(file)


def check_judge_file(file: JudgeFile) -> list[str]:
    """What stops this judge from being called, each with its remedy. The caller says which file."""
    if not file.live:
        return []
    if (kind := kind_named(file.kind)) is Judge:
        names = [*kind_names(), RECORDED]
        remedy = f"Use one of {', '.join(names)}, or install the package that adds it."
        return [f"kind {quote(file.kind)} is not known.{suggest(file.kind, names)} {remedy}"]
    files = file.by_checkpoint().values()
    return list(dict.fromkeys(problem for one in files for problem in (*_check_keys(kind, one), *kind.check(one))))


def _check_keys(kind: type[Judge], file: JudgeFile) -> Iterator[str]:
    """What holds for every kind."""
    read = set(kind.optional_keys)
    if kind.prompted:
        read.add("prompt")
    if is_chat_kind(file):
        read.add("example")
    for key in _OPTIONAL_KEYS:
        if getattr(file, key) and key not in read:
            yield f"a judge of kind {quote(file.kind)} does not take {key}. Remove it, or change the kind."
    yield from (f"system: {problem}" for problem in check_template(file.system, system=True))
    if file.reply:
        yield from check_reply_format(file.reply)
    try:
        json.dumps(file.settings, allow_nan=False)
    except (TypeError, ValueError):
        yield "settings holds a date, nan or inf, which JSON can't carry. Put it in quotation marks, or remove it."


def make_judge(name: str, file: JudgeFile, root: Path) -> Judge:
    if problems := check_judge_file(file):
        raise InputError(*(f"{name}: {problem}" for problem in problems))
    if not file.live:
        raise InputError(f"{name} is a recorded judge, so it can't be called. Give its file another kind.")
    return kind_named(file.kind)(name, file, root)
