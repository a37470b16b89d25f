"""A seal or an amendment, as reports show it."""

from collections import Counter
from collections.abc import Iterable

from pydantic import Field

from stamp_dagster.core.frozen import FrozenModel


class Seen(FrozenModel):
    """What was in hand when a plan was sealed or amended."""

    labels: int
    verdicts: dict[str, int]
    """By judge, recorded or in the journal."""
    attack_verdicts: int
    answers: dict[str, int] = Field(default_factory=dict, exclude_if=lambda answers: not answers)
    """To a bank, by model."""

    def __or__(self, other: "Seen") -> "Seen":
        """The most of each that either saw."""
        return Seen(
            labels=max(self.labels, other.labels),
            verdicts=dict(sorted((Counter(self.verdicts) | Counter(other.verdicts)).items())),
            attack_verdicts=max(self.attack_verdicts, other.attack_verdicts),
            answers=dict(sorted((Counter(self.answers) | Counter(other.answers)).items())),
        )

    def __str__(self) -> str:
        parts = [f"{self.labels:,} labels"] if self.labels else []
        parts += [f"{n:,} verdicts of {judge}" for judge, n in self.verdicts.items()]
        parts += [f"{self.attack_verdicts:,} verdicts under attack"] if self.attack_verdicts else []
        parts += [f"{n:,} answers of {model}" for model, n in self.answers.items()]
        return ", ".join(parts) or "no label and no verdict"


class Seal(FrozenModel):
    number: int
    """0 for the seal, and from 1 for its amendments."""
    by: str
    at: str
    why: str
    changes: tuple[str, ...]
    material: bool
    """False for an amendment that can change no figure, such as a new title."""
    seen: Seen
    used: dict[str, dict[str, int]] = Field(default_factory=dict, exclude_if=lambda used: not used)
    """By judge and then by volume, how many deciding labels its model had already been scored on there."""
    signer: str
    """The fingerprint of the SSH key that signed it, if one did."""
    digest: str


def earlier_uses_of(seals: Iterable[Seal], judge: str) -> dict[str, int]:
    return {volume: n for seal in seals if seal.material for volume, n in seal.used.get(judge, {}).items()}
