"""How a volume's files differ from what was sealed."""

import json
from dataclasses import dataclass
from typing import NamedTuple

SEALED_TABLES = {"bank": "question", "draws": "draw", "labels": "label", "gradings": "recorded grading"}


class Change(NamedTuple):
    section: str
    key: str
    before: str | None
    after: str | None

    @property
    def verb(self) -> str:
        return "added" if self.before is None else "removed" if self.after is None else "changed"

    def __str__(self) -> str:
        if self.section in SEALED_TABLES:
            *who, draw = json.loads(self.key)
            whose = f"{who[0]}'s {SEALED_TABLES[self.section]} of " if who else ""
            on = f" on {who[1]}" if who[1:] and isinstance(who[1], str) else ""
            return f"{whose}{'question' if self.section == 'bank' else 'draw'} {draw!r}{on} was {self.verb}"
        if self.section == "prompts":
            if judge := self.key.startswith("function/") and self.key.removeprefix("function/"):
                return f"the source of {judge}'s function, or a file that it imports, was {self.verb}"
            return f"{self.key} was {self.verb}"
        return f"{self.section}: {self.key} was {self.before or 'not set'}, and is now {self.after or 'not set'}"


@dataclass(frozen=True)
class ChangesSinceSeal:
    unplanned: list[Change]
    """These need an amendment."""
    arrived: list[Change]
    """Labels, verdicts and answers that the seal allowed for."""
