import pytest

from stamp_dagster.record.journal.ledger import Ledger
from tests.calls.asking import Asker
from tests.calls.calling import KEY


@pytest.fixture
def ledger(workspace):
    with Ledger(workspace.record) as opened:
        yield opened


@pytest.fixture
def ask(workspace, ledger):
    return Asker(workspace, ledger)


@pytest.fixture(autouse=True)
def openrouter_key(monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
