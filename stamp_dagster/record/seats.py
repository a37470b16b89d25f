"""The register of seats."""

from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import Register, TypedRegister


def seat_register(workspace: Workspace) -> Register:
    return Register(workspace.record / "seats.jsonl")


def read_seats(workspace: Workspace) -> list[SeatEntry]:
    return TypedRegister(seat_register(workspace).path, SeatEntry).read()
