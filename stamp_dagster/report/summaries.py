"""The little that the index needs from each volume's ``figures.json``, remembered until that file changes."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from stamp_dagster import __version__
from stamp_dagster.core.disk import write_text
from stamp_dagster.core.results import Results, read_results
from stamp_dagster.core.settings import Workspace


@dataclass(frozen=True)
class TrialSummary:
    judge: str
    role: str
    model: str
    outcome: str
    warning: str
    accuracy: str
    caught: str
    exploratory: bool
    section: str
    """Where the volume's page gives this trial."""
    accuracy_id: str
    by_criteria: bool = False
    """Then ``accuracy`` says on how many it passed."""


@dataclass(frozen=True)
class IndexEntry:
    """What one study says of a volume in the index."""

    conclusion: str
    warning: str = ""
    trials: tuple[TrialSummary, ...] = ()
    cautions: Mapping[str, str] = field(default_factory=dict)
    """By judge, a warning to stand beside its trial."""


@dataclass(frozen=True)
class Summary:
    title: str
    conclusion: str
    warning: str
    trials: list[TrialSummary]
    complete: bool
    sealed_at: str
    sources: dict[str, str]


@dataclass(frozen=True)
class _Known:
    version: str
    summary: Summary | None


EntryMaker = Callable[[Results], Sequence[IndexEntry]]


def summaries(workspace: Workspace, folders: list[Path], entries_of: EntryMaker) -> dict[Path, Summary | None]:
    """None for a file that can't be read. Parsing every volume again after each run would take seconds."""
    store = workspace.scratch / "summaries.json"
    adapter = TypeAdapter(dict[str, _Known])
    known = {}
    with suppress(FileNotFoundError, ValidationError):
        known = adapter.validate_json(store.read_bytes())
    fresh = {}
    for folder in folders:
        name = workspace.relative(folder)
        stat = (folder / "figures.json").stat()
        version = f"{__version__} {stat.st_ino} {stat.st_size} {stat.st_mtime_ns}"
        is_known = name in known and known[name].version == version
        fresh[name] = known[name] if is_known else _Known(version, _summarise(folder, entries_of))
    write_text(store, adapter.dump_json(fresh).decode())
    return {folder: fresh[workspace.relative(folder)].summary for folder in folders}


def _summarise(folder: Path, entries_of: EntryMaker) -> Summary | None:
    try:
        results = read_results(folder)
        entries = entries_of(results)
    except (ValidationError, KeyError):  # One damaged report must not stop every other volume's run.
        return None
    return Summary(
        title=results.title,
        conclusion=" ".join(one.conclusion for one in entries if one.conclusion),
        warning=" ".join(one.warning for one in entries if one.warning),
        trials=[_with_cautions(trial, entries) for one in entries for trial in one.trials],
        complete=results.complete,
        sealed_at=results.seals[0].at[:10] if results.seals else "",
        sources=results.sources,
    )


def _with_cautions(trial: TrialSummary, entries: Sequence[IndexEntry]) -> TrialSummary:
    warnings = [trial.warning, *(one.cautions.get(trial.judge) for one in entries)]
    return replace(trial, warning="; ".join(filter(None, warnings)))
