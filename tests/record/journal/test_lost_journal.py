"""A journal that has lost its calls is never taken for a new one."""

import sqlite3

import pytest

from stamp_dagster.record.journal.ledger import Ledger
from tests.calls.asking import Asker
from tests.releases import RELEASES, unpack
from tests.support import judge_file, live_volume


def emptied(path):
    path.unlink()
    sqlite3.connect(path).execute("PRAGMA user_version = 1").connection.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:1]),
        lambda path: path.write_bytes(path.read_bytes()[:8192]),
        emptied,
    ],
    ids=["no bytes", "one byte", "two pages", "no tables"],
)
def test_a_journal_that_was_cut_is_refused_and_left_as_it_is(stamp, tmp_path, monkeypatch, damage):
    root = unpack(RELEASES / "0.1.0/agents.tar.xz", tmp_path / "stored")
    monkeypatch.setenv("STAMP_WORKSPACE", str(root))
    damage(path := root / "record/journal.sqlite")
    before = path.read_bytes()
    for command in (["check", "sealed"], ["budget"]):
        [line] = stamp(*command, status=2).err.splitlines()
        assert "journal.sqlite" in line
        assert "stamp record backup" in line
    assert path.read_bytes() == before


def test_a_journal_that_was_deleted_is_missed(stamp, root, workspace, server):
    judge_file(root, "j", server)
    live_volume(root, n=3)
    with Ledger(workspace.record) as ledger:
        Asker(workspace, ledger)()
    (root / "record/journal.sqlite").unlink()
    assert "stamp record backup" in stamp("run", status=2).err
    assert len(server.calls) == 3
