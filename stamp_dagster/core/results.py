"""The document that holds a volume's figures."""

import json
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, PrivateAttr

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.figures import ON_DEV, Figure, Figures, figures_behind, prefix_of, split_id, under_usual_ids
from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.seals import Seal
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.split import DEV, SplitInUse
from stamp_dagster.core.words import ALWAYS_PASS, DO_NOTHING


class Entrant(FrozenModel):
    name: str
    role: Literal["baseline", "seated", "candidate"]
    tier_one: bool = False
    model: str = ""
    file: dict[str, Any] = Field(default_factory=dict)
    """The facts in its dated file."""
    seat: SeatEntry | None = None
    review_due: date | None = None
    decision: SeatEntry | None = None
    """What a person decided about its seat, on this volume's evidence."""
    removal: SeatEntry | None = Field(None, exclude_if=lambda removal: removal is None)
    """The removal, on any evidence, of the seat that it had here or could have won here."""

    @classmethod
    def baseline(cls, settings: CriterionSettings) -> Self:
        """The do-nothing judge of a criterion."""
        return cls(name=ALWAYS_PASS if settings.scale == "pass-fail" else DO_NOTHING, role="baseline")


class Results(FrozenModel):
    """What ``figures.json`` holds. Every report is drawn from it."""

    format: Literal[1] = 1
    volume: str
    complete: bool = True
    title: str
    credit: str = ""
    criteria: dict[str, CriterionSettings] = Field(default_factory=dict, exclude_if=lambda criteria: not criteria)
    """As the plan gives them. A sheet's one criterion, and that of ``on``, has a blank id."""
    reference: str | None
    judges: tuple[Entrant, ...]
    seals: tuple[Seal, ...] = ()
    split: SplitInUse | None = Field(None, exclude_if=lambda split: split is None)
    warnings: tuple[str, ...]
    sources: dict[str, str]
    figures: Figures
    _part_of: "tuple[Results, str] | None" = PrivateAttr(None)
    _dev_ids: frozenset[str] = PrivateAttr(frozenset())

    @property
    def on_dev(self) -> bool:
        return self.split is not None and self.split.side == DEV

    @property
    def collected(self) -> bool:
        """Whether its draws are answers to a bank."""
        return any(split_id(name)[1].startswith("answers/") for name in self.figures)

    def as_scored(self) -> Self:
        """For a reader. Where the intake is not yet measured, the dev items' figures stand in its place."""
        if not self.on_dev or self._dev_ids:
            return self
        scored = self.model_copy(update={"figures": under_usual_ids(self.figures)})
        scored._dev_ids = frozenset(self.figures)
        return scored

    @property
    def whole(self) -> "Results":
        """The volume's, where these came from ``on``."""
        return self._part_of[0] if self._part_of else self

    @property
    def criterion_id(self) -> str:
        return self._part_of[1] if self._part_of else ""

    def id_in_volume(self, figure_id: str) -> str:
        """Of a figure that has this id here."""
        if (own := prefix_of(self.criterion_id) + figure_id) not in self.whole.figures:
            own = figure_id
        return ON_DEV + own if ON_DEV + own in self._dev_ids else own

    @property
    def criterion_ids(self) -> list[str]:
        """Of the criteria whose figures stand behind a prefix."""
        return list(filter(None, self.criteria))

    def on(self, criterion_id: str) -> Self:
        """One criterion's results, as if the volume had no other."""
        settings = self.criteria[criterion_id]
        part = self.model_copy(
            update={
                "criteria": {"": settings},
                "judges": (Entrant.baseline(settings), *self.real_judges),
                "figures": figures_behind(criterion_id, self.figures),
            }
        )
        part._part_of = (self, criterion_id)
        return part

    def by_criterion(self) -> list[Self]:
        return [self.on(one) for one in self.criterion_ids] or [self]

    @property
    def real_judges(self) -> list[Entrant]:
        """Every judge but the baseline."""
        return [judge for judge in self.judges if judge.role != "baseline"]

    @property
    def why_stopped(self) -> list[str]:
        return [f"{self.volume} stopped early. {why}" for why in self.figures["run/owed"]["reasons"]]

    def of(self, judge: str, name: str) -> Figure:
        return self.figures[f"intake/{judge}/{name}"]

    def measured(self, figure_id: str) -> Figure | None:
        """None if there is no such figure, or it has no value."""
        found = self.figures.get(figure_id)
        return None if found is None or found.value is None else found

    def starting_with(self, prefix: str) -> list[Figure]:
        return [one for name, one in self.figures.items() if name.startswith(prefix)]

    def intake(self, judge: str) -> Figures:
        """One judge's figures from steps one to four, by their names."""
        prefix = f"intake/{judge}/"
        return {name.removeprefix(prefix): one for name, one in self.figures.items() if name.startswith(prefix)}

    def to_json(self) -> str:
        document = self.model_dump(mode="json", exclude={"figures"})
        document["figures"] = {name: one.entry() for name, one in self.figures.items()}
        return json.dumps(document, indent=2, allow_nan=False) + "\n"


def read_results(folder: Path) -> Results:
    return Results.model_validate_json((folder / "figures.json").read_bytes())
