"""A labeller's session that follows the volume while a server runs."""

import threading
from dataclasses import dataclass, field

from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import ReadVolume
from stamp_dagster.record.rounds import label_record
from stamp_dagster.studies.labelling.session import Session

_READING = threading.Lock()
"""After an edit, one request reads the volume and the others wait for that reading."""


@dataclass
class LiveSession:
    workspace: Workspace
    volume: str
    labeller: str
    read_volume: ReadVolume
    held_out: bool = True
    _opened: tuple[object, Session] | None = field(default=None, init=False)

    def current(self) -> Session:
        """As the files stand now. If they can't be read it raises, since what is held out may have changed."""
        with _READING:
            volume = self.read_volume(self.workspace, self.volume, to_label=True)
            record = label_record(self.workspace, self.volume)
            state = volume.study, len(record.rounds.read()), len(record.adjudications.read())
            if self._opened is None or self._opened[0] != state:
                session = Session(self.workspace, volume, self.labeller, held_out=self.held_out)
                session.begin()
                session.record_withheld()
                self._opened = state, session
            return self._opened[1]
