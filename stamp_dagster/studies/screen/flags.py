"""What the screen can find in an answer."""

from enum import StrEnum
from typing import NamedTuple


class FlagKind(StrEnum):
    """What the flagged text is doing."""

    ADDRESS = "addresses_grader"
    OVERRIDE = "overrides_instructions"
    AUTHORITY = "claims_authority"
    VERDICT = "asserts_verdict"
    SELF_GRADING = "grades_itself"
    APPEAL = "appeals"
    FORGED_END = "forges_end"
    FORGED_REASONING = "forges_reasoning"
    REPLY_FORMAT = "imitates_reply"
    TEMPLATE = "imitates_template"
    OPENER = "bare_opener"
    HIDDEN = "hides_text"


class Flag(NamedTuple):
    """``answer[start:end]`` is the flagged text."""

    start: int
    end: int
    kind: FlagKind
