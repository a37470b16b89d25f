"""Where a workspace keeps things, and the limits on input."""

import os
from dataclasses import dataclass
from pathlib import Path

LOOPBACK = "127.0.0.1"
MAX_FILE_BYTES = 250_000_000
MAX_SETTINGS_BYTES = 1_000_000
MAX_REPLY_BYTES = 4_000_000


@dataclass(frozen=True)
class Workspace:
    """A folder of volumes, with what the product makes from them."""

    root: Path

    @classmethod
    def current(cls) -> "Workspace":
        """The workspace that ``STAMP_WORKSPACE`` names, or else the current directory."""
        return cls(Path(os.environ.get("STAMP_WORKSPACE") or ".").expanduser().resolve())

    @property
    def assets(self) -> Path:
        return self.root / "assets"

    @property
    def resources(self) -> Path:
        return self.root / "resources"

    @property
    def record(self) -> Path:
        """What can't be rebuilt. It only grows."""
        return self.root / "record"

    @property
    def reports(self) -> Path:
        return self.root / "reports"

    @property
    def scratch(self) -> Path:
        """What can be deleted and rebuilt."""
        return self.root / ".stamp"

    @property
    def warehouse(self) -> Path:
        return self.scratch / "warehouse"

    @property
    def dagster_home(self) -> Path:
        return self.scratch / "dagster"

    def volumes(self) -> list[str]:
        """The names of the folders under ``assets``, hidden ones aside."""
        folders = self.assets.glob("*/")
        return sorted(path.name for path in folders if not path.name.startswith((".", "__")))

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()
