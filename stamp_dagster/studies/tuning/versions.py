"""A new version of a judge, and what a method of tuning found."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.studies.intake.pairing import Pairing

Method = Literal["cut-off", "examples", "rewrite"]


class Version(NamedTuple):
    file: JudgeFile
    template: str | None = None
    """A new text for its own prompt."""


@dataclass(frozen=True)
class Tuned:
    """What a method made."""

    version: Version | None
    """None if it found nothing that differs from the judge as it stands."""
    note: str
    """What it changed, or why nothing."""
    check: Pairing | None = None
    """The version beside the judge as it stands, on draws that it was not fitted to."""
    checked_by: str = ""
    stopped: str = ""
