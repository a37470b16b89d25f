"""What a figure is about: whose verdicts, whose labels, which tables, and when it could first have been known."""

from typing import Literal, Self

from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.seals import Seen, earlier_uses_of
from stamp_dagster.core.study import Study


class Needs(FrozenModel):
    """What has to be in hand to compute a figure. One that needs nothing follows from the volume's files alone."""

    labels: bool = False
    verdicts: tuple[str, ...] = ()
    """Part of the verdicts of any one of these judges is enough."""
    attack_verdicts: bool = False
    answers: tuple[str, ...] = ()
    """Part of the answers of any one of these models is enough."""
    any_one: bool = False
    """Whether one of the above is enough."""

    def met_by(self, seen: Seen) -> bool:
        checks = (
            (self.labels, seen.labels),
            (self.verdicts, seen.verdicts.keys() & self.verdicts),
            (self.attack_verdicts, seen.attack_verdicts),
            (self.answers, seen.answers.keys() & self.answers),
        )
        return (any if self.any_one else all)(had for needed, had in checks if needed)

    def exploratory_in(self, study: Study) -> bool:
        """True unless a binding seal and every material amendment came before it could be known, on unused labels."""
        known = any(self.met_by(seal.seen) for seal in study.seals if seal.material)
        return not study.binding or known or bool(self.labels_used_in(study))

    def labels_used_in(self, study: Study) -> list[str]:
        """The volumes in which one of its judges' models had already been scored on its labels."""
        judges = self.verdicts if self.labels and not self.any_one else ()
        return sorted({volume for judge in judges for volume in earlier_uses_of(study.seals, judge)})


class Subject(FrozenModel):
    family: str = "other"
    """With ``entrant``, the heading that the figure is listed under."""
    entrant: str = ""
    """The judge, baseline or panel, in a family that is listed for each of them apart."""
    criterion: str = ""
    """Blank for a figure about the whole volume, and where the plan names no criterion."""
    tables: tuple[str, ...] = ()
    """From the one that holds the figure back to the rows."""
    judges: tuple[str, ...] = ()
    """The judge that it is about, and then those that it is set against."""
    models: tuple[str, ...] = ()
    """Those whose calls for answers stand behind it."""
    labellers: tuple[str, ...] = ()
    """The labeller that it is about, and then the one that they are set against."""
    variants: tuple[str, ...] = ()
    """The variant of the answers that it is about, and then those that it is paired with."""
    calls: Literal["read", "all", "owed"] = "read"
    """Its judges' calls that stand behind it: those in ``tables``, those in any table, or those still to be made."""
    needs: Needs = Needs()

    def members(self, dimension: str | None) -> tuple[str, ...]:
        """Whose partitions it rests on, in a table that has one for each judge or for each model."""
        return {"judge": self.judges, "model": self.models}.get(dimension or "", ())

    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)
