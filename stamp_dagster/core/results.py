"""The document that holds a volume's figures."""

import json
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from stamp_dagster.core.figures import Figure, Figures
from stamp_dagster.core.seals import Seal
from stamp_dagster.core.seats import SeatEntry


class Entrant(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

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


class Results(BaseModel):
    """What ``figures.json`` holds. Every report is drawn from it."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    volume: str
    complete: bool = True
    title: str
    credit: str = ""
    reference: str | None
    judges: tuple[Entrant, ...]
    seals: tuple[Seal, ...] = ()
    warnings: tuple[str, ...]
    sources: dict[str, str]
    figures: Figures

    @property
    def real_judges(self) -> list[Entrant]:
        """Every judge but the baseline."""
        return [judge for judge in self.judges if judge.role != "baseline"]

    def of(self, judge: str, name: str) -> Figure:
        return self.figures[f"intake/{judge}/{name}"]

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
