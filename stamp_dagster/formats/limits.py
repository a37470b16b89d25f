"""The limits that keep a file's cost in memory near its size. ``docs/data.md`` states them all."""

from stamp_dagster.core.errors import InputError

MAX_ROWS = 3_000_000
MAX_COLUMNS = 2_000
MAX_CELL_CHARS = 2_000_000
MAX_ROW_CHARS = 10_000_000
MAX_CELLS = 30_000_000
MAX_DISTINCT_CELLS = 6_000_000
MAX_WORKBOOK_CELLS = 5_000_000
MAX_JSON_BYTES = 150_000_000
MAX_JSON_VALUES = 8_000_000
MAX_UNPACKED_LOG_BYTES = 2_000_000_000
LONG_CELL = f"a cell has more than {MAX_CELL_CHARS:,} characters, which is the limit. Shorten it."


def refuse_over(limit: int, count: int, where: str, what: str, remedy: str = "Split it.") -> None:
    if count > limit:
        raise InputError(f"{where}: it has more than {limit:,} {what}, which is the limit. {remedy}")


def refuse_long_cell(where: str, chars: int) -> None:
    if chars > MAX_CELL_CHARS:
        raise InputError(f"{where}: {LONG_CELL}")
