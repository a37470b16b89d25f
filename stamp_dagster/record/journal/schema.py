"""The journal's tables, which are the same in SQLite and PostgreSQL."""

import json
from typing import Any

import sqlalchemy as sa

FORMAT = 1
metadata = sa.MetaData()
_ESCAPED = "\x01"


class _AnyText(sa.TypeDecorator[str]):
    """PostgreSQL's text can't hold NUL, and a reply can. Such text is stored as JSON, behind a mark."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, _: sa.Dialect) -> str | None:
        return _ESCAPED + json.dumps(value) if value and ("\0" in value or value[0] == _ESCAPED) else value

    def process_result_value(self, value: str | None, _: sa.Dialect) -> str | None:
        return json.loads(value[1:]) if value and value[0] == _ESCAPED else value


TEXT = sa.Text().with_variant(_AnyText(), "postgresql")


def _table(name: str, *items: Any, **types: Any) -> sa.Table:
    columns = [sa.Column(column, kind, nullable=False) for column, kind in types.items()]
    return sa.Table(name, metadata, *columns, *items)


def _serial() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


meta = _table("meta", format=sa.Integer)
reservations = _table(
    "reservations",
    sa.Column("id", TEXT, primary_key=True),
    sa.Index("reservations_by_account", "volume", "judge", "stage"),
    call_key=TEXT,
    volume=TEXT,
    judge=TEXT,
    stage=TEXT,
    draw_id=TEXT,
    variant=TEXT,
    repeat=sa.Integer,
    attempt=sa.Integer,
    reserved_nano=sa.BigInteger,
    at=TEXT,
)
replies = _table(
    "replies",
    sa.Column("reservation_id", TEXT, sa.ForeignKey("reservations.id"), primary_key=True),
    is_result=sa.Boolean,
    status=sa.Integer,
    failure=TEXT,
    headers=TEXT,
    body=TEXT,
    cost_nano=sa.BigInteger,
    # False where the cost is only the reservation: the call was lost, or the reply named no cost.
    confirmed=sa.Boolean,
    at=TEXT,
)
reconciliations = _table(
    "reconciliations",
    _serial(),
    volume=TEXT,
    judge=TEXT,
    calls=sa.Integer,
    assumed_nano=sa.BigInteger,
    billed_nano=sa.BigInteger,
    by=TEXT,
    at=TEXT,
)
halts = _table("halts", _serial(), volume=TEXT, kind=TEXT, terms=TEXT, reason=TEXT, at=TEXT)
sizes = _table(
    "sizes",
    sa.Column("call_key", TEXT, primary_key=True),
    sa.Column("tokens", sa.BigInteger),
    sa.Column("fits", sa.Boolean),
    volume=TEXT,
    judge=TEXT,
)
# Running sums of the tables above, so that a reservation costs the same however long the journal is.
balances = _table(
    "balances",
    sa.PrimaryKeyConstraint("volume", "judge"),
    volume=TEXT,
    judge=TEXT,
    spent_nano=sa.BigInteger,
    held_nano=sa.BigInteger,
)
# Only in PostgreSQL, where nothing else ties a journal to its workspace.
identity = sa.Table("identity", sa.MetaData(), sa.Column("id", TEXT, primary_key=True))
# Only in PostgreSQL too, since SQLite serves one host.
fences = sa.Table(
    "fences",
    sa.MetaData(),
    sa.Column("volume", TEXT, primary_key=True),
    sa.Column("judge", TEXT, primary_key=True),
    sa.Column("token", TEXT, nullable=False),
)
