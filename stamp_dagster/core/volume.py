"""A volume as it was read from its folder."""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import pandas as pd

from stamp_dagster.core.changes import Drift
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import NAME_RULE, is_name

Study_co = TypeVar("Study_co", bound=Study, covariant=True)


@dataclass(frozen=True, eq=False)
class Volume(Generic[Study_co]):
    study: Study_co
    draws: pd.DataFrame
    labels: pd.DataFrame
    gradings: pd.DataFrame
    drift: Drift | None = None
    """How it differs from its seal, if it has one."""


class ReadVolume(Protocol):
    """``pipeline.read_volume``, as it is handed to a study, which can't know the others."""

    def __call__(
        self, workspace: Workspace, name: str, *, enforce: bool = True, to_label: bool = False
    ) -> Volume[Any]: ...


def check_volume_name(name: str) -> None:
    is_index = name.casefold() == "index.html"  # Some disks ignore letter case.
    if is_index or not is_name(name):
        remedy = "reports/index.html lists the volumes. Choose another." if is_index else NAME_RULE
        raise InputError(f"{quote(name)} can't be a volume's name. {remedy}")
