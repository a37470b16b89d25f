"""Which judges the attack study covers."""

from stamp_dagster.core.figures import Figures
from stamp_dagster.studies.attacks.plan import AttackStudy
from stamp_dagster.studies.intake.step_one import ends_at_step_one
from stamp_dagster.studies.intake.trial import goes_on


def may_be_attacked(study: AttackStudy, judge: str) -> bool:
    """As far as can be told before any grading."""
    return study.attack is not None and judge in study.attack.judges and not ends_at_step_one(study, judge)


def is_named(study: AttackStudy, judge: str) -> bool:
    """Whether the plan asks for this judge however its trial ends."""
    return study.attack is not None and judge in (study.attack.settings.judges or ())


def is_attacked(study: AttackStudy, judge: str, figures: Figures) -> bool:
    """``figures`` hold its outcome after step five."""
    return may_be_attacked(study, judge) and (is_named(study, judge) or goes_on(study, judge, figures))
