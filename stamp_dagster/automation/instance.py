"""The workspace's Dagster instance, which the UI, the sensors and the command line share."""

import json
import os
import re
from collections.abc import Mapping

import dagster as dg
from filelock import FileLock

from stamp_dagster.automation.worker_runs import BROKER_TIMEOUTS, QUEUE
from stamp_dagster.core.disk import write_text
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import starter
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.journal.storage import STORAGE_FILE, read_servers
from stamp_dagster.record.journal.stores import pointer_path, with_timeouts
from stamp_dagster.resources.dagster_internals import INSTANCE_SETTINGS, NO_OUTPUT_CAPTURE, sqlite_settings

# Dagster's settings name these variables, so that no password is written to a file, a run or the UI.
_DATABASE = "STAMP_DAGSTER_DATABASE"
_BROKER = "STAMP_DAGSTER_BROKER"
_ON_SERVERS = {
    "storage": {"postgres": {"postgres_url": {"env": _DATABASE}}},
    "run_launcher": {
        "module": "dagster_celery.launcher",
        "class": "CeleryRunLauncher",
        "config": {
            "broker": {"env": _BROKER},
            "backend": None,
            "default_queue": QUEUE,
            "config_source": {"broker_transport_options": BROKER_TIMEOUTS},
        },
    },
}


def dagster_environment(workspace: Workspace) -> dict[str, str]:
    """What Dagster's own processes need to find the instance, beside what ``open_instance`` sets in this one."""
    if "[" in str(workspace.root):  # Dagster takes the path of its settings for a pattern, and would find none.
        raise InputError(f"{workspace.root}: Dagster can't read its settings under a name with a [. Rename the folder.")
    return {"DAGSTER_HOME": str(workspace.dagster_home), "STAMP_WORKSPACE": str(workspace.root)}


def open_instance(workspace: Workspace) -> dg.DagsterInstance:
    own = workspace.root / "dagster.yaml"
    settings = own if own.is_file() else starter() / "dagster.yaml"
    text = settings.read_text(encoding="utf-8-sig")
    if servers := read_servers(workspace.root):
        if clash := _sets(text, *_ON_SERVERS):
            raise InputError(f"{settings}: {STORAGE_FILE} already sets `{clash}`. Remove that section.")
        Ledger(workspace.record).engine.dispose()  # Refuse the wrong database before Dagster makes tables in it.
        os.environ.update({_DATABASE: with_timeouts(servers.database), _BROKER: servers.broker})
        text += _as_yaml(_ON_SERVERS)
    elif pointer_path(workspace.record).exists():
        Ledger(workspace.record)  # It refuses. A cluster that is still running keeps its settings.
    if not _sets(
        text, "storage", *(stock := sqlite_settings(workspace.dagster_home))
    ):  # A user's own is left as it is.
        text += _as_yaml(stock)
    if not _sets(text, *INSTANCE_SETTINGS):
        text += _as_yaml(INSTANCE_SETTINGS)
    write_text(workspace.dagster_home / "dagster.yaml", text)
    # Two commands that both find the storage missing would both create its tables.
    with FileLock(workspace.scratch / "locks" / "instance"):
        # Capturing a run's output would take the terminal away from the command that is running it.
        return dg.DagsterInstance.local_temp(str(workspace.dagster_home), {"compute_logs": NO_OUTPUT_CAPTURE})


def _sets(text: str, *sections: str) -> str | None:
    return next((name for name in sections if re.search(rf"^{name}:", text, re.MULTILINE)), None)


def _as_yaml(settings: Mapping[str, object]) -> str:
    return "".join(f"\n{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())
