"""The failures that the product expects, each with its exit status."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

MOST_PROBLEMS_SHOWN = 100
MOST_ROWS_SHOWN = 20


class StampError(Exception):
    """A failure that is shown as a message, with no traceback."""

    exit_status = 1


class InputError(StampError):
    """Bad input or a refusal. Each problem says where it is, what it is and what to do."""

    exit_status = 2

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"- {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"... and {len(self.problems) - MOST_PROBLEMS_SHOWN:,} more.")
        return "\n".join([f"{len(self.problems):,} problems:", *lines])


class StoppedError(StampError):
    """The work stopped early. Its results are kept, and running it again goes on from there."""

    exit_status = 3


class Problems:
    """Gathers what is wrong with some input, so that the user hears all of it at once."""

    def __init__(self) -> None:
        self.found: list[str] = []
        self.warnings: list[str] = []

    def add(self, where: str, what: str, rows: Iterable[int] = ()) -> None:
        self.found.append(f"{place(where, rows)}: {what}")

    def add_each(self, where: str, faults: Iterable[tuple[int, str]]) -> None:
        """Take a fault for each row, and report each distinct one once, with all of its rows."""
        rows: dict[str, list[int]] = {}
        for row, fault in faults:
            rows.setdefault(fault, []).append(row)
        for fault, numbers in rows.items():
            self.add(where, fault, numbers)

    def warn(self, where: str, what: str, rows: Iterable[int] = ()) -> None:
        self.warnings.append(f"{place(where, rows)}: {what}")

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Keep the problems of an ``InputError`` raised in the block, and carry on after it."""
        try:
            yield
        except InputError as error:
            self.found.extend(error.problems)

    def raise_if_any(self) -> None:
        if self.found:
            raise InputError(*self.found)


def place(file: str, rows: Iterable[int]) -> str:
    """Name a file and some of its rows."""
    numbers = list(rows)
    if not numbers:
        return file
    shown = ", ".join(map(str, numbers[:MOST_ROWS_SHOWN]))
    more = f" and {len(numbers) - MOST_ROWS_SHOWN:,} more" if len(numbers) > MOST_ROWS_SHOWN else ""
    return f"{file}, {'row' if len(numbers) == 1 else 'rows'} {shown}{more}"


def quote(text: str, most: int = 80) -> str:
    """Show a user's text in a message: short, and with control characters escaped."""
    return repr(text if len(text) <= most else text[:most] + "...")


def suggest(word: str, known: Iterable[str]) -> str:
    """Offer the nearest known word as a sentence to append, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word.casefold()[:200], by_folded, n=1)
    return f" Did you mean {quote(by_folded[nearest[0]])}?" if nearest else ""
