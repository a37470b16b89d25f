"""``[watch]`` in a plan. It is outside the seal, since a check changes no figure."""

from pydantic import Field

from stamp_dagster.core.money import MOST_USD, Cap
from stamp_dagster.core.section import ConfigSection, JudgeNames
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy

PURSE = "watch"


class Watch(ConfigSection):
    judges: JudgeNames
    """Live judges that have graded this volume's labelled draws."""
    cap_usd: float = Field(0, ge=0, le=MOST_USD)
    """The most that each check may cost. It is outside the volume's cap."""


class WatchPlan(IntakePlan):
    watch: Watch | None = None
    """Turns on drift checks. Adding it to a sealed volume needs no amendment."""

    def cap(self, file: str, purse: str = "") -> Cap:
        if not purse.startswith(PURSE):
            return super().cap(file, purse)
        return Cap(self.watch.cap_usd if self.watch else 0, self.halt_at, f"{file}, under [watch]")


class WatchStudy(IntakeStudy):
    plan: WatchPlan
