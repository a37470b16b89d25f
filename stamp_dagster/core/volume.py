"""A volume as it was read from its folder."""

from dataclasses import dataclass, replace
from typing import Any, Generic, Protocol, Self, TypeVar

import pandas as pd

from stamp_dagster.core.changes import ChangesSinceSeal
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import DEV, TEST, Side, among
from stamp_dagster.core.study import Study
from stamp_dagster.core.words import NAME_RULE, is_name

Study_co = TypeVar("Study_co", bound=Study, covariant=True)


@dataclass(frozen=True, eq=False)
class Volume(Generic[Study_co]):
    study: Study_co
    draws: pd.DataFrame
    labels: pd.DataFrame
    gradings: pd.DataFrame
    since_seal: ChangesSinceSeal | None = None
    """How it differs from its seal, if it has one."""
    test_items: frozenset[str] = frozenset()
    bank: pd.DataFrame | None = None
    """Its questions, where its draws are collected."""
    to_come: pd.DataFrame | None = None
    """The draws of its bank that still wait for their answers."""

    @property
    def is_test(self) -> "pd.Series[bool]":
        """Whether each draw is of a test item."""
        return self.draws["item_id"].isin(self.test_items)

    @property
    def sides(self) -> "pd.Series[str]":
        """Of each draw, where there is a split."""
        return self.sides_of(self.draws)

    def sides_of(self, table: pd.DataFrame) -> "pd.Series[str]":
        return table["item_id"].isin(self.test_items).map({True: TEST, False: DEV}).astype("str")

    @property
    def dev_draws(self) -> set[str]:
        return set(self.on(DEV).draws["draw_id"]) if self.study.split else set()

    @property
    def unfit_for_prompts(self) -> pd.DataFrame:
        """The draws that are held out, or are test items."""
        return self.draws[self.draws["held_out"] | self.is_test]

    def on(self, side: Side) -> Self:
        """With one side's rows alone. A volume with no split stays whole."""
        if not self.study.split:
            return self
        draws = self.draws[self.sides == side].reset_index(drop=True)
        return replace(self, draws=draws, labels=among(draws, self.labels), gradings=among(draws, self.gradings))

    def in_use(self) -> Self:
        """With only the rows that may now be graded, scored or shown."""
        return self.on(self.study.split.side) if self.study.split else self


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
