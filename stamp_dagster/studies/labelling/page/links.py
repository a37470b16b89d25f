"""Each labeller's secret, which their link to a shared page ends in."""

import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from stamp_dagster.core.disk import saving
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.rounds import digest
from stamp_dagster.studies.labelling.names import normal_name

SECRET = re.compile(r"[0-9a-f]{32}")


@dataclass(frozen=True)
class Link:
    """The secret is kept outside the record, which is copied and backed up. To delete its file revokes it."""

    workspace: Workspace
    volume: str
    labeller: str

    @property
    def _path(self) -> Path:
        return self.workspace.scratch / "links" / digest([self.volume, normal_name(self.labeller)])

    def secret(self) -> str | None:
        try:
            kept = self._path.read_text(encoding="latin-1")
        except OSError:
            return None
        return kept if SECRET.fullmatch(kept) else None

    def issue(self) -> str:
        """The secret that it has, or else a new one."""
        if kept := self.secret():
            return kept
        secret = secrets.token_hex(16)
        with saving(self._path) as draft:
            draft.parent.chmod(0o700)
            draft.with_name(".gitignore").write_text("*\n")
            draft.touch(0o600)
            draft.write_text(secret)
        return secret

    def revoke(self) -> bool:
        """Whether there was one."""
        had = self.secret() is not None
        self._path.unlink(missing_ok=True)
        return had
