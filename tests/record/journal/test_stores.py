"""The journal in PostgreSQL, and moving, backing up and restoring it. The servers are real ones."""

import shutil
import signal
import sqlite3
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import dagster as dg
import pytest
import sqlalchemy as sa

from stamp_dagster.automation.cluster import servers
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.worker_runs import fail_abandoned_runs, run_lock, was_cut_off
from stamp_dagster.core.errors import InputError, StoppedError
from stamp_dagster.core.money import Cap, Caps
from stamp_dagster.record.journal.ledger import CAP, Account, Ledger, Settlement
from stamp_dagster.record.journal.reconnect import CutOffError, WaitingConnector
from stamp_dagster.record.journal.schema import balances, halts, meta, metadata, replies, reservations
from stamp_dagster.record.journal.spending import reconcile, spending
from stamp_dagster.record.journal.stores import sqlite_path
from tests.automation.cluster.driving import needs_services

ACCOUNT = Account("v", "j")
CENT = 10_000_000
CAPS = Caps(Cap(1, 1, "volume.toml"), None)
SETTING = 'database_env = "TEST_DATABASE"\nbroker_env = "TEST_BROKER"\n'
BODIES = ["plain", "a\0b", '\x01"looks escaped"', "\U0001f600 100% '"]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("servers")
    with servers.postgres(folder / "postgres", folder) as (service, database), servers.redis(folder) as (_, broker):
        yield SimpleNamespace(postgres=service, database=database, broker=broker)


@pytest.fixture
def new_database(running, root, monkeypatch):
    """Call it to set the workspace to a new, empty database."""

    def use():
        engine, name = sa.create_engine(running.database, isolation_level="AUTOCOMMIT"), f"d{uuid.uuid4().hex}"
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        engine.dispose()
        address = running.database.replace("+psycopg2", "").removesuffix("postgres") + name
        monkeypatch.setenv("TEST_DATABASE", address)
        monkeypatch.setenv("TEST_BROKER", running.broker)
        (root / "resources/storage.toml").write_text(SETTING)
        return address

    return use


def want(account=ACCOUNT):
    key = uuid.uuid4().hex
    row = {"id": key, "call_key": key, "stage": "gradings", "draw_id": "d", "variant": "", "repeat": 0, "attempt": 0}
    return row | account._asdict() | {"reserved_nano": CENT}


