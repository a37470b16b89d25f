"""Takes judge j through a volume's gradings, without Dagster."""

import json

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.journal.spending import spending
from stamp_dagster.studies.grading.stages import grading_cells
from tests.standin import raw

CENT = {"price": (0, 100), "max_tokens": 100}
"""The worst case of a call is exactly $0.01."""
OWN = {"own_hardware": True, "price": None}
VERDICT = json.dumps({"reason": "It is fine.", "verdict": "PASS"})


class Heard(Watcher):
    def __init__(self):
        super().__init__()
        self.warnings, self.told = [], []

    def warn(self, text):
        self.warnings.append(text)

    def tell(self, text):
        self.told.append(text)


class Asker:
    """Calling it gives the table of attempts, and leaves in ``stop`` why any are still owed."""

    def __init__(self, workspace, ledger):
        self.workspace = workspace
        self.ledger = ledger
        self.stop = None

    def __call__(self, name="v", change=lambda cells: cells, watcher=None):
        volume = read_volume(self.workspace, name)
        caller = Caller(self.workspace, self.ledger, volume.study, "j", volume.study.judges["j"], watcher or Watcher())
        table = caller.ask("gradings", change(grading_cells(volume.study, volume.draws, volume.labels)))
        self.stop = caller.stop
        assert set(table["stopped"].dropna()) == ({self.stop.reason} if self.stop else set())
        return table


def spent(ledger):
    return spending(ledger)["spent_nano"].sum() / 1e9


def completion(usage, text=VERDICT, finish="stop", **more):
    """A chat reply with exactly this usage."""
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": text}}
    return raw(json.dumps({"choices": [choice], **({} if usage is None else {"usage": usage}), **more}))


def at_call(server, number, act):
    """Act once, while the stand-in holds that call."""
    server.script = lambda _: (len(server.calls) == number and act() and None) or "PASS"
