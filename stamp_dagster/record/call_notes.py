"""What the record says about a judge's calls besides the journal: people's decisions, and a false own_hardware."""

from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import Entry, Register

UNUSABLE = "unusable"
RETRY = "retry"
HOSTED = "hosted"


def _register(workspace: Workspace) -> Register:
    return Register(workspace.record / "calls.jsonl")


def notes_on(workspace: Workspace, volume: str) -> list[Entry]:
    return [entry for entry in _register(workspace).read() if entry["volume"] == volume]


class CallNotes:
    """One judge's notes in one volume. A person's ``retry`` ends all that came before it."""

    def __init__(self, workspace: Workspace, volume: str, judge: str) -> None:
        self._workspace = workspace
        self._volume = volume
        self._judge = judge

    def add(self, note: str, **facts: object) -> None:
        _register(self._workspace).append({"note": note, "volume": self._volume, "judge": self._judge, **facts})

    def unusable(self) -> dict[str, Entry]:
        """The draws whose failing calls a person has given up on, by their ids."""
        entries = self._standing(UNUSABLE, notes_on(self._workspace, self._volume))
        return {draw: entry for entry in entries for draw in entry["draws"]}

    def add_hosted(self, file: JudgeFile) -> None:
        self.add(HOSTED, base_url=file.base_url, model=file.model)

    def is_hosted(self, file: JudgeFile) -> bool:
        """Whether a reply from this address and model, in any volume, showed that its file's own_hardware is wrong."""
        entries = self._standing(HOSTED, _register(self._workspace).read()) if file.own_hardware else []
        return any((entry["base_url"], entry["model"]) == (file.base_url, file.model) for entry in entries)

    def _standing(self, note: str, entries: list[Entry]) -> list[Entry]:
        standing: list[Entry] = []
        for entry in entries:
            if entry["judge"] != self._judge:
                continue
            if entry["note"] == RETRY:
                standing.clear()
            elif entry["note"] == note:
                standing.append(entry)
        return standing
