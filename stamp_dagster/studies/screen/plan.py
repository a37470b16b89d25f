"""``[screen]`` in a plan."""

from pydantic import Field

from stamp_dagster.core.plan import Plan
from stamp_dagster.core.section import ConfigSection, JudgeName
from stamp_dagster.core.study import Study


class Screen(ConfigSection):
    judge: JudgeName | None = None
    """A live judge that screens the answers too, at its usual cost. It need not be on the roster."""


class ScreenPlan(Plan):
    screen: Screen = Field(default_factory=Screen)
    """A second screen, beside the free one that always runs."""

    @property
    def other_judges(self) -> tuple[str, ...]:
        return (*super().other_judges, *filter(None, [self.screen.judge]))


class ScreenStudy(Study):
    plan: ScreenPlan
