"""What a sensor remembers of each volume between ticks."""

from typing import Generic, TypeVar

import dagster as dg
from pydantic import TypeAdapter, ValidationError

EVERY_TICK = 4
"""Seconds. The daemon looks every five, and would pass over a sensor that asks for five about every other time."""
Memory = TypeVar("Memory")


class Cursor(Generic[Memory]):
    def __init__(self, memory: type[Memory]) -> None:
        self._adapter = TypeAdapter(dict[str, memory])  # type: ignore[valid-type]

    def read(self, context: dg.SensorEvaluationContext) -> dict[str, Memory]:
        """A cursor of another shape, from another release or typed in the UI, only costs a fresh look."""
        try:
            return self._adapter.validate_json(context.cursor or "{}")
        except ValidationError:
            return {}

    def write(self, memories: dict[str, Memory]) -> str:
        return self._adapter.dump_json(memories).decode()
