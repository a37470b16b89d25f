"""``--require JUDGE``: a gate for CI, which fails the command unless each named judge has passed."""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from stamp_dagster.core.errors import InputError, StampError, quote, suggest
from stamp_dagster.core.terminal import warn
from stamp_dagster.core.words import names_spelt

if TYPE_CHECKING:
    from stamp_dagster.core.results import Results

Require = Annotated[
    list[str] | None, typer.Option(metavar="JUDGE", help="Exit with 1 unless this judge passes. Repeat it for more.")
]


def find_judges(required: Iterable[str] | None, roster: Collection[str]) -> set[str]:
    """The judges that these names mean. A name that means none is bad input, so a typo can't open the gate."""
    found = set()
    unknown = []
    for name in required or ():
        meant = names_spelt(name, roster)
        found.update(meant)
        if not meant:
            remedy = suggest(name, roster) or f" The judges are {', '.join(map(quote, roster)) or 'none'}."
            unknown.append(f"--require names {quote(name)}, which is not a judge here.{remedy}")
    if unknown:
        raise InputError(*unknown)
    return found


def enforce(required: Iterable[str] | None, volumes: Sequence["Results"]) -> None:
    """Raise unless each required judge passed in every one of these volumes that it is in.

    A warning about a pass goes to standard error, where a CI log has it whatever is done with the results.
    """
    from stamp_dagster.studies.intake.report.sentences import limits_of_pass

    entries = [(results, judge.name) for results in volumes for judge in results.real_judges]
    judges = find_judges(required, dict.fromkeys(name for _, name in entries))
    misses = []
    for results, name in entries:
        if name not in judges:
            continue
        outcome = results.figures.get(f"intake/{name}/outcome")
        if outcome and outcome.value == "passed" and results.complete:
            if outcome.get("warning"):
                said = [f"{name} passes in {results.volume}.", *limits_of_pass(outcome)]
                warn(" ".join(said))
        elif results.on_dev:
            misses.append(
                f"{name} is required to pass, but {results.volume} is not sealed, and dev items decide nothing."
            )
        else:
            state = f"its outcome is {outcome.value}" if outcome and results.complete else "its trial is unfinished"
            misses.append(f"{name} is required to pass, but in {results.volume} {state}.")
    if misses:
        raise StampError("\n".join(misses))
