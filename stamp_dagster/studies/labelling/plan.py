"""What the plan may say about labelling rounds and labellers."""

from pydantic import Field

from stamp_dagster.core.section import ConfigSection
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy


class Labelling(ConfigSection):
    round_size: int | None = Field(None, ge=2)
    enrichment: float = Field(3.0, ge=1, le=100)
    """How many times as likely a round is to take a draw that a judge failed."""


class Labeller(ConfigSection):
    name: str = ""
    relation: str = ""
    pay: str = ""


class LabellingPlan(IntakePlan):
    labelling: Labelling = Field(default_factory=Labelling)
    labellers: dict[str, Labeller] = Field(default_factory=dict)

    @property
    def labels_to_come(self) -> int:
        return self.labelling.round_size or 0


class LabellingStudy(IntakeStudy):
    plan: LabellingPlan
