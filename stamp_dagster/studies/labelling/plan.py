"""What the plan may say about labelling rounds and labellers."""

from pydantic import Field

from stamp_dagster.core.section import ConfigSection
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy


class Labelling(ConfigSection):
    round_size: int | None = Field(None, ge=2)
    """The default size of a round. It is also how many labels each labeller may add after the seal."""
    enrichment: float = Field(3.0, ge=1, le=100)
    """How many times as likely a round is to take a draw that a judge failed."""


class Labeller(ConfigSection):
    name: str = ""
    """Their full name."""
    relation: str = ""
    """Their relation to the work, such as having written the questions."""
    pay: str = ""
    """What they were paid."""


class LabellingPlan(IntakePlan):
    labelling: Labelling = Field(default_factory=Labelling)
    """How rounds of labels are drawn."""
    labellers: dict[str, Labeller] = Field(default_factory=dict)
    """What the report says of each labeller, by the name on their labels."""

    @property
    def labels_to_come(self) -> int:
        return self.labelling.round_size or 0


class LabellingStudy(IntakeStudy):
    plan: LabellingPlan
