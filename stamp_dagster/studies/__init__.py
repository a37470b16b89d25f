"""One folder for each question that a volume answers, and the list of them."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

STUDIES = (
    "volume",
    "collection",
    "intake",
    "grading",
    "ranking",
    "tuning",
    "labelling",
    "rates",
    "typed",
    "watch",
    "attacks",
    "screen",
)
"""Each folder has those of these files that it needs: ``plan``, ``resolve_plan``, ``tables``,
``steps``, ``figures``, ``budget`` and ``report``."""


def modules(file: str) -> list[ModuleType]:
    """This file of every study that has it. A command imports only the files that it needs."""
    names = (f"{__name__}.{study}.{file}" for study in STUDIES)
    return [import_module(name) for name in names if find_spec(name)]


def declared(file: str, name: str) -> list[Any]:
    """What each study's file has under this name, in the order of ``STUDIES``."""
    return [getattr(module, name) for module in modules(file) if hasattr(module, name)]
