"""Where a page will be read, which decides the commands that it can offer."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Edition:
    kind: Literal["draft", "published", "sheet"]
    """A draft is read beside its workspace, a published page beside its bundle, and a sheet's page beside neither."""
    by: str = ""
    day: str = ""
    release: str = ""


DRAFT = Edition("draft")
OF_A_SHEET = Edition("sheet")