def answer(row, body="{}"):
    reply = {"reservation_id": row["id"], "is_result": True, "status": 200, "failure": "", "headers": "{}", "at": "now"}
    return Settlement(reply | {"body": body, "cost_nano": CENT // 2, "confirmed": True}, CENT)


def fill(record):
    """Give every table with a serial id a row, and leave one reservation open."""
    with Ledger(record) as ledger:
        ledger.open_account(ACCOUNT)
        wanted = [want() for _ in range(len(BODIES) + 1)]
        ledger.book(ACCOUNT, [], wanted, CAPS, "")
        ledger.book(ACCOUNT, list(map(answer, wanted, BODIES)), [], CAPS, "")
        reconcile(ledger, ACCOUNT, 0.001, "me")
        ledger.book(ACCOUNT, [], [want()], CAPS, "")
        assert ledger.book(ACCOUNT, [], [want()], Caps(Cap(0.01, 1, "volume.toml"), None), "low").halt


def contents(record):
    with Ledger(record) as ledger:
        return {table.name: set(ledger.rows(table.select())) for table in metadata.sorted_tables}


@needs_services
def test_a_move_keeps_every_row_continues_the_ids_and_freezes_the_old_file(stamp, root, workspace, new_database):
    fill(workspace.record)
    before, still_open = contents(workspace.record), Ledger(workspace.record)
    new_database()
    assert "`stamp record move`" in stamp("budget", status=2).err
    with still_open.lock(ACCOUNT):
        assert "j is grading v" in stamp("record", "move", status=2).err
    assert "6 reservations, 5 replies, $0.021" in stamp("record", "move").out
    assert contents(workspace.record) == before
    with Ledger(workspace.record) as ledger:
        assert ledger.engine.name == "postgresql"
        ledger.lift("v", CAP)
        assert ledger.halted_volumes() == []
        assert reconcile(ledger, ACCOUNT, 0, "me") == (1, CENT)
        assert spending(ledger)["spent_nano"].sum() == 21_000_000
    with still_open, pytest.raises(sa.exc.IntegrityError, match="moved to PostgreSQL"):
        still_open.book(ACCOUNT, [], [want()], CAPS, "")
    assert "already lives in PostgreSQL" in stamp("record", "move", status=2).err

    new_database()
    assert "does not hold this workspace's journal" in stamp("budget", status=2).err
    (root / "resources/storage.toml").unlink()
    assert "lives in PostgreSQL" in stamp("budget", status=2).err
    (root / "record/journal-in-postgresql.json").unlink()
    assert "the copy that was left" in stamp("budget", status=2).err


@needs_services
def test_a_newer_format_or_a_database_in_use_is_refused_untouched(stamp, root, workspace, new_database):
    fill(workspace.record)
    workspace.record.rename(root / "other")
    new_database()
    fill(workspace.record)
    theirs = contents(workspace.record)
    workspace.record.rename(root / "theirs")
    with pytest.raises(InputError, match="is not empty"):  # A lost record must not start on another's journal.
        Ledger(workspace.record)
    shutil.copytree(root / "other", workspace.record, dirs_exist_ok=True)
    path = sqlite_path(workspace.record)
    for change, why in ((None, "is not empty"), ("UPDATE meta SET format = 99", "newer stamp-dagster")):
        connection = sqlite3.connect(path, isolation_level=None)
        connection.execute(change or "SELECT 1")
        connection.close()
        before = path.read_bytes()
        assert why in stamp("record", "move", status=2).err
        assert path.read_bytes() == before
    assert contents(root / "theirs") == theirs
    with Ledger(root / "theirs") as ledger:
        ledger.write(lambda db: db.execute(meta.update().values(format=99)))
    with pytest.raises(InputError, match="newer stamp-dagster"):
        Ledger(root / "theirs")


@needs_services
def test_a_copy_that_differs_is_not_kept(stamp, root, workspace, new_database):
    fill(workspace.record)
    new_database()

    def spoil(connection, _, statement, *__):
        if statement.startswith("INSERT INTO stamp.replies"):
            connection.exec_driver_sql("UPDATE stamp.replies SET cost_nano = 0")

    sa.event.listen(sa.Engine, "after_cursor_execute", spoil)
    try:
        assert "`replies` differs in cost_nano, digest" in stamp("record", "move", status=1).err
    finally:
        sa.event.remove(sa.Engine, "after_cursor_execute", spoil)
    stamp("record", "move")


@pytest.mark.parametrize("store", ["sqlite", pytest.param("postgresql", marks=needs_services)])
def test_a_backup_is_restored_to_the_store_that_it_came_from(stamp, root, workspace, request, store):
    use_new_store = request.getfixturevalue("new_database") if store == "postgresql" else lambda: None
    use_new_store()
    fill(workspace.record)
    (workspace.record / "seats.jsonl").write_text("kept")
    before = contents(workspace.record)
    assert {row.body for row in before["replies"]} > set(BODIES)
    stamp("record", "backup", "backups/one")
    for taken in ("backups/one", "record/inside"):
        assert "Name a new folder" in stamp("record", "backup", taken, status=2).err
    shutil.rmtree(workspace.record)
    shutil.copytree(root / "backups/one", workspace.record)
    if use_new_store():
        stamp("record", "move")
    assert (contents(workspace.record), (workspace.record / "seats.jsonl").read_text()) == (before, "kept")


@needs_services
@pytest.mark.parametrize("lands", [True, False])
def test_a_booking_whose_commit_is_never_confirmed_is_made_once(workspace, new_database, lands):
    new_database()

    def cut(connection):
        if lands:
            connection.connection.dbapi_connection.commit()
        connection.connection.dbapi_connection.close()
        cuts.append(connection)

    cuts, first, second = [], want(), want()
    with Ledger(workspace.record) as ledger:
        ledger.open_account(ACCOUNT)
        for settled, wanted in (([], [first]), ([answer(first)], [second]), ([answer(second)], [])):
            sa.event.listen(ledger.engine, "commit", lambda connection: cut(connection), once=True)
            assert ledger.book(ACCOUNT, settled, wanted, CAPS, "").granted == len(wanted)
        assert len(cuts) == 3
        assert [len(ledger.rows(table.select())) for table in (reservations, replies, halts)] == [2, 2, 0]
        assert ledger.rows(balances.select()) == [("v", "j", CENT, 0)]


@needs_services
def test_writers_share_a_cap_through_a_crash_and_give_up_on_a_server_that_stays_away(workspace, new_database, running):
    new_database()
    under_way = threading.Event()

    def reserve(judge):
        account, granted = Account("v", judge), 0
        with Ledger(workspace.record) as ledger:
            ledger.open_account(account)
            everyone.wait()
            while granted <= 100 and ledger.book(account, [], [want(account)], CAPS, "").granted:
                if (granted := granted + 1) == 5:
                    under_way.set()
                    crashed.wait()
        return granted

    everyone, crashed = threading.Barrier(4), threading.Event()
    with Ledger(workspace.record, reconnect_seconds=0.5) as hasty, ThreadPoolExecutor(4) as pool:
        granted = pool.map(reserve, "abcd")
        under_way.wait(60)
        running.postgres.process.send_signal(signal.SIGQUIT)
        running.postgres.process.wait()
        crashed.set()
        try:
            with pytest.raises(StoppedError, match="has not answered"):
                hasty.book(ACCOUNT, [], [want()], CAPS, "")
        finally:
            running.postgres.start()
        assert sum(granted) == len(hasty.rows(reservations.select())) == 100


@needs_services
def test_a_run_that_no_worker_holds_is_failed_and_one_that_is_held_or_waiting_is_not(workspace, new_database):
    new_database()

    @dg.job
    def nothing():
        pass

    with open_instance(workspace) as instance:
        tags, starting = {"dagster-celery/task_id": "t"}, dg.DagsterRunStatus.STARTING
        runs = [instance.create_run_for_job(nothing, tags=tags, status=starting) for _ in range(3)]
        for run in runs[:2]:
            instance.report_dagster_event(dg.DagsterEvent("PIPELINE_START", "nothing"), run.run_id)
        with run_lock(workspace, runs[0].run_id):
            fail_abandoned_runs(instance, workspace)
        assert [instance.get_run_by_id(run.run_id).status.value for run in runs] == ["STARTED", "FAILURE", "STARTING"]
        assert [was_cut_off(instance, workspace, instance.get_run_by_id(run.run_id)) for run in runs] == [
            False,
            True,
            False,
        ]


@needs_services
@pytest.mark.parametrize(("fault", "cut_off"), [(CutOffError("Away."), True), (ValueError("A bug."), False)])
def test_only_a_run_that_failed_for_want_of_its_servers_was_cut_off(workspace, new_database, fault, cut_off):
    new_database()

    @dg.op
    def fails():
        raise fault

    @dg.job
    def job():
        fails()

    with open_instance(workspace) as instance:
        run = instance.get_run_by_id(job.execute_in_process(instance=instance, raise_on_error=False).run_id)
        assert was_cut_off(instance, workspace, run) is cut_off


@needs_services
def test_dagsters_queries_share_a_connection_which_is_made_anew_after_a_restart(workspace, new_database, running):
    new_database()

    def server_process():
        with instance.run_storage.connect() as connection:
            return connection.scalar(sa.select(sa.func.pg_backend_pid()))

    with open_instance(workspace) as instance:
        before = {server_process() for _ in range(9)}
        running.postgres.__exit__()
        running.postgres.start()
        running.postgres.wait_until_ready()
        assert len(before) <= 3 and server_process() not in before


@needs_services
def test_a_process_that_lost_its_lock_books_nothing_once_another_has_opened_the_account(workspace, new_database):
    new_database()
    with Ledger(workspace.record) as first, Ledger(workspace.record) as second:
        first.open_account(ACCOUNT)
        first.book(ACCOUNT, [], [in_flight := want()], CAPS, "")
        second.open_account(ACCOUNT)
        for settled in ([], [answer(in_flight)]):
            with pytest.raises(CutOffError, match="took over j's calls"):
                first.book(ACCOUNT, settled, [want()], CAPS, "")
        assert second.rows(balances.select()) == [("v", "j", CENT, 0)]
        assert second.book(ACCOUNT, [], [want()], CAPS, "").granted == 1


@needs_services
def test_a_workers_connection_waits_for_the_server_and_gives_up_once_for_all(running):
    patient, hasty = engines = [sa.create_engine(running.database, poolclass=sa.NullPool) for _ in range(2)]
    for engine, seconds in zip(engines, (600, 0), strict=True):
        sa.event.listen(engine, "do_connect", WaitingConnector(seconds))
    running.postgres.__exit__()
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(patient.connect)
        try:
            with pytest.raises(CutOffError, match="has not answered"):
                hasty.connect()
        finally:
            running.postgres.start()
        waiting.result().close()
    with pytest.raises(CutOffError):
        hasty.connect()


def test_a_wait_that_is_no_number_is_refused(stamp, workspace, monkeypatch):
    fill(workspace.record)
    monkeypatch.setenv("STAMP_RECONNECT_SECONDS", "5 minutes")
    assert "STAMP_RECONNECT_SECONDS is not a number of seconds" in stamp("budget", status=2).err


@needs_services
def test_no_message_shows_a_password(stamp, root, workspace, new_database, running, monkeypatch):
    address = new_database()
    fill(workspace.record)
    host = address.partition("@")[2]
    for password, why in (("sesame", "can't be used"), ("x@sesame", "percent"), ("sesame/x", "percent")):
        monkeypatch.setenv("TEST_DATABASE", f"postgresql://stamp:{password}@{host}")
        said = stamp("budget", status=2).err
        assert why in said
        assert "sesame" not in said


@pytest.mark.parametrize(
    "text", ['database = "x:sesame@y"', 'database_env = "x:sesame@y"\nbroker_env = "B"', "sesame", ""]
)
def test_a_bad_setting_is_refused_unquoted_and_starts_no_journal(root, workspace, text):
    (root / "resources/storage.toml").write_text(text)
    with pytest.raises(InputError, match="database_env") as refusal:
        Ledger(workspace.record)
    assert "sesame" not in str(refusal.value)
    assert not Ledger.exists(workspace.record)


def test_without_the_extra_the_message_names_it(stamp, root, monkeypatch):
    monkeypatch.setitem(sys.modules, "dagster_celery", None)
    (root / "resources/storage.toml").write_text("local = true")
    assert "'stamp-dagster[scale]'" in stamp("worker", status=2).err
