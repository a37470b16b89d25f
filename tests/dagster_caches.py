"""Dagster makes an engine for each query, and reads its migrations for each run. In pytest's own process, it needn't.

Commands, daemons and workers that the tests start run Dagster as it is.
"""

from functools import cache, lru_cache

import pytest
from alembic.script import ScriptDirectory
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from dagster._core.storage.runs.sqlite import sqlite_run_storage
from sqlalchemy import create_engine


@lru_cache(maxsize=16)
def _engine(url, poolclass, **connect_args):
    """With no pool it holds no connection, only compiled statements."""
    return create_engine(url, poolclass=poolclass, connect_args=connect_args)


@pytest.fixture(scope="session", autouse=True)
def dagster_caches():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ScriptDirectory, "from_config", cache(ScriptDirectory.from_config))
        for storage in (sqlite_event_log, sqlite_run_storage):
            patch.setattr(
                storage,
                "create_engine",
                lambda url, poolclass, connect_args=None: _engine(url, poolclass, **connect_args or {}),
            )
        yield
