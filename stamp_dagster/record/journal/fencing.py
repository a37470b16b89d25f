"""Keeps a host that lost an account's lock from booking beside the host that has it now.

Shared storage frees the locks of a host that is cut off, and that host may come back.
"""

import uuid

import sqlalchemy as sa

from stamp_dagster.record.journal.reconnect import CutOffError
from stamp_dagster.record.journal.schema import fences

_TOKEN = sa.select(fences.c.token).filter_by(volume=sa.bindparam("volume"), judge=sa.bindparam("judge"))


def new_token(connection: sa.Connection, volume: str, judge: str) -> str:
    """Whoever had the account's token before can then book nothing more."""
    token = uuid.uuid4().hex
    fences.create(connection, checkfirst=True)  # An earlier release's journal lacks it.
    connection.execute(fences.delete().filter_by(volume=volume, judge=judge))
    connection.execute(fences.insert().values(volume=volume, judge=judge, token=token))
    return token


def require_token(connection: sa.Connection, volume: str, judge: str, token: str) -> None:
    if connection.scalar(_TOKEN, {"volume": volume, "judge": judge}) != token:
        raise CutOffError(
            f"Another process took over {judge}'s calls for {volume} while this one was cut off, so this one sends "
            "nothing more."
        )
