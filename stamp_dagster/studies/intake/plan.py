"""``[intake]`` in a plan."""

from typing import Literal, Self

from pydantic import Field, model_validator

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.plan import DEFAULT_PROMPT, Plan
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.section import ConfigSection, Identifier, JudgeNames, Name
from stamp_dagster.core.study import Study
from stamp_dagster.scales import criteria_of
from stamp_dagster.studies.intake.bars import Bars, refuse_idle_bars, takes_bar

SEATED_FLOOR = 0.631


class Intake(ConfigSection):
    reference: Identifier | None = None
    """The labeller whose labels decide, or ``consensus``. It is needed once there are two labellers."""
    panel_reference: JudgeNames | None = None
    """The judges whose majority is the panel's verdict. Default: all that are seated."""
    prompt: Name = DEFAULT_PROMPT
    """What live judges are shown: ``fenced``, ``plain``, or NAME for ``resources/prompts/NAME.txt``."""
    grade: Literal["all", "labelled"] = "all"
    """Which draws live judges are asked about."""
    sample: int | None = Field(None, ge=1)
    """Ask about only a seeded sample of this many of them."""
    steadiness_draws: int = Field(50, ge=0)
    """How many draws step five grades repeatedly. 0 skips it."""
    steadiness_repeats: int = Field(5, ge=2, le=100)
    """How often each is graded, the scored grading included."""
    max_changed_share: float | None = Field(None, ge=0, le=1)
    """A trial fails at step five if more than this share of those draws change their verdict."""
    max_calibration_error: float = Field(0.10, ge=0, le=1)
    """Above this, a judge's probabilities don't count as confidence."""
    cut_draws: Literal["apart", "included"] = "apart"
    """Whether draws that a judge saw only in part are scored apart, or count in its result."""
    interval: Literal["bootstrap", "small-sample"] = "bootstrap"
    """Which interval decides a trial on PASS and FAIL."""
    resamples: int = Field(20_000, ge=1_000, le=1_000_000)
    """How often the bootstrap resamples the items."""
    max_unusable_share: float = Field(0.10, ge=0, le=1)
    """A judge is undecided if more than this share of either pile has no usable verdict."""
    max_cut_share: float = Field(0.10, ge=0, le=1)
    """A judge fails step two if more than this share of either pile is cut."""
    min_items: int = Field(5, ge=2)
    """A judge is undecided unless each pile falls on this many items."""
    agreement_floor: float | None = Field(None, ge=-1, le=1)
    """The AC1 that a seated judge must reach, and a candidate too if none is seated. Default: 0.631, for seated judges
    alone."""
    agreement_floor_reason: str = ""
    """Why the floor is not 0.631. Any other floor needs one."""
    at_least: Bars = Field(default_factory=dict)
    """Your own bars, each a further test: ``{ left_alone_share = 0.8, "ac1.low" = 0.5 }``."""
    alt_test_epsilon: float = Field(0.2, ge=0, le=1)
    """How far a judge may fall short of a labeller in the alt-test. Its authors suggest 0.2 for experts, 0.15 for
    skilled labellers and 0.1 for crowd workers."""

    def on(self, scale: Scale) -> Self:
        """With only the bars on scores that this scale has."""
        bars = {name: least for name, least in self.at_least.items() if takes_bar(scale, name)}
        return self.model_copy(update={"at_least": bars})

    @property
    def seated_floor(self) -> float:
        return SEATED_FLOOR if self.agreement_floor is None else self.agreement_floor

    @model_validator(mode="after")
    def _another_floor_has_a_reason(self) -> Self:
        if self.agreement_floor not in (None, SEATED_FLOOR) and not self.agreement_floor_reason.strip():
            raise ValueError(f"a floor other than {SEATED_FLOOR} needs an agreement_floor_reason. Add one.")
        return self


class IntakePlan(Plan):
    intake: Intake = Field(default_factory=Intake)
    """The rules of the trial."""

    @model_validator(mode="after")
    def _each_bar_has_a_score(self) -> Self:
        refuse_idle_bars(self.intake.at_least, [one.scale for one in criteria_of(self.criteria)])
        return self

    @property
    def prompts(self) -> tuple[str, ...]:
        return (*super().prompts, self.intake.prompt)

    def rough(self) -> Self:
        return super().rough().model_copy(update={"intake": self.intake.model_copy(update={"resamples": 50})})


class IntakeStudy(Study):
    plan: IntakePlan

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return criteria_of(self.plan.criteria)

    def criterion_named(self, name: str) -> Criterion:
        by_id = {one.id: one for one in self.criteria}
        if name not in by_id:
            remedy = suggest(name, by_id) or " Name one under [criteria] in its plan, or leave --criterion out."
            raise InputError(f"{self.volume} has no criterion {quote(name)}.{remedy}")
        return by_id[name]

    def prompt_name(self, judge: str) -> str:
        """Of the prompt that this live judge is tried under."""
        return self.judges[judge].prompt or self.plan.intake.prompt
