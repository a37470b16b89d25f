"""How a volume's files differ from what was sealed."""

import json
from dataclasses import dataclass
from typing import NamedTuple

SEALED_TABLES = {"bank": "question", "draws": "draw", "labels": "label", "gradings": "recorded grading"}


class Change(NamedTuple):
    """One setting or row. A value is None where it did not exist."""

    section: str
    key: str
    before: str | None
    after: str | None

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def __str__(self) -> str:
        if self.section in SEALED_TABLES:
            return f"{self._row()} was {self.verb}"
        if self.section == "prompts":
            if self.key.startswith("function/"):
                judge = self.key.removeprefix("function/")
                return f"the source of {judge}'s function, or a file that it imports, was {self.verb}"
            return f"{self.key} was {self.verb}"
        return f"{self.section}: {self.key} was {self.before or 'not set'}, and is now {self.after or 'not set'}"

    def _row(self) -> str:
        """A row's key is a JSON list that ends in its id. A verdict's starts with its rater, and any criterion."""
        noun = SEALED_TABLES[self.section]
        *before_id, row_id = json.loads(self.key)
        match before_id:
            case [rater, str(criterion), *_]:
                return f"{rater}'s {noun} of draw {row_id!r} on {criterion}"
            case [rater, *_]:
                return f"{rater}'s {noun} of draw {row_id!r}"
        return f"{noun} {row_id!r}"


@dataclass(frozen=True)
class ChangesSinceSeal:
    unplanned: list[Change]
    """These need an amendment."""
    arrived: list[Change]
    """Labels, verdicts and answers that the seal allowed for."""
