"""The register of seats."""

from pydantic import ValidationError

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.settings import Workspace
from stamp_dagster.record.register import Register


def seat_register(workspace: Workspace) -> Register:
    return Register(workspace.record / "seats.jsonl")


def read_seats(workspace: Workspace) -> list[SeatEntry]:
    register = seat_register(workspace)
    try:
        return [SeatEntry.model_validate(entry) for entry in register.read()]
    except ValidationError as error:
        where = workspace.relative(register.path)
        raise InputError(f"{where}: an entry is damaged. Restore the file from a backup.") from error
